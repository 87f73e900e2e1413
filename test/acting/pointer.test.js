import { expect, test } from "vitest";
import { eventually, failure, useGateway } from "../support/fixture.js";

const world = useGateway();
const BOX = "width:100px;height:60px";

test.each([true, false])("tap sends a touch and its click (touch viewport: %s)", async (touch) => {
  const page = await world.open(
    `<button id=b onclick="saw('click')">Go</button><script>b.addEventListener("touchstart", () => saw("touch"))</script>`,
    {
      viewport: { width: 400, height: 600, touch },
    },
  );
  await page.call("input.tap", { selector: "button" });
  expect(await page.seen()).toEqual(["touch", "click"]);
});

test("hover opens a menu that can then be clicked", async () => {
  const page = await world.open(
    `<style>#m a { display: none } #m:hover a { display: block }</style><div id=m><button disabled>Menu</button><a href=# onclick="saw('item')">Item</a></div>`,
  );
  await page.call("input.hover", { selector: "button" });
  await page.call("input.hover", { selector: "button" });
  await page.call("input.click", { ref: await page.ref("Item") });
  expect(await page.seen()).toEqual(["item"]);
});

test("scroll moves the page or a region, and wheels anything else", async () => {
  const page =
    await world.open(`<body style="margin:0;height:2000px"><div id=r style="${BOX};overflow:auto"><p style="margin:0;height:260px">x</div>
    <canvas id=map></canvas><p id=far style="margin-top:1200px">Far</p><script>map.addEventListener("wheel", (e) => { e.preventDefault(); saw(e.deltaY) })</script>`);
  expect(await page.call("input.scroll", { selector: "#r", dy: 999 })).toMatchObject({ position: { x: 0, y: 200 }, atEnd: true });
  expect(await page.call("input.scroll", { x: 20, y: 20, dy: -50 })).toMatchObject({ position: { y: 150 }, atEnd: false });
  await page.call("input.scroll", { selector: "#map", dy: 120 });
  expect(await page.seen()).toEqual([120]);
  expect(await page.call("input.scroll", { dy: 300 })).toMatchObject({ position: { y: 300 }, atEnd: false });
  expect(await page.call("input.scroll", { dy: 9999 })).toMatchObject({ position: { y: 1280 }, atEnd: true });
  await page.call("input.scroll", { dy: -9999 });
  expect((await page.call("input.scroll", { selector: "#far" })).position.y).toBeGreaterThan(700);
});

test("drag serves HTML5 drag and drop, also to a target far below", async () => {
  const page =
    await world.open(`<div id=a draggable=true style="${BOX}" ondragstart="event.dataTransfer.setData('text', 'card')">Card</div><div id=no style="${BOX}">No</div>
    <div id=b style="${BOX};margin-top:2000px" ondragover="event.preventDefault()" ondrop="saw(event.dataTransfer.getData('text'))">Bin</div>`);
  await page.call("input.drag", { from: { selector: "#a" }, to: { selector: "#b" } });
  expect(await page.seen()).toEqual(["card"]);
  expect((await failure(page.call("input.drag", { from: { selector: "#a" }, to: { selector: "#no" } }))).message).toContain(
    "did not accept",
  );
  expect(
    await failure(page.call("input.drag", { from: { selector: "#a" }, to: { selector: "#none" }, waitMs: 0 })),
  ).toMatchObject({ kind: "ELEMENT_NOT_FOUND", inputSent: "no" });
  await page.call("input.drag", { from: { selector: "#a" }, to: { selector: "#b" } });
  expect(await page.seen()).toEqual(["card", "card"]);
});

test("a drop goes to a free part of its target", async () => {
  const zone = (id, style) =>
    `<div id=${id} style="position:absolute;${style}" ondragover="event.preventDefault()" ondrop="saw(id)"></div>`;
  const page = await world.open(
    `<p draggable=true style="${BOX}">Card</p>${zone("wanted", "left:200px;top:0;width:300px;height:300px")}${zone("trash", "left:300px;top:100px;width:100px;height:100px")}`,
  );
  await page.call("input.drag", { from: { selector: "p" }, to: { selector: "#wanted" } });
  expect(await page.seen()).toEqual(["wanted"]);
});

test("drag serves pointer-driven pages, along a path", async () => {
  const page =
    await world.open(`<body style=margin:0><div id=a style="${BOX}" onpointerdown="setPointerCapture(event.pointerId); saw('down')"
    onpointermove="event.buttons && event.y === 300 && saw('via')" onpointerup="saw(event.x + ',' + event.y)"></div>`);
  await page.call("input.drag", { from: { selector: "#a" }, to: { x: 400, y: 100 }, path: [{ x: 200, y: 300 }] });
  expect(await page.seen()).toEqual(["down", "via", "400,100"]);
});

const LOG = `<script>for (const type of ["mousedown", "mouseup", "keydown", "keyup"]) addEventListener(type, (e) => saw([type, e.key ?? e.x].join(" ")))</script>`;

test("raw pointer and key input keep their state between calls", async () => {
  const page = await world.open(`<input autofocus><script>onclick = (e) => saw(e.shiftKey)</script>${LOG}`);
  await page.call("input.key", { key: "shift", action: "down" });
  await page.call("input.pointer", {
    events: [
      { type: "down", x: 20, y: 15 },
      { type: "up", x: 21, y: 15, delayMs: 30 },
    ],
  });
  await page.call("input.type", { text: "a" });
  await page.call("input.key", { key: "Shift", action: "up" });
  expect(await page.seen()).toEqual(["keydown Shift", "mousedown 20", "mouseup 21", true, "keydown A", "keyup A", "keyup Shift"]);
});

test("what is held is released on an abort, at a lease's end and on a disconnect", async () => {
  const page = await world.open(LOG);
  const events = [
    { type: "down", x: 9, y: 9 },
    { type: "up", x: 50, y: 9, delayMs: 20_000 },
  ];
  expect(await failure(page.call("input.pointer", { events, timeoutMs: 1000 }))).toMatchObject({
    kind: "TIMEOUT",
    inputSent: "yes",
  });
  const other = page.via(await world.connect());
  await other.call("tab.lease");
  await other.call("input.key", { key: "Alt", action: "down" });
  await other.call("tab.release");
  await other.call("input.key", { key: "Control", action: "down" });
  other.peer.close();
  await eventually(page.seen).toEqual([
    "mousedown 9",
    "mouseup 9",
    "keydown Alt",
    "keyup Alt",
    "keydown Control",
    "keyup Control",
  ]);
});
