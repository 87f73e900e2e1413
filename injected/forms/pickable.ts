// Which controls take a date, a time or a colour in some other way than as text.
import { isFillable, mayOpenPopup, staysReadOnly } from "../act/readiness.js";
import { roleOf } from "../aria/roles.js";
import { isReadOnly } from "../aria/states.js";
import { compoundOf } from "../compound.js";
import { closest, is, within } from "../dom/nodes.js";
import { visibleText } from "../dom/walk.js";
import { colourOf } from "./colours.js";
import { type Moment, momentsOf } from "./moments.js";
import { segmentsAround } from "./segments.js";

/** A longer text is no date, range or colour. */
const MAX_PICKED = 100;

/** The element, or the control that it labels. */
export function pickerControl(element: Element): Element {
  const label = closest(element, (each) => is(each, "label"));
  return (label && is(label, "label") && label.control) || element;
}

/** A year alone may as well be meant for one part of a field, or be no date at all. */
export const isMoreThanYear = (moments: Moment[] | undefined): moments is Moment[] =>
  !!moments?.some((each) => Object.keys(each).length > 1);

export function takesFromPicker(named: Element, value: string | undefined): boolean {
  const element = pickerControl(named);
  if (
    value === undefined ||
    value.length > MAX_PICKED ||
    (is(element, "input") && compoundOf(element) && element.type !== "number")
  )
    return false;
  const moments = momentsOf(value);
  if (isMoreThanYear(moments) && segmentsAround(element)) return true;
  if (isFillable(element) ? !staysReadOnly(element) : within(element, "input, textarea").some((each) => !isReadOnly(each)))
    return false;
  // A button that says nothing of a popup may show a date all the same, or be a bare swatch.
  if (moments) return mayOpenPopup(element) || isMoreThanYear(momentsOf(visibleText(element)));
  const isSwatch = roleOf(element) === "button" && visibleText(element) === "" && within(element, "svg, img, i").length === 0;
  return /^#|\(/.test(value.trim()) && !!colourOf(value.trim()) && (mayOpenPopup(element) || isSwatch);
}
