import { expect, test } from "vitest";
import { button, eventually, failure, useGateway } from "../support/fixture.js";
import { TOKEN } from "../support/gateway.js";

const world = useGateway();
const CLICK = { selector: "button" };

async function pair(html = button("Save")) {
  const ann = await world.open(html, { connection: { client: "ann" } });
  return [ann, ann.via(await world.connect({ client: "bo" }))];
}

test("clients who open one name together get one session, and share its refs", async () => {
  const peers = await Promise.all(["a", "b", "c"].map((client) => world.connect({ client })));
  const opened = await Promise.all(peers.map((peer) => peer.call("session.open", { name: "team/ø" })));
  expect(new Set(opened.map(({ tab, epoch }) => tab + epoch)).size).toBe(1);
  expect(opened.filter(({ created }) => created)).toHaveLength(1);
  const { tab, session, epoch } = opened[0];
  expect((await world.admin.call("session.list")).sessions).toEqual([
    { session, tabs: [tab], clients: expect.arrayContaining(["a", "b", "c"]) },
  ]);
  await peers[0].call("session.close", { session });
  expect((await failure(peers[1].call("session.open", { name: session, create: false }))).kind).toBe("SESSION_NOT_FOUND");
  expect((await peers[1].call("session.open", { name: session })).epoch).not.toBe(epoch);
  const [ann, bo] = await pair();
  await bo.call("input.click", { ref: await ann.ref("Save") });
  expect(await ann.seen()).toEqual(["Save"]);
});

test("sessions do not share cookies", async () => {
  const [first, second] = [await world.open("<script>document.cookie = 'a=1'</script>"), await world.open("")];
  expect([await first.eval("document.cookie"), await second.eval("document.cookie")]).toEqual(["a=1", ""]);
});

test("actions never interleave, and a flood does not starve another client", async () => {
  const [ann, bo] = await pair("<input autofocus>");
  await ann.call("input.click", { selector: "input" });
  const gate = ann.eval("new Promise((done) => setTimeout(done, 300))");
  const flood = Array.from({ length: 20 }, () => ann.call("input.type", { text: "aaa", delayMs: 1 }));
  await ann.peer.call("gateway.status");
  await Promise.all([gate, ...flood, bo.call("input.type", { text: "bbb", delayMs: 1 })]);
  expect(await ann.eval("document.querySelector('input').value")).toMatch(/^(aaa){0,3}bbb(aaa)+$/);
});

test("a lease keeps others to reading, and passes on in order", async () => {
  const [ann, bo] = await pair();
  await bo.peer.call("events.subscribe", { session: ann.session, types: ["lease"] });
  expect((await ann.call("tab.lease")).expiresAt).toBeGreaterThan(Date.now() + 20_000);
  const refused = [
    bo.call("input.click", CLICK),
    bo.eval("1"),
    bo.go("about:blank"),
    bo.call("tab.close", { force: true }),
    bo.call("tab.lease"),
    bo.call("tab.release"),
    bo.peer.call("session.close", { session: bo.session }),
  ];
  for (const error of await Promise.all(refused.map(failure)))
    expect(error).toMatchObject({ kind: "TAB_LEASED", diagnostics: { holder: "ann" } });
  const waiting = bo.call("tab.lease", { waitMs: 10_000, ttlMs: 300 });
  expect(await bo.text()).toContain("Save");
  await ann.call("input.click", CLICK);
  await ann.call("tab.release");
  await waiting;
  await ann.call("tab.lease", { waitMs: 10_000 });
  await bo.call("tab.lease", { force: true });
  expect(bo.peer.events.map(({ data }) => data.holder)).toEqual(["ann", null, "bo", null, "ann", "bo"]);
});

test("a named client's lease outlasts its connection, and a nameless one's does not", async () => {
  const [ann, bo] = await pair();
  await ann.call("tab.lease");
  ann.peer.close();
  await eventually(async () => (await world.admin.call("session.list")).sessions[0].clients).toEqual([]);
  expect((await failure(bo.call("input.click", CLICK))).kind).toBe("TAB_LEASED");
  const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tab.release", params: { tab: ann.tab } });
  expect(
    (await (await fetch(`${world.gateway.http}/rpc?client=ann&token=${TOKEN}`, { method: "POST", body })).json()).result,
  ).toEqual({});
  const nameless = ann.via(await world.connect());
  await nameless.call("tab.lease");
  nameless.peer.close();
  await bo.call("tab.lease", { waitMs: 10_000 });
});

test("an idle session expires, and only then", async () => {
  const page = await world.open("", { idleMs: 100 });
  await page.eval("new Promise((done) => setTimeout(done, 300))");
  page.peer.close();
  await eventually(async () => (await world.admin.call("gateway.status")).counts).toMatchObject({ sessions: 0, tabs: 0 });
});

test("after a drop, a retry with the same key clicks exactly once, and the replay has what was missed", async () => {
  const page = await world.open(`${button("Save", "Save", "id=b disabled")}`, { connection: { client: "ann" } });
  const { seq, epoch } = await page.peer.call("events.subscribe", { session: page.session });
  const params = { ...CLICK, idempotencyKey: "k1", waitMs: 10_000 };
  await page.run("setTimeout(() => b.disabled = false, 600)");
  const dropped = [page.call("input.click", params), page.call("input.click", CLICK)].map(failure);
  await page.peer.call("gateway.status");
  page.peer.close();
  await Promise.all(dropped);
  const back = page.via(await world.connect({ client: "ann" }));
  const joined = await back.call("input.click", params);
  expect(await back.call("input.click", { ...params, timeoutMs: 5000 })).toEqual(joined);
  expect(await back.seen()).toEqual(["Save"]);
  expect(await back.peer.call("events.subscribe", { session: page.session, since: seq, epoch, types: ["action"] })).toMatchObject(
    { missed: false },
  );
  expect(back.peer.events).toMatchObject([{ by: "ann", data: { method: "input.click", ok: true } }]);
  expect((await failure(back.call("input.click", { ...params, count: 2 }))).code).toBe(-32602);
});

test("a failure is stored only once input was sent, and a key outlives the tab that it closed", async () => {
  const page = await world.open(`<input type=checkbox onclick="saw(1); return false">`);
  const late = { ...CLICK, idempotencyKey: "late", waitMs: 0 };
  expect((await failure(page.call("input.click", late))).inputSent).toBe("no");
  await page.run("document.body.append(document.createElement('button'))");
  await page.call("input.click", late);
  const stuck = { selector: "input", checked: true, idempotencyKey: "stuck", waitMs: 0 };
  for (const _ of [1, 2])
    expect(await failure(page.call("input.check", stuck))).toMatchObject({ kind: "INVALID_VALUE", inputSent: "yes" });
  expect(await page.seen()).toEqual([1]);
  for (const _ of [1, 2]) expect(await page.call("tab.close", { idempotencyKey: "close" })).toEqual({});
  const open = () => page.peer.call("session.open", { idempotencyKey: "open" });
  expect(await open()).toEqual(await open());
});

test("closing keeps its turn, unless forced", async () => {
  const page = await world.open("");
  const slow = page.eval("new Promise((done) => setTimeout(done, 300, 'finished'))");
  await page.peer.call("session.close", { session: page.session });
  expect(await slow).toBe("finished");
  const other = await world.open("");
  const stuck = [other.eval("new Promise(() => {})"), other.text()].map(failure);
  await other.call("tab.close", { force: true });
  expect((await Promise.all(stuck)).map(({ kind }) => kind)).toEqual(["TAB_NOT_FOUND", "TAB_NOT_FOUND"]);
});
