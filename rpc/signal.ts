import type { Call } from "./call.js";

/** A typed list of listeners. */
export class Signal<T = void> {
  readonly #listeners = new Set<(value: T) => void>();

  get size(): number {
    return this.#listeners.size;
  }

  /** Returns the function that removes the listener. */
  on(listener: (value: T) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  emit(value: T): void {
    for (const listener of this.#listeners) listener(value);
  }

  /** Checks the condition now and at each emit. False means that `capMs` passed first. */
  async until(call: Call, condition: () => unknown, capMs?: number): Promise<boolean> {
    if (condition()) return true;
    let stopListening = (): void => {};
    const met = new Promise<boolean>((resolve) => {
      stopListening = this.on(() => {
        if (condition()) resolve(true);
      });
    });
    try {
      return (await (capMs === undefined ? call.race(met) : call.within(capMs, met))) ?? false;
    } finally {
      stopListening();
    }
  }
}
