// Whether a ref still means what its holder saw. Unchanged is exact, a change that a rule here explains is stable, and
// any other change is stale. docs/identity.md gives the reason for each rule.
import type { Drift } from "../../rpc/shapes.js";
import { type Face, type Fingerprint, leadsSomewhere, nameIn, type Piece, type RecordPrint, textOf } from "./fingerprint.js";
import { isBracketedCount, isCounter, isTick, numbersIn, onlyNumbersDiffer } from "./numbers.js";

/** A change that came with an action of the client that is asking: on this very element, an edit, or another click. */
export interface OwnChange<T> {
  by: "itself" | "edit" | "click";
  before: T;
  after: T;
}

/** The element as it is now, and what is known of how it came to differ. The functions are asked only on a change. */
export interface Sighting extends Face {
  ids: string[];
  route: string;
  language: string | null;
  /** The node that the ref was issued for, and not a redrawn copy. */
  isSameNode: boolean;
  /** Undefined where that ancestor is missing. */
  read(record: RecordPrint): Piece[] | undefined;
  sharesName(row: RecordPrint): boolean;
  hasNumberedRival(): boolean;
  ownFaceChanges(): OwnChange<Face>[];
  ownChanges(record: RecordPrint): OwnChange<Piece[]>[];
  /** Whether the text has changed as a clock does, or during some action since the ref was issued. */
  causeOf(piece: Piece): "clock" | "input" | undefined;
}

export type Verdict = { level: "exact"; drift?: undefined } | { level: "stable" | "stale"; drift: Drift };

const MAX_DRIFT = 200;

export const isSameFace = (a: Face, b: Face): boolean => a.label === b.label && a.icon === b.icon && a.href === b.href;
const isRow = (record: RecordPrint): boolean => record.kind === "row";
const hasStrongId = (was: Fingerprint, now: Sighting): boolean => was.strongIds.some((id) => now.ids.includes(id));

function faceIsExplained(was: Fingerprint, now: Sighting): boolean {
  let known: Face = was;
  for (const { before, after } of was.hasLookAlike && !was.records.some(isRow) ? [] : now.ownFaceChanges())
    if (isSameFace(before, known)) known = after;
  if (isSameFace(known, now)) return true;
  const hasId = hasStrongId(was, now);
  if (known.href === now.href && known.label !== now.label && isCounter(known.label, now.label, hasId))
    return hasId || !(was.hasNumberedRival || now.hasNumberedRival());
  if (!now.isSameNode) return false;
  // An id says which button it is, but not that "Pay $10" and "Pay $9,000" do the same.
  if (hasId)
    return numbersIn(known.label) === "" || numbersIn(now.label) === "" || numbersIn(known.label) === numbersIn(now.label);
  return known.href === now.href && leadsSomewhere(now.href) && was.records.length === 0;
}

function isSubsequence(part: Piece[], whole: Piece[], fits: (inPart: Piece, inWhole: Piece) => boolean): boolean {
  let found = 0;
  for (const piece of whole) if (found < part.length && fits(part[found] as Piece, piece)) found++;
  return found === part.length;
}

/** One record of one element, then and now. */
class Comparison {
  constructor(
    private readonly print: Fingerprint,
    private readonly record: RecordPrint,
    private readonly now: Sighting,
  ) {}

  /** A field's value, or a link's address, counts only where nothing else tells the record from another. */
  counted(pieces: Piece[]): Piece[] {
    const { print, record, now } = this;
    const name = nameIn(record, pieces);
    const valueCounts = (piece: Piece): boolean =>
      record.kind === "landmark" ||
      record.standing === "shared" ||
      (name.includes(piece) && (print.hasLookAlike || !print.isField));
    // The element's own label is a part of its record's text, and has rules of its own.
    const isOwnLabel = ({ text }: Piece): boolean =>
      record.hops > 0 && print.label !== now.label && (print.label.includes(text) || now.label.includes(text));
    return pieces.filter((piece) =>
      piece.kind === "value" || piece.kind === "address" ? valueCounts(piece) : !isOwnLabel(piece),
    );
  }

