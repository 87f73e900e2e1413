// What a full browser does otherwise than the headless shell. `npm run test:full` runs it on one.
import { once } from "node:events";
import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { startBrowser } from "../support/browser.js";
import { driver, useGateway } from "../support/fixture.js";
import { scratchGateway } from "../support/scratch.js";

const world = useGateway();

async function pdfUrl(page) {
  const bytes = Buffer.from((await page.call("page.pdf")).data, "base64");
  return world.site.page((_, response) => response.writeHead(200, { "content-type": "application/pdf" }).end(bytes));
}

test.each(["page.navigate", "input.click"])("a PDF that %s opens is a download", async (method) => {
  const page = await world.open("Invoice");
  const url = await pdfUrl(page);
  await page.go(world.site.page(`<a href="${url}">Open</a>`));
  const result = await page.call(method, method === "page.navigate" ? { url } : { selector: "a", settle: true });
  const { download } = result.download ?? result.effects.download;
  expect(atob((await page.call("download.read", { download })).data)).toMatch(/^%PDF/);
});

test("a page that wants Basic authentication gives its 401, and opens with a login", async () => {
  const url = world.site.page(({ headers }, response) =>
    response
      .writeHead(headers.authorization ? 200 : 401, { "www-authenticate": "Basic", "content-type": "text/html" })
      .end("Members"),
  );
  const page = await world.open();
  expect(await page.go(url)).toMatchObject({ status: 401, hint: expect.stringContaining("httpCredentials") });
  await page.peer.call("session.configure", { session: page.session, httpCredentials: { username: "ann", password: "pw" } });
  expect([(await page.go(url)).status, await page.text()]).toEqual([200, "Members"]);
});

test("print() blocks neither the tab nor page.pdf", async () => {
  const page = await world.open(`<button onclick="print(); saw('after')">Print</button>`);
  await page.call("input.click", { selector: "button", settle: true });
  expect(await page.seen()).toEqual(["after"]);
  expect(atob((await page.call("page.pdf")).data)).toMatch(/^%PDF/);
});

test("the window holds the whole viewport", async () => {
  const page = await world.open("Wide", { viewport: { width: 1500, height: 900 } });
  const { bounds } = await page.call("cdp.send", { method: "Browser.getWindowForTarget" });
  expect([bounds.width >= 1500, bounds.height >= 900]).toEqual([true, true]);
});

test("at 150% zoom, a picture of an element shows that element", async () => {
  const browser = await startBrowser([], { partition: { default_zoom_level: { x: Math.log(1.5) / Math.log(1.2) } } });
  onTestFinished(browser.stop);
  const peer = await (await scratchGateway(["--cdp", browser.url])).connect();
  const page = driver(peer, await peer.call("session.open", { attach: true }));
  await page.go(
    world.site.page("<p id=box style='position:absolute;left:200px;top:700px;width:60px;height:40px;margin:0;background:red'>"),
  );
  const { data, width, height } = await page.call("page.screenshot", { selector: "#box" });
  const read = async (base64) => {
    const image = await createImageBitmap(await (await fetch(`data:image/png;base64,${base64}`)).blob());
    const context = new OffscreenCanvas(image.width, image.height).getContext("2d");
    context.drawImage(image, 0, 0);
    const colourAt = (x, y) => context.getImageData(x, y, 1, 1).data.join();
    return [image.width, image.height, colourAt(2, 2), colourAt(57, 37)];
  };
  expect([width, height]).toEqual([60, 40]);
  expect(await page.eval(String(read), { args: [data] })).toEqual([60, 40, "255,0,0,255", "255,0,0,255"]);
});

test("the browser asks no host for anything by itself", async () => {
  const asked = [];
  const refuse = ({ url, socket }) => {
    asked.push(url);
    socket.destroy();
  };
  const proxy = createServer(refuse).on("connect", refuse);
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => proxy.close());
  const peer = await (await scratchGateway([`--browser-arg=--proxy-server=127.0.0.1:${proxy.address().port}`])).connect();
  const page = driver(peer, await peer.call("session.open"));
  await page.go(world.site.page("<form><input name=email><input type=password><textarea></textarea></form>"));
  await page.call("input.type", { selector: "textarea", text: "Some wrods" });
  await sleep(6000);
  expect(asked).toEqual([]);
});
