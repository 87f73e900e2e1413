// Texts in which a wildcard stands for any run of characters.

/** Stands for {{*}} in a filled text. No page's text holds it, and none that is given may. */
export const WILDCARD = "\0";

export function fitsText(wanted: string, found: string): boolean {
  const [first = "", ...rest] = wanted.split(WILDCARD);
  if (rest.length === 0) return wanted === found;
  const last = rest.pop() as string;
  let at = first.length;
  for (const part of rest) {
    at = found.indexOf(part, at);
    if (at < 0) return false;
    at += part.length;
  }
  return found.startsWith(first) && found.endsWith(last) && found.length - last.length >= at;
}

/** Whether all that is wanted is found, in that order. */
export function fitsInOrder(wanted: string[], found: string[]): boolean {
  let next = 0;
  for (const text of found) if (next < wanted.length && fitsText(wanted[next] as string, text)) next++;
  return next === wanted.length;
}
