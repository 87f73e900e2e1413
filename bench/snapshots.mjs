import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { interleave, report } from "./measure.mjs";
import { article, longList } from "./pages.mjs";

/** Whatever a saved page links to, nothing is fetched from outside. */
const OFFLINE = {
  "content-type": "text/html; charset=utf-8",
  "content-security-policy": "default-src 'none'; style-src 'unsafe-inline'",
};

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
    after(text, count) {
      assert.ok(text.includes(`change${count}x`), "the snapshot must show the change");
      return count === 0 ? { tokens: countTokens(text) } : undefined;
    },
  };
}

export async function snapshots({ site, tools, folder }) {
  const files = folder ? readdirSync(folder).filter((file) => file.endsWith(".html")) : [];
  assert.ok(!folder || files.length > 0, `${folder} has no .html files`);
  const pages = folder
    ? files
        .sort()
        .reverse()
        .map((file) => [file, readFileSync(join(folder, file))])
    : [["a generated article", `<!doctype html>${article()}`]];
  const tables = [];
  for (const [name, html] of pages) {
    const url = site.page((_, response) => response.writeHead(200, OFFLINE).end(html));
    for (const tool of Object.values(tools)) await tool.goto(url);
    const again = Object.entries(tools).map(([label, tool]) => [label, snapshotting(tool)]);
    const title = `Snapshot of ${name}`;
    tables.push(report(title, await interleave(title, Object.fromEntries(again), { rounds: 19, warmUp: 2 }), "Playwright"));
    const first = ["Tabwire, Node", "Playwright"].map((label) => [
      label,
      snapshotting(tools[label], () => tools[label].goto(url)),
    ]);
    report(
      `First snapshot after loading ${name}`,
      await interleave("First snapshot", Object.fromEntries(first), { rounds: 5 }),
      "Playwright",
    );
  }
  return tables;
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
