// A page decides how large its headers are, and the log keeps those of a thousand requests.
import { clipped } from "../../lib/ring.js";

const MAX_CHARS = 32_000;
const MAX_VALUE = 8000;
/** What a header costs beside its text. */
const ENTRY_CHARS = 30;
/** The name that ends a list which was cut. */
export const LEFT_OUT = "…";

export const charsIn = (headers: Record<string, string> = {}): number =>
  Object.entries(headers).reduce((sum, [name, value]) => sum + name.length + value.length + ENTRY_CHARS, 0);

/** A value that was cut ends in an ellipsis, and so does the list. */
export function keptHeaders(headers: Record<string, string>): Record<string, string> {
  if (charsIn(headers) <= MAX_CHARS) return headers;
  const kept: [string, string][] = [];
  let room = MAX_CHARS;
  for (const [name, whole] of Object.entries(headers)) {
    const value = whole.length > MAX_VALUE ? `${clipped(whole, MAX_VALUE)}…` : whole;
    room -= name.length + value.length + ENTRY_CHARS;
    if (room < 0) return Object.fromEntries([...kept, [LEFT_OUT, "More headers were left out."]]);
    kept.push([name, value]);
  }
  return Object.fromEntries(kept);
}
