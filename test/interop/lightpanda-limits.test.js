// The real Lightpanda: its sessions, the walls between them, and what it cannot do.
import { afterAll, expect, onTestFinished, test } from "vitest";
import { button, driver, eventually, failure, useGateway } from "../support/fixture.js";
import { connectTo, runTabwire } from "../support/gateway.js";
import { startLightpanda } from "../support/lightpanda.js";
import { startCdpProxy } from "../support/proxies.js";
import { fileOf, scratchGateway } from "../support/scratch.js";

const TENANT_TOKEN = "test-tenant-0123456789abcdef";
const tokens = fileOf("tokens.json", [{ token: TENANT_TOKEN, role: "agent", tenant: "other" }]);
let lightpanda;
afterAll(() => lightpanda?.stop());
const world = useGateway(async () => {
  lightpanda = await startLightpanda(["--cdp-max-connections", "40"]);
  return ["--cdp", lightpanda.url, "--tokens", tokens];
});

const UNSUPPORTED = { kind: "UNSUPPORTED", message: expect.stringContaining("Lightpanda"), hint: expect.any(String) };

test("the status and a new session name the engine", async () => {
  expect((await world.admin.call("gateway.status")).upstreams).toMatchObject([
    { product: expect.stringMatching(/^Lightpanda\/\d/) },
  ]);
  expect((await world.admin.call("session.open")).warnings).toEqual([expect.stringContaining("Lightpanda")]);
  expect(world.gateway.stderr).not.toContain("Tabwire needs");
});

test("twenty sessions of two tenants work at once, each with its own cookies and storage", async () => {
  const url = world.site.page(
    `<input id=f><button onclick="document.cookie = 'c' + f.value + '=1'; localStorage['s' + f.value] = 1">Keep</button>`,
  );
  const work = async (_, index) => {
    const page = await world.open(undefined, { connection: index % 2 ? { token: TENANT_TOKEN } : {} });
    await page.go(url);
    await page.call("input.fill", { selector: "#f", value: String(index) });
    await page.call("input.click", { selector: "button" });
    return page;
  };
  const pages = await Promise.all(Array.from({ length: 20 }, work));
  for (const [index, page] of pages.entries()) {
    await page.call("page.reload");
    expect(await page.eval("[document.cookie, Object.keys(localStorage)]")).toEqual([`c${index}=1`, [`s${index}`]]);
  }
  expect((await failure(pages[0].via(pages[1].peer).text())).kind).toBe("TAB_NOT_FOUND");
  for (const { peer, session } of pages) await peer.call("session.close", { session });
});

test("past Lightpanda's connections a session is refused, and one that closes makes room", async () => {
  const small = await startLightpanda(["--cdp-max-connections", "2"]);
  onTestFinished(small.stop);
  const peer = await (await scratchGateway(["--cdp", small.url])).connect();
  const { session } = await peer.call("session.open");
  expect((await failure(peer.call("session.open"))).message).toContain("--cdp-max-connections");
  await peer.call("session.close", { session });
  await eventually(() => peer.call("session.open").catch((error) => error)).toMatchObject({ created: true });
});

test("a page goes with its connection, and the session gets a new tab", async () => {
  const proxy = await startCdpProxy(lightpanda.url);
  onTestFinished(proxy.close);
  const peer = await (await scratchGateway(["--cdp", proxy.url])).connect();
  const page = driver(peer, await peer.call("session.open", { name: "kept" }));
  proxy.cut();
  await eventually(() => page.eval("1").catch(({ kind }) => kind)).toBe("TAB_NOT_FOUND");
  const again = driver(peer, await peer.call("session.open", { name: "kept" }));
  await again.go(world.site.page("Back"));
  expect(await again.text()).toBe("Back");
});

test("a session has one tab at a time", async () => {
  const page = await world.open("First");
  const { peer, session } = page;
  expect(await failure(peer.call("tab.open", { session }))).toMatchObject(UNSUPPORTED);
  await page.call("tab.close");
  const next = driver(peer, await peer.call("tab.open", { session, url: world.site.page("<title>Two</title>Second") }));
  expect(await next.text()).toBe("Second");
  expect((await peer.call("tab.list", { session })).tabs).toMatchObject([{ tab: next.tab, title: "Two" }]);
});

test.each([
  ["page.screenshot"],
  ["page.pdf"],
  ["page.frames"],
  ["page.snapshot", { viewport: true }],
  ["page.evaluate", { expression: "1", frame: "f1" }],
  ["cdp.send", { method: "Page.captureScreenshot" }],
  ["tab.help", { message: "Log in" }],
  ["input.scroll", { dy: 100 }],
  ["input.tap", { selector: "button" }],
  ["input.click", { selector: "button", modifiers: ["Shift"] }],
  ["input.press", { key: "Control+v" }],
  ["input.fill", { selector: "input", secret: "login" }],
  ["input.fill", { selector: "[contenteditable]", value: "x" }],
  ["input.type", { selector: "[contenteditable]", text: "x" }],
  ["tab.run", { steps: [{ method: "input.click", params: { selector: "button" } }, { method: "page.pdf" }] }],
])("%s %j is refused before any input", async (method, params) => {
  const page = await world.open(`${button("Go")}<input oninput=saw(2)><div contenteditable onkeydown=saw(1)>Text</div>`);
  expect(await failure(page.call(method, params))).toMatchObject(UNSUPPORTED);
  expect(await page.seen()).toEqual([]);
});

