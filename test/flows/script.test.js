import { expect, test } from "vitest";
import { button, eventually, failure, useGateway } from "../support/fixture.js";
import { fileOf } from "../support/scratch.js";

const secrets = fileOf("secrets.json", { pin: { value: "zebra-7731-quartz", domains: ["127.0.0.1"] } });
const limits = ["--max-script-cpu-ms", "1500", "--max-script-steps", "40", "--max-script-output-bytes", "20000"];
const world = useGateway([...limits, "--max-script-memory-bytes", String(2 ** 24), "--secrets", secrets]);

const run = (page, source, more) => page.call("tab.script", { source, ...more });
const SAVE = 'await tab.click({ find: { name: "Save" } });';
/** Logs a line, and then waits until the page says "Go". */
const PAUSE = 'console.log("waiting"); await tab.wait({ text: "Go" });';

async function pausable(params) {
  let go;
  const released = new Promise((done) => (go = done));
  const path = world.site.add((_, response) => released.then(() => response.end("Go")));
  const page = await world.open(
    `${button("Save")}${button("Other")}<script>fetch("${path}").then((r) => r.text()).then((t) => document.body.append(t))</script>`,
    params,
  );
  const watcher = await world.connect();
  await watcher.call("events.subscribe", { session: page.session });
  const paused = () =>
    eventually(() => watcher.events.filter(({ type }) => type === "script")).toMatchObject([{ data: { text: "waiting" } }]);
  return { page, other: page.via(watcher), go, paused };
}

test("a script reads, branches and loops in one call", async () => {
  const rows = ["Overdue", "Paid", "Overdue"].map(
    (state, at) => `<tr><td>No ${at + 11}<td>${state}<td>${button("Remind", at + 11)}`,
  );
  const page = await world.open(`<table><tr><th>Invoice<th>State<th>${rows.join("")}</table>`);
  const source = `const late = (await tab.table()).rows.filter((row) => row[1] === "Overdue").map((row) => row[0]);
    for (const record of late) await tab.click({ find: { role: "button", name: args.button, record } });
    console.log("reminded", late.length, { late });
    return late; // the end`;
  expect(await run(page, source, { args: { button: "Remind" } })).toEqual({
    value: ["No 11", "No 13"],
    logs: ['reminded 2 {"late":["No 11","No 13"]}'],
  });
  expect(await page.seen()).toEqual(["11", "13"]);
});

test("its actions settle unless told not to, and it has nothing but its four globals", async () => {
  const page = await world.open(`<button onclick="setTimeout(() => document.body.append('Saved'), 50)">Save</button>`);
  const source = `const find = { name: "Save" };
    return [(await tab.click({ find })).changes, "changes" in await tab.click({ find, settle: false }),
      ["fetch", "setTimeout", "process", "require", "Deno", "std", "os", "document"].filter((name) => name in globalThis)]`;
  expect((await run(page, source)).value).toEqual([expect.stringContaining("Saved"), false, []]);
});

test("a failed step can be caught by its kind; uncaught, it is the call's error", async () => {
  const page = await world.open(button("Save"));
  const missing = 'await tab.click({ find: { name: "Sove" }, waitMs: 0 })';
  expect((await run(page, `try { ${missing} } catch (error) { return error.kind }`)).value).toBe("ELEMENT_NOT_FOUND");
  expect(await failure(run(page, missing))).toMatchObject({ kind: "ELEMENT_NOT_FOUND", line: 1, inputSent: "no" });
  expect(await failure(run(page, `${SAVE}\nconsole.log("saved");\n${missing};\n${SAVE}`))).toMatchObject({
    kind: "ELEMENT_NOT_FOUND",
    line: 3,
    logs: ["saved"],
    inputSent: "yes",
    committed: "yes",
    retryable: false,
    diagnostics: { similarElements: [{ name: "Save" }] },
  });
  expect(await page.seen()).toEqual(["Save"]);
});

test("one that fails after it has only filled a field has sent input, and pressed nothing", async () => {
  const source = 'await tab.fill({ selector: "input", value: "5" }); throw "stop"';
  expect(await failure(run(await world.open("<input>"), source))).toMatchObject({
    message: "stop",
    inputSent: "yes",
    committed: "no",
  });
});

test.for([
  ["\n\nconst = 1", /SyntaxError/, 3],
  ["\nnull.x", /TypeError/, 2],
  ['throw new Error("No such payee")', /No such payee/, 1],
  ["await tab.click(7)", /one object of params/, 1],
  ['await tab.goto("x")', /no method "goto".*navigate/, 1],
  ["await new Promise(() => {})", /nothing will settle/],
  ["const a = {}; a.a = a; return a", /circular/],
  ["if (true) {\n1", /SyntaxError/, 2],
  ['import fs from "fs"', /'import' and 'export'/, 1],
  ["await tab.click({ find: { name: 'Pay', record: args.typo } })", /record of find is undefined/, 1],
  ["await tab.evaluate({ expression: () => 1 })", /"expression" is a function/, 1],
  ["const f = () => f() + 1; f()", /stack/i],
])("the script's own fault is SCRIPT_FAILED: %j", async ([source, message, line]) => {
  const error = await failure(run(await world.open(), source));
  expect(error).toMatchObject({
    kind: "SCRIPT_FAILED",
    message: expect.stringMatching(message),
    inputSent: "no",
    ...(line && { line }),
  });
});

