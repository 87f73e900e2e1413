// Finds the table that a client means, and goes through one that draws only the rows in view.
import type { PageAction } from "../act/action.js";
import { pageScroller, positionOf, scrollTo } from "../act/scrolling.js";
import { lookForGeneratedText } from "../aria/generated.js";
import { clips, isLaidOut, metric, rectOf } from "../dom/layout.js";
import { attr, closest, is, parentOf } from "../dom/nodes.js";
import { Obstacle } from "../obstacle.js";
import { suggest } from "../refs/describe.js";
import { resolve } from "../refs/target.js";
import type { Matched, PageTarget, Table, TableOptions } from "../wire.js";
import { withPager } from "./pager.js";
import { readableRoot } from "./snapshot.js";
import { allRowsOf, isSpacer, isTable, rowCounts, TableReader, tablesUnder } from "./table.js";

/** How long a grid may take to draw rows that it has to fetch. */
const DRAW_MS = 1500;
const STEP_SHARE = 0.9;

function tableAt(element: Element | undefined): Element[] {
  const root = readableRoot() ?? document.documentElement;
  const within = element && !isTable(element) ? tablesUnder(element) : [];
  const around = element && within.length === 0 ? closest(element, isTable) : undefined;
  if (around) return tablesUnder(root).find((parts) => parts.includes(around)) ?? [around];
  const [table, ...others] = element ? within : tablesUnder(root);
  const where = element ? "at the target" : "on the page";
  if (!table) {
    throw new Obstacle("ELEMENT_NOT_FOUND", `There is no table ${where}.`, () => ({ similarElements: [] })).withHint([
      "A table in a frame needs a ref or a selector. For rows that are no table, use ",
      { method: "page.read" },
      ".",
    ]);
  }
  if (others.length === 0) return table;
  const preview = (parts: Element[]): object => {
    const reader = new TableReader(parts);
    reader.read();
    const { columns, rows } = reader.result(1, false);
    return { ...suggest(parts[0] as Element), record: (columns.length > 0 ? columns : (rows[0] ?? [])).join(" | ").slice(0, 80) };
  };
  throw new Obstacle("AMBIGUOUS_TARGET", `There are ${others.length + 1} tables ${where}.`, () => ({
    candidates: [table, ...others].slice(0, 20).map(preview),
  }));
}

const scrollerOf = (row: Element | undefined, side: "Height" | "Width"): Element | undefined =>
  closest(row && parentOf(row), (each) => clips(each) && metric(each, `scroll${side}`) > metric(each, `client${side}`) + 1);

/** Whether the box that holds the rows leaves room for many more than are drawn. */
function hasUndrawnRows(reader: TableReader): boolean {
  const rows = reader.dataRows;
  const [first, last] = [rows[0], rows.at(-1)];
  if (reader.parts.some((part) => attr(part, "aria-rowcount") === "-1")) return true;
  if (reader.parts.flatMap(allRowsOf).some((row) => isSpacer(row) && rectOf(row).h > 4)) return true;
  if (!first || !last) return false;
  if (!isLaidOut) return !reader.parts.every((part) => is(part, "table"));
  const drawn = rows.reduce((sum, row) => sum + rectOf(row).h, 0);
  const scroller = scrollerOf(first, "Height");
  const isOwnBox = !!scroller && (scroller.textContent?.length ?? 0) <= (reader.parts.at(-1)?.textContent?.length ?? 0) * 1.1;
  return isOwnBox && metric(scroller, "scrollHeight") > drawn * 1.3 + metric(scroller, "clientHeight");
}

/** True where it reached the end. */
async function readByScrolling(action: PageAction, reader: TableReader, maxRows: number, deadline: number): Promise<boolean> {
  const [row] = reader.dataRows;
  const [down, across] = [scrollerOf(row, "Height") ?? pageScroller(), scrollerOf(row, "Width")];
  const origins = [down, across ?? down].map((scroller) => ({ scroller, position: positionOf(scroller) }));
  const offsetOf = (each: Element): number => rectOf(each).y + metric(down, "scrollTop");
  const isAtEnd = (): boolean => metric(down, "scrollTop") + metric(down, "clientHeight") >= metric(down, "scrollHeight") - 1;
  const readDrawn = (): void => reader.read(offsetOf);
  const fillsView = (): boolean => {
    const { y, h } = down === pageScroller() ? { y: 0, h: innerHeight } : rectOf(down);
    const filled = reader.dataRows.filter((each) => each.textContent?.trim()).map(rectOf);
    return (
      filled.some((box) => box.y + box.h * 3 >= y + h && box.y < y + h) || (isAtEnd() && filled.some((box) => box.y + box.h > y))
    );
  };
  async function readAcross(scroller: Element): Promise<void> {
    const { y } = positionOf(scroller);
    const step = metric(scroller, "clientWidth") * STEP_SHARE;
    for (let x = 0; x < metric(scroller, "scrollWidth") && step > 0; x += step) {
      scrollTo(scroller, { x: getComputedStyle(scroller).direction === "rtl" ? -x : x, y });
      await action.frames(2);
      readDrawn();
    }
  }
  try {
    let sweeps = false;
    for (let top = 0; reader.size <= maxRows && performance.now() < deadline; top += metric(down, "clientHeight") * STEP_SHARE) {
      scrollTo(down, { x: positionOf(down).x, y: top });
      await action.frames(2);
      await action.until(Math.min(DRAW_MS, deadline - performance.now()), fillsView);
      readDrawn();
      sweeps ||= !reader.hasAllColumns;
      if (sweeps && across) await readAcross(across);
      const total = rowCounts(reader.parts.at(-1) as Element)?.total;
      if (total !== undefined && reader.size >= total) return true;
      // A list that loads more at its end grows a moment after it is reached.
      if (isAtEnd() && !(await action.until(DRAW_MS / 3, () => !isAtEnd()))) return true;
    }
    return false;
  } finally {
    for (const { scroller, position } of origins) scrollTo(scroller, position);
    if (!action.signal.aborted) await action.frames(2);
  }
}

export async function table(
  action: PageAction,
  target: PageTarget | undefined,
  { maxRows, scrollMs }: TableOptions,
): Promise<Matched<Table>> {
  const found = target && resolve(target);
  lookForGeneratedText();
  const parts = tableAt(found?.element);
  const drawn = new TableReader(parts);
  drawn.read();
  const result = drawn.result(maxRows, !hasUndrawnRows(drawn));
  const hasEnough =
    result.complete || (drawn.size > maxRows && rowCounts(parts[0] as Element) === undefined && !hasUndrawnRows(drawn));
  if (scrollMs === undefined || hasEnough) return { ...withPager(result, parts), match: found?.match };
  const whole = new TableReader(parts);
  const sawEnd = await readByScrolling(action, whole, maxRows, performance.now() + scrollMs);
  return { ...withPager(whole.result(maxRows, sawEnd), parts), match: found?.match };
}
