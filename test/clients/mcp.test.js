import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { expect, test } from "vitest";
import { eventually, refIn, useGateway } from "../support/fixture.js";
import { envFor, httpMcp, startMcp as startMcpWith } from "../support/mcp.js";
import { scratchFolder, vacatedPort } from "../support/scratch.js";

const world = useGateway();
const startMcp = (env = envFor(world.gateway), options = {}) => startMcpWith(env, options);

test("over HTTP, only a call that loads a page gets a new session, and a script is told of it", async () => {
  const { attempt, use } = await httpMcp(`${world.gateway.http}/mcp?client=late`);
  for (const [tool, input] of [
    ["snapshot", {}],
    ["tabs", {}],
    ["script", { source: "return tab.read()" }],
  ])
    expect((await attempt(tool, input)).content[0].text).toMatch(/^SESSION_NOT_FOUND.*Navigate/s);
  expect(await use("script", { source: 'await tab.navigate({ url: "about:blank" })' })).toContain("ran in a new one");
});

test("the tool list takes at most 2,800 tokens", async () => {
  const { tools } = await (await startMcp()).client.listTools();
  expect(countTokens(JSON.stringify(tools))).toBeLessThanOrEqual(2800);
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
  writeFileSync(join(home, "url"), `ws://127.0.0.1:${await vacatedPort()}/rpc`);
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

test("a picture stays within 2,000 pixels a side, and says its scale", async () => {
  const { use, attempt } = await startMcp();
  await use("navigate", { url: world.site.page("<body style='height:16000px;margin:0'>") });
  const [, note] = (await attempt("screenshot", { fullPage: true })).content;
  expect(note.text).toContain("160x2000, at scale 0.125");
});

test.each([
  ["ids", "crypto.getRandomValues(new Uint32Array(20)).join('-')"],
  ["Chinese", "'错误发生在第三行，请稍后重试。'.repeat(10)"],
])("a long result of %s comes in parts of at most 10,000 tokens, with nothing lost", async (_, text) => {
  const { use } = await startMcp();
  await use("navigate", {
    url: world.site.page(`<script>for (let i = 0; i < 400; i++) console.log("line " + i, ${text})</script>`),
  });
  const parts = [await use("console", {})];
  while (parts.at(-1).includes("Call the more tool")) parts.push(await use("more", {}));
  expect(parts.length).toBeGreaterThan(2);
  expect(Math.max(...parts.map((part) => countTokens(part)))).toBeLessThanOrEqual(10_000);
  expect(parts.join("").match(/line \d+/g)).toHaveLength(400);
});

test("every tool says whether it only reads", async () => {
  const { tools } = await (await startMcp()).client.listTools();
  const readOnly = Object.fromEntries(tools.map(({ name, annotations }) => [name, annotations.readOnlyHint]));
  expect(Object.values(readOnly)).not.toContain(undefined);
  expect(readOnly).toMatchObject({ snapshot: true, screenshot: true, click: false, evaluate: false });
});

test("resize, pdf and the session's flags reach the page", async () => {
  const { use } = await startMcp(undefined, { args: ["--viewport", "800x600", "--locale", "de-DE"] });
  await use("navigate", { url: world.site.page("Invoice") });
  expect(await use("evaluate", { expression: "innerWidth + ' ' + navigator.language" })).toBe("800 de-DE");
  await use("resize", { width: 400, height: 700 });
  expect(await use("evaluate", { expression: "String(innerWidth)" })).toBe("400");
  expect(readFileSync(/Saved (\S+)/.exec(await use("pdf", {}))[1], "latin1")).toMatch(/^%PDF/);
});

test("a secret is entered by name, and --guard-secrets then denies scripts", async () => {
  const home = scratchFolder();
  writeFileSync(join(home, "secrets.json"), JSON.stringify({ pass: { value: "hunter2!", domains: ["127.0.0.1"] } }));
  const { use, attempt } = await startMcp(
    { TABWIRE_HOME: home },
    { args: ["--secrets", join(home, "secrets.json"), "--guard-secrets"] },
  );
  const page = await use("navigate", {
    url: world.site.page(`<input aria-label=Key oninput="document.body.append(value.length + ' typed')">`),
  });
  expect(await use("secrets", {})).toContain("pass");
  const filled = await use("fill", { ref: refIn(page, "Key"), secret: "pass" });
  expect(filled).toContain("8 typed");
  expect(filled).not.toContain("hunter2");
  expect((await attempt("evaluate", { expression: "1" })).content[0].text).toContain("FORBIDDEN");
});
