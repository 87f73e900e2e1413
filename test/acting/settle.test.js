import { expect, test } from "vitest";
import { failure, useGateway } from "../support/fixture.js";

const world = useGateway();

const go = (script, before = "") =>
  `<button>Go</button><p id=out></p><script>${before}; document.querySelector("button").onclick = async () => { ${script} }</script>`;
const click = (page, more) => page.call("input.click", { selector: "button", settle: true, ...more });
const DONE = "out.textContent = 'Done'";
const slow = (ms) => world.site.add((_, response) => setTimeout(() => response.end("ok"), ms).unref());

test.each([
  ["a timer set through a saved function", () => go(`later(() => ${DONE}, 300)`, "const later = setTimeout")],
  ["an interval", () => go(`let n = 0; const id = setInterval(() => { if (++n > 3) { clearInterval(id); ${DONE} } }, 80)`)],
  ["an animation", () => go(`await out.animate({ opacity: [0, 1] }, 300).finished; ${DONE}`)],
  [
    "a timer in a frame",
    () =>
      `<iframe srcdoc="<script>onmessage = () => setTimeout(() => document.body.append('Done'), 300)</script>"></iframe>${go("frames[0].postMessage(1)")}`,
  ],
  [
    "a worker's request",
    () =>
      go(
        "worker.postMessage(1)",
        `const worker = new Worker(URL.createObjectURL(new Blob(["onmessage = () => fetch('" + origin + "${slow(300)}').then(() => postMessage(1))"]))); worker.onmessage = () => ${DONE}`,
      ),
  ],
])("settle waits for %s", async (_, html) => {
  const result = await click(await world.open(html()));
  expect([result.changes, result.settled]).toEqual([expect.stringContaining("Done"), undefined]);
});

test.each([
  [
    "polling",
    () => `(async () => { for (;;) { await fetch("${slow(150)}"); await new Promise((done) => setTimeout(done, 50)) } })()`,
  ],
  ["a heartbeat", () => "(function beat() { setTimeout(beat, 200) })()"],
  ["a shared worker", () => `new SharedWorker(URL.createObjectURL(new Blob([""])))`],
])("settle does not wait out %s that was going on anyway", async (_, script) => {
  const result = await click(await world.open(go(DONE, script())));
  expect([result.changes, result.settled]).toEqual(["+ Done", undefined]);
});

test("the page's timer functions still look native", async () => {
  const page = await world.open("");
  expect(
    await page.eval("[String(setTimeout), setTimeout.name, Object.keys(window).some((key) => /tabwire/i.test(key))]"),
  ).toEqual(["function setTimeout() { [native code] }", "setTimeout", false]);
});

test("a toast that came and went is in flashed", async () => {
  const page = await world.open(go("out.textContent = 'Saved'; setTimeout(() => out.textContent = '', 300)"));
  expect(await click(page)).toMatchObject({ changes: "", flashed: ["Saved"] });
});

test("a toast is in flashed although many rows were drawn with it", async () => {
  const draw = "rows.innerHTML = Array.from({ length: 200 }, (_, n) => '<div>Row ' + n + '</div>').join('')";
  const toast = "out.innerHTML = '<div>Not saved</div>'; setTimeout(() => out.replaceChildren(), 600)";
  const page = await world.open(`<div id=rows></div>${go(`${draw}; ${toast}`, draw)}`);
  expect(await click(page)).toMatchObject({ changes: "", flashed: ["Not saved"] });
});

test("a popover that opened before the click is in meanwhile", async () => {
  const page = await world.open(`${go("")}<div popover=manual id=note>Sent</div>`);
  await page.text();
  await page.run("note.showPopover()");
  expect(await click(page)).toMatchObject({ meanwhile: "+ Sent", changes: "" });
});

test("what came between two calls is in meanwhile", async () => {
  const page = await world.open(go(DONE));
  await page.text();
  await page.run("document.body.prepend('News')");
  expect(await click(page)).toMatchObject({ meanwhile: "+ News", changes: "+ Done" });
});

test.each([
  ["a class", "document.body.className = 'dark'", true],
  ["a drawing", "document.querySelector('canvas').getContext('2d').fillRect(0, 0, 40, 40)", true],
  ["nothing", "", undefined],
])("visual is true only where something changed: %s", async (_, script, visual) => {
  const { changes, visual: told } = await click(await world.open(`<canvas></canvas>${go(script)}`));
  expect([changes, told]).toEqual(["", visual]);
});

test("a request that outlasts settling is in pending", async () => {
  const path = slow(20_000);
  const result = await click(await world.open(go(`fetch("${path}", { method: "POST" })`)), { timeoutMs: 2500 });
  expect(result).toMatchObject({ settled: false, pending: [{ method: "POST", url: world.site.origin + path }] });
});

test("a failure whose input was sent carries its changes", async () => {
  const page = await world.open(
    `<input type=checkbox aria-label=Agree onclick="document.body.append('Not allowed'); return false">`,
  );
  const error = await failure(page.call("input.check", { selector: "input", checked: true, settle: true, waitMs: 0 }));
  expect(error).toMatchObject({ inputSent: "yes", changes: "+ Not allowed" });
});

test("a wait can return what changed", async () => {
  const page = await world.open("<p id=out></p>");
  await page.text();
  await page.run(`setTimeout(() => ${DONE}, 100)`);
  expect(await page.call("page.wait", { text: "Done", diff: true })).toEqual({ changes: "+ Done" });
});

test("atEnd is read once the feed has loaded more", async () => {
  const page = await world.open(
    `<div id=feed style="height:900px"></div><script>onscroll = () => setTimeout(() => feed.style.height = "3000px", 100)</script>`,
  );
  expect((await page.call("input.scroll", { dy: 900, settle: true })).atEnd).toBe(false);
});

test("staying on a page does not list it again", async () => {
  const page = await world.open(
    `<a href="${world.site.page("")}">Leave</a><script>onbeforeunload = (event) => event.preventDefault()</script>`,
  );
  await page.call("input.click", { selector: "a", settle: true });
  expect((await page.call("dialog.answer", { accept: false, settle: true })).changes).toBe("");
});

const COVER = "position:absolute;top:0;left:0;margin:0;width:300px;height:100px;background:#eee";

test.each([
  [
    "a popup list names Escape",
    `<ul role=listbox style="${COVER}"><li role=option>Elm <button>Remove</button></ul>`,
    /Escape/,
    0,
  ],
  [
    "a dialog lists its buttons, and says what they are",
    `<div role=dialog style="${COVER}"><button>Undo</button></div>`,
    /Not all of them merely close/,
    1,
  ],
  ["other content lists nothing", `<div style="${COVER}"><button>Remove item</button></div>`, /^(?!.*dismiss)/, 0],
])("the hint for a cover that is %s", async (_, cover, hint, buttons) => {
  const page = await world.open(`<button id=it>Pay</button>${cover}`);
  const error = await failure(page.call("input.click", { selector: "#it", waitMs: 0 }));
  expect([error.hint, error.diagnostics.dismiss.length]).toEqual([expect.stringMatching(hint), buttons]);
});

test("an inert element is called inert", async () => {
  const page = await world.open("<div inert><button>Pay</button></div>");
  expect((await failure(page.call("input.click", { selector: "button", waitMs: 0 }))).message).toContain("is inert");
});
