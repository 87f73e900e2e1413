import { diffArrays } from "diff";

/** A diff runs on the gateway's one thread, so a page that changed wholesale must not hold it. */
const MAX_EDITS = 1000;

/** A stretch of two lists. Where it is `same`, its items pair up in order. */
export interface Hunk<T> {
  old: T[];
  now: T[];
  same: boolean;
}

/** Pairs up items of equal keys, in order. Undefined where too much differs for that to be quick. */
export function align<T>(old: T[], now: T[], keyOf: (item: T) => string): Hunk<T>[] | undefined {
  if (old.length === 0 || now.length === 0) return old.length + now.length > 0 ? [{ old, now, same: false }] : [];
  const changes = diffArrays(old.map(keyOf), now.map(keyOf), { maxEditLength: MAX_EDITS });
  if (!changes) return undefined;
  const hunks: Hunk<T>[] = [];
  let [from, to] = [0, 0];
  for (const { added, removed, count } of changes) {
    const same = !added && !removed;
    if (hunks.at(-1)?.same !== same) hunks.push({ old: [], now: [], same });
    const hunk = hunks.at(-1) as Hunk<T>;
    if (!added) hunk.old = hunk.old.concat(old.slice(from, from + count));
    if (!removed) hunk.now = hunk.now.concat(now.slice(to, to + count));
    from += added ? 0 : count;
    to += removed ? 0 : count;
  }
  return hunks;
}

/** Both lists without what they start and end with. Most of a page is that, and needs no keys. */
export function trimmed<T>(old: T[], now: T[], isSame: (a: T, b: T) => boolean): [T[], T[]] {
  const shorter = Math.min(old.length, now.length);
  let [start, end] = [0, 0];
  while (start < shorter && isSame(old[start] as T, now[start] as T)) start++;
  while (start + end < shorter && isSame(old.at(-1 - end) as T, now.at(-1 - end) as T)) end++;
  return [old.slice(start, old.length - end), now.slice(start, now.length - end)];
}
