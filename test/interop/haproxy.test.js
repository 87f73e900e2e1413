import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { eventually, failure } from "../support/fixture.js";
import { connectTo, ROOT } from "../support/gateway.js";
import { scratchFolder, scratchGateway } from "../support/scratch.js";

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

function certificate(folder) {
  const [key, cert, both] = ["key", "cert", "both"].map((name) => join(folder, `${name}.pem`));
  const subject = ["-subj", "/CN=localhost", "-addext", "subjectAltName=IP:127.0.0.1"];
  execFileSync(
    "openssl",
    ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", "1", "-keyout", key, "-out", cert, ...subject],
    { stdio: "ignore" },
  );
  writeFileSync(both, Buffer.concat([readFileSync(cert), readFileSync(key)]));
  return { path: both, ca: readFileSync(cert) };
}

test("a session's clients meet on one gateway over TLS, and only a killed gateway's sessions are lost", async () => {
  const folder = scratchFolder();
  const gateways = [await scratchGateway([], { env: { TMPDIR: folder } }), await scratchGateway()];
  const { path, ca } = certificate(folder);
  const port = await freePort();
  const addresses = Object.fromEntries(gateways.map((gateway, index) => [`GATEWAY_${index + 1}`, `127.0.0.1:${gateway.port}`]));
  const env = { PATH: `${process.env.PATH}:/usr/sbin`, LISTEN: `127.0.0.1:${port}`, CERT: path, ...addresses };
  const haproxy = spawn("haproxy", ["-f", `${ROOT}deploy/haproxy.cfg`], { env, stdio: "ignore" });
  onTestFinished(() => haproxy.kill());
  const dial = (name) => connectTo(`wss://127.0.0.1:${port}/rpc?session=${encodeURIComponent(name)}`, { ca });
  const enter = async (name) => {
    const peer = await dial(name);
    return { peer, ...(await peer.call("session.open", { name })) };
  };
  await eventually(() => dial("probe").then(() => true, String)).toBe(true);

  const names = Array.from({ length: 12 }, (_, index) => `job ${index}`);
  const first = await Promise.all(names.map(enter));
  for (const [index, again] of (await Promise.all(names.map(enter))).entries())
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
