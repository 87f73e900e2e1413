// The step that an agent takes: a click, and a look at what it did.
import assert from "node:assert/strict";
import { figure, interleave, printTable, remember, report } from "./support/measure.mjs";
import { CONTROLS, longList } from "./support/pages.mjs";
import { refIn } from "./support/tools.mjs";

const ADD_BUTTON = `{
  const [button, news] = [document.createElement("button"), document.createElement("p")];
  Object.assign(button, { id: "count", textContent: "Count", onclick: () => { news.textContent = "click" + ++window.counted + "x" } });
  button.style.cssText = "position:fixed;top:300px;left:600px;z-index:99999";
  window.counted = 0;
  document.body.prepend(button, news);
}`;

export async function settledClick({ site, tools, pages }) {
  const { "Tabwire, Node": tabwire, Playwright } = tools;
  const small = site.page(CONTROLS);
  const tables = [];
  for (const { name, open } of [{ name: "a small page", open: (tool) => tool.goto(small) }, ...pages]) {
    for (const tool of [tabwire, Playwright]) {
      await open(tool);
      await tool.evaluate(`${ADD_BUTTON}; 0`);
    }
    const ref = refIn(await tabwire.snapshot(), "Count");
    const after = (text, count) => assert.ok(text.includes(`click${count + 1}x`), "the result must show the click's effect");
    const contestants = {
      "Tabwire, Node": {
        run: async () => (await tabwire.call("input.click", { ref, settle: true, brief: true })).changes,
        after,
      },
      Playwright: { run: () => Playwright.page.locator("#count").click().then(Playwright.snapshot), after },
    };
    const title = `Settled click on ${name}`;
    tables.push(report(title, await interleave(title, contestants, { rounds: 5, block: 3 }), "Playwright"));
  }
  return tables;
}

/** What a checked click takes beyond a click at the same point, which the browser's own work on a long page is part of. */
export async function checkAmongRows({ site, tools }) {
  const tool = tools["Tabwire, Node"];
  const rows = [];
  for (const count of [10, 5000]) {
    await tool.goto(site.page(`${longList(count * 5)}<script>clicks = 0; onclick = () => { clicks++ }</script>`));
    const { ref } = (await tool.call("page.find", { selector: "li:nth-child(5) button" })).matches[0];
    const { point } = await tool.call("input.click", { ref });
    const contestants = {
      checked: { run: () => tool.call("input.click", { ref }) },
      point: { run: () => tool.call("input.click", point) },
    };
    const [checked, unchecked] = await interleave(`${count} rows`, contestants, { rounds: 10, block: 15, warmUp: 50 });
    assert.equal(await tool.evaluate("clicks"), 401, "the page must have seen every click");
    rows.push([count, checked.median, unchecked.median, checked.median - unchecked.median]);
    remember(`The click's check among ${count} rows`, "checked, less a point click", rows.at(-1)[3], rows.at(-1)[3] / rows[0][3]);
  }
  printTable(
    "The click's check",
    ["rows", "checked ms", "point ms", "check ms"],
    rows.map(([count, ...times]) => [count, ...times.map(figure)]),
  );
}
