import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { addShop, driversIn, playwrightOn } from "../support/drivers.js";
import { button, driver, eventually, failure, useGateway } from "../support/fixture.js";
import { runTabwire, TOKEN } from "../support/gateway.js";

const world = useGateway();
const join = (agent, more) => playwrightOn(world.gateway, agent, more);
const tabsOf = async ({ session }) => (await world.admin.call("tab.list", { session })).tabs;
const leave = async (agent, browser) => {
  await browser.close();
  await eventually(() => driversIn(world.admin, agent)).toEqual([]);
};
const ASKS = `<button onclick="saw(confirm('Sure?'))">Delete</button>`;

test("Playwright logs in, an agent carries on by refs, and Playwright checks the result", async () => {
  const shop = addShop(world.site);
  const agent = await world.open(undefined, { connection: { role: "agent" } });
  await agent.peer.call("events.subscribe", { session: agent.session });
  const { page } = await join(agent);
  await page.goto(shop.url);
  await page.getByLabel("User").fill("ada");
  await page.getByLabel("Password").fill("correct horse 7");
  await page.getByRole("button", { name: "Log in" }).click();
  await page.getByText("Hello ada").waitFor();

  await agent.call("input.fill", { ref: await agent.ref("Tea"), value: "Sencha" });
  await agent.call("input.click", { ref: await agent.ref("Order"), settle: true });

  expect(await page.getByRole("listitem").textContent()).toBe("Sencha for ada");
  expect(shop.orders).toEqual(["Sencha for ada"]);
  expect(agent.peer.events.filter(({ type }) => type === "navigated").map(({ data }) => data.url)).toContain(shop.url);
});

test("the context that a script makes is the session, whose tabs outlast it, and a second is refused", async () => {
  const agent = await world.open("<title>First</title>");
  await agent.run("document.cookie = 'agent=1'");
  const { browser } = await join(agent);
  const context = await browser.newContext({ locale: "nb-NO" });
  const page = await context.newPage();
  await page.goto(world.site.page(`<button onclick="document.cookie = 'driver=2'; window.open(location.href)">Go</button>`));
  const [popup] = await Promise.all([context.waitForEvent("page"), page.click("button")]);
  expect(await popup.evaluate("[document.cookie, navigator.language]")).toEqual(["agent=1; driver=2", "nb-NO"]);
  expect([context.pages().length, (await context.cookies()).length]).toEqual([2, 2]);
  await context.close();
  await expect(browser.newPage()).rejects.toThrow("join another session");
  await eventually(() => browser.contexts()[0].pages().length).toBe(3);
  await leave(agent, browser);
  expect([(await tabsOf(agent)).length, await agent.eval("document.cookie")]).toEqual([3, "agent=1; driver=2"]);
});

test("it sees its session's tabs and cookies, and not those of another", async () => {
  const [own, other] = [await world.open("<title>Own</title>"), await world.open("<title>Other</title>")];
  await own.run("document.cookie = 'own=1'");
  await other.run("document.cookie = 'other=1'");
  const { browser, context } = await join(own);
  await other.peer.call("tab.open", { session: other.session });
  await context.addCookies([{ name: "added", value: "2", url: world.site.origin }]);

  expect(browser.contexts()).toHaveLength(1);
  expect(await Promise.all(context.pages().map((page) => page.title()))).toEqual(["Own"]);
  expect((await context.cookies()).map(({ name }) => name).sort()).toEqual(["added", "own"]);
  expect(await own.eval("document.cookie")).toBe("own=1; added=2");
  await context.clearCookies();
  expect([await own.eval("document.cookie"), await other.eval("document.cookie")]).toEqual(["", "other=1"]);
});

test("its new page is a tab of the session, which stays when it closes the browser", async () => {
  const agent = await world.open("");
  const { browser, context } = await join(agent);
  const [kept, closed] = [await context.newPage(), await context.newPage()];
  await kept.goto(world.site.page(button("Go")));
  await closed.close();
  await context.close();
  await leave(agent, browser);

  const tabs = await tabsOf(agent);
  expect(tabs).toHaveLength(2);
  const page = driver(agent.peer, { tab: tabs[1].tab });
  await page.call("input.click", { ref: await page.ref("Go") });
  expect(await page.seen()).toEqual(["Go"]);
});

test("its scripts and routes are in place before an agent's tab, a popup or a frame of another site runs", async () => {
  const agent = await world.open("");
  const { context } = await join(agent);
  await context.addInitScript("window.marked = true");
  await context.route("**/mocked", (route) => route.fulfill({ contentType: "text/html", body: "<title>Mock</title>" }));
  const frame = world.site.crossPage(`<script>saw(window.marked)</script>${button("Inner")}`);
  const url = world.site.page(`<script>saw(window.marked)</script><iframe src=${frame}></iframe>
    <a href=/mocked target=_blank>Pop</a>`);
  const second = driver(agent.peer, await agent.peer.call("tab.open", { session: agent.session, url }));
  await eventually(second.seen).toEqual([true, true]);

  await context.pages()[1].frameLocator("iframe").getByRole("button").click();
  await eventually(second.seen).toEqual([true, true, "Inner"]);
  const [popup] = await Promise.all([context.waitForEvent("page"), second.call("input.click", { selector: "a" })]);
  await eventually(() => popup.title()).toBe("Mock");
});

