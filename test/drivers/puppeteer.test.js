import { afterAll, describe, expect, test } from "vitest";
import { startBrowser } from "../support/browser.js";
import { addShop, cdpUrl, driversIn, playwrightOn, puppeteerOn, refusalOf } from "../support/drivers.js";
import { button, driver, eventually, useGateway } from "../support/fixture.js";
import { scratchGateway } from "../support/scratch.js";

function scenarios(world) {
  const tabsOf = async ({ session }) => (await world.admin.call("tab.list", { session })).tabs;

  test("Puppeteer logs in, an agent carries on by refs, and Playwright checks the result", async () => {
    const shop = addShop(world.site);
    const agent = await world.open();
    const { page } = await puppeteerOn(world.gateway, agent);
    const checker = await playwrightOn(world.gateway, agent);
    await page.goto(shop.url);
    await page.type("[name=user]", "ada");
    await page.type("[name=password]", "correct horse 7");
    await Promise.all([page.waitForNavigation(), page.click("button")]);

    await agent.call("input.fill", { ref: await agent.ref("Tea"), value: "Sencha" });
    await agent.call("input.click", { ref: await agent.ref("Order"), settle: true });

    expect(await checker.page.getByRole("listitem").textContent()).toBe("Sencha for ada");
    expect(await page.$eval("li", (item) => item.textContent)).toBe("Sencha for ada");
  });

  test("it sees its session alone, as the default context", async () => {
    const [own, other] = [await world.open("<title>Own</title>"), await world.open("<title>Other</title>")];
    await own.run("document.cookie = 'own=1'");
    await other.run("document.cookie = 'other=1'");
    const { browser } = await puppeteerOn(world.gateway, own);

    expect(browser.browserContexts()).toEqual([browser.defaultBrowserContext()]);
    expect(await Promise.all((await browser.pages()).map((page) => page.title()))).toEqual(["Own"]);
    expect((await browser.cookies()).map(({ name }) => name)).toEqual(["own"]);
    const { targetInfos } = await (await browser.target().createCDPSession()).send("Target.getTargets");
    expect(targetInfos.map(({ title }) => title)).toEqual(["Own"]);
  });

  test("its new pages are tabs of the session, and closing the browser ends nothing", async () => {
    const agent = await world.open(button("Stay"));
    const { browser } = await puppeteerOn(world.gateway, agent);
    const context = await browser.createBrowserContext();
    await (await context.newPage()).goto(world.site.page(button("Go")));
    await (await browser.newPage()).close();
    await context.close();
    await browser.close();
    await eventually(() => driversIn(world.admin, agent)).toEqual([]);

    const tabs = await tabsOf(agent);
    expect(tabs).toHaveLength(2);
    const second = driver(agent.peer, { tab: tabs[1].tab });
    await second.call("input.click", { ref: await second.ref("Go") });
    expect(await second.seen()).toEqual(["Go"]);
    await eventually(() => agent.eval("innerWidth")).toBe(1280);
  });
}

describe("in a launched browser", () => {
  const world = useGateway();
  scenarios(world);

  test("it connects under another's lease, changes nothing until that ends, and works then", async () => {
    const agent = await world.open(button("Go"), { client: "bot" });
    await agent.call("tab.lease");
    const { page } = await puppeteerOn(world.gateway, agent);
    for (const attempt of [() => page.evaluate(() => saw("script")), () => page.keyboard.press("a"), () => page.close()])
      await expect(attempt()).rejects.toThrow('leased by "bot"');
    expect(await agent.eval("[innerWidth, seen]")).toEqual([1280, []]);

    await agent.call("tab.release");
    await page.click("button");
    expect(await agent.eval("[innerWidth, seen]")).toEqual([800, ["Go"]]);
  });

  test("it reaches a page's worker", async () => {
    const agent = await world.open();
    const { page } = await puppeteerOn(world.gateway, agent);
    const started = new Promise((done) => page.once("workercreated", done));
    await agent.go(world.site.page(`<script>new Worker(URL.createObjectURL(new Blob(["self.answer = 42"])))</script>`));
    const worker = await started;
    await eventually(() => worker.evaluate("self.answer")).toBe(42);
  });
});

describe("with --cdp", () => {
  let browser;
  const world = useGateway(async () => {
    browser = await startBrowser();
    return ["--cdp", browser.url];
  });
  afterAll(() => browser.stop());
  scenarios(world);

  test("on the user's own tabs under a URL policy, it is refused", async () => {
    const gateway = await scratchGateway(["--cdp", browser.url, "--allow-domain", "127.0.0.1"]);
    const { session } = await (await gateway.connect()).call("session.open", { attach: true });
    expect(await refusalOf(cdpUrl(gateway, session))).toEqual({ status: 403, text: expect.stringContaining("URL policy") });
  });

  test("on the user's own tabs, it sees those and no session's", async () => {
    await world.open("<title>Other</title>");
    const own = await world.open("<title>Users</title>", { attach: true });
    const { context } = await playwrightOn(world.gateway, own);
    await context.newPage();
    expect(await Promise.all(context.pages().map((page) => page.title()))).toEqual(["Users", ""]);
    expect((await world.admin.call("tab.list", { session: own.session })).tabs).toHaveLength(2);
  });
});
