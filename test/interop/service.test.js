// A day's operations behind real HAProxy, while 30 sessions click without pause.
import { renameSync, writeFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { connect } from "../../dist/client.js";
import { button } from "../support/fixture.js";
import { fleet, patiently } from "../support/haproxy.js";
import { fileOf } from "../support/scratch.js";
import { startSite } from "../support/site.js";

const WORKERS = 30;
/** Thirty busy pages can keep a small machine's browser waiting for long. */
const timeoutMs = 150_000;
const tokens = fileOf("tokens.json");

function allow(...names) {
  writeFileSync(`${tokens}.new`, JSON.stringify(names.map((token) => ({ token, tenant: "default", role: "agent" }))));
  renameSync(`${tokens}.new`, tokens);
}

/** Does one job after another, each in a new session with the same profile. A job ends when the test says so. */
class Worker {
  jobs = 0;
  /** How often it has connected anew, found its session, and clicked. */
  rounds = 0;
  logins = [];
  lost = [];

  constructor(index, world) {
    Object.assign(this, { index, world });
  }

  async #connect(session) {
    this.client?.close();
    this.token = this.world.token;
    this.client = await connect({ url: this.world.url, token: this.token, session, reconnectMs: timeoutMs });
  }

  async #job(name) {
    await this.#connect(name);
    const { tab: id, epoch } = await this.client.call("session.open", { name, profile: `user ${this.index}`, timeoutMs });
    const call = (method, params) => this.client.call(method, { tab: id, timeoutMs, ...params });
    const value = async (expression) => (await call("page.evaluate", { expression })).value;
    await call("page.navigate", { url: this.world.page, waitUntil: "load" });
    if (this.jobs === 1) await value(`document.cookie = "user=${this.index}; max-age=3600"`);
    this.logins.push(await value("document.cookie"));
    this.session = name;
    let clicks = 0;
    while (this.session === name) {
      for (let left = 2; left > 0; left--, clicks++) await call("input.click", { selector: "button", waitMs: timeoutMs });
      this.isCalm = this.world.isCalm;
      if (this.isCalm) continue;
      // As a command would, it comes back on a new connection.
      await this.#connect(name);
      expect(await this.client.call("session.open", { name, timeoutMs })).toMatchObject({ created: false, epoch });
      this.rounds++;
    }
    expect(await value("seen.length"), `the clicks of ${name}`).toBe(clicks);
    this.world.clicks += clicks;
    await this.client.call("session.close", { session: name, timeoutMs });
  }

  async run() {
    while (!this.world.isOver) {
      const name = `job ${this.index}.${++this.jobs}`;
      await this.#job(name).catch((error) => {
        if (!this.world.doomed.includes(name)) throw error;
        this.lost.push([name, error.kind]);
        this.session = undefined;
      });
    }
    this.client.close();
  }
}

test("no session is lost to growth, upgrades, a reload or a new token, and a kill loses only that gateway's", async () => {
  allow("old");
  const [{ gateways, start, startHaproxy, drain, sessionsOn }, site] = [await fleet(["--tokens", tokens]), await startSite()];
  onTestFinished(site.close);
  const balancer = await startHaproxy();
  const world = { url: balancer.url, page: site.page(button("Go")), token: "old", clicks: 0, doomed: [] };
  const workers = Array.from({ length: WORKERS }, (_, index) => new Worker(index, world));
  onTestFinished(() => {
    for (const { client } of workers) client?.close();
  });
  const working = Promise.all(workers.map((worker) => worker.run()));
  const allAtWork = () => patiently(() => workers.every(({ session }) => session)).toBe(true);
  // The first may have been on its way already.
  async function allComeBack() {
    const before = workers.map(({ rounds }) => rounds);
    await patiently(() => workers.every(({ rounds }, index) => rounds >= before[index] + 2)).toBe(true);
  }

  async function operate() {
    await allAtWork();
    await start(2);
    balancer.add(2);
    await balancer.reload();

    for (const index of [0, 1]) {
      await drain(index);
      const own = await sessionsOn(index);
      expect(own.length).toBeGreaterThan(0);
      await allComeBack();
      for (const worker of workers) if (own.includes(worker.session)) worker.session = undefined;
      expect(await gateways[index].exited).toBe(0);
      await Promise.all([start(index), allAtWork()]);
    }

    const old = await balancer.dial("idle", { token: "old" });
    allow("old", "new");
    for (const gateway of gateways)
      await patiently(() => gateway.connect({ token: "new" }).then(({ close }) => close(), String)).toBeUndefined();
    world.token = "new";
    await balancer.reload();
    await allComeBack();
    allow("new");
    await old.closed;

    // From here they keep their connections, so that the kill finds each in the middle of its clicks.
    world.isCalm = true;
    await patiently(() => workers.every(({ isCalm }) => isCalm)).toBe(true);
    world.doomed = await sessionsOn(2);
    expect(world.doomed.length).toBeGreaterThan(0);
    gateways[2].signal("SIGKILL");
    await patiently(() => workers.flatMap(({ lost }) => lost).length).toBe(world.doomed.length);
    await allAtWork();
    world.isOver = true;
    for (const worker of workers) worker.session = undefined;
  }

  await Promise.all([working, operate()]);
  expect(workers.flatMap(({ lost }) => lost).sort()).toEqual(world.doomed.sort().map((name) => [name, "TAB_NOT_FOUND"]));
  for (const { index, logins, jobs } of workers) expect(logins).toEqual(Array(jobs).fill(`user=${index}`));
  console.log(`${world.clicks} clicks in ${workers.reduce((sum, { jobs }) => sum + jobs, 0)} sessions`);
});
