import { readFileSync, writeFileSync } from "node:fs";
import { chromium } from "playwright-core";
import { describe, expect, test } from "vitest";
import { bareCdp, cdpUrl, driversIn, playwrightOn, refusalOf } from "../support/drivers.js";
import { button, driver, eventually, failure, useGateway } from "../support/fixture.js";
import { runTabwire, TOKEN } from "../support/gateway.js";
import { fileOf } from "../support/scratch.js";
import { held, inbox, post } from "../support/writes.js";

const SECRET = "tr0ub4dor-and-3";
const audit = fileOf("audit.jsonl");
const tokens = fileOf("tokens.json", [
  { token: "acme-admin", tenant: "acme", role: "admin" },
  { token: "one-only", tenant: "default", role: "admin", maxConnections: 1 },
  { token: "to-be-revoked", tenant: "default", role: "admin" },
]);
const secrets = fileOf("secrets.json", { shop: { value: SECRET, domains: ["127.0.0.1"] } });
const world = useGateway([
  ...["--agent-token", "agent-token", "--tokens", tokens, "--secrets", secrets, "--audit", audit],
  ...["--max-backlog-bytes", "1000000", "--max-in-flight", "50"],
]);
const urlFor = ({ session }, more) => cdpUrl(world.gateway, session, more);
const join = (agent, more) => bareCdp(urlFor(agent, more));
const messageOf = async (command) => (await failure(command)).message;

describe("connecting", () => {
  test.each([
    ["a wrong token", { token: "wrong" }, {}, 401, "token is wrong"],
    ["an agent's token", { token: "agent-token" }, {}, 403, "same right as cdp.send"],
    ["an admin's token that works as an agent", { role: "agent" }, {}, 403, "same right as cdp.send"],
    ["another tenant's admin", { token: "acme-admin" }, {}, 403, "same right as cdp.send"],
    ["a foreign Origin", {}, { origin: "https://elsewhere.example" }, 403, "Origin"],
    ["a foreign Host", {}, { host: "elsewhere.example" }, 403, "Host"],
    ["a session that is not open", { session: "blåbær" }, {}, 404, 'no session "blåbær". Open it first'],
  ])("is refused for %s", async (_, query, headers, status, text) => {
    const refusal = await refusalOf(urlFor(await world.open(), query), { headers });
    expect(refusal).toEqual({ status, text: expect.stringContaining(text) });
  });

  test("counts as a connection of its token", async () => {
    const agent = await world.open();
    await join(agent, { token: "one-only" });
    expect((await refusalOf(urlFor(agent, { token: "one-only" }))).status).toBe(503);
  });

  test("ends when its token is revoked", async () => {
    const cdp = await join(await world.open(), { token: "to-be-revoked" });
    await cdp.attach();
    writeFileSync(tokens, JSON.stringify(JSON.parse(readFileSync(tokens, "utf8")).slice(0, -1)));
    expect((await cdp.closed).reason).toContain("revoked");
  });

  test("tabwire cdp-url opens the session and prints an address that works, for an admin", async () => {
    const run = (token) =>
      runTabwire(["cdp-url", "--session", "a b&c"], { env: { TABWIRE_URL: world.gateway.url, TABWIRE_TOKEN: token } });
    expect(await run("agent-token")).toMatchObject({ code: 1, stdout: "", stderr: expect.stringContaining("admin token") });
    const { stdout } = await run(TOKEN);
    expect(stdout).toBe(`${urlFor({ session: "a b&c" })}\n`);
    const browser = await chromium.connectOverCDP(stdout.trim());
    expect(browser.contexts()[0].pages()).toHaveLength(1);
    await browser.close();
  });

  test("keeps an idle session open until the driver goes", async () => {
    const [agent, control] = [await world.open(undefined, { idleMs: 200 }), await world.open(undefined, { idleMs: 400 })];
    const cdp = await join(agent);
    const open = async () => (await world.admin.call("session.list")).sessions.map(({ session }) => session);
    agent.peer.close();
    control.peer.close();
    await eventually(open).toEqual([agent.session]);
    cdp.socket.close();
    await eventually(open).toEqual([]);
  });
});

