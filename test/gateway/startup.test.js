import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { processesOfGroup } from "../support/browser.js";
import { driver, eventually } from "../support/fixture.js";
import { runTabwire } from "../support/gateway.js";
import { scratchFolder, scratchGateway } from "../support/scratch.js";

test.each([
  [["--cdp", "127.0.0.1:1"], /Cannot reach a browser at http:\/\/127.0.0.1:1/],
  [["--browser", "/no/such/browser"], /\/no\/such\/browser.* not found/],
  [["--browser", "/bin/false"], /did not start/],
  [["--port", "http"], /whole number/],
  [["--agent-token", "t"], /must differ/],
  [["--token-file", "token"], /not both/],
])("%j fails with the cause", async (args, message) => {
  expect(await runTabwire(["serve", "--port", "0", "--token", "t", ...args])).toMatchObject({
    code: 1,
    stdout: "",
    stderr: expect.stringMatching(message),
  });
});

test("a port in use is named", async () => {
  const { port } = await scratchGateway();
  expect((await runTabwire(["serve", "--token", "t"], { env: { TABWIRE_PORT: String(port) } })).stderr).toContain(
    `Port ${port} on 127.0.0.1 is already in use`,
  );
});

test("a generated token is saved for its owner alone, and used again", async () => {
  const env = { TABWIRE_HOME: join(scratchFolder(), "new") };
  const first = await scratchGateway([], { token: "", env });
  const path = join(env.TABWIRE_HOME, "token");
  const token = readFileSync(path, "utf8").trim();
  expect(statSync(path).mode & 0o777).toBe(0o600);
  expect(first.stdout + first.stderr).not.toContain(token);
  await first.stop();
  writeFileSync(path, `\ufeff${token}\r\n`);
  const peer = await (await scratchGateway([], { token: "", env })).connect({ token });
  expect((await peer.call("gateway.status")).runtime).toContain(process.env.TEST_RUNTIME ?? "node");
});

test("--token-file wins over a token in the environment", async () => {
  const path = join(scratchFolder(), "token");
  writeFileSync(path, "new\n");
  const gateway = await scratchGateway(["--token-file", path], { token: "", env: { TABWIRE_TOKEN: "old" } });
  expect((await (await gateway.connect({ token: "new" })).call("session.list")).sessions).toEqual([]);
  await expect(gateway.connect({ token: "old" })).rejects.toThrow("401");
});

test("SIGTERM lets a running call finish, then leaves no browser and no profile", async () => {
  const gateway = await scratchGateway();
  const peer = await gateway.connect();
  const page = driver(peer, await peer.call("session.open"));
  const running = page.eval("new Promise((done) => setTimeout(done, 500, 'finished'))");
  const { pid } = (await peer.call("gateway.status")).upstreams[0];
  const profile = processesOfGroup(pid)
    .flatMap(({ args }) => args)
    .find((arg) => arg.startsWith("--user-data-dir="))
    .split("=")[1];
  expect(existsSync(profile)).toBe(true);
  gateway.signal("SIGTERM");
  expect(await running).toBe("finished");
  expect((await peer.closed).code).toBe(1001);
  await gateway.exited;
  await eventually(() => processesOfGroup(pid)).toEqual([]);
  expect(existsSync(profile)).toBe(false);
});

test("SIGKILL leaves no browser", async () => {
  const gateway = await scratchGateway([], { env: { TMPDIR: scratchFolder() } });
  const peer = await gateway.connect();
  await peer.call("session.open");
  const { pid } = (await peer.call("gateway.status")).upstreams[0];
  expect(processesOfGroup(pid).length).toBeGreaterThan(1);
  gateway.signal("SIGKILL");
  await eventually(() => processesOfGroup(pid)).toEqual([]);
});
