// The gateway that a command starts when there is none.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, existsSync, mkdirSync, readFileSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { eventually } from "../support/fixture.js";
import { connectTo, runTabwire, TOKEN } from "../support/gateway.js";
import { scratchFolder, scratchGateway, vacatedPort } from "../support/scratch.js";

const site = createServer((_, response) => response.writeHead(200, { "content-type": "text/html" }).end("<button>Pay</button>"));
beforeAll(() => once(site.listen(0, "127.0.0.1"), "listening"));
afterAll(() => site.close().closeAllConnections());
const page = () => `127.0.0.1:${site.address().port}`;

/** A user with a home and a usual port of their own. */
async function newUser(variables) {
  const home = scratchFolder();
  const env = { TABWIRE_HOME: home, TABWIRE_PORT: String(await vacatedPort()), ...variables };
  onTestFinished(() => runTabwire(["stop"], { env, runtime: "node" }));
  const read = (name) => readFileSync(join(home, name), "utf8").trim();
  return {
    home,
    env,
    read,
    tabwire: (...args) => runTabwire(args, { env }),
    pid: () => JSON.parse(read("background.lock.holder")).pid,
  };
}

const answers = (url) =>
  fetch(url.replace("ws:", "http:").replace("rpc", "healthz")).then(
    () => true,
    () => false,
  );
const STARTED = "Started a gateway in the background";

test("open starts a gateway and says so, later commands use it, and stop ends it", async () => {
  const { env, read, tabwire } = await newUser();
  const url = `ws://127.0.0.1:${env.TABWIRE_PORT}/rpc`;
  expect(await tabwire("open", page())).toEqual({
    code: 0,
    stdout: expect.stringContaining('[1] button "Pay"'),
    stderr: `${STARTED} at ${url}. It ends after an idle hour, or with "tabwire stop".\n`,
  });
  expect(await tabwire("click", "1")).toMatchObject({ code: 0, stderr: "" });
  expect(JSON.parse((await tabwire("status", "--json")).stdout).runtime).toContain(process.env.TEST_RUNTIME ?? "node");
  expect((await tabwire("serve")).stderr).toMatch(/already in use.*"tabwire stop" ends it/);
  expect(read("background.log")).not.toContain(read("token"));
  expect(await tabwire("stop")).toMatchObject({ code: 0, stdout: "Stopped the background gateway.\n" });
  expect(await answers(url)).toBe(false);
});

test("commands at once start one, also where another program has the port", async () => {
  const { home, tabwire } = await newUser({ TABWIRE_PORT: String(site.address().port) });
  writeFileSync(join(home, "job.js"), 'await tab.navigate({ url: "about:blank" }); return 6 * 7');
  const runs = await Promise.all([
    tabwire("open", page(), "--session", "a"),
    tabwire("open", page(), "--session", "b"),
    tabwire("script", join(home, "job.js"), "--session", "c"),
  ]);
  expect(runs.map(({ code }) => code)).toEqual([0, 0, 0]);
  expect(runs.map(({ stderr }) => stderr).filter((said) => said.includes(STARTED))).toEqual([
    expect.stringContaining(`since port ${site.address().port} is taken`),
  ]);
  expect(JSON.parse((await tabwire("sessions", "--json")).stdout).sessions).toHaveLength(3);
});

test("none is started for a command that needs earlier work, or that names a gateway", async () => {
  const { home, env, tabwire } = await newUser();
  for (const args of [["status"], ["click", "1"], ["open", page(), "--tab", "t1"]])
    expect(await tabwire(...args)).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/No gateway is running.*tabwire open/s),
    });
  const named = await runTabwire(["open", page()], { env: { ...env, TABWIRE_URL: env.TABWIRE_PORT } });
  expect(named).toMatchObject({ code: 1, stderr: expect.stringContaining("No gateway answered") });
  expect(await tabwire("stop")).toMatchObject({ code: 0, stdout: "No gateway is running.\n" });
  expect(existsSync(join(home, "background.log"))).toBe(false);
});

test("a gateway that the user started is used, and is neither replaced nor stopped", async () => {
  const gateway = await scratchGateway();
  const { tabwire } = await newUser({ TABWIRE_PORT: String(gateway.port) });
  expect(await tabwire("open", page())).toMatchObject({ code: 1, stderr: expect.stringContaining("refused the token") });
  expect(await tabwire("open", page(), "--token", TOKEN)).toMatchObject({ code: 0, stderr: "" });
  expect(await tabwire("stop")).toMatchObject({ code: 1, stderr: expect.stringContaining("left running") });
  expect(await answers(gateway.url)).toBe(true);
});

test("after a kill, the next open starts another", async () => {
  const { pid, read, tabwire } = await newUser({ TABWIRE_PORT: "0", TMPDIR: scratchFolder() });
  await tabwire("open", page());
  process.kill(pid(), "SIGKILL");
  await eventually(() => answers(read("url"))).toBe(false);
  expect(await tabwire("open", page())).toMatchObject({ code: 0, stderr: expect.stringContaining(STARTED) });
});

test("stop leaves alone a process that has a dead gateway's id", async () => {
  const { home, tabwire } = await newUser();
  const bystander = spawn(process.execPath, ["-e", "setTimeout(() => {}, 60000)"]);
  onTestFinished(() => void bystander.kill());
  writeFileSync(join(home, "background.lock.holder"), JSON.stringify({ pid: bystander.pid, host: "here" }));
  mkdirSync(join(home, "background.lock"));
  utimesSync(join(home, "background.lock"), 0, 0);
  expect((await tabwire("stop", "--json")).stdout).toBe('{"stopped":false}\n');
  expect([bystander.exitCode, bystander.signalCode]).toEqual([null, null]);
});

test("it ends once it has been idle, which it is not while it has a session or a client", async () => {
  const { home, read, tabwire } = await newUser({ TABWIRE_IDLE_EXIT_MS: "1500", TABWIRE_TOKEN: TOKEN });
  await tabwire("open", page());
  const url = read("url");
  await sleep(2000);
  const peer = await connectTo(url);
  await peer.call("session.close", { session: "default" });
  await sleep(2000);
  expect((await peer.call("session.list")).sessions).toEqual([]);
  peer.close();
  await eventually(() => existsSync(join(home, "background.lock"))).toBe(false);
  expect([await answers(url), existsSync(join(home, "url"))]).toEqual([false, false]);
});

test("its log is bounded", async () => {
  const { home, tabwire } = await newUser();
  await tabwire("profiles");
  appendFileSync(join(home, "background.log"), "x".repeat(1_100_000));
  await eventually(() => statSync(join(home, "background.log")).size).toBeLessThan(1000);
  expect(statSync(join(home, "background.log.1")).size).toBeGreaterThan(1_000_000);
});

test("a start that fails shows its cause", async () => {
  const { tabwire } = await newUser({ TABWIRE_BROWSER: join(scratchFolder(), "no-browser") });
  expect(await tabwire("open", page())).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(
      /could not be started. The browser ".*no-browser" \(--browser\) was not found.*background\.log/s,
    ),
  });
});
