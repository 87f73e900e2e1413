// What a walk asks of every element, several times over. Each question to the DOM is slow, so answers last for the pass.
import { onPassEnd } from "./pass.js";

/** When an element, or anything within it, was last mutated, counted in snapshots. */
export interface Mark {
  changedAt: number;
}

export interface Facts {
  readonly mark: Mark;
  /** The snapshot that last read its attributes and children, or 0 if anything else has since. */
  readAt: number;
  children: Node[] | undefined;
  attributes: (string | null | undefined)[] | undefined;
  readonly tag: string;
  /** A computed style is live, so it outlasts the pass. */
  style: CSSStyleDeclaration | undefined;
  pass: number;
  attributeNames: string[] | undefined;
  display: string | undefined;
  overflow: string | undefined;
  pointerCursor: boolean | undefined;
  role: string | undefined;
  name: string | undefined;
}

const localName = Object.getOwnPropertyDescriptor(Element.prototype, "localName")?.get as (this: Node) => string;
const known = new WeakMap<Node, Facts>();
let pass = 0;
// Questions about one element come in runs.
let lastElement: Node | undefined;
let lastFacts: Facts | undefined;

/** Set while a snapshot runs: its time, and when the mutation observer last lost track. */
let snapshot: { time: number; allChangedAt: number } | undefined;

/** For the rest of this pass, what an earlier snapshot read of an element's markup holds unless it has been mutated since. */
export function trustMarks(time: number, allChangedAt: number): void {
  snapshot = { time, allChangedAt };
}

onPassEnd(() => {
  snapshot = undefined;
  pass++;
  lastElement = undefined;
  lastFacts = undefined;
});

export function factsOf(element: Node): Facts {
  if (element === lastElement) return lastFacts as Facts;
  let facts = known.get(element);
  if (!facts) {
    facts = {
      tag: localName.call(element),
      mark: { changedAt: 0 },
      readAt: snapshot?.time ?? 0,
      children: undefined,
      attributes: undefined,
      style: undefined,
      pass,
      attributeNames: undefined,
      display: undefined,
      overflow: undefined,
      pointerCursor: undefined,
      role: undefined,
      name: undefined,
    };
    known.set(element, facts);
  } else if (facts.pass !== pass) {
    facts.pass = pass;
    facts.display = facts.overflow = facts.pointerCursor = facts.role = facts.name = undefined;
    if (!snapshot || facts.readAt <= Math.max(facts.mark.changedAt, snapshot.allChangedAt)) {
      facts.attributeNames = facts.attributes = facts.children = undefined;
    }
    facts.readAt = snapshot?.time ?? 0;
  }
  lastElement = element;
  lastFacts = facts;
  return facts;
}

/** Lets go of children that may have left. */
export function markChanged(element: Element, time: number): void {
  const facts = factsOf(element);
  facts.mark.changedAt = time;
  facts.attributeNames = facts.attributes = facts.children = undefined;
}
