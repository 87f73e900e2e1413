import { isDisabled, isReadOnly } from "../aria/states.js";
import { compoundOf, isDateControl } from "../compound.js";
import { elementAt } from "../dom/layout.js";
import { closest, focusedElement, inputType, is } from "../dom/nodes.js";
import { describe } from "../refs/describe.js";
import type { PageApi } from "../wire.js";

const MAX_OPTIONS = 5000;

const opensPicker = (element: Element): boolean =>
  is(element, "select")
    ? !element.multiple && element.size <= 1
    : is(element, "input") && (isDateControl(element.type) || element.type === "color");

/** Enter in a date field submits its form. */
function openedBy(key: string): Element | undefined {
  const focused = focusedElement();
  const opens =
    focused && (inputType(focused) === "file" || (opensPicker(focused) && (key !== "Enter" || is(focused, "select"))));
  return opens ? focused : undefined;
}

/** The control takes the focus, as it would from the press that is not sent. */
export const takePicker: PageApi["takePicker"] = (input) => {
  const element = (typeof input === "string" ? openedBy(input) : closest(elementAt(input), opensPicker)) as
    | HTMLElement
    | undefined;
  const compound = element && !isDisabled(element) && !isReadOnly(element) && compoundOf(element, MAX_OPTIONS);
  if (!element || !compound) return undefined;
  element.focus({ preventScroll: true });
  return { ...describe(element), compound };
};
