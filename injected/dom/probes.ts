// A probe is a question about an element whose answer can change with no mutation, such as its computed display.
// Nothing tells of such a change, so a snapshot asks every probe again. That is far quicker than walking again.
import { current, type Facts, factsOf, latestSnapshot, markChanged, snapshotTime } from "./facts.js";
import { is, isElement, parentOf, renderedChildren } from "./nodes.js";
import { forgetVolatileReadsSince, volatileReads } from "./volatile.js";

type Read<T> = (style: CSSStyleDeclaration, element: Element) => T;

const reads: Read<unknown>[] = [];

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
  }
  forgetVolatileReadsSince(count);
  facts.asked |= 1 << index;
  return answer;
}

/** The answer lasts for the pass. There is room for 31 probes. */
export function probe<T extends string | boolean>(read: Read<T>): (element: Element) => T {
  const index = reads.push(read) - 1;
  const bit = 1 << index;
  return (element) => {
    const facts = factsOf(element);
    return (facts.asked & bit ? facts.answers[index] : ask(facts, index, latestSnapshot)) as T;
  };
}

/** A slot's children change with no mutation of the slot. */
function childFactsOf(facts: Facts): Facts[] {
  const { element } = facts;
  const children = facts.childFacts ?? renderedChildren(element).filter(isElement).map(factsOf);
  if (!facts.childFacts && !is(element, "slot")) facts.childFacts = children;
  return children;
}

/** Asks again all that was ever asked under the root, and marks what differs. Only a snapshot has any use for that. */
export function probeAgain(root: Element, isEntered: (element: Element) => boolean): void {
  const stack = snapshotTime > 0 ? [factsOf(root)] : [];
  for (let facts = stack.pop(); facts; facts = stack.pop()) {
    const { answers, element } = current(facts);
    if (answers.length === 0) continue;
    for (let index = 0; index < answers.length; index++) {
      // The change came before this snapshot, so what this one works out may be kept.
      if (answers[index] !== undefined && !(facts.asked & (1 << index))) ask(facts, index, snapshotTime - 1);
    }
    facts.probedAt = snapshotTime;
    const children = isEntered(element) ? childFactsOf(facts) : [];
    for (let index = children.length - 1; index >= 0; index--) stack.push(children[index] as Facts);
  }
}
