// npm run bench:lightpanda: a point click in Lightpanda by each way of connecting, and a session's memory beside Chromium.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { processesOfGroup } from "../test/support/browser.js";
import { startGateway } from "../test/support/gateway.js";
import { startLightpanda } from "../test/support/lightpanda.js";
import { startSite } from "../test/support/site.js";
import { figure, interleave, printTable, report } from "./support/measure.mjs";
import { rawCdp } from "./support/raw-cdp.mjs";
import { tabwire } from "./support/tools.mjs";

const COUNTER = `<button id=go onclick="clicks++">Go</button><script>var clicks = 0</script>`;
const CORNER = "(({ x, y }) => ({ x: x + 2, y: y + 2 }))(go.getBoundingClientRect())";
const rows = Array.from(
  { length: 100 },
  (_, index) => `<tr><td>Order ${index}<td><input aria-label=Note><td><button>Save</button>`,
);
const ORDERS = `<h1>Orders</h1><table>${rows.join("")}</table>`;
const SESSIONS = 20;
const AT_REST_MS = 1500;

const eventsAt = (point) =>
  ["mouseMoved", "mousePressed", "mouseReleased"].map((type, index) => ({
    type,
    ...point,
    ...(index > 0 && { button: "left", clickCount: 1 }),
  }));

/** Lightpanda gives each connection a browser of its own, so a page must be made and loaded on it. */
async function loadPage(cdp, url) {
  const { targetId } = await cdp.send("Target.createTarget", { url: "about:blank" });
  const { sessionId } = await cdp.send("Target.attachToTarget", { targetId, flatten: true });
  const send = (method, params) => cdp.send(method, params, sessionId);
  await send("Page.navigate", { url });
  const evaluate = async (expression) => (await send("Runtime.evaluate", { expression, returnByValue: true })).result.value;
  return { send, evaluate };
}

async function pointClick(site, lightpanda) {
  const url = site.page(COUNTER);
  const fresh = async (work) => {
    const cdp = await rawCdp(lightpanda.url);
    await work(cdp).finally(cdp.close);
  };
  const kept = await rawCdp(lightpanda.url);
  const page = await loadPage(kept, url);
  const point = await page.evaluate(CORNER);
  const events = eventsAt(point);
  const burst = ({ send }, some = events) => Promise.all(some.map((event) => send("Input.dispatchMouseEvent", event)));
  const gateways = await Promise.all([tabwire(lightpanda, "node"), tabwire(lightpanda, "node")]);
  const counted = (tool) => async (runs) => {
    assert.equal(await tool.evaluate("clicks"), runs);
    return { "page saw it": "yes" };
  };
  const nowhere = () => ({ "page saw it": "no page" });
  const through = (tool, params) => ({ run: () => tool.call("input.click", { ...point, ...params }), verify: counted(tool) });
  try {
    for (const tool of gateways) await tool.goto(url);
    const contestants = {
      "raw CDP, three fresh connections": {
        async run() {
          for (const event of events) await fresh((cdp) => burst(cdp, [event]));
        },
        verify: nowhere,
        slow: true,
      },
      "raw CDP, one fresh connection": { run: () => fresh(burst), verify: nowhere, slow: true },
      "raw CDP, one fresh connection that loads the page": {
        run: () =>
          fresh(async (cdp) => {
            const own = await loadPage(cdp, url);
            await burst(own);
            assert.equal(await own.evaluate("clicks"), 1);
          }),
        verify: () => ({ "page saw it": "yes" }),
        slow: true,
      },
      "raw CDP, a kept socket": { run: () => burst(page), verify: counted(page) },
      'Tabwire, waitUntil "none"': through(gateways[0], { waitUntil: "none" }),
      "Tabwire, default": through(gateways[1]),
    };
    const results = await interleave("Point click", contestants, { rounds: 10, block: 15, warmUp: 200 });
    report("Point click in Lightpanda", results, "raw CDP, a kept socket", { slower: true });
  } finally {
    kept.close();
    await Promise.all(gateways.map((tool) => tool.close()));
  }
}

/** The proportional set size counts memory that processes share only once. Linux alone gives it. */
const megabytesOf = (pids) =>
  pids.reduce((sum, pid) => sum + Number(/^Pss:\s+(\d+)/m.exec(readFileSync(`/proc/${pid}/smaps_rollup`, "utf8"))[1]), 0) / 1024;

/** `processesOf` is given the gateway's status of its browser. */
async function memoryOf(name, site, args, processesOf) {
  const gateway = await startGateway(args);
  try {
    const peer = await gateway.connect();
    const [upstream] = (await peer.call("gateway.status")).upstreams;
    const url = site.page(ORDERS);
    const withMore = async (sessions) => {
      for (let count = 0; count < sessions; count++) {
        const { tab } = await peer.call("session.open");
        await peer.call("page.navigate", { tab, url, waitUntil: "load" });
        assert.match((await peer.call("page.snapshot", { tab })).text, /Order 99/);
      }
      await sleep(AT_REST_MS);
      return megabytesOf(processesOf(upstream));
    };
    const [one, all] = [await withMore(1), await withMore(SESSIONS - 1)];
    return [name, ...[one, all, (all - one) / (SESSIONS - 1)].map(figure)];
  } finally {
    await gateway.stop();
  }
}

async function withLightpanda(work) {
  const lightpanda = await startLightpanda(["--cdp-max-connections", "256"]);
  return work(lightpanda).finally(lightpanda.stop);
}

const site = await startSite();
try {
  await withLightpanda((lightpanda) => pointClick(site, lightpanda));
  printTable(
    "The browser's memory, MB",
    ["", "one session", `${SESSIONS} sessions`, "each further session"],
    [
      await withLightpanda(({ url, pid }) => memoryOf("Lightpanda", site, ["--cdp", url], () => [pid])),
      await memoryOf("Chromium", site, [], ({ pid }) => processesOfGroup(pid).map((each) => each.pid)),
    ],
  );
} finally {
  site.close();
}
