// Reads a table or an ARIA grid into rows of cell texts.
import { isWidget, roleOf } from "../aria/roles.js";
import { checkedState, fieldValue } from "../aria/values.js";
import { isVisible, rectOf } from "../dom/layout.js";
import { attr, childrenOf, closest, is, matches, parentOf, squash, textContentOf, within } from "../dom/nodes.js";
import { isInline, walk } from "../dom/walk.js";
import { readText, type TextVisitor } from "../sight/reader.js";
import type { Table } from "../wire.js";

const MAX_COLUMNS = 1000;

export const isTable = (element: Element): boolean => /^(table|grid|treegrid)$/.test(roleOf(element));
export const isCell = (element: Element): boolean => /^(cell|gridcell|columnheader|rowheader)$/.test(roleOf(element));

const numberIn = (element: Element, ...names: string[]): number | undefined =>
  names.map((name) => Number(attr(element, name))).find((value) => Number.isInteger(value) && value > 0);

/** The outermost elements under the root that pass the test, in the order shown. A table within is not entered. */
export function shownUnder(root: Element, test: (element: Element) => boolean): Element[] {
  const found: Element[] = [];
  walk(root, true, {
    enter(element, _, visible) {
      if (element === root) return true;
      if (attr(element, "aria-hidden") === "true") return undefined;
      if (!test(element)) return !isTable(element) || undefined;
      // A cell that is not visible still takes up its column.
      if (visible || isCell(element)) found.push(element);
      return undefined;
    },
    text() {},
  });
  return found;
}

const MAX_BLANK_ROW_HEIGHT = 100;

/** A virtual table keeps the room of the rows that it does not draw with a blank one. */
export function isSpacer(row: Element): boolean {
  if (childrenOf(row).length > 1 || textContentOf(row).trim() || within(row, "input, img, select, textarea").length > 0)
    return false;
  return rectOf(row).h < 4 || rectOf(row).h > MAX_BLANK_ROW_HEIGHT || childrenOf(row).length === 0;
}

export const allRowsOf = (table: Element): Element[] => shownUnder(table, (element) => roleOf(element) === "row");
const rowsOf = (table: Element): Element[] => allRowsOf(table).filter((row) => !isSpacer(row));

/** Unseen text counts only as the name of a control in a cell that has no other text. */
function textOf(cell: Element): string {
  let [text, spoken] = ["", ""];
  const visitor: TextVisitor<true> = {
    marksStruck: true,
    enter(element) {
      if (!isInline(element) || is(element, "br")) text += " ";
      if (!matches(element, "input, select, textarea")) return true;
      const checked = checkedState(element);
      if (attr(element, "aria-hidden") !== "true")
        text += ` ${checked === undefined ? (fieldValue(element) ?? "") : checked === true ? "[x]" : "[ ]"} `;
      return undefined;
    },
    text(part, _, sight, node) {
      if (sight === "seen" || sight === "waiting") text += part;
      else if (closest(node?.parentElement ?? undefined, (each) => each === cell || isWidget(each)) !== cell) spoken += part;
    },
    icon(name) {
      text += ` ${name} `;
    },
    leave(element) {
      if (!isInline(element)) text += " ";
    },
  };
  readText(cell, true, visitor, { unseen: true });
  return squash(text.replace(/\p{Co}/gu, "")) || squash(spoken);
}

/** The leading rows that name the columns, and those beside them that have no text, such as a row of filters. */
export function headerRowsIn(rows: Element[]): Set<Element> {
  const namesColumns = (row: Element): boolean => {
    // A corner, or the cell above a column of buttons, is often a plain one with nothing in it.
    const roles = shownUnder(row, isCell)
      .filter((cell) => !is(cell, "td") || textContentOf(cell).trim() || childrenOf(cell).length > 0)
      .map(roleOf);
    return !!row.closest("thead") || (roles.includes("columnheader") && !roles.includes("gridcell") && !roles.includes("cell"));
  };
  const indexed = rows.filter((row) => attr(row, "aria-rowindex") !== null);
  const firstData = rows.findIndex((row) => !namesColumns(row));
  const headers = (indexed.length > 0 || firstData < 0 ? rows : rows.slice(0, firstData)).filter(namesColumns);
  const groups = new Set(headers.map(parentOf));
  const hasRowsElsewhere = rows.some((row) => !groups.has(parentOf(row)));
  const isAmongHeaders = (row: Element): boolean => hasRowsElsewhere && groups.has(parentOf(row)) && !textContentOf(row).trim();
  return new Set([...headers, ...rows.filter(isAmongHeaders)]);
}

const rowsLeftIn = (row: Element): number => [...childrenOf(parentOf(row) ?? row)].toReversed().indexOf(row) + 1;

const countPlaces = (rows: Element[]): number => new Set(rows.map((row) => numberIn(row, "aria-rowindex") ?? row)).size;

/** How many rows of data a grid draws, and how many it says that it has. */
export function rowCounts(table: Element): { drawn: number; total: number } | undefined {
  const count = numberIn(table, "aria-rowcount");
  if (!count) return undefined;
  const rows = rowsOf(table);
  const headers = headerRowsIn(rows);
  const drawn = countPlaces(rows.filter((row) => !headers.has(row)));
  return { drawn, total: Math.max(drawn, count - countPlaces([...headers])) };
}

/** Gathers rows over one or more looks at a table. A grid with pinned columns draws each row in several parts. */
export class TableReader {
  readonly #columns: string[][] = [];
  readonly #rows = new Map<number, string[]>();
  #shift = 0;

  /** `parts` is the table, or its header and its body where those are two tables. */
  constructor(readonly parts: Element[]) {}

  get size(): number {
    return this.#rows.size;
  }

