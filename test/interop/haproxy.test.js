import { execFile } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { connect } from "../../dist/client.js";
import { driver, failure } from "../support/fixture.js";
import { connectTo, runTabwire, TOKEN } from "../support/gateway.js";
import { fleet, patiently } from "../support/haproxy.js";
import { httpMcp, startMcp } from "../support/mcp.js";
import { PYTHON } from "../support/python.js";
import { fileOf } from "../support/scratch.js";
import { startSite } from "../support/site.js";

const tokens = fileOf("tokens.json", [
  { token: "acme", tenant: "acme", role: "agent" },
  { token: "acme-observer", tenant: "acme", role: "observer" },
]);
const namesOf = (prefix, length) => Array.from({ length }, (_, index) => `${prefix} ${index}`);

async function post({ http }, session, method, params, token = TOKEN) {
  const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method, params });
  const response = await fetch(`${http}/rpc?${new URLSearchParams({ session, token })}`, { method: "POST", body });
  expect(response.status).toBe(200);
  const { result, error } = await response.json();
  return result ?? error.data;
}

test("clients that come together for a name meet on one gateway, through either peer, and the tables outlast a reload", async () => {
  const { startHaproxy, sessionsOn } = await fleet();
  const [first, second] = [await startHaproxy({ peers: true }), await startHaproxy({ number: 2, peers: true })];
  const names = namesOf("jöb", 6);
  const opened = await Promise.all(
    names.map((name) => Promise.all([first, second, first, second].map((via) => via.enter(name)))),
  );
  for (const clients of opened) expect(new Set(clients.map(({ tab }) => tab)).size).toBe(1);
  expect([...(await sessionsOn(0)), ...(await sessionsOn(1))].sort()).toEqual(names);

  await first.enter("late");
  const table = await first.table();
  expect(table).toHaveLength(7);
  await patiently(second.table).toEqual(table);
  await second.stop();
  await first.reload();
  await patiently(first.table).toEqual(table);
});

test("every route finds its session on a draining gateway, also after HAProxy has lost its tables", async () => {
  const [{ startHaproxy, sessionsOn, drain, gateways }, site] = [await fleet(["--tokens", tokens]), await startSite()];
  onTestFinished(site.close);
  const forgetful = await startHaproxy();
  const url = site.page("<title>Half filled</title><p>Half filled</p>");
  const { tab, peer } = await forgetful.enter("mcp");
  await driver(peer, { tab }).go(url);
  const home = (await sessionsOn(0)).includes("mcp") ? 0 : 1;
  await drain(home);
  await forgetful.stop();
  const balancer = await startHaproxy();

  expect((await balancer.enter("mcp")).tab).toBe(tab);
  expect((await post(balancer, "mcp", "page.evaluate", { tab, expression: "document.title" })).value).toBe("Half filled");
  // Too large for HAProxy to send twice, so only the stick table can have placed it.
  expect((await post(balancer, "mcp", "page.evaluate", { tab, expression: `"${"x".repeat(500_000)}".length` })).value).toBe(
    500_000,
  );
  const env = { ...balancer.env, TABWIRE_TOKEN: TOKEN };
  expect((await runTabwire(["eval", "document.title", "--session", "mcp"], { env })).stdout).toContain("Half filled");
  for (const [query, revision] of [
    ["", "2025-11-25"],
    ["?client=mcp", "2026-07-28"],
    ["?client=ann&session=mcp", "2025-11-25"],
  ])
    expect(await (await httpMcp(`${balancer.http}/mcp${query}`, { revision })).use("snapshot", {})).toContain("Half filled");

  // Another tenant's session of that name is a new one, so it goes elsewhere, and takes nobody with it.
  const theirs = await balancer.enter("mcp", { token: "acme" });
  expect([theirs.created, await sessionsOn(1 - home, "acme")]).toEqual([true, ["mcp"]]);
  expect((await balancer.enter("mcp")).tab).toBe(tab);
  expect((await balancer.enter("mcp", { token: "acme-observer" })).tab).toBe(theirs.tab);

  const cdp = await connectTo(`${balancer.url.replace("rpc", "cdp")}?session=mcp`);
  expect((await cdp.call("Target.getTargets")).targetInfos).toContainEqual(expect.objectContaining({ url }));

  const viewer = await gateways[1 - home].connect();
  const view = driver(viewer, await viewer.call("session.open"));
  await view.go(`${balancer.http}/?session=mcp&token=${TOKEN}`);
  await patiently(view.text).toContain("Half filled");
});

