// What an element is known by in a flow. Unlike a ref's fingerprint, it must hold in another document with another layout.
import { isInteractive } from "../aria/clickable.js";
import { nameOf, restingNameOf } from "../aria/names.js";
import { fieldValue } from "../aria/values.js";
import { editorAround, rectOf } from "../dom/layout.js";
import { attr, closest, contains, cut, is, matches, parentOf, squash, tagOf } from "../dom/nodes.js";
import { perPass } from "../dom/pass.js";
import { faceOf } from "../identity/face.js";
import { hasLetters, nameIn, type Piece, type RecordPrint } from "../identity/fingerprint.js";
import { contextOf } from "../identity/identify.js";
import { holderOf, isRowByRole } from "../identity/pieces.js";
import { isRepeated, placeAbove } from "../identity/readers.js";

const MAX_TEXT = 300;
const MAX_CARD_HOPS = 3;
/** A control that is larger than this is a surface, such as an editor or a map, where the very point matters. */
export const MAX_CONTROL_HEIGHT = 100;

export interface NamedRecord {
  kind: RecordPrint["kind"];
  texts: string[];
  /** It says which record the element acts on, so it is recorded even where no other element could be meant. */
  identifies: boolean;
  /** The element acts on this record, so it cannot stand in for one that was in another, or in none. */
  binds: boolean;
}

export interface Traits {
  /** The one to record comes first. */
  names: string[];
  records: NamedRecord[];
  /** Its innermost row, and all that this shows. */
  row?: { element: Element; texts: string[]; sharesName: boolean };
}

const isShown = ({ kind }: Piece): boolean => kind !== "key" && kind !== "address";
const textsOf = (pieces: Piece[]): string[] => pieces.map(({ text }) => text.normalize());
export const plain = (text: string): string => cut(squash(text), MAX_TEXT).normalize();

/** What is drawn on it changes as it is worked on. */
const isDrawing = (element: Element): boolean => tagOf(element) === "svg" && rectOf(element).h > MAX_CONTROL_HEIGHT;

/** An editor's text and line numbers are its content, and no part of its record. */
const isContentOf = (element: Element, piece: Piece): boolean =>
  !!closest(
    holderOf(piece),
    (each) => each === (editorAround(element) ?? element) || (attr(each, "aria-hidden") === "true" && !contains(each, element)),
  );

function namesOf(element: Element, own: RecordPrint | undefined): string[] {
  const label = isDrawing(element) ? plain(attr(element, "aria-label") ?? "") : plain(nameOf(element));
  const resting = matches(element, ":hover") && plain(restingNameOf(element));
  // A row that takes clicks is labelled with all of its text, of which a time or a count is no lasting part.
  const rowName = own && textsOf(nameIn(own, own.pieces).filter(isShown)).join(" ");
  return [
    ...new Set(
      [rowName && ` ${label} `.includes(` ${rowName} `) && rowName, resting && label.includes(resting) && resting].filter(
        Boolean,
      ),
    ),
    label,
  ] as string[];
}

function recordName(element: Element, record: RecordPrint, names: string[]): string[] {
  const isOther = (piece: Piece): boolean => isShown(piece) && !names.includes(piece.text) && !isContentOf(element, piece);
  // The labels of a form's fields say nothing of what the form is about.
  const isLabel = (piece: Piece): boolean => !!closest(holderOf(piece), (each) => is(each, "label"));
  const pieces = /^(form|dialog|box)$/.test(record.kind) ? record.pieces.filter((piece) => !isLabel(piece)) : record.pieces;
  return textsOf(nameIn(record, pieces).filter(isOther));
}

export const traitsOf = perPass((element: Element): Traits => {
  const { records: prints, isField } = contextOf(element);
  const rootOf = ({ hops }: RecordPrint): Element => placeAbove(element, hops)?.root ?? element;
  const own = prints.find(({ kind, hops }) => kind === "row" && hops === 0);
  const names = namesOf(element, own);
  // A nameless part, such as a port of a node in a diagram, belongs to the control that it is in.
  const whole = names[0] ? undefined : closest(parentOf(element), isInteractive);
  const wholeName = whole && !isField && rectOf(whole).h <= MAX_CONTROL_HEIGHT && plain(nameOf(whole));
  const records: NamedRecord[] = wholeName ? [{ kind: "row", texts: [wholeName], identifies: true, binds: true }] : [];
  // With no row, an element is about what its headings say. A field has a label of its own, so only a card's title counts.
  const isTitledBy = (heading: RecordPrint): boolean =>
    !records.some(({ binds }) => binds) &&
    (!isField || (heading.hops <= MAX_CARD_HOPS && !matches(rootOf(heading), "body, main")));
  for (const print of prints) {
    const { kind } = print;
    const isNew = (text: string): boolean => !records.some(({ texts: earlier }) => earlier.includes(text));
    const texts = kind === "landmark" ? [] : recordName(element, print, names).filter(isNew);
    // A plain box round a row that names itself would be named after its first row.
    const isAroundRow = /^(row|outer|box)$/.test(kind) && (!!own || !!wholeName);
    const isList = isRowByRole(rootOf(print)) || (!isAroundRow && (kind !== "outer" || isRepeated(rootOf(print))));
    const identifies = kind === "heading" ? isTitledBy(print) : kind === "form" ? !isField : isList;
    const isBranch = kind === "outer" && (tagOf(rootOf(print)) === "li" || attr(rootOf(print), "role") === "treeitem");
    const isInnermost = /^(row|beside|opener|dialog)$/.test(kind) && !records.some(({ binds }) => binds);
    if (texts.length > 0) records.push({ kind, texts, identifies, binds: identifies && (isBranch || isInnermost) });
  }
  const row = prints.find(({ kind }) => kind === "row");
  const isDetail = (piece: Piece): boolean =>
    /^(text|heading|value)$/.test(piece.kind) && (row === own || !isContentOf(element, piece));
  const details = row?.pieces.filter(isDetail) ?? [];
  return { names, records, row: row && { element: rootOf(row), texts: textsOf(details), sharesName: row.standing === "shared" } };
});

/** A drawing's path is long, and nobody would read it. */
function digest(text: string): string {
  let hash = 0;
  for (const character of text) hash = (Math.imul(hash, 31) + (character.codePointAt(0) as number)) >>> 0;
  return text.length > 60 ? `#${hash.toString(36)}` : text;
}

/** What else can tell an element from one of the same role, name and record. */
export const MARKS = {
  icon: (element: Element): string => (isDrawing(element) ? "" : digest(faceOf(element).icon)),
  id: (element: Element): string => contextOf(element).strongIds[0] ?? "",
  href: (element: Element): string => plain(attr(element, "href") ?? ""),
  value: (element: Element): string => plain(fieldValue(element) ?? ""),
  tag: (element: Element): string => tagOf(element),
};
export const MARK_NAMES = Object.keys(MARKS) as (keyof typeof MARKS)[];

/** Its parent's count too, since a drawn part often has its meaning from its group. */
export const classesOf = (element: Element): string[] =>
  [element, parentOf(element)].flatMap((each) => (each && attr(each, "class")?.split(/\s+/).filter(Boolean)) ?? []);

/** Words that may be a name. A text with a digit in it is more often a time, a price or a count. */
export const isWordy = (text: string): boolean => hasLetters(text) && !/\p{N}/u.test(text);