describe("another session", () => {
  test("has no target, context, window or CDP session that a driver can name, on the browser or through a page", async () => {
    const [own, other] = [await world.open(""), await world.open("<title>Other</title>")];
    const [cdp, theirs] = [await join(own), await (await join(other)).attach()];
    const { targetId, browserContextId, sessionId } = theirs;
    const { windowId } = await theirs.send("Browser.getWindowForTarget");
    const page = await cdp.attach();
    const second = (await cdp.send("Target.attachToBrowserTarget")).sessionId;
    const commands = [
      ...["attachToTarget", "closeTarget", "activateTarget", "getTargetInfo"].map((name) => [
        `Target.${name}`,
        { targetId, flatten: true },
      ]),
      ["Browser.getWindowForTarget", { targetId }],
      ["Browser.setWindowBounds", { windowId, bounds: { width: 600 } }],
      ["Target.detachFromTarget", { sessionId }],
      ["Target.createTarget", { url: "about:blank", browserContextId }],
      ...["Storage.getCookies", "Storage.clearCookies", "Browser.resetPermissions"].map((name) => [name, { browserContextId }]),
      ["Browser.setDownloadBehavior", { behavior: "default", browserContextId }],
    ];
    for (const on of [undefined, page.sessionId, second])
      for (const [method, params] of commands)
        expect(await messageOf(cdp.send(method, params, on)), method).toMatch(
          /^No (target|session) with|Failed to find|not found/,
        );
    expect((await failure(cdp.send("Runtime.evaluate", { expression: "1" }, sessionId))).code).toBe(-32001);
    expect((await theirs.send("Runtime.evaluate", { expression: "document.title" })).result.value).toBe("Other");
  });

  test("is in no message, and is not held up by a driver that resumes nothing", async () => {
    const file = world.site.add((_, response) => response.writeHead(200, { "content-disposition": "attachment" }).end("x"));
    const cdp = await join(await world.open(""));
    const page = await cdp.attach();
    for (const send of [cdp.send, page.send]) {
      await send("Target.setDiscoverTargets", { discover: true, filter: [{}] });
      await send("Target.setAutoAttach", { autoAttach: true, waitForDebuggerOnStart: true, flatten: true });
    }
    await cdp.send("Browser.setDownloadBehavior", { behavior: "default", eventsEnabled: true });
    const other = await world.open();
    await other.go(world.site.crossPage(`<a href=${file}>Get</a><script>new SharedWorker("data:,")</script>`));
    const { effects } = await other.call("input.click", { selector: "a", settle: true });
    await other.peer.call("download.read", { download: effects.download.download });
    const theirs = await (await join(other)).attach();
    await page.send("Target.getTargets", { filter: [{}] });
    await page.send("Target.getBrowserContexts");

    const heard = JSON.stringify(cdp.messages);
    expect(heard).toContain(page.browserContextId);
    for (const mark of [theirs.targetId, theirs.browserContextId, "localhost", effects.download.download])
      expect(heard).not.toContain(mark);
  });
});

test("a command that is not known to stay within the session is refused", async () => {
  const cdp = await join(await world.open(""));
  const page = await cdp.attach();
  const anywhere = `Target.disposeBrowserContext Target.sendMessageToTarget Target.exposeDevToolsProtocol
    Target.autoAttachRelated Browser.getHistograms Browser.getBrowserCommandLine SystemInfo.getProcessInfo Tracing.start
    Memory.getDOMCounters Storage.overrideQuotaForOrigin Emulation.addScreen Network.loadNetworkResource Future.command`;
  for (const method of anywhere.split(/\s+/))
    for (const send of [cdp.send, page.send]) expect(await messageOf(send(method))).toContain(`Tabwire refuses ${method}`);
  for (const method of ["Fetch.enable", "Security.setIgnoreCertificateErrors"])
    expect(await messageOf(cdp.send(method))).toContain(`Tabwire refuses ${method}`);
});

test("a driver that resumes nothing only delays its own session's new tabs and frames", async () => {
  const agent = await world.open("");
  const cdp = await join(agent);
  const pause = { autoAttach: true, waitForDebuggerOnStart: true, flatten: true };
  await cdp.send("Target.setAutoAttach", pause);
  await (await cdp.attach()).send("Target.setAutoAttach", pause);
  const url = world.site.page(`<iframe src=${world.site.crossPage("<script>saw('ran')</script>")}></iframe>`);
  const [opened] = await Promise.all([agent.peer.call("tab.open", { session: agent.session, url }), agent.go(url)]);
  for (const page of [agent, driver(agent.peer, opened)]) await eventually(page.seen).toEqual(["ran"]);
});

