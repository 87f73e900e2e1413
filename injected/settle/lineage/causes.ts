// Which input the page's running code descends from. This folder runs in the page's own world, before its scripts.

/** What a piece of work hands on to the work that it begins. */
export interface Cause {
  /** When the last settled input came before it began. 0 is the loading of the document. */
  readonly inputAt: number;
  /** The line of descent is unbroken, and so it is not only that the work came later than the input. */
  readonly isSure: boolean;
  /** It descends from a loop that is no longer waited for. */
  readonly isSpent?: boolean;
}

/** An `await` that a callback resolves goes on within this many microtasks. Past them the cause is unknown. */
const CONTINUATION_HOPS = 32;
const INPUT_EVENTS = /^(key|mouse(down|up)|pointer(down|up)|(aux|dbl)?click|(before)?input|change|submit|drop|paste)/;

// The page may replace these later.
export const now: () => number = performance.now.bind(performance);
const eventGetter = Object.getOwnPropertyDescriptor(window, "event")?.get;
export const runningEvent: () => Event | undefined = eventGetter?.bind(window) ?? ((): undefined => undefined);

export const EARLIER: Cause = { inputAt: -1, isSure: true };

export class Causes {
  inputAt = 0;
  #running: { cause: Cause } | undefined;
  readonly #ofEvents = new WeakMap<EventTarget, Cause>();

  /** The cause of the running code, where that descends from other work. */
  get inherited(): Cause | undefined {
    return this.#running?.cause ?? this.#ofEvents.get(runningEvent()?.target as EventTarget);
  }

  get isInInput(): boolean {
    const event = runningEvent();
    return !this.inherited && !!event?.isTrusted && INPUT_EVENTS.test(event.type);
  }

  get current(): Cause {
    return this.inherited ?? { inputAt: this.inputAt, isSure: this.isInInput };
  }

  isEarlier(cause: Cause): boolean {
    return cause.inputAt < this.inputAt;
  }

  /** Runs a callback, and the promises that it resolves, under a cause. */
  within<T>(cause: Cause, callback: () => T): T {
    const running = { cause };
    this.#running = running;
    try {
      return callback();
    } finally {
      this.#leave(running);
    }
  }

  async #leave(running: object): Promise<void> {
    for (let hops = CONTINUATION_HOPS; hops > 0 && this.#running === running; hops--) await 0;
    if (this.#running === running) this.#running = undefined;
  }

  /** The target's events from now on descend from the running code. */
  handTo(target: EventTarget): void {
    this.#ofEvents.set(target, this.current);
  }
}
