import { buildSync } from "esbuild";
import { expect, onTestFinished, test } from "vitest";
import { connect, TabwireError } from "../../dist/client.js";
import { button, driver, eventually, failure, useGateway } from "../support/fixture.js";
import { ROOT, TOKEN } from "../support/gateway.js";
import { startTcpProxy } from "../support/proxies.js";

const world = useGateway(["--allow-origin", "*", "--max-message-bytes", "100000"]);

async function throughProxy(options) {
  const proxy = await startTcpProxy(world.gateway.port);
  const client = await connect({ url: proxy.url, token: `${TOKEN}\n`, ...options });
  onTestFinished(() => {
    client.close();
    proxy.close();
  });
  const session = await client.session();
  await session.tab.navigate({ url: world.site.page(button("Save")) });
  return { proxy, client, session, tab: session.tab };
}

test("the exports are few", async () => {
  expect(Object.keys(await import("../../dist/client.js")).sort()).toEqual(["TabwireError", "connect"]);
  expect(Object.keys(await import("../../dist/index.js"))).toEqual(["serve"]);
});

test("errors are typed, and a signal cancels a call", async () => {
  const { tab, session } = await throughProxy();
  const error = await failure(tab.click({ selector: "#sav", waitMs: 0 }));
  expect(error).toBeInstanceOf(TabwireError);
  expect(error).toMatchObject({
    kind: "ELEMENT_NOT_FOUND",
    code: 1001,
    data: { diagnostics: { similarElements: [{ text: "Save" }] } },
  });
  expect((await failure(tab.wait({ text: "never" }, { signal: AbortSignal.timeout(50) }))).kind).toBe("CANCELLED");
  expect((await failure(tab.evaluate({ expression: " ".repeat(200_000) }))).kind).toBe("LIMIT_EXCEEDED");
  await session.openTab();
  expect(await session.tabs()).toHaveLength(2);
  expect((await failure(connect({ url: world.gateway.http, token: "wrong" }))).kind).toBe("FORBIDDEN");
  expect((await failure(connect({ url: "127.0.0.1:1", token: "x" }))).kind).toBe("DISCONNECTED");
});

test("through cuts, every click happens once and every event arrives once, in order", async () => {
  const { proxy, tab, session } = await throughProxy();
  const events = await session.events({ types: ["action"] });
  for (let round = 0; round < 10; round++) {
    const clicks = [0, 1, 2, 3].map((index) => tab.click({ x: 10 + round * 4 + index, y: 15 }));
    await clicks[round % 3];
    proxy.cut();
    await Promise.all(clicks);
  }
  expect((await tab.evaluate({ expression: "seen.length" })).value).toBe(40);
  const points = [];
  for await (const { data } of events) if (points.push(data.point.x) === 40) break;
  expect([points, events.missed]).toEqual([Array.from({ length: 40 }, (_, index) => 10 + index), false]);
});

test("a resent call that had failed does not run after the calls behind it", async () => {
  const { proxy, tab } = await throughProxy();
  await tab.navigate({
    url: world.site.page(
      `${button("Drop", "Drop", "id=drop disabled")}<button id=all onclick="drop.disabled = false">All</button>`,
    ),
  });
  await tab.snapshot();
  proxy.loseReplies();
  const calls = [
    failure(tab.click({ selector: "#drop", waitMs: 0 })),
    tab.click({ selector: "#all" }),
    tab.snapshot({ diff: true }),
  ];
  const onlooker = driver(world.admin, { tab: tab.id });
  await eventually(() => onlooker.eval("drop.disabled")).toBe(false);
  proxy.cut();
  const [dropped, , diff] = await Promise.all(calls);
  expect([dropped.kind, await onlooker.seen()]).toEqual(["ELEMENT_DISABLED", []]);
  expect(diff.text).toContain('+ [1] button "Drop"');
});

test("a call can be cancelled after a reconnect", async () => {
  const { proxy, client, tab } = await throughProxy();
  const stop = new AbortController();
  const clicking = failure(tab.click({ selector: "#late", waitMs: 20_000 }, { signal: stop.signal }));
  await client.call("session.list");
  proxy.cut();
  await client.call("session.list");
  stop.abort();
  expect((await clicking).kind).toBe("CANCELLED");
  // The tab is free at once, so the first call has ended too.
  expect((await tab.evaluate({ expression: "1", timeoutMs: 10_000 })).value).toBe(1);
});

test("a stream ends with its session", async () => {
  const { session } = await throughProxy();
  const events = await session.events({ types: ["tab.closed"] });
  await session.close();
  const types = [];
  for await (const { type } of events) types.push(type);
  expect(types).toEqual(["tab.closed"]);
});

test("a gateway that goes silent is found, and one that stays away fails the call", async () => {
  const { proxy, tab } = await throughProxy({ heartbeatMs: 300, reconnectMs: 1000 });
  proxy.goSilent();
  await tab.click({ selector: "button" });
  expect((await tab.evaluate({ expression: "seen" })).value).toEqual(["Save"]);
  proxy.close();
  expect((await failure(tab.snapshot())).kind).toBe("DISCONNECTED");
});

test("it runs in a browser", async () => {
  const stdin = { contents: 'export * from "tabwire/client"', resolveDir: ROOT };
  const [bundle] = buildSync({ stdin, bundle: true, globalName: "tabwire", write: false }).outputFiles;
  const page = await world.open(`<script src="${world.site.add((_, response) => response.end(bundle.text))}"></script>`);
  const script =
    "async (options) => (await (await (await tabwire.connect(options)).session()).tab.evaluate({ expression: '6 * 7' })).value";
  expect(await page.eval(script, { args: [{ url: world.gateway.url, token: TOKEN }] })).toBe(42);
});

test("a call is sent again with the params that it was made with", async () => {
  const { proxy, tab } = await throughProxy();
  const params = { expression: "saw('first')" };
  proxy.cut();
  const calling = tab.evaluate(params);
  params.expression = "saw('second')";
  await calling;
  expect((await tab.evaluate({ expression: "seen" })).value).toEqual(["first"]);
});
