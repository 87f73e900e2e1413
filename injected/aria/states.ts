import { drawsOnlyPart } from "../dom/editor-text.js";
import { attr, attributeNamesOf, cut, inherited, inputType, is, matches, rootOf, tagOf } from "../dom/nodes.js";
import { perPass } from "../dom/pass.js";
import { seemedFlat } from "../dom/query.js";
import { forgetVolatileReadsSince, volatileReads } from "../dom/volatile.js";
import { isPassword } from "./password.js";
import { roleOf } from "./roles.js";
import { checkedState, fieldValue } from "./values.js";

const underAriaDisabled = inherited(false, (element, above: boolean): boolean => {
  const own = attr(element, "aria-disabled");
  return own === "true" || (above && own !== "false");
});

/** A pass that asks about this many elements is better off with one search of the page. */
const MANY = 50;
const asked = perPass((_: Document) => ({ count: 0 }));
const hasAriaDisabled = perPass((root: Document): boolean => !!root.querySelector("[aria-disabled=true]"));

const CAN_BE_DISABLED = /^(button|fieldset|input|optgroup|option|select|textarea)$|-/;

export function isDisabled(element: Element): boolean {
  if (CAN_BE_DISABLED.test(tagOf(element)) && matches(element, ":disabled")) return true;
  if (!seemedFlat()) return underAriaDisabled(element);
  const reads = volatileReads();
  // Where there is no shadow root to cross, one selector rules out most elements much faster than a climb.
  const isClear =
    (++asked(document).count > MANY && !hasAriaDisabled(document)) ||
    (rootOf(element) === document && !matches(element, "[aria-disabled=true], [aria-disabled=true] *"));
  const isUnder = !isClear && underAriaDisabled(element);
  // A change of aria-disabled marks all that is within the element.
  forgetVolatileReadsSince(reads);
  return isUnder;
}

export const isReadOnly = (element: Element): boolean =>
  attr(element, "aria-readonly") === "true" || ((is(element, "input") || is(element, "textarea")) && element.readOnly);

export const isModal = (element: Element): boolean => attr(element, "aria-modal") === "true" || matches(element, "dialog:modal");

const MAX_VALUE = 500;
const MAX_EDITOR_VALUE = 2000;

/** JSON leaves these line separators raw, and some readers split on them. */
export const jsonString = (text: string): string =>
  JSON.stringify(text).replace(/[\u0085\u2028\u2029]/g, (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`);

/** The browser's own bubble, which says why a form was not sent, is no part of the page. */
const invalidState = (field: HTMLInputElement): string =>
  isPassword(field) ? " invalid" : ` invalid=${jsonString(cut(field.validationMessage, MAX_VALUE))}`;

export const sortOf = (header: Element): string | undefined => /^(a|de)scending$/.exec(attr(header, "aria-sort") ?? "")?.[0];

/** The value and states as they follow a name in a snapshot, each after a space. */
export function statesOf(element: Element): string {
  let states = "";
  if (!is(element, "a") || attr(element, "role")) {
    const value = fieldValue(element);
    const hasLines = !!value?.includes("\n");
    if (value) states += ` value=${jsonString(cut(value, hasLines ? MAX_EDITOR_VALUE : MAX_VALUE))}`;
    if (hasLines && drawsOnlyPart(element)) states += " partly-shown";
    if (isPassword(element)) states += (element as HTMLInputElement).value ? " password filled" : " password";
    const checked = checkedState(element);
    if (checked) states += checked === true ? " checked" : " mixed";
    if (attr(element, "required") !== null || attr(element, "aria-required") === "true") states += " required";
    if (isReadOnly(element) && !/^(checkbox|radio)$/.test(inputType(element))) states += " readonly";
    if (
      /^(input|select|textarea)$|-/.test(tagOf(element)) &&
      matches(element, ":user-invalid") &&
      attr(element, "aria-invalid") !== "true"
    )
      states += invalidState(element as HTMLInputElement);
    if (is(element, "canvas") && roleOf(element) !== "") states += " canvas";
    if (is(element, "summary") && attr(element, "aria-expanded") === null)
      states += matches(element, "[open] > *") ? " expanded" : " collapsed";
  }
  if (attributeNamesOf(element).some((name) => name.startsWith("aria-"))) {
    const expanded = attr(element, "aria-expanded");
    if (expanded === "true" || expanded === "false") states += expanded === "true" ? " expanded" : " collapsed";
    if (sortOf(element)) states += ` ${sortOf(element)}`;
    for (const state of ["selected", "pressed", "invalid", "current"]) {
      const value = attr(element, `aria-${state}`);
      if (value && value !== "false") states += value === "mixed" ? " mixed" : ` ${state}`;
    }
  }
  return isDisabled(element) ? `${states} disabled` : states;
}
