// Sliders, spin buttons and dividers, which are set with the arrow keys.
import { proven, type Reading, readBack } from "../act/proof.js";
import type { Routine } from "../act/routine.js";
import type { Target } from "../act/target.js";
import { roleOf } from "../aria/roles.js";
import { rectOf } from "../dom/layout.js";
import { attr, is } from "../dom/nodes.js";
import { refOf } from "../refs/table.js";
import { sendTo, takeFocus } from "./focus.js";
import { type Filled, invalidValue, leftChanged } from "./values.js";

const MAX_PRESSES = 3000;
const BURST = 50;
const ANSWER_MS = 250;
const MAX_DRAGS = 5;
/** Up and down mean the same in every writing direction, but not every slider knows them. */
const KEY_PAIRS = [
  ["ArrowUp", "ArrowDown"],
  ["ArrowRight", "ArrowLeft"],
] as const;

const numberIn = (element: Element, name: string): number => Number.parseFloat(attr(element, `aria-value${name}`) ?? "");

/** Some sliders round their number, and give it in full only as their text. */
function numberOf(element: Element): number {
  if (is(element, "input")) return element.valueAsNumber;
  const [now, text] = [numberIn(element, "now"), attr(element, "aria-valuetext") ?? ""];
  const decimals = attr(element, "aria-valuenow")?.split(".")[1]?.length ?? 0;
  const isFuller = /^-?\d+\.\d+$/.test(text) && decimals > 0 && Math.abs(Number(text) - now) <= 0.51 * 10 ** -decimals;
  return isFuller ? Number(text) : now;
}

const isNear = (a: number, b: number): boolean => Math.abs(a - b) < 1e-9 * Math.max(1, Math.abs(a));

export function requireInRange(element: Element, goal: number): void {
  const [min, max] = [numberIn(element, "min"), numberIn(element, "max")];
  if (goal < min || goal > max) throw invalidValue(element, goal < min ? `its least is ${min}` : `its most is ${max}`);
}

/**
 * Presses towards the goal, learning the step from what each press does, until it is there or one press goes past it.
 * Keys go in bursts only for as long as the steps prove to be even.
 */
async function* approach(target: Target, goal: number, [raise, lower]: (typeof KEY_PAIRS)[number]): Routine {
  const now = (): number => numberOf(target.element);
  let [step, isEven, isReversed] = [0, true, false];
  for (let presses = 0; presses < MAX_PRESSES && !isNear(now(), goal); ) {
    const from = now();
    const count = step > 0 && isEven ? Math.max(1, Math.min(BURST, Math.floor(Math.abs(goal - from) / step + 1e-6))) : 1;
    const press: string[] = Array(count).fill(goal > from !== isReversed ? raise : lower);
    yield* sendTo(target.action, target.element, { press, partial: step === 0 || count === BURST });
    if (!(await target.action.until(ANSWER_MS, () => now() !== from))) return;
    const isAway = now() > from !== goal > from;
    if (isAway && presses > 0) return;
    isReversed ||= isAway;
    if (count === 1 && goal > from !== goal > now()) return;
    isEven &&= step === 0 || isNear(Math.abs(now() - from) / count, step);
    step = Math.abs(now() - from) / count;
    presses += count;
  }
}

/** A divider's keys move it in big steps, if at all. The first drag shows how far the pointer must go for each unit. */
async function* dragDivider(target: Target, goal: number, isThere: () => boolean): Routine {
  const now = (): number => numberOf(target.element);
  const isUpright = rectOf(target.element).h > rectOf(target.element).w;
  let pixels = Math.sign(goal - now()) * 20;
  for (let drags = 0; drags < MAX_DRAGS && !isThere() && pixels !== 0; drags++) {
    const from = now();
    yield { drag: { ref: refOf(target.element) }, offset: isUpright ? { x: pixels, y: 0 } : { x: 0, y: pixels } };
    if (now() === from) return;
    pixels = Math.round(((goal - now()) * pixels) / (now() - from));
  }
}

export async function* stepTo(target: Target, written: string): Routine<Filled> {
  const { element, action } = target;
  const goal = written.trim() === "" ? Number.NaN : Number(written);
  const now = (): number => numberOf(target.element);
  const [before, textBefore] = [now(), attr(element, "aria-valuetext")];
  if (Number.isNaN(before))
    throw invalidValue(element, "it does not say its value").withHint([
      "Set it with ",
      { method: "input.press" },
      " or ",
      { method: "input.drag" },
      ".",
    ]);
  if (!Number.isFinite(goal)) throw invalidValue(element, "it takes a number");
  requireInRange(element, goal);
  const isDivider = roleOf(element) === "separator";
  // A divider stands on a whole pixel, which is seldom a whole share of its box.
  const isThere = (): boolean => isNear(now(), goal) || (isDivider && Math.abs(now() - goal) < 0.5);
  const hasKeys = !isDivider || (element as HTMLElement).tabIndex >= 0;
  if (hasKeys) takeFocus(element);
  target.willEdit();
  const pairs = isDivider && rectOf(element).h > rectOf(element).w ? KEY_PAIRS.toReversed() : KEY_PAIRS;
  let working: (typeof KEY_PAIRS)[number] | undefined;
  for (const keys of hasKeys ? pairs : []) {
    if (working || isThere()) break;
    yield* approach(target, goal, keys);
    if (now() !== before) working = keys;
  }
  if (isDivider) yield* dragDivider(target, goal, isThere);
  const nearest = now();
  if (!isThere() && working) yield* approach(target, before, working);
  const read = (): Reading<{ value: string }> => {
    if (isThere()) return proven({ value: String(now()) });
    const text = attr(target.element, "aria-valuetext");
    if (now() === before && text !== textBefore)
      return leftChanged(element, "it moves in finer steps than its number tells", text ?? "");
    if (nearest === before)
      return invalidValue(element, "the arrow keys do not bring it there").withHint(
        "Try a value on one of its steps, or drag it.",
      );
    const reason = `it got no nearer than ${nearest}`;
    return now() === before ? invalidValue(element, reason, String(nearest)) : leftChanged(element, reason, String(now()));
  };
  return readBack(action, 0, read, { target, state: () => String(now()), before: String(before) });
}
