import type { Described } from "./describe-target.js";

/** A shorter password would be found in ordinary words, so it is left out only where it was typed. */
export const MIN_SOUGHT_PASSWORD = 4;

/** The parts of a typed text that went, or may have gone, into a password field. A tab may lead into one. */
export function passwordsIn(text: string, field: Pick<Described, "isPassword" | "hasPasswords">, isKeys: boolean): string[] {
  const parts = isKeys ? text.split(/[\t\r\n]+/) : [text];
  if (field.isPassword) return parts.filter(Boolean);
  return field.hasPasswords ? parts.slice(1).filter(Boolean) : [];
}
