// Tokens and secrets change in their files while the gateway runs.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { request } from "node:http";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { connect } from "../../dist/client.js";
import { button, driver, eventually, failure, useGateway } from "../support/fixture.js";
import { connectTo } from "../support/gateway.js";
import { openView } from "../support/live-view.js";
import { httpMcp } from "../support/mcp.js";
import { fileOf, scratchFolder, scratchGateway } from "../support/scratch.js";

const [tokens, secrets] = [fileOf("tokens.json", []), fileOf("secrets.json", {})];
const world = useGateway(["--tokens", tokens, "--secrets", secrets, "--tenant-grace-ms", "3500"]);

const [RELOADED, KEPT] = ["reloaded a file", "kept the last good version of a file"];
const ours = (token, more) => ({ token, tenant: "default", role: "agent", ...more });
const secret = (value, more) => ({ value, domains: ["127.0.0.1"], ...more });

/** Makes a change, and waits for the gateway to log this message so many times more. */
async function logs(message, change, { gateway = world.gateway, times = 1 } = {}) {
  const count = () => gateway.stderr.split(message).length;
  const before = count();
  change();
  await eventually(count).toBe(before + times);
}

function replace(path, content) {
  writeFileSync(`${path}.new`, JSON.stringify(content));
  renameSync(`${path}.new`, path);
}
const rotate = (path, content) => logs(RELOADED, () => replace(path, content));

function isRunning(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

test("a revoked token loses every kind of connection and its detached work, and its successor has the session", async () => {
  await rotate(tokens, [ours("old", { role: "admin" }), ours("bystander")]);
  const page = await world.open(button("Save"), { name: "job", connection: { token: "old" } });
  const bystander = await world.connect({ token: "bystander" });
  await bystander.call("events.subscribe", { session: "job" });
  const person = await openView(world, "job", { token: "old" });
  const client = await connect({ url: world.gateway.url, token: "old" });
  const events = await client.events({ session: "job", types: ["tab.closed"] });
  const mcp = await httpMcp(`${world.gateway.http}/mcp?session=job`, { token: "old" });
  const cdp = await connectTo(world.gateway.url.replace("/rpc", "/cdp?session=job"), { token: "old" });
  const leaver = await world.connect({ token: "old" });
  const source = 'console.log("waiting"); await tab.wait({ text: "Go" }); await tab.click({ selector: "button" })';
  const script = { source, idempotencyKey: "k", keepFailure: true };
  const waiting = { tab: page.tab, text: "Never" };
  const post = { method: "POST", body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "page.wait", params: waiting }) };
  const halfSent = request(`${world.gateway.http}/rpc?token=old`, { method: "POST" });
  halfSent.write("{");
  const running = [
    failure(page.via(leaver).call("tab.script", script)),
    failure(page.call("page.wait", waiting)),
    fetch(`${world.gateway.http}/rpc?token=old`, post).then(async (response) => (await response.json()).error),
    failure(events[Symbol.asyncIterator]().next()),
    mcp.attempt("wait", { text: "Never" }),
    once(halfSent, "error"),
    cdp.closed,
  ];
  await eventually(() => bystander.events.some(({ type }) => type === "script")).toBe(true);
  leaver.close();

  await rotate(tokens, [ours("new"), ours("bystander")]);
  const [, onSocket, onPost, onStream, onMcp] = await Promise.all(running);
  const told = [onSocket, onPost, onStream, await failure(client.call("session.list"))].map(({ message }) => message);
  expect([...told, onMcp.content[0].text]).toEqual(Array(5).fill(expect.stringContaining("The token has been revoked.")));
  expect([(await page.peer.closed).code, (await failure(world.connect({ token: "old" }))).message]).toEqual([
    4401,
    expect.stringContaining("401"),
  ]);
  await person.sees("This token has been revoked");
  const successor = page.via(await world.connect({ token: "new" }));
  await successor.run('document.body.append("Go")');
  // The repeat would join the script if that were still running.
  expect((await failure(successor.call("tab.script", script))).kind).toBe("FORBIDDEN");
  expect(await page.via(bystander).seen()).toEqual([]);
});

test("a lease ends with its token, unless its holder has gone on with another", async () => {
  await rotate(tokens, [ours("old"), ours("new")]);
  const lease = async (name) => {
    const page = await world.open(button("Save"), { name, client: "job", connection: { token: "old" } });
    await page.call("tab.lease", { ttlMs: 300_000 });
    return page;
  };
  const [left, kept] = [await lease("left"), await lease("kept")];
  const moved = await world.connect({ token: "new" });
  await moved.call("session.open", { name: "kept", client: "job" });
  await kept.via(moved).call("page.snapshot");

  await rotate(tokens, [ours("new")]);
  const other = await world.connect({ token: "new" });
  const click = (page) => page.via(other).call("input.click", { selector: "button" });
  await click(left);
  expect(await left.via(other).seen()).toHaveLength(1);
  expect((await failure(click(kept))).kind).toBe("TAB_LEASED");
});

test("an MCP client over HTTP is in the same tab with its next token", async () => {
  await rotate(tokens, [ours("this"), ours("next")]);
  const [before, after] = await Promise.all(["this", "next"].map((token) => httpMcp(`${world.gateway.http}/mcp`, { token })));
  await before.use("navigate", { url: world.site.page("First tab") });
  await before.use("tabs", { open: world.site.page("Second tab") });
  expect(await after.use("snapshot", {})).toContain("Second tab");
});

