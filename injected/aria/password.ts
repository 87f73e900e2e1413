// Which fields may never be read: password fields, and any field that holds a secret or a password.
import { editorAround } from "../dom/layout.js";
import { attr, concealedEditors, is, textContentOf } from "../dom/nodes.js";
import { isEditingHost, roleOf } from "./roles.js";

const MIN_KNOWN = 4;
/** A value this long is recognised inside a longer text too. */
const MIN_DISTINCT = 8;
const MAX_KNOWN = 200;
const MASK = "-webkit-text-security";

/** These stay passwords for good. */
const passwordFields = new WeakSet<Element>();
/** These are ordinary fields again once they hold something else. */
const secretFields = new WeakSet<Element>();
/** What such fields have held, without white space, and whether it was a password. */
const known = new Map<string, boolean>();
/** The action that is entering a secret, which must be able to read back that it arrived. */
let entering: AbortSignal | undefined;

export const bare = (text: string): string => text.replace(/\s/g, "");
export const isEntering = (): boolean => entering?.aborted === false;
export const knowsSecrets = (): boolean => known.size > 0;
export const isForPasswords = (field: Element): boolean => passwordFields.has(field);

export const contentOf = (field: Element): string =>
  is(field, "input") || is(field, "textarea") ? field.value : textContentOf(field);

export function remember(value: string, isPassword: boolean, supersedes = ""): void {
  known.delete(bare(supersedes));
  if (bare(value).length >= MIN_KNOWN && !known.has(bare(value))) known.set(bare(value), isPassword);
  if (known.size > MAX_KNOWN) known.delete(known.keys().next().value as string);
}

export function knownIn(written: string): string | undefined {
  const text = bare(written);
  return [...known.keys()].find((value) => (value.length < MIN_DISTINCT ? text === value : text.includes(value)));
}

/** What draws the field's text. A code editor draws it beside a hidden textarea. */
const drawerOf = (field: Element): HTMLElement => (editorAround(field) ?? field) as HTMLElement;

/** Has the browser draw dots for the field's text, so that no picture, PDF or screencast can show it. */
export function mask(field: Element): void {
  if (is(field, "input") && field.type === "password") return;
  const drawer = drawerOf(field);
  if (!drawer.style.getPropertyValue(MASK)) drawer.style.setProperty(MASK, "disc", "important");
  if (is(drawer, "input") || is(drawer, "textarea")) return;
  if (!isEntering()) concealedEditors.add(drawer);
  else entering?.addEventListener("abort", () => secretFields.has(field) && concealedEditors.add(drawer));
}

/** For a field that has taken a password field's place while both were empty. */
export function keepForPasswords(field: Element): void {
  passwordFields.add(field);
}

export function treatAsPassword(field: Element): void {
  if (secretFields.has(field)) return;
  secretFields.add(field);
  mask(field);
}

export function beginEntering(signal: AbortSignal, field: Element | undefined): void {
  entering = signal;
  if (!field) return;
  release(field);
  treatAsPassword(field);
}

export function release(field: Element): void {
  if (!secretFields.delete(field) || passwordFields.has(field)) return;
  drawerOf(field).style.removeProperty(MASK);
  concealedEditors.delete(drawerOf(field));
}

export const takesFreeText = (element: Element): boolean =>
  is(element, "input")
    ? /^(text|search|email|url|tel|number|hidden)$/.test(element.type)
    : is(element, "textarea") || isEditingHost(element);

/** A "show password" button turns the field into a text input, or puts one in its place, and it is still a password. */
export function isPassword(element: Element): boolean {
  if (is(element, "input")) {
    // A combobox says "new-password" only to keep the browser's own suggestions away.
    const saysSo = /(current|new)-password/.test(element.autocomplete) && roleOf(element) !== "combobox";
    if (element.type === "password" || saysSo) passwordFields.add(element);
  }
  if (passwordFields.has(element) || secretFields.has(element)) return true;
  const held = known.size > 0 && takesFreeText(element) ? knownIn(contentOf(element)) : undefined;
  if (held === undefined) return false;
  // A search for "admin" must not make a password field of the search box for good.
  if (known.get(held) && held.length >= MIN_DISTINCT && is(element, "input") && held === bare(element.value))
    passwordFields.add(element);
  treatAsPassword(element);
  return true;
}

/** What is typed here must stay out of flows and traces. */
export const takesSecret = (element: Element): boolean =>
  isPassword(element) || (attr(element, "autocomplete") ?? "").toLowerCase().includes("one-time-code");
