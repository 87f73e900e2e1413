import assert from "node:assert/strict";
import { fork } from "node:child_process";
import { once } from "node:events";
import { interleave, report } from "./support/measure.mjs";
import { CONTROLS } from "./support/pages.mjs";
import { rawCdp } from "./support/raw-cdp.mjs";

const POINT = { x: 40, y: 25 };
const EVENTS = [
  { type: "mouseMoved", ...POINT },
  { type: "mousePressed", button: "left", clickCount: 1, ...POINT },
  { type: "mouseReleased", button: "left", clickCount: 1, ...POINT },
];
const dispatch = (cdp, event) => cdp.send("Input.dispatchMouseEvent", event);
export const burst = (cdp) => Promise.all(EVENTS.map((event) => dispatch(cdp, event)));

/** Contestants that click, each checked against the count that its page kept. */
async function clicking(title, rows, options) {
  const counted = new Map();
  const contestants = Object.entries(rows).map(([name, [tool, run, slow]]) => {
    const verify = (runs) => {
      counted.set(tool, (counted.get(tool) ?? 0) + runs);
      return { clicks: runs };
    };
    return [name, { run, slow, verify }];
  });
  for (const [tool] of Object.values(rows)) await tool.evaluate("clicks = 0");
  const results = await interleave(title, Object.fromEntries(contestants), options);
  for (const [tool, runs] of counted) assert.equal(await tool.evaluate("clicks"), runs, "the page must have seen every click");
  return results;
}

async function startRelay({ pageUrl }) {
  const child = fork(new URL("support/relay.mjs", import.meta.url), [pageUrl]);
  return { ...(await rawCdp((await once(child, "message"))[0])), stop: () => child.disconnect() };
}

export async function pointClick({ site, raw, tools }) {
  const url = site.page(CONTROLS);
  for (const tool of [raw, ...Object.values(tools)]) await tool.goto(url);
  const { "Tabwire, Node": node, "Tabwire, Deno": deno, Playwright, Puppeteer } = tools;
  const relay = await startRelay(raw);
  const fresh = async (work) => {
    const cdp = await rawCdp(raw.pageUrl);
    await work(cdp);
    cdp.close();
  };
  const inTurn = async (send) => {
    for (const event of EVENTS) await send(event);
  };
  const fast = {
    "raw CDP, pipelined": [raw, () => burst(raw)],
    "raw CDP, through a bare relay process": [raw, () => relay.send("click")],
    'Tabwire, Node, waitUntil "none"': [node, () => node.call("input.click", { ...POINT, waitUntil: "none" })],
    'Tabwire, Deno, waitUntil "none"': [deno, () => deno.call("input.click", { ...POINT, waitUntil: "none" })],
    "Tabwire, Node, default": [node, () => node.call("input.click", POINT)],
    "Playwright mouse.click": [Playwright, () => Playwright.page.mouse.click(POINT.x, POINT.y)],
    "Puppeteer mouse.click": [Puppeteer, () => Puppeteer.page.mouse.click(POINT.x, POINT.y)],
    "raw CDP, serial": [raw, () => inTurn((event) => dispatch(raw, event)), true],
    "raw CDP, a connection for each click": [raw, () => fresh(burst), true],
    "raw CDP, three connections for each click": [raw, () => inTurn((event) => fresh((cdp) => dispatch(cdp, event))), true],
  };
  const results = await clicking("Point click", fast, { rounds: 20, block: 20, warmUp: 1000 });
  relay.stop();
  return report("Point click", results, "raw CDP, pipelined", { slower: true });
}

export async function elementInput({ site, raw, tools }) {
  const url = site.page(CONTROLS);
  const entries = [];
  await raw.goto(url);
  for (const [name, tool] of Object.entries(tools)) {
    await tool.goto(url);
    entries.push({ name, tool, ...(await tool.controls()) });
  }
  const floor = async () => {
    await raw.evaluate("0");
    await burst(raw);
    await raw.evaluate("0");
  };
  const clickers = entries.map(({ name, tool, click }) => [name, [tool, click, !tool.peer]]);
  const relay = await startRelay(raw);
  const rows = Object.fromEntries([
    ...clickers,
    ["raw CDP, an evaluate before and after", [raw, floor]],
    ["a bare relay process, an evaluate before", [raw, () => relay.send("askAndClick")]],
  ]);
  const clicks = await clicking("Checked click", rows, { rounds: 12, block: 15, warmUp: 500 });
  relay.stop();
  const each = (make) => Object.fromEntries(entries.map((entry) => [entry.name, make(entry)]));
  const text = "The quick brown fox jumps over the lazy dog, 12345".repeat(2);
  const filling = each(({ tool, fill }) => ({
    run: (count) => fill(`${count} High Street`),
    slow: !tool.peer,
    after: async (_, count) => assert.equal(await tool.evaluate("field.value"), `${count} High Street`),
  }));
  const typing = each(({ tool, type }) => ({
    before: () => tool.evaluate("field.value = ''; keys = 0"),
    run: () => type(text),
    after: async () => assert.deepEqual(await tool.evaluate("[field.value, keys]"), [text, 100]),
  }));
  return [
    report("Checked click", clicks, "Playwright"),
    report("Fill", await interleave("Fill", filling, { rounds: 8, block: 8, warmUp: 100 }), "Playwright"),
    report("Typing 100 characters", await interleave("Typing", typing, { rounds: 15, warmUp: 3 }), "Playwright"),
  ];
}
