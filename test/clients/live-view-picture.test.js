// A screencast that does not start at once.
import { afterAll, beforeAll, test } from "vitest";
import { startBrowser } from "../support/browser.js";
import { eventually, useGateway } from "../support/fixture.js";
import { MIDDLE, openView } from "../support/live-view.js";
import { startCdpProxy } from "../support/proxies.js";

let browser;
let proxy;
afterAll(async () => {
  proxy.close();
  await browser.stop();
});
beforeAll(async () => {
  browser = await startBrowser(["--site-per-process"]);
  proxy = await startCdpProxy(browser.url);
});
const world = useGateway(() => ["--cdp", proxy.url]);

test("the picture comes to a tab that changes site just as it is first shown", async () => {
  const page = await world.open("Start");
  for (let round = 0; round < 8; round++) {
    const url = world.site[round % 2 ? "page" : "crossPage"]("Next");
    const viewer = await world.connect();
    const going = page.go(url);
    // Each round meets another moment of the navigation.
    for (let trip = 0; trip < round * 2; trip++) await viewer.call("tab.list", { session: page.session });
    await viewer.call("events.subscribe", { session: page.session, tab: page.tab, types: ["screencast"] });
    await going;
    await eventually(() => viewer.events.length).toBeGreaterThan(0);
    await viewer.call("events.unsubscribe", { session: page.session });
  }
});

test("a start that is refused is told and tried again, and no key goes to the unseen page", async () => {
  proxy.intercept = ({ method }) =>
    method === "Page.startScreencast" && { code: -32000, message: "Not attached to an active page" };
  const agent = await world.open(`<input id=f autofocus ${MIDDLE}>`, { name: "job" });
  const person = await openView(world, "job", { awaitsPicture: false });
  await person.sees("Waiting for the picture");
  await person.takeControl();
  await person.type("unseen");
  await person.sees("your keys were not sent");
  await person.sees("picture could not be started");
  proxy.intercept = undefined;
  await person.hasPicture();
  await person.click("#picture");
  await person.type("seen");
  await eventually(() => agent.call("page.get", { selector: "#f", what: "value" })).toMatchObject({ value: "seen" });
});
