// Whole jobs: a form, a session, a cold start, and calls that need no browser.
import assert from "node:assert/strict";
import { fork } from "node:child_process";
import { once } from "node:events";
import { browserPath } from "../test/support/browser.js";
import { startGateway } from "../test/support/gateway.js";
import { figure, interleave, printTable, report } from "./support/measure.mjs";
import { FORM_VALUES, formPage } from "./support/pages.mjs";

/** The form's URL, and a check that the server has just been sent every value. */
export function serveForm(site) {
  let received;
  const action = site.add((request, response) => {
    received = Object.fromEntries(new URL(request.url, site.origin).searchParams);
    response.writeHead(200, { "content-type": "text/html" }).end("<h1>Thank you</h1>");
  });
  const verify = () => {
    assert.deepEqual(received, { ...FORM_VALUES, Gift: "true" });
    received = undefined;
  };
  return { url: site.page(formPage(action)), verify };
}

const forEachTool = (tools, make) => Object.fromEntries(Object.entries(tools).map(([name, tool]) => [name, make(tool)]));

export async function form({ site, tools }) {
  const { url, verify } = serveForm(site);
  const contestants = forEachTool(tools, (tool) => ({
    async run() {
      await tool.goto(url);
      for (const [name, value] of Object.entries(FORM_VALUES)) await tool.setField(name, value);
      await tool.submit();
    },
    after: verify,
  }));
  return report("Ten-field form, load to submit", await interleave("Form", contestants, { rounds: 12 }), "Playwright");
}

export async function sessionOpen({ tools }) {
  const contestants = forEachTool(tools, (tool) => ({ run: tool.openSession, after: async (close) => void (await close()) }));
  return report("Session open", await interleave("Session open", contestants, { rounds: 12 }), "Playwright");
}

export async function coldStart() {
  const executablePath = browserPath();
  const gateway = (runtime) => async () => {
    const started = await startGateway([], { runtime });
    await (await started.connect()).call("session.open");
    return started.stop;
  };
  const library = (name) => async () => {
    const child = fork(new URL("support/first-tab.mjs", import.meta.url), [name, executablePath]);
    await once(child, "message");
    return () => {
      child.send("close");
      return once(child, "exit");
    };
  };
  const starts = {
    "Tabwire, Node": gateway("node"),
    "Tabwire, Deno": gateway("deno"),
    Playwright: library("playwright-core"),
    Puppeteer: library("puppeteer-core"),
  };
  const contestants = forEachTool(starts, (run) => ({ run, after: async (stop) => void (await stop()) }));
  report("Cold start to a first tab", await interleave("Cold start", contestants, { rounds: 5 }), "Playwright");
}

const CALLS = 30_000;
const WINDOW = 500;

export async function throughput({ tools }) {
  const gateways = Object.fromEntries(Object.entries(tools).filter(([, tool]) => tool.peer));
  const contestants = forEachTool(gateways, ({ peer }) => ({
    run: () =>
      Promise.all(
        Array.from({ length: WINDOW }, async () => {
          for (let call = 0; call < CALLS / WINDOW; call++) assert.equal((await peer.call("session.list")).sessions.length, 1);
        }),
      ),
  }));
  const results = await interleave("Pipelined calls", contestants, { rounds: 5 });
  printTable(
    "Pipelined session.list",
    ["", "calls a second"],
    results.map(({ name, median }) => [name, figure((CALLS / median) * 1000)]),
  );
}
