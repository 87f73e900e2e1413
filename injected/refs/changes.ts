// Which parts of the DOM changed between two snapshots, so that the next one checks only the fingerprints there.
// Only snapshots rely on this. A ref that is used is always checked in full.
import { childrenOf, closest, isElement, isText, parentNodeOf, parentOf, shadowOf, within } from "../dom/nodes.js";
import { endPass } from "../dom/pass.js";
import { allRoots } from "../dom/query.js";
import { isHeading } from "./readings.js";

/** Past this many changes, watching costs the page more than it saves, and stops until the next snapshot. */
const MAX_CHANGES = 2000;

let clock = 0;
let allChangedAt = 0;
let changes = Number.POSITIVE_INFINITY;
let address = "";
const changedAt = new WeakMap<Element, number>();
const knownRoots = new WeakSet<Node>();

const holdsHeading = (node: Node): boolean =>
  isElement(node) && (isHeading(node) || within(node, "h1,h2,h3,h4,h5,h6,legend,[role=heading]").length > 0);

/** What arrives may have been edited while it was away, and what changes its class may have become another kind of record. */
function markSubtree(top: Element): void {
  for (const element of [top, ...within(top, "*")]) {
    if (++changes > MAX_CHANGES) return;
    changedAt.set(element, clock);
    if (shadowOf(element)) allChangedAt = clock;
  }
}

function note({ target, attributeName, addedNodes, removedNodes }: MutationRecord): void {
  const node = isText(target) ? parentNodeOf(target) : target;
  const start = node && isElement(node) ? node : (node as ShadowRoot | null)?.host;
  const moved = [...addedNodes, ...removedNodes];
  // A heading bears on everything below it, and so does what comes just before one in its box.
  const [first, second] = start && moved.length > 0 ? childrenOf(start) : [];
  const isAtHeading = start !== document.body && [first, second].some((child) => child && isHeading(child));
  if (isAtHeading || closest(start, isHeading) || moved.some(holdsHeading)) allChangedAt = clock;
  for (let element = start; element; element = parentOf(element)) changedAt.set(element, clock);
  for (const added of addedNodes) if (isElement(added)) markSubtree(added);
  if (start && (attributeName === "class" || attributeName === "role")) markSubtree(start);
}

function noteAll(mutations: MutationRecord[]): void {
  endPass();
  for (const mutation of mutations) if (++changes <= MAX_CHANGES && mutation.attributeName !== "style") note(mutation);
  if (changes > MAX_CHANGES) observer.disconnect();
  endPass();
}

const observer = new MutationObserver(noteAll);

/** Starts a snapshot, and returns its time. */
export function tick(): number {
  const mutations = observer.takeRecords();
  if (mutations.length > 0) noteAll(mutations);
  if (changes > MAX_CHANGES || address !== location.href) allChangedAt = clock;
  changes = 0;
  address = location.href;
  for (const root of allRoots()) {
    // Attaching a shadow root is no mutation.
    if (!knownRoots.has(root)) allChangedAt = clock;
    knownRoots.add(root);
    observer.observe(root, { subtree: true, childList: true, characterData: true, attributes: true });
  }
  return ++clock;
}

/** Whether nothing has changed within the element's ancestor `hops` up since the snapshot at that time. */
export function unchangedSince(time: number, element: Element, hops: number): boolean {
  let root = element;
  for (let hop = 0; hop < hops; hop++) root = parentOf(root) ?? root;
  return allChangedAt < time && (changedAt.get(root) ?? 0) < time;
}
