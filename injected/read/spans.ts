// Where the cells of an HTML table that span rows reach into the rows below.
import { attr, is, within } from "../dom/nodes.js";
import { isRendered } from "../dom/walk.js";

const MAX_SPAN = 1000;

export const columnsOf = (cell: Element): number =>
  Math.min(MAX_SPAN, Math.max(1, Number.parseInt(attr(cell, "colspan") ?? attr(cell, "aria-colspan") ?? "", 10) || 1));

/** For each cell, the cells from above that stand just before it in its row. Undefined for a table that has none. */
export function spansIn(table: Element): Map<Element, Element[]> | undefined {
  if (!is(table, "table") || within(table, "[rowspan]").length === 0) return undefined;
  const spans = new Map<Element, Element[]>();
  let above: { cell: Element; rows: number }[] = [];
  for (const row of [...table.rows].filter(isRendered)) {
    // A span ends with its group of rows.
    if (row.sectionRowIndex === 0) above = [];
    let column = 0;
    for (const cell of [...row.cells].filter(isRendered)) {
      for (let span = above[column]; span && span.rows > 0; span = above[column]) {
        spans.set(cell, [...(spans.get(cell) ?? []), span.cell]);
        column += columnsOf(span.cell);
      }
      above[column] = { cell, rows: cell.rowSpan || Number.POSITIVE_INFINITY };
      column += columnsOf(cell);
    }
    above.forEach((span) => {
      span.rows--;
    });
  }
  return spans.size > 0 ? spans : undefined;
}
