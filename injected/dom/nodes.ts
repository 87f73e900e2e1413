import { redactedApart } from "../secrets/redaction.js";
import { current, type Facts, factsOf, snapshotTime } from "./facts.js";
import { noteVolatileRead } from "./volatile.js";

const { Element } = window;
export const { TEXT_NODE: TEXT, ELEMENT_NODE: ELEMENT } = Node;

// A form's fields shadow its properties (<input name="children">) in every world, so any element that may be a form
// is read through the prototypes. Frames can share wrappers, so tags stand in for instanceof.
function getter<T>(prototype: object, name: string): (node: Node) => T {
  return Function.prototype.call.bind(Object.getOwnPropertyDescriptor(prototype, name)?.get as () => T);
}

export const typeOf = getter<number>(Node.prototype, "nodeType");
export const firstChildOf = getter<Node | null>(Node.prototype, "firstChild");
export const nextSiblingOf = getter<Node | null>(Node.prototype, "nextSibling");
export const previousSiblingOf = getter<Node | null>(Node.prototype, "previousSibling");
export const parentNodeOf = getter<Node | null>(Node.prototype, "parentNode");
export const documentOf = getter<Document>(Node.prototype, "ownerDocument");
export const textContentOf = getter<string>(Node.prototype, "textContent");
const connected = getter<boolean>(Node.prototype, "isConnected");
export const childrenOf = getter<HTMLCollection>(Element.prototype, "children");
export const attributesOf = getter<NamedNodeMap>(Element.prototype, "attributes");
export const previousElementOf = getter<Element | null>(Element.prototype, "previousElementSibling");
export const nextElementOf = getter<Element | null>(Element.prototype, "nextElementSibling");
const openRootOf = getter<ShadowRoot | null>(Element.prototype, "shadowRoot");
const openSlotOf = getter<HTMLSlotElement | null>(Element.prototype, "assignedSlot");

const { getAttribute, getAttributeNames, matches: matchesSelector } = Element.prototype;

export const tagOf = (element: Node): string => factsOf(element).tag;

export function attributeNamesOf(element: Element): string[] {
  const facts = factsOf(element);
  facts.attributeNames ??= getAttributeNames.call(element);
  return facts.attributeNames;
}

export function attr(element: Element, name: string): string | null {
  const facts = factsOf(element);
  facts.attributeNames ??= getAttributeNames.call(element);
  const index = facts.attributeNames.indexOf(name);
  if (index < 0) return null;
  facts.attributes ??= new Array(facts.attributeNames.length);
  facts.attributes[index] ??= getAttribute.call(element, name);
  return facts.attributes[index];
}

export const hasAttrs = (element: Element): boolean => attributeNamesOf(element).length > 0;

export function matches(element: Element, selector: string): boolean {
  noteVolatileRead();
  return matchesSelector.call(element, selector);
}

export function rootOf(node: Node): Document | ShadowRoot {
  noteVolatileRead();
  return Node.prototype.getRootNode.call(node) as Document | ShadowRoot;
}

export const isLive = (node: Node): boolean => connected(node) && documentOf(node) === document;
export const isElement = (node: Node): node is Element => typeOf(node) === ELEMENT;
export const isText = (node: Node): node is Text => typeOf(node) === TEXT;
export const within = (element: Element, selector: string): Element[] => [
  ...(Element.prototype.querySelectorAll.call(element, selector) as NodeListOf<Element>),
];

export function is<K extends keyof HTMLElementTagNameMap>(element: Element, tag: K): element is HTMLElementTagNameMap[K] {
  return tagOf(element) === tag;
}

/** The element's `type` if it is an input, and otherwise "". */
export const inputType = (element: Element): string => (is(element, "input") ? element.type : "");

const closedRoots = new WeakMap<Element, ShadowRoot>();
let anyClosedRoot = false;

export function adoptClosedRoot(root: ShadowRoot): void {
  closedRoots.set(root.host, root);
  anyClosedRoot = true;
}

export function shadowOf(element: Element): ShadowRoot | undefined {
  return openRootOf(element) ?? (anyClosedRoot ? closedRoots.get(element) : undefined);
}

function findParent(element: Element): Element | undefined {
  const slot = openSlotOf(element);
  if (slot) return slot;
  const parent = parentNodeOf(element);
  if (!parent) return undefined;
  if (!isElement(parent)) return (parent as ShadowRoot).host;
  const closedSlots = anyClosedRoot ? closedRoots.get(parent)?.querySelectorAll("slot") : undefined;
  return (closedSlots && [...closedSlots].find((each) => each.assignedNodes().includes(element))) ?? parent;
}

/** An action may move an element within a pass, so only a snapshot keeps the answer. */
function parentFactsOf(facts: Facts): Facts | null {
  if (facts.parent !== undefined) return facts.parent && current(facts.parent);
  const parent = findParent(facts.element);
  const found = parent ? factsOf(parent) : null;
  if (snapshotTime > 0) facts.parent = found;
  return found;
}

