// A pass is one synchronous look at the page, during which nothing changes and so everything can be cached.
const caches: Map<unknown, unknown>[] = [];

export function perPass<K, V>(compute: (key: K) => V): (key: K) => V {
  const cache = new Map<K, V>();
  caches.push(cache);
  return (key) => {
    let value = cache.get(key);
    if (value === undefined && !cache.has(key)) {
      value = compute(key);
      cache.set(key, value);
    }
    return value as V;
  };
}

/** Call whenever the page may have changed. It also lets go of the nodes that the caches hold. */
export function endPass(): void {
  for (const cache of caches) if (cache.size > 0) cache.clear();
}

/** Waits for rendered frames. A hidden or throttled frame renders none, so a timer stands behind each. */
export async function nextFrames(count: number): Promise<void> {
  for (let frame = 0; frame < count; frame++) {
    await new Promise<void>((resolve) => {
      const timer = setTimeout(resolve, 100);
      requestAnimationFrame(() => {
        clearTimeout(timer);
        setTimeout(resolve);
      });
    });
  }
  endPass();
}
