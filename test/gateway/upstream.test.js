import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { startBrowser } from "../support/browser.js";
import { button, driver, eventually, failure } from "../support/fixture.js";
import { startCdpProxy } from "../support/proxies.js";
import { scratchGateway } from "../support/scratch.js";
import { startSite } from "../support/site.js";

let browser;
let site;
beforeAll(async () => {
  [browser, site] = await Promise.all([startBrowser(["--site-per-process"]), startSite()]);
});
afterAll(async () => {
  site.close();
  await browser.stop();
});

async function gatewayOn(...args) {
  const gateway = await scratchGateway(args);
  return { gateway, peer: await gateway.connect() };
}

async function behindProxy({ intercept, args = [], session, html = button("Save") } = {}) {
  const proxy = await startCdpProxy(browser.url);
  proxy.intercept = intercept;
  onTestFinished(proxy.close);
  const { peer } = await gatewayOn("--cdp", proxy.url, ...args);
  const page = driver(peer, await peer.call("session.open", session));
  await peer.call("events.subscribe", { session: page.session });
  await page.go(site.page(html));
  return {
    proxy,
    page,
    types: () => peer.events.map(({ type }) => type),
    click: () => page.call("input.click", { x: 20, y: 20 }),
  };
}

test.each([(port) => `${port}`, (port) => `localhost:${port}`, (port) => ` http://127.0.0.1:${port}/ `])(
  "--cdp takes %s",
  async (address) => {
    const { peer } = await gatewayOn("--cdp", address(browser.port));
    expect((await peer.call("gateway.status")).upstreams).toMatchObject([
      { connected: true, product: expect.stringContaining("Chrome") },
    ]);
  },
);

test("attach drives the user's own tabs, and leaves them open", async () => {
  const url = site.page(`<title>Mine</title>${button("Save")}`);
  await fetch(`http://127.0.0.1:${browser.port}/json/new?${url}`, { method: "PUT" });
  await eventually(async () => (await browser.pages()).map(({ title }) => title)).toContain("Mine");
  const { gateway, peer } = await gatewayOn("--cdp", browser.url);
  const isolated = await peer.call("session.open");
  const { session } = await peer.call("session.open", { attach: true });
  const { tabs } = await peer.call("tab.list", { session });
  expect(tabs.map(({ tab }) => tab)).not.toContain(isolated.tab);
  const page = driver(peer, { session, tab: tabs.find(({ title }) => title === "Mine").tab });
  await page.call("input.click", { ref: await page.ref("Save") });
  await page.call("input.click", { x: 20, y: 20 });
  expect(await page.seen()).toEqual(["Save", "Save"]);
  expect((await page.call("page.screenshot")).width).toBeGreaterThan(100);
  await peer.call("session.close", { session });
  await peer.call("session.open", { attach: true });
  await gateway.stop();
  expect((await browser.pages()).map((each) => each.url).sort()).toEqual(["about:blank", url]);
});

test("a stale CDP session is attached again, and the click happens once", async () => {
  const { proxy, page, click } = await behindProxy();
  expect((await click()).dispatch).toBe("live");
  const { sessionId } = proxy.commands.findLast(({ method }) => method === "Input.dispatchMouseEvent");
  proxy.intercept = (command) => command.sessionId === sessionId && { code: -32001, message: "Session with given id not found." };
  expect((await click()).dispatch).toBe("reattached");
  expect((await click()).dispatch).toBe("live");
  expect(await page.seen()).toHaveLength(3);
});

test("a session that the browser detached is attached again", async () => {
  const { proxy, page, click } = await behindProxy();
  const { sessionId } = proxy.commands.findLast(({ method }) => method === "Page.navigate");
  proxy.commands.length = 0;
  proxy.sendToBrowser({ method: "Target.detachFromTarget", params: { sessionId } });
  await eventually(() => proxy.commands.map(({ method }) => method)).toContain("Page.enable");
  expect((await click()).dispatch).toBe("reattached");
  expect(await page.seen()).toEqual(["Save"]);
});