  #split(all: Piece[]): { name: Piece[]; details: Piece[] } {
    const name = nameIn(this.record, all);
    const pieces = this.counted(all);
    return {
      name: pieces.filter((piece) => name.includes(piece)),
      details: pieces.filter((piece) => !name.includes(piece)),
    };
  }

  #isClock = (was: Piece, now: Piece): boolean => onlyNumbersDiffer(was.text, now.text) && this.now.causeOf(now) === "clock";

  hasSameName(was: Piece[], now: Piece[]): boolean {
    const [before, after] = [this.#split(was).name, this.#split(now).name];
    const fits = (a: Piece, b: Piece): boolean =>
      a.text === b.text ||
      (!isRow(this.record) && ((a.kind === "heading" && isBracketedCount(a.text, b.text)) || this.#isClock(a, b)));
    // A form or box with no text may gain a message. A row with no name says nothing of which record it will show.
    if (before.length === 0 && /^(form|box)$/.test(this.record.kind)) return true;
    return before.length === after.length && isSubsequence(before, after, fits);
  }

  #rowDetailsFit(was: Piece[], now: Piece[]): boolean {
    const { record, now: sighting } = this;
    const keys = record.pieces.filter((piece) => piece.kind === "key");
    // A short key may be only the row's position.
    const isKeyed = keys.some(({ text }) => text.length > 3);
    const isUnique = record.standing !== "shared" && !sighting.sharesName(record);
    if (isKeyed || (keys.length > 0 && isUnique)) return true;
    const same = (a: Piece, b: Piece): boolean => a.text === b.text;
    const fits = (a: Piece, b: Piece): boolean =>
      same(a, b) || (isUnique && isTick(a.text, b.text, record.standing === "unique") && sighting.causeOf(b) !== "input");
    const [[controls, texts], [controlsNow, textsNow]] = [was, now].map((pieces) => [
      pieces.filter((piece) => piece.kind === "control"),
      pieces.filter((piece) => piece.kind !== "control"),
    ]) as [[Piece[], Piece[]], [Piece[], Piece[]]];
    const mayGainText = isUnique && sighting.isSameNode;
    // Buttons come and go with the pointer.
    const controlsFit = isSubsequence(controls, controlsNow, fits) || isSubsequence(controlsNow, controls, same);
    return controlsFit && (mayGainText || texts.length === textsNow.length) && isSubsequence(texts, textsNow, fits);
  }

  /** Whether the page could have gone from one text to the other by itself, and still show the same record. */
  explains(was: Piece[], now: Piece[]): boolean {
    if (!this.hasSameName(was, now)) return false;
    const [before, after] = [this.#split(was).details, this.#split(now).details];
    const { kind } = this.record;
    if (kind === "outer" || textOf(before) === textOf(after)) return true;
    if (kind === "row") return this.#rowDetailsFit(before, after);
    // Typing in a field commits to nothing, so the messages round it may come and go.
    if (this.print.isField) return true;
    const fits = (a: Piece, b: Piece): boolean => a.text === b.text || this.#isClock(a, b);
    if (before.length === after.length) return isSubsequence(before, after, fits);
    if (kind === "dialog" || !this.now.isSameNode) return false;
    return isSubsequence(before, after, fits) || isSubsequence(after, before, (b, a) => fits(a, b));
  }

  /** A click that removes a row moves the next one up into its nodes, so no action explains a change in a row's name. */
  #mayCause({ by, before, after }: OwnChange<Piece[]>): boolean {
    const { kind, standing } = this.record;
    if (kind === "row") {
      const numbersOnly = (): boolean =>
        isSubsequence(before, after, (a, b) => a.text === b.text || isTick(a.text, b.text, false));
      return this.hasSameName(before, after) && (standing !== "shared" || (by === "edit" && numbersOnly()));
    }
    if (/^(beside|column|month|opener)$/.test(kind)) return false;
    if (by === "click") return /^(form|dialog|box)$/.test(kind) && this.hasSameName(before, after);
    return by === "edit" || !this.print.hasLookAlike;
  }

  isExplained(pieces: Piece[]): boolean {
    let known = this.record.pieces;
    if (this.explains(known, pieces)) return true;
    for (const change of this.now.ownChanges(this.record))
      if (this.#mayCause(change) && this.explains(known, change.before)) known = change.after;
    return this.explains(known, pieces);
  }
}

/** What differs between two texts, without what they start and end with. */
function driftBetween(was: Piece[], now: Piece[]): Drift {
  const [from, to] = [was, now].map((pieces) => pieces.map((piece) => piece.text)) as [string[], string[]];
  while (from.length > 0 && from[0] === to[0]) for (const texts of [from, to]) texts.shift();
  while (from.length > 0 && from.at(-1) === to.at(-1)) for (const texts of [from, to]) texts.pop();
  return { from: from.join(" ").slice(0, MAX_DRIFT), to: to.join(" ").slice(0, MAX_DRIFT) };
}

function faceDrift(was: Face, now: Face): Drift {
  const part = was.label !== now.label ? "label" : was.href !== now.href ? "href" : "icon";
  return { from: (was[part] ?? "").slice(0, MAX_DRIFT), to: (now[part] ?? "").slice(0, MAX_DRIFT) };
}

export function judge(was: Fingerprint, now: Sighting): Verdict {
  // In another language every text differs, and none of them means another record.
  const isTranslated = was.language !== now.language && hasStrongId(was, now) && !was.records.some(isRow);
  let drift: Drift | undefined;
  for (const record of was.records) {
    if (record.kind === "landmark" && was.route === now.route) continue;
    const pieces = now.read(record);
    if (pieces === record.pieces) continue;
    const comparison = new Comparison(was, record, now);
    const shown = (all: Piece[]): Piece[] => comparison.counted(record.kind === "outer" ? nameIn(record, all) : all);
    const [before, after] = [shown(record.pieces), shown(pieces ?? [])];
    if (pieces && textOf(before) === textOf(after)) continue;
    const change = driftBetween(before, after);
    if (!pieces || !(isTranslated || comparison.isExplained(pieces))) return { level: "stale", drift: change };
    drift ??= change;
  }
  if (!isSameFace(was, now)) {
    // A row that takes clicks is labelled by its own text, which has just been judged.
    const isOwnRow = drift && was.records[0]?.hops === 0 && isRow(was.records[0]) && was.href === now.href;
    return { level: isOwnRow || isTranslated || faceIsExplained(was, now) ? "stable" : "stale", drift: faceDrift(was, now) };
  }
  const lostId = now.isSameNode ? was.ids.find((id) => !now.ids.includes(id)) : undefined;
  // Among look-alikes, an id such as delete-17 may be all that says which record it is.
  if (lostId) return { level: was.hasLookAlike ? "stale" : "stable", drift: { from: lostId, to: now.ids.join(" ") } };
  if (was.route !== now.route && was.records.some((record) => record.kind === "landmark"))
    drift ??= { from: was.route.slice(0, MAX_DRIFT), to: now.route.slice(0, MAX_DRIFT) };
  return drift ? { level: "stable", drift } : { level: "exact" };
}

export const canBeRecycled = (record: RecordPrint): boolean => isRow(record) || record.kind === "beside";

/** Whether the node's row has come to show another record, whatever else changed with the action on it. */
export function showsAnotherRow(was: Fingerprint, now: Sighting): boolean {
  return was.records.some((record) => {
    if (!canBeRecycled(record)) return false;
    const [pieces = [], comparison] = [now.read(record), new Comparison(was, record, now)];
    return !(record.standing === "shared"
      ? comparison.explains(record.pieces, pieces)
      : comparison.hasSameName(record.pieces, pieces));
  });
}
