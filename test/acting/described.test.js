import { expect, test } from "vitest";
import { button, failure, useGateway } from "../support/fixture.js";

const world = useGateway();

const row = (number, payee, more = "") => `<tr><td>${number}<td>${payee}<td>${more}<td>${button("Pay", number)}`;
const INVOICES = `<h1>Invoices</h1><form onsubmit="return false"><table><tr><th>No<th>Payee<th>State<th>
  ${row("INV-1", "Ann Lee", "Due")}${row("INV-10", "Ann-Marie", "Due")}${row("INV-1-B", "Bo", "<b hidden>Overdue</b> 12.50")}${row("INV-7", "Bo", "Due")}</table></form>`;

test("a record picks one of many look-alikes, by whole words in any case", async () => {
  const page = await world.open(INVOICES);
  for (const record of ["inv-1", "ANN", ["Bo", "Due"], "12.50"])
    await page.call("input.click", { find: { role: "button", name: " pay ", record } });
  expect(await page.seen()).toEqual(["INV-1", "INV-1", "INV-7", "INV-1-B"]);
});

test("a straight apostrophe fits a curly one", async () => {
  const page = await world.open(`<ul><li>O’Neil ${button("Don’t pay", "first")}<li>Ali ${button("Don’t pay", "second")}</ul>`);
  await page.call("input.click", { find: { name: "Don't pay", record: "O'Neil" } });
  expect(await page.seen()).toEqual(["first"]);
});

test("a part of a word or of a name, and hidden text, fit nothing", async () => {
  const page = await world.open(INVOICES);
  for (const find of [{ record: "12" }, { record: "INV" }, { record: "Overdue" }, { record: ["Lee", "Bo"] }, { name: "Pa" }]) {
    const error = await failure(page.call("input.click", { find: { name: "Pay", ...find }, waitMs: 0 }));
    expect(error, JSON.stringify(find)).toMatchObject({ kind: "ELEMENT_NOT_FOUND", inputSent: "no" });
    expect(error.diagnostics.similarElements[0]).toMatchObject({ name: "Pay", ref: expect.any(Number) });
  }
  expect(await page.seen()).toEqual([]);
});

test("several that fit are listed with refs, and none is clicked", async () => {
  const page = await world.open(INVOICES);
  const { kind, diagnostics } = await failure(page.call("input.click", { find: { name: "Pay", record: "Bo" } }));
  expect([kind, diagnostics.candidates.length, await page.seen()]).toEqual(["AMBIGUOUS_TARGET", 2, []]);
  await page.call("input.click", { ref: diagnostics.candidates[1].ref });
  expect(await page.seen()).toEqual(["INV-7"]);
});

test("it waits for an element to come, and passes over those that no person sees", async () => {
  const page = await world.open(`${button("Confirm", "hidden", "hidden")}${button("Confirm", "clear", "style=opacity:0")}
    <button onclick="setTimeout(() => d.showModal(), 200)">Delete</button><dialog id=d>Sure? ${button("Confirm")}</dialog>`);
  await page.call("input.click", { find: { name: "Delete" } });
  await page.call("input.click", { find: { role: "button", name: "Confirm" }, waitMs: 15_000 });
  expect(await page.seen()).toEqual(["Confirm"]);
});

test("what a modal dialog covers is no rival to its own button", async () => {
  const modal = `<div role=dialog aria-modal=true style="position: fixed; inset: 0; background: #fff">${button("Delete", "aria")}</div>`;
  const page = await world.open(`${button("Delete", "page")}${modal}<dialog id=d>${button("Delete", "native")}</dialog>`);
  await page.call("input.click", { find: { name: "Delete" } });
  await page.run("d.showModal()");
  await page.call("input.click", { find: { name: "Delete" } });
  expect(await page.seen()).toEqual(["aria", "native"]);
});

test("a hint, a listener's box, a link in a cell and a row's hidden button are all found", async () => {
  const page = await world.open(`<style>li button { visibility: hidden } li:hover button { visibility: visible }</style>
    <div><span>City</span><input oninput="saw(value)"></div><div id=b>Archive</div><table><tr><td><a href=# onclick="saw('link')">Edit</a><td>x</table>
    <ul><li>Ash ${button("Remove", "Ash")}<li>Elm ${button("Remove", "Elm")}</ul><script>b.addEventListener("click", () => saw("box"))</script>`);
  await page.call("input.fill", { find: { role: "textbox", name: "city" }, value: "Oslo" });
  for (const find of [{ name: "Archive" }, { name: "Edit" }, { name: "Remove", record: "Elm" }])
    await page.call("input.click", { find });
  expect(await page.seen()).toEqual(["Oslo", "box", "link", "Elm"]);
});

