// Which parts of the DOM changed between two snapshots, so that the next one checks only the fingerprints there.
// Only snapshots rely on this. A ref that is used is always checked in full.
import { closest, isElement, isLive, isText, parentNodeOf, parentOf, within } from "../dom/nodes.js";
import { endPass } from "../dom/pass.js";
import { allRoots } from "../dom/query.js";
import { isHeading } from "./readings.js";

/** Past this many mutations, watching costs the page more than it saves, and stops until the next snapshot. */
const MAX_RECORDS = 2000;

let clock = 0;
let allChangedAt = 0;
let records = Number.POSITIVE_INFINITY;
let address = "";
const changedAt = new WeakMap<Element, number>();

const holdsHeading = (node: Node): boolean =>
  isElement(node) && (isHeading(node) || within(node, "h1,h2,h3,h4,h5,h6,[role=heading]").length > 0);

function note(mutations: MutationRecord[]): void {
  for (const { target, attributeName, addedNodes, removedNodes } of mutations) {
    if (++records > MAX_RECORDS) {
      observer.disconnect();
      return;
    }
    if (attributeName === "style") continue;
    const node = isText(target) ? parentNodeOf(target) : target;
    const start = node && isElement(node) ? node : (node as ShadowRoot | null)?.host;
    // A heading bears on everything below it.
    if (closest(start, isHeading) || [...addedNodes, ...removedNodes].some(holdsHeading)) allChangedAt = clock;
    // What is removed and then added has moved, perhaps to another record.
    for (const removed of removedNodes) if (isLive(removed)) allChangedAt = clock;
    for (let element = start; element && changedAt.get(element) !== clock; element = parentOf(element))
      changedAt.set(element, clock);
  }
}

const observer = new MutationObserver((mutations) => {
  endPass();
  note(mutations);
  endPass();
});

/** Starts a snapshot, and returns its time. */
export function tick(): number {
  note(observer.takeRecords());
  if (records > MAX_RECORDS || address !== location.href) allChangedAt = clock;
  records = 0;
  address = location.href;
  for (const root of allRoots())
    observer.observe(root, { subtree: true, childList: true, characterData: true, attributes: true });
  return ++clock;
}

/** Whether nothing has changed within the element's ancestor `hops` up since the snapshot at that time. */
export function unchangedSince(time: number, element: Element, hops: number): boolean {
  let root = element;
  for (let hop = 0; hop < hops; hop++) root = parentOf(root) ?? root;
  return allChangedAt < time && (changedAt.get(root) ?? 0) < time;
}
