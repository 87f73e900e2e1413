import { expect, test } from "vitest";
import { failure, useGateway } from "../support/fixture.js";
import { fileOf } from "../support/scratch.js";

const [SECRET, PASSWORD] = ["Zq7-vault-Kx41", "Wm3-typed-Jy82"];
const secrets = fileOf("secrets.json", { key: { value: SECRET, domains: ["127.0.0.1"] } });
const world = useGateway(["--secrets", secrets, "--observer-token", "watcher"]);

const FIELDS = ["<input id=f>", "<textarea id=f></textarea>", "<div id=f contenteditable>x</div>"];
const enter = (page) => page.call("input.fill", { selector: "#f", secret: "key" });
const press = (page, key) => page.call("input.press", { selector: "#f", key, settle: true });
const clipboardOf = async ({ peer, session }) => (await peer.call("clipboard.read", { session })).text;

async function everyReading(page) {
  const gets = ["text", "value", "html", "attributes", "tree"].map((what) => page.call("page.get", { selector: "#f", what }));
  const readings = [page.text(), page.call("page.read"), page.call("page.find", { selector: "#f" }), ...gets];
  return JSON.stringify(await Promise.all(readings.map((reading) => reading.catch((error) => ({ ...error })))));
}

test.each(FIELDS)("%s does not show a secret that is taken off letter by letter", async (field) => {
  const page = await world.open(field);
  await enter(page);
  let shown = "";
  for (let left = SECRET.length; left > 2; left--) shown += JSON.stringify(await press(page, "Backspace"));
  expect(shown + (await everyReading(page))).not.toContain("Zq");
});

test.each(FIELDS)("%s is an ordinary field again once it holds something else", async (field) => {
  const page = await world.open(field);
  await enter(page);
  await page.call("input.fill", { selector: "#f", value: "Hello there" });
  expect(await page.text()).toContain("Hello there");
});

test.each(FIELDS)("%s is pictured the same whatever secret it holds", async (field) => {
  const page = await world.open(`<style>#f { caret-color: transparent; font-family: monospace }</style>${field}`);
  await enter(page);
  const before = await page.call("page.screenshot");
  await press(page, "Backspace");
  await press(page, "W");
  expect((await page.call("page.screenshot")).data).toBe(before.data);
});

test.each(FIELDS)("a few letters of a secret cannot be copied from %s", async (field) => {
  const page = await world.open(field);
  await enter(page);
  for (const key of ["shift+ArrowLeft", "shift+ArrowLeft", "ctrl+c", "ctrl+x"]) await press(page, key);
  expect(await clipboardOf(page)).toBe("");
});

test("a page's Copy button does not put a secret on the clipboard", async () => {
  const page = await world.open(`<input id=f><button onclick="navigator.clipboard.writeText(f.value)">Copy</button>`);
  await enter(page);
  await page.call("input.click", { selector: "button", settle: true });
  expect(await clipboardOf(page)).not.toContain("Zq");
});

test("a field that replaces a password field is one too", async () => {
  const swap = "f.replaceWith(Object.assign(document.createElement('input'), { id: 'f', value: f.value }))";
  const page = await world.open(`<input id=f type=password><button onclick="${swap}">Show</button>`);
  await page.call("input.type", { selector: "#f", text: PASSWORD });
  await page.call("input.click", { selector: "button" });
  for (let left = PASSWORD.length; left > 3; left--) await page.call("input.press", { selector: "#f", key: "Backspace" });
  expect(await everyReading(page)).not.toContain("Wm3");
});

test("a field that the next page fills with the secret is not read back", async () => {
  const page = await world.open("<input id=f>");
  await enter(page);
  await page.go(world.site.page(`<input id=f value="${SECRET}" oninput="this.setAttribute('value', this.value)">`));
  for (let left = SECRET.length; left > 3; left--) await page.call("input.press", { selector: "#f", key: "Backspace" });
  expect(await everyReading(page)).not.toContain("Zq7");
});

test("a password that is pressed key by key is in no request that a client reads", async () => {
  const page = await world.open(
    `<form method=post action="${world.site.add("Hello")}"><input id=f type=password name=pw></form>`,
  );
  await page.call("input.click", { selector: "#f" });
  for (const key of [..."Wm3typed", "Enter"]) for (const action of ["down", "up"]) await page.call("input.key", { key, action });
  await page.call("page.wait", { text: "Hello" });
  const { log } = await page.peer.call("session.har", { session: page.session, bodies: true });
  expect(log.entries.flatMap(({ request }) => request.postData?.text ?? [])).toEqual(["pw=[secret password]"]);
});

test("a script reads a password only for the client that typed it", async () => {
  const page = await world.open("<input id=f type=password>", { client: "kim" });
  await page.call("input.fill", { selector: "#f", value: PASSWORD });
  const agent = page.via(await world.connect({ client: "kim", role: "agent" }));
  expect([await page.eval("f.value"), await agent.eval("f.value")]).toEqual([PASSWORD, "[secret password]"]);
});

test.each(["page.screenshot", "page.pdf"])(
  "%s of a page that shows a secret in its text is refused to an agent",
  async (method) => {
    const page = await world.open(`<input id=f oninput="out.textContent = this.value"><p id=out>`, {
      connection: { role: "agent" },
    });
    await enter(page);
    expect((await failure(page.call(method))).kind).toBe("FORBIDDEN");
  },
);
