import type { MatchLevel } from "../../rpc/shapes.js";
import { nameOf } from "../aria/names.js";
import { isLive } from "../dom/nodes.js";
import { passMap, perPass } from "../dom/pass.js";
import { compare, observe } from "../identity/compare.js";
import { asCopy, copiesOf } from "../identity/find.js";
import { type Fingerprint, nameIn, textOf } from "../identity/fingerprint.js";
import { follow } from "../identity/history/actions.js";
import { showsAnotherRow, type Verdict } from "../identity/judge.js";
import { fingerprintOf, twinsOf } from "../identity/read/element.js";
import { type Dependencies, dependenciesOf, seemsUnchanged } from "./unchanged.js";

/** Refs to nodes that are gone or have changed are kept this many, for recovery and for good errors. */
const MAX_RETIRED = 5000;
const MAX_REFS = 200_000;
/** A row whose price ticks leaves a ref behind at each redraw. A copy is compared with the latest few. */
const MAX_VERSIONS = 4;

interface Entry {
  ref: number;
  node: WeakRef<Element>;
  print: Fingerprint;
  issuedAt: number;
  /** The time of the last snapshot that found the fingerprint exact. */
  checkedAt: number;
  dependencies: Dependencies | undefined;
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
const entriesByLabel = new Map<string, Set<Entry>>();
const latestEntry = new WeakMap<Element, Entry>();
let lastRef = 0;
let sweepAt = MAX_RETIRED;

export const issuedRefs = (): number => lastRef;

/** The refs found exact in this pass. An aim asks twice: to resolve the ref, and to name what it hit. */
const foundExact = passMap<Entry, Element>();

function stillServes(entry: Entry, element: Element, reader: Reader | undefined): boolean {
  const { client, time = 0, seesOnlyChanges } = reader ?? {};
  const { print, issuedAt, dependencies, checkedAt } = entry;
  if (!reader && foundExact().get(entry) === element) return true;
  const isKnown = time > 0 && checkedAt > 0 && !!dependencies && seemsUnchanged(print, element, dependencies, checkedAt);
  const level = isKnown ? "exact" : compare({ print, issuedAt, client }, element).level;
  if (!isKnown && time > 0) entry.dependencies = level === "exact" ? dependenciesOf(element, print) : undefined;
  if (time > 0 || level !== "exact") entry.checkedAt = level === "exact" ? time : 0;
  if (level !== "exact") return level === "stable" && !!seesOnlyChanges && nameOf(element) === print.label;
  if (reader && !seesOnlyChanges) entry.told?.add(client);
  return true;
}

function enter(ref: number, element: Element, time: number | undefined): void {
  const print = fingerprintOf(element);
  const dependencies = time ? dependenciesOf(element, print) : undefined;
  const entry = { ref, node: new WeakRef(element), print, issuedAt: performance.now(), checkedAt: time ?? 0, dependencies };
  follow(element, print);
  entries.set(ref, entry);
  entriesByLabel.set(print.label, (entriesByLabel.get(print.label) ?? new Set<Entry>()).add(entry));
  latestEntry.set(element, entry);
  if (print.hasTwin) markTwins(twinsOf(element));
}

/** The refs that a snapshot has given out in this pass, whose fingerprints are still to be taken. */
const promised = new Map<Element, { ref: number; time: number }>();

export const promisedRefs = (): number => promised.size;

/** Must run in the task that gave the refs out, so that the page cannot change in between. */
export function takeFingerprints(): void {
  for (const [element, { ref, time }] of promised) enter(ref, element, time);
  promised.clear();
}

function liveNodeOf({ node }: Entry): Element | undefined {
  const element = node.deref();
  return element && isLive(element) ? element : undefined;
}

/** Equal for an element and its redrawn copy, even where the details of a row with a name of its own have changed. */
const redrawKeyOf = ({ tag, marks, href, icon, records }: Fingerprint): string =>
  [
    tag,
    marks,
    href,
    icon,
    ...records.map((record) =>
      record.kind === "landmark" ? "" : textOf(record.naming === "shared" ? record.pieces : nameIn(record, record.pieces)),
    ),
  ].join("\0");

/** The refs of one label whose nodes are gone. */
const orphansOf = perPass((label: string): Map<string, Entry[]> => {
  const orphans = [...(entriesByLabel.get(label) ?? [])].filter((entry) => !liveNodeOf(entry));
  return Map.groupBy(orphans, ({ print }) => redrawKeyOf(print));
});

function moveTo(entry: Entry, copy: Element): void {
  const now = fingerprintOf(copy);
  // The copy has ids of its own, which are the ones to watch from now on.
  Object.assign(entry, { node: new WeakRef(copy), print: { ...entry.print, ids: now.ids }, told: new Set(), checkedAt: 0 });
  follow(copy, entry.print);
  if (!latestEntry.has(copy)) latestEntry.set(copy, entry);
}

/** Gives a new node the ref of the one that it is a copy of, where neither has a twin. */
function inheritRef(element: Element, { client, seesOnlyChanges }: Reader): Entry | undefined {
  const label = nameOf(element);
  if (!entriesByLabel.has(label) || orphansOf(label).size === 0) return undefined;
  const print = fingerprintOf(element);
  const orphans = print.hasTwin ? [] : (orphansOf(label).get(redrawKeyOf(print)) ?? []).slice(-MAX_VERSIONS);
  const fitting = (level: Verdict["level"]): Entry | undefined =>
    orphans.findLast(
      (entry) => !entry.print.hasTwin && !liveNodeOf(entry) && asCopy({ ...entry, client }, element)?.level === level,
    );
  // A look-alike further down might fit exactly what this one fits only by a rule.
  const isAlone = !print.hasLookAlike || print.records.some(({ naming }) => naming === "unique");
  const entry = fitting("exact") ?? (seesOnlyChanges && isAlone ? fitting("stable") : undefined);
  if (entry) moveTo(entry, element);
  return entry;
}

/** The element's ref: the one it has while nothing about it has changed, and otherwise a new one. */
export function refOf(element: Element, reader?: Reader): number {
  const known = latestEntry.get(element) ?? (promised.has(element) ? undefined : inheritRef(element, reader ?? {}));
  if (known && entries.has(known.ref) && stillServes(known, element, reader)) return known.ref;
  const given = promised.get(element);
  if (given) return given.ref;
  if (reader?.time) promised.set(element, { ref: ++lastRef, time: reader.time });
  else enter(++lastRef, element, undefined);
  return lastRef;
}

/** A twin that turns up later rules out recovery just as one that was there from the start. */
const markTwins = perPass((twins: Element[]): void => {
  for (const twin of twins) Object.assign(latestEntry.get(twin)?.print ?? {}, { hasTwin: true });
});

function forget(entry: Entry): void {
  const fellows = entriesByLabel.get(entry.print.label);
  entries.delete(entry.ref);
  if (fellows?.delete(entry) && fellows.size === 0) entriesByLabel.delete(entry.print.label);
}

export function sweep(): void {
  if (entries.size < sweepAt) return;
  const retired = [...entries.values()].filter((entry) => latestEntry.get(liveNodeOf(entry) as Element) !== entry);
  for (const entry of retired.slice(0, -MAX_RETIRED)) forget(entry);
  for (const entry of [...entries.values()].slice(0, -MAX_REFS)) forget(entry);
  sweepAt = entries.size + MAX_RETIRED;
}

/** Whether a live node's row now shows another record than its ref was issued for. */
export function showsAnotherRecord(ref: number, element: Element): boolean {
  const entry = entries.get(ref);
  return !!entry && isLive(element) && showsAnotherRow(entry.print, observe(entry, element, true));
}

export type Lookup = Partial<Pick<Verdict, "rule" | "drift">> &
  (
    | { element: Element; matchLevel: MatchLevel; markTold(): void }
    | { element?: undefined; why: "expired" | "changed" | "gone" | "ambiguous"; print?: Fingerprint; original?: Element }
  );

export function lookUp(ref: number, client?: string): Lookup {
  const entry = entries.get(ref);
  if (!entry) return { why: "expired" };
  const { print, issuedAt } = entry;
  const markTold = (): unknown => entry.told?.add(client);
  const original = liveNodeOf(entry);
  if (original) {
    const { level, ...reason } = compare({ print, issuedAt, client }, original);
    if (level === "exact") foundExact().set(entry, original);
    else entry.checkedAt = 0;
    if (level === "stale") return { why: "changed", print, original, ...reason };
    return { element: original, matchLevel: entry.told && !entry.told.has(client) ? "reidentified" : level, ...reason, markTold };
  }
  const [copy, another] = copiesOf({ print, issuedAt, client });
  if (!copy) return { why: "gone", print };
  if (another || print.hasTwin) return { why: "ambiguous", print };
  moveTo(entry, copy.element);
  return { element: copy.element, matchLevel: "reidentified", rule: copy.verdict.rule, drift: copy.verdict.drift, markTold };
}
