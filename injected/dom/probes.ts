// A probe is a question about an element whose answer can change with no mutation, such as its computed display.
// Nothing tells of such a change, so a snapshot asks every probe again. That is far quicker than walking again.
import { current, type Facts, factsOf, latestSnapshot, MAX_PROBES, markChanged, snapshotTime } from "./facts.js";
import { closest, is, parentOf, renderedElements } from "./nodes.js";
import { forgetVolatileReadsSince, volatileReads } from "./volatile.js";

type Read<T> = (style: CSSStyleDeclaration, element: Element) => T;

const reads: Read<unknown>[] = [];
const mayRest: (((answer: unknown) => boolean) | undefined)[] = [];

/** Marks the element and all round it as changed. */
export function markPath(start: Element, time: number = latestSnapshot): void {
  markChanged(start, time);
  for (let above = parentOf(start); above && factsOf(above).mark.changedAt < time; above = parentOf(above))
    markChanged(above, time);
}

function ask(facts: Facts, index: number, time: number): unknown {
  const { element, answers } = facts;
  const count = volatileReads();
  facts.style ??= getComputedStyle(element);
  const answer = (reads[index] as Read<unknown>)(facts.style, element);
  if (answers[index] !== answer) {
    if (answers[index] !== undefined) markPath(element, Math.max(time, facts.mark.changedAt));
    answers[index] = answer;
    facts.answered |= 1 << index;
  }
  forgetVolatileReadsSince(count);
  facts.asked |= 1 << index;
  return answer;
}

/**
 * The answer lasts for the pass. A costly one gives `rests`: an answer that passes it is not asked
 * for again while its element is far from the screen and nothing round it has been restyled.
 */
export function probe<T extends string | boolean>(read: Read<T>, rests?: (answer: T) => boolean): (element: Element) => T {
  const index = reads.push(read) - 1;
  if (index >= MAX_PROBES) throw new RangeError("There is no bit left for another probe.");
  mayRest[index] = rests as (answer: unknown) => boolean;
  const bit = 1 << index;
  return (element) => {
    const facts = factsOf(element);
    return (facts.asked & bit ? facts.answers[index] : ask(facts, index, latestSnapshot)) as T;
  };
}

export const always = (): boolean => true;

/** A slot's children change with no mutation of the slot. */
function childFactsOf(facts: Facts): Facts[] {
  const { element } = facts;
  const children = facts.childFacts ?? renderedElements(element).map(factsOf);
  if (!facts.childFacts && !is(element, "slot")) facts.childFacts = children;
  return children;
}

/** In screens. */
const NEAR = 2;

function isFarOff(element: Element): boolean {
  const { top, bottom, height } = Element.prototype.getBoundingClientRect.call(element);
  return height > 0 && (top > innerHeight * (NEAR + 1) || bottom < -innerHeight * NEAR);
}

type Zone = "near" | "far" | "restyled";

/** Asks again all that was ever asked under the root, and marks what differs. Only a snapshot has any use for that. */
export function probeAgain(root: Element, isEntered: (element: Element) => boolean, restyled: Set<Node> | undefined): void {
  const stack = snapshotTime > 0 ? [factsOf(root)] : [];
  const zones: Zone[] = [restyled && !closest(root, (each) => restyled.has(each)) ? "near" : "restyled"];
  for (let facts = stack.pop(); facts; facts = stack.pop()) {
    const { answers, element } = current(facts);
    let zone = zones.pop() as Zone;
    if (facts.answered === 0) continue;
    if (restyled?.has(element)) zone = "restyled";
    else if (zone === "near" && isFarOff(element)) zone = "far";
    for (let left = facts.answered; left !== 0; left &= left - 1) {
      const bit = left & -left;
      const index = 31 - Math.clz32(bit);
      if (facts.asked & bit || (zone === "far" && mayRest[index]?.(answers[index]))) continue;
      // The change came before this snapshot, so what this one works out may be kept.
      ask(facts, index, snapshotTime - 1);
    }
    facts.probedAt = snapshotTime;
    const children = isEntered(element) ? childFactsOf(facts) : [];
    for (let index = children.length - 1; index >= 0; index--) {
      stack.push(children[index] as Facts);
      zones.push(zone);
    }
  }
}
