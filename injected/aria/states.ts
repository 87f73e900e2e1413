import { drawsOnlyPart } from "../dom/editor-text.js";
import { attr, attributeNamesOf, cut, inherited, inputType, is, matches, rootOf, tagOf } from "../dom/nodes.js";
import { perPass } from "../dom/pass.js";
import { seemedFlat } from "../dom/query.js";
import { forgetVolatileReadsSince, volatileReads } from "../dom/volatile.js";
import { drawnChecked } from "../drawn/toggle.js";
import type { States } from "../wire.js";
import { contentOf, isPassword } from "./password.js";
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

export const sortOf = (header: Element): string | undefined => /^(a|de)scending$/.exec(attr(header, "aria-sort") ?? "")?.[0];

function addFieldStates(element: Element, states: States): void {
  const value = fieldValue(element);
  const hasLines = !!value?.includes("\n");
  if (value) states.value = cut(value, hasLines ? MAX_EDITOR_VALUE : MAX_VALUE);
  if (hasLines && drawsOnlyPart(element)) states["partly-shown"] = true;
  if (isPassword(element)) states.password = true;
  if (states.password && contentOf(element)) states.filled = true;
  const drawn = drawnChecked(element);
  const checked = drawn === undefined && checkedState(element);
  if (drawn !== undefined) states[drawn ? "checked" : "unchecked"] = { inferred: true };
  if (checked) states[checked === true ? "checked" : "mixed"] = true;
  if (attr(element, "required") !== null || attr(element, "aria-required") === "true") states.required = true;
  if (isReadOnly(element) && !/^(checkbox|radio)$/.test(inputType(element))) states.readonly = true;
  const canBeInvalid = /^(input|select|textarea)$|-/.test(tagOf(element)) && attr(element, "aria-invalid") !== "true";
  // The browser's own bubble, which says why a form was not sent, is no part of the page.
  if (canBeInvalid && matches(element, ":user-invalid"))
    states.invalid = states.password ? true : cut((element as HTMLInputElement).validationMessage, MAX_VALUE);
  if (is(element, "canvas") && roleOf(element) !== "") states.canvas = true;
  if (is(element, "summary") && attr(element, "aria-expanded") === null)
    states[matches(element, "[open] > *") ? "expanded" : "collapsed"] = true;
}

function addAriaStates(element: Element, states: States): void {
  const [expanded, sort] = [attr(element, "aria-expanded"), sortOf(element)];
  if (expanded === "true" || expanded === "false") states[expanded === "true" ? "expanded" : "collapsed"] = true;
  if (sort) states[sort] = true;
  for (const state of ["selected", "pressed", "invalid", "current"]) {
    const value = attr(element, `aria-${state}`);
    if (value && value !== "false") states[value === "mixed" ? value : state] = true;
  }
}

/** The element's value and states, after those that are given. */
export function statesOf(element: Element, states: States = {}): States {
  if (!is(element, "a") || attr(element, "role")) addFieldStates(element, states);
  if (attributeNamesOf(element).some((name) => name.startsWith("aria-"))) addAriaStates(element, states);
  if (isDisabled(element)) states.disabled = true;
  return states;
}
