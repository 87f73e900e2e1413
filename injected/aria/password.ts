import { attr, is } from "../dom/nodes.js";
import { roleOf } from "./roles.js";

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
