import { expect, test } from "vitest";
import { driver, eventually, useGateway } from "../support/fixture.js";
import { httpMcp, REVISIONS } from "../support/mcp.js";

const world = useGateway();

test.each(Object.keys(REVISIONS))("a call that a client of %s cancels over HTTP does not click", async (revision) => {
  const { client, use } = await httpMcp(`${world.gateway.http}/mcp?client=c${revision}`, { revision });
  await use("navigate", { url: world.site.page(`<button id=b disabled onclick="saw('paid')">Pay</button>`) });
  const peer = await world.connect();
  const page = driver(peer, await peer.call("session.open", { name: `c${revision}` }));
  await peer.call("events.subscribe", { session: page.session, types: ["action"] });
  const stop = new AbortController();
  const click = { name: "click", arguments: { selector: "#b", waitMs: 25_000 } };
  // The older client takes a result's schema before its options.
  const options = revision < "2026" ? [undefined, { signal: stop.signal }] : [{ signal: stop.signal }];
  const clicking = client.callTool(click, ...options).catch(() => {});
  // While the click waits for its button it has the tab's turn, so a read does not get one.
  await eventually(() => page.call("page.frames", { timeoutMs: 300 }).catch(({ kind }) => kind)).toBe("TIMEOUT");
  stop.abort();
  await clicking;
  await eventually(() => peer.events[0]?.data.kind).toBe("CANCELLED");
  await page.run("b.disabled = false");
  expect(await page.seen()).toEqual([]);
});
