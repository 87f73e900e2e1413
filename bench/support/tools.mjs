// Each tool behind the same few operations, all on one browser.
import { chromium } from "playwright-core";
import puppeteer from "puppeteer-core";
import { startGateway } from "../../test/support/gateway.js";

export const refIn = (text, name) => Number(new RegExp(`\\[(\\d+)\\] \\w+ "${name}"`).exec(text)[1]);

export async function tabwire(browser, runtime) {
  const gateway = await startGateway(["--cdp", browser.url], { runtime });
  const peer = await gateway.connect();
  const { tab } = await peer.call("session.open");
  const call = (method, params) => peer.call(method, { tab, ...params });
  const snapshot = async () => (await call("page.snapshot", { maxChars: 100_000_000, timeoutMs: 120_000 })).text;
  return {
    gateway,
    peer,
    call,
    snapshot,
    goto: (url) => call("page.navigate", { url, waitUntil: "load" }),
    evaluate: async (expression) => (await call("page.evaluate", { expression })).value,
    async controls() {
      const text = await snapshot();
      const [button, field] = [refIn(text, "Go"), refIn(text, "Field")];
      return {
        click: () => call("input.click", { ref: button }),
        fill: (value) => call("input.fill", { ref: field, value }),
        type: (keys) => call("input.type", { ref: field, text: keys }),
      };
    },
    setField(name, value) {
      const selector = `#${name}`;
      return value === true ? call("input.check", { selector, checked: true }) : call("input.fill", { selector, value });
    },
    submit: () => call("input.click", { selector: "button" }),
    async openSession() {
      const { session } = await peer.call("session.open");
      return () => peer.call("session.close", { session });
    },
    close: gateway.stop,
  };
}

export async function playwright(browser) {
  const connection = await chromium.connectOverCDP(browser.url);
  const page = await (await connection.newContext()).newPage();
  return {
    page,
    snapshot: () => page.ariaSnapshot({ mode: "ai" }),
    goto: (url) => page.goto(url),
    evaluate: (expression) => page.evaluate(expression),
    controls: () => ({
      click: () => page.locator("#go").click(),
      fill: (value) => page.locator("#field").fill(value),
      type: (keys) => page.locator("#field").pressSequentially(keys),
    }),
    setField(name, value) {
      const field = page.locator(`#${name}`);
      return value === true ? field.check() : name === "Country" ? field.selectOption(value) : field.fill(value);
    },
    submit: () => Promise.all([page.waitForURL(/\?/, { waitUntil: "domcontentloaded" }), page.locator("button").click()]),
    async openSession() {
      const context = await connection.newContext();
      await context.newPage();
      return () => context.close();
    },
    close: () => connection.close(),
  };
}

export async function puppeteerTool(browser) {
  const connection = await puppeteer.connect({ browserWSEndpoint: browser.url, defaultViewport: { width: 1280, height: 720 } });
  const page = await (await connection.createBrowserContext()).newPage();
  return {
    page,
    snapshot: async () => JSON.stringify(await page.accessibility.snapshot()),
    goto: (url) => page.goto(url),
    evaluate: (expression) => page.evaluate(expression),
    controls: () => ({
      click: () => page.click("#go"),
      fill: (value) => page.locator("#field").fill(value),
      type: (keys) => page.type("#field", keys),
    }),
    setField: (name, value) =>
      value === true
        ? page.click(`#${name}`)
        : name === "Country"
          ? page.select(`#${name}`, value)
          : page.type(`#${name}`, value),
    submit: () => Promise.all([page.waitForNavigation({ waitUntil: "domcontentloaded" }), page.click("button")]),
    async openSession() {
      const context = await connection.createBrowserContext();
      await context.newPage();
      return () => context.close();
    },
    close: () => connection.disconnect(),
  };
}
