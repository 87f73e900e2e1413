// npm run bench:load -- [--only crowd,cuts,fanout,soak]. Everything is on loopback, and bounded in count.
import assert from "node:assert/strict";
import { fork } from "node:child_process";
import { once } from "node:events";
import { parseArgs } from "node:util";
import { connect } from "tabwire/client";
import { processesOfGroup } from "../../test/support/browser.js";
import { connectTo } from "../../test/support/gateway.js";
import { startTcpProxy } from "../../test/support/proxies.js";
import { startSite } from "../../test/support/site.js";
import { figure, printTable, progress, summarise } from "../support/measure.mjs";

const [SESSIONS, CLIENTS, CLICKS_EACH, EVENTS] = [50, 500, 20, 1000];
const [SOAK_STAGES, SOAK_ACTIONS, SOAK_SESSIONS, MAX_RSS_MB] = [5, 100_000, 1000, 250];
const PATIENT = { timeoutMs: 120_000 };

const times = (count, make) => Promise.all(Array.from({ length: count }, (_, index) => make(index)));
const site = await startSite();
const probe = fork(new URL("probe.mjs", import.meta.url), { execArgv: ["--expose-gc"] });
const [{ url, token }] = await once(probe, "message");
const admin = await connect({ url, token });
const memory = async () => probe.send("?") && (await once(probe, "message"))[0];

/** Ten clients on each session, each with a button of its own, so that a lost click and a doubled one cannot cancel out. */
async function crowd(cutting) {
  const perSession = CLIENTS / SESSIONS;
  const page = site.page(
    `<script>counts = Array(${perSession}).fill(0)</script>${Array.from({ length: perSession }, (_, n) => `<button id=b${n} onclick="counts[${n}]++">${n}</button>`).join("")}`,
  );
  const sessions = [];
  for (let index = 0; index < SESSIONS; index++) {
    sessions.push(await admin.session());
    await sessions[index].tab.navigate({ url: page });
  }
  const proxy = await startTcpProxy(Number(new URL(url).port));
  const clients = await times(CLIENTS, () => connect({ url: cutting ? proxy.url : url, token }));
  let cuts = 0;
  const cutter = setInterval(() => (cuts += proxy.cut(0.02)), 100);
  const latencies = [];
  const started = performance.now();
  await times(CLIENTS, async (index) => {
    const tab = clients[index].tab(sessions[index % SESSIONS].tab.id);
    for (let click = 0; click < CLICKS_EACH; click++) {
      const sent = performance.now();
      await tab.click({ selector: `#b${Math.floor(index / SESSIONS)}`, ...PATIENT });
      latencies.push(performance.now() - sent);
    }
  });
  const seconds = (performance.now() - started) / 1000;
  clearInterval(cutter);
  for (const client of clients) client.close();
  proxy.close();
  for (const session of sessions) {
    assert.deepEqual((await session.tab.evaluate({ expression: "counts" })).value, Array(perSession).fill(CLICKS_EACH));
    await session.close();
  }
  const { median, p95 } = summarise("", latencies);
  printTable(
    `${CLIENTS} clients on ${SESSIONS} sessions${cutting ? ", with connections cut at random" : ""}`,
    ["clicks, each seen once", "cuts", "clicks a second", "median ms", "p95 ms"],
    [[latencies.length, cuts, latencies.length / seconds, median, p95].map((value) => Math.round(value).toLocaleString("en"))],
  );
}

