import type { Drift, MatchLevel } from "../../rpc/shapes.js";
import { nameOf } from "../aria/names.js";
import { isLive } from "../dom/nodes.js";
import { passMap, perPass } from "../dom/pass.js";
import type { Fingerprint } from "../identity/fingerprint.js";
import {
  compare,
  copiesOf,
  fingerprintOf,
  seemsUnchanged,
  twinsOf,
  type Witnesses,
  wasRecycled,
  witnessesFor,
} from "../identity/identify.js";
import { idsOf } from "../identity/look-alikes.js";

/** Refs to nodes that are gone or have changed are kept this many, for recovery and for good errors. */
const MAX_RETIRED = 5000;
const MAX_REFS = 200_000;

interface Entry {
  ref: number;
  node: WeakRef<Element>;
  print: Fingerprint;
  issuedAt: number;
  /** The time of the last snapshot that found the fingerprint exact. */
  checkedAt: number;
  witnesses: Witnesses | undefined;
  /** Where the ref has moved to a redrawn node: the clients that have been told so. */
  told?: Set<string | undefined>;
}

/** A client that is about to be shown refs. */
export interface Reader {
  client?: string;
  /** A snapshot's time. */
  time?: number;
  /** It will see only the lines that changed, so a ref that still works for it is not replaced. */
  seesOnlyChanges?: boolean;
}

const entries = new Map<number, Entry>();
const latestEntry = new WeakMap<Element, Entry>();
let lastRef = 0;
let sweepAt = MAX_RETIRED;

export const issuedRefs = (): number => lastRef;

/** The refs found exact in this pass. An aim asks twice: to resolve the ref, and to name what it hit. */
const foundExact = passMap<Entry, Element>();

function stillServes(entry: Entry, element: Element, reader: Reader | undefined): boolean {
  const { client, time = 0, seesOnlyChanges } = reader ?? {};
  const { print, issuedAt, witnesses, checkedAt } = entry;
  if (!reader && foundExact().get(entry) === element) return true;
  const isKnown = time > 0 && checkedAt > 0 && !!witnesses && seemsUnchanged(print, element, witnesses, checkedAt);
  const level = isKnown ? "exact" : compare({ print, issuedAt, client }, element).level;
  if (!isKnown && time > 0) entry.witnesses = level === "exact" ? witnessesFor(element, print) : undefined;
  if (time > 0 || level !== "exact") entry.checkedAt = level === "exact" ? time : 0;
  if (level !== "exact") return level === "stable" && !!seesOnlyChanges && nameOf(element) === print.label;
  if (reader && !seesOnlyChanges) entry.told?.add(client);
  return true;
}

function enter(ref: number, element: Element, time: number | undefined): void {
  const print = fingerprintOf(element);
  const witnesses = time ? witnessesFor(element, print) : undefined;
  const entry = { ref, node: new WeakRef(element), print, issuedAt: performance.now(), checkedAt: time ?? 0, witnesses };
  entries.set(ref, entry);
  latestEntry.set(element, entry);
  if (print.twinned) markTwinned(twinsOf(element));
}

/** The refs that a snapshot has given out in this pass, whose fingerprints are still to be taken. */
const promised = new Map<Element, { ref: number; time: number }>();

export const promisedRefs = (): number => promised.size;

/** Must run in the task that gave the refs out, so that the page cannot change in between. */
export function takeFingerprints(): void {
  for (const [element, { ref, time }] of promised) enter(ref, element, time);
  promised.clear();
}

/** The element's ref: the one it has while nothing about it has changed, and otherwise a new one. */
export function refOf(element: Element, reader?: Reader): number {
  const known = latestEntry.get(element);
  if (known && entries.has(known.ref) && stillServes(known, element, reader)) return known.ref;
  const given = promised.get(element);
  if (given) return given.ref;
  if (reader?.time) promised.set(element, { ref: ++lastRef, time: reader.time });
  else enter(++lastRef, element, undefined);
  return lastRef;
}

/** A twin that turns up later rules out recovery just as one that was there from the start. */
const markTwinned = perPass((twins: Element[]): void => {
  for (const twin of twins) Object.assign(latestEntry.get(twin)?.print ?? {}, { twinned: true });
});

export function sweep(): void {
  if (entries.size < sweepAt) return;
  const retired = [...entries.values()].filter((entry) => {
    const element = entry.node.deref();
    return !element || !isLive(element) || latestEntry.get(element) !== entry;
  });
  for (const entry of retired.slice(0, -MAX_RETIRED)) entries.delete(entry.ref);
  for (const ref of entries.keys()) {
    if (entries.size <= MAX_REFS) break;
    entries.delete(ref);
  }
  sweepAt = entries.size + MAX_RETIRED;
}

/** Whether a live node's row now shows another record than its ref was issued for. */
export function showsAnotherRecord(ref: number, element: Element): boolean {
  const entry = entries.get(ref);
  return !!entry && isLive(element) && wasRecycled({ print: entry.print, issuedAt: entry.issuedAt }, element);
}

export type Lookup =
  | { element: Element; matchLevel: MatchLevel; drift?: Drift; markTold(): void }
  | {
      element?: undefined;
      why: "expired" | "changed" | "gone" | "ambiguous";
      print?: Fingerprint;
      original?: Element;
      drift?: Drift;
    };

export function lookUp(ref: number, client?: string): Lookup {
  const entry = entries.get(ref);
  if (!entry) return { why: "expired" };
  const { print, issuedAt } = entry;
  const markTold = (): unknown => entry.told?.add(client);
  const original = entry.node.deref();
  if (original && isLive(original)) {
    const { level, drift } = compare({ print, issuedAt, client }, original);
    if (level === "exact") foundExact().set(entry, original);
    else entry.checkedAt = 0;
    if (level === "stale") return { why: "changed", print, original, drift };
    return { element: original, matchLevel: entry.told && !entry.told.has(client) ? "reidentified" : level, drift, markTold };
  }
  const [copy, another] = copiesOf({ print, issuedAt, client });
  if (!copy) return { why: "gone", print };
  if (another || print.twinned) return { why: "ambiguous", print };
  Object.assign(entry, { node: new WeakRef(copy.element), told: new Set(), checkedAt: 0 });
  // The copy has ids of its own, which are the ones to watch from now on.
  entry.print = { ...print, ids: idsOf(copy.element) };
  if (!latestEntry.has(copy.element)) latestEntry.set(copy.element, entry);
  return { element: copy.element, matchLevel: "reidentified", drift: copy.verdict.drift, markTold };
}
