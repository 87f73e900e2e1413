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

/** What is wanted and not found, where it must come in that order. */
export function missingInOrder(wanted: string[], found: string[]): string[] {
  let next = 0;
  return wanted.filter((each) => {
    const at = found.findIndex((text, index) => index >= next && fitsText(each, text));
    if (at >= 0) next = at + 1;
    return at < 0;
  });
}
