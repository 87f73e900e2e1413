// What an element is known by in a flow. Unlike a ref's fingerprint, it must hold in another document with another layout.
import { nameOf, restingNameOf } from "../aria/names.js";
import { fieldValue } from "../aria/states.js";
import { attr, closest, contains, cut, is, matches, squash, tagOf } from "../dom/nodes.js";
import { perPass } from "../dom/pass.js";
import { faceOf } from "../identity/face.js";
import { nameIn, type Piece, type RecordPrint } from "../identity/fingerprint.js";
import { contextOf } from "../identity/identify.js";
import { holderOf, isRowByRole } from "../identity/pieces.js";
import { isRepeated, placeAbove } from "../identity/readers.js";

const MAX_TEXT = 300;

export interface NamedRecord {
  kind: RecordPrint["kind"];
  texts: string[];
  /** It says which record the element acts on, so it is recorded even where no other element could be meant. */
  identifies: boolean;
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

function namesOf(element: Element, own: RecordPrint | undefined): string[] {
  const label = plain(nameOf(element));
  const resting = matches(element, ":hover") && plain(restingNameOf(element));
  // A row that takes clicks is labelled with all of its text, of which a time or a count is no lasting part.
  const rowName = own && textsOf(nameIn(own, own.pieces).filter(isShown)).join(" ");
  return [...new Set([rowName && label.includes(rowName) && rowName, resting].filter(Boolean)), label] as string[];
}

function recordName(element: Element, record: RecordPrint, names: string[]): string[] {
  const isOther = (piece: Piece): boolean => {
    const holder = holderOf(piece);
    return isShown(piece) && !names.includes(piece.text) && !(holder && contains(element, holder));
  };
  // The labels of a form's fields say nothing of what the form is about.
  const isLabel = (piece: Piece): boolean => !!closest(holderOf(piece), (each) => is(each, "label"));
  const pieces = /^(form|dialog|box)$/.test(record.kind) ? record.pieces.filter((piece) => !isLabel(piece)) : record.pieces;
  return textsOf(nameIn(record, pieces).filter(isOther));
}

export const traitsOf = perPass((element: Element): Traits => {
  const { records: prints, isField } = contextOf(element);
  const rootOf = ({ hops }: RecordPrint): Element => placeAbove(element, hops)?.root ?? element;
  const names = namesOf(
    element,
    prints.find(({ kind, hops }) => kind === "row" && hops === 0),
  );
  const records: NamedRecord[] = [];
  for (const print of prints) {
    const { kind } = print;
    const texts = kind === "landmark" ? [] : recordName(element, print, names);
    const isList = kind !== "outer" || isRowByRole(rootOf(print)) || isRepeated(rootOf(print));
    const identifies = kind === "heading" ? !isField && records.length === 0 : kind === "form" ? !isField : isList;
    if (texts.length > 0) records.push({ kind, texts: kind === "heading" ? texts.slice(-1) : texts, identifies });
  }
  const row = prints.find(({ kind }) => kind === "row");
  const details = row?.pieces.filter(({ kind }) => kind === "text" || kind === "heading" || kind === "value") ?? [];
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
  icon: (element: Element): string => digest(faceOf(element).icon),
  id: (element: Element): string => contextOf(element).strongIds[0] ?? "",
  href: (element: Element): string => plain(attr(element, "href") ?? ""),
  value: (element: Element): string => plain(fieldValue(element) ?? ""),
  tag: (element: Element): string => tagOf(element),
};
export const MARK_NAMES = Object.keys(MARKS) as (keyof typeof MARKS)[];

export const classesOf = (element: Element): string[] => attr(element, "class")?.split(/\s+/).filter(Boolean) ?? [];
