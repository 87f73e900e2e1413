import { expect, test } from "vitest";
import { failure, useGateway } from "../support/fixture.js";

const world = useGateway();
const drag = (page, from, to, more) => page.call("input.drag", { from: { selector: from }, to: to && { selector: to }, ...more });

/** Drops the item before or after the one under the pointer, by the half that the pointer is in. */
const list = (drop = "over[clientY < top + height / 2 ? 'before' : 'after'](held)") => `<ul id=l style="user-select: none">
  ${[..."abcde"].map((id) => `<li id=${id} style="height: 40px"><button>=</button>${id}</li>`).join("")}</ul><script>
  let held; onpointerdown = ({ target }) => (held = target.closest("li"));
  onpointerup = ({ target, clientY }) => { const over = target.closest("li"), { top, height } = over.getBoundingClientRect(); ${drop} }</script>`;

test.each([
  ["d", "b", undefined, "adbce"],
  ["a", "c", undefined, "bcade"],
  ["a", "d", "before", "bcade"],
  ["e", "b", "after", "abecd"],
])("a drag of %s by its handle to %s (%s) gives %s", async (from, to, position, order) => {
  const page = await world.open(list());
  expect(await drag(page, `#${from} button`, `#${to} button`, { position })).not.toHaveProperty("unconfirmed");
  expect(await page.eval("[...l.children].map(({ id }) => id).join('')")).toBe(order);
});

test("a drag that lands on the wrong side is a miss", async () => {
  const page = await world.open(list("over.after(held)"));
  expect((await failure(drag(page, "#e", "#b", { position: "before", waitMs: 0 }))).kind).toBe("CLICK_MISSED");
});

test("a drag that the page shows nothing of is unconfirmed", async () => {
  const page = await world.open(`<p id=a>Card</p><div id=b onpointerup="saw('up')">Bin</div>`);
  expect([(await drag(page, "#a", "#b")).unconfirmed, await page.seen()]).toEqual([true, ["up"]]);
});

test("a drag by an offset moves that far", async () => {
  const page = await world.open(`<p id=a style="position: absolute; left: 50px; top: 50px; margin: 0">Note</p><script>
    onpointerdown = (down) => (onpointermove = ({ x, y }) => Object.assign(a.style, { left: 50 + x - down.x + "px", top: 50 + y - down.y + "px" }))</script>`);
  expect(await drag(page, "#a", undefined, { offset: { x: 120, y: -20 } })).not.toHaveProperty("unconfirmed");
  expect(await page.eval("[a.offsetLeft, a.offsetTop]")).toEqual([170, 30]);
});

test("a drop into the gap that opens above its target is no miss", async () => {
  const page =
    await world.open(`<ul id=l ondragstart="held = event.target.parentNode" ondragover="return false" ondrop="event.target.closest('li').before(held)">
    <li ondragenter="style.paddingTop = '40px'"><p id=a draggable=true>A</p><li><p draggable=true>B</p><li><p id=c draggable=true>C</p></ul>`);
  await drag(page, "#c", "#a");
  expect(await page.eval("l.innerText.replace(/\\s/g, '')")).toBe("CAB");
});
