// How each kind of record is read from its ancestor.
import { roleOf } from "../../aria/roles.js";
import {
  attr,
  byTag,
  childrenOf,
  closest,
  is,
  isElement,
  isText,
  matches,
  nextElementOf,
  nextSiblingOf,
  parentOf,
  previousElementOf,
  previousSiblingOf,
  referencedBy,
  squash,
  tagOf,
  textContentOf,
  within,
} from "../../dom/nodes.js";
import { perPass } from "../../dom/pass.js";
import { everywhere } from "../../dom/query.js";
import { hasLetters, nameIn, type Piece, type RecordKind, type RecordPrint } from "../fingerprint.js";
import { holdsValue, valueBeforeEditing } from "../history/edits.js";
import { isHeading, isRowByRole, pieceOf, piecesOf } from "./pieces.js";

/** An ancestor, and the child of it that leads to the element. */
export interface Ancestor {
  root: Element;
  child: Element;
}

const NOTHING: Piece[] = [];

const rowIndexOf = (row: Element): string | null => attr(row, "aria-rowindex");
const rowsByIndex = perPass(
  (grid: Element): Map<string | null, Element[]> => Map.groupBy(within(grid, "[role=row]"), rowIndexOf),
);

/** For each row of a table's section, the cells of earlier rows that reach down into it. */
const spanningCellsIn = perPass((section: Element): Map<Element, Element[]> => {
  const spanning = new Map<Element, Element[]>();
  for (const cell of within(section, ":scope > tr > [rowspan]") as HTMLTableCellElement[]) {
    let row = nextElementOf(parentOf(cell) as Element);
    for (let left = cell.rowSpan - 1; row && left !== 0; left--, row = nextElementOf(row))
      spanning.set(row, [...(spanning.get(row) ?? []), cell]);
  }
  return spanning;
});

/** A grid with pinned columns draws one record as several rows with one index. A table's row may share a cell with one above. */
export function partsOfRow(row: Element): Element[] {
  const shared = is(row, "tr") && spanningCellsIn(parentOf(row) ?? row).get(row);
  if (shared) return [...shared, row];
  const grid = rowIndexOf(row) && closest(row, (each) => /^(grid|treegrid|table)$/.test(roleOf(each)));
  return (grid && rowsByIndex(grid).get(rowIndexOf(row))) || [row];
}

const authoredName = (root: Element, kind: Piece["kind"]): Piece[] => pieceOf(attr(root, "aria-label") ?? "", kind, root);

export const readRow = perPass((row: Element): Piece[] => {
  const pieces = partsOfRow(row).flatMap((part) => piecesOf(part, "row"));
  // A row's aria-label often repeats its cells or tells of its state, so it is used only where the row has no text.
  return pieces.some((piece) => piece.kind === "text" || piece.kind === "heading")
    ? pieces
    : [...authoredName(row, "text"), ...pieces];
});

export const nameOfRow = perPass((row: Element): Piece[] => nameIn({ kind: "row" }, readRow(row)));
export const rowAround = (element: Element): Element | undefined => closest(parentOf(element), isRowByRole);

const readPane = perPass((root: Element): Piece[] => [
  ...authoredName(root, "heading"),
  ...pieceOf(attr(root, "action") ?? "", "key", root),
  ...piecesOf(root, "pane"),
]);

const shortText = perPass((node: Node): string => squash(textContentOf(node).slice(0, 400)));

/** The siblings with text in one direction, up to a count or to the first that `stop` picks. */
export function siblingsWithText(
  start: Node,
  step: (node: Node) => Node | null,
  count: number,
  stop?: (node: Node) => boolean,
): Node[] {
  const nodes: Node[] = [];
  for (let node = step(start); node && nodes.length < count && !stop?.(node); node = step(node)) {
    if ((isText(node) || (isElement(node) && !/^(script|style|button|table)$/.test(tagOf(node)))) && shortText(node))
      nodes.push(node);
  }
  return nodes;
}

function readBeside(root: Element, [before, after]: [number, number]): Piece[] {
  const nodes = [...siblingsWithText(root, previousSiblingOf, before).reverse(), ...siblingsWithText(root, nextSiblingOf, after)];
  return nodes.flatMap((node) => pieceOf(shortText(node), "text", isElement(node) ? node : root));
}

function readColumn(cell: Element): Piece[] {
  const header = is(cell, "td") ? cell.closest("table")?.rows[0]?.cells[cell.cellIndex] : undefined;
  return header && header !== cell ? nameOfRow(header) : [];
}

/** A calendar's days read the same every month, so its heading counts. That is the text before the days that has a year in it. */
const readMonth = perPass((root: Element): Piece[] => {
  const opening = piecesOf(root, "opening");
  return opening.some(({ text }) => /(?<!\p{Nd})\p{Nd}{4}(?!\p{Nd})/u.test(text)) ? opening : [];
});

/** One menu often serves every row, so its record is the row of the button that has opened it. */
const readOpener = perPass((menu: Element): Piece[] => {
  const id = attr(menu, "id");
  const openers = id
    ? everywhere("[aria-controls][aria-expanded=true]").filter((each) => attr(each, "aria-controls") === id)
    : [];
  const rows = [...referencedBy(menu, "aria-labelledby"), ...openers].flatMap((owner) => rowAround(owner) ?? []);
  return [...authoredName(menu, "text"), ...[...new Set(rows)].flatMap(nameOfRow)];
});

const MAX_TITLE_DEPTH = 4;
const MAX_TITLE_BAR_TEXT = 200;
const MAX_TITLE_BAR_ELEMENTS = 300;

