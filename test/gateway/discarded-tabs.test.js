// Only a full browser discards tabs, in one of two ways: it replaces the tab's contents, or empties them in place.
import { once } from "node:events";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import WebSocket from "ws";
import { browserPath, startBrowser } from "../support/browser.js";
import { button, driver, eventually, failure } from "../support/fixture.js";
import { scratchGateway } from "../support/scratch.js";
import { startSite } from "../support/site.js";

const WAYS = ["--disable-features=WebContentsDiscard", "--enable-features=WebContentsDiscard"];

/** Bare CDP, since a driver would wake the tabs that it attaches to. */
async function connectTo(url) {
  const [socket, waiting] = [new WebSocket(url), []];
  socket.on("message", (data) => {
    const { id, result } = JSON.parse(data);
    waiting[id - 1]?.(result);
  });
  await once(socket, "open");
  const send = (method, params, sessionId) =>
    new Promise((done) => socket.send(JSON.stringify({ id: waiting.push(done), method, params, sessionId })));
  return { send };
}

describe.skipIf(/headless.shell/.test(browserPath())).each(WAYS)("with %s", (flag) => {
  let browser;
  let site;
  /** Runs a script in the user's foreground tab, on chrome://discards. */
  let front;
  let root;
  beforeAll(async () => {
    [browser, site] = await Promise.all([startBrowser([flag], {}, { headed: !!process.env.TEST_HEADED }), startSite()]);
    root = await connectTo(browser.url);
    const { targetId } = await root.send("Target.createTarget", { url: "chrome://chrome-urls" });
    const { sessionId } = await root.send("Target.attachToTarget", { targetId, flatten: true });
    front = async (expression) =>
      (await root.send("Runtime.evaluate", { expression, awaitPromise: true }, sessionId))?.result.value;
    const enabler = 'document.querySelector("chrome-urls-app")?.shadowRoot?.querySelector("cr-button")';
    await vi.waitUntil(() => front(`!!${enabler}`), 20_000);
    await front(`${enabler}.click()`);
    await vi.waitUntil(() => front(`${enabler}.textContent.includes("Disable")`), 20_000);
    await root.send("Page.navigate", { url: "chrome://discards" }, sessionId);
    await vi.waitUntil(() => front('document.title === "Discards"'), 20_000);
  });
  afterAll(async () => {
    site.close();
    await browser.stop();
  });

  const DISCARD = `async (url) => {
    const provider = (await import("chrome://discards/discards.mojom-webui.js")).DetailsProvider.getRemote();
    const { infos } = await provider.getTabDiscardsInfo();
    await provider.discardById(infos.find(({ tabUrl }) => tabUrl === url).id, 0);
  }`;
  const discard = (url) => front(`(${DISCARD})("${url}")`);
  const loadsOf = (url) => site.requests.filter((each) => each.endsWith(new URL(url).pathname)).length;

  /** Opens `start` behind the user's tab, and waits for it to show `url`. */
  async function usersTab(url, start = url) {
    await root.send("Target.createTarget", { url: start, background: true });
    await eventually(async () => (await browser.pages()).find((page) => page.url === url)?.title).toBe("Shop");
    return url;
  }
  const shop = () => usersTab(site.page(`<title>Shop</title>${button("Pay")}`));

  async function attached() {
    const gateway = await scratchGateway(["--cdp", browser.url]);
    const peer = await gateway.connect();
    const { session } = await peer.call("session.open", { attach: true });
    const listed = async (url) => (await peer.call("tab.list", { session })).tabs.find((tab) => tab.url === url);
    const pageOf = async (url, facts) => {
      await eventually(() => listed(url)).toMatchObject(facts);
      return driver(peer, { session, tab: (await listed(url)).tab });
    };
    return { gateway, pageOf };
  }

  test("a read loads that tab alone, behind the user's, and says so once", async () => {
    const [wanted, other] = [await shop(), await shop()];
    for (const url of [wanted, other]) await discard(url);
    const { gateway, pageOf } = await attached();
    const page = await pageOf(wanted, { discarded: true, title: "Shop" });
    expect((await failure(page.via(await gateway.connect({ role: "observer" })).text())).kind).toBe("FORBIDDEN");
    expect(await page.call("page.snapshot")).toMatchObject({ reloaded: true, url: wanted, text: expect.stringContaining("Pay") });
    expect(await page.call("page.snapshot")).not.toHaveProperty("reloaded");
    await page.call("input.click", { ref: await page.ref("Pay") });
    const { targetInfos } = await root.send("Target.getTargets", { filter: [{ type: "tab" }] });
    const active = targetInfos.filter(({ embedderData }) => embedderData?.tabActive).map(({ title }) => title);
    expect([await page.seen(), loadsOf(wanted), loadsOf(other), active]).toEqual([["Pay"], 2, 1, ["Discards"]]);
  });

  test("an action on a tab that was discarded meanwhile does nothing, and its old ref is stale", async () => {
    const url = await shop();
    const { pageOf } = await attached();
    const ref = await (await pageOf(url, { title: "Shop" })).ref("Pay");
    await discard(url);
    const page = await pageOf(url, { discarded: true });
    const first = await failure(page.call("input.click", { selector: "button" }));
    expect(first).toMatchObject({ kind: "STALE_REF", inputSent: "no", message: expect.stringContaining("discarded") });
    expect([(await failure(page.call("input.click", { ref }))).kind, await page.seen()]).toEqual(["STALE_REF", []]);
  });

  test("a form is not posted again, and a navigation does not load the old page first", async () => {
    let posts = 0;
    const receipt = site.page(({ method }, response) => {
      if (method === "POST") posts++;
      response.writeHead(200, { "content-type": "text/html", "cache-control": "no-store" }).end("<title>Shop</title>Paid");
    });
    await usersTab(receipt, site.page(`<form method=post action=${receipt}></form><script>document.forms[0].submit()</script>`));
    const left = await shop();
    for (const url of [receipt, left]) await discard(url);
    const { pageOf } = await attached();
    expect(await (await pageOf(receipt, { discarded: true })).call("page.snapshot")).toMatchObject({ reloaded: true });
    const page = await pageOf(left, { discarded: true });
    await page.go(site.page(button("Elsewhere")));
    await page.call("input.click", { selector: "button" });
    expect([posts, await page.seen(), loadsOf(left)]).toEqual([1, ["Elsewhere"], 1]);
  });
});
