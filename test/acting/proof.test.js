// A verb that sets something says "ok" only where the page shows it, and "unconfirmed" where the page shows nothing.
import { expect, test } from "vitest";
import { failure, useGateway } from "../support/fixture.js";

const world = useGateway();
const fill = (page, value) => page.call("input.fill", { selector: "#f", value });
const check = (page, checked) => page.call("input.check", { selector: "#f", checked });

test("a value that is read back is not unconfirmed", async () => {
  expect(await fill(await world.open("<input id=f>"), "a")).not.toHaveProperty("unconfirmed");
});

test("a dialog that comes before the read-back leaves a check unconfirmed", async () => {
  const page = await world.open(`<input id=f type=checkbox onclick="return confirm('Sure?')">`);
  expect(await check(page, true)).toMatchObject({ unconfirmed: true, effects: { dialog: { message: "Sure?" } } });
});

test("files dropped on a zone that shows nothing of them are unconfirmed", async () => {
  const page = await world.open(`<p id=f ondragover="return false" ondrop="saw('drop'); return false">Drop</p>`);
  const result = await page.call("input.upload", { selector: "#f", files: [{ name: "a.txt", data: "" }], waitMs: 0 });
  expect([result.unconfirmed, await page.seen()]).toEqual([true, ["drop"]]);
});

test("fill reaches the model of an editor that deletes a selection only on a key", async () => {
  const page = await world.open(`<div id=f contenteditable><p>Old</p><p>words</p></div><script>
    let model = "Old words";
    f.onkeydown = () => { if (String(getSelection())) model = "" };
    f.addEventListener("input", ({ data }) => { model += data ?? "" })</script>`);
  await fill(page, "New");
  expect(await page.eval("model")).toBe("New");
});

test("fill does not keep the old text's bold", async () => {
  const page = await world.open("<div id=f contenteditable><p><b>Old</b> words</p></div>");
  await fill(page, "New");
  expect(await page.eval("[f.textContent, f.querySelector('b')]")).toEqual(["New", null]);
});

test("a field that makes chips gets the text once", async () => {
  const page = await world.open(`<input id=f><p id=chips></p><script>f.oninput = () => {
    const pieces = f.value.split(";"); f.value = pieces.pop();
    for (const piece of pieces) chips.append(Object.assign(document.createElement("b"), { textContent: piece })) }</script>`);
  expect((await fill(page, "ash;elm;oak")).value).toBe("oak");
  expect(await page.eval("chips.innerHTML")).toBe("<b>ash</b><b>elm</b>");
});

test("fill goes to the field that takes a placeholder's place", async () => {
  const page = await world.open(
    `<input id=f placeholder=Reply onfocus="hidden = true; g.hidden = false; g.focus()"><textarea id=g hidden></textarea>`,
  );
  await fill(page, "Thanks");
  expect(await page.eval("g.value")).toBe("Thanks");
});

test("a spin button is not given a number that it would change on losing the focus", async () => {
  const page = await world.open("<input id=f role=spinbutton aria-valuemax=20 value=2>");
  expect([(await failure(fill(page, "50"))).kind, await page.eval("f.value")]).toEqual(["INVALID_VALUE", "2"]);
});

test("uncheck clicks a box that only ARIA says is mixed", async () => {
  const page = await world.open(`<input id=f type=checkbox aria-checked=mixed onchange="ariaChecked = null; saw(checked)">`);
  await check(page, false);
  expect(await page.seen()).toEqual([true, false]);
});

test("check goes round a box with three states", async () => {
  const page = await world.open(
    `<b id=f role=checkbox aria-checked=false onclick="saw(ariaChecked = { false: 'mixed', mixed: 'true', true: 'false' }[ariaChecked])">All</b>`,
  );
  await check(page, true);
  expect(await page.seen()).toEqual(["mixed", "true"]);
});

test("a star below a rating's choice is not the choice", async () => {
  const page = await world.open(`<p role=radiogroup onclick="g.ariaChecked = false; saw(event.target.id)">
    <b id=f role=radio aria-checked=true>*</b> <b id=g role=radio aria-checked=true>*</b></p>`);
  await check(page, true);
  expect(await page.seen()).toEqual(["f"]);
});

test("a click whose release lands on a list is a miss", async () => {
  const page = await world.open(`<select id=l multiple hidden style="display: none"></select>
    <a id=f href=# onmousedown="l.style = 'display: block; width: 300px; height: 200px'" onclick="saw('click')" style="display: block; width: 90px">Add</a>`);
  expect([(await failure(page.call("input.click", { selector: "#f" }))).kind, await page.seen()]).toEqual(["CLICK_MISSED", []]);
});

