import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { TOTP } from "otpauth";
import { expect, test } from "vitest";
import { eventually, failure, useGateway } from "../support/fixture.js";
import { runTabwire, TOKEN } from "../support/gateway.js";
import { fileOf, scratchFolder } from "../support/scratch.js";

const PASSWORD = 'c0rrect "hörse" & *battery*';
const SEED = "JBSWY3DPEHPK3PXP";
const AGENT = "test-agent-0123456789";
const secrets = fileOf("secrets.json", {
  PASSWORD: { value: PASSWORD, domains: ["127.0.0.1"] },
  CODE: { totp: "jbsw y3dp ehpk 3pxp", domains: ["http://127.0.0.1/"] },
});
const world = useGateway(["--secrets", secrets, "--agent-token", AGENT, "--guard-secrets", "--log-level", "debug"]);

const FIELD = "<input id=f>";
const codesOf = (page) => page.eval("[...f.value].map((mark) => mark.codePointAt(0))");
const textIn = async (page) => String.fromCodePoint(...(await codesOf(page)));

test.each(["input.fill", "input.type"])("%s enters a secret by its name", async (method) => {
  const page = await world.open(FIELD);
  await page.call(method, { selector: "#f", secret: "PASSWORD" });
  expect([await textIn(page), await page.text()]).toEqual([PASSWORD, expect.stringContaining("password filled")]);
});

test("a one-time code is the current one", async () => {
  const page = await world.open(FIELD);
  await page.call("input.fill", { selector: "#f", secret: "CODE" });
  expect(new TOTP({ secret: SEED }).validate({ token: await textIn(page) })).toBeOneOf([0, -1]);
  expect(await page.eval("f.value")).toBe("[secret CODE]");
});

test.each([
  ["input.fill", true],
  ["input.type", true],
  ["input.type", false],
])("%s is refused in a frame on another domain (with a target: %s)", async (method, hasTarget) => {
  const page = await world.open(`<iframe src="${world.site.crossPage("<input aria-label=Word oninput='saw(1)'>")}"></iframe>`);
  const ref = await page.ref("Word");
  await page.call("input.click", { ref });
  const error = await failure(page.call(method, { ref: hasTarget ? ref : undefined, secret: "PASSWORD" }));
  expect([error.kind, error.inputSent, await page.seen()]).toEqual(["FORBIDDEN", "no", []]);
});

test("typing stops where the page hands the focus to another domain's frame", async () => {
  const frame = world.site.crossPage("<script>onkeydown = () => saw('key')</script>");
  const page = await world.open(`<input id=f oninput="other.focus()"><iframe id=other src="${frame}"></iframe>`);
  expect((await failure(page.call("input.type", { selector: "#f", secret: "PASSWORD" }))).kind).toBe("NOT_EDITABLE");
  expect(await page.seen()).toEqual([]);
});

test("its value is in nothing that the gateway sends, in any common encoding", async () => {
  const echo = world.site.add((request, response) =>
    request.pipe(response.writeHead(200, { "content-type": "application/x-unknown" })),
  );
  const page = await world.open(`<form><input id=f name=word></form><p id=out></p><script>f.oninput = () => {
    out.textContent = document.title = f.value; out.title = "x".repeat(70) + f.value; console.log(JSON.stringify(f.value));
    history.replaceState(0, "", "?" + new URLSearchParams(new FormData(f.form)));
    fetch("${echo}?" + encodeURIComponent(f.value), { method: "POST", body: f.value }) }</script>`);
  const { peer, session } = page;
  const heard = [];
  peer.socket.on("message", (data) => heard.push(String(data)));
  await peer.call("events.subscribe", { session, types: ["action", "navigated", "console", "network"] });
  await page.call("input.fill", { selector: "#f", secret: "PASSWORD", settle: true });
  const { request } = (await page.call("page.network", { filter: "POST" })).entries[0];
  let pieces = "";
  for (
    let part = await page.call("page.read", { maxChars: 3 });
    ;
    part = await page.call("page.read", { maxChars: 3, cursor: part.cursor })
  ) {
    pieces += part.markdown;
    if (!part.cursor) break;
  }
  const { body } = await page.call("page.response", { request });
  await Promise.all([
    page.text(),
    page.call("page.get", { selector: "#out", what: "html" }),
    page.call("page.console"),
    page.call("page.request", { request }),
    page.eval("({ [f.value]: btoa(unescape(encodeURIComponent(f.value))) })"),
    failure(page.eval("throw f.value")),
    peer.call("tab.list", { session }),
    peer.call("session.har", { session, bodies: true }),
  ]);
  await eventually(() => peer.events.length).toBeGreaterThan(3);
  const all = [...heard, pieces, Buffer.from(body, "base64"), world.gateway.stderr].join();
  expect(all).not.toMatch(/c0rrect|battery|YzBycmVjd/);
  expect(all).toContain("[secret PASSWORD]");
});

