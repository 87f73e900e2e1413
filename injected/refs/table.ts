import type { MatchLevel } from "../../rpc/shapes.js";
import { nameOf } from "../aria/names.js";
import { isLive } from "../dom/nodes.js";
import { perPass } from "../dom/pass.js";
import { compare, copiesOf, type Fingerprint, fingerprintOf, inSameRecord, twinsOf } from "../fingerprint.js";
import { unchangedSince } from "./changes.js";
import { reachOf } from "./record.js";

/** Refs to nodes that are gone or have changed are kept this many, for recovery and for good errors. */
const MAX_RETIRED = 5000;
const MAX_REFS = 200_000;

interface Entry {
  ref: number;
  node: WeakRef<Element>;
  print: Fingerprint;
  /** The time of the last snapshot that found the fingerprint to agree. */
  checkedAt: number;
}

const entries = new Map<number, Entry>();
const latestEntry = new WeakMap<Element, Entry>();
let lastRef = 0;
let sweepAt = MAX_RETIRED;

export const issuedRefs = (): number => lastRef;

/** The element's ref: the one it has while the fingerprint agrees, and otherwise a new one. A snapshot gives its time. */
export function refOf(element: Element, time = 0): number {
  const known = latestEntry.get(element);
  if (
    known &&
    entries.has(known.ref) &&
    ((time > 0 && isUntouched(known, element)) || compare(known.print, element) === "exact")
  ) {
    known.checkedAt = time;
    return known.ref;
  }
  const entry = { ref: ++lastRef, node: new WeakRef(element), print: fingerprintOf(element), checkedAt: time };
  entries.set(entry.ref, entry);
  latestEntry.set(element, entry);
  if (entry.print.twinned) markTwinned(twinsOf(element));
  return entry.ref;
}

/** A name can change with no mutation, through CSS. */
function isUntouched({ print, checkedAt }: Entry, element: Element): boolean {
  if (print.scopes.some((scope) => scope.unwatched)) return false;
  return unchangedSince(checkedAt, element, reachOf(print.scopes)) && nameOf(element) === print.label;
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

/** Whether a live node's row, form or dialog now shows another record than its ref was issued for. */
export function wasRecycled(ref: number, element: Element): boolean {
  const print = entries.get(ref)?.print;
  return !!print && isLive(element) && !inSameRecord(print, element);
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
    if (matchLevel !== "exact") entry.checkedAt = 0;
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
