// The same form through each MCP server, in the fewest calls that a model could use.
import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { BIN, ROOT } from "../test/support/gateway.js";
import { serveForm } from "./jobs.mjs";
import { interleave, report } from "./support/measure.mjs";
import { FORM_VALUES } from "./support/pages.mjs";
import { refIn } from "./support/tools.mjs";

async function viaTabwire(call, url) {
  const page = await call("navigate", { url });
  const fields = Object.entries(FORM_VALUES).map(([name, value]) => ({ ref: refIn(page, name), value }));
  return call("fill_form", { fields, submit: refIn(page, "Send") });
}

async function viaPlaywright(call, url) {
  const arrival = await call("browser_navigate", { url });
  const page = arrival.includes("[ref=") ? arrival : await call("browser_snapshot", {});
  const target = (name) => new RegExp(`(?:textbox|combobox|checkbox|button) "${name}".*?\\[ref=(\\w+)\\]`).exec(page)[1];
  const typeOf = (name) => ({ Country: "combobox", Gift: "checkbox" })[name] ?? "textbox";
  const fields = Object.entries(FORM_VALUES).map(([name, value]) => ({
    name,
    type: typeOf(name),
    target: target(name),
    value: String(value),
  }));
  await call("browser_fill_form", { fields });
  const clicked = await call("browser_click", { target: target("Send") });
  return clicked.includes("Thank you") ? clicked : call("browser_snapshot", {});
}

export async function mcp({ site, browser }) {
  const { url, verify } = serveForm(site);
  const cwd = mkdtempSync(join(tmpdir(), "tabwire-bench-"));
  const servers = {
    "Tabwire MCP": [[BIN, "mcp", "--cdp", browser.url], viaTabwire],
    "Playwright MCP": [
      [`${ROOT}node_modules/@playwright/mcp/cli.js`, "--cdp-endpoint", browser.url, "--isolated"],
      viaPlaywright,
    ],
  };
  const contestants = {};
  const clients = [];
  for (const [name, [args, job]] of Object.entries(servers)) {
    const client = new Client({ name: "bench", version: "1" });
    clients.push(client);
    await client.connect(new StdioClientTransport({ command: process.execPath, args, cwd }));
    const listTokens = countTokens(JSON.stringify((await client.listTools()).tools));
    let exchanges = [];
    const call = async (tool, input) => {
      const { content, isError } = await client.callTool({ name: tool, arguments: input });
      const text = content.map((part) => part.text).join("\n");
      assert.ok(!isError, text);
      exchanges.push(JSON.stringify(input) + text);
      return text;
    };
    contestants[name] = {
      run: () => job(call, url),
      after(last) {
        verify();
        assert.match(last, /Thank you/);
        const facts = { calls: exchanges.length, tokens: countTokens(exchanges.join("")), "tool list tokens": listTokens };
        exchanges = [];
        return facts;
      },
    };
  }
  try {
    report("The form through MCP", await interleave("MCP", contestants, { rounds: 5 }), "Playwright MCP");
  } finally {
    for (const client of clients) await client.close();
    rmSync(cwd, { recursive: true, force: true });
  }
}
