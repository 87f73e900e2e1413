// A one-time code or a PIN, with a box for each character.
import type { PageAction } from "../act/action.js";
import { proven, type Reading } from "../act/proof.js";
import { subjectOf } from "../act/readiness.js";
import type { Routine } from "../act/routine.js";
import { isPassword, treatAsPassword } from "../aria/password.js";
import { isVisible, rectOf } from "../dom/layout.js";
import { is, parentOf, within } from "../dom/nodes.js";
import { Obstacle } from "../obstacle.js";
import { sendTo, takeFocus } from "./focus.js";

const MIN_BOXES = 4;
const MAX_HOPS = 4;

const charactersOf = (code: string): string[] => [...code.replace(/[\s-]/g, "")];

/** The row of equal boxes that starts with this field, where it has just one for each character of the text. */
export function codeBoxes(first: Element, text: string): HTMLInputElement[] | undefined {
  const count = text.length > 40 ? 0 : charactersOf(text).length;
  if (!is(first, "input") || count < MIN_BOXES || first.maxLength > count) return undefined;
  const { y, w, h } = rectOf(first);
  if (first.maxLength !== 1 && w > h * 3) return undefined;
  const isAlike = (box: Element): boolean => Math.abs(rectOf(box).y - y) < 4 && Math.abs(rectOf(box).w - w) < 4;
  let group = parentOf(first);
  for (let hops = 0; group && hops < MAX_HOPS; hops++, group = parentOf(group)) {
    const boxes = within(group, "input").filter((box) => isVisible(box) && isAlike(box)) as HTMLInputElement[];
    if (boxes.length >= count) return boxes.length === count && boxes[0] === first ? boxes : undefined;
  }
  return undefined;
}

/** Boxes that hold a code already, which the page may merge with a whole new one. */
export const isCode = (boxes: HTMLInputElement[]): boolean =>
  boxes[0]?.autocomplete === "one-time-code" && boxes.every((box) => box.value.length === 1);

export const holdsCode = (boxes: HTMLInputElement[], code: string): boolean =>
  boxes
    .map((box) => box.value)
    .join("")
    .toLowerCase() === charactersOf(code).join("").toLowerCase();

export async function* typeCode(action: PageAction, boxes: HTMLInputElement[], code: string): Routine {
  for (const [index, character] of charactersOf(code).entries()) {
    const box = boxes[index] as HTMLInputElement;
    if (action.entersSecret) treatAsPassword(box);
    takeFocus(box);
    box.select();
    yield* sendTo(action, box, { type: character, partial: index + 1 < boxes.length });
  }
}

export function readCode(boxes: HTMLInputElement[], code: string): Reading<{ value?: string }> {
  const first = boxes[0] as HTMLInputElement;
  const actual = isPassword(first) ? undefined : boxes.map((box) => box.value).join("");
  if (holdsCode(boxes, code)) return proven({ value: actual });
  return new Obstacle("INVALID_VALUE", `${subjectOf(first)} and the boxes after it did not keep the code.`, () => ({
    actual,
  })).withHint("The page saw the keys, and may have cleared a code that it refused. Look before you try again.");
}
