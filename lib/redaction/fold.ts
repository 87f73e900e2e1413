// Brings the many spellings of a text to one: "p%40ss Word", "P&#64;SS\nword" and "p@ssword" all fold to "P@SSWORD".

const PERCENT = "%(?:25)?";
/** One character as a URL, JSON or HTML writes it, once or twice over. */
const ESCAPE = [
  `${PERCENT}[c-f][\\da-f](?:${PERCENT}[89ab][\\da-f]){1,3}|${PERCENT}[0-7][\\da-f]`,
  "\\\\{1,4}(?:u[\\da-f]{4}|[nrt])",
  "&(?:amp;){0,2}(?:#\\d{1,7}|#x[\\da-f]{1,6}|amp|lt|gt|quot|apos|nbsp);",
].join("|");
const ESCAPES = new RegExp(ESCAPE, "gi");
/** What layout and quoting add: white space, a form's plus sign, a backslash, and the bar before a line of code. */
const IGNORED = /[\s+\\|\u00ad\u200b]/g;
/** Every other character folds to exactly one, which is what lets a place be traced back. */
const UNEVEN = "[^!-~]|[+\\\\|]";
const ENTITIES: Record<string, string | undefined> = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'", nbsp: " " };

// This also runs in pages, which have no Buffer.
const UTF8 = new TextDecoder("utf-8", { ignoreBOM: true });
const bytesOfHex = (hex: string): Uint8Array => Uint8Array.from(hex.match(/../g) ?? [], (pair) => Number.parseInt(pair, 16));

function decoded(escaped: string): string {
  if (escaped[0] === "%") return UTF8.decode(bytesOfHex(escaped.replace(/%25(?=..)|%/g, "")));
  if (escaped[0] === "\\") return /u/i.test(escaped) ? String.fromCharCode(Number.parseInt(escaped.slice(-4), 16)) : " ";
  const name = escaped.slice(1, -1).toLowerCase().replaceAll("amp;", "");
  return ENTITIES[name] ?? String.fromCodePoint(Math.min(Number(name.replace("#", "0")), 0x10ffff));
}

export const hasEscapes = (text: string): boolean => text.search(ESCAPES) >= 0;

export const fold = (text: string, decodes: boolean): string =>
  (decodes ? text.replace(ESCAPES, decoded) : text).replace(IGNORED, "").toUpperCase();

export interface Span {
  start: number;
  end: number;
}

/** For each of these places in the folded text, the part of the original that it came from. */
export function sourcesOf(text: string, decodes: boolean, places: number[]): Map<number, Span> {
  const waiting = [...new Set(places)].sort((a, b) => b - a);
  const sources = new Map<number, Span>();
  let [read, folded] = [0, 0];
  const advance = (length: number, sourceOf: (offset: number) => Span): void => {
    while ((waiting.at(-1) ?? Number.POSITIVE_INFINITY) < folded + length) {
      const place = waiting.pop() as number;
      sources.set(place, sourceOf(place - folded));
    }
    folded += length;
  };
  const oneToOne = (offset: number): Span => ({ start: read + offset, end: read + offset + 1 });
  for (const { 0: token, index } of text.matchAll(new RegExp(decodes ? `${ESCAPE}|${UNEVEN}` : UNEVEN, "gi"))) {
    if (waiting.length === 0) break;
    advance(index - read, oneToOne);
    read = index + token.length;
    if (token !== " ") advance(fold(token, decodes).length, () => ({ start: index, end: read }));
  }
  advance(text.length - read, oneToOne);
  return sources;
}
