const MAX_RANGES = 10_000;

/** A session's tabs share one, so that a ref sent to the wrong tab fails and does not pick another element. */
export class RefCounter {
  #next = 1;

  get next(): number {
    return this.#next;
  }

  /** Returns the first of `count` new refs. */
  take(count: number): number {
    this.#next += count;
    return this.#next - count;
  }
}

interface Range<World> {
  world: World;
  local: number;
  global: number;
  count: number;
}

/**
 * Each document numbers its refs from 1. This maps them onto one sequence for the tab, so that frames can be read
 * at the same time and refs stay short.
 */
export class RefMap<World> {
  #ranges: Range<World>[] = [];

  constructor(private readonly counter: RefCounter) {}

  /** Makes room for a document's refs from `local` on. */
  extend(world: World, local: number, count: number): number {
    const last = this.#ranges.at(-1);
    if (last?.world === world && last.local + last.count === local && last.global + last.count === this.counter.next)
      last.count += count;
    else if (this.#ranges.push({ world, local, global: this.counter.next, count }) > MAX_RANGES) this.#ranges.shift();
    return this.counter.take(count);
  }

  toGlobal(world: World, local: number): number {
    const range = this.#ranges.findLast((each) => each.world === world && local >= each.local && local < each.local + each.count);
    return range ? range.global + local - range.local : this.extend(world, local, 1);
  }

  toLocal(ref: number): { world: World; ref: number } | undefined {
    const range = this.#ranges.findLast((each) => ref >= each.global && ref < each.global + each.count);
    return range && { world: range.world, ref: range.local + ref - range.global };
  }

  forget(world: World): void {
    this.#ranges = this.#ranges.filter((range) => range.world !== world);
  }
}
