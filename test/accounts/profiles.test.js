import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { chromium } from "playwright-core";
import { expect, onTestFinished, test } from "vitest";
import { browserPath } from "../support/browser.js";
import { driver, eventually, failure, useGateway } from "../support/fixture.js";
import { fileOf, scratchFolder, scratchGateway } from "../support/scratch.js";

const folder = fileOf("profiles");
mkdirSync(folder);
const world = useGateway(["--profiles-dir", folder]);

const LOG_IN = `new Promise((done) => {
  document.cookie = "id=7"; localStorage.name = "Ann";
  const opening = indexedDB.open("auth", 2);
  opening.onupgradeneeded = () => {
    const keys = opening.result.createObjectStore("keys");
    keys.put({ at: new Date(5), bytes: new Uint8Array([1, 2]) }, "main");
    keys.put(new Map([["scopes", new Set(["read"])]]), "grants");
  };
  opening.onsuccess = () => done(opening.result.close());
})`;
const LOGIN = `new Promise((done) => {
  indexedDB.open("auth").onsuccess = ({ target: { result } }) => {
    result.transaction("keys").objectStore("keys").get("main").onsuccess = ({ target: { result: key } }) =>
      done([document.cookie, localStorage.name, result.version, key.at.getTime(), key.bytes[1]]);
  };
})`;
const LOGGED_IN = ["id=7", "Ann", 2, 5, 2];
const saved = (path) => (existsSync(path) ? readFileSync(path, "utf8") : "");

async function loggedIn(profile) {
  const page = await world.open("", { profile });
  await page.eval(LOG_IN);
  return page;
}

test("a login outlives its session, also on a site that the tab has left", async () => {
  const page = await loggedIn("ann");
  await page.go(world.site.crossPage(""));
  await page.peer.call("session.close", { session: page.session });
  expect(await (await world.open("", { profile: "ann" })).eval(LOGIN)).toEqual(LOGGED_IN);
  expect(statSync(join(folder, "ann.json")).mode & 0o777).toBe(0o600);
});

test("a login outlives a dead browser", async () => {
  const page = await loggedIn("bo");
  await eventually(() => saved(join(folder, "bo.json"))).toContain('"keys"');
  process.kill(-(await world.admin.call("gateway.status")).upstreams[0].pid, "SIGKILL");
  await eventually(async () => (await page.peer.call("tab.list", { session: page.session })).tabs).toEqual([]);
  const again = driver(page.peer, await page.peer.call("session.open", { name: page.session }));
  await again.go(world.site.page(""));
  expect(await again.eval(LOGIN)).toEqual(LOGGED_IN);
});

test("after the gateway is killed at any moment, the file is whole and the next gateway can hold it", async () => {
  const home = scratchFolder();
  const url = world.site.page(
    "<script>setInterval(() => { localStorage.n = Math.random().toString().repeat(50000) }, 200)</script>",
  );
  for (const ms of fc.sample(fc.integer({ min: 0, max: 900 }), { seed: 3, numRuns: 4 })) {
    const gateway = await scratchGateway(["--profiles-dir", home], { env: { TMPDIR: home } });
    const peer = await gateway.connect();
    const page = driver(peer, await peer.call("session.open", { profile: "cy" }));
    await page.go(url);
    await eventually(() => saved(join(home, "cy.json"))).toContain('"n"');
    await sleep(ms);
    gateway.signal("SIGKILL");
    await gateway.exited;
    expect(JSON.parse(saved(join(home, "cy.json"))).origins).toHaveLength(1);
  }
});

test("one session holds a profile at a time, on any gateway", async () => {
  await world.open(undefined, { profile: "di" });
  const other = await (await scratchGateway(["--profiles-dir", folder])).connect();
  for (const peer of [world.admin, other])
    expect((await failure(peer.call("session.open", { profile: "di" }))).kind).toBe("PROFILE_IN_USE");
  expect((await failure(world.admin.call("profile.delete", { profile: "di" }))).kind).toBe("PROFILE_IN_USE");
});

test.each(['{"cookies": [{"name": "sid", "value": "hush', "[]", '{"cookies": 3}'])(
  "the damaged file %s is named, and left as it is",
  async (text) => {
    writeFileSync(join(folder, "ed.json"), text);
    const { message } = await failure(world.open(undefined, { profile: "ed" }));
    expect([message.includes(join(folder, "ed.json")), message.includes("hush"), saved(join(folder, "ed.json"))]).toEqual([
      true,
      false,
      text,
    ]);
  },
);

test("a name is never a path, and is listed and deleted as it was given", async () => {
  const profile = "../../Åse/.";
  const page = await world.open(undefined, { profile });
  await page.peer.call("session.close", { session: page.session });
  expect(readdirSync(join(folder, ".."))).toEqual(["profiles"]);
  expect((await world.admin.call("profile.list")).profiles).toContainEqual({ profile, savedAt: expect.any(Number) });
  await world.admin.call("profile.delete", { profile });
  expect((await failure(world.admin.call("profile.delete", { profile }))).kind).toBe("NOT_FOUND");
});

test("a profile of format 1 opens whole", async () => {
  writeFileSync(
    join(folder, "old.json"),
    `{"cookies":[{"name":"id","value":"7","domain":"127.0.0.1","path":"/","expires":-1,"httpOnly":false,"secure":false,"sameSite":"Lax"}],"origins":[{"origin":"${world.site.origin}","localStorage":[{"name":"name","value":"Ann"}],"indexedDB":[{"name":"auth","version":2,"stores":[{"name":"keys","autoIncrement":false,"records":[{"key":"main","valueEncoded":{"o":[{"k":"at","v":{"d":"1970-01-01T00:00:00.005Z"}},{"k":"bytes","v":{"ta":{"b":"AQI=","k":"ui8"}}}],"id":1}}],"indexes":[]}]}]}]}\n`,
  );
  expect(await (await world.open("", { profile: "old" })).eval(LOGIN)).toEqual(LOGGED_IN);
});

test("IndexedDB goes to Playwright and back", async () => {
  const page = await loggedIn();
  const browser = await chromium.launch({ executablePath: browserPath() });
  onTestFinished(() => browser.close());
  const context = await browser.newContext({
    storageState: await page.peer.call("session.storageState", { session: page.session, indexedDB: true }),
  });
  const theirs = await context.newPage();
  await theirs.goto(world.site.page(""));
  expect(await theirs.evaluate(LOGIN)).toEqual(LOGGED_IN);
  expect(await (await world.open("", { storageState: await context.storageState({ indexedDB: true }) })).eval(LOGIN)).toEqual(
    LOGGED_IN,
  );
});

test("a Map and a Set in IndexedDB are kept", async () => {
  const page = await loggedIn();
  const storageState = await page.peer.call("session.storageState", { session: page.session, indexedDB: true });
  const scopes = `new Promise((done) => indexedDB.open("auth").onsuccess = ({ target: { result } }) =>
    result.transaction("keys").objectStore("keys").get("grants").onsuccess = (event) => done([...event.target.result.get("scopes")]))`;
  expect(await (await world.open("", { storageState })).eval(scopes)).toEqual(["read"]);
});
