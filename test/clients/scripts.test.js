import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { useGateway } from "../support/fixture.js";
import { runTabwire, TOKEN } from "../support/gateway.js";
import { envFor, startMcp } from "../support/mcp.js";
import { scratchFolder } from "../support/scratch.js";

const world = useGateway();
const tabwire = (...args) => runTabwire(args, { env: { TABWIRE_URL: world.gateway.url, TABWIRE_TOKEN: TOKEN } });

const row = (name) => `<li>${name} <button onclick="o.textContent = 'Felled ${name}'">Fell</button>`;
const TREES = `<title>Trees</title><input aria-label=Count><ul>${row("Ash")}${row("Elm")}</ul><p id=o>None</p>`;
const FELL = `for (const record of ["Ash", "Elm"]) await tab.click({ find: { name: "Fell", record } });`;

test("open prints the page, options describe a target, and type takes a number", async () => {
  expect((await tabwire("open", world.site.page(TREES))).stdout).toMatch(/^Page "Trees".*\n\[\d+\] textbox "Count"/);
  expect((await tabwire("click", "--role", "button", "--name", "fell", "--record", "Elm")).stdout).toContain("Felled Elm");
  await tabwire("fill", "--name", "Count", "1");
  expect((await tabwire("type", "47")).stdout).toContain('value="147"');
});

test("a script prints a line for each action, and one diff", async () => {
  await tabwire("open", world.site.page(TREES));
  const file = join(scratchFolder(), "fell.js");
  writeFileSync(file, `\ufeff${FELL}\r\nconsole.log("done\\nok");\r\nreturn args`);
  const { stdout } = await tabwire("script", file, "--arg", "who=a=b");
  expect(stdout).toMatch(/^ok click button "Fell"\nok click button "Fell"\nlog: done\nlog: ok\nReturned: {"who":"a=b"}\n/);
  expect(stdout).toContain("Felled Elm");
  expect(stdout).not.toContain("Felled Ash");
});

test("tab-run prints the same way, with what it read, and up to the step that failed", async () => {
  await tabwire("open", world.site.page(TREES));
  const fell = (record) => ({ method: "input.click", params: { find: { name: "Fell", record }, waitMs: 0 } });
  const steps = [fell("Ash"), { method: "page.get", params: { selector: "p", what: "text" } }];
  expect((await tabwire("tab-run", JSON.stringify([...steps, fell("Elm")]))).stdout).toMatch(
    /^ok click button "Fell"\nFelled Ash\nok click button "Fell"\n.*Felled Elm/s,
  );
  expect((await tabwire("tab-run", JSON.stringify([...steps, fell("Oak")]))).stderr).toMatch(
    /^ok click button "Fell"\nFelled Ash\nELEMENT_NOT_FOUND at step 2.*Input was sent.*Felled Ash/s,
  );
});

test("a step that sets a field names it", async () => {
  await tabwire("open", world.site.page(`${TREES}<select aria-label=Size><option>S<option>M</select>`));
  const steps = [
    { method: "input.fill", params: { selector: "input", value: "3" } },
    { method: "input.select", params: { selector: "select", options: ["M"] } },
  ];
  expect((await tabwire("tab-run", JSON.stringify(steps))).stdout).toMatch(
    /^ok fill textbox "Count"\nok select combobox "Size"\n/,
  );
});

test("the MCP tool runs a script, and says where one failed and what it had done", async () => {
  const { use, attempt } = await startMcp(envFor(world.gateway));
  await use("navigate", { url: world.site.page(TREES) });
  expect(await use("script", { source: `${FELL} return 2` })).toMatch(/Returned: 2\n.*Felled Elm/s);
  expect(await use("click", { find: { name: "Fell", record: "Ash" } })).toContain("Felled Ash");
  const { isError, content } = await attempt("script", { source: `${FELL}\nmissing()` });
  expect([isError, content[0].text]).toEqual([
    true,
    expect.stringMatching(/ok click.*SCRIPT_FAILED at line 2.*Input was sent.*Felled Elm/s),
  ]);
});