test("new sessions go to the least loaded, and past a gateway that is full or drains", async () => {
  const { startHaproxy, sessionsOn, start, drain } = await fleet(["--max-sessions", "3"], 1);
  const balancer = await startHaproxy();
  // These two keep no connection open, so only the gateway can know that it has them.
  for (const name of ["a", "b"]) await post(balancer, name, "session.open", { name });
  await start(1);
  await patiently(() => balancer.isUp(1)).toBe(true);
  await balancer.enter("c");
  expect(await sessionsOn(1)).toEqual(["c"]);

  const burst = await Promise.all(namesOf("burst", 3).map((name) => balancer.enter(name)));
  expect([(await sessionsOn(0)).length, (await sessionsOn(1)).length]).toEqual([3, 3]);
  expect(await failure(balancer.enter("one too many"))).toMatchObject({
    kind: "LIMIT_EXCEEDED",
    diagnostics: { reason: "maxSessions" },
  });
  for (const { peer, session } of burst) await peer.call("session.close", { session });

  // A name that once lived on a gateway that now drains, on a connection from before the drain.
  const client = await connect({ url: balancer.url, token: TOKEN, session: "a" });
  onTestFinished(client.close);
  await drain(0);
  await client.call("session.close", { session: "a" });
  expect((await client.session({ name: "a" })).created).toBe(true);
  expect([await sessionsOn(0), await sessionsOn(1)]).toEqual([["b"], ["c", "a"]]);
});

test("a gateway that hangs up on a bid, as one that exits may, is passed over", async () => {
  const { startHaproxy, addressOf } = await fleet([], 1);
  const exiting = createServer((request, response) => (request.url === "/healthz" ? response.end() : response.destroy()));
  await once(exiting.listen(9777, addressOf(1)), "listening");
  onTestFinished(() => exiting.close().closeAllConnections());
  const balancer = await startHaproxy();
  for (const name of namesOf("socket", 2)) expect((await balancer.enter(name)).created).toBe(true);
});

test("a gateway that has failed its checks keeps its sessions while it is paused, and loses them once it is dead", async () => {
  const { startHaproxy, sessionsOn, gateways } = await fleet();
  const balancer = await startHaproxy();
  const open = (name) => post(balancer, name, "session.open", { name });
  const { epoch } = await open("form");
  const home = (await sessionsOn(0)).includes("form") ? 0 : 1;
  gateways[home].signal("SIGSTOP");
  let reopening;
  try {
    await balancer.markDown(home);
    reopening = open("form");
    expect((await open("other")).created).toBe(true);
  } finally {
    gateways[home].signal("SIGCONT");
  }
  expect(await reopening).toMatchObject({ created: false, epoch });
  expect(await sessionsOn(1 - home)).toEqual(["other"]);

  gateways[home].signal("SIGKILL");
  await gateways[home].exited;
  await patiently(() => balancer.isUp(home)).toBe(false);
  expect((await open("form")).created).toBe(true);

  gateways[1 - home].signal("SIGKILL");
  await gateways[1 - home].exited;
  expect((await fetch(`${balancer.http}/rpc?session=form`, { method: "POST" })).status).toBe(503);
});

const PYTHON_CLIENT = `
import sys, tabwire
with tabwire.connect(sys.argv[1], token=sys.argv[2], session="shop") as client:
    session = client.session(name="shop", create=False)
    print("joined", flush=True)
    input()
    for call in (session.tab.snapshot, session.open_tab):
        try:
            call()
        except tabwire.TabwireError as error:
            print(error.kind)
`;

test("each client of a killed gateway is told, and none gets a new session until it asks", async () => {
  const [{ startHaproxy, sessionsOn, gateways }, site] = [await fleet(), await startSite()];
  onTestFinished(site.close);
  const balancer = await startHaproxy();
  const env = { ...balancer.env, TABWIRE_TOKEN: TOKEN, TABWIRE_SESSION: "shop" };
  const url = site.page("<p>Basket</p>");
  expect((await runTabwire(["open", url], { env })).code).toBe(0);
  const servers = [await startMcp(env, { args: ["--session", "shop"] }), await httpMcp(`${balancer.http}/mcp?client=shop`)];
  for (const { use } of servers) expect(await use("snapshot", {})).toContain("Basket");
  const python = promisify(execFile)(PYTHON, ["-c", PYTHON_CLIENT, balancer.url, TOKEN]);
  await Promise.race([python, new Promise((joined) => python.child.stdout.once("data", joined))]);

  const home = (await sessionsOn(0)).includes("shop") ? 0 : 1;
  gateways[home].signal("SIGKILL");
  await gateways[home].exited;
  python.child.stdin.end("\n");
  expect((await python).stdout).toBe("joined\nTAB_NOT_FOUND\nSESSION_NOT_FOUND\n");
  expect(await runTabwire(["snapshot"], { env })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("SESSION_NOT_FOUND"),
  });
  for (const { attempt } of servers)
    for (const tool of ["snapshot", "snapshot", "tabs"])
      expect(await attempt(tool, {})).toMatchObject({
        isError: true,
        content: [{ text: expect.stringContaining("SESSION_NOT_FOUND") }],
      });
  expect(await sessionsOn(1 - home)).toEqual([]);

  expect(await servers[0].use("navigate", { url })).toContain("Basket");
  expect(await servers[1].use("snapshot", {})).toContain("Basket");
});
