import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { expect, onTestFinished, test } from "vitest";
import { browserPath } from "../support/browser.js";
import { failure, useGateway } from "../support/fixture.js";
import { runTabwire } from "../support/gateway.js";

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
  ["a bare list of cookies", [cookie("ok")], /not a list.*"cookies"/],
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