test("a step that is not awaited still runs in order, and its failure stops the script", async () => {
  const page = await world.open(button("Save"));
  await run(page, '[1, 2].forEach(async () => { await tab.click({ selector: "button" }) })');
  expect(await failure(run(page, `tab.click({ selector: "a", waitMs: 0 });\n${SAVE}`))).toMatchObject({
    kind: "ELEMENT_NOT_FOUND",
    line: 1,
  });
  expect(await page.seen()).toEqual(["Save", "Save"]);
});

const MISS = 'tab.click({ selector: "a", waitMs: 0 })';

test.for([
  [`(async () => { await tab.frames();\nnull.x })()`, "SCRIPT_FAILED"],
  [`async function main() {\nthrow new Error("No payee") } main()`, "SCRIPT_FAILED"],
  [`[1].forEach(async () =>\nawait ${MISS}); ${SAVE}`, "ELEMENT_NOT_FOUND"],
  [`class Job { static async run() {\nawait ${MISS} } } Job.run(); ${SAVE}`, "ELEMENT_NOT_FOUND"],
  [`\n${MISS}.then(() => 1); ${SAVE}`, "ELEMENT_NOT_FOUND"],
  [`\nPromise.all([${MISS}]); ${SAVE}`, "ELEMENT_NOT_FOUND"],
])("a failure that nothing awaits stops the script: %j", async ([source, kind]) => {
  const page = await world.open(button("Save"));
  expect(await failure(run(page, source))).toMatchObject({ kind, line: 2 });
  expect(await page.seen()).toEqual([]);
});

test("async functions keep their meaning, and may catch a failure though nothing awaits them", async () => {
  const page = await world.open(button("Save"));
  const source = `const job = { by: 2, async times(n) { return n * this.by + arguments.length }, async *all() { yield 4 } };
    const add = async a => async (b) => ({ sum: a + b }), async = "async () => 1";
    (async () => { try { await ${MISS} } catch { ${SAVE} } })();
    return [await job.times(3), await (await add(1))(2), (await job.all().next()).value, async,
      await (async () => { throw 5 })().finally(() => {}).catch((error) => error),
      (await tab.evaluate({ expression: \`(\${async () => await 6})()\` })).value]`;
  expect((await run(page, source)).value).toEqual([7, { sum: 3 }, 4, "async () => 1", 5, 6]);
  expect(await page.seen()).toEqual(["Save"]);
});

test("time in which the machine does not run it is not counted as computing", async () => {
  const { page, paused } = await pausable();
  const running = run(page, 'const end = Date.now() + 2600; console.log("waiting"); while (Date.now() < end); return "done"');
  await paused();
  world.gateway.signal("SIGSTOP");
  await new Promise((done) => setTimeout(done, 2600));
  world.gateway.signal("SIGCONT");
  expect((await running).value).toBe("done");
});

test.for([
  ["maxScriptCpuMs", "Array.prototype.indexOf.call({ length: 2 ** 50 }, 1)"],
  ["maxScriptMemoryBytes", "const all = []; for (;;) all.push(new ArrayBuffer(1e6))"],
  ["maxScriptSteps", "for (;;) await tab.console().catch(() => {})"],
  ["maxScriptOutputBytes", 'for (;;) console.log("x")'],
  ["maxScriptOutputBytes", 'for (;;) console.log("x".repeat(1e6))'],
  ["maxScriptOutputBytes", 'return "x".repeat(30000)'],
])("a script stops at %s", async ([limit, source]) => {
  expect(await failure(run(await world.open(), source))).toMatchObject({
    kind: "LIMIT_EXCEEDED",
    message: expect.stringContaining(limit),
  });
});

test("one that spins is stopped, and the gateway answers others meanwhile", async () => {
  const { page, other, paused } = await pausable();
  let hasEnded = false;
  const spinning = failure(run(page, 'console.log("waiting"); for (;;) try { for (;;); } catch {}')).finally(
    () => (hasEnded = true),
  );
  await paused();
  await other.peer.call("session.list");
  expect(hasEnded).toBe(false);
  expect(await spinning).toMatchObject({
    kind: "LIMIT_EXCEEDED",
    message: expect.stringContaining("maxScriptCpuMs"),
    logs: ["waiting"],
  });
});

test("others can read between its steps and cannot act, and its own client's next call waits", async () => {
  const { page, other, go, paused } = await pausable();
  const running = run(page, `${PAUSE} ${SAVE}`);
  const next = page.call("input.click", { find: { name: "Other" } });
  await paused();
  expect(await other.text()).toContain("Save");
  expect((await failure(other.call("input.click", { find: { name: "Other" } }))).kind).toBe("TAB_LEASED");
  go();
  await Promise.all([running, next]);
  expect(await other.seen()).toEqual(["Save", "Other"]);
});

