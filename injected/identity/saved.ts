// A fingerprint as a flow saves it. It must hold in another document, so it keeps the texts that a person reads, and no
// keys or positions.

import { fitsText, missingInOrder, WILDCARD } from "../../lib/pattern.js";
import type { Locator } from "../../rpc/flow.js";
import { isInteractive } from "../aria/clickable.js";
import { fieldValue } from "../aria/values.js";
import { editorAround, rectOf } from "../dom/layout.js";
import { attr, closest, contains, cut, is, matches, parentOf, squash, tagOf } from "../dom/nodes.js";
import { perPass } from "../dom/pass.js";
import { redacted } from "../secrets/redaction.js";
import { observe } from "./compare.js";
import { countedIn, type Fingerprint, isPane, isRow, type Piece, type RecordPrint } from "./fingerprint.js";
import { type Verdict, verdictOn } from "./judge.js";
import { appearanceOf, fingerprintOf } from "./read/element.js";
import { holderOf } from "./read/pieces.js";
import { rootOf } from "./read/record-text.js";
import { isInOtherRows, nearestRow } from "./read/records.js";
import type { Change } from "./rules/change.js";

const MAX_TEXT = 300;
/** A control that is larger than this is a surface, such as an editor or a map, where the very point matters. */
export const MAX_CONTROL_HEIGHT = 100;

export interface Description {
  print: Fingerprint;
  /** The labels that it goes by. The one to record comes first. */
  names: string[];
  records: { record: RecordPrint; name: Piece[]; details: Piece[] }[];
  /** Of all the records, in order. */
  texts: string[];
}

export const plain = (text: string): string => cut(squash(redacted(text)), MAX_TEXT).normalize();
const textsOf = (pieces: Piece[]): string[] => pieces.map(({ text }) => plain(text));

/** A diagram's name is all the text that is drawn on it, which changes as it is worked on. */
const isDrawing = (element: Element): boolean => tagOf(element) === "svg" && rectOf(element).h > MAX_CONTROL_HEIGHT;

function namesOf(element: Element, print: Fingerprint): string[] {
  const label = plain(isDrawing(element) ? (attr(element, "aria-label") ?? "") : print.label);
  // A row that takes clicks is labelled with all of its text. It goes by its name, and the rest are its details.
  const own = print.records.find((record) => isRow(record) && record.hops === 0);
  const rowName = own && countedIn(print, own, own.pieces).name.flatMap(({ kind, text }) => (kind === "key" ? [] : plain(text)));
  return [rowName?.join(" "), plain(print.restingLabel ?? "")]
    .flatMap((name) => (name && ` ${label} `.includes(` ${name} `) ? name : []))
    .concat(label);
}

/** Whether a piece is a text that says something of the record that the element acts on. */
function isAbout(element: Element, record: RecordPrint, piece: Piece): boolean {
  const holder = holderOf(piece);
  if (!holder || /^(key|address)$/.test(piece.kind) || (piece.kind === "control" && is(holder, "img"))) return false;
  if (!/[\p{L}\p{N}\p{So}\p{Sc}]/u.test(piece.text)) return false;
  // A box round a list would be named after the list's first row.
  if (record.kind === "outer" && !contains(nearestRow(holder) ?? element, element)) return false;
  // An editor's own text and line numbers, and the labels of a form's fields, are the same for every record.
  const isOther = (each: Element): boolean =>
    (record.hops > 0 && each === (editorAround(element) ?? element)) ||
    (isPane(record) && is(each, "label") && piece.kind !== "value") ||
    (attr(each, "aria-hidden") === "true" && !contains(each, element));
  return !closest(holder, isOther);
}

export const descriptionOf = perPass((element: Element): Description => {
  const print = fingerprintOf(element);
  const names = namesOf(element, print);
  const taken = new Set(names);
  const records = print.records.flatMap((record) => {
    if (record.kind === "landmark") return [];
    const { name, details } = countedIn(print, record, record.pieces);
    const isNew = (piece: Piece): boolean => !taken.has(plain(piece.text)) && isAbout(element, record, piece);
    const described = { record, name: name.filter(isNew), details: print.isField && isPane(record) ? [] : details.filter(isNew) };
    // A card's heading is also the heading above its button, and is kept once.
    for (const { text } of [...described.name, ...described.details]) taken.add(plain(text));
    return described;
  });
  // A nameless part, such as a port of a node in a diagram, belongs to the control that it is in.
  const whole = names[0] || print.isField ? undefined : closest(parentOf(element), isInteractive);
  const text = whole && rectOf(whole).h <= MAX_CONTROL_HEIGHT && plain(appearanceOf(whole).label);
  if (text) records.unshift({ record: { kind: "row", hops: 0, pieces: [] }, name: [{ text, kind: "text" }], details: [] });
  return { print, names, records, texts: textsOf(records.flatMap(({ name, details }) => [...name, ...details])) };
});

/** In a table, from 1. */
export const columnOf = (piece: Piece): number | undefined =>
  (holderOf(piece)?.closest<HTMLTableCellElement>("td, th")?.cellIndex ?? -1) + 1 || undefined;

