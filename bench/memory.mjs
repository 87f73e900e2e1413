// npm run bench:memory -- [--sessions 100] [--url PAGE]. Sessions per GB, on Linux. With --url, your own page is measured.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { processesOfGroup } from "../test/support/browser.js";
import { startGateway } from "../test/support/gateway.js";
import { startSite } from "../test/support/site.js";
import { figure, printTable, progress } from "./support/measure.mjs";
import { shopAdmin } from "./support/shop-admin.mjs";

const { values } = parseArgs({ options: { sessions: { type: "string", default: "100" }, url: { type: "string" } } });
const SESSIONS = Number(values.sessions);
assert.ok(Number.isInteger(SESSIONS) && SESSIONS > 1, "--sessions must be a whole number, 2 or more");
/** It stops opening sessions here, and reports on those that it has. */
const MAX_MB = 7000;
const REST_MS = 5000;

const fieldOf = (pid, file, name) =>
  Number(new RegExp(`^${name}:\\s+(\\d+)`, "m").exec(readFileSync(`/proc/${pid}/${file}`, "utf8"))[1]);

/** Of the gateway and its browser. PSS splits a shared page among those who share it, so it can be added up. */
function measure(pids) {
  const total = { mb: 0, kernelMb: 0, threads: 0, processes: 0 };
  for (const { pid } of pids.flatMap(processesOfGroup)) {
    try {
      total.mb += (fieldOf(pid, "smaps_rollup", "Pss") * 1024) / 1e6;
      total.kernelMb += (fieldOf(pid, "status", "VmPTE") * 1024) / 1e6;
      total.threads += fieldOf(pid, "status", "Threads");
      total.processes++;
    } catch {
      // It has just ended.
    }
  }
  return total;
}

async function run(name, url) {
  progress(`${name}…`);
  const gateway = await startGateway(["--max-sessions", String(SESSIONS)]);
  try {
    const peer = await gateway.connect();
    const pids = [gateway.child.pid, (await peer.call("gateway.status")).upstreams[0].pid];
    const open = async () => {
      const { tab } = await peer.call("session.open");
      if (!url) return;
      await peer.call("page.navigate", { tab, url, waitUntil: "load" });
      await peer.call("page.wait", values.url ? { tab, networkIdle: true } : { tab, text: "Order 199" });
      await peer.call("page.snapshot", { tab });
    };
    const rested = () => sleep(REST_MS).then(() => measure(pids));
    await open();
    const one = await rested();
    let count = 1;
    for (; count < SESSIONS && (count % 10 > 0 || measure(pids).mb < MAX_MB); count++) await open();
    const all = await rested();
    const each = (key) => (all[key] - one[key]) / (count - 1);
    const figures = [one.mb, all.mb, each("mb"), 1000 / each("mb"), each("kernelMb"), each("processes"), each("threads")];
    return [name, count, ...figures.map(figure)];
  } finally {
    await gateway.stop();
  }
}

const site = await startSite();
try {
  const rows = [
    await run("Blank, idle"),
    await run(values.url ?? "A React application, read once", values.url ?? shopAdmin(site)),
  ];
  const header = [
    "",
    "sessions",
    "MB with one",
    "MB with all",
    "MB each",
    "sessions per GB",
    "page tables, MB each",
    "processes each",
    "threads each",
  ];
  printTable("Memory of the gateway and its browser (PSS)", header, rows);
} finally {
  site.close();
}
