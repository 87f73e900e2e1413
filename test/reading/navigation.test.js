import { expect, test } from "vitest";
import { eventually, failure, useGateway } from "../support/fixture.js";

const world = useGateway();

test("navigates, goes back and forward, and reloads", async () => {
  const page = await world.open();
  const [first, second] = [
    world.site.page("<title>First</title><img name=title>"),
    world.site.crossPage("<title>Second</title>"),
  ];
  expect(await page.call("page.navigate", { url: ` ${first.replace("http://", "")} ` })).toEqual({
    url: first,
    title: "First",
    status: 200,
  });
  await page.call("page.navigate", { url: second });
  expect(await page.call("page.back")).toMatchObject({ url: first, title: "First" });
  expect(await page.call("page.forward")).toMatchObject({ url: second, title: "Second" });
  expect((await failure(page.call("page.forward"))).kind).toBe("NAVIGATION_FAILED");
  await page.run("saw(1)");
  expect((await page.call("page.navigate", { url: `${second}#part` })).url).toBe(`${second}#part`);
  expect((await page.call("page.back")).url).toBe(second);
  expect(await page.seen()).toEqual([1]);
  await page.call("page.reload");
  expect(await page.seen()).toEqual([]);
  expect((await page.peer.call("tab.list", { session: page.session })).tabs).toEqual([
    { tab: page.tab, url: second, title: "Second" },
  ]);
});

test("reports error statuses, redirects and failures", async () => {
  const page = await world.open();
  const { site } = world;
  const end = site.page("<title>End</title>");
  expect((await page.go(`${site.origin}/missing`)).status).toBe(404);
  expect((await page.go(site.page((_, response) => response.writeHead(500).end()))).status).toBe(500);
  expect((await page.go(site.page((_, response) => response.writeHead(302, { location: end }).end()))).url).toBe(end);
  expect((await page.go(site.page(`<script>location = "${end}"</script>`))).title).toBe("End");
  const dropped = site.page((request) => request.socket.destroy());
  expect(await failure(page.go(dropped))).toMatchObject({
    kind: "NAVIGATION_FAILED",
    message: expect.stringContaining("net::ERR_"),
  });
  expect((await failure(page.go("not a url"))).code).toBe(-32602);
  expect((await page.go("about:blank")).url).toBe("about:blank");
});

test("a server that never answers times out and leaves the tab usable", async () => {
  const page = await world.open("still here");
  expect((await failure(page.call("page.navigate", { url: world.site.page(() => {}), timeoutMs: 300 }))).kind).toBe("TIMEOUT");
  expect(await page.text()).toBe("still here");
});

test("waitUntil decides how far the page has loaded", async () => {
  const page = await world.open();
  const url = world.site.page(`<img src="${world.site.add(() => {})}">`);
  await page.call("page.navigate", { url });
  expect(await page.eval("document.readyState")).toBe("interactive");
  expect((await failure(page.call("page.navigate", { url, waitUntil: "load", timeoutMs: 500 }))).kind).toBe("TIMEOUT");
});

test("evaluate runs in the page's world, in any frame, with arguments as data", async () => {
  const frames = [world.site.page("<script>where = 'same'</script>"), world.site.crossPage("<script>where = 'cross'</script>")];
  const page = await world.open(
    `<script>where = 'top'</script>${frames.map((url) => `<iframe src="${url}"></iframe>`).join("")}`,
  );
  const listed = (await page.call("page.frames")).frames;
  expect(listed.slice(1)).toEqual(frames.map((url) => ({ url, frame: expect.any(String), parent: listed[0].frame })));
  expect(await Promise.all(listed.map(({ frame }) => page.eval("Promise.resolve(where)", { frame })))).toEqual([
    "top",
    "same",
    "cross",
  ]);
  const text = `'"\`\${x}</script>\\ 東京\0`;
  expect(await page.eval("function (a, b) { return [a, b.n] }", { args: [text, { n: 1 }] })).toEqual([text, 1]);
  expect(await page.eval("undefined")).toBeNull();
  expect(await page.eval("'a\\ud800'")).toBe("a\ufffd");
  expect(await failure(page.eval("(() => { throw new Error('boom') })()"))).toMatchObject({
    kind: "EVALUATION_FAILED",
    message: "Error: boom",
  });
  expect((await failure(page.eval("window"))).kind).toBe("EVALUATION_FAILED");
  expect((await failure(page.eval("1", { frame: "f99" }))).kind).toBe("NOT_FOUND");
});

test("waits for text, selectors, URLs, expressions and an idle network", async () => {
  const slow = world.site.add((_, response) => setTimeout(() => response.end("late"), 300));
  const next = world.site.page("<p id=next>Next   page</p>");
  const page = await world.open(
    `<p id=spinner>Loading</p><script>fetch("${slow}").then(() => { spinner.hidden = true; saw("fetched") })</script>`,
  );
  await page.call("page.wait", { networkIdle: true });
  expect(await page.seen()).toEqual(["fetched"]);
  await page.call("page.wait", { selector: "#spinner", gone: true });
  const conditions = [
    { text: "next page" },
    { selector: "#next" },
    { url: `*${new URL(next).pathname}` },
    { expression: "document.querySelector('#next')" },
  ];
  const waits = conditions.map((condition) => page.call("page.wait", condition));
  await page.go(next);
  expect(await Promise.all(waits)).toEqual([{}, {}, {}, {}]);
  expect(await failure(page.call("page.wait", { text: "never", timeoutMs: 200 }))).toMatchObject({
    kind: "TIMEOUT",
    message: expect.stringContaining("never"),
  });
  expect((await failure(page.call("page.wait", { selector: "a[" }))).kind).toBe("INVALID_SELECTOR");
});

test("console and network keep bounded, filterable logs, with credentials masked", async () => {
  const api = world.site.add((_, response) =>
    response
      .writeHead(201, { "x-auth-token": "private", "set-cookie": "id=private", "content-type": "text/plain; charset=utf-8" })
      .end("Zoë"),
  );
  const page = await world.open(
    `<script>console.warn("low", {fuel: 1}); fetch("${api}").then((r) => r.text()); missing()</script>`,
  );
  expect((await page.call("page.console")).entries).toMatchObject([
    { level: "warning", text: "low {fuel: 1}" },
    { level: "error", text: expect.stringContaining("missing") },
  ]);
  expect((await page.call("page.console", { filter: "FUEL" })).entries).toHaveLength(1);
  await eventually(async () => (await page.call("page.network", { filter: api })).entries).toMatchObject([
    { method: "GET", type: "fetch", status: 201 },
  ]);
  const { request, seq } = (await page.call("page.network", { filter: "fetch" })).entries[0];
  const response = await page.call("page.response", { request });
  expect(response).toMatchObject({ status: 201, body: "Zoë", base64: false });
  expect(JSON.stringify(response)).not.toContain("private");
  expect((await page.call("page.network", { since: seq, filter: api })).entries).toEqual([]);
  await page.run("for (let i = 0; i < 1500; i++) console.log(i)");
  const { entries } = await page.call("page.console");
  expect([entries.length, entries.at(-1).text]).toEqual([1000, "1499"]);
});
