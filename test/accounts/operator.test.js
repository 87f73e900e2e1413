// What the gateway's own admin sees of all tenants.
import { expect, test } from "vitest";
import { eventually, failure, useGateway } from "../support/fixture.js";
import { runTabwire, TOKEN } from "../support/gateway.js";
import { envFor } from "../support/mcp.js";
import { fileOf } from "../support/scratch.js";

const tokens = fileOf("tokens.json", [
  { token: "acme-admin", tenant: "acme", role: "admin" },
  { token: "bolt-agent", tenant: 'bolt "B"', role: "agent" },
]);
const world = useGateway(["--tokens", tokens, "--agent-token", "own-agent"]);
const metricsFor = async (token) => (await fetch(`${world.gateway.http}/metrics?token=${token}`)).text();
const MIB = 2 ** 20;

async function acmeAtWork() {
  const peer = await world.connect({ token: "acme-admin" });
  const { created } = await peer.call("session.open", { name: "job" });
  if (created) await peer.call("tab.open", { session: "job" });
}

test("tabwire status gives the admin each tenant's counts and browser memory", async () => {
  await acmeAtWork();
  const { counts, tenants, memory } = JSON.parse((await runTabwire(["status"], { env: envFor(world.gateway) })).stdout);
  expect(tenants).toMatchObject([
    { tenant: "default", sessions: 0 },
    { tenant: "acme", connections: 1, sessions: 1, tabs: 2, browsers: 1 },
    { tenant: 'bolt "B"', connections: 0, sessions: 0, tabs: 0, browsers: 0, browserMemoryBytes: 0 },
  ]);
  const { browserMemoryBytes } = tenants[1];
  expect([counts.sessions, browserMemoryBytes > 30 * MIB, browserMemoryBytes < 2000 * MIB]).toEqual([0, true, true]);
  expect([memory.availableBytes > 0, memory.minFreeBytes > 0, memory.minFreeBytes < memory.totalBytes]).toEqual([
    true,
    true,
    true,
  ]);
});

test("the admin's metrics have a tenant label, and each name comes once", async () => {
  await acmeAtWork();
  await failure(world.connect({ token: "wrong" }));
  const text = await metricsFor(TOKEN);
  for (const line of [
    /^tabwire_sessions\{tenant="acme"\} 1$/m,
    /^tabwire_sessions\{tenant="bolt \\"B\\""\} 0$/m,
    /^tabwire_browser_memory_bytes\{tenant="acme"\} \d{8,}$/m,
    /^tabwire_calls_total\{method="tab.open",outcome="ok",tenant="acme"\} 1$/m,
    /^tabwire_call_duration_seconds_bucket\{le="\+Inf",method="tab.open",tenant="acme"\} 1$/m,
    /^tabwire_refusals_total\{reason="token"\} 1$/m,
    /^tabwire_resident_memory_bytes \d+$/m,
    /^tabwire_memory_available_bytes \d+$/m,
  ])
    expect(text).toMatch(line);
  const types = text.match(/^# TYPE \S+/gm);
  expect(types).toEqual([...new Set(types)]);
});

test.each([
  ["another tenant's admin", { token: "acme-admin" }, 1],
  ["the gateway's agent", { token: "own-agent" }, 0],
  ["an admin that works as an agent", { token: TOKEN, role: "agent" }, 0],
])("%s sees only its own", async (_, { token, role }, sessions) => {
  await acmeAtWork();
  const status = await (await world.connect({ token, role })).call("gateway.status");
  const text = await metricsFor(role ? `${token}&role=${role}` : token);
  expect([status.tenants, status.memory, status.counts.sessions]).toEqual([undefined, undefined, sessions]);
  expect([text.match(/^tabwire_sessions.*/gm), text.includes("tenant=")]).toEqual([[`tabwire_sessions ${sessions}`], false]);
});

test("a session's opening and closing are logged, with the reason", async () => {
  const peer = await world.connect({ token: "acme-admin" });
  await peer.call("session.open", { name: "log-closed" });
  await peer.call("session.close", { session: "log-closed" });
  await failure(world.admin.call("session.open", { name: "log-failed", attach: true }));
  await peer.call("session.open", { name: "log-left", idleMs: 1 });
  peer.close();
  const told = () =>
    (world.gateway.stderr.match(/^\{.*"log-.*\}$/gm) ?? [])
      .map((line) => JSON.parse(line))
      .map(({ tenant, session, msg, reason = "" }) => `${tenant} ${session} ${msg} ${reason}`.trim())
      .sort();
  await eventually(told).toEqual([
    "acme log-closed closed a session client",
    "acme log-closed opened a session",
    "acme log-left closed a session idle",
    "acme log-left opened a session",
    "default log-failed closed a session failed to open",
    "default log-failed opened a session",
  ]);
});