  get hasAllColumns(): boolean {
    const count = numberIn(this.parts[0] as Element, "aria-colcount") ?? 0;
    const [first = []] = this.#rows.values();
    return Object.keys(first).length >= count || this.#rows.size === 0;
  }

  get dataRows(): Element[] {
    const rows = this.parts.flatMap(rowsOf);
    const headers = headerRowsIn(rows);
    return rows.filter((row) => !headers.has(row));
  }

  /** `offsetOf` gives a row's place in pixels, which orders those with no aria-rowindex over several looks. */
  read(offsetOf?: (row: Element) => number): void {
    const rows = this.parts.flatMap(rowsOf);
    const headers = headerRowsIn(rows);
    const spanning: { rows: number; text: string }[] = [];
    const data: { row: Element; cells: string[] }[] = [];
    for (const row of rows) {
      if (!headers.has(row) && this.#repeatsHeader(row)) continue;
      const cells = this.#cellsOf(row, spanning, headers.has(row));
      if (!headers.has(row)) data.push({ row, cells });
      else
        cells.forEach((text, column) => {
          this.#columns[column] = [...new Set([...(this.#columns[column] ?? []), text])];
        });
    }
    const placeOf = offsetOf && this.#aligning(data, offsetOf);
    for (const [position, { row, cells }] of data.entries()) {
      const place = numberIn(row, "aria-rowindex") ?? placeOf?.(row) ?? position;
      if (cells.length > 0) this.#rows.set(place, Object.assign(this.#rows.get(place) ?? [], cells));
    }
  }

  /** A long table often gives its header again at its foot, or every so many rows. */
  #repeatsHeader(row: Element): boolean {
    if (this.#columns.length === 0 || !matches(row, "tfoot > *, :has(> th, > [role=columnheader])")) return false;
    const names = this.#cellsOf(row, [], true);
    return names.some(Boolean) && names.every((name, column) => !name || this.#columns[column]?.includes(name));
  }

  /** A grid that only estimates its rows' heights shifts them as it scrolls. A row that was read before shows by how much. */
  #aligning(data: { row: Element; cells: string[] }[], offsetOf: (row: Element) => number): (row: Element) => number {
    const recent = [...this.#rows].slice(-data.length * 2);
    const [known, drawn] = [
      Map.groupBy(recent, ([, cells]) => cells.join("\0")),
      Map.groupBy(data, ({ cells }) => cells.join("\0")),
    ];
    const [text = "", [anchor] = []] = [...drawn].find(([key, same]) => same.length === 1 && known.get(key)?.length === 1) ?? [];
    if (anchor) this.#shift = (known.get(text)?.[0]?.[0] ?? 0) - offsetOf(anchor.row);
    return (row) => {
      const offset = offsetOf(row) + this.#shift;
      const near = recent.find(([place]) => Math.abs(place - offset) < rectOf(row).h * 0.55);
      return near?.[0] ?? offset;
    };
  }

  /** A cell that spans rows is repeated in each. One that spans columns is repeated only in a header. */
  #cellsOf(row: Element, spanning: { rows: number; text: string }[], isHeader: boolean): string[] {
    const texts: string[] = [];
    spanning.forEach((above, column) => {
      if (--above.rows > 0) texts[column] = above.text;
    });
    let column = 0;
    for (const cell of shownUnder(row, isCell)) {
      while (texts[column] !== undefined) column++;
      column = (numberIn(cell, "aria-colindex") ?? column + 1) - 1;
      const isName = roleOf(cell) === "columnheader" || is(cell, "td") || is(cell, "th");
      const text = isHeader ? (isName ? textOf(cell).replace(/^\[[ x]\] ?/, "") : "") : textOf(cell);
      const end = Math.min(MAX_COLUMNS, column + (numberIn(cell, "colspan", "aria-colspan") ?? 1));
      for (const start = column; column < end; column++) {
        texts[column] = column === start || isHeader ? text : "";
        spanning[column] = {
          rows: attr(cell, "rowspan") === "0" ? rowsLeftIn(row) : (numberIn(cell, "rowspan") ?? 1),
          text: texts[column] as string,
        };
      }
    }
    return texts;
  }

  /** `sawEnd` says that no more rows could be brought out, for a table that does not give their number. */
  result(maxRows: number, sawEnd: boolean): Table {
    const rows = [...this.#rows].sort(([a], [b]) => a - b).map(([, cells]) => cells);
    const width = rows.reduce((widest, row) => Math.max(widest, row.length), this.#columns.length);
    const padded = (cells: (string | undefined)[]): string[] => Array.from({ length: width }, (_, column) => cells[column] ?? "");
    const stated = rowCounts(this.parts.at(-1) as Element)?.total;
    return {
      columns: this.#columns.length > 0 ? padded(this.#columns.map((names) => squash(names.join(" ")))) : [],
      rows: rows.slice(0, maxRows).map(padded),
      total: stated ?? (sawEnd ? rows.length : undefined),
      complete: rows.length <= maxRows && this.hasAllColumns && (stated === undefined ? sawEnd : rows.length >= stated),
    };
  }
}

/** The tables under a root. To keep its header in view, a table is often two: one with only a header, then one with none. */
export function tablesUnder(root: Element): Element[][] {
  const tables: Element[][] = [];
  const has = (table: Element, selector: string): boolean => within(table, selector).some(isVisible);
  for (const table of shownUnder(root, isTable).filter(isVisible)) {
    const [header, body] = tables.at(-1) ?? [];
    const isBody = header && !body && has(header, "th") && !has(header, "tbody td") && is(table, "table") && !has(table, "th");
    if (isBody) tables.at(-1)?.push(table);
    else tables.push([table]);
  }
  return tables;
}
