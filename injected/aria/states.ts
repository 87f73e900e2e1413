import { drawnText, drawsOnlyPart, keptText } from "../dom/editor-text.js";
import { editContextOf, editorAround, isVisible, styleOf } from "../dom/layout.js";
import {
  attr,
  attributeNamesOf,
  closest,
  contains,
  cut,
  inherited,
  inputType,
  is,
  matches,
  rootOf,
  squash,
  tagOf,
  textContentOf,
  within,
} from "../dom/nodes.js";

import { perPass } from "../dom/pass.js";
import { seemedFlat } from "../dom/query.js";
import { forgetVolatileReadsSince, volatileReads } from "../dom/volatile.js";
import { visibleText } from "../dom/walk.js";
import { isEditingHost, roleOf } from "./roles.js";

const seenAsPassword = new WeakSet<Element>();

export const treatAsPassword = (field: Element): unknown => seenAsPassword.add(field);

/** A "show password" button turns the field into a text input, and it is still a password. */
export function isPassword(element: Element): boolean {
  if (!is(element, "input")) return false;
  // A combobox says "new-password" only to keep the browser's own suggestions away.
  const saysSo = /(current|new)-password/.test(element.autocomplete) && roleOf(element) !== "combobox";
  if (element.type === "password" || saysSo) seenAsPassword.add(element);
  return seenAsPassword.has(element);
}

/** What is typed here must stay out of flows and traces. */
export const takesSecret = (element: Element): boolean =>
  isPassword(element) || (attr(element, "autocomplete") ?? "").toLowerCase().includes("one-time-code");

/** A dropdown's text, or its chips, without its label and without a list that drops down from it. */
function choicesShownBy(combobox: Element): string {
  const isNoChoice = (element: Element): boolean =>
    is(element, "label") ||
    roleOf(element) === "button" ||
    attr(element, "aria-hidden") === "true" ||
    (matches(element, "[role=listbox], [role=menu], :has([role=option])") && /absolute|fixed/.test(styleOf(element).position));
  const lines = visibleText(combobox, isNoChoice).split("\n");
  const hasOptionsInLine = within(combobox, "[role=option], option").some(
    (option) => !closest(option, (each) => each !== combobox && contains(combobox, each) && isNoChoice(each)),
  );
  return (
    (hasOptionsInLine ? lines.slice(0, 1) : lines).join(", ") ||
    (visibleText(combobox, (each) => is(each, "label")).split("\n")[0] ?? "")
  );
}

/** What a field holds; undefined for a password and for what is no field. */
export function fieldValue(element: Element): string | undefined {
  if (is(element, "input")) {
    if (isPassword(element) || /^(checkbox|radio|button|submit|reset|image)$/.test(element.type)) return undefined;
    return element.type === "file" ? [...(element.files ?? [])].map((file) => file.name).join(", ") : element.value;
  }
  if (is(element, "textarea") || roleOf(element) === "textbox") {
    const editor = editorAround(element);
    if (editor) return editor === element ? editContextOf(element)?.text : drawnText(editor, element);
  }
  if (is(element, "textarea")) return element.value;
  if (is(element, "select")) return [...element.selectedOptions].map((option) => option.label).join(", ");
  if (is(element, "progress") || is(element, "meter")) return attr(element, "value") ?? undefined;
  const role = roleOf(element);
  if (isEditingHost(element) || role === "textbox" || role === "searchbox") return keptText(element).trimEnd();
  if (role === "combobox") {
    const unseen = within(element, "[role=option], option").length > 0 ? "" : squash(textContentOf(element));
    return (choicesShownBy(element) || unseen).replaceAll("\u200b", "");
  }
  return attr(element, "aria-valuetext") ?? attr(element, "aria-valuenow") ?? undefined;
}

export function checkedState(element: Element): boolean | "mixed" | undefined {
  const state = attr(element, "aria-checked");
  // Some switches keep only their ARIA state up to date.
  const goesByAria = state !== null && attr(element, "role") === "switch" && is(element, "input") && !isVisible(element);
  if (is(element, "input") && /^(checkbox|radio)$/.test(element.type) && !goesByAria) {
    return element.type === "checkbox" && element.indeterminate ? "mixed" : element.checked;
  }
  if (state === null && !/checkbox|radio$|switch/.test(roleOf(element))) return undefined;
  return state === "mixed" ? state : state === "true";
}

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
