import { expect, test } from "vitest";
import { button, eventually, failure, useGateway } from "../support/fixture.js";

const world = useGateway();
const GAP = '<div style="height:2500px"></div>';
const SAVE = button("Save");
const at = (x, y, w, h, more = "") => `style="position:absolute;left:${x}px;top:${y}px;width:${w}px;height:${h}px;${more}"`;
const COVER = `<div id=cover class=veil onclick="saw('cover')" style="position:fixed;inset:0;z-index:5"></div>`;
const framed = (html, more = "") => `<iframe src="${world.site.crossPage(html)}" ${more}></iframe>`;

test("a point click is a trusted move, press and release, and reaches a canvas and a closed root", async () => {
  const page =
    await world.open(`<canvas ${at(0, 0, 100, 100)}></canvas><div ${at(200, 0, 99, 99)}><template shadowrootmode=closed>${SAVE}</template></div>
    <script>for (const type of ["mousemove", "mousedown", "mouseup", "click", "dblclick", "contextmenu"])
      document.querySelector("canvas").addEventListener(type, (e) => e.clientX && saw([type, e.isTrusted, e.clientX, e.shiftKey].join()))</script>`);
  expect(await page.call("input.click", { x: 10, y: 10 })).toEqual({ point: { x: 10, y: 10 }, dispatch: "live", effects: {} });
  await page.call("input.click", { x: 210, y: 10, waitUntil: "none" });
  expect(await page.seen()).toEqual([
    ...["mousemove", "mousedown", "mouseup", "click"].map((type) => `${type},true,10,false`),
    "Save",
  ]);
  await page.call("input.click", { selector: "canvas", count: 2, modifiers: ["shift"] });
  await page.call("input.click", { selector: "canvas", button: "right" });
  expect(await page.seen()).toEqual(expect.arrayContaining(["dblclick,true,50,true", "contextmenu,true,50,false"]));
  expect((await failure(page.call("input.click", { x: 10, y: 5000 }))).kind).toBe("OUTSIDE_VIEWPORT");
});

test("a point click goes to the right frame just after a scroll, in a tab that is not in front", async () => {
  const page = await world.open(
    `${button("Top", "top", at(0, 0, 300, 150))}${GAP}${GAP}${framed(button("In", "frame", at(0, 0, 300, 150)), at(0, 2000, 300, 150))}`,
  );
  await page.peer.call("tab.open", { session: page.session });
  const expected = [];
  for (let round = 0; round < 10; round++) {
    page.run(`scrollTo(0, ${round % 2 ? 0 : 2000})`);
    await page.call("input.click", { x: 50, y: 50, waitUntil: "none" });
    expected.push(round % 2 ? "top" : "frame");
    await eventually(page.seen).toEqual(expected);
  }
});

