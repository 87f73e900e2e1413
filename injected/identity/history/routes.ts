// What each landmark last read on each route, which tells text that changed with the route from text that changed earlier.
import { domVersion, markOf } from "../../changes/mutations.js";
import { isUnchangedSince, latestSnapshot } from "../../dom/facts.js";
import { isLive } from "../../dom/nodes.js";
import { textOf } from "../fingerprint.js";
import { pageOf } from "../read/element.js";
import { piecesOf } from "../read/pieces.js";

const MAX_LANDMARKS = 12;
const MAX_ROUTES = 20;

const texts = new WeakMap<Element, Map<string, string>>();
let landmarks: WeakRef<Element>[] = [];
/** The DOM's version, and the route, when they were last read. */
let notedAt = -1;
let notedRoute = "";

export function followLandmark(root: Element): void {
  if (texts.has(root)) return;
  texts.set(root, new Map());
  landmarks = [...landmarks.filter((each) => isLive(each.deref() ?? new Text())), new WeakRef(root)].slice(-MAX_LANDMARKS);
}

/** Call before any input, which may change the route, and at each snapshot. */
export function noteLandmarks(trustsMarks = false): void {
  const before = notedAt;
  notedAt = domVersion();
  const { route } = pageOf(document);
  for (const root of landmarks.flatMap((each) => each.deref() ?? [])) {
    const byRoute = texts.get(root) as Map<string, string>;
    const isUnchanged = before === notedAt || (trustsMarks && isUnchangedSince(latestSnapshot - 1, markOf(root)));
    const isKnown = isUnchanged && route === notedRoute && byRoute.has(route);
    if (!isKnown) byRoute.set(route, textOf(piecesOf(root, "landmark")));
    if (byRoute.size > MAX_ROUTES) byRoute.delete(byRoute.keys().next().value as string);
  }
  notedRoute = route;
}

export const keptTextWithRoute = (root: Element, route: string): boolean =>
  texts.get(root)?.get(route) === textOf(piecesOf(root, "landmark"));
