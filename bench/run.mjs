// npm run bench -- [folder of .html pages] [--apps] [--runs N] [--only point,input,…] [--chart FILE]
import { writeFileSync } from "node:fs";
import { cpus, totalmem } from "node:os";
import { parseArgs } from "node:util";
import { startBrowser } from "../test/support/browser.js";
import { startSite } from "../test/support/site.js";
import { elementInput, pointClick } from "./input.mjs";
import { coldStart, form, sessionOpen, throughput } from "./jobs.mjs";
import { mcp } from "./mcp.mjs";
import { checkAmongRows, settledClick } from "./settled.mjs";
import { scaling, snapshots } from "./snapshots.mjs";
import { chart } from "./support/chart.mjs";
import { printMedians } from "./support/measure.mjs";
import { rawTab } from "./support/raw-cdp.mjs";
import { applicationPages, savedPages } from "./support/subjects.mjs";
import { playwright, puppeteerTool, tabwire } from "./support/tools.mjs";
import { roundTrips } from "./trips.mjs";

const PARTS = {
  settled: settledClick,
  rows: checkAmongRows,
  point: pointClick,
  input: elementInput,
  trips: roundTrips,
  snapshot: snapshots,
  scaling,
  form,
  session: sessionOpen,
  calls: throughput,
  start: coldStart,
  mcp,
};

const { values, positionals } = parseArgs({
  options: {
    only: { type: "string" },
    chart: { type: "string" },
    runs: { type: "string", default: "1" },
    apps: { type: "boolean" },
  },
  allowPositionals: true,
});
const chosen = values.only?.split(",") ?? Object.keys(PARTS);
if (!chosen.every((name) => PARTS[name])) throw new Error(`The parts are: ${Object.keys(PARTS).join(", ")}`);

const [site, browser] = await Promise.all([startSite(), startBrowser()]);
const tools = {};
const pages = [];
const cleanUp = async () => {
  await Promise.allSettled(Object.values(tools).map((tool) => tool.close()));
  await Promise.allSettled(pages.map((page) => page.stop?.()));
  await browser.stop();
  site.close();
};
process.once("SIGINT", () => cleanUp().finally(() => process.exit(130)));

try {
  tools["Tabwire, Node"] = await tabwire(browser, "node");
  tools["Tabwire, Deno"] = await tabwire(browser, "deno");
  tools.Playwright = await playwright(browser);
  tools.Puppeteer = await puppeteerTool(browser);
  const raw = await rawTab(browser);
  const statuses = await Promise.all(["Node", "Deno"].map((runtime) => tools[`Tabwire, ${runtime}`].peer.call("gateway.status")));
  const machine = `${cpus().length} cores (${cpus()[0].model}), ${Math.round(totalmem() / 2 ** 30)} GB`;
  console.log([machine, statuses[0].upstreams[0].product, ...statuses.map(({ runtime }) => runtime)].join("; "));
  for await (const page of values.apps ? applicationPages() : savedPages(site, positionals[0])) pages.push(page);
  let tables = [];
  for (let run = 0; run < Number(values.runs); run++) {
    tables = [];
    for (const name of chosen) {
      tables.push(await PARTS[name]({ site, browser, raw, tools, pages }));
      for (const tool of Object.values(tools)) await tool.goto("about:blank");
    }
  }
  if (Number(values.runs) > 1) printMedians();
  if (values.chart)
    writeFileSync(values.chart, chart(tables.flat().filter((table) => table?.results.some(({ name }) => name === "Playwright"))));
  raw.close();
} finally {
  await cleanUp();
}