test("it looks in every frame, and one that fits in two is ambiguous", async () => {
  const page = await world.open(
    `${button("Save")}<iframe src="${world.site.crossPage(button("Save", "inner") + button("Send"))}"></iframe>`,
  );
  const { kind, diagnostics } = await failure(page.call("input.click", { find: { name: "Save" } }));
  expect([kind, diagnostics.candidates.length]).toEqual(["AMBIGUOUS_TARGET", 2]);
  await page.call("input.click", { find: { name: "Send" }, settle: true });
  await expect.poll(page.seen).toEqual(["Send"]);
});

test("a row that shows another record as the pointer arrives is not clicked", async () => {
  const page =
    await world.open(`<ul><li><span id=n>Ash</span> <button onmouseover="n.textContent = 'Oak'" onclick="saw(n.textContent)">Fell</button>
    <li><span>Elm</span> ${button("Fell")}</ul>`);
  await failure(page.call("input.click", { find: { name: "Fell", record: "Ash" }, waitMs: 0 }));
  expect(await page.seen()).toEqual([]);
});

test("reads take a description too, and one with no role or name is refused", async () => {
  const page = await world.open(INVOICES);
  expect((await page.call("page.get", { find: { role: "row", record: "INV-7" }, what: "text" })).value).toMatch(/INV-7\s+Bo/);
  for (const params of [{ find: { record: "Bo" } }, { find: { name: "Pay" }, nth: 1 }, { find: { name: "Pay", record: " " } }])
    expect((await failure(page.call("input.click", params))).kind).toBe("INVALID_PARAMS");
});

const rows = (...texts) =>
  `<table>${texts.map((text, at) => `<tr><td>${text}<td>${button("Pay", `row ${at}`)}`).join("")}</table>`;
const pay = (page, record) => page.call("input.click", { find: { name: "Pay", record }, waitMs: 0 });

test.for([
  ["a word that markup splits", rows("<mark>INV-1</mark>1", "INV-2"), "INV-1"],
  ["a part of an address", rows("ann@example.com.au", "Bo"), "ann@example.com"],
  [
    "an entry of a flat list that has no button",
    `<div><b>Ann</b> paid<br><b>Bo</b> due ${button("Pay")}<br><b>Cy</b> due ${button("Pay")}</div>`,
    "Ann",
  ],
  ["a part of a code", rows("INV/26/7/2", "Bo"), "INV/26/7"],
  ["a number without its sign", rows("Ann -12.50", "Bo"), "12.50"],
  ["a heading over a longer word", `<h1>Results for INV-10</h1>${rows("INV-104")}`, "INV-10"],
  ["a heading that means another row", `<h1>Results for Ann</h1><ul><li>Ann, paid<li>Bo ${button("Pay")}</ul>`, "Ann"],
  [
    "the heading of another card",
    `<div class=card><h3>Ann</h3><p>Paid</div><div class=card><h3>Bo</h3><p>Due</p>${button("Pay")}</div>`,
    "Ann",
  ],
])("%s picks no record", async ([, html, record]) => {
  const page = await world.open(html);
  expect([(await failure(pay(page, record))).kind, await page.seen()]).toEqual(["ELEMENT_NOT_FOUND", []]);
});

test("words are read as they are drawn, and a heading picks among like rows", async () => {
  const badge = '<span>Cy</span><span style="margin-left: 4px">new</span>';
  const page = await world.open(
    `<div><h2>Open</h2></div><div>${rows("INV-<b>10</b>4", "Ann<br>Lee", badge, "Rent")}</div><section><h2>Late</h2>${rows("Rent")}</section>`,
  );
  for (const record of ["INV-104", "Lee", "Cy", ["Open", "Rent"]]) await pay(page, record);
  expect(await page.seen()).toEqual(["row 0", "row 1", "row 2", "row 3"]);
});

test("in a flat list, the words on a button's line pick it", async () => {
  const page = await world.open(`<div><b>Bo</b> due ${button("Pay", "Bo")}<br><b>Cy</b> due ${button("Pay", "Cy")}</div>`);
  await pay(page, "Cy");
  expect(await page.seen()).toEqual(["Cy"]);
});

test("nothing fits in a frame that no person sees", async () => {
  const page = await world.open(`<iframe style="opacity: 0" src="${world.site.page(button("Pay"))}"></iframe>`);
  await page.call("page.reload", { waitUntil: "load" });
  expect((await failure(pay(page))).kind).toBe("ELEMENT_NOT_FOUND");
});

test("a number that it named and that changes as the pointer arrives stops the click", async () => {
  const page =
    await world.open(`<table><tr><td>Ann<td id=sum>10.00<td>${button("Pay", "Ann", `onmouseover="sum.textContent = '99.00'"`)}
    <tr><td>Bo<td>11.00<td>${button("Pay")}</table>`);
  expect([(await failure(pay(page, ["Ann", "10.00"]))).kind, await page.seen()]).toEqual(["CLICK_MISSED", []]);
});