test("a cut socket fails pending calls, then keeps the tab, its state and its refs", async () => {
  const { proxy, page, types } = await behindProxy({
    html: `${button("Save")}<iframe src="${site.crossPage(button("Pay"))}"></iframe>`,
  });
  const [save, pay] = [await page.ref("Save"), await page.ref("Pay")];
  const pending = failure(page.eval("saw('before'); new Promise(() => {})"));
  await eventually(() => proxy.commands.map(({ params }) => params?.expression).join()).toContain("before");
  await new Promise((done) => setTimeout(done, 100));
  proxy.cut();
  expect((await pending).kind).toBe("BROWSER_LOST");
  expect(await page.call("input.click", { ref: save })).toMatchObject({ dispatch: "reconnected", matchLevel: "exact" });
  await page.call("input.click", { ref: pay });
  await eventually(page.seen).toEqual(["before", "Save", "Pay"]);
  expect(types().filter((type) => type.startsWith("browser."))).toEqual(["browser.lost", "browser.restored"]);
});

test("input that may have arrived is not sent again", async () => {
  const { proxy, page, click } = await behindProxy();
  await click();
  proxy.intercept = ({ params }, link) => {
    if (params?.type !== "mouseReleased") return;
    link.far.removeAllListeners("message");
    setTimeout(proxy.cut, 300);
  };
  expect(await failure(click())).toMatchObject({ kind: "BROWSER_LOST", inputSent: "maybe" });
  expect(await page.seen()).toEqual(["Save", "Save"]);
});

test("a session that is closed while the socket is down is closed once it is back", async () => {
  const { proxy, page } = await behindProxy();
  const url = await page.eval("location.href");
  const isOpen = async () => (await browser.pages()).some((each) => each.url === url);
  proxy.intercept = (_, link) => link.near.terminate();
  expect((await failure(page.eval("1"))).kind).toBe("BROWSER_LOST");
  await page.peer.call("session.close", { session: page.session });
  expect(await isOpen()).toBe(true);
  proxy.intercept = undefined;
  await eventually(isOpen).toBe(false);
});

test("a socket that goes silent is found and replaced", async () => {
  const { proxy, page, click } = await behindProxy({ args: ["--heartbeat-ms", "1500"] });
  proxy.goSilent();
  expect((await failure(page.eval("1"))).kind).toBe("BROWSER_LOST");
  await click();
  expect(await page.seen()).toEqual(["Save"]);
});

test("a press that the browser rejects fails the click", async () => {
  const { click } = await behindProxy({
    intercept: ({ params }) => params?.type === "mousePressed" && { code: -32000, message: "No" },
  });
  expect((await failure(click())).kind).toBe("CDP_ERROR");
});

test("a light browser still navigates and takes point clicks", async () => {
  const known =
    /^(Target\.(createTarget|attachToTarget|closeTarget)|Page\.(enable|navigate)|Runtime\.evaluate|Input\.dispatchMouseEvent)$/;
  const { page, click } = await behindProxy({
    intercept: ({ method }) => !known.test(method) && { code: -32601, message: "not found" },
  });
  await click();
  expect(await page.seen()).toEqual(["Save"]);
  for (const method of ["page.snapshot", "page.screenshot", "page.pdf"])
    expect((await failure(page.call(method))).kind).toBe("UNSUPPORTED");
});

test("clients share one connection, and costly domains are on only while needed", async () => {
  const { proxy, page, click } = await behindProxy({ session: { recordNetwork: false } });
  const sent = (pattern) => proxy.commands.map(({ method }) => method).filter((method) => pattern.test(method));
  await page.peer.call("session.open", { recordNetwork: false });
  proxy.commands.length = 0;
  await click();
  await page.peer.call("events.subscribe", { session: page.session, tab: page.tab, types: ["network", "screencast"] });
  await page.peer.call("events.unsubscribe", { session: page.session });
  await eventually(() => sent(/^(Network|Fetch)\.|Screencast$/).sort()).toEqual([
    "Network.disable",
    "Network.enable",
    "Page.startScreencast",
    "Page.stopScreencast",
  ]);
  expect(proxy.connections).toBe(1);
});

