// Digits that are raised or lowered beside other text, as the cents are in a price.
import { displayOf, styleOf } from "../dom/layout.js";
import { childrenOf, parentOf, tagOf } from "../dom/nodes.js";
import { always, probe } from "../dom/probes.js";

function ownShift(element: Element): "^" | "_" | undefined {
  const { verticalAlign, position, top, fontSize } = styleOf(element);
  const tag = tagOf(element);
  if (tag === "sub" || verticalAlign === "sub") return "_";
  const isSmaller = Number.parseFloat(fontSize) < Number.parseFloat(styleOf(parentOf(element) ?? element).fontSize);
  const isLifted = Number.parseFloat(verticalAlign) > 0 || (position === "relative" && Number.parseFloat(top) < 0);
  return tag === "sup" || verticalAlign === "super" || isLifted || (isSmaller && verticalAlign.endsWith("top")) ? "^" : undefined;
}

/** Of the element, or of the wrapper that holds nothing else. */
const shiftOf = probe((_, element): string => {
  const parent = parentOf(element);
  const isWrapped = parent && displayOf(parent) === "inline" && childrenOf(parent).length === 1;
  return ownShift(element) ?? (isWrapped ? ownShift(parent) : undefined) ?? "";
}, always);

/** What must stand between `before` and the element's text, so that 19 and a raised 99 do not read as 1999. */
export function raisedMark(before: string, element: Element, text: string): string {
  if (!/^[-−]?\d/.test(text) || !/[\p{L}\p{N}]/u.test(before.slice(-1))) return "";
  const shift = shiftOf(element);
  // H2O reads as it should.
  return shift === "_" && !/\d/.test(before.slice(-1)) ? "" : shift;
}
