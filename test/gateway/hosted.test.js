// Browsers that someone else runs: a hosted service, the user's own Chrome and a Compose service.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { startBrowser } from "../support/browser.js";
import { driver } from "../support/fixture.js";
import { runTabwire } from "../support/gateway.js";
import { startCdpProxy } from "../support/proxies.js";
import { scratchFolder, scratchGateway } from "../support/scratch.js";
import { startSite } from "../support/site.js";

let browser;
let site;
beforeAll(async () => {
  [browser, site] = await Promise.all([startBrowser(), startSite()]);
});
afterAll(async () => {
  site.close();
  await browser.stop();
});

async function service(traits) {
  const proxy = await startCdpProxy(browser.url);
  onTestFinished(proxy.close);
  return Object.assign(proxy, traits);
}

async function pageOn(...args) {
  const gateway = await scratchGateway(args);
  const peer = await gateway.connect();
  return Object.assign(driver(peer, await peer.call("session.open")), { gateway });
}

const refusalOf = async (...args) => (await runTabwire(["serve", "--port", "0", "--token", "t", ...args])).stderr;

test("the service gets its headers, and its URL whole with its commas", async () => {
  const asked = [];
  const { url } = await service({ admit: (request) => void asked.push([request.url, request.headers["x-api-key"]]) });
  await pageOn("--cdp", `${url}/?token=k&args=a,b,1280`, "--cdp-header", "X-Api-Key: s3, cret");
  expect(asked).toEqual([["/?token=k&args=a,b,1280", "s3, cret"]]);
});

test.each(["ws://user:s3cret@HOST/", "ws://HOST/s3cret?token=s3cret", "http://HOST/?token=s3cret", "ws://[HOST?token=s3cret"])(
  "no error prints the key in %s",
  async (address) => {
    const { url } = await service({ admit: () => [401] });
    const message = await refusalOf("--cdp", address.replace("HOST", new URL(url).host));
    expect(message).toContain("--cdp");
    expect(message).not.toContain("s3cret");
  },
);

test("a service that is slow to start gets the time that is set", async () => {
  const { url } = await service({ admit: () => sleep(1000) });
  expect(await refusalOf("--cdp", url, "--connect-timeout-ms", "200")).toContain("--connect-timeout-ms");
  expect(await (await pageOn("--cdp", url)).eval("1")).toBe(1);
});

test("Retry-After is waited out", async () => {
  const times = [];
  const { url } = await service({ admit: () => times.push(Date.now()) === 1 && [429, { "retry-after": "2" }] });
  await pageOn("--cdp", url);
  expect(times).toHaveLength(2);
  expect(times[1] - times[0]).toBeGreaterThanOrEqual(1990);
});

test("a service that hangs up on an idle gateway is not dialled until a call needs it", async () => {
  const proxy = await service();
  const gateway = await scratchGateway(["--cdp", proxy.url]);
  proxy.cut();
  await sleep(1000);
  expect([proxy.connections, (await fetch(`${gateway.http}/healthz`)).status]).toEqual([1, 200]);
  await (await gateway.connect()).call("session.open");
  expect(proxy.connections).toBe(2);
});

test("a picture that arrives slowly is no lost browser", async () => {
  const proxy = await service();
  const page = await pageOn("--cdp", proxy.url, "--heartbeat-ms", "1000");
  let line = Promise.resolve();
  proxy.withhold = (message, { near }) => {
    const text = JSON.stringify(message);
    line = line.then(async () => {
      for (let sent = 0; message.result?.data && sent < 30; sent++) await sleep(100, near.send(" ", { fin: false }));
      near.send(text);
    });
    return true;
  };
  expect((await page.call("page.screenshot")).width).toBe(1280);
  expect(proxy.connections).toBe(1);
});

test("a browser is reached by a host name, which Chromium itself refuses", async () => {
  // Chromium lets "localhost" through, which is the one name that leads to loopback everywhere. So the service refuses it.
  const { url } = await service({ admit: ({ headers }) => /^[a-z]/.test(headers.host) && [500] });
  expect(await (await pageOn("--cdp", url.replace("127.0.0.1", "localhost"))).eval("1")).toBe(1);
});

test.each([
  ["allows", undefined, undefined],
  ["denies", [403], "press Allow"],
])("--user-browser waits for the person, who %s it", async (_, refusal, message) => {
  const { url } = await service({ admit: () => sleep(1500, refusal) });
  const folder = scratchFolder();
  writeFileSync(join(folder, "DevToolsActivePort"), `${new URL(url).port}\n/devtools/browser/id`);
  const args = ["--user-browser", folder, "--connect-timeout-ms", "200"];
  if (message) expect(await refusalOf(...args)).toContain("did not allow");
  else expect((await pageOn(...args)).gateway.stderr).toContain("Waiting for you to press Allow");
});

test("--user-browser says how to switch debugging on", async () => {
  expect(await refusalOf("--user-browser", scratchFolder())).toContain("chrome://inspect");
});

const claiming = (version) => ({
  withhold(message, { near }) {
    if (!message.result?.userAgent) return false;
    near.send(JSON.stringify({ ...message, result: { ...message.result, ...version } }));
    return true;
  },
});

test("a browser that is too old gets a warning", async () => {
  const { gateway } = await pageOn("--cdp", (await service(claiming({ product: "Chrome/119.0.6045.105" }))).url);
  expect(gateway.stderr).toMatch(/Chrome\/119.*needs 140/);
});

test("a browser on macOS gets Meta for ControlOrMeta, and the editing commands that its keys stand for", async () => {
  const proxy = await service(claiming({ userAgent: "Mozilla/5.0 (Macintosh)" }));
  const page = await pageOn("--cdp", proxy.url);
  await page.go(site.page("<input id=f onkeydown='event.key.length > 1 || saw(event.metaKey)'>"));
  await page.call("input.fill", { selector: "#f", value: "one" });
  await page.call("input.press", { key: "ControlOrMeta+z" });
  await page.call("input.press", { key: "ControlOrMeta+Shift+z" });
  await page.call("input.press", { key: "Meta+ArrowLeft" });
  expect(await page.eval("[seen, f.value, f.selectionStart]")).toEqual([[true, true], "one", 0]);
});
