// This runs inside QuickJS, with the globals. It finds the failures that no part of a script will hear of.

const { then } = Promise.prototype;
const unheard = new Map<Promise<unknown>, unknown>();

export function watched<T>(promise: Promise<T>): Promise<T> {
  let isHeard = false;
  then.call(promise, undefined, (error) => isHeard || unheard.set(promise, error));
  // Both `await` and `then` read a promise's constructor.
  return Object.defineProperty(promise, "constructor", {
    configurable: true,
    get() {
      isHeard = true;
      unheard.delete(promise);
      return Promise;
    },
  });
}

export const unheardErrors = (): unknown[] => [...unheard.values()];

function watchResultsOf<Owner extends object>(owner: Owner, name: keyof Owner): void {
  const original = owner[name] as (...args: unknown[]) => Promise<unknown>;
  Object.defineProperty(owner, name, {
    value(this: unknown, ...args: unknown[]) {
      return watched(original.apply(this, args));
    },
  });
}

/** `catch` and `finally` go through `then`, and so does an async function once it has been rewritten. */
export function watchPromises(): void {
  watchResultsOf(Promise.prototype, "then");
  for (const name of ["all", "any", "race", "reject"] as const) watchResultsOf(Promise, name);
}
