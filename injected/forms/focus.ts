// Gives a field the focus, and keeps text that is meant for it out of any other.
import type { PageAction } from "../act/action.js";
import { isContentEditable, notReady, requireWritable } from "../act/readiness.js";
import type { Routine } from "../act/routine.js";
import type { Target } from "../act/target.js";
import { beginEntering, treatAsPassword } from "../aria/password.js";
import { editContextOf, editorAround, isFrame } from "../dom/layout.js";
import { contains, focusedElement, is } from "../dom/nodes.js";
import { shortSelector } from "../dom/selector.js";
import type { InputRequest } from "../wire.js";

export const isTextControl = (element: Element): element is HTMLInputElement | HTMLTextAreaElement =>
  is(element, "input") || is(element, "textarea");

export const takesText = (element: Element): boolean =>
  isTextControl(element) || isContentEditable(element) || !!editContextOf(element);

export function hasFocus(element: Element): boolean {
  const focused = focusedElement();
  return !!focused && (contains(element, focused) || (isContentEditable(focused) && contains(focused, element)));
}

export function takeFocus(element: Element): void {
  let host = element;
  while (host !== document.body && isContentEditable(host) && host.parentElement && isContentEditable(host.parentElement))
    host = host.parentElement;
  if (window !== top) window.focus();
  if (element === document.body && !isContentEditable(element)) (focusedElement() as HTMLElement | undefined)?.blur();
  else (host as HTMLElement).focus({ preventScroll: true });
  if (hasFocus(element)) return;
  const thief = focusedElement();
  const reason = thief && thief !== document.body ? `the focus stays on ${shortSelector(thief)}` : "it does not take the focus";
  throw notReady("NOT_EDITABLE", element, "cannot take keys", reason).withHint("Click it, then type with no target.");
}

export function selectContent(element: Element): void {
  if (isTextControl(element)) element.select();
  else getSelection()?.selectAllChildren(element);
}

/** The caret starts at the end of a field, and stays where it was in an editor. The page may move it when it sees the focus. */
function focusWithCaret(element: Element): void {
  const isEditor =
    !!editorAround(element) || (isContentEditable(element) && element.contains(getSelection()?.anchorNode ?? null));
  const hasRange = isTextControl(element) && element.selectionStart !== null;
  if (hasRange && !isEditor) element.setSelectionRange(element.value.length, element.value.length);
  takeFocus(element);
  if (hasRange || isEditor || !takesText(element)) return;
  // Unlike setSelectionRange, this also works in email and number inputs.
  selectContent(element);
  getSelection()?.modify("move", "forward", "documentboundary");
}

export async function focus(target: Target, forText: boolean): Promise<void> {
  const { element, action } = target;
  if (forText) requireWritable(element);
  if (!hasFocus(element) || (element === document.body && !isContentEditable(element))) {
    focusWithCaret(element);
    // Masks place the caret from a timer.
    if (isTextControl(element) && element.value) await action.task();
  }
  target.willEdit(forText);
}

export function beforeKeys(action: PageAction, client: string): void {
  const focused = focusedElement() ?? document.documentElement;
  if (focused) action.willInput(focused, client, takesText(focused));
}

export const focusWasStolen = (field: Element): ReturnType<typeof notReady> =>
  notReady("NOT_EDITABLE", field, "did not get all of the input", "the page moved the focus away");

/** A document whose child frame has the focus has it too, but gets no keys. */
const hasKeys = (): boolean => document.hasFocus() && !isFrame(focusedElement() ?? document.documentElement);

export function guardSecret(action: PageAction, target?: Target): string {
  action.entersSecret = true;
  beginEntering(action.signal, target?.element ?? focusedElement());
  return origin;
}

export function requireFocus(): void {
  const field = focusedElement() ?? document.documentElement;
  if (!hasKeys() || !takesText(field))
    throw notReady("NOT_EDITABLE", field, "cannot take the secret", "no field of this frame has the focus");
  treatAsPassword(field);
}

/** Sends input to the field that has the focus. It is cancelled if the page moves the focus first. */
export async function* sendTo(action: PageAction, field: Element, input: InputRequest): Routine {
  if (action.entersSecret && !hasKeys()) throw focusWasStolen(field);
  if (action.entersSecret && "insert" in input && hasFocus(field) && !editContextOf(field)) {
    // Input from the gateway goes to whichever frame has the focus by then. This stays in the document that was checked.
    document.execCommand("insertText", false, input.insert);
    return action.task();
  }
  let isStolen = false;
  const stop = new AbortController();
  const check = (event: Event): void => {
    if (!event.isTrusted) return;
    if (!hasFocus(field)) {
      isStolen = true;
      event.preventDefault();
      event.stopImmediatePropagation();
    } else if ("insert" in input && event.type === "beforeinput") {
      stop.abort();
      // The page may have moved the caret since.
      if (isTextControl(field) && !editorAround(field)) field.select();
    }
  };
  const signal = AbortSignal.any([stop.signal, action.signal]);
  for (const type of ["keydown", "beforeinput"]) addEventListener(type, check, { capture: true, signal });
  yield input;
  stop.abort();
  await action.task();
  if (isStolen) throw focusWasStolen(field);
}

/** Replaces what is selected. */
export const insertion = (text: string, partial?: boolean): InputRequest =>
  text ? { insert: text, partial } : { press: ["Delete"], partial };
