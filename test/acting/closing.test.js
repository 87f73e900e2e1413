// A tab that closes while its action settles, in a browser that is slow to say so.
import { afterAll, beforeAll, expect, test } from "vitest";
import { startBrowser } from "../support/browser.js";
import { button, useGateway } from "../support/fixture.js";
import { startCdpProxy } from "../support/proxies.js";

let browser;
let proxy;
afterAll(async () => {
  proxy.close();
  await browser.stop();
});
beforeAll(async () => {
  browser = await startBrowser();
  proxy = await startCdpProxy(browser.url);
});
const world = useGateway(() => ["--cdp", proxy.url]);

test("a click succeeds where its tab closes during the last look at the page", async () => {
  const page = await world.open(button("Save"));
  const { id: targetId } = (await browser.pages()).find(({ url }) => url.startsWith(world.site.origin));
  let closing;
  proxy.intercept = ({ sessionId, params }) => {
    if (closing || !JSON.stringify(params?.arguments ?? []).includes("findings")) return;
    closing = sessionId;
    proxy.sendToBrowser({ method: "Target.closeTarget", params: { targetId } });
  };
  proxy.withhold = (message, { near }) => {
    if (message.method === "Target.targetDestroyed") return setTimeout(() => near.send(JSON.stringify(message)), 100);
    return closing && message.sessionId === closing;
  };
  expect((await page.call("input.click", { selector: "button", settle: true })).effects).toEqual({ closed: true });
});

test("a settled click that empties the document says what went", async () => {
  const page = await world.open("<button onclick='document.open()'>Clear</button>");
  expect((await page.call("input.click", { selector: "button", settle: true })).changes).toContain("Clear");
});
