import { expect, test } from "vitest";
import { failure, useGateway } from "../support/fixture.js";

const world = useGateway();
const STALE = { kind: "STALE_REF", inputSent: "no" };

test.each([
  ["German", "10 € an Anna senden", "9.000 € an Anna senden", "Bestätigen"],
  ["Japanese", "花子に1000円を送る", "花子に900000円を送る", "確認"],
  ["Arabic", "أرسل ١٠ إلى ليلى", "أرسل ٩٠٠٠ إلى ليلى", "تأكيد"],
])("in %s, a dialog's changed amount is refused, and the error says what changed", async (_, from, to, label) => {
  const page = await world.open(`<div role=dialog><p id=ask>${from}</p><button onclick="saw(1)">${label}</button></div>`);
  const ref = await page.ref(label);
  await page.eval("(text) => { ask.textContent = text }", { args: [to] });
  expect(await failure(page.call("input.click", { ref }))).toMatchObject({ ...STALE, diagnostics: { drift: { from, to } } });
  expect(await page.seen()).toEqual([]);
});

test.each([
  ["German", "3 Antworten", "4 Antworten"],
  ["Japanese", "返信3件", "返信4件"],
  ["Arabic", "٣ ردود", "٤ ردود"],
])("in %s, a counter in a label is stable, with its drift", async (_, from, to) => {
  const page = await world.open(`<button onclick="saw(1)">${from}</button>`);
  const ref = await page.ref(from);
  await page.eval("(text) => { document.querySelector('button').textContent = text }", { args: [to] });
  expect(await page.call("input.click", { ref })).toMatchObject({ matchLevel: "stable", drift: { from, to } });
  expect(await page.seen()).toEqual([1]);
});

const TOGGLE = `<button onclick="saw(textContent); textContent = textContent === 'Abspielen' ? 'Anhalten' : 'Abspielen'">Abspielen</button>`;

test("a ref survives a change that its own client's click made", async () => {
  const page = await world.open(TOGGLE);
  const ref = await page.ref("Abspielen");
  for (let click = 0; click < 3; click++) await page.call("input.click", { ref });
  expect(await page.seen()).toEqual(["Abspielen", "Anhalten", "Abspielen"]);
});

test("a ref does not survive the same change made by another client", async () => {
  const page = await world.open(TOGGLE);
  const ref = await page.ref("Abspielen");
  await page.via(await world.connect()).call("input.click", { ref });
  expect(await failure(page.call("input.click", { ref }))).toMatchObject(STALE);
  expect(await page.seen()).toEqual(["Abspielen"]);
});

test("Delete is refused the second time, in a list that moved up into the same nodes", async () => {
  const page =
    await world.open(`<ul>${"<li><span></span> <button>削除</button>".repeat(3)}</ul><script>names = ["梅", "桜", "松", "竹"];
    const draw = () => document.querySelectorAll("span").forEach((span, at) => { span.textContent = names[at] });
    onclick = () => { saw(names.shift()); draw() }; draw()</script>`);
  const ref = await page.ref("削除");
  await page.call("input.click", { ref });
  expect(await failure(page.call("input.click", { ref }))).toMatchObject(STALE);
  expect(await page.seen()).toEqual(["梅"]);
});

test.each([
  ["input.click", {}, `<button id=it onmouseover="textContent = 'Unsubscribe'" onclick="saw(1)">Subscribe</button>`],
  [
    "input.check",
    { checked: true },
    `<label onmouseover="word.textContent = 'Unsubscribe'"><input id=it type=checkbox onchange="saw(1)"><span id=word>Subscribe</span></label>`,
  ],
])("minMatch holds in %s where the label flips as the pointer arrives", async (method, params, html) => {
  const page = await world.open(`<p style="height:50px"></p>${html}`);
  await failure(page.call(method, { ref: await page.ref("Subscribe"), minMatch: "exact", ...params }));
  expect(await page.seen()).toEqual([]);
});

test("a redrawn ref stays reidentified for each client until that client is told", async () => {
  const page = await world.open(`<div id=app><button onclick="saw(1)">Pay</button></div>`);
  const ref = await page.ref("Pay");
  await page.run("app.innerHTML = app.innerHTML");
  await page.via(await world.connect()).call("page.get", { ref, what: "text" });
  expect(await failure(page.call("input.click", { ref, minMatch: "exact" }))).toMatchObject(STALE);
  expect((await page.call("input.click", { ref })).matchLevel).toBe("reidentified");
  expect((await page.call("input.click", { ref })).matchLevel).toBe("exact");
});

test("a toolbar's ref survives a pushState", async () => {
  const page = await world.open(
    `<div role=toolbar><button onclick="saw(1); history.pushState(0, '', '/v' + seen.length)">Zoom</button></div>`,
  );
  const ref = await page.ref("Zoom");
  for (let click = 0; click < 2; click++) await page.call("input.click", { ref });
  expect(await page.seen()).toEqual([1, 1]);
});

test("check fails where the page cancels the tick and changes the row", async () => {
  const page = await world.open(
    `<ul><li><input type=checkbox aria-label=Done onclick="name1.textContent = 'Locked'; return false"><b id=name1>Elm</b></ul>`,
  );
  expect((await failure(page.call("input.check", { ref: await page.ref("Done"), checked: true, waitMs: 0 }))).kind).toBe(
    "INVALID_VALUE",
  );
});

test("a number that changes once, a second after the page loaded, is no clock", async () => {
  const page = await world.open("<main><h1 id=h>Order 7</h1><button>Cancel</button></main>");
  const ref = await page.ref("Cancel");
  await page.eval("new Promise((done) => setTimeout(() => done((h.textContent = 'Order 8')), 1000 - performance.now()))");
  expect((await failure(page.call("input.click", { ref, waitMs: 0 }))).kind).toBe("STALE_REF");
});
