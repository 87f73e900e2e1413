// The one judge of "the same element", for refs and replays. Unchanged is exact, a change that a rule explains is stable,
// and any other change is stale. docs/identity.md gives the reason for each rule.
import type { Drift, IdentityRule } from "../../rpc/shapes.js";
import { countedIn, type Fingerprint, isRow, type Piece, type RecordPrint } from "./fingerprint.js";
import { applicationSaysSo } from "./rules/application-says-so.js";
import type { Change, Evidence, Observation } from "./rules/change.js";
import { numberTicked } from "./rules/number-ticked.js";
import { masked } from "./rules/numbers.js";
import { ownDoing } from "./rules/own-doing.js";
import { newRouteProvesNothing, translation } from "./rules/page-changed.js";
import { textCameOrWent } from "./rules/text-came-or-went.js";

const RULES = { translation, newRouteProvesNothing, applicationSaysSo, numberTicked, textCameOrWent, ownDoing };
const RULE_NAMES = Object.keys(RULES) as (keyof typeof RULES)[];
const MAX_DRIFT = 200;

/** `rule` is the one that explained the change, or for a stale verdict the one that was broken. */
export type Verdict =
  { level: "exact"; rule?: undefined; drift?: undefined } | { level: "stable" | "stale"; rule: IdentityRule; drift: Drift };

/** The pieces that only one side has. Texts that only swapped places count too: "From Ann, to Bo" is not "From Bo, to Ann". */
function unmatched(was: Piece[], now: Piece[]): [Piece[], Piece[]] {
  const keptIn = (pieces: Piece[], others: Piece[]): Piece[] => {
    const left = others.map(({ text }) => text);
    return pieces.filter(({ text }) => left.includes(text) && left.splice(left.indexOf(text), 1));
  };
  const [before, after] = [keptIn(was, now), keptIn(now, was)];
  const inPlace = (kept: Piece[]): Piece[] => kept.filter((_, index) => before[index]?.text === after[index]?.text);
  const [same, sameNow] = [inPlace(before), inPlace(after)];
  return [was.filter((piece) => !same.includes(piece)), now.filter((piece) => !sameNow.includes(piece))];
}

/** Pairs each text that went with the one that replaced it: first one that differs only in its numbers, then any of its sort. */
function pairs(was: Piece[], now: Piece[]): [Piece | undefined, Piece | undefined][] {
  const [lost, gained] = unmatched(was, now);
  const take = (fits: (piece: Piece) => boolean): Piece | undefined =>
    gained.some(fits) ? gained.splice(gained.findIndex(fits), 1)[0] : undefined;
  const ticked = lost.map((piece) => take(({ text }) => masked(text) === masked(piece.text)));
  const partners = lost.map(
    (piece, index) => ticked[index] ?? take(({ kind }) => (kind === "control") === (piece.kind === "control")),
  );
  return [
    ...lost.map((piece, index): [Piece, Piece | undefined] => [piece, partners[index]]),
    ...gained.map((piece): [undefined, Piece] => [undefined, piece]),
  ];
}

function recordChanges(was: Fingerprint, now: Observation, record: RecordPrint): Change[] {
  if (record.kind === "landmark" && was.route === now.route) return [];
  const pieces = now.read(record);
  if (pieces === record.pieces) return [];
  if (!pieces) return [{ kind: "text", from: record.pieces[0]?.text ?? record.kind, to: "", record, inName: true }];
  const [before, after] = [countedIn(was, record, record.pieces), countedIn(was, record, pieces)];
  // The element's own label is a part of its record's text, and is judged once, as its label.
  const isOther = ({ text }: Piece): boolean =>
    record.hops === 0 || was.label === now.label || !(was.label.includes(text) || now.label.includes(text));
  return (["name", "details"] as const).flatMap((part) =>
    pairs(before[part].filter(isOther), after[part].filter(isOther)).map(([from, to]) => ({
      kind: ((from ?? to) as Piece).kind,
      from: from?.text ?? "",
      to: to?.text ?? "",
      record,
      inName: part === "name",
      cause: to && now.causeOf(to),
    })),
  );
}

function changesBetween(was: Fingerprint, now: Observation): Change[] {
  const changes = was.records.flatMap((record) => recordChanges(was, now, record));
  // A row that takes clicks is labelled by its own text, which is among the changes already.
  const isOwnRow = changes.some(({ record }) => record?.hops === 0 && isRow(record));
  for (const kind of isOwnRow ? (["href"] as const) : (["label", "href", "icon"] as const))
    if (was[kind] !== now[kind]) changes.push({ kind, from: was[kind] ?? "", to: now[kind] ?? "" });
  const lostId = now.isSameNode && was.ids.find((id) => !now.ids.includes(id));
  if (lostId && changes.every(({ record }) => record)) changes.push({ kind: "id", from: lostId, to: now.ids.join(" ") });
  if (was.route !== now.route && was.records.some(({ kind }) => kind === "landmark"))
    changes.push({ kind: "route", from: was.route, to: now.route });
  return changes;
}

/** All that changed where this change is: in its record, or else just itself. */
function driftAt(change: Change, changes: Change[]): Drift {
  const all = change.record ? changes.filter(({ record }) => record === change.record) : [change];
  const joined = (side: "from" | "to"): string =>
    all
      .flatMap((each) => each[side] || [])
      .join(" ")
      .slice(0, MAX_DRIFT);
  return { from: joined("from"), to: joined("to") };
}

export function verdictOn(evidence: Evidence): Verdict {
  let verdict: Verdict = { level: "exact" };
  for (const change of evidence.changes) {
    const rule = RULE_NAMES.find((name) => RULES[name](change, evidence));
    const broken = change.record ? (change.inName ? "sameName" : "sameDetails") : "sameLabel";
    if (!rule) return { level: "stale", rule: broken, drift: driftAt(change, evidence.changes) };
    if (!verdict.rule || change.kind === "label") verdict = { level: "stable", rule, drift: driftAt(change, evidence.changes) };
  }
  return verdict;
}

export const judge = (was: Fingerprint, now: Observation): Verdict => verdictOn({ was, now, changes: changesBetween(was, now) });

/** Whether the node's row has come to show another record. A click may change the rest of its own row, so that is let be. */
export function showsAnotherRow(was: Fingerprint, now: Observation): boolean {
  const changes = was.records.flatMap((record) =>
    isRow(record) || record.kind === "beside" ? recordChanges(was, now, record) : [],
  );
  return (
    verdictOn({ was, now, changes: changes.filter(({ inName, record }) => inName || record?.naming === "shared") }).level ===
    "stale"
  );
}
