import { Obstacle } from "../obstacle.js";
import { type Step, splitChains } from "./css-selector.js";
import { hearOfRoots, rootsHeardOf, wasHeardOf } from "./discovery.js";
import { attr, closest, firstChildOf, isElement, matches, nextSiblingOf, parentNodeOf, rootOf, shadowOf } from "./nodes.js";
import { perPass } from "./pass.js";

type Root = Document | ShadowRoot;

let hadShadowRoots = true;
/** The roots that a count has just found, which the snapshot that follows it in one burst need not look for again. */
let counted: { roots: Root[]; at: number } | undefined;
const SAME_BURST_MS = 20;

/** Whether the watcher's roots are all that there are. Undefined until a scan after the parser's end has shown it. */
let isWatcherRight: boolean | undefined;

function scanForRoots(): Root[] {
  const recent = counted;
  counted = undefined;
  if (recent && performance.now() - recent.at < SAME_BURST_MS) return recent.roots;
  const roots: Root[] = [document];
  for (const root of roots) {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT);
    for (let element = walker.nextNode(); element; element = walker.nextNode()) {
      const shadow = shadowOf(element as Element);
      if (shadow) roots.push(shadow);
    }
  }
  return roots;
}

/** Whether a shadow root can no longer come unannounced. The parser makes its own, also in a template that is cloned later. */
export function areRootsWatched(): boolean {
  if (!hearOfRoots() || document.readyState === "loading") return false;
  if (isWatcherRight === undefined) counted = undefined;
  isWatcherRight ??= document.getElementsByTagName("template").length === 0 && scanForRoots().slice(1).every(wasHeardOf);
  return isWatcherRight;
}

const rootsUnder = perPass((_: Document): Root[] => {
  const roots = areRootsWatched() ? [document, ...rootsHeardOf()] : scanForRoots();
  hadShadowRoots = roots.length > 1;
  return roots;
});

export function forgetRoots(): void {
  counted = undefined;
}

/** The last scan found no shadow root. Every snapshot scans, and an action need not, since a scan would double its time. */
export const seemedFlat = (): boolean => !hadShadowRoots;

/** The document and every shadow root known in it. */
export const allRoots = (): Root[] => rootsUnder(document);

/** Matches within each root, closed ones too, in no particular order. For the product's own selectors. */
export const everywhere = (selector: string): Element[] => allRoots().flatMap((root) => [...root.querySelectorAll(selector)]);

/** Counts as DOM.performSearch does, so that a difference gives away a closed shadow root. */
export function countNodes(): number {
  counted = undefined;
  let count = document.evaluate("count(/*//node()) + count(/*)", document, null, XPathResult.NUMBER_TYPE).numberValue;
  for (const root of allRoots().slice(1)) {
    for (const walker = document.createTreeWalker(root); walker.nextNode(); ) count++;
  }
  counted = seemedFlat() && !areRootsWatched() ? { roots: allRoots(), at: performance.now() } : undefined;
  return count;
}

/** A user's selector: CSS, in document order, whose combinators also cross open shadow boundaries. */
export const select = perPass((selector: string): Element[] => {
  let plain: Element[];
  try {
    plain = [...document.querySelectorAll(selector)];
  } catch {
    throw new Obstacle("INVALID_SELECTOR", `${JSON.stringify(selector.slice(0, 200))} is not a valid CSS selector.`);
  }
  if (allRoots().length === 1) return plain;
  const chains = splitChains(selector).filter((chain) => chain.length > 1);
  const found = new Set(plain);
  return openElements().filter(
    (element) =>
      found.has(element) ||
      (rootOf(element) !== document && (matches(element, selector) || chains.some((chain) => matchesChain(element, chain)))),
  );
});

function openElements(): Element[] {
  const elements: Element[] = [];
  const stack: (Node | null)[] = [document.documentElement];
  while (stack.length > 0) {
    const node = stack.pop();
    if (!node) continue;
    stack.push(nextSiblingOf(node));
    if (!isElement(node)) continue;
    elements.push(node);
    stack.push(firstChildOf(node));
    const shadow = shadowOf(node);
    if (shadow?.mode === "open") stack.push(shadow.firstChild);
  }
  return elements;
}

function matchesChain(element: Element, chain: Step[], index: number = chain.length - 1): boolean {
  const step = chain[index] as Step;
  if (!matches(element, step.selector)) return false;
  if (index === 0) return true;
  for (let above = ownerOf(element); above; above = step.child ? undefined : ownerOf(above)) {
    if (matchesChain(above, chain, index - 1)) return true;
  }
  return false;
}

/** The parent as written: the parent element, or the host. */
export function ownerOf(element: Element): Element | undefined {
  const parent = parentNodeOf(element);
  return parent && isElement(parent) ? parent : (parent as ShadowRoot | null)?.host;
}

const labelsIn = perPass((root: Root): Map<Element, HTMLLabelElement[]> => {
  const labels = new Map<Element, HTMLLabelElement[]>();
  for (const label of root === document ? document.getElementsByTagName("label") : root.querySelectorAll("label")) {
    if (label.control) labels.set(label.control, [...(labels.get(label.control) ?? []), label]);
  }
  return labels;
});

/** Like `labels`, which scans the whole document for each field. */
export const labelsOf = (element: Element): HTMLLabelElement[] => labelsIn(rootOf(element)).get(element) ?? [];

const modalIn = perPass((_: Document): Element | undefined => {
  const hasNone = seemedFlat() && document.getElementsByTagName("dialog").length === 0;
  const open = hasNone ? [] : everywhere("dialog:modal");
  // Only the topmost of several takes the pointer, even over its backdrop.
  const onTop =
    open.length > 1 ? closest(document.elementFromPoint(0, 0) ?? undefined, (each) => open.includes(each)) : undefined;
  return onTop ?? open.at(-1);
});

/** The native modal dialog that makes the rest of the page inert. */
export const blockingDialog = (): Element | undefined => modalIn(document);

export const isInert = (element: Element): boolean => !!closest(element, (each) => attr(each, "inert") !== null);