test("refs and the picture of the live view go on working beside it", async () => {
  const agent = await world.open(`${button("Go")}<p id=note></p>`);
  const ref = await agent.ref("Go");
  await agent.call("events.subscribe", { session: agent.session, types: ["screencast"] });
  const { page } = await join(agent);
  await page.screenshot();
  await eventually(() => agent.peer.events.length).toBeGreaterThan(0);
  const before = agent.peer.events.at(-1).data.data;
  await page.evaluate("document.body.style.background = 'green'");

  await eventually(() => agent.peer.events.at(-1).data.data === before).toBe(false);
  await agent.call("input.click", { ref });
  expect(await page.evaluate("seen")).toEqual(["Go"]);
});

test("it connects under another's lease, changes nothing until that ends, and works then", async () => {
  const agent = await world.open(button("Go"), { client: "bot", colorScheme: "dark" });
  await agent.call("tab.lease");
  const { page, context } = await join(agent);
  const isDark = () => agent.eval("matchMedia('(prefers-color-scheme: dark)').matches");

  for (const attempt of [() => page.goto(world.site.page("")), () => page.mouse.click(20, 20), () => context.clearCookies()])
    await expect(attempt()).rejects.toThrow('leased by "bot"');
  await expect(page.getByRole("button").click({ timeout: 300 })).rejects.toThrow();
  expect([await agent.seen(), await isDark()]).toEqual([[], true]);

  await agent.call("tab.release");
  await page.getByRole("button").click();
  expect([await agent.seen(), await isDark()]).toEqual([["Go"], false]);
});

test("under another's lease its script is refused, and its first in a document waits", async () => {
  const agent = await world.open("", { client: "bot" });
  const { page } = await join(agent);
  await agent.call("tab.lease");
  const first = page.evaluate("saw('first')");
  await expect(page.keyboard.press("a")).rejects.toThrow('leased by "bot"');
  expect(await agent.seen()).toEqual([]);
  await agent.call("tab.release");
  await first;

  await agent.call("tab.lease");
  await expect(page.evaluate("saw('second')")).rejects.toThrow('leased by "bot"');
  expect(await agent.seen()).toEqual(["first"]);
});

test("under the name of a lease's holder, it may act", async () => {
  const agent = await world.open(button("Go"), { client: "bot" });
  await agent.call("tab.lease");
  await (await join(agent, { client: "bot" })).page.getByRole("button").click();
  expect(await agent.seen()).toEqual(["Go"]);
});

test("it leaves an agent's dialog alone, also when it goes", async () => {
  const agent = await world.open(ASKS);
  const { browser, page, context } = await join(agent);
  await page.getByRole("button").waitFor();
  const { effects } = await agent.call("input.click", { selector: "button" });
  expect(effects.dialog.message).toBe("Sure?");
  // Time for a dismissal, had it been told.
  await context.cookies();
  await leave(agent, browser);

  await agent.call("dialog.answer", { accept: true });
  expect(await agent.seen()).toEqual([true]);
});

test("it answers the dialogs of its own clicks and scripts", async () => {
  const agent = await world.open(ASKS);
  const { page } = await join(agent);
  expect(await page.evaluate("confirm('Now?')")).toBe(false);
  page.once("dialog", (dialog) => dialog.accept());
  await page.getByRole("button").click();
  expect(await agent.seen()).toEqual([true]);
});

test("a download is both the session's and its own, and downloads work after it has gone", async () => {
  const file = world.site.add((_, response) =>
    response.writeHead(200, { "content-disposition": "attachment; filename=tea.txt" }).end("Sencha"),
  );
  const agent = await world.open(`<a href=${file}>Get</a>`);
  await agent.peer.call("events.subscribe", { session: agent.session, types: ["download"] });
  const read = async (download) => atob((await agent.peer.call("download.read", { download })).data);
  const { browser, page } = await join(agent);
  const [download] = await Promise.all([page.waitForEvent("download"), page.getByRole("link").click()]);
  expect([download.suggestedFilename(), readFileSync(await download.path(), "utf8")]).toEqual(["tea.txt", "Sencha"]);
  await leave(agent, browser);

  expect(await read(agent.peer.events[0].data.download)).toBe("Sencha");
  const { effects } = await agent.call("input.click", { selector: "a", settle: true });
  expect(await read(effects.download.download)).toBe("Sencha");
});

const STATE = `(async () => [innerWidth, devicePixelRatio, navigator.maxTouchPoints > 0, document.hasFocus(), navigator.language,
  matchMedia("(prefers-color-scheme: dark)").matches, Intl.DateTimeFormat().resolvedOptions().timeZone, navigator.onLine,
  (await navigator.permissions.query({ name: "geolocation" })).state, (await fetch(location.href)).status].join())()`;
