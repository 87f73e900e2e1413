import { randomBytes } from "node:crypto";
import { LRUCache } from "lru-cache";
import { TabwireError } from "../../rpc/errors.js";
import type { Compound } from "../../rpc/shapes.js";
import type { Rendered } from "./render.js";
import type { View } from "./snapshot.js";
import { weightOf } from "./tree.js";

/** For each session, in baselines and again in the texts behind cursors. */
const MAX_CHARS_KEPT = 16_000_000;
/** Titles and options get this much however small `maxChars` is. */
const MIN_EXTRA_CHARS = 4000;
/** What an entry costs beside its text, which bounds their count. */
const ENTRY_CHARS = 2000;
const CURSOR_TTL_MS = 10 * 60_000;

interface Kept<T> {
  owner: string;
  whole: T;
}

type Text = { text: string };

/** Where to cut: at a line's end if one fits, and never inside a character or just before a bracket. */
function cutPoint(text: string, start: number, maxChars: number): number {
  let end = start + maxChars;
  if (end >= text.length) return text.length;
  const lineEnd = text.lastIndexOf("\n", end);
  if (lineEnd > start) return lineEnd;
  while (end > start + 1 && /^(?:[\udc00-\udfff]|\s*\[)/.test(text.slice(end, end + 20))) end--;
  return /[\udc00-\udfff]/.test(text[end] ?? "") ? end + 1 : end;
}

/** What one session's clients have been shown: each one's baseline for diffs, and the texts that their cursors continue. */
export class ShownTexts {
  readonly #baselines = new LRUCache<string, View>({
    maxSize: MAX_CHARS_KEPT,
    sizeCalculation: ({ nodes }, key) => weightOf(nodes) + key.length + ENTRY_CHARS,
  });
  readonly #texts = new LRUCache<string, Kept<Text>>({
    maxSize: MAX_CHARS_KEPT,
    sizeCalculation: (kept) => Math.min(MAX_CHARS_KEPT, kept.whole.text.length + ENTRY_CHARS),
    ttl: CURSOR_TTL_MS,
    updateAgeOnGet: true,
  });

  baseline(key: string): View | undefined {
    return this.#baselines.get(key);
  }

  /** Makes the view the baseline under this key, and returns the one before, if that is still kept. */
  advance(key: string, view: View | undefined): View | undefined {
    const before = this.#baselines.get(key);
    this.#baselines.set(key, view);
    return before;
  }

  /** One page of a text. A cursor continues the text as it was when first read, so nothing is skipped or repeated. */
  async page<T extends Text>(
    owner: string,
    budget: { maxChars: number; cursor?: string },
    read: () => Promise<T>,
  ): Promise<T & { cursor?: string; offset: number }> {
    const [id = randomBytes(4).toString("hex"), offset = "0"] = budget.cursor?.split(".") ?? [];
    const kept = budget.cursor === undefined ? { owner, whole: await read() } : (this.#texts.get(id) as Kept<T> | undefined);
    const start = Number(offset);
    if (kept?.owner !== owner || !/^\d+$/.test(offset) || start > kept.whole.text.length) {
      throw new TabwireError("NOT_FOUND", "The cursor is unknown or has expired.", { hint: "Read again without a cursor." });
    }
    const { text } = kept.whole;
    const end = cutPoint(text, start, budget.maxChars);
    const page = { ...kept.whole, text: text.slice(start, end), offset: start };
    if (end === text.length) return page;
    this.#texts.set(id, kept);
    return { ...page, cursor: `${id}.${text[end] === "\n" ? end + 1 : end}` };
  }
}

type SnapshotPage = Rendered & { title: string; url: string; offset: number };

/** Keeps the compounds of the lines that this page of a snapshot shows, and holds them and the title to the budget. */
export function withinBudget<T extends SnapshotPage>(
  { offset, compounds, ...page }: T,
  maxChars: number,
): Omit<T, "offset" | "compounds"> & { compounds: Record<string, Compound> } {
  let room = Math.max(maxChars, MIN_EXTRA_CHARS);
  const bounded = { ...page, title: page.title.slice(0, room), url: page.url.slice(0, room) };
  const fits = ({ label, value, group = "" }: NonNullable<Compound["options"]>[number]): boolean => {
    room -= label.length + value.length + group.length;
    return room >= 0;
  };
  const shown = compounds
    .filter(({ at }) => at >= offset && at < offset + page.text.length)
    .map(({ ref, compound }) => [ref, { ...compound, options: compound.options?.filter(fits) }]);
  return { ...bounded, compounds: Object.fromEntries(shown) };
}