/** The element if it is a heading, or the heading that it opens with if it is a title bar. A sibling card's heading does not name this card. */
function headingAt(element: Element): Element | undefined {
  const isGroupRow = is(element, "tr") && childrenOf(element).length === 1 && matches(element, ":has(> th[colspan])");
  if (isHeading(element) || isGroupRow || is(element, "summary")) return element;
  if (!/^(div|header|hgroup)$/.test(tagOf(element))) return undefined;
  const first = childrenOf(element)[0];
  const heading = first && (isHeading(first) ? first : tagOf(first) === "div" ? childrenOf(first)[0] : undefined);
  const isTitleBar =
    heading &&
    isHeading(heading) &&
    !byTag(element, "*")[MAX_TITLE_BAR_ELEMENTS] &&
    textContentOf(element).trim().length - textContentOf(heading).length < MAX_TITLE_BAR_TEXT;
  return isTitleBar && !isRepeated(element) ? heading : undefined;
}

const levelOf = (heading: Element): number => Number(attr(heading, "aria-level") ?? tagOf(heading)[1]) || 2;

/** For each child, the outline of headings that stands above it among its siblings. */
const outlinesIn = perPass((parent: Element): Map<Element, Piece[]> => {
  const outlines = new Map<Element, Piece[]>();
  let above: { level: number; piece: Piece }[] = [];
  let outline: Piece[] = [];
  for (const child of childrenOf(parent)) {
    if (outline.length > 0) outlines.set(child, outline);
    const heading = headingAt(child);
    if (!heading?.checkVisibility()) continue;
    const level = levelOf(heading);
    const text = holdsValue(heading) ? valueBeforeEditing(heading) : shortText(heading);
    above = [
      ...above.filter((each) => each.level < level),
      ...pieceOf(text, "heading", heading).map((piece) => ({ level, piece })),
    ];
    outline = above.map(({ piece }) => piece);
  }
  return outlines;
});

/** A tab's panel is named by its tab. */
const panelNameOf = perPass((root: Element): Piece[] =>
  roleOf(root) === "tabpanel"
    ? [
        ...authoredName(root, "heading"),
        ...referencedBy(root, "aria-labelledby").flatMap((tab) => pieceOf(shortText(tab), "heading", tab)),
      ]
    : NOTHING,
);

/** The heading that an element's content opens with, unless the element is a part of the page with a purpose of its own. */
function openingHeadingOf(element: Element | null | undefined, depth: number): Element | undefined {
  if (!element || isHeading(element)) return element ?? undefined;
  const isPlain = /^(|generic|article)$/.test(roleOf(element)) && !isRepeated(element);
  return isPlain && depth > 0 ? openingHeadingOf(childrenOf(element)[0], depth - 1) : undefined;
}

/** For a bar of buttons above a pane, such as a mail's, the pane's heading. A bar that picks what the pane shows has none. */
const readTitle = perPass((child: Element): Piece[] => {
  const heading = openingHeadingOf(nextElementOf(child), MAX_TITLE_DEPTH);
  const picksPane = (title: string): boolean =>
    within(child, "*").some((part) => hasLetters(shortText(part)) && title.includes(shortText(part)));
  const isTitle =
    heading?.checkVisibility() &&
    !holdsValue(heading) &&
    !byTag(child, "*")[MAX_TITLE_BAR_ELEMENTS] &&
    !picksPane(shortText(heading));
  return heading && isTitle ? pieceOf(shortText(heading), "heading", heading) : NOTHING;
});

const shapeOf = perPass((element: Element): string => {
  const children = Array.prototype.slice.call(childrenOf(element), 0, 6) as Element[];
  return `${tagOf(element)}.${attr(element, "class")?.split(" ", 1)}>${children.map(tagOf)}`;
});

/** A list made of plain boxes: it is built like the one before or after it. */
export function isRepeated(element: Element): boolean {
  if (childrenOf(element).length < 2 || !/^(div|section|p|label|a|details)$|-/.test(tagOf(element))) return false;
  return [previousElementOf(element), nextElementOf(element)].some((sibling) => sibling && shapeOf(sibling) === shapeOf(element));
}

const READERS: Record<RecordKind, (ancestor: Ancestor, span: RecordPrint["span"]) => Piece[]> = {
  row: ({ root }) => readRow(root),
  outer: ({ root }) => readRow(root),
  beside: ({ root }, span = [0, 0]) => readBeside(root, span),
  column: ({ root }) => readColumn(root),
  month: ({ root }) => readMonth(root),
  opener: ({ root }) => readOpener(root),
  form: ({ root }) => readPane(root),
  dialog: ({ root }) => readPane(root),
  box: ({ root }) => piecesOf(root, "box"),
  heading({ root, child }) {
    const [panel, outline] = [panelNameOf(root), outlinesIn(root).get(child) ?? NOTHING];
    return panel.length > 0 ? [...panel, ...outline] : outline;
  },
  title: ({ child }) => readTitle(child),
  landmark: ({ root }) => piecesOf(root, "landmark"),
};

export const readRecord = ({ kind, span }: Pick<RecordPrint, "kind" | "span">, ancestor: Ancestor): Piece[] =>
  READERS[kind](ancestor, span);

export function ancestorOf(element: Element, hops: number): Ancestor | undefined {
  let ancestor = { root: element, child: element };
  for (let hop = 0; hop < hops; hop++) {
    const root = parentOf(ancestor.root);
    if (!root) return undefined;
    ancestor = { root, child: ancestor.root };
  }
  return ancestor;
}

export const rootOf = (element: Element, { hops }: RecordPrint): Element => ancestorOf(element, hops)?.root ?? element;