test("what a driver has paused goes on when its socket is cut", async () => {
  const agent = await world.open(`<button onclick="fetch('/x').then(() => saw('fetched'))">Go</button>`);
  const cdp = await join(agent);
  const page = await cdp.attach();
  await page.send("Fetch.enable");
  await page.send("Debugger.enable");
  await agent.call("input.click", { selector: "button" });
  await eventually(() => cdp.events("Fetch.requestPaused")).toHaveLength(1);
  page.send("Runtime.evaluate", { expression: "debugger; saw('ran')" });
  await eventually(() => cdp.events("Debugger.paused")).toHaveLength(1);
  cdp.socket.terminate();
  await eventually(agent.seen).toEqual(["ran", "fetched"]);
});

test("its input waits for the end of another's tab.run", async () => {
  const agent = await world.open(`<body onkeydown="saw(event.key)">`);
  const page = await (await join(agent)).attach();
  const press = (key) => ({ method: "input.press", params: { key } });
  const waiting = [];
  const slow = world.site.add((_, response) => waiting.push(response));
  const steps = [press("a"), { method: "page.evaluate", params: { expression: `fetch("${slow}").then(() => 0)` } }, press("b")];
  const running = agent.call("tab.run", { steps });
  await eventually(() => waiting).toHaveLength(1);
  const pressing = page.send("Input.dispatchKeyEvent", { type: "keyDown", key: "x" });
  await page.send("Page.getLayoutMetrics");
  waiting[0].end();
  await Promise.all([running, pressing]);
  expect(await agent.seen()).toEqual(["a", "b", "x"]);
});

test("the URL policy holds, and local files stay closed", async () => {
  const agent = await world.open("<input type=file>", { allowDomains: ["127.0.0.1"] });
  const cdp = await join(agent);
  const page = await cdp.attach();
  const forbidden = world.site.crossPage("");
  for (const url of [forbidden, `file://${secrets}`]) {
    expect(await messageOf(page.send("Page.navigate", { url }))).toContain("may not be opened");
    expect(await messageOf(cdp.send("Target.createTarget", { url }))).toContain("may not be opened");
  }
  const { objectId } = (await page.send("Runtime.evaluate", { expression: "document.querySelector('input')" })).result;
  expect(await messageOf(page.send("DOM.setFileInputFiles", { objectId, files: [secrets] }))).toContain("--allow-scheme file");

  await page.send("Fetch.enable");
  await agent.run("fetch('/x', { mode: 'no-cors' }).then(() => saw('reached'), () => saw('blocked'))");
  await eventually(() => cdp.events("Fetch.requestPaused")).toHaveLength(1);
  await page.send("Fetch.continueRequest", { requestId: cdp.events("Fetch.requestPaused")[0].requestId, url: forbidden });
  await eventually(agent.seen).toEqual(["blocked"]);
  expect(world.site.requests).not.toContain(`localhost${new URL(forbidden).pathname}`);
});

test("a download that cannot be copied to a driver's folder is cancelled for it, and the session has it and is warned", async () => {
  const file = world.site.add((_, response) => response.writeHead(200, { "content-disposition": "attachment" }).end("x"));
  const agent = await world.open(`<a href=${file}>Get</a>`);
  await agent.peer.call("events.subscribe", { session: agent.session, types: ["warning"] });
  const cdp = await join(agent);
  await cdp.send("Browser.setDownloadBehavior", { behavior: "allow", downloadPath: `${audit}.missing`, eventsEnabled: true });
  const { download } = (await agent.call("input.click", { selector: "a", settle: true })).effects.download;

  await eventually(() => cdp.events("Browser.downloadProgress").at(-1)?.state).toBe("canceled");
  await eventually(() => agent.peer.events[0]?.data.message).toContain(download);
  expect(atob((await agent.peer.call("download.read", { download })).data)).toBe("x");
});

test("its writes are held like anyone's, also one that its route has made of a GET", async () => {
  const box = inbox(world.site);
  const agent = await world.open(`<button onclick="${post(box.path, "paid")}">Pay</button>`, { writes: "ask" });
  const { page } = await playwrightOn(world.gateway, agent, { client: "job" });
  await page.route("**/*?get", (route) => route.continue({ method: "DELETE" }));
  await page.getByRole("button").click();
  const [paying] = await held(world.admin, agent.session);
  await page.evaluate(`void fetch("${box.path}?get")`);
  const [, deleting] = await held(world.admin, agent.session, 2);
  expect([paying.by, deleting.method, box.got]).toEqual(["job", "DELETE", []]);

  await world.admin.call("approval.answer", { approval: paying.approval, allow: true });
  await eventually(() => box.got).toEqual(["POST paid"]);
});

