// An agent's ways round the rule, and a gateway's ways to fail.
import { Server } from "proxy-chain";
import { expect, onTestFinished, test } from "vitest";
import { processesOfGroup, startBrowser } from "../support/browser.js";
import { driver, eventually, failure, useGateway } from "../support/fixture.js";
import { fileOf, scratchFolder, scratchGateway } from "../support/scratch.js";
import { held, inbox, pending, post, socketServer } from "../support/writes.js";

const tokens = fileOf("tokens.json", [{ token: "reader", tenant: "default", role: "agent", writes: "deny", allowWrites: [] }]);
const world = useGateway([
  "--writes",
  "ask",
  "--allow-write",
  "POST /search",
  "--agent-token",
  "agent",
  "--tokens",
  tokens,
  "--profiles-dir",
  fileOf("profiles"),
]);
const AGENT = { connection: { token: "agent" } };
const kindOf = async (call) => (await failure(call)).kind;
const saver = (box) => `<button onclick="${post(box.path)}">Save</button>`;

test("a bound token's session starts under its rule, which it can tighten and not loosen", async () => {
  const page = await world.open("<p>Hello", { ...AGENT, profile: "kept" });
  const { peer, session } = page;
  const rule = () => peer.call("approval.list", { session });
  expect(await rule()).toMatchObject({ writes: "ask", allowWrites: [{ url: "/search", method: "POST" }] });
  for (const looser of [{ writes: "allow" }, { allowWrites: [{ url: "*" }] }, { allowWrites: [{ url: "/search" }] }]) {
    expect(await kindOf(peer.call("session.open", looser))).toBe("FORBIDDEN");
    expect(await kindOf(peer.call("session.configure", { session, ...looser }))).toBe("FORBIDDEN");
  }
  expect(await kindOf(peer.call("session.storageState", { session }))).toBe("FORBIDDEN");
  expect(await kindOf(page.call("cdp.send", { method: "Fetch.disable" }))).toBe("FORBIDDEN");
  await peer.call("session.configure", { session, writes: "deny", allowWrites: [] });
  expect(await kindOf(peer.call("session.configure", { session, writes: "ask" }))).toBe("FORBIDDEN");
  await world.admin.call("session.configure", { session, allowWrites: [{ url: "/granted" }] });
  await page.eval(`${post("/granted")}.then(() => ${post("/search")})`);
  expect(await page.seen()).toEqual([404, "failed"]);
});

test("in a looser session a bound token, and an admin's that has lowered itself, can only read", async () => {
  const box = inbox(world.site);
  const [open, asking] = [await world.open(saver(box)), await world.open(saver(box), AGENT)];
  for (const [{ tab, session }, connection] of [
    [open, { token: "agent" }],
    [open, { role: "agent" }],
    [asking, { token: "reader" }],
  ]) {
    const page = driver(await world.connect(connection), { tab, session });
    expect(await page.text()).toContain("Save");
    const attempts = [
      page.call("input.click", { selector: "button" }),
      page.call("page.wait", { expression: post(box.path) }),
      page.call("tab.script", { source: "await tab.click({ selector: 'button' })" }),
      page.peer.call("tab.open", { session }),
      page.peer.call("session.storageState", { session }),
      page.peer.call("session.configure", { session, initScript: post(box.path) }),
      page.peer.call("session.close", { session }),
    ];
    expect(new Set(await Promise.all(attempts.map(kindOf)))).toEqual(new Set(["FORBIDDEN"]));
  }
  expect([box.got, await pending(world.admin, asking.session)]).toEqual([[], []]);
});

test("a rule that cannot be kept is refused", async () => {
  const { session } = await world.open();
  expect(await kindOf(world.admin.call("session.configure", { session, writes: "ask" }))).toBe("UNSUPPORTED");
  expect(await kindOf(world.admin.call("session.open", { name: session, writes: "deny" }))).toBe("UNSUPPORTED");
  const browser = await startBrowser();
  onTestFinished(() => browser.stop());
  const peer = await (await scratchGateway(["--cdp", browser.url])).connect();
  expect(await kindOf(peer.call("session.open", { writes: "deny" }))).toBe("UNSUPPORTED");
  expect((await peer.call("session.list")).sessions).toEqual([]);
});