test.each([
  ["far down and to the right", () => button("Save", "Save", at(4000, 4000, 60, 30))],
  [
    "in nested scroll boxes",
    () =>
      `${GAP}<div style="height:200px;overflow:auto">${GAP}<div style="height:90px;overflow:auto">${GAP}${SAVE}${GAP}</div></div>`,
  ],
  ["between tall sticky bars", () => `<div style="position:fixed;inset:12vh 0 0"></div>${GAP}${SAVE}${GAP}`],
  [
    "larger than its scroll box",
    () => `<div style="height:50px;overflow:auto">${button("Save", "Save", "style=height:3000px")}</div>`,
  ],
  [
    "covered but for an edge",
    () => `${button("Save", "Save", at(0, 0, 200, 50))}<i onclick="saw('no')" ${at(0, 0, 175, 50)}></i>`,
  ],
  [
    "round a nested control",
    () =>
      `<div role=button aria-label=Save onclick="saw('Save')" ${at(0, 0, 200, 60)}><button onclick="saw('no')" ${at(60, 10, 80, 40)}>x</button></div>`,
  ],
  ["rotated", () => button("Save", "Save", at(100, 100, 200, 10, "rotate:45deg"))],
  [
    "a link round a floated picture",
    () => `<a href=# aria-label=Save onclick="saw('Save')"><b style="float:left;width:50px;height:50px"></b></a>`,
  ],
  [
    "with slotted text in a closed root",
    () =>
      `<div><template shadowrootmode=closed><button onclick="saw('Save')" style=padding:0><slot></slot></button></template>Save</div>`,
  ],
  [
    "sliding in",
    () => `<style>@keyframes in { from { translate: 600px } }</style>${button("Save", "Save", 'style="animation:in .5s"')}`,
  ],
  [
    "pulsing in place",
    () => `<style>@keyframes beat { to { scale: 1.2 } }</style>${button("Save", "Save", 'style="animation:beat .3s infinite"')}`,
  ],
  [
    "enabled a moment later",
    () => `${button("Save", "Save", "id=b disabled")}<script>setTimeout(() => b.disabled = false, 400)</script>`,
  ],
  ["redrawn as the pointer arrives", () => `<p onmouseenter="innerHTML += ''">${SAVE}</p>`],
  [
    "whose page stops pointer events early",
    () =>
      `${SAVE}<script>for (const type of ["pointerdown", "pointerup"]) addEventListener(type, (e) => e.stopImmediatePropagation(), true)</script>`,
  ],
  ["that goes on the press", () => `<button onmousedown="saw('Save'); this.remove()">Save</button>`],
  [
    "in the gap between two bars",
    () => `<div style="position:fixed;inset:0 0 45vh"></div><div style="position:fixed;inset:80vh 0 0"></div>${GAP}${SAVE}${GAP}`,
  ],
  ["whose label grows on hover", () => `<style>button:hover::after { content: " now" }</style>${SAVE}`],
  [
    "positioned outside an empty box that clips",
    () => `<style>html, body { overflow: hidden }</style><div><main style="position:fixed;inset:0">${SAVE}</main></div>`,
  ],
  [
    "inside a checkbox's label",
    () => `<label><input type=checkbox>Agree or <span style=cursor:pointer onclick="saw('Save')">Save</span></label>`,
  ],
  [
    "in an image map",
    () => `${GAP}<img usemap=#m width=300 height=200 src="data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg'/>">${GAP}
      <map name=m><area shape=circle coords=150,100,30 href=# alt=Other onclick="saw('no')">
      <area shape=poly coords="100,20 280,20 280,180" href=# alt=Save onclick="saw('Save')"></map>`,
  ],
  [
    "in a rotated frame with padding",
    () =>
      framed(
        button("Save", "Save", at(230, 110, 50, 20)),
        'style="margin:200px;padding:25px;transform:rotate(120deg) scale(.8)"',
      ),
  ],
  ["in a zoomed frame", () => `<div style=zoom:1.5>${framed(button("Save", "Save", at(230, 110, 50, 20)))}</div>`],
  ["far down a frame that is far down", () => GAP + framed(GAP + SAVE + GAP) + GAP],
  ["in a frame under a sticky bar", () => `<div style="position:fixed;inset:0 0 30vh"></div>${GAP}${framed(SAVE)}${GAP}`],
  [
    "in a frame that is half covered",
    () => `${framed(button("Save", "Save", at(0, 0, 280, 100)))}<i onclick="saw('no')" ${at(0, 0, 200, 200)}></i>`,
  ],
  [
    "in a same-site frame in a closed root",
    () => `<div><template shadowrootmode=closed><iframe src="${world.site.page(SAVE)}"></iframe></template></div>`,
  ],
])("reaches an element %s", async (_, html) => {
  const page = await world.open(html());
  const ref = await page.ref("Save");
  expect(await page.call("input.click", { ref, waitMs: 5000 })).toMatchObject({
    matchLevel: "exact",
    hit: { ref, name: "Save" },
  });
  await eventually(page.seen).toEqual(["Save"]);
});

test.each([
  ["hidden", "ELEMENT_HIDDEN", () => button("Save", "Save", "hidden")],
  ["in a collapsed section", "ELEMENT_HIDDEN", () => `<div style="height:0;overflow:hidden">${SAVE}</div>`],
  ["in a disabled fieldset", "ELEMENT_DISABLED", () => `<fieldset disabled>${SAVE}</fieldset>`],
  ["aria-disabled", "ELEMENT_DISABLED", () => button("Save", "Save", "aria-disabled=true")],
  ["fixed off screen", "OUTSIDE_VIEWPORT", () => button("Save", "Save", 'style="position:fixed;left:-300px"')],
  [
    "always moving",
    "ELEMENT_MOVING",
    () =>
      `<style>@keyframes go { to { translate: 600px } }</style>${button("Save", "Save", 'style="animation:go 3s linear infinite"')}`,
  ],
  ["covered", "ELEMENT_OBSCURED", () => SAVE + COVER],
  ["behind a modal dialog", "ELEMENT_OBSCURED", () => `${SAVE}<dialog id=d>x</dialog><script>d.showModal()</script>`],
  [
    "letting the pointer through",
    "ELEMENT_OBSCURED",
    () => `<p onclick="saw('no')"><button style=pointer-events:none>Save</button>`,
  ],
  [
    "covered on hover",
    "CLICK_MISSED",
    () => `${button("Save", "Save", 'onmouseover="cover.hidden = false"')}${COVER.replace("<div", "<div hidden")}`,
  ],
  [
    "covered on the press",
    "CLICK_MISSED",
    () => `${button("Save", "Save", 'onmousedown="cover.hidden = false"')}${COVER.replace("<div", "<div hidden")}`,
  ],
  [
    "that moves on the press",
    "CLICK_MISSED",
    () => `<p onclick="saw('no')">${button("Save", "Save", `onmousedown="style.marginLeft = '200px'"`)}`,
  ],
  ["that goes before its click", "CLICK_MISSED", () => button("Save", "Save", 'onmousedown="this.remove()"')],
  ["redrawn on the press", "CLICK_MISSED", () => `<p onmousedown="innerHTML += ''">${SAVE}</p>`],
  [
    "covered by a frame on hover",
    "ELEMENT_OBSCURED",
    () => `${button("Save", "Save", 'onmouseover="ad.hidden = false"')}${framed(COVER, `id=ad hidden ${at(0, 0, 300, 150)}`)}`,
  ],
])("refuses an element %s", async (_, kind, html) => {
  const page = await world.open(html());
  const error = await failure(page.call("input.click", { selector: "button", waitMs: 100 }));
  expect(error).toMatchObject({
    kind,
    inputSent: kind === "CLICK_MISSED" ? "yes" : "no",
    diagnostics: { viewport: { width: 1280 }, scrollPosition: { y: 0 } },
  });
  expect(await page.seen()).toEqual([]);
});