const TINY = "position: absolute; left: -1px; top: -1px; width: 1px; height: 1px; padding: 0; border: 0; overflow: hidden";

test.each([
  ["a control that only the keyboard reaches", `<button id=f style="${TINY}" onclick="saw('hit')">Skip</button>`],
  ["such a control that heeds no key", `<b id=f role=button tabindex=0 style="${TINY}" onclick="saw('hit')">Skip</b>`],
  [
    "a placeholder that goes when it gets the focus",
    `<p id=f role=button tabindex=0 onfocus="hidden = true; g.hidden = false; saw('hit')">Write</p><p id=g role=document contenteditable hidden>New</p>`,
  ],
  ["a tree item that its own label fills", `<div id=f role=treeitem><div onclick="saw('hit')">Letters</div></div>`],
  [
    "a dropdown under its chosen value",
    `<div style="position: relative; border: 1px solid; width: 200px" onclick="saw('hit')"><input id=f role=combobox><b style="position: absolute; inset: 0">Euro</b></div>`,
  ],
  [
    "a link in a menu that flies out of one that flies out",
    `<style>li { position: relative; width: 90px } li ul { position: absolute; left: 90px; top: -900em; padding: 0 } li:hover > ul { top: 0 }</style>
    <ul style="margin: 90px"><li>Posts<ul><li>More<ul><li><a id=f href=# onclick="saw('hit')">New</a></ul></ul></ul>`,
  ],
])("a click lands on %s", async (_, html) => {
  const page = await world.open(html);
  await page.call("input.click", { selector: "#f", waitMs: 0 });
  expect(await page.seen()).toEqual(["hit"]);
});

const wideRow = (
  onScroll,
) => `<div role=grid style="width: 200px; overflow: auto" onscroll="${onScroll}"><div role=row style="position: relative; width: 900px; height: 40px">
  <b id=a role=gridcell>Ash</b><b id=b role=gridcell>12</b><b role=gridcell style="position: absolute; left: 800px"><button onclick="saw('hit')">Edit</button></b></div></div>`;

test.each([
  ["drops the columns that left the view", "window.a?.remove()", ["hit"]],
  ["comes to show another record", "a.textContent = 'Elm'", []],
])("a click far along a row that %s", async (_, onScroll, seen) => {
  const page = await world.open(wideRow(onScroll));
  await page.call("input.click", { ref: await page.ref("Edit") }).catch(({ kind }) => expect(kind).toBe("STALE_REF"));
  expect(await page.seen()).toEqual(seen);
});

test("the keyboard does not get round a modal", async () => {
  const page = await world.open(
    `<button id=f style="${TINY}" onclick="saw('hit')">Skip</button><div role=dialog aria-modal=true>Wait</div>`,
  );
  await failure(page.call("input.click", { selector: "#f", waitMs: 0 }));
  expect(await page.seen()).toEqual([]);
});

test("check finds the part of a label that is no link", async () => {
  const page = await world.open(
    `<label><input id=f type=checkbox hidden>I <a href=# onclick="saw('link')">${"accept the terms ".repeat(6)}</a></label>`,
  );
  await check(page, true);
  expect([await page.eval("f.checked"), await page.seen()]).toEqual([true, []]);
});

test("selectText selects across an editor's inline elements, for the next key to act on", async () => {
  const page = await world.open("<div id=f contenteditable>one <i>two</i> three</div>");
  expect((await page.call("input.selectText", { selector: "#f", text: "two three" })).selected).toBe("two three");
  await page.call("input.type", { text: "x" });
  expect(await page.eval("f.textContent")).toMatch(/^one\sx$/);
});

test("selectText takes a repeated text only with nth", async () => {
  const page = await world.open("<textarea id=f>a.b a-b a.b</textarea>");
  expect((await failure(page.call("input.selectText", { selector: "#f", text: "a.b" }))).kind).toBe("AMBIGUOUS_TARGET");
  await page.call("input.selectText", { selector: "#f", text: "a.b", nth: 1 });
  expect(await page.eval("[f.selectionStart, f.selectionEnd]")).toEqual([8, 11]);
});

test("selectText tells nothing of a password", async () => {
  const page = await world.open("<input id=f type=password value=abc>");
  for (const text of ["a", "z"])
    expect((await failure(page.call("input.selectText", { selector: "#f", text }))).kind).toBe("NOT_EDITABLE");
});