test("sessions go to the least loaded live browser", async () => {
  const second = await startBrowser();
  onTestFinished(second.stop);
  const { peer } = await gatewayOn("--cdp", browser.url, "--cdp", second.url, "--cdp", "127.0.0.1:1");
  const loads = async () => (await peer.call("gateway.status")).upstreams.map(({ sessions, connected }) => connected && sessions);
  await Promise.all([1, 2, 3, 4].map(() => peer.call("session.open")));
  expect(await loads()).toEqual([2, 2, false]);
  await second.stop();
  await eventually(loads).toEqual([2, false, false]);
  await Promise.all([1, 2].map(() => peer.call("session.open")));
  expect(await loads()).toEqual([4, false, false]);
});

test("a tab that is attached under an open dialog says so, and works once that is closed", async () => {
  const url = site.page(
    "<title>Asking</title><p>Ready</p><script>if (!sessionStorage.asked) { sessionStorage.asked = 1; setTimeout(alert) }</script>",
  );
  const first = await gatewayOn("--cdp", browser.url);
  const opened = await first.peer.call("session.open", { attach: true });
  const asking = driver(first.peer, await first.peer.call("tab.open", { session: opened.session, url }));
  await eventually(async () => (await asking.text().catch((error) => error)).kind).toBe("DIALOG_OPEN");
  const { peer } = await gatewayOn("--cdp", browser.url);
  const { session } = await peer.call("session.open", { attach: true });
  const { tab } = (await peer.call("tab.list", { session })).tabs.find(({ title }) => title === "Asking");
  const page = driver(peer, { session, tab });
  expect(await failure(page.call("page.snapshot"))).toMatchObject({
    kind: "TIMEOUT",
    message: expect.stringContaining("dialog"),
    hint: expect.stringContaining("Ask the user"),
  });
  await asking.call("dialog.answer", { accept: true });
  expect(await page.text()).toBe("Ready");
  await page.call("tab.close");
});

test("a page that logs 95 million characters costs no other session its browser", async () => {
  const { peer } = await gatewayOn("--cdp", browser.url);
  const [loud, quiet] = [driver(peer, await peer.call("session.open")), driver(peer, await peer.call("session.open"))];
  await loud.run("console.log('x'.repeat(95e6))");
  expect([await loud.eval("1"), (await quiet.call("input.click", { x: 1, y: 1 })).dispatch]).toEqual([1, "live"]);
});

test("a drag whose start is lost with the socket is cancelled on the next one", async () => {
  const card = `<div id=card draggable=true ondragstart="saw('start')" ondragend="saw('end')">Card</div>`;
  const { proxy, page, click } = await behindProxy({ html: button("Save") + card });
  proxy.withhold = ({ method }, link) => {
    if (method !== "Input.dragIntercepted") return false;
    link.silent = true;
    proxy.cut();
    return true;
  };
  const dragging = page.call("input.drag", { from: { selector: "#card" }, to: { x: 300, y: 300 } });
  expect(await failure(dragging)).toMatchObject({ kind: "BROWSER_LOST" });
  await click();
  expect(await page.seen()).toEqual(["start", "end", "Save"]);
});

test("a drag that another mouse keeps from starting fails", async () => {
  const { proxy, page } = await behindProxy({ html: `<div id=card draggable=true ondragstart="saw('start')">Card</div>` });
  proxy.intercept = ({ method, params, sessionId }) => {
    if (method !== "Input.setInterceptDrags" || !params.enabled) return;
    proxy.sendToBrowser({ sessionId, method: "Input.dispatchMouseEvent", params: { type: "mouseMoved", x: 500, y: 400 } });
  };
  const error = await failure(page.call("input.drag", { from: { selector: "#card" }, to: { x: 300, y: 300 } }));
  expect([error.kind, error.message, await page.seen()]).toEqual(["CLICK_MISSED", expect.stringContaining("another mouse"), []]);
});
