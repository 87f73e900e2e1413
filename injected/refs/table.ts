import type { MatchLevel } from "../../rpc/shapes.js";
import { isLive } from "../dom/nodes.js";
import { compare, copiesOf, type Fingerprint, fingerprintOf, hasTwin } from "../fingerprint.js";

/** Refs to nodes that are gone or have changed are kept this many, for recovery and for good errors. */
const MAX_RETIRED = 5000;
const MAX_REFS = 200_000;

interface Entry {
  ref: number;
  node: WeakRef<Element>;
  print: Fingerprint;
}

const entries = new Map<number, Entry>();
const latestEntry = new WeakMap<Element, Entry>();
let lastRef = 0;
let sweepAt = MAX_RETIRED;

export const issuedRefs = (): number => lastRef;

/** The element's ref: the one it has while the fingerprint agrees, and otherwise a new one. */
export function refOf(element: Element): number {
  const known = latestEntry.get(element);
  if (known && entries.has(known.ref) && compare(known.print, element) === "exact") return known.ref;
  const entry = { ref: ++lastRef, node: new WeakRef(element), print: fingerprintOf(element) };
  entries.set(entry.ref, entry);
  latestEntry.set(element, entry);
  return entry.ref;
}

/** A twin that turned up later rules out recovery just as one that was there from the start. */
export function noteTwin(element: Element): void {
  const print = latestEntry.get(element)?.print;
  if (print && !print.twinned) print.twinned = hasTwin(element);
}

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

export type Lookup =
  | { element: Element; matchLevel: MatchLevel; keep(): void }
  | { element?: undefined; why: "expired" | "changed" | "gone" | "ambiguous"; print?: Fingerprint; original?: Element };

export function lookUp(ref: number): Lookup {
  const entry = entries.get(ref);
  if (!entry) return { why: "expired" };
  const { print } = entry;
  const original = entry.node.deref();
  if (original && isLive(original)) {
    const matchLevel = compare(print, original);
    return matchLevel ? { element: original, matchLevel, keep() {} } : { why: "changed", print, original };
  }
  const [copy, another] = copiesOf(print);
  if (!copy) return { why: "gone", print };
  if (another || print.twinned) return { why: "ambiguous", print };
  const keep = (): void => {
    entry.node = new WeakRef(copy);
    if (!latestEntry.has(copy)) latestEntry.set(copy, entry);
  };
  return { element: copy, matchLevel: "reidentified", keep };
}
