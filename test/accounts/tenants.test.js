import { expect, test } from "vitest";
import { inlined } from "../../scripts/inlined.mjs";
import { driver, failure, useGateway } from "../support/fixture.js";
import { fileOf } from "../support/scratch.js";
import { ALSO, sample } from "../support/sweep.js";

const tokens = fileOf("tokens.json", [
  { token: "acme-admin", tenant: "acme", role: "admin", maxSessions: 2 },
  { token: "acme-observer", tenant: "acme", role: "observer" },
]);
const secrets = fileOf("secrets.json", { OURS: { value: "hush-hush", domains: ["127.0.0.1"] } });
const world = useGateway(["--tokens", tokens, "--secrets", secrets, "--profiles-dir", fileOf("profiles")]);

async function acme(work) {
  const peer = await world.connect({ token: "acme-admin" });
  try {
    await work(peer);
  } finally {
    for (const { session } of (await peer.call("session.list")).sessions)
      await peer.call("session.close", { session, force: true });
  }
}

test("every method takes another tenant's ids for ids that do not exist", async () => {
  const page = await world.open(`<p>Ours</p><a href="data:,x" download=ours.txt>Get</a>`, { name: "ours", profile: "ours" });
  const { download } = (await page.call("input.click", { selector: "a" })).effects.download;
  const real = { tab: page.tab, session: "ours", download, profile: "ours" };
  const invented = { tab: "tnothing", session: "invented", download: "invented", profile: "invented" };
  const peer = await world.connect({ token: "acme-admin" });
  const { methods } = inlined(await peer.call("rpc.discover"));
  const tried = [];
  for (const { name, params } of methods.filter((method) => method.name !== "session.open")) {
    const required = params.filter((param) => param.required);
    if (!required.some((param) => param.name in real)) continue;
    const answerTo = async (ids) => {
      const given = Object.fromEntries(required.map((param) => [param.name, ids[param.name] ?? sample(param.schema)]));
      const errors = await Promise.all(ALSO.map((more) => failure(peer.call(name, { ...given, ...more }))));
      const error = errors.find(({ kind }) => kind !== "INVALID_PARAMS");
      expect(error, `${name} needs params that this test does not give`).toBeDefined();
      return Object.values(ids).reduce((text, id) => text.replaceAll(id, "ID"), JSON.stringify([error.message, { ...error }]));
    };
    expect(await answerTo(real), name).toBe(await answerTo(invented));
    tried.push(name);
  }
  expect([tried.length > 45, await page.text()]).toEqual([true, expect.stringContaining("Ours")]);
});

test("each tenant has its own names for sessions, profiles and keys", () =>
  acme(async (peer) => {
    const opening = { name: "shop", profile: "shop", idempotencyKey: "k1" };
    const [ours, theirs] = [await world.admin.call("session.open", opening), await peer.call("session.open", opening)];
    expect([theirs.created, theirs.tab === ours.tab]).toEqual([true, false]);
  }));

test("lists, status and metrics show only the caller's tenant", async () => {
  await world.open("<p>Ours</p>", { profile: "listed" });
  const peer = await world.connect({ token: "acme-admin" });
  const { counts, upstreams } = await peer.call("gateway.status");
  const metrics = await (await fetch(`${world.gateway.http}/metrics?token=acme-observer`)).text();
  expect([await peer.call("session.list"), await peer.call("secret.list"), counts.tabs, upstreams[0].sessions]).toEqual([
    { sessions: [] },
    { secrets: [] },
    0,
    0,
  ]);
  expect(JSON.stringify(await peer.call("profile.list"))).not.toContain("listed");
  expect(metrics).toMatch(/^tabwire_sessions 0$/m);
});

test("a tenant cannot enter another's secret, attach, or send raw CDP", () =>
  acme(async (peer) => {
    const page = driver(peer, await peer.call("session.open"));
    await page.go(world.site.page("<input>"));
    const calls = [
      page.call("input.fill", { selector: "input", secret: "OURS" }),
      peer.call("session.open", { attach: true }),
      page.call("cdp.send", { method: "Target.getTargets" }),
    ];
    expect((await Promise.all(calls.map(failure))).map(({ kind }) => kind)).toEqual(["NOT_FOUND", "FORBIDDEN", "FORBIDDEN"]);
  }));

test("a tenant's maxSessions holds for it alone", () =>
  acme(async (peer) => {
    for (const name of ["a", "b"]) await peer.call("session.open", { name });
    expect((await failure(peer.call("session.open"))).kind).toBe("LIMIT_EXCEEDED");
    expect((await world.admin.call("session.open")).created).toBe(true);
  }));
