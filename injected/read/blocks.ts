// Lets a walk pass over a block that has not changed, and take what the block gave the outline last time.

import { Memo } from "../dom/memo.js";
import { attr, childrenOf, tagOf } from "../dom/nodes.js";
import { volatileReads } from "../dom/volatile.js";

/** A longer block is put together from the blocks within it, or deep nesting would copy each part many times. */
const MAX_PARTS = 200;

interface Holder<Part> {
  children: Part[];
  controls: number;
}

const outlines = new Memo<Holder<unknown> & { setting: string }>();

/** The parts that one block gave its holder. */
interface Span<Part> {
  element: Element;
  parent: Element;
  holder: Holder<Part>;
  start: number;
  end: number;
}

/** Cards of one list have the same tag and class, or with no class the same children. */
function designOf({ element }: Span<unknown>): string {
  const children = (): Element[] => Array.prototype.slice.call(childrenOf(element), 0, 3);
  return `${tagOf(element)} ${attr(element, "class")?.split(" ", 1)[0] || children().map(tagOf)}`;
}

export class Blocks<Part> {
  readonly #open: (Omit<Span<Part>, "end"> & { setting: string; controls: number; reads: number })[] = [];
  /** The blocks of several parts whose parent is still being walked. */
  readonly #spans: Span<Part>[] = [];

  constructor(private readonly makeCard: (element: Element, parts: Part[]) => Part) {}

  /** Adds the block's parts to the holder, if they are known for this setting. If not, the block must be walked. */
  reuse(element: Element, parent: Element, setting: string, holder: Holder<Part>): boolean {
    const reads = volatileReads();
    const known = outlines.recall(element);
    const start = holder.children.length;
    if (known?.setting !== setting) {
      this.#open.push({ element, parent, setting, holder, start, controls: holder.controls, reads });
      return false;
    }
    for (const part of known.children) holder.children.push(part as Part);
    holder.controls += known.controls;
    this.#noteSpan(element, parent, holder, start);
    return true;
  }

  #noteSpan(element: Element, parent: Element, holder: Holder<Part>, start: number): void {
    const end = holder.children.length;
    // A paragraph with links in it has several parts too, and is no card.
    if (end - start > 1 && tagOf(element) !== "p") this.#spans.push({ element, parent, holder, start, end });
  }

  /** Call for each element once all its parts are in their holder. */
  leave(element: Element): void {
    const block = this.#open.at(-1);
    if (block?.element !== element) return;
    this.#open.pop();
    const { parent, setting, holder, start, controls, reads } = block;
    if (outlines.canKeep(reads) && holder.children.length - start <= MAX_PARTS)
      outlines.keep(element, { setting, children: holder.children.slice(start), controls: holder.controls - controls });
    this.#noteSpan(element, parent, holder, start);
  }

  /** Wraps the parts of each child that is built like a sibling, so that a diff can tell one card from the next. */
  groupCardsIn(parent: Element): void {
    if (this.#spans.at(-1)?.parent !== parent) return;
    const spans = this.#spans.splice(this.#spans.findLastIndex((span) => span.parent !== parent) + 1);
    if (spans.length < 2) return;
    const { holder, start: first } = spans[0] as Span<Part>;
    const cards = new Set([...Map.groupBy(spans, designOf).values()].filter((alike) => alike.length > 1).flat());
    const parts = holder.children.splice(first);
    const cardAt = new Map([...cards].map((card) => [card.start - first, card]));
    for (let index = 0; index < parts.length; ) {
      const card = cardAt.get(index);
      const end = card ? card.end - first : index + 1;
      holder.children.push(card ? this.makeCard(card.element, parts.slice(index, end)) : (parts[index] as Part));
      index = end;
    }
  }

  /** For a block that the walk turns back from. */
  skip(element: Element): void {
    if (this.#open.at(-1)?.element === element) this.#open.pop();
  }
}
