/** The latest entries of a rising sequence. */
export class Ring<T extends { seq: number }> {
  /** The highest `seq` that has been pushed out. */
  lostUpTo = 0;
  readonly #entries: T[] = [];
  readonly #capacity: number;

  constructor(capacity: number) {
    this.#capacity = capacity;
  }

  push(entry: T): void {
    this.#entries.push(entry);
    if (this.#entries.length > this.#capacity) this.lostUpTo = this.#entries.shift()?.seq ?? 0;
  }

  after(seq: number): T[] {
    return this.#entries.filter((entry) => entry.seq > seq);
  }
}
