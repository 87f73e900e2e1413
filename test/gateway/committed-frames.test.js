// A page can be there without a request that the gateway saw, as in a browser that was running before it.
import { expect, onTestFinished, test } from "vitest";
import { startBrowser } from "../support/browser.js";
import { driver, failure } from "../support/fixture.js";
import { scratchGateway } from "../support/scratch.js";
import { startSite } from "../support/site.js";

async function setUp() {
  const [site, browser] = [await startSite(), await startBrowser()];
  onTestFinished(() => browser.stop().then(site.close));
  const pageOn = async (args, session) => {
    const peer = await (await scratchGateway(["--cdp", browser.url, ...args])).connect();
    return driver(peer, await peer.call("session.open", session));
  };
  return { site, pageOn };
}

test("a user's tab that is on a blocked host cannot be read, and can be sent elsewhere", async () => {
  const { site, pageOn } = await setUp();
  const user = await pageOn([], { attach: true });
  await user.go(site.crossPage("Blocked text"));
  await user.peer.call("session.close", { session: user.session });
  const page = await pageOn(["--block-domain", "localhost"], { attach: true });
  expect((await failure(page.text())).kind).toBe("URL_BLOCKED");
  await page.go(site.page("Allowed text"));
  expect(await page.text()).toContain("Allowed text");
});

test("a blocked page that a --cdp browser prefetched is not shown", async () => {
  const { site, pageOn } = await setUp();
  const url = site.crossPage("Blocked text");
  const page = await pageOn(["--block-domain", "localhost"]);
  const rules = `<script type=speculationrules>{"prefetch":[{"urls":["${url}"]}]}</script>`;
  await page.call("page.navigate", { url: site.page(`${rules}<a href="${url}">Go</a>`), settle: true });
  const answers = [page.call("input.click", { selector: "a", settle: true }), page.text()];
  expect(JSON.stringify(await Promise.allSettled(answers))).not.toContain("Blocked text");
});

test("allowDomains says what it cannot do in a --cdp browser", async () => {
  const { site, pageOn } = await setUp();
  const { peer } = await pageOn([]);
  const opened = await peer.call("session.open", { allowDomains: ["127.0.0.1"] });
  expect(opened.warnings).toEqual([expect.stringContaining("sockets")]);
  expect((await failure(driver(peer, opened).go(site.crossPage("")))).kind).toBe("URL_BLOCKED");
});