test.each([
  ["disables it", `<input onblur="b.disabled = true">${button("Save", "Save", "id=b")}`],
  ["redraws its icon", `<input onblur="b.innerHTML += ''"><button id=b onclick="saw('Save')"><span>Save</span></button>`],
  [
    "recycles its row",
    `<input onblur="first.textContent = 'Elm'"><ul><li><span id=first>Ash</span>${button("Save", "Save", "id=b")}</ul>`,
  ],
  [
    "closes its list of suggestions",
    `<input onblur="l.hidden = true"><ul id=l onclick="saw('Save')"><li id=b role=option>Oslo</ul>`,
  ],
])("a click fails where leaving the focused field %s", async (_, html) => {
  const page = await world.open(html);
  await page.call("input.fill", { selector: "input", value: "x" });
  expect(await failure(page.call("input.click", { selector: "#b" }))).toMatchObject({ kind: "CLICK_MISSED", inputSent: "yes" });
  expect(await page.seen()).toEqual([]);
});

test("a click follows a button that moves as the focused field is left, and presses it once", async () => {
  const page = await world.open(
    `<input onblur="why.hidden = false"><p id=why hidden>Required</p><p>${button("Save", "Save", `id=b onmousedown="saw('press')"`)}`,
  );
  await page.call("input.fill", { selector: "input", value: "x" });
  await page.call("input.click", { selector: "#b" });
  expect(await page.seen()).toEqual(["press", "Save"]);
});

test.each([
  [
    "an option that is picked on the release",
    `<ul role=listbox onpointerup="saw('done'); innerHTML = ''"><li id=b role=option onclick=0>Oslo</ul>`,
  ],
  [
    "an option that is picked and redrawn on the press",
    `<div role=combobox><p id=shown>None</p><ul role=listbox onmousedown="saw(shown.textContent = 'done'); innerHTML += ''"><li id=b role=option>Oslo</ul></div>`,
  ],
  [
    "a stepper that reaches its bound on the press",
    `<p onpointerdown="saw('done'); n.value = 0; b.disabled = true"><input id=n value=1><button id=b aria-controls=n>Less</button>`,
  ],
  [
    "a field that its own calendar covers",
    `<input id=b onfocus="saw('done'); cover.hidden = false">${COVER.replace("<div", "<div hidden")}`,
  ],
  [
    "a menu item whose text has a cursor of its own",
    `<div id=b role=menuitem onclick="saw('done')"><p style=cursor:pointer;margin:0>Cut</div>`,
  ],
])("a click succeeds on %s", async (_, html) => {
  const page = await world.open(html);
  await page.call("input.click", { selector: "#b" });
  expect(await page.seen()).toEqual(["done"]);
});

test("a click is still confirmed after the page has rewritten itself", async () => {
  const page = await world.open(SAVE);
  await page.call("input.click", { selector: "button" });
  await page.eval("(html) => { document.open(); document.write(html); document.close() }", { args: [button("Again")] });
  await page.call("input.click", { selector: "button" });
  expect(await page.seen()).toEqual(["Save", "Again"]);
});

test("a javascript: link's navigation is always its click's effect", async () => {
  const url = world.site.page(
    `<form action="${world.site.add("Sent")}"></form><a href="javascript:document.forms[0].submit()">Go</a>`,
  );
  const page = await world.open();
  for (let round = 0; round < 8; round++) {
    await page.go(url);
    expect((await page.call("input.click", { selector: "a" })).effects.navigated).toBeDefined();
  }
});

