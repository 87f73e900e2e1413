// A pass is one synchronous look at the page, during which nothing changes and so everything can be cached.
import { noteVolatileRead } from "./volatile.js";

/** The caches that hold something. A click ends a dozen passes, and most of them use few. */
const filled: Map<unknown, unknown>[] = [];
const resets: (() => void)[] = [];

export const onPassEnd = (reset: () => void): unknown => resets.push(reset);

export function perPass<K, V>(compute: (key: K) => V): (key: K) => V {
  const cache = new Map<K, V>();
  return (key) => {
    // What a cached answer was made from is not known.
    noteVolatileRead();
    let value = cache.get(key);
    if (value === undefined && !cache.has(key)) {
      value = compute(key);
      if (cache.size === 0) filled.push(cache);
      cache.set(key, value);
    }
    return value as V;
  };
}

/** Gives the same map throughout a pass, and an empty one in the next. */
export function passMap<K, V>(): () => Map<K, V> {
  const mapFor = perPass((_: undefined) => new Map<K, V>());
  return () => mapFor(undefined);
}

/** Call whenever the page may have changed. It also lets go of the nodes that the caches hold. */
export function endPass(): void {
  for (let cache = filled.pop(); cache; cache = filled.pop()) cache.clear();
  for (const reset of resets) reset();
}

/** Calls back after a delay, even in a frame sandboxed without scripts, where no timer of ours would fire. */
const after = (ms: number, callback: () => void): void => AbortSignal.timeout(ms).addEventListener("abort", callback);

export async function pause(ms: number): Promise<void> {
  await new Promise<void>((resolve) => after(Math.ceil(ms), resolve));
  endPass();
}

/** Waits for the renders and zero-delay timers that the page has queued. */
export async function nextTask(): Promise<void> {
  await new Promise<void>((resolve) => {
    setTimeout(resolve);
    after(20, resolve);
  });
  endPass();
}

/** Waits for rendered frames. A hidden or throttled frame renders none, so a delay stands behind each. */
export async function nextFrames(count: number): Promise<void> {
  for (let frame = 0; frame < count; frame++) {
    await new Promise<void>((resolve) => {
      requestAnimationFrame(() => setTimeout(resolve));
      after(100, resolve);
    });
  }
  endPass();
}
