// The ways of reading a record: each gives the text that says which record an ancestor is showing.
import { roleOf } from "../aria/roles.js";
import {
  attr,
  childrenOf,
  closest,
  cut,
  inherited,
  is,
  isElement,
  isText,
  nextElementOf,
  nextSiblingOf,
  parentOf,
  previousSiblingOf,
  referencedBy,
  squash,
  tagOf,
  textContentOf,
  within,
} from "../dom/nodes.js";
import { perPass } from "../dom/pass.js";
import { everywhere } from "../dom/query.js";
import { withoutQuantities } from "./numbers.js";
import { FIELD_MARK, identityOf, keysOf, type Piece, piecesOf } from "./record-text.js";

export interface Reading {
  /** What names the record: its text without quantities and feedback. */
  key: string[];
  /** All of its text. */
  full: string;
  /** For a row: its first text, and the element that held it. */
  name?: { text: string; holder: WeakRef<Element> };
}

const reading = (key: string[]): Reading => ({ key, full: key.join("\n") });
export const majorPieces = (root: Element): Piece[] => piecesOf(root).filter((piece) => !piece.minor);
export const isHeading = (element: Element): boolean =>
  /^(h[1-6]|legend)$/.test(tagOf(element)) || attr(element, "role") === "heading";

export const rowIndexOf = (row: Element): string | null => attr(row, "aria-rowindex") ?? attr(row, "row-index");

const rowsByIndex = perPass(
  (grid: Element): Map<string | null, Element[]> => Map.groupBy(within(grid, "[role=row]"), rowIndexOf),
);

/** A grid with pinned columns draws one record as several rows with one index. */
function partsOfRow(row: Element): Element[] {
  const grid = rowIndexOf(row) && closest(row, (each) => /^(grid|treegrid|table)$/.test(roleOf(each)));
  return (grid && rowsByIndex(grid).get(rowIndexOf(row))) || [row];
}

export const readRow = perPass((root: Element): Reading => {
  const keys = [...keysOf(root), ...[attr(root, "aria-label")].flatMap((label) => (label ? withoutQuantities(label, true) : []))];
  const pieces = attr(root, "role") === "row" ? partsOfRow(root).flatMap(piecesOf) : piecesOf(root);
  const [first] = pieces;
  // In an editable list, the field that opens a row is its name.
  const named = first?.field && /\p{L}/u.test(first.text) ? [FIELD_MARK + first.text] : [];
  const major = pieces.filter((piece) => !piece.minor);
  const texts = identityOf(major);
  return {
    name: major[0] && { text: texts[0] as string, holder: new WeakRef(major[0].parent) },
    key: [...keys, ...named, ...texts],
    full: [...keys, ...pieces.map((piece) => piece.text)].join("\n"),
  };
});

export const readTitle = perPass(
  (root: Element): Reading => reading([...keysOf(root), ...identityOf(majorPieces(root).slice(0, 1))]),
);

export const readCaption = perPass((root: Element): Reading => {
  const pieces = majorPieces(root).filter((piece) => piece.leading && /\p{L}|\d{3}/u.test(piece.text));
  // A term says what its definition is, not whose.
  const count = pieces[0] && tagOf(pieces[0].parent) === "dt" ? 2 : 1;
  return reading(pieces.slice(0, count).map(({ text }) => withoutQuantities(text, /^\d+$/.test(text))));
});

/** A form's messages come and go, so it goes by what stands above its fields, its headings and its hidden ids. */
export const readForm = perPass((root: Element): Reading => {
  const pieces = majorPieces(root).filter((piece) => piece.leading || isHeading(piece.parent) || piece.text.startsWith("@"));
  const names = [attr(root, "aria-label"), attr(root, "action")].flatMap((name) => name || []);
  return reading([...keysOf(root), ...names, ...identityOf(pieces)]);
});

