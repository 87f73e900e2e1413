import { afterAll, afterEach, beforeAll, expect } from "vitest";
import { startGateway } from "./gateway.js";
import { startSite } from "./site.js";

/** The error that a call must fail with. */
export const failure = (call) =>
  call.then(
    (result) => expect.unreachable(`The call succeeded: ${JSON.stringify(result)}`),
    (error) => error,
  );

export const eventually = (read) => expect.poll(read, { timeout: 15_000, interval: 20 });

export const button = (label, what = label, more = "") => `<button onclick="saw('${what}')" ${more}>${label}</button>`;

export function refIn(text, name, nth = 0) {
  const lines = text.split("\n").filter((line) => /^ *\[\d+\] /.test(line) && line.includes(JSON.stringify(name)));
  if (!lines[nth]) throw new Error(`No ref for ${name} in:\n${text}`);
  return Number(/\d+/.exec(lines[nth])[0]);
}

export function driver(peer, { tab, session }) {
  const page = { peer, tab, session };
  page.call = (method, params) => peer.call(method, { tab, ...params });
  page.eval = async (expression, more) => (await page.call("page.evaluate", { expression, ...more })).value;
  page.run = (script) => page.eval(`${script}; 0`);
  page.seen = () => page.eval("seen");
  page.text = async (params) => (await page.call("page.snapshot", { maxChars: 10_000_000, ...params })).text;
  page.ref = async (name, nth) => refIn(await page.text(), name, nth);
  page.go = (url) => page.call("page.navigate", { url, waitUntil: "load" });
  /** The same tab, through another connection. */
  page.via = (other) => driver(other, { tab, session });
  return page;
}

/** One gateway and one site for a test file. Sessions and connections are closed after each test. */
export function useGateway(args = [], options = {}) {
  const world = {};
  let peers = [];
  beforeAll(async () => {
    world.site = await startSite();
    world.gateway = await startGateway(typeof args === "function" ? await args() : args, options);
    world.admin = await world.gateway.connect();
  });
  afterEach(async () => {
    for (const peer of peers) peer.close();
    peers = [];
    for (const { session, tabs } of (await world.admin.call("session.list")).sessions) {
      for (const tab of tabs) await world.admin.call("tab.lease", { tab, force: true }).catch(() => {});
      await world.admin.call("session.close", { session, force: true }).catch(() => {});
    }
    expect(world.gateway.stderr).not.toContain('"level":50');
  });
  afterAll(async () => {
    await world.gateway?.stop();
    world.site?.close();
  });
  world.connect = async (more) => {
    peers.push(await world.gateway.connect(more));
    return peers.at(-1);
  };
  world.open = async (html, { headers, connection, ...params } = {}) => {
    const peer = await world.connect(connection);
    const page = driver(peer, await peer.call("session.open", params));
    if (html !== undefined) await page.go(world.site.page(html, headers));
    return page;
  };
  return world;
}
