// Finds any number of secrets in a folded text in one pass, also where only a part of one is there.
import { fold, type Span } from "./fold.js";

/** A shorter secret would be found, and replaced, all over a page. */
export const MIN_LENGTH = 4;
const MAX_PIECE = 16;
/**
 * A long secret is sought in pieces that start this far apart. If a piece could start anywhere, someone who knows how a
 * key begins could show guesses at its next letter, and see which one is replaced.
 */
const STRIDE = 8;
/** The longest part of a secret that may hold no whole piece. */
const MAX_REMNANT = MAX_PIECE + STRIDE - 1;
const [START_BIT, END_BIT] = [1 << 13, 1 << 14];
const TABLE_SIZE = 1 << 14;
const ELLIPSIS = /…|\.\.\./;
/** A text this long may have been cut without an ellipsis. */
const CUT_LENGTH = 200;
/** The site in a URL and the domain of an email address are no secret, and stand all over that site's pages. */
const PUBLIC_PART = /^HTTPS?:\/\/[^/@]*\/|@[\w-]+(?:\.[\w-]+)+$/;

interface Piece<T> {
  secret: T;
  /** How much of the secret comes before the piece, and after it. */
  before: number;
  after: number;
}

export type Hit<T> = Span & { secret: T };

const hashAt = (text: string, at: number): number =>
  (((text.charCodeAt(at) * 31 + text.charCodeAt(at + 1)) * 37 + text.charCodeAt(at + 2)) * 41 + text.charCodeAt(at + 3)) &
  (TABLE_SIZE - 1);

/** Base64 spells a text in three ways, by how many bytes come before it. The letters that it shares with those are left off. */
function base64FormsOf(bytes: Uint8Array): string[] {
  return (bytes.length < STRIDE ? [0] : [0, 1, 2]).flatMap((shift) => {
    const shifted = "\0".repeat(shift) + String.fromCharCode(...bytes);
    const [start, end] = [Math.ceil((shift * 4) / 3), Math.floor((shifted.length * 4) / 3)];
    const form = btoa(shifted).slice(start, end);
    return [form, form.replaceAll("+", "-").replaceAll("/", "_")];
  });
}

/** A page's `btoa` takes each character for one byte, where all else encodes UTF-8. */
const base64Forms = (value: string): string[] => [
  ...new Set(
    [new TextEncoder().encode(value), Uint8Array.from(value.split(""), (each) => each.charCodeAt(0))].flatMap(base64FormsOf),
  ),
];

export class Matcher<T> {
  /** By the hash of four characters: a bit for each length of piece that starts with them. Most places have none. */
  readonly #table = new Uint16Array(TABLE_SIZE);
  readonly #pieces = new Map<string, Piece<T>>();
  /** The first and last four characters of each secret, for the little that is left beside an ellipsis. */
  readonly #starts = new Map<string, Piece<T>>();
  readonly #ends = new Map<string, Piece<T>>();

  /** With `inPart` false, only the whole value is found. */
  add(secret: T, value: string, inPart: boolean): void {
    for (const form of new Set([fold(value, true), fold(value, false)])) {
      this.#addPieces(secret, form, inPart);
      if (!inPart || form.length <= MIN_LENGTH) continue;
      const [rest, open] = [form.length - MIN_LENGTH, PUBLIC_PART.exec(form)];
      if (open?.index !== 0) this.#index(this.#starts, form.slice(0, MIN_LENGTH), START_BIT, { secret, before: 0, after: rest });
      if (!open?.index) this.#index(this.#ends, form.slice(rest), END_BIT, { secret, before: rest, after: 0 });
    }
    // A form on a page in Latin-1 sends "ü" as %FC, which is no escape of UTF-8.
    const latin = value.replace(/[\xa0-\xff]/g, (letter) => `%${letter.charCodeAt(0).toString(16)}`);
    if (latin !== value) this.#addPieces(secret, fold(latin, true), inPart);
    for (const form of base64Forms(value)) this.#addPieces(secret, fold(form, false), inPart);
  }

  #addPieces(secret: T, form: string, inPart: boolean): void {
    const length = Math.min(form.length, MAX_PIECE, inPart ? Math.max(STRIDE, Math.ceil(form.length * 0.75)) : MAX_PIECE);
    if (length < MIN_LENGTH) return;
    const open = PUBLIC_PART.exec(form)?.[0] ?? "";
    const last = form.length - length;
    for (let start = 0; start < last + STRIDE; start += STRIDE) {
      const before = Math.min(start, last);
      const text = form.slice(before, before + length);
      if (open === form || !open.includes(text))
        this.#index(this.#pieces, text, 1 << (length - MIN_LENGTH), { secret, before, after: last - before });
    }
  }

  #index(pieces: Map<string, Piece<T>>, text: string, bit: number, piece: Piece<T>): void {
    const hash = hashAt(text, 0);
    this.#table[hash] = (this.#table[hash] as number) | bit;
    // A piece that comes again, in this secret or another, must cover what lies round it in both places.
    const { secret, before, after } = pieces.get(text) ?? piece;
    pieces.set(text, { secret, before: Math.max(before, piece.before), after: Math.max(after, piece.after) });
  }

  find(text: string): Hit<T>[] {
    const hits: Hit<T>[] = [];
    for (let at = 0; at <= text.length - MIN_LENGTH; at++) {
      const bits = this.#table[hashAt(text, at)] as number;
      if (bits === 0) continue;
      for (let length = MIN_LENGTH; length <= MAX_PIECE; length++) {
        const piece = bits & (1 << (length - MIN_LENGTH)) ? this.#pieces.get(text.slice(at, at + length)) : undefined;
        if (piece) hits.push(widened(text, { start: at, end: at + length }, piece));
      }
      const remnant = bits >= START_BIT ? this.#remnantAt(text, at) : undefined;
      if (remnant) hits.push(remnant);
    }
    return hits;
  }

  /** "Tr0ub4…" or "…horse9". What stands between the four characters and the cut is not compared, so it confirms no guess. */
  #remnantAt(text: string, at: number): Hit<T> | undefined {
    const end = at + MIN_LENGTH;
    const [first, last] = [this.#starts.get(text.slice(at, end)), this.#ends.get(text.slice(at, end))];
    if (first) {
      const reach = Math.min(first.after, MAX_REMNANT);
      const cut = text.slice(end, end + reach + 2).search(ELLIPSIS);
      if (cut >= 0 && cut < reach) return { secret: first.secret, start: at, end: end + cut };
      if (text.length >= CUT_LENGTH && text.length - end < reach) return { secret: first.secret, start: at, end: text.length };
    }
    const lead = last ? text.slice(Math.max(0, at - Math.min(last.before, MAX_REMNANT)), at).split(ELLIPSIS) : [];
    return last && lead.length > 1 ? { secret: last.secret, start: at - (lead.at(-1) as string).length, end } : undefined;
  }
}

/** Takes in what would be the secret's next characters on each side, as far as the next piece or an ellipsis. */
function widened<T>(text: string, { start, end }: Span, { secret, before, after }: Piece<T>): Hit<T> {
  const lead = text.slice(Math.max(0, start - Math.min(before, STRIDE - 1)), start).split(ELLIPSIS);
  const [trail = ""] = text.slice(end, end + Math.min(after, STRIDE - 1)).split(ELLIPSIS);
  return { secret, start: start - (lead.at(-1) as string).length, end: end + trail.length };
}
