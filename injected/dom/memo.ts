import { factsOf, isUnchangedSince, snapshotTime } from "./facts.js";
import { volatileReads } from "./volatile.js";

let memos = 0;

/** Keeps what a snapshot worked out for an element, for as long as nothing within the element changes. */
export class Memo<T> {
  readonly #index = memos++;

  recall(element: Element): T | undefined {
    const facts = factsOf(element);
    const kept = facts.kept?.[this.#index];
    const isCurrent = kept && (facts.probedAt === snapshotTime || kept.time === snapshotTime);
    return isCurrent && isUnchangedSince(kept.time, facts.mark) ? (kept.value as T) : undefined;
  }

  /** Whether work that began at that count of volatile reads can be kept. */
  canKeep(readsBefore: number): boolean {
    return snapshotTime > 0 && volatileReads() === readsBefore;
  }

  keep(element: Element, value: T): void {
    const facts = factsOf(element);
    facts.kept ??= new Array(memos);
    facts.kept[this.#index] = { value, time: snapshotTime };
  }
}

/** Keeps each answer that took no volatile read. */
export function memoised<T>(work: (element: Element) => T): (element: Element) => T {
  const memo = new Memo<{ answer: T }>();
  return (element) => {
    const reads = volatileReads();
    const known = memo.recall(element);
    if (known) return known.answer;
    const answer = work(element);
    if (memo.canKeep(reads)) memo.keep(element, { answer });
    return answer;
  };
}
