// ARIA sliders and spin buttons, which are set with the arrow keys.
import type { Routine } from "../act/routine.js";
import type { Target } from "../act/target.js";
import { attr } from "../dom/nodes.js";
import { sendTo, takeFocus } from "./focus.js";
import { invalidValue, leftChanged } from "./values.js";

const MAX_PRESSES = 3000;
const BURST = 50;
const ANSWER_MS = 250;
/** Up and down mean the same in every writing direction, but not every slider knows them. */
const KEY_PAIRS = [
  ["ArrowUp", "ArrowDown"],
  ["ArrowRight", "ArrowLeft"],
] as const;

const numberIn = (element: Element, name: string): number => Number.parseFloat(attr(element, `aria-value${name}`) ?? "");
const isNear = (a: number, b: number): boolean => Math.abs(a - b) < 1e-9 * Math.max(1, Math.abs(a));

/** Presses towards the goal, learning the step from what each press does, until it is there or gets no nearer. */
async function* approach(target: Target, goal: number, [raise, lower]: (typeof KEY_PAIRS)[number]): Routine {
  const now = (): number => numberIn(target.element, "now");
  let step = 0;
  for (let presses = 0; presses < MAX_PRESSES && !isNear(now(), goal); ) {
    const from = now();
    const count = step === 0 ? 1 : Math.min(BURST, Math.round(Math.abs((goal - from) / step)));
    if (count === 0) return;
    const isRaising = goal > from === step >= 0;
    const press: string[] = Array(count).fill(isRaising ? raise : lower);
    yield* sendTo(target.action, target.element, { press, partial: step === 0 || count === BURST });
    presses += count;
    if (!(await target.action.until(ANSWER_MS, () => now() !== from))) return;
    if (step !== 0 && Math.abs(goal - now()) >= Math.abs(goal - from)) return;
    step = ((now() - from) / count) * (isRaising ? 1 : -1);
  }
}

export async function* stepTo(target: Target, written: string): Routine<string> {
  const { element } = target;
  const goal = written.trim() === "" ? Number.NaN : Number(written);
  const [before, min, max] = [numberIn(element, "now"), numberIn(element, "min"), numberIn(element, "max")];
  const now = (): number => numberIn(target.element, "now");
  if (Number.isNaN(before))
    throw invalidValue(element, "it does not say its value").withHint([
      "Set it with ",
      { method: "input.press" },
      " or ",
      { method: "input.drag" },
      ".",
    ]);
  if (!Number.isFinite(goal)) throw invalidValue(element, "it takes a number");
  if (goal < min || goal > max) throw invalidValue(element, goal < min ? `its least is ${min}` : `its most is ${max}`);
  takeFocus(element);
  target.willEdit();
  for (const keys of KEY_PAIRS) {
    yield* approach(target, goal, keys);
    const nearest = now();
    if (isNear(nearest, goal)) return String(nearest);
    if (nearest === before) continue;
    yield* approach(target, before, keys);
    const reason = `its keys got no nearer than ${nearest}`;
    if (now() === before) throw invalidValue(element, reason, String(nearest));
    throw leftChanged(element, reason, String(now()));
  }
  throw invalidValue(element, "the arrow keys do not bring it there").withHint("Try a value on one of its steps, or drag it.");
}
