// Tells a dropdown's search box, whose text chooses nothing, from a field with suggestions, whose text is its value.
import type { Target } from "../act/target.js";
import { roleOf } from "../aria/roles.js";
import { isLaidOut, isVisible } from "../dom/layout.js";
import { is, parentOf } from "../dom/nodes.js";
import { Dropdown } from "./dropdown.js";
import { bare, hasWords, isForScreenReaders } from "./texts.js";

const MAX_HOPS = 3;

/** A dropdown that is drawn for a native one comes straight after it, and that one holds the value unseen. */
function standsForSelect(field: Element): boolean {
  let box: Element | undefined = field;
  for (let hops = 0; box && hops <= MAX_HOPS; hops++, box = parentOf(box)) {
    const earlier = box.previousElementSibling;
    if (earlier && is(earlier, "select")) return !isVisible(earlier) || isForScreenReaders(earlier);
  }
  return false;
}

/** Whether the control keeps its choice apart from the field, and that choice is not seen to be this text. */
export function onlySearches(target: Target, text: string): boolean {
  const { element } = target;
  if (!is(element, "input") || element.list || roleOf(element) !== "combobox" || text === "") return false;
  if (!isLaidOut) return true;
  const { display } = new Dropdown(target);
  const shown = display.isFramed ? display.texts.filter(hasWords) : [];
  return !shown.includes(bare(text)) && (shown.length > 0 || standsForSelect(element));
}
