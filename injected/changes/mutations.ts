// Which parts of the DOM changed, when, and whether by themselves.
import { factsOf, type Mark, markChanged, trustMarks } from "../dom/facts.js";
import { listenForGood } from "../dom/listeners.js";
import { closest, isElement, isText, parentNodeOf, shadowOf, within } from "../dom/nodes.js";
import { endPass } from "../dom/pass.js";
import { markPath } from "../dom/probes.js";
import { allRoots } from "../dom/query.js";

/** Past this many changes, watching costs the page more than it saves, and stops until the next snapshot. */
const MAX_CHANGES = 2000;
/** For this long after a press or a key, a change is put down to it. */
const AFTER_INPUT_MS = 1000;
const OPTIONS = { subtree: true, childList: true, characterData: true, attributes: true };

/** Counts snapshots. */
let clock = 0;
let allChangedAt = 0;
let changes = 0;
let isWatching = false;
let inputUntil = 0;
/** When watching last stopped during input, after which any text may have changed with it. */
let blindAt = -1;
/** Rises with every mutation, and while there may be some that are not seen. */
let version = 0;
const changedWithInputAt = new WeakMap<Element, number>();
/** For text that changes with no input: when it last did, how often, and how many times running a second apart. */
const ticks = new WeakMap<Element, { at: number; count: number; seconds: number }>();
const knownRoots = new WeakSet<Node>();

export const markOf = (element: Element): Mark => factsOf(element).mark;

/** What arrives may have been edited while it was away, and a role or aria-disabled bears on all that is within. */
function markSubtree(top: Element): void {
  for (const element of [top, ...within(top, "*")]) {
    if (++changes > MAX_CHANGES) return;
    markChanged(element, clock);
    if (shadowOf(element)) allChangedAt = clock;
  }
}

function noteText(holder: Element, now: number): void {
  const { at = 0, count = 0, seconds = 0 } = ticks.get(holder) ?? {};
  const isInput = now < inputUntil;
  if (isInput) changedWithInputAt.set(holder, now);
  if (now - at < 10) return;
  // A change that comes with input is no sign of a clock, since a client may well act once a second.
  const [isOnBeat, step] = [at > 0 && Math.abs(now - at - 1000) < 200, isInput ? 0 : 1];
  ticks.set(holder, { at: now, count: count + step, seconds: isOnBeat ? seconds + step : 0 });
}

function note({ target, attributeName, addedNodes }: MutationRecord, now: number): void {
  const node = isText(target) ? parentNodeOf(target) : target;
  const start = node && isElement(node) ? node : (node as ShadowRoot | null)?.host;
  // The root element itself has come or gone.
  if (target === document) allChangedAt = clock;
  if (!start) return;
  markPath(start);
  if (isText(target) || [...addedNodes].some(isText)) noteText(start, now);
  for (const added of addedNodes) {
    if (!isElement(added)) continue;
    markSubtree(added);
    if (now < inputUntil) changedWithInputAt.set(added, now);
  }
  if (attributeName === "role" || attributeName === "aria-disabled") markSubtree(start);
}

function noteAll(mutations: MutationRecord[]): void {
  const now = performance.now();
  version++;
  endPass();
  for (const mutation of mutations) if (++changes <= MAX_CHANGES && mutation.attributeName !== "style") note(mutation, now);
  if (changes > MAX_CHANGES) {
    observer.disconnect();
    isWatching = false;
    allChangedAt = clock;
    if (now < inputUntil) blindAt = now;
  }
  endPass();
}

const observer = new MutationObserver(noteAll);

/** A popover opens and closes with no mutation. */
function noteToggle(): void {
  version++;
}

/** Says that input is on its way into the page, or has just been handled. */
export function noteInput(isOngoing = false): void {
  inputUntil = isOngoing ? Number.POSITIVE_INFINITY : performance.now() + AFTER_INPUT_MS;
  if (isWatching) return;
  changes = 0;
  version++;
  allChangedAt = clock;
  isWatching = true;
  observer.observe(document, OPTIONS);
}

/** For input that comes with no step in the page, such as a click at a point. */
export function trackInput(): void {
  const see = (): unknown => inputUntil === Number.POSITIVE_INFINITY || noteInput();
  for (const type of ["mousedown", "keydown"]) listenForGood(type, see);
}

/** The same number twice means that the DOM did not change in between. */
export function domVersion(): number {
  const mutations = observer.takeRecords();
  if (mutations.length > 0) noteAll(mutations);
  return isWatching ? version : ++version;
}

/** Starts a snapshot, and returns its time. */
export function tick(): number {
  domVersion();
  if (!isWatching) allChangedAt = clock;
  changes = 0;
  isWatching = true;
  for (const root of allRoots()) {
    // Attaching a shadow root is no mutation.
    if (!knownRoots.has(root)) allChangedAt = clock;
    knownRoots.add(root);
    observer.observe(root, OPTIONS);
    root.addEventListener("beforetoggle", noteToggle, true);
  }
  trustMarks(++clock, allChangedAt);
  return clock;
}

export function causeOfChange(holder: Element | undefined, since: number): "clock" | "ticker" | "input" | undefined {
  const { count = 0, seconds = 0 } = (holder && ticks.get(holder)) ?? {};
  if (seconds > 0) return "clock";
  // A price that keeps moving by itself also moves while an action runs.
  if (count > 1) return "ticker";
  return blindAt >= since || closest(holder, (each) => (changedWithInputAt.get(each) ?? -1) >= since) ? "input" : undefined;
}

/** Whether the element's text has been seen to change again and again with no input, as a ticker's does. */
export const changesByItself = (node: Node | null): boolean => (ticks.get(node as Element)?.count ?? 0) > 2;
