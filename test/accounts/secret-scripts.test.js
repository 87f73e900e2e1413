import { expect, test } from "vitest";
import { failure, useGateway } from "../support/fixture.js";
import { runTabwire } from "../support/gateway.js";
import { envFor, httpMcp, startMcp } from "../support/mcp.js";
import { fileOf } from "../support/scratch.js";

const SECRET = "Zq7-vault-Kx41";
const secrets = fileOf("secrets.json", { key: { value: SECRET, domains: ["127.0.0.1"] } });
const world = useGateway(["--secrets", secrets, "--profiles-dir", fileOf("profiles")]);

const FIELD = "<input id=f oninput='saw(1)'><iframe></iframe>";
const asAgent = (html, more) => world.open(html, { connection: { role: "agent" }, ...more });
const enter = (page) => page.call("input.fill", { selector: "#f", secret: "key" });

const WAYS = {
  evaluate: (page) => page.eval("1"),
  "evaluate with args": (page) => page.eval("(a) => a", { args: [1] }),
  "evaluate in a blank frame": async (page) => page.eval("1", { frame: (await page.call("page.frames")).frames[1].frame }),
  "a step of tab.run": (page) => page.call("tab.run", { steps: [{ method: "page.evaluate", params: { expression: "1" } }] }),
  wait: (page) => page.call("page.wait", { expression: "1" }),
  initScript: ({ peer, session }) => peer.call("session.configure", { session, initScript: "1" }),
  ignoreHTTPSErrors: ({ peer, session }) => peer.call("session.configure", { session, ignoreHTTPSErrors: true }),
  "a mock": ({ peer, session }) => peer.call("network.route", { session, url: "lib.js", fulfill: { body: "" } }),
};

test.each(Object.keys(WAYS))("%s is refused to an agent after a secret", async (way) => {
  const page = await asAgent(FIELD);
  await enter(page);
  expect((await failure(WAYS[way](page))).kind).toBe("FORBIDDEN");
});

test.each(Object.keys(WAYS))("a secret is refused after an agent's %s", async (way) => {
  const page = await asAgent(FIELD);
  await WAYS[way](page);
  expect([(await failure(enter(page))).kind, await page.via(world.admin).seen()]).toEqual(["FORBIDDEN", []]);
});

test("a secret is refused behind an agent's own proxy", async () => {
  const page = await asAgent(FIELD, { proxy: { server: world.site.origin, bypass: "127.0.0.1" } });
  expect((await failure(enter(page))).kind).toBe("FORBIDDEN");
});

test("an agent still runs scripts on another origin", async () => {
  const page = await asAgent(FIELD);
  await enter(page);
  await page.go(world.site.crossPage(""));
  expect(await page.eval("1 + 1")).toBe(2);
});

test("a wait that began on another origin does not follow the tab to the secret", async () => {
  const page = await asAgent(FIELD);
  await enter(page);
  await page.go(world.site.crossPage(""));
  const waiting = failure(page.call("page.wait", { expression: "location.hostname === '127.0.0.1'" }));
  await page.go(world.site.page(""));
  expect((await waiting).kind).toBe("FORBIDDEN");
});

test.each(["localStorage.word = this.value", "document.cookie = 'key=' + this.value"])(
  "what a site stored with %s is kept from the agent of a later session",
  async (store) => {
    const profile = store.slice(0, 5);
    const first = await asAgent(`<input id=f oninput="${store}">`, { profile });
    await enter(first);
    await first.peer.call("session.close", { session: first.session });
    const page = await asAgent("", { profile });
    const { session } = page;
    const refused = [page.eval("1"), page.peer.call("session.storageState", { session })];
    expect((await Promise.all(refused.map(failure))).map(({ kind }) => kind)).toEqual(["FORBIDDEN", "FORBIDDEN"]);
    expect(JSON.stringify(await world.admin.call("session.storageState", { session }))).toContain(SECRET);
  },
);

test.each([
  ["stdio", () => startMcp(envFor(world.gateway))],
  ["HTTP", () => httpMcp(`${world.gateway.http}/mcp`)],
])("MCP over %s works as an agent, though it has the admin token", async (_, start) => {
  const { use, attempt } = await start();
  await use("navigate", { url: world.site.page(FIELD) });
  await use("fill", { selector: "#f", secret: "key" });
  expect((await attempt("evaluate", { expression: "f.value.length" })).content[0].text).toContain("FORBIDDEN");
});

test("the user's own --init-script for MCP does not keep secrets out", async () => {
  const { use } = await startMcp(envFor(world.gateway), { args: ["--init-script", "1"] });
  await use("navigate", { url: world.site.page(FIELD) });
  expect(await use("fill", { selector: "#f", secret: "key" })).toContain("filled");
});

test("the CLI works as an agent, but for a command that needs an admin", async () => {
  await enter(await world.open(FIELD, { name: "default" }));
  const call = (method, params) => runTabwire(["call", method, JSON.stringify(params)], { env: envFor(world.gateway) });
  expect((await call("page.evaluate", { expression: "1" })).stderr).toContain("FORBIDDEN");
  expect((await call("cdp.send", { method: "Page.getLayoutMetrics" })).code).toBe(0);
});