test("a row that shows another record as the pointer arrives is not clicked", async () => {
  const page = await world.open(
    `<ul onmouseover="first.textContent = 'Oak'"><li><span id=first>Ash</span>${SAVE}<li><span>Elm</span>${SAVE}</ul>`,
  );
  expect((await failure(page.call("input.click", { ref: await page.ref("Save") }))).kind).toBe("CLICK_MISSED");
  expect(await page.seen()).toEqual([]);
});

test("the second click of a double click does not fall on the next row", async () => {
  const page = await world.open(
    ["a", "b"].map((row) => `<p><button onclick="saw('${row}'); parentNode.remove()">Drop</button></p>`).join(""),
  );
  expect((await failure(page.call("input.click", { selector: "button", nth: 0, count: 2 }))).kind).toBe("CLICK_MISSED");
  expect(await page.seen()).toEqual(["a"]);
});

test("diagnostics let an agent correct itself in one step", async () => {
  const page =
    await world.open(`${button("Help")}${button("Send", "Send", "id=submit-btn")}<div id=banner class=cookies style="position:fixed;inset:0;padding:50px">
    <a href=#>Policy</a><button onclick="banner.remove()">Accept all</button></div>`);
  const missing = await failure(page.call("input.click", { selector: "#submit", waitMs: 0 }));
  expect(missing).toMatchObject({ code: 1001, diagnostics: { selector: "#submit" } });
  const [best] = missing.diagnostics.similarElements;
  expect(best).toMatchObject({ selector: "#submit-btn", text: "Send", rect: { y: 8 } });
  const covered = await failure(page.call("input.click", { ref: best.ref, waitMs: 0 }));
  expect(covered.diagnostics).toMatchObject({
    targetSelector: "#submit-btn",
    targetRect: best.rect,
    actualElementAtPoint: "div#banner.cookies",
    clickedPoint: { y: expect.any(Number) },
  });
  await page.call("input.click", { selector: covered.diagnostics.dismiss[0].selector });
  const ambiguous = await failure(page.call("input.click", { selector: "button" }));
  expect(ambiguous).toMatchObject({
    kind: "AMBIGUOUS_TARGET",
    diagnostics: { candidates: [{ text: "Help" }, { text: "Send" }] },
  });
  await page.call("input.click", { ref: ambiguous.diagnostics.candidates[1].ref });
  expect(await page.seen()).toEqual(["Send"]);
});

test("a miss says how far the target moved", async () => {
  const page = await world.open(button("Save", "Save", `onmouseover="style.marginLeft = '300px'"`));
  expect((await failure(page.call("input.click", { selector: "button" }))).diagnostics.movedBy).toEqual({ x: 300, y: 0 });
});

test("a point click with expect checks what is there, in frames too", async () => {
  const page = await world.open(
    `${button("Save", "Save", `id=s ${at(0, 0, 90, 40)}`)}${button("Drop", "Drop", at(100, 0, 90, 40))}${framed(button("Pay", "Pay", at(0, 0, 90, 40)), at(0, 200, 300, 150))}`,
  );
  expect((await page.call("input.click", { x: 5, y: 5, expect: { selector: "#s" } })).hit.name).toBe("Save");
  const error = await failure(page.call("input.click", { x: 105, y: 5, expect: { selector: "#s" } }));
  expect(error).toMatchObject({
    kind: "CLICK_MISSED",
    inputSent: "no",
    diagnostics: { targetRect: { x: 0, w: 90 }, clickedPoint: { x: 105, y: 5 } },
  });
  const ref = await page.ref("Pay");
  await page.call("input.click", { x: 20, y: 220, expect: { ref } });
  expect((await failure(page.call("input.click", { x: 200, y: 220, expect: { ref } }))).diagnostics.targetRect).toEqual({
    x: 2,
    y: 202,
    w: 90,
    h: 40,
  });
  expect((await page.call("input.click", { x: 20, y: 220, settle: true })).hit).toMatchObject({ ref, frame: "f1" });
  await eventually(page.seen).toEqual(["Save", "Pay", "Pay"]);
});

test("a click is guarded after document.open() has erased the window's listeners", async () => {
  const page = await world.open("<button>Go</button>");
  await page.call("input.click", { selector: "button" });
  await page.run(`const root = document.documentElement; document.open(); document.close();
    document.replaceChild(root, document.documentElement); root.querySelector("button").onclick = () => saw("go")`);
  await page.call("input.click", { selector: "button" });
  expect(await page.seen()).toEqual(["go"]);
});
