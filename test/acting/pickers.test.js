import { expect, test } from "vitest";
import { failure, useGateway } from "../support/fixture.js";

const world = useGateway();
const fill = (page, value) => page.call("input.fill", { selector: "#f", value });

/** A calendar with no roles or labels, in German, whose grid starts with days of the month before. */
const calendar = (field, onPick = "saw(f.value = day.toLocaleDateString('de')); c.hidden = true") => `<html lang=de>${field}
  <div id=c hidden style="position: absolute; width: 220px; background: white" onmousedown="return false">
  <p><button onclick="draw(--month)">‹</button> <b id=h></b> <button onclick="draw(++month)">›</button></p><p id=days></p></div><script>
  let month = 0;
  function draw() {
    h.textContent = new Date(2031, month).toLocaleDateString("de", { month: "long", year: "numeric" });
    days.replaceChildren(...Array.from({ length: 35 }, (_, index) => new Date(2031, month, index - 2)).map((day) =>
      Object.assign(document.createElement("button"), { textContent: day.getDate(), onclick() { ${onPick} } })));
  }
  f.onclick = f.oninput = () => { c.hidden = false; draw() };
  f.addEventListener("blur", () => (c.hidden = true))</script>`;

test.each([
  ["2031-03-30", "30.3.2031"],
  ["29 November 2030", "29.11.2030"],
])("fill turns a calendar to %s", async (value, shown) => {
  const page = await world.open(calendar("<input id=f readonly>"));
  expect([(await fill(page, value)).value, await page.seen()]).toEqual([shown, [shown]]);
});

test("fill uses the calendar of a field that drops the typed date when it is left", async () => {
  const page = await world.open(calendar(`<input id=f onblur="if (value.includes('-')) value = ''">`));
  await fill(page, "2031-02-03");
  expect(await page.eval("f.blur(), f.value")).toBe("3.2.2031");
});

test("fill fails where the calendar ignores the day", async () => {
  const page = await world.open(calendar("<input id=f readonly value=1.1.2031>", "c.hidden = true"));
  expect((await failure(fill(page, "2031-01-09"))).kind).toBe("INVALID_VALUE");
});

test("an unchanged date that reads both ways is no proof", async () => {
  const page = await world.open(calendar("<input id=f readonly value=1.2.2031>", "c.hidden = true"));
  expect((await fill(page, "2031-01-02")).unconfirmed).toBe(true);
});

test("fill with a date does not press a plain button", async () => {
  const page = await world.open(`<button id=f onclick="saw('Delete')">Delete</button>`);
  expect([(await failure(fill(page, "2031-01-09"))).kind, await page.seen()]).toEqual(["NOT_EDITABLE", []]);
});

test("fill gives each part of a date field its own number", async () => {
  const part = (max) => `<input role=spinbutton size=4 aria-valuemax=${max}>`;
  const page = await world.open(`<p id=f role=group>${part(31)}.${part(12)}.${part(9999)}</p>`);
  await fill(page, "2031-03-04");
  expect(await page.eval("[...f.children].map((part) => part.value)")).toEqual(["04", "03", "2031"]);
});

test.each([
  ["field for a hex code", `<input value=ff0000 oninput="f.style.background = '#' + value">`],
  ["swatch", `<button style="background: #336699; padding: 9px" onclick="f.style.background = style.background"></button>`],
])("fill sets a colour through its popup's %s", async (_, content) => {
  const page = await world.open(`<button id=f aria-haspopup=dialog style="padding: 9px" onclick="p.hidden = !p.hidden"></button>
    <p id=p hidden style="position: absolute">${content}</p>`);
  await fill(page, "#336699");
  expect(await page.eval("[f.style.backgroundColor, p.hidden]")).toEqual(["rgb(51, 102, 153)", true]);
});

test("fill walks a slider whose stops are uneven", async () => {
  const page = await world.open(`<b id=f role=slider tabindex=0 aria-valuenow=0>o</b><script>const stops = [0, 1, 2, 10, 50, 51];
    f.onkeydown = ({ key }) => (f.ariaValueNow = stops[stops.indexOf(+f.ariaValueNow) + (key === "ArrowUp" ? 1 : -1)] ?? f.ariaValueNow)</script>`);
  await fill(page, "10");
  expect(await page.eval("f.ariaValueNow")).toBe("10");
});

test("fill drags a divider that takes no keys", async () => {
  const page =
    await world.open(`<div id=f role=separator aria-valuenow=50 style="position: absolute; left: 200px; width: 8px; height: 90px"></div><script>
    onpointermove = ({ buttons, clientX }) => { if (buttons) { f.style.left = clientX - 4 + "px"; f.ariaValueNow = (clientX - 4) / 4 } }</script>`);
  await fill(page, "23");
  expect(await page.eval("f.ariaValueNow")).toBe("23");
});

test("fill fails where the calendar adds the day to the one that it had", async () => {
  const onPick = "f.value += ', ' + day.toLocaleDateString('de'); c.hidden = true";
  const page = await world.open(calendar("<input id=f readonly value=20.1.2031>", onPick));
  expect((await failure(fill(page, "2031-01-09"))).kind).toBe("INVALID_VALUE");
  expect(await page.eval("f.value")).toBe("20.1.2031, 9.1.2031");
});
