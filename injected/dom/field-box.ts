// A dropdown's input is often only a small part of what a person sees as the field.
import { isVisible, rectOf, styleOf } from "./layout.js";
import { childrenOf, contains, parentOf, within } from "./nodes.js";

const FIELDS = "input:not([type=hidden], [aria-hidden=true]), textarea, [role=combobox]";
const MAX_HOPS = 5;
/** A field's frame lies close below its input. A card's is further off. */
const MAX_PADDING = 28;

export const isFilled = (element: Element): boolean => !/^rgba\(.*, 0\)$/.test(styleOf(element).backgroundColor);

export function hasBorder(element: Element): boolean {
  const { borderBottomWidth, boxShadow } = styleOf(element);
  return Number.parseFloat(borderBottomWidth) > 0 || boxShadow !== "none";
}

/** The frame may be a child or a pseudo-element that is laid over the box. */
function drawsFrame(box: Element): boolean {
  const isOverlay = (child: Element): boolean =>
    styleOf(child).position === "absolute" && hasBorder(child) && rectOf(child).w >= rectOf(box).w - 2;
  const hasUnderline = Number.parseFloat(getComputedStyle(box, "::before").borderBottomWidth) > 0;
  return hasBorder(box) || hasUnderline || [...childrenOf(box)].some(isOverlay);
}

/** The control's ancestors, the nearest first, as far as they hold no other field. */
export function surroundingsOf(control: Element, isItsOwn: (field: Element) => boolean = () => false): Element[] {
  const isOther = (field: Element): boolean =>
    !contains(control, field) && !contains(field, control) && isVisible(field) && !isItsOwn(field);
  const boxes: Element[] = [];
  for (let box = parentOf(control); box && box !== document.body && boxes.length < MAX_HOPS; box = parentOf(box)) {
    if (within(box, FIELDS).some(isOther)) break;
    boxes.push(box);
  }
  return boxes;
}

/** The frame that is drawn round an input, with its chosen value and its icons. */
export function frameOf(input: Element, surroundings: Element[] = surroundingsOf(input)): Element | undefined {
  const bottomOf = (element: Element): number => rectOf(element).y + rectOf(element).h;
  const frame = surroundings.find(drawsFrame) ?? surroundings.find(isFilled);
  // An input that is out of the flow says nothing of where the field's content ends.
  const isSnug =
    !!frame &&
    (styleOf(input).position === "absolute" || bottomOf(frame) - bottomOf(input) <= MAX_PADDING || rectOf(frame).h <= 100);
  return isSnug ? frame : undefined;
}