/** An icon's path is long and unreadable, so a flow keeps its hash. */
function digest(text: string): string {
  let hash = 0;
  for (const character of text) hash = (Math.imul(hash, 31) + (character.codePointAt(0) as number)) >>> 0;
  return text.length > 60 ? `#${hash.toString(36)}` : text;
}

/** What else can tell an element from one of the same role, name and record. */
export const MARKS = {
  icon: (element: Element): string => (isDrawing(element) ? "" : digest(appearanceOf(element).icon)),
  // Blank rows of a form differ only in their fields' names, such as line-0-sum, which the server goes by too.
  id: (element: Element): string =>
    descriptionOf(element).print.strongIds[0] ??
    (matches(element, "input[name], select[name], textarea[name]") ? `name=${attr(element, "name")}` : ""),
  href: (element: Element): string => plain(attr(element, "href") ?? ""),
  value: (element: Element): string => plain(fieldValue(element) ?? ""),
  tag: (element: Element): string => tagOf(element),
};
export const MARK_NAMES = Object.keys(MARKS) as (keyof typeof MARKS)[];

/** With its parent's classes, since a shape in a diagram often has none of its own. */
export const classesOf = (element: Element): string[] =>
  [element, parentOf(element)].flatMap((each) => (each && attr(each, "class")?.split(/\s+/).filter(Boolean)) ?? []);

/**
 * A piece that may fit a saved text, but is never saved or missed itself: hidden text, which may show on hover, or a button
 * that other rows have too.
 */
export function isIncidental(element: Element, record: RecordPrint, piece: Piece): boolean {
  const root = rootOf(element, record);
  if (piece.kind === "control" && isRow(record) && isInOtherRows(root, piece.text)) return true;
  return holderOf(piece)?.checkVisibility() === false && root.checkVisibility();
}

/** The texts that the element's records have and the saved ones did not. A hand-written target lists only some, and has no `shows`. */
export function gainsOver({ record: saved = [], details = [], shows }: Locator, element: Element): Change[] {
  const { records } = descriptionOf(element);
  const isSaved = ({ text }: Piece): boolean =>
    [...saved, ...details, ...(shows ?? [])].some((each) => fitsText(each, plain(text)));
  const innermost = records.find(({ name, record }) => name.length > 0 && /^(row|beside|opener|dialog)$/.test(record.kind));
  return records.flatMap((each) => {
    const { name, record } = each;
    const pieces = [...name, ...each.details];
    // As for a ref, a new heading further out is no change, unless the element was under none.
    const isFurtherOut = /^(heading|outer)$/.test(record.kind) && saved.length > 0;
    // Even with no `shows`, an element in one row or dialog never stands in for one that was in another, or in none.
    const isOther = (each === innermost || (record.kind === "outer" && !isFurtherOut && !innermost)) && !pieces.some(isSaved);
    return (shows ? (isFurtherOut ? [] : pieces) : isOther ? name : [])
      .filter((piece) => !isSaved(piece) && !isIncidental(element, record, piece))
      .map((piece) => ({ kind: piece.kind, from: "", to: piece.text, record, inName: name.includes(piece) }));
  });
}

/** The judge's verdict on an element, as if it were a redrawn copy of the recorded one whose history is not known. */
export function judgeSaved(saved: Locator, element: Element): Verdict {
  const { print, names, records, texts } = descriptionOf(element);
  const lacking = (wanted: string[] = [], found = texts): string[] =>
    wanted.filter((each) => !found.some((text) => fitsText(each, redacted(text))));
  const marks = MARK_NAMES.flatMap((mark) => (saved[mark] === undefined ? [] : lacking([saved[mark]], [MARKS[mark](element)])));
  const textsIn = (column: string): string[] =>
    textsOf(records.flatMap(({ name, details }) => [...name, ...details]).filter((piece) => columnOf(piece) === Number(column)));
  // No rule excuses a recorded text that is missing: a ref can tell a tick from another record only by having watched the page.
  const lost = {
    sameLabel: [...lacking([saved.name], names), ...marks, ...lacking(saved.classes, classesOf(element))],
    sameName: missingInOrder(saved.record ?? [], textsOf(records.flatMap(({ name }) => name))),
    sameDetails: [
      ...Object.entries(saved.columns ?? {}).flatMap(([column, text]) => lacking([text], textsIn(column))),
      ...lacking(saved.details),
      ...missingInOrder(saved.shows?.filter((text) => text !== WILDCARD) ?? [], texts),
    ],
  };
  const rule = (["sameLabel", "sameName", "sameDetails"] as const).find((each) => lost[each].length > 0);
  if (rule) return { level: "stale", rule, drift: { from: lost[rule].join(" "), to: "" } };
  const now = observe({ print, issuedAt: performance.now() }, element, false);
  return verdictOn({ was: print, now: { ...now, keyOf: () => undefined }, changes: gainsOver(saved, element) });
}
