// What one client's leaving, cancelling or closing may do to the others.
import { expect, test } from "vitest";
import { button, eventually, failure, useGateway } from "../support/fixture.js";

const world = useGateway();
const pause = (page, ms) => page.eval("(ms) => new Promise((done) => setTimeout(done, ms))", { args: [ms] });

async function pair(html) {
  const first = await world.open(html, { connection: { client: "first" } });
  return [first, first.via(await world.connect({ client: "second" }))];
}

test("a unit that fails late says that its earlier input was sent", async () => {
  const page = await world.open(button("Pay"));
  const steps = ["button", "#none"].map((selector) => ({ method: "input.click", params: { selector, waitMs: 0 } }));
  expect(await failure(page.call("tab.run", { steps }))).toMatchObject({ step: 1, inputSent: "yes" });
  expect(await page.seen()).toEqual(["Pay"]);
});

test("a key that goes down after its client has left comes up again", async () => {
  const [first, second] = await pair("<input id=f>");
  const busy = pause(second, 300);
  await second.peer.call("session.list");
  first.call("input.key", { key: "Control", action: "down", idempotencyKey: "k" }).catch(() => {});
  await first.peer.call("session.list");
  first.peer.close();
  await busy;
  await eventually(async () => {
    await second.call("input.type", { selector: "#f", text: "a" });
    return second.eval("f.value");
  }).toBe("a");
});

test("a lease lets go of the keys that others hold", async () => {
  const [first, second] = await pair("<input id=f>");
  await first.call("input.key", { key: "Shift", action: "down" });
  await second.call("tab.lease");
  await second.call("input.type", { selector: "#f", text: "a1" });
  expect(await second.eval("f.value")).toBe("a1");
});

test("a renewal counts from when it was sent, though it waits behind its holder's action", async () => {
  const [first, second] = await pair("");
  await first.call("tab.lease", { ttlMs: 1500 });
  const waiting = failure(second.call("tab.lease", { waitMs: 2500 }));
  await second.peer.call("session.list");
  await Promise.all([pause(first, 2000), first.call("tab.lease")]);
  expect((await waiting).kind).toBe("TAB_LEASED");
});

test("one client's dropping does not fail another's open of the same name", async () => {
  const [leaver, stayer] = [await world.connect(), await world.connect()];
  leaver.call("session.open", { name: "both" }).catch(() => {});
  await leaver.call("session.list");
  const opening = stayer.call("session.open", { name: "both" });
  leaver.close();
  expect((await stayer.call("tab.list", { session: (await opening).session })).tabs).toHaveLength(1);
});

test("two clients can close one session at once", async () => {
  const [first, second] = await pair("");
  const { session } = first;
  const { tab } = await first.peer.call("tab.open", { session });
  const busy = [pause(first, 200), pause({ eval: (expression, more) => second.eval(expression, { ...more, tab }) }, 400)];
  const closes = [first, second].map(({ peer }) => peer.call("session.close", { session, timeoutMs: 10_000 }));
  expect(await Promise.all(closes)).toEqual([{}, {}]);
  await Promise.allSettled(busy);
});

test("a repeated close spares a later session of that name", async () => {
  const page = await world.open("", { name: "again" });
  const close = () => page.peer.call("session.close", { session: "again", idempotencyKey: "once" });
  await close();
  const later = await world.open("Alive", { name: "again" });
  await close();
  expect(await later.text()).toBe("Alive");
});

test("long outcomes do not push out other calls' keys", async () => {
  const [first, second] = await pair(button("Pay"));
  const pay = () => first.call("input.click", { selector: "button", idempotencyKey: "pay" });
  await pay();
  for (let index = 0; index < 8; index++) await second.eval("'x'.repeat(3e6)", { idempotencyKey: `long ${index}` });
  await pay();
  expect(await first.seen()).toEqual(["Pay"]);
});

test("a picture of an element leaves the page where it was", async () => {
  const page = await world.open(`<div style=height:3000px></div>${button("Low")}`);
  await page.call("page.screenshot", { selector: "button" });
  expect(await page.eval("scrollY")).toBe(0);
});

test("very long addresses are not all kept for replay", async () => {
  const page = await world.open("");
  await page.run("for (let step = 0; step < 12; step++) history.replaceState(0, '', '#' + step + 'x'.repeat(1e6))");
  const { missed } = await page.peer.call("events.subscribe", { session: page.session, types: ["lease"], since: 0 });
  expect(missed).toBe(true);
});
