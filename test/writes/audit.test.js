import { mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { driver, failure, useGateway } from "../support/fixture.js";
import { runTabwire, TOKEN } from "../support/gateway.js";
import { fileOf, scratchFolder, scratchGateway } from "../support/scratch.js";
import { inbox, post } from "../support/writes.js";

const file = fileOf("audit.jsonl");
const world = useGateway(["--audit", file]);
const linesIn = (text) =>
  text
    .split("\n")
    .filter((line) => line.startsWith("{"))
    .map(JSON.parse);

test("changes, steps, approvals and refusals each get a line, with no typed text or token, up to the shutdown", async () => {
  const path = join(scratchFolder(), "audit.jsonl");
  writeFileSync(path, '{"method":"earlier"}\n');
  const tokens = fileOf("named.json", [{ token: "tok-3n9x", name: "shopper", tenant: "default", role: "agent" }]);
  const gateway = await scratchGateway(["--audit", path, "--tokens", tokens]);
  const [box, admin] = [inbox(world.site), await gateway.connect({ client: "ada" })];
  const peer = await gateway.connect({ token: "tok-3n9x", client: "bot" });
  const page = driver(peer, await peer.call("session.open", { name: "shop", writes: "ask" }));
  const url = world.site.page(
    `<input aria-label=Note id=note><button onclick="${post(`${box.path}?' + note.value + '`)}">Save</button>`,
  );
  await page.go(`${url}?key=typed-1#typed-2`);
  await page.text();
  await page.call("tab.run", { steps: [{ method: "input.fill", params: { selector: "input", value: "typed-3" } }] });
  const click = async () => (await page.call("input.click", { selector: "button" })).effects.approvals[0];
  const { approval } = await click();
  await failure(peer.call("approval.answer", { approval, allow: true }));
  await admin.call("approval.answer", { approval, allow: false });
  await failure(gateway.connect({ token: "tok-wrong" }));
  await click();
  await gateway.stop();
  const text = readFileSync(path, "utf8");
  const lines = linesIn(text);
  expect(lines.map(({ token, method, outcome }) => [token, method, outcome].filter(Boolean).join(" "))).toEqual([
    "earlier",
    "shopper session.open ok",
    "shopper page.navigate ok",
    "shopper input.fill ok",
    "shopper tab.run ok",
    "shopper POST pending",
    "shopper input.click ok",
    "shopper approval.answer FORBIDDEN",
    "shopper POST denied",
    "default admin approval.answer ok",
    "connect refused: token",
    "shopper POST pending",
    "shopper input.click ok",
    "shopper POST withdrawn",
  ]);
  const common = { time: expect.any(String), tenant: "default", token: "shopper", client: "bot", session: "shop", tab: page.tab };
  const target = { role: "button", name: "Save" };
  expect(lines[6]).toEqual({ ...common, method: "input.click", url, target, outcome: "ok" });
  expect(lines[8]).toEqual({ ...common, method: "POST", url: box.url, target, outcome: "denied", approval, answeredBy: "ada" });
  expect(text).not.toMatch(new RegExp(`typed-|tok-|${TOKEN}`));
});

test("a call that is sent twice under one key has one line", async () => {
  const page = await world.open("<button>Go</button>");
  for (const _ of [1, 2]) await page.call("input.click", { selector: "button", idempotencyKey: "once" });
  expect(linesIn(readFileSync(file, "utf8")).filter(({ method }) => method === "input.click")).toHaveLength(1);
  expect(statSync(file).mode & 0o777).toBe(0o600);
});

test("while the log cannot be written nothing is changed, and no line is lost", async () => {
  const page = await world.open(`<button onclick="saw('click')">Go</button>`);
  const click = () => page.call("input.click", { selector: "button" });
  rmSync(file);
  mkdirSync(file);
  await click();
  expect((await failure(click())).message).toContain("audit log");
  rmSync(file, { recursive: true });
  expect(await page.seen()).toEqual(["click"]);
  expect(linesIn(readFileSync(file, "utf8")).map(({ outcome }) => outcome)).toEqual(["ok", "FORBIDDEN", "ok"]);
});

test("with - the lines go to stdout, and a log that cannot be opened stops the start", async () => {
  const gateway = await scratchGateway(["--audit", "-"]);
  await (await gateway.connect()).call("session.open");
  await gateway.stop();
  expect(linesIn(gateway.stdout)).toMatchObject([{ method: "session.open", outcome: "ok" }]);
  const { code, stderr } = await runTabwire(["serve", "--port", "0", "--token", TOKEN, "--audit", scratchFolder()]);
  expect([code, stderr]).toEqual([1, expect.stringContaining("The audit log cannot be written")]);
});