test("secret.list gives names and domains", async () => {
  expect((await world.admin.call("secret.list")).secrets).toEqual([
    { name: "PASSWORD", domains: ["127.0.0.1"] },
    { name: "CODE", domains: ["127.0.0.1"] },
  ]);
});

test.each([
  ["page.screenshot", ({ tab }) => ({ tab })],
  ["page.pdf", ({ tab }) => ({ tab })],
  ["page.evaluate", ({ tab }) => ({ tab, expression: "1" })],
  ["page.wait", ({ tab }) => ({ tab, expression: "1" })],
  ["tab.run", ({ tab }) => ({ tab, steps: [{ method: "page.screenshot" }] })],
  ["events.subscribe", ({ tab, session }) => ({ tab, session, types: ["screencast"] })],
  ["network.route", ({ session }) => ({ session, url: "*", fulfill: { body: "" } })],
  ["session.configure", ({ session }) => ({ session, initScript: "1" })],
  ["session.open", () => ({ proxy: { server: "127.0.0.1:1" } })],
])("--guard-secrets denies %s to an agent", async (method, paramsFor) => {
  const page = await world.open(FIELD, { connection: { token: AGENT } });
  expect((await failure(page.peer.call(method, paramsFor(page)))).kind).toBe("FORBIDDEN");
});

test("the CLI fills a secret", async () => {
  const page = await world.open(FIELD, { name: "default" });
  await runTabwire(["fill", "#f", "--secret", "PASSWORD"], { env: { TABWIRE_URL: world.gateway.url, TABWIRE_TOKEN: TOKEN } });
  expect(await textIn(page)).toBe(PASSWORD);
});

test.each([
  ["--secrets", '{"A": {"value": "hush-hush",\n "domains": ["a.test"],}}', /not valid JSON, at line 2, column 24/],
  ["--secrets", '{"A": {"value": "hush-hush"}}', /A\.domains is missing/],
  ["--secrets", '{"A": {"totp": "hush-1890", "domains": ["a.test"]}}', /A\.totp is no base32 seed/],
  [
    "--secrets",
    '{"A": {"value": "hush-hush", "domains": ["a.test"], "tenant": "nobody"}}',
    /A\.tenant names a tenant that has no token/,
  ],
  ["--tokens", '[{"token": "hush", "tenant": "a", "role": "boss"}]', /0\.role must be/],
  ["--tokens", Buffer.from('\ufeff[{"token": "hush"}]', "utf16le"), /not UTF-8/],
])("a bad %s file is refused with its name, the place and the cause (%#)", async (flag, text, cause) => {
  const file = join(scratchFolder(), "given.json");
  writeFileSync(file, text);
  const { code, stderr } = await runTabwire(["serve", "--port", "0", "--token", TOKEN, flag, file]);
  expect([code, stderr.includes(file), stderr.includes("hush")]).toEqual([1, true, false]);
  expect(stderr).toMatch(cause);
});
