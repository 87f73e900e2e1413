// The verbs for controls, as the CLI and MCP offer them.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { refIn, useGateway } from "../support/fixture.js";
import { runTabwire } from "../support/gateway.js";
import { envFor, startMcp } from "../support/mcp.js";
import { scratchFolder } from "../support/scratch.js";

const world = useGateway();
const PAGE = `<input id=t aria-label=Title value="red green"><input id=f type=file webkitdirectory>
  <button id=b onpointerdown="const { x } = event; window.onpointerup = (up) => saw(up.x - x)">Knob</button>`;
const SELECTED = "t.value.slice(t.selectionStart, t.selectionEnd)";

test("the CLI selects text, uploads a folder, and says that a drag is unconfirmed", async () => {
  const tabwire = async (...args) => (await runTabwire(args, { env: envFor(world.gateway) })).stdout;
  const site = join(scratchFolder(), "site");
  mkdirSync(join(site, "css"), { recursive: true });
  writeFileSync(join(site, "css", "a.css"), "");
  await tabwire("open", world.site.page(PAGE));
  await tabwire("select-text", "#t", "green");
  await tabwire("upload", "#f", site);
  expect(await tabwire("drag", "#b", "--offset", '{"x": 30, "y": 0}')).toMatch(/^unconfirmed /m);
  expect(await tabwire("eval", `[${SELECTED}, f.files[0].webkitRelativePath, seen].join()`)).toBe("green,site/css/a.css,30\n");
});

test("MCP selects text, and says that a drag is unconfirmed", async () => {
  const { use } = await startMcp(envFor(world.gateway));
  const page = await use("navigate", { url: world.site.page(PAGE) });
  await use("select_text", { ref: refIn(page, "Title"), text: "green" });
  expect(await use("drag", { from: refIn(page, "Knob"), dx: 30 })).toMatch(/^unconfirmed /m);
  expect(await use("evaluate", { expression: `return [${SELECTED}, seen].join()` })).toBe("green,30");
});
