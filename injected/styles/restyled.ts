// Where a page may look different since the last snapshot, as far as that can be told without asking for any style.
// An element's style changes only with the rules, with its own or an ancestor's attributes or state, or with its siblings.
import { areRulesUnedited } from "../dom/discovery.js";
import { childrenOf, isElement, matches, parentNodeOf } from "../dom/nodes.js";
import { allRoots } from "../dom/query.js";
import { type Conditions, conditionsOf, type Root, ruleCount, sheetsOf } from "./sheets.js";

/** The elements that may have been restyled, with all within them. With `isComplete`, no other has been. */
export interface Restyled {
  elements: Set<Node>;
  isComplete: boolean;
}

/** Past any of these, it is quicker to ask for every style again. */
const MAX_ELEMENTS = 300;
const MAX_SIBLINGS = 300;
const MAX_QUERIES = 1500;

let changed = new Set<Node>();
/** The nodes whose list of children changed. */
let parents = new Set<Node>();

function note(mutations: MutationRecord[]): void {
  for (const { type, target, addedNodes, removedNodes } of mutations) {
    if (changed.size + parents.size > MAX_ELEMENTS) break;
    if (type === "attributes") changed.add(target);
    for (const node of addedNodes) if (isElement(node)) changed.add(node);
    if ([...addedNodes, ...removedNodes].some(isElement)) parents.add(target);
  }
  if (changed.size + parents.size > MAX_ELEMENTS) observer.disconnect();
}

const observer = new MutationObserver(note);

const anyOf = (selectors: Iterable<string>): string => `:is(${[...selectors].join()})`;

/** Follows what the rules of one unchanged set of sheets depend on. */
class Follower {
  readonly #media: MediaQueryList[];
  readonly #placed: string;
  readonly #anyState: string;
  #lastMedia: string | undefined;
  /** Held weakly, or the nodes that a page drops after its last snapshot would stay. */
  readonly #matched = new Map<string, WeakRef<Element>[]>();

  constructor(private readonly conditions: Conditions) {
    this.#media = [...conditions.media].map((query) => matchMedia(query));
    this.#placed = anyOf(conditions.placed);
    this.#anyState = anyOf(conditions.states.keys());
  }

  #addChangedStates(roots: Root[], into: Set<Node>, isFirst: boolean): void {
    // A query has a fixed cost, and most shadow roots are small and hold nothing that is in any state.
    const searched = roots.filter((root) => root === document || root.querySelector(this.#anyState));
    for (const [state, subjects] of this.conditions.states) {
      const [now, selector]: [Element[], string] = [[], anyOf([state])];
      for (const root of searched) for (const element of root.querySelectorAll(selector)) now.push(element);
      const before = this.#matched.get(state)?.map((each) => each.deref()) ?? [];
      if (now.length === before.length && now.every((element, index) => element === before[index])) continue;
      const [entered, cared] = [new Set(now), anyOf(subjects)];
      const left = before.flatMap((element) => (element && !entered.delete(element) ? element : []));
      for (const element of isFirst ? [] : [...entered, ...left]) if (matches(element, cared)) into.add(element);
      this.#matched.set(
        state,
        now.map((element) => new WeakRef(element)),
      );
    }
  }

  #addPlacedUnder(parent: Node, into: Set<Node>): void {
    const siblings = isElement(parent) ? childrenOf(parent) : (parent as Root).children;
    if (siblings.length > MAX_SIBLINGS) into.add((parent as ShadowRoot).host ?? parent);
    else for (const sibling of siblings) if (matches(sibling, this.#placed)) into.add(sibling);
  }

  /** Adds all that the changes may have restyled besides. False where that is not known, as at the first time. */
  complete(roots: Root[], elements: Set<Node>, withNewChildren: Set<Node>): boolean {
    const { states, placed, contained } = this.conditions;
    const before = this.#lastMedia;
    this.#lastMedia = roots.length * states.size > MAX_QUERIES ? undefined : this.#media.map((query) => query.matches).join();
    if (this.#lastMedia === undefined) return false;
    const all = new Set(elements);
    this.#addChangedStates(roots, all, before === undefined);
    if (before !== this.#lastMedia || all.size > MAX_ELEMENTS) return false;
    if (contained.size > 0)
      for (const root of roots) for (const each of root.querySelectorAll(anyOf(contained))) elements.add(each);
    const levels = new Set([...withNewChildren, ...[...all].flatMap((element) => parentNodeOf(element) ?? [])]);
    for (const element of all) elements.add(element);
    if (placed.size > 0) for (const parent of levels) this.#addPlacedUnder(parent, elements);
    return true;
  }
}

let last: { parts: WeakRef<Root | CSSStyleSheet>[]; setting: string } | undefined;
/** Null where the sheets cannot be followed. They are read only once they have lasted from one snapshot to the next. */
let follower: Follower | null | undefined;
let isAfterPart = false;

/** A sheet that moves to another root styles other elements, so each root is listed before its sheets. */
function haveRulesLasted(roots: Root[], sheetsByRoot: CSSStyleSheet[][]): boolean {
  const sheets = sheetsByRoot.flat();
  const parts = sheetsByRoot.flatMap((own, index) => (own.length > 0 ? [roots[index] as Root, ...own] : []));
  const before = last;
  const setting = JSON.stringify([innerWidth, innerHeight, sheets.map((sheet) => [ruleCount(sheet), sheet.media.mediaText])]);
  last = { parts: parts.map((part) => new WeakRef(part)), setting };
  return before?.setting === setting && before.parts.every((part, index) => part.deref() === parts[index]);
}

/** A snapshot of a part keeps what it saw at its own time, of which a state that has come and gone since leaves no sign. */
export function notePartialSnapshot(): undefined {
  isAfterPart = true;
}

/** What may have been restyled, with all within it, since the last call. Undefined where anything may have been. */
export function takeRestyled(): Restyled | undefined {
  note(observer.takeRecords());
  const roots = allRoots();
  const animated = roots
    .flatMap((root) => root.getAnimations())
    .flatMap(({ effect }) => (effect as KeyframeEffect | null)?.target ?? []);
  const [elements, withNewChildren, wasAfterPart] = [changed, parents, isAfterPart];
  const isTooMuch = elements.size + withNewChildren.size > MAX_ELEMENTS;
  for (const element of animated) elements.add(element);
  [changed, parents, isAfterPart] = [new Set(animated), new Set(), false];
  for (const root of roots) observer.observe(root, { subtree: true, attributes: true, childList: true });
  const sheets = roots.map(sheetsOf);
  const [haveLasted, areUnedited] = [haveRulesLasted(roots, sheets), areRulesUnedited()];
  if (!haveLasted || !areUnedited) follower = undefined;
  else if (follower === undefined) {
    const conditions = conditionsOf(sheets.flat());
    follower = conditions ? new Follower(conditions) : null;
  }
  const isComplete = !!follower?.complete(roots, elements, withNewChildren) && !wasAfterPart;
  return haveLasted && !isTooMuch ? { elements, isComplete } : undefined;
}
