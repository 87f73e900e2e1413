import { once } from "node:events";
import { request } from "node:http";
import { expect, test } from "vitest";
import { button, failure, useGateway } from "../support/fixture.js";
import { connectTo, TOKEN } from "../support/gateway.js";

const world = useGateway([
  "--agent-token",
  "agent-token",
  "--observer-token",
  "observer-token",
  "--allow-origin",
  "https://app.test/",
  "--log-level",
  "debug",
]);
const refusal = async (options) => (await failure(world.connect(options))).message.slice(-3);

test("a token is needed, and a foreign Origin or Host is refused", async () => {
  expect(await refusal({ token: "" })).toBe("401");
  expect(await refusal({ token: `${TOKEN}x` })).toBe("401");
  expect(await refusal({ headers: { origin: "https://other.test" } })).toBe("403");
  expect(await refusal({ headers: { origin: "null" } })).toBe("403");
  expect(await refusal({ headers: { host: "rebound.test" } })).toBe("403");
  await world.connect({ headers: { origin: "https://app.test" } });
  const byQuery = await connectTo(`${world.gateway.url}?token=${TOKEN}`, { headers: { authorization: "" } });
  expect((await byQuery.call("gateway.status")).counts.connections).toBeGreaterThan(1);
  byQuery.close();
});

test("only /healthz is open", async () => {
  const statusOf = async (path, init) => (await fetch(world.gateway.http + path, init)).status;
  expect(await Promise.all(["/healthz", "/metrics", "/"].map((path) => statusOf(path)))).toEqual([200, 401, 401]);
  expect(await statusOf("/rpc", { method: "POST", body: "{}" })).toBe(401);
  await world.admin.call("gateway.status");
  const metrics = await (await fetch(`${world.gateway.http}/metrics?token=observer-token`)).text();
  expect(metrics).toMatch(/^tabwire_calls_total\{method="gateway.status",outcome="ok"\} \d/m);
  expect(metrics.split("\n").filter((line) => /^[^#]/.test(line) && !line.startsWith("tabwire_"))).toEqual([]);
});

const UPGRADE = { connection: "upgrade", upgrade: "websocket" };
const WITH_TOKEN = { authorization: `Bearer ${TOKEN}` };
const CHALLENGE = 'Bearer realm="tabwire"';

test.each([
  ["POST /mcp", {}, 401, { "www-authenticate": CHALLENGE }],
  ["GET /metrics", { authorization: "Bearer wrong" }, 401, { "www-authenticate": `${CHALLENGE}, error="invalid_token"` }],
  ["GET /rpc", UPGRADE, 401, { "www-authenticate": CHALLENGE }],
  ["GET /mcp", WITH_TOKEN, 405, { allow: "POST" }],
  ["DELETE /rpc", WITH_TOKEN, 405, { allow: "POST" }],
  ["POST /metrics", WITH_TOKEN, 405, { allow: "GET" }],
  ["POST /rpc", { ...UPGRADE, ...WITH_TOKEN }, 405, { allow: "GET" }],
])("%s with %j is refused with %i and %j", async (route, headers, statusCode, expected) => {
  const [method, path] = route.split(" ");
  const [response] = await once(request(world.gateway.http + path, { method, headers, agent: false }).end(), "response");
  expect([response.resume().statusCode, response.headers]).toMatchObject([statusCode, expected]);
});

test("an observer can join and read, and nothing else", async () => {
  const page = await world.open(button("Save"), { name: "watched" });
  const peer = await world.connect({ token: "observer-token" });
  const watching = page.via(peer);
  expect(await peer.call("session.open", { name: "watched" })).toMatchObject({ created: false, tab: page.tab });
  expect(await watching.text()).toContain("Save");
  const refused = await Promise.all(
    [
      watching.call("input.click", { selector: "button" }),
      watching.call("page.evaluate", { expression: "saw(1)" }),
      watching.call("page.wait", { expression: "saw(1)" }),
      watching.call("page.navigate", { url: "about:blank" }),
      watching.call("tab.run", { steps: [] }),
      watching.call("tab.lease"),
      watching.call("tab.close"),
      peer.call("session.storageState", { session: "watched" }),
      peer.call("session.open", { name: "another" }),
    ].map(failure),
  );
  expect(refused.map(({ kind }) => kind)).toEqual(Array(9).fill("FORBIDDEN"));
  expect(await page.seen()).toEqual([]);
});

test("an agent cannot send raw CDP or force a lease, even as a step", async () => {
  const page = await world.open("", { connection: { token: "agent-token" } });
  const raw = { method: "Page.getLayoutMetrics" };
  expect((await failure(page.call("cdp.send", raw))).kind).toBe("FORBIDDEN");
  expect((await failure(page.call("tab.lease", { force: true }))).kind).toBe("FORBIDDEN");
  expect((await failure(page.call("tab.run", { steps: [{ method: "cdp.send", params: raw }] }))).kind).toBe("FORBIDDEN");
  expect((await page.via(world.admin).call("cdp.send", raw)).cssLayoutViewport.clientWidth).toBe(1280);
});

test.each([
  "file:///etc/hostname",
  "data:text/html,x",
  "chrome://version",
  " JavaScript:saw(1)",
  "view-source:http://127.0.0.1/",
])("%s may not be opened", async (url) => {
  const page = await world.open();
  expect((await failure(page.go(url))).kind).toBe("URL_BLOCKED");
  expect((await failure(page.peer.call("tab.open", { session: page.session, url }))).kind).toBe("URL_BLOCKED");
});

test("logs are JSON, with no token and no typed text", async () => {
  const page = await world.open("<input>");
  await page.call("input.fill", { selector: "input", value: "very-private" });
  await failure(page.call("input.press", { key: "very-private" }));
  const { stderr } = world.gateway;
  expect(
    stderr
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line).msg),
  ).toContain("call");
  expect(stderr).not.toMatch(new RegExp(`very-private|${TOKEN}|observer-token`));
});
