import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { expect, onTestFinished, test } from "vitest";
import { browserPath } from "../support/browser.js";
import { failure, useGateway } from "../support/fixture.js";
import { runTabwire } from "../support/gateway.js";
import { envFor } from "../support/mcp.js";
import { scratchFolder } from "../support/scratch.js";

const world = useGateway();
const READ = "[document.cookie, localStorage.getItem('käse'), localStorage.getItem('getItem')]";
const STORED = ["plain=1", "'\"東京</script>", "odd key"];

function login() {
  const html = `<meta charset=utf-8><script>localStorage.setItem("käse", ${JSON.stringify(STORED[1]).replace("/", "\\/")}); localStorage.setItem("getItem", "odd key")</script>`;
  const cookies = ["plain=1; Max-Age=9999", "secret=2; HttpOnly; SameSite=Strict"];
  return world.site.add((_, response) =>
    response.writeHead(200, { "content-type": "text/html", "set-cookie": cookies }).end(html),
  );
}

test("storage state moves to and from Playwright", async () => {
  const { site } = world;
  const [path, blank] = [login(), site.add("")];
  const browser = await chromium.launch({ executablePath: browserPath() });
  onTestFinished(() => browser.close());
  const theirs = await browser.newPage();
  for (const origin of [site.origin, site.other]) await theirs.goto(origin + path);
  const written = await theirs.context().storageState();

  site.requests.length = 0;
  const page = await world.open(undefined, { storageState: written });
  expect(site.requests).toEqual([]);
  expect((await page.peer.call("tab.list", { session: page.session })).tabs).toHaveLength(1);
  await page.go(site.other + blank);
  expect(await page.eval(READ)).toEqual(STORED);

  const saved = await page.peer.call("session.storageState", { session: page.session });
  const byPlace = (a, b) => (a.domain + a.name).localeCompare(b.domain + b.name);
  expect(saved.cookies.sort(byPlace)).toEqual(
    written.cookies.sort(byPlace).map((cookie) => ({ ...cookie, expires: expect.closeTo(cookie.expires, 0) })),
  );
  const again = await browser.newPage({ storageState: saved });
  await again.goto(site.origin + blank);
  expect(await again.evaluate(READ)).toEqual(STORED);
});

test("origins that the tab has left are saved too", async () => {
  const page = await world.open();
  await page.go(world.site.origin + login());
  await page.go("about:blank");
  const { origins } = await page.peer.call("session.storageState", { session: page.session });
  expect(origins).toEqual([
    { origin: world.site.origin, localStorage: expect.arrayContaining([{ name: "käse", value: STORED[1] }]) },
  ]);
});

test("a state that cannot be loaded is refused, and leaves no session", async () => {
  for (const storageState of [
    { cookies: [{ name: "a", value: "b" }] },
    { origins: [{ origin: "file:///", localStorage: [] }] },
  ]) {
    expect(await failure(world.admin.call("session.open", { name: "bad", storageState }))).toMatchObject({
      code: -32602,
      message: expect.stringContaining("storageState"),
    });
  }
  expect((await world.admin.call("session.list")).sessions).toEqual([]);
});

const cookie = (name, more) => ({ name, value: "1", domain: "127.0.0.1", path: "/", ...more });

test.each([
  [
    "an insecure SameSite=None cookie",
    { cookies: [cookie("ok"), cookie("sid", { sameSite: "None", secure: false })] },
    /"sid".*secure/,
  ],
  ["an expired cookie", { cookies: [cookie("ok"), cookie("old", { expires: 1000 })] }, /"old".*expired/],
  ["a field that is not loaded", { cookies: [cookie("ok")], sessionStorage: [] }, /"sessionStorage"/],
])("%s is named in a warning", async (_, storageState, warning) => {
  const { session, warnings } = await world.admin.call("session.open", { storageState });
  expect(warnings).toEqual([expect.stringMatching(warning)]);
  expect((await world.admin.call("session.storageState", { session })).cookies).toMatchObject([{ name: "ok" }]);
});

test.each([
  [
    "a cookie that the browser refuses",
    { cookies: [cookie("ok"), { name: "homeless", value: "1" }] },
    /"storageState". The cookie "homeless"/,
  ],
  ["a listed cookie with no value", [cookie("ok"), { name: "sid" }], /1\.value is missing/],
  ["an unknown sameSite", { cookies: [cookie("ok", { sameSite: "sometimes" })] }, /storageState\.cookies\.0\.sameSite/],
  ["a cookies.txt whose tabs became spaces", "# Cookies\n127.0.0.1 FALSE / FALSE 0 sid 1", /line 2.*tabs/],
])("%s is refused with the cause", async (_, storageState, cause) => {
  expect((await failure(world.admin.call("session.open", { storageState }))).message).toMatch(cause);
});

test("a state file that is not UTF-8 is refused with the cause", async () => {
  const folder = mkdtempSync(join(tmpdir(), "tabwire-test-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, "state.json"), JSON.stringify({ cookies: [cookie("käse")] }), "latin1");
  const { code, stderr } = await runTabwire(["session-open", "--storage-state", join(folder, "state.json")]);
  expect([code, stderr]).toEqual([1, expect.stringContaining("not UTF-8")]);
});

const NEXT_MONTH = Math.round(Date.now() / 1000) + 30 * 86_400;
const IMPORTED = [
  { name: "sid", value: "a=b", domain: ".example.test", expires: NEXT_MONTH, httpOnly: true, secure: true },
  { name: "empty", value: "", domain: "www.example.test", expires: -1, httpOnly: false, secure: false },
];
const exported = [
  { ...IMPORTED[0], expires: undefined, expirationDate: NEXT_MONTH, hostOnly: false, sameSite: "no_restriction", session: false },
  { ...IMPORTED[1], expires: undefined, hostOnly: true, sameSite: null, session: true, storeId: null, id: 2 },
].map((each) => ({ ...each, path: "/" }));
const jar = `# Netscape HTTP Cookie File\n\n#HttpOnly_example.test\tTRUE\t/\tTRUE\t${NEXT_MONTH}\tsid\ta=b\nwww.example.test\tFALSE\t/\tFALSE\t0\tempty\t\n`;

test.each([
  ["an extension's export", JSON.stringify(exported)],
  ["curl's cookie jar", jar],
  ["a cookie jar saved on Windows", `\ufeff${jar.replaceAll("\n", "\r\n")}`],
])("the CLI loads %s, with each cookie's expiry", async (_, text) => {
  const file = join(scratchFolder(), "cookies");
  writeFileSync(file, text);
  const { stderr } = await runTabwire(["session-open", "--storage-state", file], { env: envFor(world.gateway) });
  const { cookies } = await world.admin.call("session.storageState", { session: "default" });
  expect([stderr, cookies.sort((a, b) => b.name.localeCompare(a.name))]).toMatchObject(["", IMPORTED]);
});
