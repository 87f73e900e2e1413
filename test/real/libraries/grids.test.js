import { describe, expect, test } from "vitest";
import { held, useLibraries } from "../support/libraries.js";

const open = useLibraries();

const TOTAL_HEADER = /\] \w+ "Total"/;
const asTexts = ({ id, customer, total }) => [id, customer, total].map(String);
const ordersIn = (text) => [...new Set(text.match(/\b1\d{3}\b/g))].map(Number);

describe("AG Grid", () => {
  test("sorts downwards at the second click on one header", async () => {
    const agent = await open("ag-grid", "orders");
    const header = await agent.find(TOTAL_HEADER);
    await agent.click(header);
    await agent.click(header);
    const totals = (await held(agent)).rows.map(({ total }) => total);
    expect(totals).toEqual(totals.toSorted((a, b) => b - a));
  });

  test("shows sorted rows in the order drawn, with the sort state", async () => {
    const agent = await open("ag-grid", "fewOrders");
    await agent.click(/\] \w+ "Customer"/);
    const text = await agent.look();
    const { rows } = await held(agent);
    expect(ordersIn(text)).toEqual(rows.map(({ id }) => id));
    expect(text).toMatch(/Customer.*ascending/);
  });

  test("filters by a column", async () => {
    const agent = await open("ag-grid", "orders");
    const { changes } = await agent.fill('textbox "Customer Filter Input"', "Zara");
    expect((await held(agent)).rows.map(({ customer }) => customer)).toEqual(Array(50).fill("Zara"));
    expect(changes).toContain("1043");
  });

  test("edits a cell", async () => {
    const agent = await open("ag-grid", "orders");
    await agent.click('gridcell "Ivan"', { count: 2 });
    const editor = await agent.find('textbox "Input Editor"');
    await agent.fill(editor, "Ivana");
    await agent.press(editor, "Enter");
    expect((await held(agent)).rows[1]).toMatchObject({ id: 1002, customer: "Ivana" });
  });

  test("selects two rows, and unselects one by the same ref", async () => {
    const agent = await open("ag-grid", "orders");
    const second = await agent.find("checkbox", { after: "1001" });
    const fourth = await agent.find("checkbox", { after: "1003" });
    await agent.check(second);
    await agent.check(fourth);
    await agent.check(second, false);
    expect((await held(agent)).selected).toEqual([1004]);
  });

  test("is read as a Markdown table", async () => {
    const agent = await open("ag-grid", "orders");
    const { markdown } = await agent.page.call("page.read");
    expect(markdown).toMatch(/\| *Order *\| *Customer *\| *Total *\|/);
    expect(markdown).toMatch(/\| *1002 *\| *Ivan *\| *167 *\|/);
  });

  test("gives the rows that are drawn, and says that there are more", async () => {
    const agent = await open("ag-grid", "orders");
    const table = await agent.page.call("page.table");
    expect(table).toMatchObject({ total: 500, complete: false });
    expect(table.columns.slice(-3)).toEqual(["Order", "Customer", "Total"]);
    expect(table.rows[0].slice(-3)).toEqual(asTexts((await held(agent)).rows[0]));
  });

  test("gives every row by scrolling, and scrolls back", async () => {
    const agent = await open("ag-grid", "orders");
    const { rows, complete } = await agent.page.call("page.table", { scroll: true });
    expect(rows.map((row) => row.slice(-3))).toEqual((await held(agent)).rows.map(asTexts));
    expect(complete).toBe(true);
    expect(ordersIn(await agent.look())[0]).toBe(1001);
  });
});

test("Element Plus: a table whose header is a table of its own is given as one", async () => {
  const agent = await open("element-plus", "table");
  const { columns, rows } = await agent.page.call("page.table");
  expect(columns).toEqual(["Order", "Customer", "Action"]);
  expect(rows.map((row) => row.slice(0, 2))).toEqual([
    ["1001", "Mona"],
    ["1002", "Ivan"],
    ["1003", "Zara"],
    ["1004", "Carl"],
    ["1005", "Tess"],
  ]);
});

test("MUI: pages on twice by one ref, then acts on a row", async () => {
  const agent = await open("mui", "table");
  const next = await agent.find('button "Go to next page"');
  await agent.click(next);
  await agent.click(next);
  await agent.click(await agent.find('button "Refund"', { after: "1012" }), { quiet: true });
  expect(await held(agent)).toEqual([1012]);
});

test("Ant Design: deletes two rows by refs from one snapshot, confirming each", async () => {
  const agent = await open("antd", "table");
  const buttons = [
    await agent.find('button "Delete"', { after: "1002" }),
    await agent.find('button "Delete"', { after: "1003" }),
  ];
  for (const button of buttons) {
    await agent.click(button);
    await agent.click('button "OK"');
  }
  expect((await held(agent)).map(({ id }) => id)).toEqual([1001, 1004]);
});
