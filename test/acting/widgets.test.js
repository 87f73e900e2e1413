import { expect, test } from "vitest";
import { eventually, failure, useGateway } from "../support/fixture.js";

const world = useGateway();
const CODE = "for x in y:\n\tif x:\n\t\tgo(x,   1)";
const FILE = { name: "a.txt", data: btoa("hello") };
const fill = (page, value) => page.call("input.fill", { selector: "#f", value });

const drawnEditor = (draw) => `<div style="position:relative;width:400px;height:90px">
  <textarea id=f style="position:absolute;width:1px;height:1px" oninput="${draw}"></textarea>
  <pre id=view aria-hidden=true style="position:absolute;inset:0;margin:0;background:#fff">a\n  b</pre></div>`;

test("a snapshot shows the text that an editor draws over its field", async () => {
  expect(await (await world.open(drawnEditor(""))).text()).toContain('value="a\\n  b"');
});

test("fill sets such an editor", async () => {
  const page = await world.open(drawnEditor("view.textContent = value"));
  await fill(page, CODE);
  expect(await page.eval("view.textContent")).toBe(CODE);
});

test("fill fails where the field takes the text and its editor does not", async () => {
  expect((await failure(fill(await world.open(drawnEditor("")), CODE))).kind).toBe("INVALID_VALUE");
});

test.each([
  [
    "an editable element",
    `<div id=f contenteditable style="white-space:pre" oninput="textContent = innerText.replace(/^\\s+/gm, '')"></div>`,
  ],
  ["a textarea", `<textarea id=f oninput="value = value.replace(/^\\s+/gm, '')"></textarea>`],
])("fill fails where %s drops the indentation", async (_, html) => {
  expect((await failure(fill(await world.open(html), CODE))).kind).toBe("INVALID_VALUE");
});

test.each([
  ["a tooltip", "<p style='position:absolute;top:0;margin:0;width:300px;height:60px'></p>", "a"],
  ["a modal", "<div role=dialog aria-modal=true style='position:absolute;top:0;width:300px;height:60px'></div>", ""],
])("only a modal keeps keys from a covered field: %s", async (_, cover, value) => {
  const page = await world.open(`<input id=f>${cover}`);
  await page
    .call("input.type", { selector: "#f", text: "a", waitMs: 0 })
    .catch((error) => expect(error.kind).toBe("ELEMENT_OBSCURED"));
  expect(await page.eval("f.value")).toBe(value);
});

test("typing starts where the page put the caret", async () => {
  const page = await world.open(`<input id=f value="()" onfocus="setTimeout(() => setSelectionRange(1, 1))">`);
  await page.call("input.type", { selector: "#f", text: "47" });
  expect(await page.eval("f.value")).toBe("(47)");
});

test("fill works a mask that takes keys only", async () => {
  const page = await world.open(
    `<input id=f onbeforeinput="event.preventDefault()" onkeypress="value += (value.length === 2 ? '/' : '') + event.key">`,
  );
  expect((await fill(page, "1230")).value).toBe("12/30");
});

test("fill spreads a code over boxes of one character", async () => {
  const page = await world.open(`<p><input id=f maxlength=1 size=1>${"<input maxlength=1 size=1>".repeat(5)}</p>`);
  await fill(page, "123 456");
  expect(await page.eval("[...document.querySelectorAll('input')].map((box) => box.value).join()")).toBe("1,2,3,4,5,6");
});

const SLIDER = `<b id=f role=slider tabindex=0 aria-valuemax=9 aria-valuenow=1 onkeydown="ariaValueNow = +ariaValueNow + ({ ArrowRight: 0.5, ArrowLeft: -0.5 }[event.key] ?? 0)">o</b>`;

test.each([
  ["7.5", "7.5"],
  ["3.2", "1"],
  ["12", "1"],
])("fill with %s leaves an ARIA slider at %s", async (value, left) => {
  const page = await world.open(SLIDER);
  const outcome = await fill(page, value).catch((error) => error);
  expect([outcome.kind, await page.eval("f.ariaValueNow")]).toEqual([value === left ? undefined : "INVALID_VALUE", left]);
});

const upload = (page) => page.call("input.upload", { selector: "#f", files: [FILE], waitMs: 0 });

