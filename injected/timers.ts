// Bundled on its own, and run in the page's own world: timers cannot be seen from an isolated one.

export interface TimerWatch {
  /** Resolves once no short timer is pending. True if there was one. */
  drained(): Promise<boolean>;
  stop(): void;
}

const SHORT_MS = 1000;
/** A timer that sets a timer that sets a timer… is a loop, not work that will end. */
const MAX_CHAIN = 4;

/** Follows the short timers that the page sets from now until `stop`. */
export function watchTimers(): TimerWatch {
  const { setTimeout: realSet, clearTimeout: realClear } = window;
  const pending = new Set<unknown>();
  let running: { handler: unknown; chain: number; delay: number } | undefined;
  let onDrained: (() => void) | undefined;
  const done = (id: unknown): void => {
    if (pending.delete(id) && pending.size === 0) onDrained?.();
  };
  const set = new Proxy(realSet, {
    apply(target, self, [handler, delay, ...args]: [TimerHandler, number | undefined, ...unknown[]]): number {
      if (typeof handler !== "function" || Number(delay) > SHORT_MS) return target.call(self, handler, delay, ...args);
      // A ticker sets itself again for as long as before; a debounce, for what is left.
      const chain = running?.handler === handler && Number(delay ?? 0) >= running.delay ? MAX_CHAIN : (running?.chain ?? 0);
      const fire = (): void => {
        running = { handler, chain: chain + 1, delay: Number(delay ?? 0) };
        try {
          handler.apply(window, args);
        } finally {
          running = undefined;
          done(id);
        }
      };
      const id: number = target.call(self, fire, delay);
      if (chain < MAX_CHAIN) pending.add(id);
      return id;
    },
  });
  const clear = new Proxy(realClear, {
    apply(target, self, [id]: [number | undefined]): void {
      target.call(self, id);
      done(id);
    },
  });
  window.setTimeout = set;
  window.clearTimeout = clear;
  return {
    drained: () =>
      new Promise((resolve) => {
        onDrained = () => resolve(true);
        if (pending.size === 0) resolve(false);
      }),
    stop(): void {
      if (window.setTimeout === set) window.setTimeout = realSet;
      if (window.clearTimeout === clear) window.clearTimeout = realClear;
      onDrained?.();
    },
  };
}
