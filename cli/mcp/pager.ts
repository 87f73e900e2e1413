// Keeps each result within what a model's client will take, and holds the rest for the `more` tool.
const MAX_TOKENS = 9000;
const MAX_HELD_CHARS = 5_000_000;
/** About one token each, by the usual tokenizers: a part of a word, three digits, a run of spaces, or any other character. */
const PIECE = / ?[A-Z]?[a-z]{1,4}|\d{1,3}|\s{1,8}|[^\s]/gu;

/** How many characters of the text fit. It ends at a line's end where one is near. */
function fittingLength(text: string): number {
  let tokens = 0;
  for (const { 0: piece, index } of text.matchAll(PIECE)) {
    // A rare character may take a token for each of its bytes.
    tokens += piece.charCodeAt(0) < 128 ? 1 : Buffer.byteLength(piece) * 0.7;
    if (tokens <= MAX_TOKENS) continue;
    const lineEnd = text.lastIndexOf("\n", index) + 1;
    return lineEnd > index * 0.8 ? lineEnd : index;
  }
  return text.length;
}

export class Pager {
  #rest = "";

  firstPart(text: string): string {
    const length = fittingLength(text);
    const dropped = text.length - length - MAX_HELD_CHARS;
    const end = dropped > 0 ? `\n(${dropped} more characters were dropped. Ask for less.)` : "";
    this.#rest = text.slice(length, length + MAX_HELD_CHARS) + end;
    if (!this.#rest) return text;
    return `${text.slice(0, length)}\n(Cut: ${text.length - length} more characters. Call the more tool for them, or ask for less.)`;
  }

  get hasRest(): boolean {
    return this.#rest !== "";
  }

  get rest(): string {
    return this.#rest || "The last result was whole.";
  }
}
