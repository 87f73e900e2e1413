// How many CDP commands each call sends, and how many times it waits for the browser.
import { startCdpProxy } from "../test/support/proxies.js";
import { printTable, summarise } from "./support/measure.mjs";
import { CONTROLS } from "./support/pages.mjs";
import { tabwire } from "./support/tools.mjs";

const PAGE = `${CONTROLS}<input id=box type=checkbox><select><option>A<option>B</select>`;
/** Holding the browser's messages this long leaves a clear gap between one burst and the next. */
const LATENCY_MS = 40;
const RUNS = 7;

const CALLS = {
  'point click, waitUntil "none"': () => ["input.click", { x: 40, y: 25, waitUntil: "none" }],
  "point click": () => ["input.click", { x: 40, y: 25 }],
  "checked click": () => ["input.click", { selector: "#go" }],
  fill: (run) => ["input.fill", { selector: "#field", value: `${run}` }],
  "type 100 characters": () => ["input.type", { selector: "#field", text: "x".repeat(100) }],
  select: (run) => ["input.select", { selector: "select", options: [run % 2 ? "A" : "B"] }],
  check: (run) => ["input.check", { selector: "#box", checked: run % 2 === 0 }],
  snapshot: () => ["page.snapshot"],
};

export async function roundTrips({ site, browser }) {
  const proxy = await startCdpProxy(browser.url);
  const tool = await tabwire(proxy, "node");
  await tool.goto(site.page(PAGE));
  proxy.latencyMs = LATENCY_MS;
  const count = async (method, params) => {
    const sentAt = [];
    // The heartbeat has no session.
    proxy.intercept = ({ sessionId }) => void (sessionId && sentAt.push(performance.now()));
    await tool.call(method, params);
    return [sentAt.length, sentAt.filter((time, index) => index === 0 || time - sentAt[index - 1] > LATENCY_MS / 2).length];
  };
  const rows = [];
  for (const [name, make] of Object.entries(CALLS)) {
    const runs = [];
    for (let run = 0; run < RUNS; run++) runs.push(await count(...make(run)));
    rows.push([
      name,
      ...[0, 1].map(
        (column) =>
          summarise(
            name,
            runs.map((counts) => counts[column]),
          ).median,
      ),
    ]);
  }
  await tool.close();
  proxy.close();
  printTable("CDP traffic", ["", "commands", "round trips"], rows);
}
