// What a profile must keep, and must tell of where it cannot.
import { mkdirSync, readFileSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { eventually, useGateway } from "../support/fixture.js";
import { fileOf, scratchGateway } from "../support/scratch.js";

const folder = fileOf("profiles");
mkdirSync(folder);
const secrets = fileOf("secrets.json", {
  user: { value: "acme", domains: ["localhost"] },
  word: { value: "name", domains: ["localhost"] },
});
const world = useGateway(["--profiles-dir", folder, "--secrets", secrets]);

const close = ({ peer, session }) => peer.call("session.close", { session });
const saves = (profile, text) => eventually(() => readFileSync(join(folder, `${profile}.json`), "utf8")).toContain(text);

test("a secret in a host, a cookie or a key of the format comes back whole", async () => {
  const url = world.site.crossPage("").replace("localhost", "acme.localhost");
  const first = await world.open(undefined, { profile: "whole" });
  await first.go(url);
  await first.run(`document.cookie = "user=acme"; localStorage.user = "acme"`);
  await close(first);
  const page = await world.open(undefined, { profile: "whole" });
  await page.go(url);
  expect(await page.eval(`[document.cookie === "user=acme", localStorage.user === "acme"]`)).toEqual([true, true]);
});

test("a logout that ends in an alert is saved while the alert is open", async () => {
  const page = await world.open(`<button onclick="localStorage.token = 'gone'; alert('Bye')">Out</button>`, { profile: "alert" });
  await page.run("localStorage.token = 'live'");
  await saves("alert", "live");
  await page.call("input.click", { selector: "button" });
  await saves("alert", "gone");
  expect(await close(page)).toEqual({});
});

test("what a login frame of another site stored is there in the next session", async () => {
  const frame = world.site.crossPage(
    `<button onclick="localStorage.token = 'kim'">In</button><script>saw(localStorage.token)</script>`,
  );
  const html = `<iframe src="${frame}"></iframe>`;
  const first = await world.open(html, { profile: "frame" });
  await first.call("input.click", { ref: await first.ref("In") });
  await close(first);
  await eventually((await world.open(html, { profile: "frame" })).seen).toEqual(["kim"]);
});

const fill = (name, records) => `new Promise((done) => {
  const opening = indexedDB.open("${name}");
  opening.onupgradeneeded = () => { const store = opening.result.createObjectStore("all"); ${records}.forEach((each, key) => store.put(each, key)) };
  opening.onsuccess = () => done(opening.result.close());
})`;

test("a database that is too large is told of, and costs nothing else", async () => {
  const page = await world.open("", { profile: "large" });
  await page.eval(fill("media", "Array.from({ length: 50 }, () => new Uint8Array(1e6))"));
  await page.eval(fill("small", "Array.from({ length: 100 }, (_, n) => n)"));
  await page.run("localStorage.token = 'kim'");
  const { warnings } = await close(page);
  const [{ localStorage, indexedDB }] = JSON.parse(readFileSync(join(folder, "large.json"), "utf8")).origins;
  expect([warnings, localStorage[0].value, indexedDB.map(({ name, stores }) => [name, stores[0].records.length])]).toEqual([
    [expect.stringMatching(/"media".*left out/)],
    "kim",
    [["small", 100]],
  ]);
});

test("a record that JSON cannot hold is told of", async () => {
  const page = await world.open("", { profile: "blob" });
  await page.eval(fill("files", "[new Blob(['a'])]"));
  expect((await close(page)).warnings).toEqual([expect.stringMatching(/Blob.*"files"/)]);
});

test("sessionStorage is kept, though the tab left the site at once", async () => {
  const first = await world.open("", { profile: "tab" });
  await first.run(`sessionStorage.token = "kim"; location = "${world.site.crossPage("Away")}"`);
  await first.call("page.wait", { text: "Away" });
  await close(first);
  const page = await world.open("<script>saw(sessionStorage.token)</script>", { profile: "tab" });
  expect(await page.seen()).toEqual(["kim"]);
});

test("a logout from sessionStorage is not undone by a reload, or in the next session", async () => {
  const storageState = {
    origins: [{ origin: world.site.origin, localStorage: [], sessionStorage: [{ name: "token", value: "kim" }] }],
  };
  const first = await world.open("", { profile: "out", storageState });
  const before = await first.eval("sessionStorage.token");
  await first.run("sessionStorage.clear()");
  await first.call("page.reload");
  const afterReload = await first.eval("sessionStorage.length");
  await close(first);
  const later = await (await world.open("", { profile: "out" })).eval("sessionStorage.length");
  expect([before, afterReload, later]).toEqual(["kim", 0, 0]);
});

test("cookie bytes that are not UTF-8 reach the server again, session after session", async () => {
  const sent = [];
  const echo = (request, response) => sent.push(request.headers.cookie) && response.end();
  const logIn = (_, response) => response.setHeader("set-cookie", "who=J\xf6rg\xff; HttpOnly; Max-Age=9999").end();
  for (const html of [logIn, echo, echo]) expect(await close(await world.open(html, { profile: "latin" }))).toEqual({});
  expect(sent).toEqual(["who=J\xf6rg\xff", "who=J\xf6rg\xff"]);
});

test("a save that fails is told as an event and in the log, and again at the close", async () => {
  const page = await world.open("", { profile: "full" });
  await page.peer.call("events.subscribe", { session: page.session });
  await saves("full", "cookies");
  rmSync(join(folder, "full.json"));
  mkdirSync(join(folder, "full.json"));
  await page.run("document.cookie = 'sid=new'");
  await eventually(() => page.peer.events.find(({ type }) => type === "warning")?.data.message).toMatch(/could not be saved/);
  expect((await close(page)).warnings).toEqual([expect.stringMatching(/could not be saved/)]);
  await eventually(() => world.gateway.stderr).toMatch(/Profile \\"full\\": The profile could not be saved/);
});

test("of two gateways that find a dead holder's lock, as version 0.1 wrote it, one takes it", async () => {
  const peers = [world.admin, await (await scratchGateway(["--profiles-dir", folder])).connect()];
  const profiles = ["a", "b", "c", "d"];
  for (const profile of profiles) {
    writeFileSync(join(folder, `${profile}.json.lock`), "elsewhere 1 0000");
    utimesSync(join(folder, `${profile}.json.lock`), 0, 0);
  }
  const outcomeOn = (peer, profile) =>
    peer.call("session.open", { profile }).then(
      () => "held",
      ({ kind }) => kind,
    );
  const outcomes = await Promise.all(profiles.map((profile) => Promise.all(peers.map((peer) => outcomeOn(peer, profile)))));
  expect(outcomes.map((pair) => pair.sort())).toEqual(profiles.map(() => ["PROFILE_IN_USE", "held"]));
});

test("a profile in which version 0.1 redacted a host opens, with the rest of its logins and a warning", async () => {
  const localStorage = [{ name: "token", value: "kim" }];
  const cookies = [{ name: "sid", value: "1", domain: "[secret user].localhost", path: "/" }];
  const origins = ["http://[secret user].localhost", world.site.origin].map((origin) => ({ origin, localStorage }));
  writeFileSync(join(folder, "old.json"), JSON.stringify({ cookies, origins }));
  const { session, warnings } = await world.admin.call("session.open", { profile: "old" });
  expect(warnings).toEqual(Array(2).fill(expect.stringContaining("Log in there again")));
  expect((await world.admin.call("session.storageState", { session })).origins).toEqual([origins[1]]);
});
