import { nameOf } from "../aria/names.js";
import { isScrollable } from "../dom/layout.js";
import { attr, matches } from "../dom/nodes.js";
import type { Face } from "./fingerprint.js";
import { iconOf } from "./look-alikes.js";

/** A control that has a state draws it, so its picture says nothing of which control it is. */
const STATEFUL =
  "[aria-checked], [aria-pressed], [aria-expanded], [aria-selected], [contenteditable], [role=combobox], [role=textbox]";

export function faceOf(element: Element): Face {
  const label = nameOf(element);
  const hasIcon = !label && !matches(element, STATEFUL) && !isScrollable(element);
  return { label, icon: hasIcon ? iconOf(element) : "", href: attr(element, "href") };
}