test("a secret that an agent enters is in nothing that a driver is sent", async () => {
  const box = inbox(world.site);
  const agent = await world.open(`<input id=field><button onclick="${post(box.path, "key=' + field.value + '")}">Go</button>`);
  const cdp = await join(agent);
  const page = await cdp.attach();
  await page.send("Network.enable");
  await agent.call("input.fill", { selector: "input", secret: "shop" });
  await agent.call("input.click", { selector: "button" });
  await eventually(() => box.got).toEqual([`POST key=${SECRET}`]);
  await page.send("DOMSnapshot.captureSnapshot", { computedStyles: [] });

  expect((await page.send("Runtime.evaluate", { expression: "field.value" })).result.value).toBe("[secret shop]");
  const { request } = cdp.events("Network.requestWillBeSent").find((each) => each.request.method === "POST");
  expect(atob(request.postDataEntries[0].bytes)).toBe("key=[secret shop]");
  expect(JSON.stringify(cdp.messages)).not.toContain(SECRET);
});

test("the audit log has its connection, changes and refusals, and nothing that it typed", async () => {
  const agent = await world.open(button("Go"));
  const cdp = await join(agent, { client: "job" });
  const page = await cdp.attach();
  await page.send("Page.getFrameTree");
  await page.send("Input.insertText", { text: "typed-1" });
  await failure(cdp.send("Tracing.start"));
  const text = readFileSync(audit, "utf8");
  const lines = text
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const own = lines.filter(({ client, session }) => client === "job" && session === agent.session);
  expect(own.map(({ method, tab, outcome }) => [method, tab, outcome])).toEqual([
    ["connect", null, "ok"],
    ["Input.insertText", agent.tab, "ok"],
    ["Tracing.start", null, "FORBIDDEN"],
  ]);
  expect(text).not.toContain("typed-1");
});

test("a message that is no command gets an error, and the socket goes on", async () => {
  const cdp = await join(await world.open());
  const page = await cdp.attach();
  const before = cdp.messages.length;
  for (const text of ["{", "[]", '{"id":901}', '{"id":902,"method":"Page.enable","params":1}']) cdp.socket.send(text);
  const deep = JSON.parse(`${"[".repeat(400)}${"]".repeat(400)}`);
  expect(await messageOf(page.send("Runtime.evaluate", { expression: "1", deep }))).toContain("levels");
  expect((await failure(page.send("Runtime.evaluate", { expression: 1 }))).code).toBe(-32602);
  expect(cdp.messages.slice(before, before + 4).map(({ id, error }) => [id, error.code])).toEqual([
    [undefined, -32700],
    [undefined, -32600],
    [901, -32600],
    [902, -32600],
  ]);
  expect((await page.send("Runtime.evaluate", { expression: "'\ud800'.length" })).result.value).toBe(1);
});

test("commands past maxInFlight are refused", async () => {
  const page = await (await join(await world.open())).attach();
  for (let sent = 0; sent < 50; sent++)
    page.send("Runtime.evaluate", { expression: "new Promise(() => {})", awaitPromise: true }).catch(() => {});
  expect(await messageOf(page.send("Page.getFrameTree"))).toContain("maxInFlight");
});

test("a driver that stops reading is dropped, and the session goes on", async () => {
  const agent = await world.open("");
  const cdp = await join(agent);
  const page = await cdp.attach();
  await page.send("Runtime.addBinding", { name: "tell" });
  cdp.socket.pause();
  for (let sent = 0; sent < 40 && (await driversIn(world.admin, agent)).length > 0; sent++)
    await agent.run("tell('x'.repeat(1e6))");
  expect(await driversIn(world.admin, agent)).toEqual([]);
  cdp.socket.resume();
  expect((await cdp.closed).code).toBe(1013);
  expect(await agent.eval("1 + 1")).toBe(2);
});

test("a driver is told when the browser is lost, and can connect again", async () => {
  const agent = await world.open("");
  const cdp = await join(agent);
  await cdp.attach();
  process.kill(-(await world.admin.call("gateway.status")).upstreams[0].pid, "SIGKILL");
  expect(await cdp.closed).toEqual({ code: 1011, reason: expect.stringContaining("browser") });
  const again = await join(agent);
  const { targetId } = await again.send("Target.createTarget", { url: "about:blank" });
  expect((await again.attach()).targetId).toBe(targetId);
});