export const readDialog = perPass((root: Element): Reading => {
  const hasFields = within(root, "input:not([type=hidden], [type=checkbox], [type=radio]), select, textarea").length > 0;
  return hasFields ? readForm(root) : reading([attr(root, "aria-label") ?? "", ...readRow(root).key]);
});

/** For rows with no element of their own, as in a CSS grid: the text of the nodes on each side. */
export function readNeighbours(before: number, after: number): (root: Element) => Reading {
  return (root) => {
    const texts = [...run(root, previousSiblingOf, before).reverse(), ...run(root, nextSiblingOf, after)].map(shortText);
    const hasName = texts.some((text) => /\p{L}/u.test(text));
    return reading(hasName ? texts.map((text) => withoutQuantities(text, true)) : texts);
  };
}

const shortText = (node: Node): string => cut(squash(textContentOf(node).slice(0, 400)), 80);

/** The siblings with text in one direction, up to a count or to the first that `stop` picks. */
export function run(start: Node, step: (node: Node) => Node | null, count: number, stop?: (node: Node) => boolean): Node[] {
  const nodes: Node[] = [];
  for (let node = step(start); node && nodes.length < count && !stop?.(node); node = step(node)) {
    if ((isText(node) || (isElement(node) && !/^(script|style|button)$/.test(tagOf(node)))) && shortText(node)) nodes.push(node);
  }
  return nodes;
}

/** In a table of plans or products, the record is the column. */
export const readColumn = perPass((cell: Element): Reading => {
  const header = is(cell, "td") ? cell.closest("table")?.rows[0]?.cells[cell.cellIndex] : undefined;
  return header && header !== cell ? readTitle(header) : reading([]);
});

/** A calendar's days are the same every month. */
export const readMonth = perPass((root: Element): Reading => {
  const opening = piecesOf(root)
    .slice(0, 6)
    .map((piece) => piece.text);
  const year = opening.findIndex((text) => /\b(19|20)\d\d\b/.test(text));
  return reading(opening.slice(0, year + 1));
});

/** One menu often serves every row. Its record is that of the button that it belongs to now. */
export const readMenu = perPass((menu: Element): Reading => {
  const id = attr(menu, "id");
  const openers = id
    ? everywhere("[aria-controls][aria-expanded=true]").filter((each) => attr(each, "aria-controls") === id)
    : [];
  const rows = [...referencedBy(menu, "aria-labelledby"), ...openers].flatMap((owner) => rowAround(owner) ?? []);
  return reading(
    [attr(menu, "aria-label") ?? "", attr(menu, "aria-labelledby") ?? "", ...rows.flatMap((row) => readRow(row).key)].filter(
      Boolean,
    ),
  );
});

export const rowAround = (element: Element): Element | undefined =>
  closest(parentOf(element), (each) => /^(row|listitem|article)$/.test(roleOf(each)));

const headingsUnder = perPass((parent: Element): Map<Element, string> => {
  const headings = new Map<Element, string>();
  let latest = "";
  for (let child: Element | null | undefined = childrenOf(parent)[0]; child; child = nextElementOf(child)) {
    if (latest) headings.set(child, latest);
    const first = /^(div|header|hgroup)$/.test(tagOf(child)) ? childrenOf(child)[0] : undefined;
    const heading = isHeading(child) ? child : first && isHeading(first) ? first : undefined;
    if (heading) latest = withoutQuantities(shortText(heading), true);
  }
  return headings;
});

export interface Heading {
  text: string;
  /** It and the element share a box of their own, as in a detail pane; it is not just the page's title. */
  inPane: boolean;
}

const NO_HEADING: Heading = { text: "", inPane: false };

/** The nearest heading above the element in reading order. */
export const headingOf = inherited(NO_HEADING, (element, above: Heading): Heading => {
  const parent = parentOf(element);
  const text = parent && headingsUnder(parent).get(element);
  return text ? { text, inPane: parent !== document.body } : above;
});