test.each([
  { allowDomains: ["localhost"] },
  { profile: "work" },
  { storageState: { cookies: [], origins: [] } },
  { offline: true },
  { viewport: { width: 400, height: 700, touch: true } },
  { locale: "de-DE" },
  { trace: true },
  { attach: true },
  { writes: "deny" },
])("no session is opened with %j", async (params) => {
  expect((await failure(world.admin.call("session.open", params))).kind).toBe("UNSUPPORTED");
  expect((await world.admin.call("session.list")).sessions).toEqual([]);
});

test("an open session takes no wall or mock that would not hold", async () => {
  const { peer, session, tab } = await world.open();
  for (const [method, params] of [
    ["session.configure", { writes: "ask" }],
    ["session.configure", { offline: true }],
    ["network.route", { url: "**", abort: true }],
    ["events.subscribe", { tab, types: ["screencast"] }],
  ])
    expect((await failure(peer.call(method, { session, ...params }))).kind).toBe("UNSUPPORTED");
});

test("no other driver joins a session", async () => {
  const { session } = await world.open();
  const joining = connectTo(world.gateway.url.replace("/rpc", `/cdp?session=${session}`));
  expect((await failure(joining)).message).toContain("501");
});

test("a gateway with a URL policy does not start", async () => {
  const { code, stderr } = await runTabwire([
    "serve",
    "--port",
    "0",
    "--token",
    "t",
    "--cdp",
    lightpanda.url,
    "--allow-domain",
    "localhost",
  ]);
  expect([code, stderr]).toEqual([1, expect.stringContaining("A URL policy does not hold in Lightpanda")]);
});

test("a typed password is not read back, wherever the page repeats it", async () => {
  const page = await world.open(
    `<input type=password oninput="out.textContent = this.value; console.log(this.value)"><p id=out>`,
  );
  await page.call("input.fill", { selector: "input", value: "tr0ub4dor-horse" });
  expect(await page.text()).toContain("[secret password]");
  expect(JSON.stringify([await page.text(), await page.call("page.console")])).not.toContain("tr0ub4dor");
  expect((await failure(page.call("page.get", { selector: "input", what: "value" }))).kind).toBe("FORBIDDEN");
});

test.each([
  [`<button id=it onclick="confirm('Delete all?')">Go</button>`, 'dismissed by itself: "Delete all?"'],
  ["<a id=it href=/elsewhere target=_blank>Go</a>", '/elsewhere" in a new window'],
  [`<button id=it onclick="window.open('/elsewhere')">Go</button>`, '/elsewhere" in a new window'],
  ["<a id=it href=/file download>Go</a>", "cannot download"],
  [
    `<button id=it onclick="Object.assign(document.createElement('a'), { href: '/file', download: 'a' }).click()">Go</button>`,
    "cannot download",
  ],
  ["<input id=it type=file>", "cannot choose a file"],
  ["<a id=it href=/file download onclick=event.stopPropagation()>Go</a>", "cannot download"],
  ["<button id=it popovertarget=p>Go</button><p popover id=p>Hi</p>", "popovertarget"],
  ["<select size=2><option>Ash<option id=it>Elm</select>", "by a click"],
  ["<input id=it type=range>", "by a click"],
])("a click on %s is no success, and the tab stays as it was", async (html, message) => {
  const page = await world.open(`<h1>Here</h1>${html}`);
  const error = await failure(page.call("input.click", { selector: "#it" }));
  expect(error).toMatchObject({ kind: "UNSUPPORTED", message: expect.stringContaining(message), inputSent: "yes" });
  await page.call("page.wait", { networkIdle: true });
  expect(await page.text()).toContain('heading "Here"');
});

test.each([
  ["input.click", { selector: "a", button: "middle" }],
  ["input.press", { selector: "select", key: "ArrowDown" }],
  ["input.press", { selector: "[type=range]", key: "ArrowRight" }],
  ["input.type", { selector: "[type=date]", text: "03042026" }],
  ["input.press", { selector: "textarea", key: "Control+Backspace" }],
])("%s %j, whose effect Lightpanda leaves out, is no success", async (method, params) => {
  const page = await world.open(`<a href=/next>Next</a><select><option>Ash<option>Elm</select>
    <input type=range><input type=date><textarea>two words</textarea>`);
  expect(await failure(page.call(method, params))).toMatchObject({ ...UNSUPPORTED, inputSent: "yes" });
});

test("a file that the server sends for download does not pass for a page", async () => {
  const page = await world.open();
  const url = world.site.page((_, response) => response.writeHead(200, { "content-disposition": "attachment" }).end("a,b"));
  expect(await failure(page.go(url))).toMatchObject(UNSUPPORTED);
});

test("a command that Lightpanda would hang up on is not sent", async () => {
  const page = await world.open("Kept");
  expect((await failure(page.eval(`"${"x".repeat(1_100_000)}".length`))).kind).toBe("LIMIT_EXCEEDED");
  expect(await page.text()).toBe("Kept");
});
