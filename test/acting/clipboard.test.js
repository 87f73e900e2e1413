import { expect, test } from "vitest";
import { eventually, failure, useGateway } from "../support/fixture.js";

const world = useGateway();
const FIELD = `<textarea id=f onpaste="saw([event.isTrusted, event.clipboardData.getData('text/html')])"></textarea>`;
const clipboardOf = async ({ peer, session }) => (await peer.call("clipboard.read", { session })).text;

test("paste is a real one, with its HTML", async () => {
  const page = await world.open(FIELD);
  await page.call("input.paste", { selector: "#f", text: "a\n  b", html: "<b>a</b>" });
  expect([await page.eval("f.value"), await page.seen()]).toEqual(["a\n  b", [[true, expect.stringContaining("<b>a</b>")]]]);
});

test("paste works in a password field", async () => {
  const page = await world.open("<input id=f type=password>");
  await page.call("input.paste", { selector: "#f", text: "hunter2" });
  expect(await page.eval("f.value")).toBe("hunter2");
});

test("paste fails where the page cancels the key", async () => {
  const page = await world.open(`<input id=f onkeydown="return false">`);
  expect((await failure(page.call("input.paste", { selector: "#f", text: "a" }))).kind).toBe("NOT_EDITABLE");
});

test.each([
  ["writeText", "navigator.clipboard.writeText('AB-12')"],
  ["write", "navigator.clipboard.write([new ClipboardItem({ 'text/plain': new Blob(['AB-12'], { type: 'text/plain' }) })])"],
  ["execCommand", "f.select(); document.execCommand('copy')"],
  [
    "a copy listener",
    "document.oncopy = (e) => { e.clipboardData.setData('text/plain', 'AB-12'); return false }; document.execCommand('copy')",
  ],
])("a Copy button that uses %s fills the session's clipboard", async (_, script) => {
  const page = await world.open(`<input id=f value=AB-12><button onclick="${script}">Copy</button>`);
  await page.call("input.click", { selector: "button", settle: true });
  await eventually(() => clipboardOf(page)).toBe("AB-12");
});

test("a Paste button reads what a client wrote", async () => {
  const page = await world.open(`<button onclick="navigator.clipboard.readText().then(saw)">Paste</button>`);
  await page.peer.call("clipboard.write", { session: page.session, text: "Oslo" });
  await page.call("input.click", { selector: "button" });
  await eventually(page.seen).toEqual(["Oslo"]);
});

test("what one session copied does not paste in another", async () => {
  const [mine, theirs] = [await world.open("<input id=f value=private><input id=g>"), await world.open(FIELD)];
  for (const key of ["ctrl+a", "ctrl+c"]) await mine.call("input.press", { selector: "#f", key });
  for (const key of ["ctrl+v", "shift+Insert"]) await theirs.call("input.press", { selector: "#f", key });
  await mine.call("input.press", { selector: "#g", key: "ctrl+v" });
  expect([await mine.eval("g.value"), await theirs.eval("f.value")]).toEqual(["private", ""]);
});

test("sessions that paste at once each get their own text", async () => {
  const pages = await Promise.all([0, 1, 2].map(() => world.open(FIELD)));
  const pasteAll = async (page, text) => {
    for (let count = 0; count < 5; count++) await page.call("input.paste", { selector: "#f", text });
    return page.eval("f.value");
  };
  expect(await Promise.all(pages.map((page, index) => pasteAll(page, `${index}`)))).toEqual(["00000", "11111", "22222"]);
});

test("the middle button does not paste what another session selected", async () => {
  const [mine, theirs] = [await world.open("<input id=f value=private>"), await world.open(FIELD)];
  await mine.call("input.press", { selector: "#f", key: "ctrl+a" });
  await theirs.call("input.click", { selector: "#f", button: "middle" });
  expect(await theirs.eval("f.value")).toBe("");
});

test("v typed under a held Control pastes the session's own text", async () => {
  const [mine, theirs] = [await world.open("<input id=f value=private>"), await world.open(FIELD)];
  await theirs.peer.call("clipboard.write", { session: theirs.session, text: "own" });
  for (const key of ["ctrl+a", "ctrl+c"]) await mine.call("input.press", { selector: "#f", key });
  await theirs.call("input.key", { key: "Control", action: "down" });
  await theirs.call("input.type", { selector: "#f", text: "v" });
  expect(await theirs.eval("f.value")).toBe("own");
});
