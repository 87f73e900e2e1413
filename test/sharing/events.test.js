import { expect, test } from "vitest";
import { button, eventually, failure, useGateway } from "../support/fixture.js";

const world = useGateway(["--event-buffer", "20", "--max-backlog-bytes", "200000"]);

test("every subscriber gets the same ordered events, which say who acted and never what was typed", async () => {
  const page = await world.open(`${button("Save")}<input>`, { connection: { client: "ann" } });
  const { session, tab } = page;
  const [all, filtered] = [await world.connect({ client: "all" }), await world.connect({ client: "few" })];
  await filtered.call("events.subscribe", { session, tab, types: ["action", "console"] });
  await all.call("events.subscribe", { session });
  await page.call("input.click", { selector: "button" });
  await page.call("input.fill", { selector: "input", value: "private" });
  await failure(page.call("input.click", { selector: "#none", waitMs: 0 }));
  await page.run("console.log('hello')");
  const second = (await page.peer.call("tab.open", { session, url: world.site.page("") })).tab;
  await page.peer.call("tab.close", { tab: second });
  page.peer.close();
  await eventually(() => all.events).toMatchObject([
    { session, type: "action", tab, by: "ann", data: { method: "input.click", ok: true, hit: { name: "Save" }, point: {} } },
    { type: "action", data: { method: "input.fill" } },
    { type: "action", data: { ok: false, kind: "ELEMENT_NOT_FOUND" } },
    { type: "tab.opened", tab: second, by: "ann" },
    { type: "navigated", tab: second },
    { type: "tab.closed", tab: second, by: "ann" },
    { type: "client.left", data: { client: "ann" } },
  ]);
  expect(filtered.events).toMatchObject([...all.events.slice(0, 3), { type: "console", data: { text: "hello" } }]);
  expect(all.events.map(({ seq }) => seq)).toEqual(all.events.map(({ seq }) => seq).sort((a, b) => a - b));
  expect(JSON.stringify(all.events)).not.toContain("private");
});

test("missed is true only where the buffer or the epoch does not reach", async () => {
  const page = await world.open("");
  const subscribe = (more) => page.peer.call("events.subscribe", { session: page.session, ...more });
  await page.run("for (let i = 0; i < 100; i++) console.log(i)");
  expect((await subscribe({ since: 0 })).missed).toBe(false);
  expect((await subscribe({ since: 0, types: ["console"] })).missed).toBe(true);
  expect((await subscribe({ since: 0, epoch: "other" })).missed).toBe(true);
  await page.peer.call("events.unsubscribe", { session: page.session });
  page.peer.events.length = 0;
  for (let count = 0; count < 25; count++) await page.call("input.click", { x: 1, y: 1 });
  expect(page.peer.events).toEqual([]);
  const { seq, missed } = await subscribe({ since: 0 });
  expect([missed, page.peer.events.length, page.peer.events.at(-1).seq]).toEqual([true, 20, seq]);
});

test("a screencast sends JPEG frames, also to a late viewer and after a navigation", async () => {
  const page = await world.open("Still");
  const viewers = [page.peer, await world.connect()];
  for (const viewer of viewers) {
    await viewer.call("events.subscribe", { session: page.session, tab: page.tab, types: ["screencast"], since: 0 });
    await eventually(() => viewer.events[0]?.data).toEqual({ width: 1280, height: 720, data: expect.stringMatching(/^\/9j\//) });
  }
  const first = viewers[1].events[0].data.data;
  await page.go(world.site.crossPage("<body style=background:red>"));
  await eventually(() => viewers[1].events.at(-1).data.data).not.toBe(first);
});

test("a reader that stalls is closed with a reason, and slows nobody", async () => {
  const page = await world.open("");
  const stalled = await world.connect({ client: "stalled" });
  for (const peer of [stalled, page.peer])
    await peer.call("events.subscribe", { session: page.session, types: ["console", "client.left"] });
  stalled.socket.pause();
  let sent = 0;
  for (; sent < 40_000 && !page.peer.events.some(({ type }) => type === "client.left"); sent += 50)
    await page.run("for (let i = 0; i < 50; i++) console.log('x'.repeat(1900))");
  stalled.socket.resume();
  expect(await stalled.closed).toEqual({ code: 1013, reason: expect.stringContaining("Too slow") });
  expect(page.peer.events).toHaveLength(sent + 1);
});
