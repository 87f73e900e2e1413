import { randomBytes } from "node:crypto";
import { LRUCache } from "lru-cache";
import { TabwireError } from "../../rpc/errors.js";
import type { Compound } from "../../rpc/shapes.js";
import { diffLines } from "./diff.js";
import type { Snapshot } from "./snapshot.js";

const MAX_CHARS_KEPT = 32_000_000;
const CURSOR_TTL_MS = 10 * 60_000;

interface Kept<T> {
  owner: string;
  reading: T;
}

type Reading = { text: string };

/** Where to cut: at a line's end if one fits, and never inside a character or just before a bracket. */
function cutPoint(text: string, start: number, maxChars: number): number {
  let end = start + maxChars;
  if (end >= text.length) return text.length;
  const lineEnd = text.lastIndexOf("\n", end);
  if (lineEnd > start) return lineEnd;
  while (end > start + 1 && /^(?:[\udc00-\udfff]|\s*\[)/.test(text.slice(end, end + 20))) end--;
  return /[\udc00-\udfff]/.test(text[end] ?? "") ? end + 1 : end;
}

/** What clients have read: each one's baseline for diffs, and the texts that their cursors continue. */
export class ReadingMemory {
  readonly #baselines = new LRUCache<string, string>({
    max: 10_000,
    maxSize: MAX_CHARS_KEPT,
    sizeCalculation: (text) => text.length + 1,
  });
  readonly #texts = new LRUCache<string, Kept<Reading>>({
    max: 1000,
    maxSize: MAX_CHARS_KEPT,
    sizeCalculation: (kept) => Math.min(MAX_CHARS_KEPT, kept.reading.text.length + 1),
    ttl: CURSOR_TTL_MS,
    updateAgeOnGet: true,
  });

  /** Makes the text the baseline under this key, and returns its diff from the one before if asked. */
  advance(key: string, text: string, diff: boolean): string {
    const before = this.#baselines.get(key) ?? "";
    this.#baselines.set(key, text);
    return diff ? diffLines(before, text) : text;
  }

  /** One page of a text. A cursor continues the text as it was when first read, so nothing is skipped or repeated. */
  async page<T extends Reading>(
    owner: string,
    budget: { maxChars: number; cursor?: string },
    read: () => Promise<T>,
  ): Promise<T & { cursor?: string }> {
    const [id = randomBytes(4).toString("hex"), offset = "0"] = budget.cursor?.split(".") ?? [];
    const kept = budget.cursor === undefined ? { owner, reading: await read() } : (this.#texts.get(id) as Kept<T> | undefined);
    const start = Number(offset);
    if (kept?.owner !== owner || !/^\d+$/.test(offset) || start > kept.reading.text.length) {
      throw new TabwireError("NOT_FOUND", "The cursor is unknown or has expired.", { hint: "Read again without a cursor." });
    }
    const { text } = kept.reading;
    const end = cutPoint(text, start, budget.maxChars);
    const page = { ...kept.reading, text: text.slice(start, end) };
    if (end === text.length) return page;
    this.#texts.set(id, kept);
    return { ...page, cursor: `${id}.${text[end] === "\n" ? end + 1 : end}` };
  }
}

/** The compounds of the refs that this much of a snapshot shows. */
export function compoundsIn({ text, compounds }: Snapshot): Record<string, Compound> {
  if (Object.keys(compounds).length === 0) return compounds;
  const shown = new Set([...text.matchAll(/^(?:\+ )? *\[(\d+)\] /gm)].map((line) => line[1]));
  return Object.fromEntries(Object.entries(compounds).filter(([ref]) => shown.has(ref)));
}
