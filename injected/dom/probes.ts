// A probe is a question about an element whose answer can change with no mutation, such as its computed display.
// Nothing tells of such a change, so a snapshot asks again, wherever the page may have been restyled or may have moved.
// That is far quicker than walking again.
import { type Facts, factsOf, latestSnapshot, MAX_PROBES, markChanged, snapshotTime } from "./facts.js";
import { parentOf } from "./nodes.js";
import { forgetVolatileReadsSince, volatileReads } from "./volatile.js";

type Read<T> = (style: CSSStyleDeclaration, element: Element) => T;

const reads: Read<unknown>[] = [];
const mayRest: (((answer: unknown) => boolean) | undefined)[] = [];
/** A bit for each probe that goes by the element's own style alone. */
let styleProbes = 0;
let readsOfOthers = 0;

/** Says that the answer being worked out depends on elements elsewhere in the page, and so must be asked for every time. */
export function noteReadOfOthers(): void {
  readsOfOthers++;
}

/** Marks the element and all round it as changed. */
export function markPath(start: Element, time: number = latestSnapshot): void {
  markChanged(start, time);
  for (let above = parentOf(start); above && factsOf(above).mark.changedAt < time; above = parentOf(above))
    markChanged(above, time);
}

function ask(facts: Facts, index: number, time: number): unknown {
  const { element, answers } = facts;
  const bit = 1 << index;
  const count = volatileReads();
  const others = readsOfOthers;
  facts.style ??= getComputedStyle(element);
  const answer = (reads[index] as Read<unknown>)(facts.style, element);
  if (snapshotTime > 0) facts.unsure &= ~bit;
  // What is seen between snapshots may have passed by the next, as a hover does, and leave no sign.
  if (readsOfOthers !== others || (snapshotTime === 0 && answers[index] !== answer)) facts.unsure |= bit;
  if (answers[index] !== answer) {
    if (answers[index] !== undefined) markPath(element, Math.max(time, facts.mark.changedAt));
    answers[index] = answer;
    facts.answered |= bit;
  }
  forgetVolatileReadsSince(count);
  facts.asked |= bit;
  return answer;
}

/**
 * The answer lasts for the pass. A costly one gives `rests`: an answer that passes it is not asked for again while
 * nothing in or round its element has been restyled, and the element is far from the screen or has not moved.
 */
export function probe<T extends string | boolean>(read: Read<T>, rests?: (answer: T) => boolean): (element: Element) => T {
  const index = reads.push(read) - 1;
  if (index >= MAX_PROBES) throw new RangeError("There is no bit left for another probe.");
  mayRest[index] = rests as (answer: unknown) => boolean;
  const bit = 1 << index;
  return (element) => {
    const facts = factsOf(element);
    if (!(facts.asked & bit)) return ask(facts, index, latestSnapshot) as T;
    if (facts.unsure & bit) readsOfOthers++;
    return facts.answers[index] as T;
  };
}

/** For an answer that no layout bears on. It holds for as long as its element is known not to have been restyled. */
export function styleProbe<T extends string | boolean>(read: Read<T>, rests?: (answer: T) => boolean): (element: Element) => T {
  styleProbes |= 1 << reads.length;
  return probe(read, rests);
}

export const always = (): boolean => true;

/** Takes the answers of the element's style probes from the last snapshot for this one's. */
export function keepStyleAnswers(facts: Facts): void {
  facts.asked |= facts.answered & styleProbes & ~facts.unsure;
}

/** Asks again what was ever asked of the element. An answer that may rest is passed over if `far`, and kept if `still`. */
export function askAgain(facts: Facts, resting: "far" | "still" | undefined): void {
  for (let left = facts.answered & ~facts.asked; left !== 0; left &= left - 1) {
    const bit = left & -left;
    const index = 31 - Math.clz32(bit);
    const rests = resting && !(facts.unsure & bit) && mayRest[index]?.(facts.answers[index]);
    if (rests && resting === "still") facts.asked |= bit;
    // The change came before this snapshot, so what this one works out may be kept.
    else if (!rests && !(facts.asked & bit)) ask(facts, index, snapshotTime - 1);
  }
}