/** The parent as rendered: through slots and out of shadow roots. */
export function parentOf(element: Element): Element | undefined {
  noteVolatileRead();
  return snapshotTime > 0 ? parentFactsOf(factsOf(element))?.element : findParent(element);
}

/** Editors that hold a secret. Their text is ordinary page text, so it is left out here, where every reader gets its nodes. */
export const concealedEditors = new Set<Element>();

export const isConcealed = (node: Node): boolean =>
  concealedEditors.size > 0 && [...concealedEditors].some((editor) => editor.contains(node));

/** The children as rendered: a host's shadow tree, or what is assigned to a slot. */
export function renderedChildren(element: Element): readonly Node[] {
  if (isConcealed(element)) return [...childrenOf(element)];
  const facts = factsOf(element);
  if (facts.tag === "slot") {
    const assigned = (element as HTMLSlotElement).assignedNodes();
    if (assigned.length > 0) return assigned;
  }
  if (facts.children) return facts.children;
  const children: Node[] = [];
  for (let child = firstChildOf(shadowOf(element) ?? element); child; child = nextSiblingOf(child)) children.push(child);
  facts.children = children;
  return children;
}

/** The rendered children that are elements. A slot's change with no mutation of the slot, and are not kept. */
export function renderedElements(element: Element): readonly Element[] {
  const facts = factsOf(element);
  if (facts.tag === "slot") return renderedChildren(element).filter(isElement);
  facts.elements ??= renderedChildren(element).filter(isElement);
  return facts.elements;
}

const knownPositions = new WeakMap<Element, number>();

/** Among its parent's elements, from 0. In a long list it is seldom searched for twice. */
export function positionAmong(siblings: HTMLCollection, element: Element): number {
  const known = knownPositions.get(element) ?? 0;
  const position = siblings[known] === element ? known : Array.prototype.indexOf.call(siblings, element);
  knownPositions.set(element, position);
  return position;
}

/** Unlike a query, such a list is searched only as far as it is read, and the browser keeps it until the DOM changes. */
export const byTag = (root: Element, tag: string): HTMLCollectionOf<Element> =>
  Element.prototype.getElementsByTagName.call(root, tag);

/** The element itself or its nearest rendered ancestor that passes the test. */
export function closest(start: Element | undefined, test: (element: Element) => unknown): Element | undefined {
  let element = start;
  while (element && !test(element)) element = parentOf(element);
  return element;
}

let derivations = 0;

/** A value that each element derives from its parent's. Each is worked out once in a pass, and without recursion. */
export function inherited<T>(outermost: T, derive: (element: Element, above: T) => T): (element: Element) => T {
  const index = derivations++;
  if (index > 30) throw new RangeError("There is no bit left for another inherited value.");
  const bit = 1 << index;
  return (start) => {
    noteVolatileRead();
    let facts: Facts | null = factsOf(start);
    if (facts.derivedNow & bit) return facts.derived?.[index] as T;
    const path: Facts[] = [];
    for (; facts && !(facts.derivedNow & bit); facts = parentFactsOf(facts)) path.push(facts);
    let value = facts ? (facts.derived?.[index] as T) : outermost;
    for (let inner = path.pop(); inner; inner = path.pop()) {
      value = derive(current(inner).element, value);
      inner.derived ??= new Array(derivations);
      inner.derived[index] = value;
      inner.derivedNow |= bit;
    }
    return value;
  };
}

export const contains = (ancestor: Element, element: Element): boolean => !!closest(element, (each) => each === ancestor);

export function focusedElement(): Element | undefined {
  // A frame's active element stays set while the focus is elsewhere.
  if (window !== top && !document.hasFocus()) return undefined;
  let focused = document.activeElement ?? undefined;
  for (let inner = focused; inner; inner = shadowOf(inner)?.activeElement ?? undefined) focused = inner;
  return focused;
}

/** The elements that an attribute such as aria-labelledby names. */
export function referencedBy(element: Element, attribute: string): Element[] {
  const ids = attr(element, attribute)?.trim();
  if (!ids) return [];
  const root = rootOf(element);
  return ids.split(/\s+/).flatMap((id) => root.getElementById?.(id) ?? []);
}

const NEEDS_SQUASHING = /[^\S ]| {2}|^ | $|\u0085/;

export function squash(text: string): string {
  return NEEDS_SQUASHING.test(text) ? text.replace(/[\s\u0085]+/g, " ").trim() : text;
}

/**
 * The form in which a caller's text and the page's are compared: in any case and spacing, and with no secret in it.
 * A page prints curly quotes where a person types straight ones.
 */
export const fold = (text: string): string =>
  squash(redactedApart(text)).normalize().toLowerCase().replace(/[‘’]/g, "'").replace(/[“”]/g, '"');
/** Never cuts between the two halves of a character. */
export const cut = (text: string, length: number): string =>
  text.length > length ? `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, "")}…` : text;
