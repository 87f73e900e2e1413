// Calls that last longer than an MCP client waits.
import { describe, expect, test } from "vitest";
import { button, driver, eventually, useGateway } from "../support/fixture.js";
import { envFor, httpMcp, REVISIONS, startMcp } from "../support/mcp.js";
import { inbox } from "../support/writes.js";

const REPLY_FLAG = ["--mcp-reply-ms", "400"];
const world = useGateway(REPLY_FLAG);
const RUNNING = /^Still running/m;

/** As a model does: it calls `more` for as long as it is told to. */
async function toTheEnd(use, name, input) {
  let text = await use(name, input);
  while (RUNNING.test(text)) text = await use("more", {});
  return text;
}

const overStdio = (session, options) =>
  startMcp(envFor(world.gateway), { ...options, args: ["--session", session, ...REPLY_FLAG] });
const overHttp = (session, options) => httpMcp(`${world.gateway.http}/mcp?client=${session}`, options);

let sessions = 0;
async function opened(html, { start = overStdio, writes, ...options } = {}) {
  const [name, peer] = [`long${++sessions}`, await world.connect({ client: "ann" })];
  const page = driver(peer, await peer.call("session.open", { name, writes }));
  const mcp = await start(name, options);
  await toTheEnd(mcp.use, "navigate", { url: world.site.page(html) });
  return { ...mcp, page };
}

describe.each(Object.keys(REVISIONS))("with a client of %s", (revision) => {
  test.each([
    ["stdio", overStdio],
    ["HTTP", overHttp],
  ])("help over %s outlasts its request, and a hand-back between calls is not lost", async (_, start) => {
    const { use, page } = await opened("Here", { start, revision });
    expect(await use("help", { message: "Log in" })).toMatch(RUNNING);
    await eventually(() => use("more", {})).toMatch(/^Still running: the help call.*live view/);
    await page.call("tab.lease", { person: true });
    await page.call("tab.release", { done: true });
    expect(await toTheEnd(use, "more", {})).toMatch(/earlier help call.*ann handed the tab back/s);
  });

  test("a user may think about a write for longer than a request lasts", async () => {
    const box = inbox(world.site);
    let questions = 0;
    const elicit = async () => {
      questions++;
      await new Promise((done) => setTimeout(done, 1000));
      return { action: "accept", content: { allow: true } };
    };
    const form = `<form method=post action=${box.path}><input name=sum value=50><button>Pay</button></form>`;
    const { use } = await opened(form, { revision, elicit, writes: "ask" });
    expect(await toTheEnd(use, "click", { selector: "button" })).toContain("allowed, and sent");
    expect([questions, box.got]).toEqual([1, ["POST sum=50"]]);
  });
});

const SCRIPT = { source: `await tab.click({ selector: "button" }); await tab.wait({ text: "Done" }); return "finished"` };

test("a slow script that is called again runs once, and other results tell of it", async () => {
  const { use, page } = await opened(
    `${button("Pay")}<script>setInterval(() => localStorage.done && (p.innerText = "Done"), 50)</script><p id=p>`,
  );
  expect(await use("script", SCRIPT)).toMatch(RUNNING);
  expect(await use("script", SCRIPT)).toMatch(RUNNING);
  expect(await toTheEnd(use, "secrets", {})).toContain("the earlier script call is still running");
  const other = driver(page.peer, {
    ...page,
    ...(await page.peer.call("tab.open", { session: page.session, url: world.site.page("") })),
  });
  await other.run("localStorage.done = 1");
  await eventually(() => use("secrets", {})).toContain("the earlier script call has news");
  expect(await use("script", SCRIPT)).toMatch(/ran once.*finished/s);
  expect(await page.seen()).toEqual(["Pay"]);
});

test("more with cancel ends a call that is still running", async () => {
  const { use, attempt, page } = await opened(`<button id=b disabled onclick="saw('paid')">Pay</button>`);
  expect(await use("click", { selector: "#b", waitMs: 25_000 })).toMatch(RUNNING);
  await eventually(async () => (await attempt("more", { cancel: true })).content[0].text).toContain("CANCELLED");
  await page.run("b.disabled = false");
  expect(await page.seen()).toEqual([]);
});

test("a long wait sends progress", async () => {
  const { attempt } = await startMcp(envFor(world.gateway));
  const [messages, stop] = [[], new AbortController()];
  const options = { signal: stop.signal, onprogress: ({ message }) => stop.abort(messages.push(message)) };
  await attempt("wait", { text: "Never" }, options).catch(() => {});
  expect(messages).toEqual(["The wait call is running."]);
});

test("the token of a server's own gateway is in its log, and in no progress or result", async () => {
  const { use, transport } = await startMcp({}, { args: ["--block-domain", "other.test", ...REPLY_FLAG], stderr: "pipe" });
  let log = "";
  transport.stderr.on("data", (text) => (log += text));
  await toTheEnd(use, "tabs", {});
  const told = [];
  const options = { onprogress: ({ message }) => told.push(message) };
  told.push(await use("help", { message: "Log in" }, options));
  await eventually(() => log).toContain("?token=");
  told.push(await use("more", {}, options));
  expect(told.join()).not.toContain(/token=(\S+)/.exec(log)[1]);
  expect(told.join()).toContain("Waiting for a person in the live view. Its address is in this server's log.");
});
