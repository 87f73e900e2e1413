const MAX_CHARS = 8_000_000;

/** The start of a text, to keep. A bare slice would keep the whole text alive. */
export const clipped = (text: string, length: number): string =>
  text.length > length ? structuredClone(text.slice(0, length)) : text;

/** What an entry costs beside its text. */
const ENTRY_CHARS = 100;

/** A bound on the characters in many rings together. */
export class Budget {
  readonly rings = new Set<Pick<Ring<{ seq: number }>, "chars" | "shrinkTo">>();
  chars = 0;

  constructor(private maxChars: number) {}

  resize(maxChars: number): void {
    this.maxChars = maxChars;
    this.enforce();
  }

  /** The largest ring gives way, so that a loud page loses its own entries first. */
  enforce(): void {
    while (this.chars > this.maxChars) {
      const largest = [...this.rings].reduce((most, ring) => (ring.chars > most.chars ? ring : most));
      largest.shrinkTo(largest.chars / 2);
    }
  }
}

/** The latest entries of a rising sequence, bounded in count and in characters. */
export class Ring<T extends { seq: number }> {
  /** The highest `seq` that has been pushed out. */
  lostUpTo = 0;
  #chars = 0;
  readonly #entries: T[] = [];
  /** What each entry weighed when it was last looked at. */
  readonly #weights = new Map<T, number>();

  constructor(
    private readonly capacity: number,
    private readonly budget: Budget,
    private readonly charsOf: (entry: T) => number,
    private readonly onLost?: (entry: T) => void,
  ) {
    budget.rings.add(this);
  }

  get chars(): number {
    return this.#chars;
  }

  push(entry: T): void {
    if (!this.budget.rings.has(this)) return;
    this.#entries.push(entry);
    this.#weights.set(entry, 0);
    this.reweigh(entry);
  }

  /** For an entry that has grown. False where it is no longer kept. */
  reweigh(entry: T): boolean {
    const before = this.#weights.get(entry);
    if (before === undefined) return false;
    const weight = this.charsOf(entry) + ENTRY_CHARS;
    this.#weights.set(entry, weight);
    this.#charge(weight - before);
    this.shrinkTo(MAX_CHARS);
    this.budget.enforce();
    return true;
  }

  #charge(chars: number): void {
    this.#chars += chars;
    this.budget.chars += chars;
  }

  shrinkTo(chars: number): void {
    while (this.#entries.length > this.capacity || this.#chars > chars) {
      const oldest = this.#entries.shift() as T;
      this.#charge(-(this.#weights.get(oldest) as number));
      this.#weights.delete(oldest);
      this.lostUpTo = oldest.seq;
      this.onLost?.(oldest);
    }
  }

  /** Empties it for good, and gives its room back to the budget. */
  release(): void {
    this.shrinkTo(0);
    this.budget.rings.delete(this);
  }

  after(seq: number): T[] {
    return this.#entries.filter((entry) => entry.seq > seq);
  }
}
