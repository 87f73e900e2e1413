import { LRUCache } from "lru-cache";

const KEPT_MS = 5 * 60_000;
/** Longer outcomes have a budget of their own, so that a few of them cannot push out thousands of short ones. */
const SHORT_CHARS = 1000;
const SHORT_BUDGET = 4_000_000;
const LONG_BUDGET = 16_000_000;

const outcomes = (maxSize: number): LRUCache<string, string> =>
  new LRUCache({ maxSize, sizeCalculation: (json, key) => json.length + key.length });

/** One session's used idempotency keys. An outcome may be pushed out by later ones. A key goes only when its time is up. */
export class KeyLedger {
  /** Oldest first. */
  readonly #keys = new Map<string, { digest: number; second: number }>();
  readonly #short = outcomes(SHORT_BUDGET);
  readonly #long = outcomes(LONG_BUDGET);

  get size(): number {
    return this.#keys.size;
  }

  /** Of the params that the key was used with. */
  digestOf(key: string): number | undefined {
    return this.#keys.get(key)?.digest;
  }

  outcomeOf(key: string): string | undefined {
    return this.#short.get(key) ?? this.#long.get(key);
  }

  add(key: string, digest: number, json: string): void {
    this.#keys.set(key, { digest, second: Math.ceil(performance.now() / 1000) });
    (json.length <= SHORT_CHARS ? this.#short : this.#long).set(key, json);
  }

  expire(): void {
    const oldest = (performance.now() - KEPT_MS) / 1000;
    for (const [key, { second }] of this.#keys) {
      if (second >= oldest) return;
      for (const store of [this.#keys, this.#short, this.#long]) store.delete(key);
    }
  }
}
