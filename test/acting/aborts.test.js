import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { eventually, failure, useGateway } from "../support/fixture.js";

const world = useGateway();
const FRAMES = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))";

// What pulses makes an action wait in the page, where an abort then finds it.
const CONTROLS = `<style>@keyframes pulse { 50% { transform: scale(1.05) } } .pulse > * { animation: pulse 1s infinite }</style>
  <div class=pulse><button id=press>Press</button><input id=text><input id=day type=date><input id=box type=checkbox>
    <select id=pick><option>a<option>b</select><input id=file type=file><button id=choose onclick="file.click()">Choose</button>
    <button id=combo role=combobox aria-controls=list onclick="list.hidden = false">Fruit</button></div>
  <div id=list role=listbox hidden onclick="combo.textContent = event.target.textContent; hidden = true"><div role=option>Fig</div></div>
  <div id=from style="width:60px;padding:9px">From</div><div id=to style="margin:50px;padding:9px">To</div>
  <div id=card draggable=true style="width:60px">Card</div><div id=pad style="height:40px">Pad</div>
  <input id=other><button id=spot style="position:fixed;left:600px;top:400px;width:100px;height:60px">Spot</button>
  <script>for (const type of ["mousedown", "mouseup", "click", "keydown", "keyup", "input", "change", "drop", "wheel"])
    addEventListener(type, (event) => saw(type + " " + event.target.id))</script>`;

const ACTIONS = [
  ["input.click", { selector: "#press" }],
  ["input.click", { selector: "#press", settle: true }],
  ["input.tap", { selector: "#press" }],
  ["input.hover", { selector: "#press" }],
  ["input.fill", { selector: "#text", value: "first" }],
  ["input.fill", { selector: "#day", value: "2027-01-02" }],
  ["input.type", { selector: "#text", text: "x".repeat(100) }],
  ["input.press", { selector: "#text", key: "ctrl+a" }],
  ["input.check", { selector: "#box", checked: true }],
  ["input.select", { selector: "#pick", options: ["b"] }],
  ["input.select", { selector: "#combo", options: ["Fig"] }],
  ["input.upload", { selector: "#choose", files: [{ name: "a.txt", data: "" }] }],
  ["input.scroll", { selector: "#pad", dy: 5 }],
  ["input.drag", { from: { selector: "#from" }, to: { selector: "#to" } }],
  ["input.drag", { from: { selector: "#card" }, to: { selector: "#to" } }],
];
const ABORTS = {
  async cancel(page, method, params, ms) {
    const call = page.call(method, params).catch((error) => error);
    await sleep(ms);
    page.peer.cancel();
    return call;
  },
  timeout: (page, method, params, ms) => page.call(method, { ...params, timeoutMs: ms + 1 }).catch((error) => error),
  async drop(page, method, params, ms) {
    const doomed = page.via(await world.connect());
    const call = doomed.call(method, params).catch((error) => error);
    await sleep(ms);
    doomed.peer.close();
    await call;
    await eventually(async () => (await world.admin.call("session.list")).sessions[0].clients.length).toBe(1);
    await sleep(10);
    return {};
  },
};

test.each(ACTIONS)("%s %j, aborted at any moment, does no more and leaves the next action alone", async (method, params) => {
  const page = await world.open(CONTROLS);
  const moments = fc.sample(fc.tuple(fc.constantFrom(...Object.keys(ABORTS)), fc.nat(130)), {
    seed: method.length,
    numRuns: 5,
    unbiased: true,
  });
  for (const [how, ms] of moments) {
    await page.run("seen.length = 0; box.checked = false; other.value = ''; list.hidden = true; combo.textContent = 'Fruit'");
    const { inputSent } = await ABORTS[how](page, method, params, ms);
    const first = await page.eval("seen.splice(0)");
    if (inputSent === "no") expect(first).toEqual([]);
    expect(first).not.toContain("click from");
    await page.call("input.fill", { selector: "#other", value: "second" });
    await page.call("input.click", { x: 650, y: 430 });
    await page.eval(FRAMES);
    // Leaving a field that was edited fires its change event.
    const then = (await page.seen()).filter((event) => !/^change (text|other)/.test(event));
    expect(then, `${how} after ${ms} ms`).toEqual(["input other", "mousedown spot", "mouseup spot", "click spot"]);
    expect(await page.eval("other.value")).toBe("second");
  }
});

test.each([
  ["one key at a time", "value.length === 3", { text: "a-long-password-1234567890", delayMs: 30 }],
  ["in bursts", "value.length === 3", { text: "secret".repeat(300) }],
  ["after Enter", "false", { text: "name\nsecret" }],
])("typing %s stops when its document goes", async (_, when, params) => {
  const next = world.site.add("<input id=next autofocus>");
  const page = await world.open(`<form action=${next}><input id=f oninput="if (${when}) form.submit()"></form>`);
  expect(await failure(page.call("input.type", { selector: "#f", ...params }))).toMatchObject({
    kind: "PAGE_NAVIGATED",
    code: 1031,
    inputSent: "yes",
  });
  await page.call("page.wait", { selector: "#next" });
  expect(await page.eval("next.value")).toBe("");
});

test("a cancelled function stops spinning", async () => {
  const page = await world.open("Alive");
  const spinning = failure(page.eval("() => { for (;;); }", { args: [] }));
  await sleep(200);
  page.peer.cancel();
  expect([(await spinning).kind, await page.text()]).toEqual(["CANCELLED", "Alive"]);
});

test("a read that a pending navigation holds back says so", async () => {
  const page = await world.open(`<a href=${world.site.add(() => {})}>Report</a>`);
  await failure(page.call("input.click", { selector: "a", timeoutMs: 1000 }));
  expect((await failure(page.text({ timeoutMs: 300 }))).message).toContain("The tab is navigating");
});

test("an answer goes only to the dialog that it names", async () => {
  const page = await world.open(`<button onclick="saw(confirm('Draft?')); saw(confirm('Account?'))">Delete</button>`);
  const first = (await page.call("input.click", { selector: "button" })).effects.dialog;
  await page.call("dialog.answer", { dialog: first.dialog, accept: true });
  const listed = async () => (await page.peer.call("tab.list", { session: page.session })).tabs[0].dialog;
  await eventually(listed).toMatchObject({ message: "Account?" });
  expect((await failure(page.call("dialog.answer", { dialog: first.dialog, accept: true }))).kind).toBe("NO_DIALOG");
  await page.call("dialog.answer", { dialog: (await listed()).dialog, accept: false });
  expect(await page.seen()).toEqual([true, false]);
});

test("a click that timed out leaves no guard behind", async () => {
  const page = await world.open(CONTROLS);
  await failure(page.call("input.click", { selector: "#press", timeoutMs: 15 }));
  await page.eval(`${FRAMES}.then(() => ${FRAMES})`);
  await page.call("input.click", { x: 650, y: 430 });
  expect(await page.seen()).toContain("click spot");
});
