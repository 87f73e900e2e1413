import assert from "node:assert/strict";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { interleave, report } from "./support/measure.mjs";
import { longList } from "./support/pages.mjs";

/** The page changes before each snapshot, so that no cache can answer. */
function snapshotting(tool, before) {
  return {
    async before(count) {
      await before?.();
      await tool.evaluate(
        `document.body.prepend(Object.assign(document.createElement("p"), { textContent: "change${count}x" }))`,
      );
    },
    run: () => tool.snapshot(),
    async after(text, count) {
      assert.ok(text.includes(`change${count}x`), "the snapshot must show the change");
      // Tabwire fingerprints new refs after it has replied, and that must not run into another tool's turn.
      await tool.evaluate("0");
      return count === 0 ? { tokens: countTokens(text) } : undefined;
    },
  };
}

/** The least that a first snapshot must ask the browser: what hides, clips, fades or colours each element, and where each text is. */
const READ_STYLES = `{
  const [range, stack] = [new Range(), [document.body]];
  for (let element; (element = stack.pop()); ) {
    const style = getComputedStyle(element);
    if (style.display === "none") continue;
    const { visibility, cursor, overflow, opacity, clipPath, backgroundColor } = style;
    let isMeasured = false;
    for (let child = element.firstChild; child; child = child.nextSibling) {
      if (child.nodeType === 1) stack.push(child);
      else if (!isMeasured && child.nodeType === 3 && child.data.trim()) {
        range.selectNodeContents(child);
        isMeasured = !!(range.getBoundingClientRect() && style.webkitTextFillColor);
      }
    }
  }
  document.body.firstChild.textContent;
}`;

const FLOOR = "the styles and boxes that say what is seen, and no more";

function readingStyles(tool, before) {
  const { after, ...contestant } = snapshotting(tool, before);
  return { ...contestant, run: () => tool.evaluate(READ_STYLES), after: async (...args) => void (await after(...args)) };
}

export async function snapshots({ tools, pages }) {
  const tables = [];
  for (const { name, open, isApplication } of pages) {
    for (const tool of Object.values(tools)) await open(tool);
    const again = Object.entries(tools)
      .filter(([label]) => label !== "Puppeteer")
      .map(([label, tool]) => [label, snapshotting(tool)]);
    again.push([FLOOR, readingStyles(tools["Tabwire, Node"])]);
    const title = `Snapshot of ${name}`;
    tables.push(report(title, await interleave(title, Object.fromEntries(again), { rounds: 9, warmUp: 2 }), "Playwright"));
    const first = ["Tabwire, Node", "Playwright"].map((label) => [label, snapshotting(tools[label], () => open(tools[label]))]);
    first.push([FLOOR, readingStyles(tools["Tabwire, Node"], () => open(tools["Tabwire, Node"]))]);
    report(
      `First snapshot after loading ${name}`,
      await interleave("First snapshot", Object.fromEntries(first), { rounds: 5 }),
      "Playwright",
    );
    if (!isApplication) await loadAndSnapshot(name, open, tools);
  }
  return tables;
}

/** Tabwire puts its script in while the page loads, which a first snapshot's time alone would hide. */
async function loadAndSnapshot(name, open, tools) {
  const contestants = ["Tabwire, Node", "Playwright"].map((label) => {
    const tool = tools[label];
    const after = async (text) => void assert.ok(text.length > 0 && (await tool.evaluate("1")));
    return [label, { run: () => open(tool).then(tool.snapshot), after }];
  });
  const title = `Loading ${name}, and a snapshot`;
  report(title, await interleave(title, Object.fromEntries(contestants), { rounds: 3 }), "Playwright");
}

export async function scaling({ site, tools }) {
  const tool = tools["Tabwire, Node"];
  const results = [];
  for (const elements of [10_000, 100_000]) {
    await tool.goto(site.page(longList(elements)));
    const name = `${elements.toLocaleString("en")} elements`;
    results.push(...(await interleave(name, { [name]: snapshotting(tool) }, { rounds: 3 })));
  }
  await tool.goto("about:blank");
  report("Snapshot time by page size", results, results[0].name, { slower: true });
}
