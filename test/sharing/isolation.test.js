// One page or client must not hurt another.
import { expect, onTestFinished, test } from "vitest";
import { startBrowser } from "../support/browser.js";
import { button, driver, eventually, failure, useGateway } from "../support/fixture.js";
import { scratchGateway } from "../support/scratch.js";

const world = useGateway(["--max-keys", "50", "--max-result-bytes", "1000000"]);
/** Each of these characters takes six bytes in CDP's JSON. */
const HUGE = `"\\0".repeat(25e6)`;

test.each(["a pipe", "a socket"])("over %s, a message too large to read is dropped for its own tab alone", async (way) => {
  const browser = way === "a socket" && (await startBrowser());
  onTestFinished(() => browser?.stop?.());
  const peer = await (await scratchGateway(browser ? ["--cdp", browser.url] : [])).connect();
  const [loud, other] = [driver(peer, await peer.call("session.open")), driver(peer, await peer.call("session.open"))];
  await loud.run(`console.log(${HUGE})`);
  expect((await loud.call("page.console")).entries).toMatchObject([{ text: expect.stringContaining("too large") }]);
  expect((await failure(loud.eval(HUGE))).kind).toBe("LIMIT_EXCEEDED");
  expect(await other.call("input.click", { x: 1, y: 1 })).toMatchObject({ dispatch: "live" });
});

test("tab.run stops at the step whose result no longer fits", async () => {
  const page = await world.open("");
  const steps = Array(9).fill({ method: "page.evaluate", params: { expression: "saw(1), 'x'.repeat(4e5)" } });
  expect(await failure(page.call("tab.run", { steps }))).toMatchObject({ kind: "LIMIT_EXCEEDED", step: 2, inputSent: "yes" });
  expect(await page.seen()).toEqual([1, 1, 1]);
});

test("a session that has used up its keys is refused, and no key is forgotten", async () => {
  const [page, busy] = [await world.open(button("Pay")), await world.open("")];
  const pay = () => page.call("input.click", { selector: "button", idempotencyKey: "pay" });
  const count = (key) => busy.eval("saw(1)", { idempotencyKey: `${key}` });
  await pay();
  for (let key = 0; key < 50; key++) await count(key);
  expect(await failure(count(50))).toMatchObject({ kind: "LIMIT_EXCEEDED", retryable: true });
  await Promise.all([pay(), count(0)]);
  expect([await page.seen(), (await busy.seen()).length]).toEqual([["Pay"], 50]);
});

test("a key whose outcome was pushed out is refused, and does not run again", async () => {
  const page = await world.open("");
  const run = (key) => page.eval("saw(1), 'x'.repeat(9e5)", { idempotencyKey: `${key}` });
  for (let key = 0; key < 20; key++) await run(key);
  expect([(await failure(run(0))).kind, (await page.seen()).length]).toEqual(["NOT_FOUND", 20]);
});

test("another session's snapshots push out no baseline or cursor", async () => {
  const page = await world.open(`<p id=gone>Declined</p>${button("Row").repeat(20)}`);
  const { cursor } = await page.call("page.snapshot", { maxChars: 100 });
  const big = await world.open(`<p style="contain:strict;height:9px">${"word ".repeat(1e6)}</p>`);
  for (let reader = 0; reader < 8; reader++) await big.via(await world.connect()).call("page.snapshot");
  await page.run("gone.remove()");
  expect([await page.text({ cursor }), await page.text({ diff: true })]).toEqual([expect.stringContaining("Row"), "- Declined"]);
});

test("a diff with no baseline says so", async () => {
  const page = await world.open("Hello");
  expect(await page.call("page.snapshot", { diff: true })).toMatchObject({ text: "+ Hello", noBaseline: true });
  expect(await page.call("page.snapshot", { diff: true })).not.toHaveProperty("noBaseline");
});

test("maxChars bounds the title and the options too", async () => {
  const select = `<select>${`<option>${"o".repeat(9000)}`.repeat(50)}</select>`;
  const page = await world.open(`${select.repeat(3)}<script>document.title = "t".repeat(1e5)</script>`);
  expect(JSON.stringify(await page.call("page.snapshot", { maxChars: 2000 })).length).toBeLessThan(15_000);
});

test("a lease that expires does not split tab.run", async () => {
  const page = await world.open(button("Send"));
  await page.call("tab.lease", { ttlMs: 300 });
  const taking = page.via(await world.connect()).call("tab.lease", { waitMs: 10_000 });
  await eventually(async () => (await world.admin.call("session.list")).sessions[0].clients.length).toBe(2);
  const pause = { method: "page.evaluate", params: { expression: "new Promise((done) => setTimeout(done, 600))" } };
  await page.call("tab.run", { steps: [pause, { method: "input.click", params: { selector: "button" } }] });
  await taking;
  expect((await page.call("page.get", { selector: "button", what: "text" })).value).toBe("Send");
  expect((await failure(page.seen())).kind).toBe("TAB_LEASED");
});

test("a wait on an expression ends when another client takes the lease", async () => {
  const page = await world.open("");
  const waiting = failure(page.call("page.wait", { expression: "saw(1)" }));
  await eventually(async () => (await page.seen()).length).toBeGreaterThan(0);
  await page.via(await world.connect()).call("tab.lease");
  expect((await waiting).kind).toBe("TAB_LEASED");
});

test("the navigation of a new tab names the client that opened it", async () => {
  const { peer, session } = await world.open("", { client: "ann" });
  await peer.call("events.subscribe", { session, types: ["navigated"] });
  await peer.call("tab.open", { session, url: world.site.page("New") });
  expect(peer.events.at(-1)).toMatchObject({ type: "navigated", by: "ann" });
});