const VIRTUAL = `<div id=f style="height: 200px; overflow: auto"><div id=rows style="height: 1200px; box-sizing: border-box"></div></div><script>
  (f.onscroll = () => { const first = Math.floor(f.scrollTop / 20); rows.style.paddingTop = first * 20 + "px";
    rows.innerHTML = Array.from({ length: Math.min(11, 60 - first) }, (_, n) => "<div style='height: 20px'>Row " + (first + n) + "</div>").join("") })()</script>`;

test.each([
  ["further down", 0, "Row 47"],
  ["further up, and not a longer one", 1000, "Row 5"],
])("scroll brings a virtual list to a text that is %s", async (_, top, text) => {
  const page = await world.open(VIRTUAL);
  await page.eval(`f.scrollTop = ${top}; f.onscroll()`);
  expect(await page.call("input.scroll", { text })).not.toHaveProperty("unconfirmed");
  expect(await page.eval("[...rows.children].map((row) => row.textContent)")).toContain(text);
});

test("scroll goes back where the text is nowhere", async () => {
  const page = await world.open(VIRTUAL);
  const { kind } = await failure(page.call("input.scroll", { selector: "#f", text: "Row 99" }));
  expect([kind, await page.eval("f.scrollTop")]).toEqual(["ELEMENT_NOT_FOUND", 0]);
});

const DATE_MASK = `oninput="value = (value.replace(/[^0-9]/g, '').match(/^(..)(..)(.+)/) ?? [0, value]).slice(1).join('.')"`;

test("a masked date is entered in the order of its placeholder", async () => {
  const page = await world.open(`<input id=f placeholder=dd.mm.yyyy ${DATE_MASK}>`);
  await fill(page, "2031-05-06");
  expect(await page.eval("f.value")).toBe("06.05.2031");
});

test.each([
  ["regroups a date", DATE_MASK, "2031-05-06"],
  ["drops a leading zero", `oninput="value = value && Number(value)"`, "0042"],
])("fill fails on a field that %s", async (_, mask, value) => {
  const page = await world.open(`<input id=f ${mask}>`);
  expect([(await failure(fill(page, value))).kind, await page.eval("f.value")]).toEqual(["INVALID_VALUE", ""]);
});

test.each([
  ["lists the file", "plan.txt (2 KB)", undefined],
  ["names the file in a sentence", "We cannot take <b>plan.txt</b>", true],
  ["shows nothing", "", true],
])("an upload to a page that empties the input and %s", async (_, html, unconfirmed) => {
  const page = await world.open(
    `<input id=f type=file onchange="saw(files[0].name); value = ''; p.innerHTML = '${html}'"><p id=p>`,
  );
  const result = await page.call("input.upload", { selector: "#f", files: [{ name: "plan.txt", data: "" }] });
  expect([result.unconfirmed, await page.seen()]).toEqual([unconfirmed, ["plan.txt"]]);
});

test.each([
  ["shows another choice", "<b>Ash</b>", true],
  ["stands for a hidden select", "<select hidden><option>Ash</select>", true],
  ["holds only its text", "", undefined],
])("fill on a combobox that %s", async (_, html, unconfirmed) => {
  const page = await world.open(
    `<div style="border: 1px solid; width: 300px">${html}<input id=f role=combobox style="border: 0"></div>`,
  );
  expect([(await fill(page, "Elm")).unconfirmed, await page.eval("f.value")]).toEqual([unconfirmed, "Elm"]);
});

test("scroll passes a number that only begins as the wanted one does", async () => {
  const page = await world.open(`<p>Lot 4-1-9</p><p style="margin-top: 4000px">Lot 4-1.</p>`);
  await page.call("input.scroll", { text: "Lot 4-1" });
  expect(await page.eval("scrollY")).toBeGreaterThan(2000);
});

test("fill sets a slider that rounds its number by its text", async () => {
  const page = await world.open(`<b id=f role=slider tabindex=0 aria-valuenow=0.5 aria-valuetext=0.50 onkeydown="
    cents += event.key === 'ArrowUp' ? 1 : -1; ariaValueNow = (cents / 100).toFixed(1); ariaValueText = (cents / 100).toFixed(2)">Mix</b>
    <script>let cents = 50</script>`);
  await fill(page, "0.63");
  expect(await page.eval("cents")).toBe(63);
});
