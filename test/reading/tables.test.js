import { expect, test } from "vitest";
import { failure, useGateway } from "../support/fixture.js";

const world = useGateway();
const TABLE =
  "<table><tr><th>Town<th colspan=2>Size<tr><td rowspan=2>Oslo<td>1<td><input value=km><tr><td>2<td><input type=checkbox checked></table>";

/** 200 rows, of which it draws those in view. */
const virtual = (
  indexed,
) => `<div id=g role=grid ${indexed ? "aria-rowcount=200" : ""} style="height:200px;overflow:auto"><div id=rows style="height:4000px;position:relative"></div></div>
  <script>(g.onscroll = () => { const first = Math.floor(g.scrollTop / 20); rows.innerHTML = Array.from({ length: Math.min(11, 200 - first) }, (_, at) =>
    '<div role=row ${indexed ? "aria-rowindex=" : "data-at="}' + (first + at + 1) + ' style="position:absolute;height:20px;top:' + (first + at) * 20 + 'px"><b role=gridcell>' + (first + at) + "</b></div>").reverse().join("") })()</script>`;

test("page.table gives spans and fields their columns", async () => {
  expect(await (await world.open(TABLE)).call("page.table")).toEqual({
    columns: ["Town", "Size", "Size"],
    rows: [
      ["Oslo", "1", "km"],
      ["Oslo", "2", "[x]"],
    ],
    total: 2,
    complete: true,
  });
});

test("page.table says where maxRows cut it", async () => {
  const page = await world.open(`<table>${"<tr><td>a".repeat(9)}</table>`);
  expect(await page.call("page.table", { maxRows: 2 })).toEqual({ columns: [], rows: [["a"], ["a"]], total: 9, complete: false });
});

test("of several tables, page.table offers each by a ref", async () => {
  const page = await world.open(`${TABLE}<table><tr><th>Tea<tr><td>Assam</table>`);
  const { kind, diagnostics } = await failure(page.call("page.table"));
  const { rows } = await page.call("page.table", { ref: diagnostics.candidates[1].ref });
  expect([kind, rows]).toEqual(["AMBIGUOUS_TARGET", [["Assam"]]]);
});

test.each([true, false])("a virtual grid (indexed: %s) is not complete until it is scrolled through", async (indexed) => {
  const page = await world.open(virtual(indexed));
  await page.run("g.scrollTop = 500");
  expect((await page.call("page.table")).complete).toBe(false);
  const { rows, complete } = await page.call("page.table", { scroll: true });
  expect([rows.flat().map(Number), complete, await page.eval("g.scrollTop")]).toEqual([[...Array(200).keys()], true, 500]);
});

test("a snapshot gives a grid's rows in the order drawn, and its size", async () => {
  expect(await (await world.open(virtual(true))).text()).toMatch(/\(11 of 200 rows\)\n +0\n +1\n/);
});

test("a table that keeps room with a blank row is not complete", async () => {
  const page = await world.open("<table><tr><td>a<td>b<tr style='height:9000px'><td colspan=2></table>");
  expect(await page.call("page.table")).toEqual({ columns: [], rows: [["a", "b"]], complete: false });
});

test("rows that shift as a grid scrolls are read once", async () => {
  const page = await world.open(
    `${virtual(false)}<script>g.addEventListener("scroll", () => { rows.style.top = g.scrollTop > 2000 ? "13px" : "" })</script>`,
  );
  expect((await page.call("page.table", { scroll: true })).rows.flat().map(Number)).toEqual([...Array(200).keys()]);
});
