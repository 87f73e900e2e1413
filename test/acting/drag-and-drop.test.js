// While an HTML5 drag is open the page ignores all mouse and key events, so every way out of one must end it.
import { expect, test } from "vitest";
import { eventually, failure, refIn, useGateway } from "../support/fixture.js";

const world = useGateway();

const box = (top) => `style="position:absolute;left:0;top:${top}px;width:100px;height:60px"`;
const board = (name, { binTop = 100, onStart = "" } = {}) => `
  <div role=button draggable=true ${box(0)} ondragstart="event.dataTransfer.setData('text', '${name}'); ${onStart}"
    ondragend="saw('end')">Card ${name}</div>
  <div role=button ${box(binTop)} ondragover="event.preventDefault()"
    ondrop="saw(event.dataTransfer.getData('text') + ' in ${name}')">Bin ${name}</div>
  <button ${box(200)} onclick="saw('click ${name}')" onkeydown="saw(event.key)">Go ${name}</button>`;
const framed = (html) =>
  `<iframe src=${world.site.crossPage(html)} style="position:absolute;left:300px;top:0;height:300px;border:0"></iframe>`;
const busy = (ms) => `for (const end = performance.now() + ${ms}; performance.now() < end; );`;

const [CARD, BIN, GO] = [30, 130, 230].map((y) => ({ x: 50, y }));
const CARRY = [
  { type: "move", ...CARD },
  { type: "down", ...CARD },
  { type: "move", x: 50, y: 50 },
  { type: "move", ...BIN },
];

test("a drag that times out as the page starts it leaves the page listening", async () => {
  const page = await world.open(board("a", { onStart: `saw('start'); ${busy(150)}` }));
  // The browser's news of the start races with the move's ack.
  for (let round = 0; round < 20; round++) {
    await failure(page.call("input.drag", { from: CARD, to: BIN, timeoutMs: 120 }));
    await page.call("input.click", GO);
    expect((await page.eval("seen.splice(0)")).join()).toMatch(/^(start,end,)?click a$/);
  }
});

test.each([
  ["into a frame of another site", "a", "b", 100],
  ["out of a frame of another site", "b", "a", 100],
  ["out of such a frame, which is then scrolled away", "b", "a", 3000],
])("a drag %s drops, and ends in both", async (_, from, to, binTop) => {
  const page = await world.open(board("a", { binTop }) + framed(board("b")));
  const text = await page.text();
  const [card, bin, ...buttons] = [`Card ${from}`, `Bin ${to}`, "Go a", "Go b"].map((name) => ({ ref: refIn(text, name) }));
  await page.call("input.drag", { from: card, to: bin });
  for (const button of buttons) await page.call("input.click", button);
  await eventually(async () => (await page.seen()).sort()).toEqual([`${from} in ${to}`, "click a", "click b", "end"].sort());
});

test("a drag from a point in a frame is no click when it is given up", async () => {
  const handle = `<div ${box(0)} onmousedown="saw('down')" onmouseup="saw('up')" onclick="saw('click')"></div>`;
  const page = await world.open(framed(`${handle}<script>onmousemove = () => { ${busy(50)} }</script>`));
  const path = Array.from({ length: 100 }, (_, step) => ({ x: 320 + (step % 2), y: 100 }));
  const dragging = failure(page.call("input.drag", { from: { x: 350, y: 30 }, to: BIN, path, timeoutMs: 2000 }));
  expect((await dragging).kind).toBe("TIMEOUT");
  await page.call("input.click", { x: 350, y: 30 });
  await eventually(page.seen).toEqual(["down", "up", "down", "up", "click"]);
});

test("raw events in one burst drag and drop, and those after them arrive", async () => {
  const page = await world.open(board("a"));
  const click = ["down", "up"].map((type) => ({ type, ...GO }));
  await page.call("input.pointer", { events: [...CARRY, { type: "up", ...BIN }, ...click] });
  expect(await page.seen()).toEqual(["a in a", "end", "click a"]);
});

test("a raw drag lasts from one call to the next", async () => {
  const page = await world.open(board("a"));
  for (const event of [...CARRY, { type: "up", ...BIN }]) await page.call("input.pointer", { events: [event] });
  expect(await page.seen()).toEqual(["a in a", "end"]);
});

test("a raw drag that times out drops nothing", async () => {
  const page = await world.open(board("a"));
  await page.call("input.pointer", { events: CARRY });
  const events = [
    { type: "move", ...BIN },
    { type: "up", ...BIN, delayMs: 5000 },
  ];
  await failure(page.call("input.pointer", { events, timeoutMs: 500 }));
  await page.call("input.click", GO);
  expect(await page.seen()).toEqual(["end", "click a"]);
});

test("a click cancels a drag that was left open", async () => {
  const page = await world.open(board("a"));
  await page.call("input.pointer", { events: CARRY });
  await page.call("input.click", GO);
  expect(await page.seen()).toEqual(["end", "click a"]);
});

test("the drag of a client that leaves is cancelled", async () => {
  const page = await world.open(board("a"));
  const leaver = page.via(await world.connect());
  await leaver.call("input.pointer", { events: CARRY });
  leaver.peer.close();
  await eventually(page.seen).toEqual(["end"]);
  await page.call("input.press", { selector: "button", key: "x" });
  expect(await page.seen()).toEqual(["end", "x"]);
});