test("it keeps its client's lease, and is refused under another's", async () => {
  const { page, other } = await pausable();
  const { leaseId } = await page.call("tab.lease");
  await run(page, SAVE);
  expect(await failure(run(other, SAVE))).toMatchObject({ kind: "TAB_LEASED", inputSent: "no" });
  await page.call("input.click", { find: { name: "Other" }, leaseId });
  expect(await page.seen()).toEqual(["Save", "Other"]);
});

test("a person who takes the tab stops it at its next action", async () => {
  const { page, other, go, paused } = await pausable();
  const running = failure(run(page, `${PAUSE} ${SAVE}`));
  await paused();
  await other.call("tab.lease", { force: true, person: true });
  go();
  expect([(await running).kind, await other.seen()]).toEqual(["TAB_LEASED", []]);
});

test("a cancelled script says how far it got, takes no more steps and frees the tab", async () => {
  const { page, other, go, paused } = await pausable();
  const running = failure(run(page, `${SAVE}\ntry { ${PAUSE} } catch {}\n${SAVE}`));
  await paused();
  page.peer.cancel();
  expect(await running).toMatchObject({ kind: "CANCELLED", logs: ["waiting"], inputSent: "yes" });
  go();
  await other.call("page.wait", { text: "Go" });
  expect(await other.seen()).toEqual(["Save"]);
});

test("with a key it outlives its connection, and runs once", async () => {
  const { page, other, go, paused } = await pausable();
  const params = [`${SAVE} ${PAUSE} ${SAVE} return 7`, { idempotencyKey: "k" }];
  run(page, ...params).catch(() => {});
  await paused();
  page.peer.close();
  await eventually(() => other.peer.events.map(({ type }) => type)).toContain("client.left");
  expect((await failure(other.call("input.click", { find: { name: "Other" } }))).kind).toBe("TAB_LEASED");
  go();
  expect(await run(other, ...params)).toEqual({ value: 7, logs: ["waiting"] });
  expect(await other.seen()).toEqual(["Save", "Save"]);
});

test("use reaches a popup, and no tab of another session", async () => {
  const popup = world.site.page(`<button onclick="opener.saw('allowed'); window.close()">Allow</button>`);
  const [page, stranger] = [
    await world.open(`<button onclick="window.open('${popup}')">Save</button>`),
    await world.open("Private"),
  ];
  const source = `${SAVE} const popup = use((await tab.waitFor({ for: "popup" })).tab);
    await popup.click({ find: { name: "Allow" }, waitMs: 15000 });
    await popup.waitFor({ for: "closed" });
    return use(args.other).snapshot().catch((error) => error.kind)`;
  expect((await run(page, source, { args: { other: stranger.tab } })).value).toBe("TAB_NOT_FOUND");
  expect(await page.seen()).toEqual(["allowed"]);
});

test("it has its caller's rights, and never holds a secret", async () => {
  const html = `<input aria-label=Pin oninput="b.textContent = value"><button id=b></button>`;
  const page = await world.open(html, { connection: { role: "agent" } });
  // Reversed, what it saw would get past the redaction of its own result.
  const source = `await tab.fill({ selector: "input", secret: "pin" });
    const seen = [await tab.snapshot(), await tab.click({ find: { role: "button", name: "x" }, waitMs: 0 }).catch((error) => error.data)];
    const refused = (step) => step.catch((error) => error.kind);
    return [[...JSON.stringify(seen)].reverse().join(""), await refused(tab.cdp({ method: "Page.enable" })), await refused(tab.evaluate({ expression: "1" }))]`;
  const [reversed, ...refusals] = (await run(page, source)).value;
  const seen = [...reversed].reverse().join("");
  expect(seen).toContain("similarElements");
  expect(seen).not.toContain("zebra");
  expect(refusals).toEqual(["FORBIDDEN", "FORBIDDEN"]);
  expect((await failure(run(page.via(await world.connect({ role: "observer" })), ""))).kind).toBe("FORBIDDEN");
});

test("a recording, a trace and the events see its steps", async () => {
  const page = await world.open(button("Save"), { trace: true });
  await page.peer.call("events.subscribe", { session: page.session, types: ["action"] });
  await page.call("recording.start");
  await run(page, SAVE);
  expect((await page.call("recording.stop")).flow.steps.at(-1)).toMatchObject({
    method: "input.click",
    target: { name: "Save" },
  });
  expect(page.peer.events).toMatchObject([{ data: { method: "input.click", ok: true, hit: { name: "Save" } } }]);
  const { data } = await page.peer.call("download.read", await page.peer.call("session.trace", { session: page.session }));
  expect(Buffer.from(data, "base64").toString()).toMatch(/tab\.script.*input\.click/s);
});
