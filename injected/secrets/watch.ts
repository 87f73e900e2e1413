// Follows the fields that hold a password or a secret, whoever edits or replaces them. The gateway is told each new value,
// so that it can redact it from requests and from the page's text.
import {
  bare,
  contentOf,
  isEntering,
  isForPasswords,
  isPassword,
  keepForPasswords,
  knownIn,
  knowsSecrets,
  mask,
  release,
  remember,
  takesFreeText,
  takesSecret,
  treatAsPassword,
} from "../aria/password.js";
import { attr, focusedElement, isConcealed, isElement, matches, textContentOf, within } from "../dom/nodes.js";
import { everywhere } from "../dom/query.js";
import type { PageApi, SecretEdit } from "../wire.js";

/** A CDP binding, which a light browser may lack. */
declare const tabwireSecretEdit: ((edit: string) => void) | undefined;

const FIELDS = "input, textarea, [contenteditable]";
const MAX_REPORTED = 10_000;

/** Each field's value after its last edit, and whether that edit took characters off its end. */
const lastEdits = new WeakMap<Element, { value: string; shrank: boolean }>();
/** Undo can bring a secret back into these. */
const released = new WeakSet<Element>();

function maskAmong(fields: Element[]): void {
  for (const field of fields) if (isPassword(field) && contentOf(field)) mask(field);
}

const inputsIn = (nodes: NodeList): Element[] =>
  [...nodes].filter(isElement).flatMap((node) => (matches(node, "input") ? [node] : within(node, "input")));

/** An empty field has no value to be known by, so its successor is known by its name or id. */
function noteSuccessors(records: MutationRecord[]): void {
  const gone = records.flatMap(({ removedNodes }) => inputsIn(removedNodes)).filter(isForPasswords);
  if (gone.length === 0) return;
  const isSame = (a: Element, b: Element): boolean => ["name", "id"].some((key) => attr(a, key) && attr(a, key) === attr(b, key));
  for (const field of records.flatMap(({ addedNodes }) => inputsIn(addedNodes)))
    if (gone.some((old) => isSame(old, field))) keepForPasswords(field);
}

/** It runs before the next paint, so a field that is redrawn or revealed is never seen in clear. */
const redraws = new MutationObserver((records) => {
  noteSuccessors(records);
  for (const { type, target, addedNodes } of records) {
    if (type === "attributes") maskAmong(matches(target as Element, FIELDS) ? [target as Element] : []);
    for (const node of addedNodes) if (isElement(node)) maskAmong(matches(node, FIELDS) ? [node] : within(node, FIELDS));
  }
});

function watchRedraws(root: Node): void {
  redraws.observe(root, { subtree: true, childList: true, attributeFilter: ["type", "style"] });
}

/** A "show password" button may be pressed before anything is typed, and then nothing says what the field was. */
function notePasswordFields(press: Event): void {
  // Only the roots round the button, since a search for all of them would double a click's time.
  for (const root of press.composedPath()) {
    if (!(root instanceof ShadowRoot || root instanceof Document)) continue;
    const fields = root.querySelectorAll("input[type=password]");
    for (const field of fields) keepForPasswords(field);
    if (fields.length > 0) watchRedraws(root);
  }
}

/** A named secret is redacted already, under its name. */
function report(edit: SecretEdit): void {
  if (!isEntering() && typeof tabwireSecretEdit === "function") tabwireSecretEdit(JSON.stringify(edit));
}

function onInput({ inputType = "", data }: InputEvent, field: Element): void {
  if (inputType.startsWith("history") && released.has(field)) treatAsPassword(field);
  if (!takesSecret(field)) return;
  const value = contentOf(field).slice(0, MAX_REPORTED);
  if (!isPassword(field)) {
    report({ origin, value, isCode: true });
    return;
  }
  const holdsOnlyNewText = !isEntering() && bare(value) === bare(data ?? "") && knownIn(value) === undefined;
  if (holdsOnlyNewText && !isForPasswords(field)) {
    released.add(field);
    lastEdits.delete(field);
    release(field);
    return;
  }
  const last = lastEdits.get(field);
  const shrank = !!last && last.value !== value && last.value.startsWith(value);
  const isSameText = !!last && value.startsWith(last.value);
  const supersedes = isSameText || (shrank && last.shrank) ? last?.value : undefined;
  lastEdits.set(field, { value, shrank });
  remember(value, isForPasswords(field), supersedes);
  mask(field);
  watchRedraws(field.getRootNode());
  report({ origin, value, supersedes });
}

/** A few letters of a secret are not recognised, so the selection is judged by the text that it is in. */
function selectsSecret(): boolean {
  const [field, selection] = [focusedElement(), getSelection()];
  if (field && isPassword(field)) return true;
  if (!selection || selection.isCollapsed || !knowsSecrets()) return false;
  const { startContainer, endContainer } = selection.getRangeAt(0);
  const ends = [startContainer, endContainer].map((node) => (isElement(node) ? node : node.parentElement));
  return ends.some((end) => end && (isConcealed(end) || knownIn(textContentOf(end)) !== undefined));
}

export function watchSecretFields(): void {
  const listen = <E extends Event>(type: string, hear: (event: E, field: Element) => unknown): void =>
    addEventListener(
      type,
      (event) => {
        const field = event.isTrusted ? focusedElement() : undefined;
        if (field) hear(event as E, field);
      },
      true,
    );
  // A field that took another's place is known by its value, so it is looked at before that changes.
  for (const type of ["keydown", "beforeinput"]) listen(type, (_, field) => isPassword(field));
  listen("input", onInput);
  addEventListener("pointerdown", notePasswordFields, true);
  listen(
    "keydown",
    (event: KeyboardEvent, field) => /^(Enter| )$/.test(event.key) && !takesFreeText(field) && notePasswordFields(event),
  );
  addEventListener("dragstart", (event) => selectsSecret() && event.preventDefault(), true);
  // The script in the page's own world asks this before it lets anything be copied.
  performance.addEventListener("beforecopy", (event) => selectsSecret() && event.preventDefault());
}

export const maskFields: PageApi["maskFields"] = () => maskAmong(everywhere(FIELDS));

export const knowSecrets: PageApi["knowSecrets"] = (meantFor, secrets) => {
  if (meantFor !== origin) return;
  for (const { value, isPassword } of secrets) remember(value, isPassword);
  watchRedraws(document);
  maskFields();
};
