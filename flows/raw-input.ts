// A person in the live view sends presses and releases. A flow holds the clicks, drags and keys that they add up to.

import { MODIFIER_BITS, parseChord, parseModifier } from "../browser/input/devices/keys.js";
import type { ParsedParams } from "../rpc/methods/index.js";
import type { Point } from "../rpc/shapes.js";
import type { Described } from "./describe-target.js";
import type { Taken } from "./steps.js";

type PointerEvent = ParsedParams<"input.pointer">["events"][number];
export type Gesture = Pick<Taken, "method" | "target" | "to" | "params">;

const CLICK_SLOP_PX = 5;

const namesOf = (modifiers: number): string[] =>
  Object.keys(MODIFIER_BITS).filter((name) => modifiers & (MODIFIER_BITS[name] ?? 0));

/** Undefined for a release, or a modifier by itself. */
export function keyGesture({ key, action }: ParsedParams<"input.key">, modifiers: number): Omit<Gesture, "target"> | undefined {
  const chord = parseChord(key).map((each) => each.key);
  if (action === "up" || chord.every((each) => each in MODIFIER_BITS)) return undefined;
  const held = namesOf(modifiers);
  const isText = chord.length === 1 && [...key].length === 1 && held.every((name) => name === "Shift");
  return isText
    ? { method: "input.type", params: { text: key } }
    : { method: "input.press", params: { key: [...held, key].join("+") } };
}

export class PointerGestures {
  #pressed: { event: PointerEvent; target: Described | undefined } | undefined;

  cancel(): void {
    this.#pressed = undefined;
  }

  /** Call before the events are sent, while what is under them is still there. */
  async read(
    { events, modifiers: named = [] }: ParsedParams<"input.pointer">,
    held: number,
    describe: (point: Point) => Promise<Described | undefined>,
  ): Promise<Gesture[]> {
    const modifiers = named.reduce((bits, name) => bits | (MODIFIER_BITS[parseModifier(name).key] ?? 0), held);
    const gestures: Gesture[] = [];
    for (const event of events) {
      const { type, x, y } = event;
      if (type === "down") this.#pressed = { event, target: await describe({ x, y }) };
      if (type !== "up" || !this.#pressed) continue;
      const { event: press, target } = this.#pressed;
      this.#pressed = undefined;
      const params = { button: press.button, count: press.count, modifiers: modifiers ? namesOf(modifiers) : undefined };
      if (Math.hypot(x - press.x, y - press.y) <= CLICK_SLOP_PX) gestures.push({ method: "input.click", target, params });
      else gestures.push({ method: "input.drag", target, to: await describe({ x, y }), params: {} });
    }
    return gestures;
  }
}
