import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { certificate } from "../support/certificate.js";
import { driver, eventually, failure } from "../support/fixture.js";
import { connectTo, ROOT } from "../support/gateway.js";
import { scratchFolder, scratchGateway } from "../support/scratch.js";
import { startSite } from "../support/site.js";

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

async function balanced() {
  const folder = scratchFolder();
  const start = () => scratchGateway(["--profiles-dir", folder], { env: { TMPDIR: folder } });
  const gateways = [await start(), await start()];
  const { path, ca } = certificate(folder);
  const port = await freePort();
  const addresses = Object.fromEntries(gateways.map((gateway, index) => [`GATEWAY_${index + 1}`, `127.0.0.1:${gateway.port}`]));
  const env = { PATH: `${process.env.PATH}:/usr/sbin`, LISTEN: `127.0.0.1:${port}`, CERT: path, ...addresses };
  const haproxy = spawn("haproxy", ["-f", `${ROOT}deploy/haproxy.cfg`], { env, stdio: "ignore" });
  onTestFinished(() => haproxy.kill());
  const dial = (name) => connectTo(`wss://127.0.0.1:${port}/rpc?session=${encodeURIComponent(name)}`, { ca });
  const enter = async (name, more) => {
    const peer = await dial(name);
    return { peer, ...(await peer.call("session.open", { name, ...more })) };
  };
  await eventually(() => dial("probe").then(() => true, String)).toBe(true);
  return { folder, gateways, dial, enter };
}

test("a session that moves to another gateway keeps the login in its profile", async () => {
  const [{ folder, gateways, dial, enter }, site] = [await balanced(), await startSite()];
  onTestFinished(site.close);
  const url = site.page("");
  const first = await enter("shop", { profile: "ann" });
  await driver(first.peer, first).go(url);
  await driver(first.peer, first).run("document.cookie = 'id=7'");
  await eventually(async () => readFileSync(`${folder}/ann.json`, "utf8")).toContain('"id"');
  const holds = await Promise.all(
    gateways.map(async (gateway) => (await (await gateway.connect()).call("session.list")).sessions.length),
  );
  gateways[holds.indexOf(1)].signal("SIGKILL");
  await first.peer.closed;
  await eventually(() => dial("shop").then(() => true, String)).toBe(true);
  const moved = await enter("shop", { profile: "ann" });
  await driver(moved.peer, moved).go(url);
  expect([moved.created, await driver(moved.peer, moved).eval("document.cookie")]).toEqual([true, "id=7"]);
});

test("a session's clients meet on one gateway over TLS, and only a killed gateway's sessions are lost", async () => {
  const { gateways, dial, enter } = await balanced();
  const names = Array.from({ length: 12 }, (_, index) => `job ${index}`);
  const first = await Promise.all(names.map((name) => enter(name)));
  for (const [index, again] of (await Promise.all(names.map((name) => enter(name)))).entries())
    expect(again).toMatchObject({ created: false, tab: first[index].tab });
  const doomed = (await (await gateways[0].connect()).call("session.list")).sessions.map(({ session }) => session);
  expect(doomed.length).toBeGreaterThan(0);
  expect(doomed.length).toBeLessThan(names.length);

  gateways[0].signal("SIGKILL");
  for (const { peer, session, tab, epoch } of first) {
    if (!doomed.includes(session)) {
      expect((await peer.call("page.evaluate", { tab, expression: "1 + 1" })).value).toBe(2);
      expect((await enter(session)).epoch).toBe(epoch);
      continue;
    }
    await peer.closed;
    await eventually(() => dial(session).then(() => true, String)).toBe(true);
    const moved = await enter(session);
    expect(moved.created).toBe(true);
    expect((await failure(moved.peer.call("page.snapshot", { tab }))).kind).toBe("TAB_NOT_FOUND");
    expect((await moved.peer.call("events.subscribe", { session, since: 0, epoch })).missed).toBe(true);
  }
});
