// For each wall: plant a marker behind it, call every method from the other side, and look for the marker everywhere.
import { once } from "node:events";
import { mkdirSync, readdirSync, readFileSync, statSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { useGateway } from "../support/fixture.js";
import { fileOf } from "../support/scratch.js";
import { callEverything } from "../support/sweep.js";

const [SECRET, PASSWORD] = ["Zq7vault-Kx41jump", "Wm3typed-Jy82hops"];
/** Either half of either, long enough not to turn up in a picture's base64. */
const MARKERS = /Zq7vault|Kx41jump|Wm3typed|Jy82hops/i;
const folder = fileOf("tmp");
mkdirSync(folder);
const secrets = fileOf("secrets.json", { key: { value: SECRET, domains: ["127.0.0.1"] } });
const tokens = fileOf("tokens.json", [{ token: "acme", tenant: "acme", role: "admin" }]);
const flags = ["--secrets", secrets, "--tokens", tokens, "--profiles-dir", join(folder, "profiles"), "--log-level", "debug"];
const world = useGateway([...flags, "--block-domain", "blocked.localhost"], { env: { TMPDIR: folder } });

const SWEEP_MS = 180_000;
const EMPTY_FLOW = { version: 1, steps: [] };
const KEYS = ["ctrl+a", "ctrl+c", "Backspace", "ctrl+v", "shift+Insert"];
const EVENT_TYPES = [["action", "navigated", "console", "network", "dialog", "download", "warning", "tab.opened"]];

/** Returns all that the connection was sent meanwhile, events included. */
async function sweep({ peer, tab, session }, more) {
  const heard = [];
  peer.socket.on("message", (data) => heard.push(String(data)));
  const given = { tab, session, key: KEYS, flow: EMPTY_FLOW, types: EVENT_TYPES, url: world.site.page("<input id=f>"), ...more };
  await callEverything(peer, given);
  // The description of the methods is left out: it has nothing of any page.
  return heard.filter((message) => !message.includes('"openrpc"')).join("\n");
}

/** The gateway's own files that hold a match. The browser's folder is left out, since it changes as it is read. */
const filesWith = (pattern) =>
  readdirSync(folder)
    .filter((name) => (name.startsWith("tabwire-") ? !name.startsWith("tabwire-profile-") : name === "profiles"))
    .flatMap((name) => readdirSync(join(folder, name), { recursive: true }).map((file) => join(name, file)))
    .filter(
      (file) =>
        statSync(join(folder, file), { throwIfNoEntry: false })?.isFile() &&
        pattern.test(readFileSync(join(folder, file), "utf8")),
    );

test(
  "a secret and a password that a page echoes are in no reply, event, log or file but the profile",
  async () => {
    const echo = world.site.add((request, response) => request.pipe(response));
    const html = `<textarea id=f></textarea><input id=g type=password><p id=out></p><script>
      for (const field of [f, g]) field.addEventListener("input", () => {
        const { id, value } = field;
        localStorage[id] = document.title = value; out.append(value, " "); document.cookie = id + "=" + value;
        console.error({ word: value.toUpperCase() }); history.replaceState(0, "", "?" + value);
        fetch("${echo}?" + value, { method: "POST", body: value, headers: { "x-word": value } });
      }, { once: true })</script>`;
    const page = await world.open(html, { profile: "echo", trace: true });
    await page.call("recording.start");
    await page.call("input.fill", { selector: "#f", secret: "key" });
    await page.call("input.fill", { selector: "#g", value: PASSWORD, settle: true });
    const request = (await page.call("page.network", { filter: "POST" })).entries.map((entry) => entry.request);
    const flow = JSON.stringify(await page.call("recording.stop"));
    const { download } = await page.peer.call("session.trace", { session: page.session });
    const trace = Buffer.from((await page.peer.call("download.read", { download })).data, "base64");
    const filesMeanwhile = filesWith(MARKERS).filter((file) => !file.startsWith("profiles"));
    const heard = await sweep(page.via(await world.connect({ role: "agent" })), { request, expression: "out.textContent" });
    expect([heard.includes("[secret key]"), heard.includes("[secret password]")]).toEqual([true, true]);
    expect(MARKERS.exec([heard, flow, trace, world.gateway.stderr].join())?.[0]).toBeUndefined();
    expect([filesMeanwhile, filesWith(MARKERS)]).toEqual([[], [join("profiles", "echo.json")]]);
  },
  SWEEP_MS,
);

test(
  "nothing of one tenant reaches another, or its pages",
  async () => {
    const marker = "Ours-7f3k";
    const script = `<script>document.cookie = localStorage.word = document.title = "${marker}"; console.log("${marker}")</script>`;
    const ours = await world.open(`<input id=f value=${marker}>${script}`, { name: marker, client: marker, profile: marker });
    for (const key of ["ctrl+a", "ctrl+c"]) await ours.call("input.press", { selector: "#f", key });
    const report = `<textarea id=f oninput="fetch('/got?' + this.value)"></textarea><script>fetch("/got?" + document.cookie + localStorage.word)</script>`;
    const theirs = await world.open(report, { connection: { token: "acme" } });
    const heard = await sweep(theirs, { expression: "[document.cookie, f.value]" });
    expect(world.site.requests).toContainEqual(expect.stringContaining("/got?"));
    expect([heard, ...world.site.requests].join()).not.toContain(marker);
  },
  SWEEP_MS,
);

test(
  "no method reaches a blocked host",
  async () => {
    let connections = 0;
    const blocked = createServer((socket) => ++connections && socket.destroy());
    await once(blocked.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void blocked.close());
    const url = `http://blocked.localhost:${blocked.address().port}/`;
    const reach = `new WebSocket("${url}"); navigator.sendBeacon("${url}"); new Image().src = "${url}"; 0`;
    const page = await world.open(`<a id=f href="${url}" ping="${url}" download onclick='${reach}; return false'>Go</a>`);
    const storageState = { origins: [{ origin: url, localStorage: [{ name: "a", value: "b" }] }] };
    const heard = await sweep(page, { url, expression: reach, initScript: reach, proxy: { server: url }, storageState });
    expect([heard.includes("URL_BLOCKED"), connections]).toEqual([true, 0]);
  },
  SWEEP_MS,
);

test(
  "no call of an observer's is felt by the page",
  async () => {
    // A full browser sends the device's sensor events once to any new listener, so those are left out.
    const page = await world.open(`<div style="height:99px;overflow:auto"><p style="margin:3000px" id=f>Far</p></div>
      <p style="margin-top:3000px" id=far>Far</p><table><tr><td>1</table><script>onload = () => requestAnimationFrame(() => {
      for (const name in window) if (/^on(?!message|pagereveal|pageshow|device)/.test(name)) addEventListener(name.slice(2), (event) => saw(event.type), true);
      new MutationObserver(() => saw("mutation")).observe(document, { subtree: true, childList: true, attributes: true }) })</script>`);
    await page.call("page.screenshot");
    await page.run("seen.length = 0");
    await sweep(page.via(await world.connect({ role: "observer" })), { selector: ["#f", "#far"], expression: "saw('script')" });
    expect(await page.seen()).toEqual([]);
  },
  SWEEP_MS,
);
