// Editing a row must not make its other refs stale, while a script that swaps a value may mean another record.

import { isPassword } from "../../aria/password.js";
import { isEditingHost, roleOf } from "../../aria/roles.js";
import { rectOf, styleOf } from "../../dom/layout.js";
import { listenForGood } from "../../dom/listeners.js";
import { closest, contains, is, isElement, isLive, textContentOf } from "../../dom/nodes.js";
import { endPass } from "../../dom/pass.js";

const edits = new WeakMap<Element, { before: string; after?: string; open?: boolean }>();

const MAX_POPUP_GAP = 100;

let lastField: WeakRef<Element> | undefined;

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
  return edit && (edit.open || edit.after === contentOf(field)) ? edit.before : contentOf(field);
}

/** Notes the value before an edit: at `beforeinput`, or for a select, which has no such event, when it gets the focus. */
function beginEdit(field: Element): void {
  edits.set(field, { before: valueBeforeEditing(field), after: contentOf(field) });
}

/** The edit stays open for the rest of this task, in which the page may set or reformat the value. */
function endEdit(field: Element): void {
  const edit = edits.get(field);
  if (!edit) return;
  edit.open = true;
  setTimeout(() => {
    edit.after = contentOf(field);
    edit.open = false;
    endPass();
  });
}

/** For a click in a floating calendar or list of suggestions, the field that it will set: the one that last had the focus. */
export function fieldBehind(target: Element): Element | undefined {
  const field = lastField?.deref();
  if (!field || !isLive(field) || holdsValue(target)) return undefined;
  const popup = closest(target, (each) => roleOf(each) === "listbox" || /absolute|fixed/.test(styleOf(each).position));
  if (!popup || contains(popup, field)) return undefined;
  const [box, own] = [rectOf(popup), rectOf(field)];
  const gap = Math.max(box.y - own.y - own.h, own.y - box.y - box.h, box.x - own.x - own.w, own.x - box.x - box.w);
  return roleOf(target) === "option" || gap < MAX_POPUP_GAP ? field : undefined;
}

function seePick(target: Element): void {
  const field = fieldBehind(target);
  if (!field) return;
  beginEdit(field);
  endEdit(field);
}

function see(event: Event): void {
  const field = event.composedPath()[0] as Node;
  if (!isElement(field)) return;
  if (event.type === "mousedown" || event.type === "click") seePick(field);
  if (event.type === "focusin" && (holdsValue(field) || roleOf(field) === "combobox")) lastField = new WeakRef(field);
  if (!holdsValue(field)) return;
  const isChoice = is(field, "select");
  if (event.type === (isChoice ? "focusin" : "beforeinput")) beginEdit(field);
  else if (event.type === "input" && (event.isTrusted || isChoice)) endEdit(field);
}

export function trackEdits(): void {
  const listener = (event: Event): void => {
    if (!lastField && (event.type === "mousedown" || event.type === "click")) return;
    see(event);
    // What `see` looked up must not outlast it.
    endPass();
  };
  for (const type of ["focusin", "beforeinput", "input", "mousedown", "click"]) listenForGood(type, listener);
}
