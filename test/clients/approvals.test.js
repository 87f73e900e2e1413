import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import { eventually, useGateway } from "../support/fixture.js";
import { cleanEnv, ROOT, runTabwire } from "../support/gateway.js";
import { envFor, httpMcp, startMcp } from "../support/mcp.js";
import { held, inbox, pending } from "../support/writes.js";

const world = useGateway(["--writes", "ask", "--agent-token", "agent"]);
const form = (box) => `<form method=post action=${box.path}><input aria-label=Sum name=sum value=50><button>Pay</button></form>`;

test("the CLI says that a write is held, lists it, and answers as an admin", async () => {
  const box = inbox(world.site);
  const tabwire = (...args) => runTabwire(args, { env: envFor(world.gateway) });
  await tabwire("open", world.site.page(form(box)));
  const { stdout } = await tabwire("click", "button");
  expect(stdout).toContain("Do not repeat the action");
  const [, approval] = /Held for approval (\w+): POST/.exec(stdout);
  expect((await tabwire("approvals")).stdout).toBe(
    `${approval} POST ${box.url}\n  After a call by "cli" on button "Pay".\n  "sum": "50"\n`,
  );
  expect((await tabwire("approve", approval, "--token", "agent")).stderr).toContain("FORBIDDEN");
  expect((await tabwire("approve", approval)).stdout).toContain("allowed, and sent");
  await eventually(() => box.got).toEqual(["POST sum=50"]);
  await tabwire("configure", "--allow-writes", "put /a", "--allow-writes", '{"url": "/b"}');
  const { allowWrites } = await world.admin.call("approval.list", { session: "default" });
  expect(allowWrites).toEqual([{ method: "put", url: "/a" }, { url: "/b" }]);
});

test.each([
  ["stdio, 2025", (elicit) => startMcp(envFor(world.gateway), { elicit })],
  ["stdio, 2026", (elicit) => startMcp(envFor(world.gateway), { elicit, revision: "2026-07-28" })],
  ["HTTP, 2026", (elicit) => httpMcp(`${world.gateway.http}/mcp`, { elicit, revision: "2026-07-28" })],
])("over %s the MCP server asks its user, also in the middle of a script", async (_, start) => {
  const [box, questions] = [inbox(world.site), []];
  const yes = { action: "accept", content: { allow: true } };
  const answers = [{ action: "decline" }, { action: "accept", content: { allow: false } }, yes, yes];
  const { use } = await start(({ message }) => answers[questions.push(message) - 1]);
  const url = world.site.page(form(box));
  await use("navigate", { url });
  for (const _ of [1, 2]) expect(await use("click", { selector: "button" })).toContain("not sent: it was denied");
  expect([questions[0], box.got]).toEqual([expect.stringMatching(/POST http.*button "Pay".*"sum": "50"/s), []]);
  expect(await use("click", { selector: "button" })).toMatch(/allowed, and sent.*Saved/s);
  await use("navigate", { url });
  expect(
    await use("script", { source: `await tab.click({ selector: "button" }); return (await tab.read()).markdown` }),
  ).toContain("Saved");
  expect([questions.length, box.got]).toEqual([4, ["POST sum=50", "POST sum=50"]]);
});

test("with an agent's token the user is not asked, and the model can only wait", async () => {
  const [box, questions] = [inbox(world.site), []];
  const env = { ...envFor(world.gateway), TABWIRE_TOKEN: "agent" };
  const { use } = await startMcp(env, { args: ["--session", "shop"], elicit: (question) => questions.push(question) });
  await use("navigate", { url: world.site.page(form(box)) });
  const [, approval] = /Held for approval (\w+)/.exec(await use("click", { selector: "button" }));
  const waiting = use("wait", { approval });
  await world.admin.call("approval.answer", { approval, allow: true });
  expect([await waiting, questions]).toEqual([expect.stringMatching(/allowed, and sent.*Saved/s), []]);
});

test("the example policy allows a sum under 100, and leaves any other to a person", async () => {
  const box = inbox(world.site);
  const page = await world.open("<p>Hello", { connection: { role: "agent" } });
  const policy = spawn(process.execPath, ["examples/approve-small-sums.mjs", page.session, box.url], {
    cwd: ROOT,
    env: cleanEnv(envFor(world.gateway)),
  });
  const exited = once(policy, "exit");
  onTestFinished(() => void policy.kill());
  const pay = (body) => page.run(`fetch("${box.path}", { method: "POST", body: new URLSearchParams("${body}") })`);
  const others = ["sum=100", "sum=5&sum=5000", "sum=1e9", "sum="];
  for (const body of others) await pay(body);
  await held(world.admin, page.session, others.length);
  await pay("sum=99.50");
  await eventually(() => box.got).toEqual(["POST sum=99.50"]);
  expect((await pending(world.admin, page.session)).map(({ body }) => body).toSorted()).toEqual(others.toSorted());
  await page.peer.call("session.close", { session: page.session });
  expect((await exited)[0]).toBe(0);
});