test("a token that loses rights keeps none of them, and one that gains some is not disturbed", async () => {
  await rotate(tokens, [ours("lowered"), ours("bound"), ours("moved"), ours("raised", { role: "observer" })]);
  const page = await world.open(button("Save"));
  const clients = await Promise.all(["lowered", "bound", "moved"].map((token) => connect({ url: world.gateway.url, token })));
  onTestFinished(() => clients.map((client) => client.close()));
  const [bare, raised] = [await world.connect({ token: "lowered" }), await world.connect({ token: "raised" })];
  await rotate(tokens, [
    ours("lowered", { role: "observer" }),
    ours("bound", { writes: "deny" }),
    ours("moved", { tenant: "elsewhere" }),
    ours("raised"),
  ]);
  expect((await bare.closed).code).toBe(1012);
  const refusals = await Promise.all(clients.map((client) => failure(client.tab(page.tab).click({ selector: "button" }))));
  expect(refusals.map(({ message }) => message)).toEqual(
    ["needs the agent token", 'bound to writes "deny"', "There is no tab"].map((text) => expect.stringContaining(text)),
  );
  expect([await page.via(raised).text(), await page.seen()]).toEqual([expect.stringContaining("Save"), []]);
});

test("a new tenant gets its own browser, keeps its sessions through a short gap in its tokens, and then goes", async () => {
  const acme = (token) => [{ token, tenant: "acme", role: "agent", maxSessions: 1 }];
  await rotate(tokens, acme("first"));
  await world.open(undefined, { name: "theirs", connection: { token: "first" } });
  await rotate(tokens, []);
  await rotate(tokens, acme("second"));
  const peer = await world.connect({ token: "second" });
  const [own, { pid, sessions }] = await Promise.all(
    [world.admin, peer].map(async (each) => (await each.call("gateway.status")).upstreams[0]),
  );
  expect([sessions, pid === own.pid, (await failure(peer.call("session.open"))).kind]).toEqual([1, false, "LIMIT_EXCEEDED"]);
  // Secrets that still name it are no reason to keep its token.
  replace(secrets, { theirs: secret("left-behind", { tenant: "acme" }) });
  replace(tokens, []);
  await eventually(() => isRunning(pid)).toBe(false);
  expect(isRunning(own.pid)).toBe(true);
});

test("a secret's new value is entered, and its old one stays redacted", async () => {
  const [first, second] = ["zebra-7731-quartz", "otter-4410-basalt"];
  await rotate(secrets, { pin: secret(first), gone: secret("heron-9052-marble") });
  const page = await world.open(
    `<input oninput="saw(this.value.slice(0, 3)); out.append(this.value + ' ')"><p id=out>heron-9052-marble </p>`,
  );
  await page.call("input.fill", { selector: "input", secret: "pin" });
  await rotate(secrets, { pin: secret(second) });
  await page.call("input.fill", { selector: "input", secret: "pin" });
  expect([await page.seen(), await page.eval("out.innerText")]).toEqual([
    ["zeb", "ott"],
    "[secret gone] [secret pin] [secret pin]",
  ]);
  expect((await failure(page.call("input.fill", { selector: "input", secret: "gone" }))).kind).toBe("NOT_FOUND");
});

describe("a bad file", () => {
  const LEAK = "hunter2-do-not-log";
  test.each([
    ["cut off", `[{"token": "${LEAK}`, `{"pin": {"value": ${LEAK}}}`],
    ["with a secret for a name", JSON.stringify([ours("x", { [LEAK]: 1 })]), `{"${LEAK}": "pin"}`],
    ["empty, or missing", "", undefined],
  ])("%s leaves the last good one in force, and is logged without its content", async (name, ...texts) => {
    const good = () => {
      replace(tokens, [ours("good", { name: String(name.length) })]);
      replace(secrets, { [name]: secret("good-value") });
    };
    const bad = () =>
      [tokens, secrets].map((path, index) => (texts[index] === undefined ? rmSync(path) : writeFileSync(path, texts[index])));
    await logs(RELOADED, good, { times: 2 });
    await logs(KEPT, bad, { times: 2 });
    expect((await (await world.connect({ token: "good" })).call("secret.list")).secrets).toMatchObject([{ name }]);
    expect(world.gateway.stderr).not.toContain("hunter2");
  });
});

test("--token-file follows a link that is pointed elsewhere, and takes no stump for a token", async () => {
  const folder = scratchFolder();
  // As a Kubernetes secret volume is laid out and updated.
  const publish = (version, text) => {
    mkdirSync(join(folder, version));
    writeFileSync(join(folder, version, "token"), text);
    symlinkSync(version, join(folder, "..data_tmp"));
    renameSync(join(folder, "..data_tmp"), join(folder, "..data"));
  };
  publish("..1", "the-first-token\n");
  symlinkSync("..data/token", join(folder, "token"));
  const gateway = await scratchGateway(["--token-file", join(folder, "token")], { token: "" });
  const first = await gateway.connect({ token: "the-first-token" });
  const opened = await first.call("session.open");
  await logs(KEPT, () => publish("..2", "xy"), { gateway });
  await driver(first, opened).run("kept = 1");
  publish("..3", "\ufeffthe-second-token\r\n");
  expect((await first.closed).code).toBe(4401);
  expect(await driver(await gateway.connect({ token: "the-second-token" }), opened).eval("kept")).toBe(1);
});

test("a token file that is a pipe is read once", async () => {
  const pipe = join(scratchFolder(), "token");
  execFileSync("mkfifo", [pipe]);
  const [gateway] = await Promise.all([scratchGateway(["--token-file", pipe], { token: "" }), writeFile(pipe, "piped-token\n")]);
  expect((await (await gateway.connect({ token: "piped-token" })).call("gateway.status")).role).toBe("admin");
});