test.each([
  [
    "showOpenFilePicker",
    `<button id=f onclick="showOpenFilePicker().then(([handle]) => handle.getFile()).then((file) => file.text()).then(saw)">Open</button>`,
  ],
  [
    "a drop zone",
    `<p id=f ondragover="return false" ondrop="event.dataTransfer.files[0].text().then(saw); return false">Drop</p>`,
  ],
])("upload serves %s", async (_, html) => {
  const page = await world.open(html);
  await upload(page);
  await eventually(page.seen).toEqual(["hello"]);
});

test("upload fails on a page that only keeps drops from the browser", async () => {
  const page = await world.open("<p id=f>Text</p><script>document.ondragover = document.ondrop = () => false</script>");
  expect((await failure(upload(page))).kind).toBe("NOT_EDITABLE");
});

test.each([
  ["the link that a wide menu item holds", `<li id=f role=menuitem><a href=# onclick="saw('hit')">Help</a>`],
  [
    "a curved line",
    `<svg width=400 height=150><path id=f d="M10 140Q200 -120 390 140" fill=none stroke=red stroke-width=2 onclick="saw('hit')"/></svg>`,
  ],
  [
    "an action that shows on hover",
    `<style>li button{display:none}li:hover button{display:inline}</style><ul style="margin:90px"><li>Elm <button id=f onclick="saw('hit')">Edit</button></ul>`,
  ],
])("a click lands on %s", async (_, html) => {
  const page = await world.open(html);
  await page.call("input.click", { selector: "#f" });
  expect(await page.seen()).toEqual(["hit"]);
});

test("a context menu that opens under the pointer is no miss", async () => {
  const page = await world.open(
    `<button id=f oncontextmenu="saw('menu'); m.hidden = false; return false">File</button><p id=m hidden style="position:fixed;inset:0;margin:0"></p>`,
  );
  await page.call("input.click", { selector: "#f", button: "right" });
  expect(await page.seen()).toEqual(["menu"]);
});

test("a placeholder that becomes a field is no miss", async () => {
  const page = await world.open(
    `<button id=f onmousedown="hidden = true; g.hidden = false; g.focus(); return false">Add a note</button><input id=g hidden>`,
  );
  await page.call("input.click", { selector: "#f" });
  expect(await page.eval("document.activeElement.id")).toBe("g");
});

test("an HTML5 list that reorders without accepting the drop has been dragged", async () => {
  const page = await world.open(
    `<ul id=l ondragstart="held = event.target" ondragenter="event.target.after(held)"><li id=a draggable=true>A<li draggable=true>B<li id=c draggable=true>C</ul>`,
  );
  await page.call("input.drag", { from: { selector: "#a" }, to: { selector: "#c" } });
  expect(await page.eval("l.textContent")).toBe("BCA");
});

test("a drag that only moves an item within its own list is a miss", async () => {
  const page = await world.open(`<ul id=l><li id=a>A<li>B</ul><ul><li id=c>C</ul><script>onmouseup = () => l.append(a)</script>`);
  const error = await failure(page.call("input.drag", { from: { selector: "#a" }, to: { selector: "#c" } }));
  expect(error).toMatchObject({ kind: "CLICK_MISSED", inputSent: "yes" });
});

test("select leaves alone an option that is chosen, where a click would clear it", async () => {
  const page = await world.open(`<input id=f role=combobox readonly value=Elm aria-controls=l onclick="l.hidden = false">
    <ul id=l role=listbox hidden onclick="f.value = ''"><li role=option>Elm</ul>`);
  await page.call("input.select", { selector: "#f", options: ["Elm"] });
  expect(await page.eval("f.value")).toBe("Elm");
});

test("select reports a chip that it could not remove", async () => {
  const page = await world.open(`<p><b class=chip>Ash</b><input id=f role=combobox aria-controls=l onclick="l.hidden = false"></p>
    <ul id=l role=listbox hidden onclick="f.insertAdjacentHTML('beforebegin', '<b class=chip>Elm</b>'); hidden = true"><li role=option>Elm</ul>`);
  expect((await page.call("input.select", { selector: "#f", options: ["Elm"] })).selected).toEqual(["Ash", "Elm"]);
});
