// What a control holds.

import { drawnText, keptText } from "../dom/editor-text.js";
import { editContextOf, editorAround, isVisible, styleOf } from "../dom/layout.js";
import { attr, closest, contains, is, matches, squash, textContentOf, within } from "../dom/nodes.js";
import { visibleText } from "../dom/walk.js";
import { drawnChecked } from "../drawn/toggle.js";
import { isPassword } from "./password.js";
import { isEditingHost, roleOf } from "./roles.js";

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
  if (isPassword(element)) return undefined;
  if (is(element, "input")) {
    if (/^(checkbox|radio|button|submit|reset|image)$/.test(element.type)) return undefined;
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
    return element.type === "checkbox" && (element.indeterminate || state === "mixed") ? "mixed" : element.checked;
  }
  if (state === null && !/checkbox|radio$|switch/.test(roleOf(element))) return drawnChecked(element);
  return state === "mixed" ? state : state === "true";
}

/** What `check` sets. A toggle button is pressed where a box would be checked. */
export function toggleState(element: Element): boolean | "mixed" | undefined {
  const pressed = attr(element, "aria-pressed");
  return checkedState(element) ?? (pressed === null ? undefined : pressed === "mixed" ? pressed : pressed === "true");
}
