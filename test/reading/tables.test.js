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

test("spans, empty cells and icons keep their columns in a snapshot and in Markdown", async () => {
  const page = await world.open(`<table><tr><td><th>A<th>B<tr><td rowspan=2>Oslo<td colspan=2>1
    <tr><td><p>2<td><svg role=img aria-label=Yes width=9 height=9></svg></table>`);
  expect(await page.text()).toBe("table\n | A | B\n Oslo | 1\n Oslo | 2 | (Yes)");
  expect((await page.call("page.read")).markdown).toContain("| Oslo | 1 |  |\n| Oslo | 2 | ![Yes]() |");
});

test("a header may end in a plain cell, and a footer that repeats it is no row", async () => {
  const head = "<tr><th>Name<th>Age<td></td>";
  const page = await world.open(`<table>${head}<tr><td>Bo<td>4<td>Edit<tfoot>${head}<tr><th>Sum<td>4<td></table>`);
  expect(await page.call("page.table")).toMatchObject({
    columns: ["Name", "Age", ""],
    rows: [
      ["Bo", "4", "Edit"],
      ["Sum", "4", ""],
    ],
  });
});

test.each([
  ["numbered pages", "1 <a href=/l/2>2</a> <a href=/l/3>3</a>", { complete: false, pager: "1 2 3" }],
  ["a range", "1–2 von 57", { complete: false, pager: "1–2 von 57", total: 57 }],
  ["a range that is all", "1–2 of 2 <button disabled>›</button>", { complete: true, total: 2 }],
  ["other buttons", "<button>Export 2 rows</button>", { complete: true, total: 2 }],
])("page.table beside %s", async (_, bar, facts) => {
  const page = await world.open(`<div><table><tr><td>a<tr><td>b</table></div><p>${bar}</p>`);
  expect(await page.call("page.table")).toEqual({ columns: [], rows: [["a"], ["b"]], ...facts });
});
