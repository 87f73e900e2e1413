// Whether an element's records show the words of a `find` target.
import { hasWholeWords } from "../../lib/words.js";
import { displayOf, rectOf } from "../dom/layout.js";
import { attr, childrenOf, closest, contains, fold, is, parentOf, squash, tagOf, textContentOf } from "../dom/nodes.js";
import { perPass } from "../dom/pass.js";
import { sightOf } from "../sight/sight.js";
import { isRow, type Piece, type RecordPrint } from "./fingerprint.js";
import { holderOf, runsOn } from "./read/pieces.js";
import { ancestorOf, nameOfRow, readRow, rootOf } from "./read/record-text.js";
import { descriptionOf, plain } from "./saved.js";

function isRead(piece: Piece): boolean {
  const holder = holderOf(piece);
  return !/^(key|address)$/.test(piece.kind) && (!holder || sightOf(holder) !== "unseen") && holder?.checkVisibility() !== false;
}

/** Whether the markup alone parts two pieces, as where a search has marked the start of a word. */
function areOneWord(left: Piece, right: Piece): boolean {
  const [from, to] = [holderOf(left), holderOf(right)];
  if (!from || !to || !runsOn(left, right) || is(to, "img")) return false;
  const parts = (element: Element): boolean => {
    const { marginLeft, marginRight } = getComputedStyle(element);
    return (
      !/^(inline|contents)$/.test(displayOf(element)) || [marginLeft, marginRight].some((each) => Number.parseFloat(each) > 0)
    );
  };
  return closest(from, parts) === closest(to, parts);
}

/** The words that hold a wanted piece, as a person reads them. */
function textOf(pieces: Piece[], isWanted: (piece: Piece) => boolean = () => true): string {
  const words: Piece[][] = [];
  for (const piece of pieces.filter(isRead)) {
    const last = words.at(-1);
    if (last && areOneWord(last.at(-1) as Piece, piece)) last.push(piece);
    else words.push([piece]);
  }
  return fold(words.flatMap((word) => (word.some(isWanted) ? word.map(({ text }) => text).join("") : [])).join(" "));
}

/** A card with no button is built unlike its neighbours, so its heading passes for a title bar over them. */
function isOtherCards(element: Element, record: RecordPrint, piece: Piece): boolean {
  const [ancestor, heading] = [ancestorOf(element, record.hops), holderOf(piece)];
  if (!/^(heading|title)$/.test(record.kind) || !ancestor || !heading) return false;
  const box = closest(heading, (each) => parentOf(each) === ancestor.root);
  const buildOf = (each: Element): string => `${tagOf(each)}.${attr(each, "class")?.split(" ", 1) ?? ""}`;
  return !!box && buildOf(box) === buildOf(ancestor.child) && squash(textContentOf(box)) !== squash(textContentOf(heading));
}

/** In a flat list, the texts of an entry that has no button run on into the next one's. Only the nearest, and those on its line, are sure. */
function belongsToOtherEntry(element: Element, { kind, pieces, span: [before] = [0, 0] }: RecordPrint, piece: Piece): boolean {
  if (kind !== "beside" || piece === pieces[before - 1] || piece === pieces[before]) return false;
  const holder = holderOf(piece);
  if (!holder || contains(holder, element)) return true;
  const [own, other] = [rectOf(element), rectOf(holder)];
  return other.y >= own.y + own.h || own.y >= other.y + other.h;
}

const rankOf = (piece: Piece): number => Number(/^h([1-6])$/.exec(tagOf(holderOf(piece) ?? document.documentElement))?.[1]);

/** A heading ends at the next one of its rank, even where that stands in a box further in. */
const hasEnded = (element: Element, record: RecordPrint, piece: Piece): boolean =>
  record.kind === "heading" &&
  descriptionOf(element).print.records.some(
    ({ kind, hops, pieces }) => kind === "heading" && hops < record.hops && pieces.some((each) => rankOf(each) <= rankOf(piece)),
  );

const recordTextsOf = perPass((element: Element): { record: RecordPrint; text: string }[] => {
  const { records, names } = descriptionOf(element);
  return records.map(({ record, name, details }) => {
    const counted = [...name, ...details].filter(
      (piece) => ![isOtherCards, belongsToOtherEntry, hasEnded].some((rule) => rule(element, record, piece)),
    );
    // A description leaves out what repeats the element's own name, as the text of a row's link does.
    const isWanted = (piece: Piece): boolean => counted.includes(piece) || (isRow(record) && names.includes(plain(piece.text)));
    return { record, text: textOf(record.pieces.length > 0 ? record.pieces : counted, isWanted) };
  });
});

/** Whether each text stands as whole words in one of the element's records, where a person can read it. */
export const isInRecordsWith = (element: Element, wanted: string[]): boolean =>
  wanted.every((words) => recordTextsOf(element).some(({ text }) => hasWholeWords(text, fold(words))));

/**
 * A text that stands only further out, as in the heading "Results for INV-10", and that seems to mean another row than the
 * element's: a row beside it shows the text, or its own shows a longer word, such as INV-104.
 */
export function wordsOfAnotherRow(element: Element, wanted: string[]): string | undefined {
  const own = recordTextsOf(element).find(({ record }) => isRow(record));
  if (!own) return undefined;
  const row = rootOf(element, own.record);
  // The row that heads a group is about the rows below it.
  const headings = recordTextsOf(element).flatMap(({ record }) => (record.kind === "heading" ? record.pieces.map(holderOf) : []));
  const others = [...childrenOf(parentOf(row) ?? row)].filter(
    (each) => each !== row && tagOf(each) === tagOf(row) && !headings.some((heading) => heading && contains(each, heading)),
  );
  const isInOther = (words: string): boolean => others.some((other) => hasWholeWords(textOf(readRow(other)), words));
  const outside = wanted.filter((words) => !hasWholeWords(own.text, fold(words)));
  if (outside.length === 0) return undefined;
  // Where another text names the row, a word that its neighbours also show is no sign of a mistake.
  const name = textOf(own.record.pieces, (piece) => nameOfRow(row).includes(piece));
  const isPicked = wanted.some((words) => hasWholeWords(name, fold(words)));
  return isPicked ? undefined : outside.find((words) => own.text.includes(fold(words)) || isInOther(fold(words)));
}
