// Editing a row must not make its other refs stale, while a script that swaps a value may mean another record.
import { isEditingHost } from "../aria/roles.js";
import { isPassword } from "../aria/states.js";
import { is, isElement, textContentOf } from "../dom/nodes.js";
import { endPass } from "../dom/pass.js";

const edits = new WeakMap<Element, { before: string; after?: string }>();

/** Whether it is a field whose value may be a record's name. */
export const holdsValue = (element: Element): boolean =>
  is(element, "input")
    ? /^(text|email|url|tel)$/.test(element.type) && !isPassword(element)
    : is(element, "textarea") || is(element, "select") || isEditingHost(element);

function contentOf(field: Element): string {
  if (is(field, "select")) return field.selectedOptions[0]?.label ?? "";
  return is(field, "input") || is(field, "textarea") ? field.value : textContentOf(field);
}

export function valueBeforeEditing(field: Element): string {
  const edit = edits.get(field);
  return edit?.after === contentOf(field) ? edit.before : contentOf(field);
}

/** Typing announces itself. A choice in a select does not, but the select gets the focus first. */
function beginEdit(field: Element): void {
  edits.set(field, { before: valueBeforeEditing(field), after: contentOf(field) });
}

function endEdit(field: Element): void {
  const edit = edits.get(field);
  if (edit) edit.after = contentOf(field);
  endPass();
}

function see(event: Event): void {
  const field = event.composedPath()[0] as Node;
  if (!isElement(field) || !holdsValue(field)) return;
  const isChoice = is(field, "select");
  if (event.type === (isChoice ? "focusin" : "beforeinput")) beginEdit(field);
  else if (event.type === "input" && (event.isTrusted || isChoice)) {
    endEdit(field);
    // The field may reformat what was typed, in its own listener.
    setTimeout(() => endEdit(field));
  }
}

export function trackEdits(): void {
  for (const type of ["focusin", "beforeinput", "input"]) {
    addEventListener(type, see, true);
    // What `see` looked up must not outlast it.
    addEventListener(type, endPass, true);
  }
}