const SETTINGS = {
  viewport: { width: 700, height: 500, scale: 2, touch: true },
  colorScheme: "dark",
  locale: "de-DE",
  timezoneId: "Asia/Tokyo",
  permissions: ["geolocation"],
};
const AS_SET = "700,2,true,true,de-DE,true,Asia/Tokyo,true,granted,200";

test("the session's own emulation, permissions and network come back when it goes, and another's are never touched", async () => {
  const [agent, other] = [await world.open("", SETTINGS), await world.open("", SETTINGS)];
  const { browser, context, page } = await join(agent);
  await page.setViewportSize({ width: 400, height: 300 });
  await context.grantPermissions(["notifications"]);
  await context.route("**/*", () => {});
  await context.setOffline(true);
  expect(await agent.eval("innerWidth")).toBe(400);
  await leave(agent, browser);

  await eventually(() => agent.eval(STATE).catch(String)).toBe(AS_SET);
  expect(await other.eval(STATE)).toBe(AS_SET);
});

test("a page hears nothing of a driver that only comes and goes", async () => {
  const agent = await world.open(`<input autofocus onblur="saw('blur')">`, SETTINGS);
  await agent.eval("new Promise((done) => requestAnimationFrame(() => done(addEventListener('resize', () => saw('resize')))))");
  await leave(agent, (await join(agent)).browser);

  await eventually(() => agent.eval(STATE)).toBe(AS_SET);
  expect(await agent.eval("new Promise((done) => requestAnimationFrame(() => done(seen)))")).toEqual([]);
});

test("a drag and a key that it leaves behind are let go", async () => {
  const agent = await world.open(`<body onkeyup="saw(event.key)">${button("Go")}
    <div draggable=true ondragstart="saw('start')" ondragend="saw('end')" style="height: 200px">Card</div>`);
  const { browser, page } = await join(agent);
  await page.keyboard.down("Shift");
  await page.getByText("Card").hover();
  await page.mouse.down();
  await page.mouse.move(300, 180, { steps: 3 });
  await eventually(agent.seen).toEqual(["start"]);
  await leave(agent, browser);

  await agent.call("input.click", { selector: "button" });
  expect(await agent.seen()).toEqual(["start", "end", "Shift", "Go"]);
});

test("its picture of a whole page leaves the viewport as it was", async () => {
  const agent = await world.open("<div style='height: 2000px'></div>", SETTINGS);
  await (await join(agent)).page.screenshot({ fullPage: true });
  await eventually(() => agent.eval("[innerWidth, innerHeight, devicePixelRatio]")).toEqual([700, 500, 2]);
});

test("the command names the tab that it worked in, where the first one is still blank", async () => {
  const opened = await world.admin.call("session.open");
  const page = await (await join(opened)).browser.newPage();
  await page.goto(world.site.page("Done"));
  const env = { TABWIRE_URL: world.gateway.url, TABWIRE_TOKEN: TOKEN };
  const { stderr } = await runTabwire(["snapshot", "--session", opened.session], { env });
  expect(stderr).toContain(`--tab to work in another:\n${(await tabsOf(opened))[1].tab}`);
});

test("its viewport outlasts the pictures that others take", async () => {
  const agent = await world.open("<div style='height: 2000px'></div>", SETTINGS);
  const [{ page }, other] = [await join(agent), await join(agent)];
  await page.setViewportSize({ width: 400, height: 300 });
  expect(await agent.call("page.screenshot")).toMatchObject({ width: 400, height: 300 });
  expect(await page.evaluate("innerWidth")).toBe(400);
  await other.page.screenshot({ fullPage: true });
  expect(await page.evaluate("innerWidth")).toBe(400);
});

test("its paste key gives what its own session copied, and never another's text", async () => {
  const [agent, other] = [await world.open("<input autofocus>"), await world.open("<input>")];
  await agent.peer.call("clipboard.write", { session: agent.session, text: "ours" });
  await other.call("input.paste", { selector: "input", text: "theirs" });
  const { page } = await join(agent);
  await page.getByRole("textbox").press("Control+V");
  await page.getByRole("textbox").press("Shift+Insert");
  expect(await page.getByRole("textbox").inputValue()).toBe("oursours");
});

test("a password that it types is kept from an agent, and one that an agent types from it", async () => {
  const agent = await world.open("<input type=password id=a><input type=password id=b>", { connection: { role: "agent" } });
  const { page } = await join(agent);
  await page.locator("#a").fill("drivers-own-1");
  await agent.call("input.fill", { selector: "#b", value: "agents-own-2" });
  const both = "[a.value, b.value]";
  expect(await page.evaluate(both)).toEqual(["drivers-own-1", "[secret password]"]);
  expect(await agent.eval(both)).toEqual(["[secret password]", "agents-own-2"]);
});

test("it is disconnected when the session closes", async () => {
  const agent = await world.open("");
  const { browser } = await join(agent);
  await agent.peer.call("session.close", { session: agent.session });
  await eventually(() => browser.isConnected()).toBe(false);
  expect((await failure(join(agent))).message).toContain("There is no session");
});
