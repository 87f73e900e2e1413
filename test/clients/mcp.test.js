import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { expect, onTestFinished, test } from "vitest";
import { eventually, refIn, useGateway } from "../support/fixture.js";
import { BIN, cleanEnv, TOKEN } from "../support/gateway.js";
import { scratchFolder } from "../support/scratch.js";

const world = useGateway();

async function startMcp(env = { TABWIRE_URL: world.gateway.url, TABWIRE_TOKEN: TOKEN }) {
  const client = new Client({ name: "test", version: "1" });
  const cwd = scratchFolder();
  await client.connect(new StdioClientTransport({ command: process.execPath, args: [BIN, "mcp"], env: cleanEnv(env), cwd }));
  onTestFinished(() => client.close());
  const attempt = (name, input) => client.callTool({ name, arguments: input });
  const use = async (name, input) => {
    const { content, isError } = await attempt(name, input);
    expect(isError, content[0].text).toBeUndefined();
    return content[0].text;
  };
  return { client, cwd, attempt, use };
}

test("the tool list takes at most 2,500 tokens", async () => {
  const { tools } = await (await startMcp()).client.listTools();
  expect(countTokens(JSON.stringify(tools))).toBeLessThanOrEqual(2500);
});

test("actions return what changed, failures their diagnostics, and screenshots an image", async () => {
  const { client, cwd, use, attempt } = await startMcp();
  const page = await use("navigate", {
    url: world.site.page(`<input id=a aria-label=City><input id=b type=checkbox aria-label=Gift><input type=file><a href="data:,text" download=a.txt>Get</a>
      <button id=submit-btn onclick="setTimeout(() => document.body.append('Sent ' + a.value + b.checked), 100)">Send</button>`),
  });
  const fields = [
    { ref: refIn(page, "City"), value: "Oslo" },
    { ref: String(refIn(page, "Gift")), value: true },
  ];
  expect(await use("fill_form", { fields, submit: refIn(page, "Send") })).toContain("+ Sent Oslotrue");
  expect(await attempt("click", { selector: "#submit" })).toMatchObject({
    isError: true,
    content: [{ text: expect.stringMatching(/\[\d+\] button "Send"/) }],
  });
  expect((await attempt("screenshot", {})).content).toMatchObject([{ type: "image", mimeType: "image/jpeg" }]);
  writeFileSync(join(cwd, "up.txt"), "up");
  expect(await use("upload", { selector: "[type=file]", paths: ["up.txt"] })).toContain("up.txt");
  const outside = join(scratchFolder(), "other.txt");
  writeFileSync(outside, "");
  expect((await attempt("upload", { selector: "[type=file]", paths: [outside] })).content[0].text).toContain("FORBIDDEN");
  const download = /Download (\S+)/.exec(await use("click", { selector: "a" }))[1];
  expect(readFileSync(/Saved (\S+)/.exec(await use("download", { download }))[1], "utf8")).toBe("text");
  await client.close();
  await eventually(async () => (await world.admin.call("session.list")).sessions).toEqual([]);
});

test("with no gateway it runs its own, and follows a popup there and back", async () => {
  const home = scratchFolder();
  writeFileSync(join(home, "url"), "ws://127.0.0.1:1/rpc");
  const { use } = await startMcp({ TABWIRE_HOME: home });
  const login = world.site.page(`<button onclick="opener.document.body.append('Welcome'); window.close()">Allow</button>`);
  const page = await use("navigate", { url: world.site.page(`<button onclick="window.open('${login}')">Log in</button>`) });
  const popup = await use("click", { ref: refIn(page, "Log in") });
  expect(await use("click", { ref: refIn(popup, "Allow") })).toMatch(/The tab closed.*Welcome/s);
});

test("fill_form gives free text to a combobox that has no such option", async () => {
  const { use } = await startMcp();
  const page = await use("navigate", {
    url: world.site.page(
      `<input id=f role=combobox aria-label=Town aria-controls=l onclick="l.hidden = false"><ul id=l role=listbox hidden><li role=option>Oslo</ul>`,
    ),
  });
  await use("fill_form", { fields: [{ ref: refIn(page, "Town"), value: "Tromsø" }] });
  expect(await use("evaluate", { expression: "f.value" })).toBe("Tromsø");
});

test("table and paste are tools", async () => {
  const { use } = await startMcp();
  const page = await use("navigate", { url: world.site.page("<table><tr><th>Town<tr><td><input aria-label=Name></table>") });
  await use("paste", { ref: refIn(page, "Name"), text: "Oslo" });
  expect(await use("table", {})).toBe("Town\nOslo\n(1 rows)");
});
