// What one tenant, or one session, can take from the others.
import { expect, test } from "vitest";
import { driver, eventually, failure, useGateway } from "../support/fixture.js";
import { fileOf, scratchGateway } from "../support/scratch.js";

const tokens = fileOf("tokens.json", [
  { token: "acme", tenant: "acme", role: "agent" },
  { token: "bolt", tenant: "bolt", role: "agent" },
  { token: "bolt-bot", tenant: "bolt", role: "agent", name: "Nightly job", maxConnections: 1 },
]);
const limits = ["--max-connections", "12", "--max-sessions", "6", "--browser-idle-ms", "200", "--max-storage-bytes", "3000000"];
const world = useGateway(["--tokens", tokens, ...limits]);

const browserOf = async (peer) => (await peer.call("gateway.status")).upstreams[0];
const closeAll = async (peer) => {
  for (const { session } of (await peer.call("session.list")).sessions) await peer.call("session.close", { session });
};
function isRunning(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

test("a tenant's browser is its own, and runs only while it has a session", async () => {
  const [acme] = [await world.connect({ token: "acme" }), await world.open()];
  expect((await browserOf(acme)).connected).toBe(false);
  await acme.call("session.open");
  const { pid } = await browserOf(acme);
  expect([isRunning(pid), pid === (await browserOf(world.admin)).pid]).toEqual([true, false]);
  await closeAll(acme);
  await eventually(() => isRunning(pid)).toBe(false);
  expect((await acme.call("session.open")).created).toBe(true);
  await closeAll(acme);
});

test("a tenant that takes every session it can leaves some for another", async () => {
  const [acme, bolt] = [await world.connect({ token: "acme" }), await world.connect({ token: "bolt" })];
  const outcomes = await Promise.allSettled(Array.from({ length: 6 }, () => acme.call("session.open")));
  expect([outcomes.at(-1).reason.kind, (await bolt.call("session.open")).created]).toEqual(["LIMIT_EXCEEDED", true]);
  await Promise.all([acme, bolt].map(closeAll));
});

test("a tenant that takes every connection it can, also for MCP, leaves some for another", async () => {
  await Promise.allSettled(Array.from({ length: 12 }, () => world.connect({ token: "acme" })));
  const mcp = await fetch(`${world.gateway.http}/mcp?token=acme`, { method: "POST", body: "{}" });
  const bolt = await world.connect({ token: "bolt" });
  expect([mcp.status, await bolt.call("session.list")]).toEqual([503, { sessions: [] }]);
});

test("a token's maxConnections holds for it alone", async () => {
  await world.connect({ token: "bolt-bot" });
  expect((await failure(world.connect({ token: "bolt-bot" }))).message).toContain("503");
  await world.connect({ token: "bolt" });
});

test.each([
  ["agent", "test-admin-0123456789abcdef", "agent"],
  ["observer", "acme", "observer"],
  ["admin", "acme", "agent"],
])("?role=%s with the token %s works as %s", async (role, token, given) => {
  expect((await (await world.connect({ role, token })).call("gateway.status")).role).toBe(given);
});

test("large request headers are cut, and do not fill the heap", async () => {
  const gateway = await scratchGateway([], { env: { NODE_OPTIONS: "--max-old-space-size=48" } });
  const peer = await gateway.connect();
  const page = driver(peer, await peer.call("session.open"));
  await page.go(world.site.page(""));
  const send = `{ const stop = new AbortController(); fetch("/", { signal: stop.signal, headers: { a: "a".repeat(4e6) } }).catch(() => {}); stop.abort() }`;
  for (let count = 0; count < 16; count++) await page.run(send);
  const { request } = (await page.call("page.network")).entries.at(-1);
  expect((await page.call("page.request", { request })).headers.a).toMatch(/^a{8000}…$/);
});

const store = (bytes) =>
  `caches.open("c").then((cache) => cache.put("/" + Math.random(), new Response(new Uint8Array(${bytes})))).then(() => "stored", (error) => error.name)`;

test("a page cannot store more than maxStorageBytes", async () => {
  const page = await world.open("");
  expect([await page.eval(store(1e6)), await page.eval(store(4e6))]).toEqual(["stored", "QuotaExceededError"]);
});

test("a session's origins share maxStorageBytes", async () => {
  const page = await world.open("");
  await page.eval(store(2e6));
  await page.go(world.site.crossPage(""));
  const quota = async () =>
    (await page.call("cdp.send", { method: "Storage.getUsageAndQuota", params: { origin: world.site.other } })).quota;
  await eventually(quota).toBeLessThan(1.1e6);
  expect(await page.eval(store(2e6))).toBe("QuotaExceededError");
});