async function fanout() {
  const session = await admin.session();
  const subscribers = await times(CLIENTS, () => connectTo(url, { token }));
  await Promise.all(subscribers.map((peer) => peer.call("events.subscribe", { session: session.name, types: ["action"] })));
  const started = performance.now();
  await times(EVENTS, (index) => session.tab.click({ x: index, y: 1, waitUntil: "none", ...PATIENT }));
  // A reply comes after every event that was sent before it.
  await Promise.all(subscribers.map((peer) => peer.call("session.list").then(() => peer.close())));
  const seconds = (performance.now() - started) / 1000;
  const inOrder = Array.from({ length: EVENTS }, (_, index) => index);
  for (const peer of subscribers)
    assert.deepEqual(
      peer.events.map(({ data }) => data.point.x),
      inOrder,
    );
  await session.close();
  printTable(
    `Events to ${CLIENTS} subscribers`,
    ["delivered, in order", "a second"],
    [[figure(EVENTS * CLIENTS), figure((EVENTS * CLIENTS) / seconds)]],
  );
}

/** Every click redraws the list, so refs keep being issued and dying. */
const CHURN = `<input id=field><ul id=list></ul><script>
  clicks = 0;
  const draw = () => { list.innerHTML = [0, 1, 2].map((row) => "<li>Order " + (clicks + row) + " <button>Next</button>").join("") };
  list.onclick = () => { clicks++; draw() };
  draw();
</script>`;

async function soak() {
  const session = await admin.session();
  const { tab } = session;
  await tab.navigate({ url: site.page(CHURN) });
  const { pid } = (await admin.call("gateway.status")).upstreams[0];
  const rows = [];
  for (let stage = 1; stage <= SOAK_STAGES; stage++) {
    progress(`Soak, stage ${stage} of ${SOAK_STAGES}…`);
    for (let done = 0; done < SOAK_ACTIONS / SOAK_STAGES; done += 100) {
      const act = (index) =>
        index % 10 === 0 ? tab.fill({ selector: "#field", value: `${index}` }) : tab.click({ selector: "button", nth: 0 });
      await Promise.all([times(100, act), tab.snapshot({ diff: true })]);
    }
    for (let opened = 0; opened < SOAK_SESSIONS / SOAK_STAGES; opened += 2)
      await times(2, async () => (await admin.session()).close());
    await new Promise((settled) => setTimeout(settled, 1000));
    await tab.cdp({ method: "HeapProfiler.collectGarbage" });
    const [{ usedSize }, { jsEventListeners }] = await Promise.all(
      ["Runtime.getHeapUsage", "Memory.getDOMCounters"].map((method) => tab.cdp({ method })),
    );
    rows.push({
      ...(await memory()),
      pageMb: usedSize / 2 ** 20,
      listeners: jsEventListeners,
      processes: processesOfGroup(pid).length,
    });
  }
  assert.equal((await tab.evaluate({ expression: "clicks" })).value, SOAK_ACTIONS * 0.9);
  await session.close();
  printTable(
    "Soak",
    ["actions", "sessions", "gateway heap MB", "gateway handles", "page heap MB", "page listeners", "browser processes"],
    rows.map((row, index) => [
      ...[SOAK_ACTIONS, SOAK_SESSIONS].map((total) => figure(((index + 1) * total) / SOAK_STAGES)),
      ...[figure(row.heapMb), row.handles, figure(row.pageMb), row.listeners, row.processes],
    ]),
  );
  const [middle, last] = [rows[2], rows.at(-1)];
  for (const key of ["heapMb", "handles", "pageMb", "listeners", "processes"])
    assert.ok(last[key] <= middle[key] * 1.15 + 2, `${key} must level off`);
}

const PARTS = { crowd: () => crowd(false), cuts: () => crowd(true), fanout, soak };
try {
  for (const name of parseArgs({ options: { only: { type: "string" } } }).values.only?.split(",") ?? Object.keys(PARTS)) {
    progress(`${name}…`);
    await PARTS[name]();
  }
  const { peakRssMb } = await memory();
  console.log(`\nThe gateway's peak resident memory: ${figure(peakRssMb)} MB`);
  assert.ok(peakRssMb < MAX_RSS_MB, `it must stay under ${MAX_RSS_MB} MB`);
} finally {
  admin.close();
  probe.disconnect();
  site.close();
}
