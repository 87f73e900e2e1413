import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { eventually, failure, useGateway } from "../support/fixture.js";
import { runTabwire, spawnTabwire } from "../support/gateway.js";
import { envFor } from "../support/mcp.js";
import { fileOf, scratchFolder } from "../support/scratch.js";

const world = useGateway(["--profiles-dir", fileOf("profiles")]);

const SCRIPT = `
await tab.navigate({ url: args.site });
await tab.fill({ selector: "input", value: args.payee });
if (!args.sum) throw new Error("It has no sum.");
await tab.click({ selector: "button" });
if (!(await tab.snapshot()).text.includes("Paid")) throw new Error("It was turned down.");
return args.payee === "Ash" ? -args.sum : { to: args.payee };`;

/** A site that pays anyone but Nobody, and never answers for Slow, with a flow and a script for it. */
function bank() {
  const [paid, cwd] = [[], scratchFolder()];
  const site = world.site.page(({ url }, response) => {
    const payee = new URL(url, world.site.origin).searchParams.get("payee");
    if (payee) paid.push(payee);
    const answer = payee === "Nobody" ? "No such payee" : "Paid";
    if (payee !== "Slow")
      response
        .writeHead(200, { "content-type": "text/html" })
        .end(payee ? answer : "<form><input name=payee aria-label=To><button>Pay</button></form>");
  });
  const steps = [
    { method: "input.fill", target: { role: "textbox", name: "To" }, params: { value: "{{payee}}" } },
    { method: "input.click", target: { role: "button", name: "Pay" }, proof: { texts: ["Paid"] } },
  ];
  const write = (name, text) => writeFileSync(join(cwd, name), text);
  const flow = { version: 2, startUrl: site, variables: { payee: {} }, steps };
  write("pay.json", JSON.stringify(flow));
  write("pay.js", SCRIPT);
  const options = { env: envFor(world.gateway), cwd };
  return {
    paid,
    site,
    flow,
    write,
    read: (name) => readFileSync(join(cwd, name), "utf8"),
    cli: (...args) => runTabwire(args, options),
    start: (...args) => spawnTabwire(args, options),
  };
}

const REPLAY = ["replay", "pay.json", "--data", "rows.csv"];

test("a script runs for each row, and --out has each state and result, also of an earlier run", async () => {
  const { cli, write, read, paid, site } = bank();
  const run = () => cli("script", "pay.js", "--arg", `site=${site}`, "--data", "rows.csv", "--key", "payee", "--out", "out.csv");
  write("rows.csv", "Payee,Sum\nAsh,12.50\nElm,\nNobody,1\n");
  expect(await run()).toMatchObject({ code: 1, stdout: expect.stringMatching(/2: done.*3: failed.*4: unsure/s) });
  write("rows.csv", "Payee,Sum\nAsh,12.5\nElm,=1\nNobody,1\n");
  await run();
  expect(paid).toEqual(["Ash", "Nobody", "Elm"]);
  expect(read("out.csv").split("\n")).toEqual([
    "\ufeffPayee,Sum,state,error,result",
    "Ash,12.5,done,,-12.5",
    `Elm,'=1,done,,"{""to"":""Elm""}"`,
    expect.stringMatching(/^Nobody,1,unsure,.*turned down/),
    "",
  ]);
});

test("a refused row is unsure, with the page's message, and is sent again only if asked", async () => {
  const { cli, write, paid } = bank();
  write("rows.csv", "payee\nNobody\n");
  expect((await cli(...REPLAY, "--wait-ms", "300")).stdout).toMatch(/Row 2: unsure.*No such payee/s);
  await cli(...REPLAY);
  expect(paid).toEqual(["Nobody"]);
  await cli(...REPLAY, "--wait-ms", "300", "--retry-unsure");
  expect(paid).toEqual(["Nobody", "Nobody"]);
});

test("a flow with no proof says so, and --out never replaces the table", async () => {
  const { cli, write, read, flow, paid } = bank();
  write("pay.json", JSON.stringify({ ...flow, steps: flow.steps.map(({ proof: _, ...step }) => step) }));
  write("rows.csv", "payee\nAsh\n");
  expect((await cli(...REPLAY, "--out", "./rows.csv")).stderr).toMatch(/no proof.*would write over rows.csv/s);
  expect([paid, read("rows.csv")]).toEqual([[], "payee\nAsh\n"]);
});

const sessions = async () => (await world.admin.call("session.list")).sessions;

test.each(["SIGINT", "SIGKILL"])("after %s, the same command gets its profile and goes on", async (signal) => {
  const { cli, start, write, paid } = bank();
  const command = [...REPLAY, "--profile", "work"];
  write("rows.csv", "payee\nSlow\nElm\n");
  const run = start(...command);
  await eventually(() => paid).toEqual(["Slow"]);
  const [{ session }] = await sessions();
  expect(await failure(world.admin.call("session.open", { profile: "work" }))).toMatchObject({
    kind: "PROFILE_IN_USE",
    message: expect.stringContaining(session),
  });
  run.signal(signal);
  expect([await run.exited, (await sessions()).length]).toEqual(signal === "SIGINT" ? [130, 0] : [null, 1]);
  expect((await cli(...command)).stdout).toMatch(/Row 2: unsure.*Row 3: done/s);
  expect([paid, await sessions()]).toEqual([["Slow", "Elm"], []]);
});

test("a single run takes the profile from one that was killed, but not from one that is alive", async () => {
  const { cli, start, paid } = bank();
  const command = (payee) => ["replay", "pay.json", "--profile", "work", "--var", `payee=${payee}`];
  const run = start(...command("Slow"));
  await eventually(() => paid).toEqual(["Slow"]);
  expect((await cli(...command("Ash"))).stderr).toContain("PROFILE_IN_USE");
  run.signal("SIGKILL");
  await eventually(async () => (await sessions())[0].clients).toEqual([]);
  expect([(await cli(...command("Elm"))).code, paid]).toEqual([0, ["Slow", "Elm"]]);
});
