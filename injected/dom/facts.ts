// What a walk asks of every element, several times over. Each question to the DOM is slow, so answers last for the pass.
import { onPassEnd } from "./pass.js";
import { noteVolatileRead } from "./volatile.js";

/** When an element, or anything within it, last changed, counted in snapshots. */
export interface Mark {
  changedAt: number;
}

export interface Facts {
  readonly element: Element;
  readonly mark: Mark;
  /** The snapshot that last read its attributes and children, or 0 if anything else has since. */
  readAt: number;
  children: Node[] | undefined;
  /** The children that are elements, and their facts. */
  elements: Element[] | undefined;
  childFacts: Facts[] | undefined;
  attributes: (string | null | undefined)[] | undefined;
  readonly tag: string;
  /** Anything that is said of it may change with no mutation. */
  isVolatile: boolean;
  /** A computed style is live, so it outlasts the pass. */
  style: CSSStyleDeclaration | undefined;
  pass: number;
  /** Of its parent as rendered, once a snapshot has asked in this pass. Null for none. */
  parent: Facts | null | undefined;
  /** What it derives from its parent, and a bit for each of those that is from this pass. */
  derived: unknown[] | undefined;
  derivedNow: number;
  attributeNames: string[] | undefined;
  role: string | undefined;
  name: string | undefined;
  /** The last answer of each probe. */
  readonly answers: unknown[];
  /** A bit for each probe that has an answer. */
  answered: number;
  /** A bit for each probe that has been asked in this pass. */
  asked: number;
  /** A bit for each probe whose answer may change though the element is neither restyled nor moved. */
  unsure: number;
  /** The snapshot that last asked its probes again. */
  probedAt: number;
  /** Where it was then, if it was measured. */
  box: { shape: string; top: number } | undefined;
  /** What memos keep for it, and the snapshot that each is from. */
  kept: ({ value: unknown; time: number } | undefined)[] | undefined;
}

/** Each has a bit in a small integer. */
export const MAX_PROBES = 31;

/** These hold state of their own, or are tied to other elements by the browser. */
const VOLATILE_TAGS = new Set(
  "html body input select textarea option label slot area iframe frame object embed dialog canvas progress meter".split(" "),
);

const localName = Object.getOwnPropertyDescriptor(Element.prototype, "localName")?.get as (this: Node) => string;
const known = new WeakMap<Node, Facts>();
let pass = 0;
// Questions about one element come in runs.
let lastElement: Node | undefined;
let lastFacts: Facts | undefined;

/** The running snapshot's time, or 0 in any other pass. */
export let snapshotTime = 0;
export let latestSnapshot = 0;
/** When the mutation observer last lost track. */
let allChangedAt = 0;

/** For the rest of this pass, what an earlier snapshot read of an element's markup holds unless it has been mutated since. */
export function trustMarks(time: number, lostTrackAt: number): void {
  snapshotTime = latestSnapshot = time;
  allChangedAt = lostTrackAt;
}

/** Only a snapshot relies on marks. An action reads everything afresh. */
export const isUnchangedSince = (time: number, { changedAt }: Mark): boolean =>
  snapshotTime > 0 && time > changedAt && time > allChangedAt;

onPassEnd(() => {
  snapshotTime = 0;
  pass++;
  lastElement = undefined;
  lastFacts = undefined;
});

function newFacts(element: Node): Facts {
  const tag = localName.call(element);
  const facts: Facts = {
    element: element as Element,
    tag,
    isVolatile: VOLATILE_TAGS.has(tag),
    mark: { changedAt: 0 },
    readAt: snapshotTime,
    children: undefined,
    elements: undefined,
    childFacts: undefined,
    attributes: undefined,
    style: undefined,
    pass,
    parent: undefined,
    derived: undefined,
    derivedNow: 0,
    attributeNames: undefined,
    role: undefined,
    name: undefined,
    answers: new Array(MAX_PROBES),
    answered: 0,
    asked: 0,
    unsure: 0,
    probedAt: 0,
    box: undefined,
    kept: undefined,
  };
  known.set(element, facts);
  return facts;
}

function forgetMarkup(facts: Facts): void {
  facts.attributeNames = facts.attributes = facts.children = facts.elements = facts.childFacts = undefined;
}

/** Drops what no longer holds in this pass. For a caller that has the facts already, and can spare the look-up. */
export function current(facts: Facts): Facts {
  if (facts.pass !== pass) {
    facts.pass = pass;
    facts.asked = facts.derivedNow = 0;
    facts.role = facts.name = facts.parent = undefined;
    if (!isUnchangedSince(facts.readAt, facts.mark)) forgetMarkup(facts);
    facts.readAt = snapshotTime;
  }
  lastElement = facts.element;
  lastFacts = facts;
  return facts;
}

export function factsOf(element: Node): Facts {
  const facts = element === lastElement ? (lastFacts as Facts) : current(known.get(element) ?? newFacts(element));
  if (facts.isVolatile) noteVolatileRead();
  return facts;
}

/** Lets go of children that may have left. */
export function markChanged(element: Element, time: number): void {
  const facts = factsOf(element);
  facts.mark.changedAt = time;
  facts.kept = facts.derived = undefined;
  facts.derivedNow = 0;
  forgetMarkup(facts);
}
