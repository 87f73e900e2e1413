// Lets a walk pass over a block that has not changed, and take what the block gave the outline last time.
import { Memo } from "../dom/memo.js";
import { volatileReads } from "../dom/volatile.js";

/** A longer block is put together from the blocks within it, or deep nesting would copy each part many times. */
const MAX_PARTS = 200;

interface Holder<Part> {
  children: Part[];
  controls: number;
}

const outlines = new Memo<Holder<unknown> & { setting: string }>();

export class Blocks<Part> {
  readonly #open: { element: Element; setting: string; holder: Holder<Part>; start: number; controls: number; reads: number }[] =
    [];

  /** Adds the block's parts to the holder, if they are known for this setting. If not, the block must be walked. */
  reuse(element: Element, setting: string, holder: Holder<Part>): boolean {
    const reads = volatileReads();
    const known = outlines.recall(element);
    if (known?.setting !== setting) {
      this.#open.push({ element, setting, holder, start: holder.children.length, controls: holder.controls, reads });
      return false;
    }
    for (const part of known.children) holder.children.push(part as Part);
    holder.controls += known.controls;
    return true;
  }

  /** Call for each element once all its parts are in their holder. */
  leave(element: Element): void {
    const block = this.#open.at(-1);
    if (block?.element !== element) return;
    this.#open.pop();
    const { setting, holder, start, controls, reads } = block;
    if (outlines.canKeep(reads) && holder.children.length - start <= MAX_PARTS)
      outlines.keep(element, { setting, children: holder.children.slice(start), controls: holder.controls - controls });
  }

  /** For a block that the walk turns back from. */
  skip(element: Element): void {
    if (this.#open.at(-1)?.element === element) this.#open.pop();
  }
}