test("an admin in control writes unasked, in that tab alone, and an agent cannot pass for one", async () => {
  const box = inbox(world.site);
  const page = await world.open(saver(box), AGENT);
  const click = async (who) => (await who.call("input.click", { selector: "button" })).effects.approvals?.length ?? 0;
  await page.call("tab.lease", { person: true });
  expect(await click(page)).toBe(1);
  const person = page.via(await world.connect({ client: "ada" }));
  await person.call("tab.lease", { person: true, force: true, ttlMs: 60_000 });
  expect(await click(person)).toBe(0);
  await eventually(() => box.got).toEqual(["POST"]);
  expect(await kindOf(click(page.via(await world.connect({ token: "agent", client: "ada" }))))).toBe("TAB_LEASED");
  const { tab } = await page.peer.call("tab.open", { session: page.session, url: world.site.page(saver(box)) });
  const second = driver(page.peer, { tab, session: page.session });
  expect(await click(second)).toBe(1);
  // From here on, a write in the person's tab may be the work of the agent's script.
  await second.run("0");
  expect(await click(person)).toBe(1);
  expect(box.got).toEqual(["POST"]);
});

test("requests and sockets go through the session's own proxy, and are held also for a host that bypasses it", async () => {
  const seen = [];
  const proxy = new Server({
    host: "127.0.0.1",
    port: 0,
    prepareRequestFunction: ({ request }) => void seen.push(request.method),
  });
  await proxy.listen();
  onTestFinished(() => proxy.close(true));
  const [box, socket] = [inbox(world.site), await socketServer(onTestFinished)];
  const page = await world.open("<p>Hello", { ...AGENT, proxy: { server: `127.0.0.1:${proxy.port}`, bypass: "localhost" } });
  const dial = (origin) => `new WebSocket("${origin}").onmessage = (event) => saw(event.data)`;
  await page.run([post(box.path), dial(socket.origin), dial(socket.origin.replace("127.0.0.1", "localhost"))].join(";"));
  const all = await held(world.admin, page.session, 3);
  expect([seen.filter((method) => method !== "GET"), socket.connections]).toEqual([[], 0]);
  for (const { approval } of all) await world.admin.call("approval.answer", { approval, allow: true });
  await eventually(async () => (await page.seen()).toSorted()).toEqual([200, "hello", "hello"]);
  expect(seen.filter((method) => method !== "GET").toSorted()).toEqual(["CONNECT", "POST"]);
});

/** A gateway of its own, with a form, a beacon and a keepalive request held. */
async function holding(args = []) {
  const [gateway, box] = [await scratchGateway(args, { env: { TMPDIR: scratchFolder() } }), inbox(world.site)];
  const peer = await gateway.connect();
  const page = driver(peer, await peer.call("session.open", { writes: "ask" }));
  const send = `navigator.sendBeacon('${box.path}'); fetch('${box.path}', { method: 'POST', keepalive: true })`;
  await page.go(world.site.page(`<form method=post action=${box.path} onsubmit="${send}"><button>Pay</button></form>`));
  await peer.call("events.subscribe", { session: page.session, types: ["approval"] });
  await page.call("input.click", { selector: "button" });
  const states = () => peer.events.map(({ data }) => data.state);
  await eventually(() => states().filter((state) => state === "pending")).toHaveLength(3);
  const { pid } = (await peer.call("gateway.status")).upstreams.find(({ sessions }) => sessions === 1);
  return { gateway, box, page, pid, states };
}

test.each(["SIGTERM", "SIGKILL"])("nothing that was held is sent when the gateway gets %s", async (signal) => {
  const { gateway, box, pid } = await holding();
  gateway.signal(signal);
  await gateway.exited;
  await eventually(() => processesOfGroup(pid)).toHaveLength(0);
  expect(box.got).toEqual([]);
});

test("a lost browser sends nothing, and the one that takes its place holds writes too", async () => {
  const { box, page, pid, states } = await holding();
  process.kill(-pid, "SIGKILL");
  await eventually(() => states().slice(3)).toEqual(["withdrawn", "withdrawn", "withdrawn"]);
  const { session, peer } = page;
  const again = driver(peer, { session, ...(await peer.call("tab.open", { session, url: world.site.page(saver(box)) })) });
  expect((await again.call("input.click", { selector: "button" })).effects.approvals).toHaveLength(1);
  expect(box.got).toEqual([]);
});

test("a write that nobody answers expires unsent", async () => {
  const { box, page, states } = await holding(["--approval-ms", "1000"]);
  await eventually(() => states().filter((state) => state === "expired")).toHaveLength(3);
  expect([await page.text(), box.got]).toEqual([expect.stringContaining("Pay"), []]);
});
