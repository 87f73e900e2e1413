const MAX_CHARS = 8_000_000;

/** The start of a text, to keep. A bare slice would keep the whole text alive. */
export const clipped = (text: string, length: number): string =>
  text.length > length ? structuredClone(text.slice(0, length)) : text;

/** The latest entries of a rising sequence, bounded in count and, where they can be weighed, in characters. */
export class Ring<T extends { seq: number }> {
  /** The highest `seq` that has been pushed out. */
  lostUpTo = 0;
  #chars = 0;
  readonly #entries: T[] = [];

  constructor(
    private readonly capacity: number,
    private readonly charsOf: (entry: T) => number = () => 0,
  ) {}

  push(entry: T): void {
    this.#entries.push(entry);
    this.#chars += this.charsOf(entry);
    while (this.#entries.length > this.capacity || this.#chars > MAX_CHARS) {
      const oldest = this.#entries.shift() as T;
      this.#chars -= this.charsOf(oldest);
      this.lostUpTo = oldest.seq;
    }
  }

  after(seq: number): T[] {
    return this.#entries.filter((entry) => entry.seq > seq);
  }
}
