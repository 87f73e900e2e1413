// What a walk asks of every element, several times over. Each question to the DOM is slow, so answers last for the pass.
import { onPassEnd } from "./pass.js";

export interface Facts {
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

onPassEnd(() => {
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
    facts.attributeNames = facts.display = facts.overflow = facts.pointerCursor = facts.role = facts.name = undefined;
  }
  lastElement = element;
  lastFacts = facts;
  return facts;
}
