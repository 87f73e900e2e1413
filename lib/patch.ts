// A page's next snapshot is mostly its last one again. CDP is slow to carry a long text, so only what differs is sent.

/** Each piece is new text, or the start and end of a stretch of the old. */
export type Patch = (string | [number, number])[];

/** A reply's JSON is an object, and a patch's is a list. */
export const isPatch = (json: string): boolean => json.startsWith("[");

export const MAX_PATCHED_CHARS = 4_000_000;
const MIN_PATCHED_CHARS = 10_000;
/** A shorter reply is quick to send, and a longer one is not worth its memory. */
export const isWorthKeeping = ({ length }: string): boolean => length >= MIN_PATCHED_CHARS && length <= MAX_PATCHED_CHARS;

/** Each search may read all of the old text. */
const MAX_SEARCHES = 48;
const ANCHOR_CHARS = 128;
const LONGEST_STEP = 16_384;

/** How far the two texts agree from these places on. */
function sharedLength(old: string, from: number, now: string, at: number): number {
  const most = Math.min(old.length - from, now.length - at);
  let length = 0;
  for (let step = LONGEST_STEP; step > 0; step >>= 1) {
    while (length + step <= most && old.slice(from + length, from + length + step) === now.slice(at + length, at + length + step))
      length += step;
  }
  return length;
}

/** After a difference it looks ever further ahead for a place where the texts agree again. A poor find only lengthens the patch. */
export function patchBetween(old: string, now: string): Patch {
  const patch: Patch = [];
  let [from, at, skip] = [0, 0, 0];
  for (let searches = 0; searches < MAX_SEARCHES && at + skip < now.length; searches++) {
    const found = old.indexOf(now.slice(at + skip, at + skip + ANCHOR_CHARS), from);
    if (found < 0) {
      skip = Math.max(ANCHOR_CHARS, skip * 4);
      continue;
    }
    const length = sharedLength(old, found, now, at + skip);
    patch.push(now.slice(at, at + skip), [found, found + length]);
    [from, at, skip] = [found + length, at + skip + length, ANCHOR_CHARS];
  }
  return [...patch, now.slice(at)];
}

export const patched = (old: string, patch: Patch): string =>
  patch.map((piece) => (typeof piece === "string" ? piece : old.slice(...piece))).join("");
