import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { createServer as createSecureServer } from "node:https";
import { expect, onTestFinished, test } from "vitest";
import { certificate } from "../support/certificate.js";
import { driver, eventually, failure, useGateway } from "../support/fixture.js";
import { runTabwire, TOKEN } from "../support/gateway.js";
import { scratchFolder } from "../support/scratch.js";

const world = useGateway(["--block-domain", "blocked.localhost"]);
const configure = (page, params) => page.peer.call("session.configure", { session: page.session, ...params });
const basic = (login) => `Basic ${btoa(login)}`;

async function listening(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `127.0.0.1:${server.address().port}`;
}

const SETTINGS = [
  [{ locale: "de_DE" }, "[navigator.language, (1.5).toLocaleString()]", ["de-DE", "1,5"]],
  [{ timezoneId: "Asia/Tokyo" }, "new Date(0).getHours()", 9],
  [{ userAgent: "Shopper/1" }, "navigator.userAgent", "Shopper/1"],
  [{ colorScheme: "dark" }, "matchMedia('(prefers-color-scheme: dark)').matches", true],
  [{ viewport: { width: 500, height: 400 } }, "innerWidth", 500],
  [{ initScript: "window.early = document.body" }, "window.early === null", true],
  [
    { geolocation: { latitude: 59, longitude: 10 }, permissions: ["geolocation"] },
    "new Promise((done) => navigator.geolocation.getCurrentPosition(({ coords }) => done(coords.latitude)))",
    59,
  ],
];

test.each(SETTINGS)("%j holds from the start", async (settings, expression, value) => {
  expect(await (await world.open("", settings)).eval(expression)).toEqual(value);
});

test.each(SETTINGS)("%j can be set in mid-session", async (settings, expression, value) => {
  const page = await world.open("");
  await configure(page, settings);
  await page.call("page.reload");
  expect(await page.eval(expression)).toEqual(value);
});

test("headers, agent and language are in the first request of a frame, a popup and each kind of worker", async () => {
  const heard = {};
  const echo = world.site.add(({ url, headers }, response) => {
    heard[url.split("?")[1]] = [headers["x-team"], headers["user-agent"], headers["accept-language"]?.slice(0, 5)].join();
    response.end();
  });
  const script = (kind) =>
    world.site.add((_, response) =>
      response.writeHead(200, { "content-type": "text/javascript" }).end(`fetch("${echo}?${kind}")`),
    );
  await world.open(
    `<iframe src="${world.site.other}${echo}?frame"></iframe><script>open("${echo}?popup"); new Worker("${script("worker")}");
    new SharedWorker("${script("shared")}"); navigator.serviceWorker.register("${script("service")}")</script>`,
    { extraHTTPHeaders: { "X-Team": "red" }, userAgent: "Shopper/1", locale: "de-DE", recordNetwork: false },
  );
  await eventually(() => heard).toEqual(
    Object.fromEntries(["frame", "popup", "worker", "shared", "service"].map((kind) => [kind, "red,Shopper/1,de-DE"])),
  );
});

const PHONE = "Mozilla/5.0 (Linux; Android 14; K) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/150.0.0.0 Mobile Safari/537.36";

test("a user agent's client hints hold in a page, a frame, a popup and each kind of worker", async () => {
  const heard = {};
  const echo = world.site.add(({ url, headers }, response) => {
    const { kind, told } = Object.fromEntries(new URLSearchParams(url.split("?")[1]));
    heard[kind] = {
      told,
      sent: [headers["sec-ch-ua-platform"], headers["sec-ch-ua-mobile"], /Chrom/.test(headers["sec-ch-ua"])].join(),
    };
    response.end();
  });
  const source = (kind) => `navigator.userAgentData.getHighEntropyValues(["platformVersion"]).then((hints) =>
    fetch("${echo}?kind=${kind}&told=" + [hints.platform, hints.platformVersion, hints.mobile, hints.brands.length > 0]))`;
  const script = (kind) =>
    world.site.add((_, response) => response.writeHead(200, { "content-type": "text/javascript" }).end(source(kind)));
  await world.open(
    `<iframe src="${world.site.crossPage(`<script>${source("frame")}</script>`)}"></iframe><script>${source("page")};
    open("${world.site.page(`<script>${source("popup")}</script>`)}"); new Worker("${script("worker")}");
    new SharedWorker("${script("shared")}"); navigator.serviceWorker.register("${script("service")}")</script>`,
    { userAgent: PHONE },
  );
  const inWorker = { told: "Android,14,true,true" };
  const inPage = { ...inWorker, sent: '"Android",?1,true' };
  await eventually(() => heard).toMatchObject({
    page: inPage,
    frame: inPage,
    popup: inPage,
    worker: inWorker,
    shared: inWorker,
    service: inWorker,
  });
});

test("a locale alone leaves the browser's own client hints", async () => {
  const hints = async (settings) => (await world.open("", settings)).eval("navigator.userAgentData.toJSON()");
  expect(await hints({ locale: "de-DE" })).toEqual(await hints({}));
});

const stateOf = (page, name) =>
  page.eval("(name) => navigator.permissions.query({ name }).then(({ state }) => state)", { args: [name] });

test("local-network-access grants each permission that the browser has split it into", async () => {
  const page = await world.open("", { permissions: ["local-network-access"] });
  for (const name of ["local-network-access", "local-network", "loopback-network"])
    expect(await stateOf(page, name)).toBe("granted");
});

test("clipboard-read lets a page read with no input, and only its own session's clipboard", async () => {
  const read = `navigator.clipboard.readText().then(saw, (error) => saw(error.name))`;
  const frame = (more) => `<iframe ${more} src="${world.site.crossPage(`<script>${read}</script>`)}"></iframe>`;
  const [page, other] = [await world.open(undefined, { permissions: ["clipboard-read"] }), await world.open("<input>")];
  await page.peer.call("clipboard.write", { session: page.session, text: "ours" });
  await other.call("input.paste", { selector: "input", text: "theirs" });
  await page.go(world.site.page(`<script>${read}</script>${frame("allow=clipboard-read")}${frame("")}`));
  await eventually(async () => (await page.seen()).sort()).toEqual(["NotAllowedError", "ours", "ours"]);
  await other.go(world.site.page(`<script>${read}</script>`));
  await eventually(other.seen).toEqual(["NotAllowedError"]);
  expect([await stateOf(page, "clipboard-read"), await stateOf(other, "clipboard-read")]).toEqual([
    "granted",
    expect.not.stringMatching("granted"),
  ]);
});

test("offline can be switched on and off", async () => {
  const page = await world.open("");
  const reaches = () => page.eval("fetch('/').then(() => true, () => false)");
  await configure(page, { offline: true });
  expect(await reaches()).toBe(false);
  await configure(page, { offline: false });
  expect(await reaches()).toBe(true);
});

test.each([{ timezoneId: "Oslo" }, { locale: "German!" }, { permissions: ["gps"] }, { proxy: { server: "a:1;https=b:2" } }])(
  "%j is refused",
  async (settings) => {
    expect((await failure(world.open(undefined, settings))).kind).toBe("INVALID_PARAMS");
  },
);

const guarded = () =>
  world.site.page(({ headers }, response) =>
    headers.authorization === basic("ann:hush")
      ? response.writeHead(200, { "content-type": "text/html" }).end("<a href=/next>Inside</a>")
      : response.writeHead(401, { "www-authenticate": "Basic" }).end("Who?"),
  );

test.each([
  ["none", undefined, 401],
  ["a wrong one", { username: "ann", password: "no" }, 401],
  ["one for another origin", { username: "ann", password: "hush", origin: "https://example.test" }, 401],
  ["the right one", { username: "ann", password: "hush" }, 200],
])("Basic authentication with %s", async (_, httpCredentials, status) => {
  const { hint = "", ...arrival } = await (await world.open(undefined, { httpCredentials })).go(guarded());
  expect([arrival.status, hint.includes("httpCredentials")]).toEqual([status, status === 401]);
});

test("a login in a URL is used, and never echoed", async () => {
  const page = await world.open();
  await page.peer.call("events.subscribe", { session: page.session });
  const told = [
    await page.go(guarded().replace("http://", "ann:hush@")),
    await page.call("page.read"),
    await page.call("page.find", { role: "link" }),
    await page.call("page.network"),
    await page.peer.call("tab.list", { session: page.session }),
    (await failure(page.go("http://ann:hush@127.0.0.1:1/"))).message,
    page.peer.events,
  ];
  expect([told[0].status, JSON.stringify(told).includes("hush")]).toEqual([200, false]);
});

test("a self-signed certificate is refused with a hint, and then accepted", async () => {
  const pem = readFileSync(certificate(scratchFolder()).path);
  const url = `https://${await listening(createSecureServer({ key: pem, cert: pem }, (_, response) => response.end("Safe")))}`;
  const page = await world.open();
  expect((await failure(page.go(url))).hint).toContain("ignoreHTTPSErrors");
  await configure(page, { ignoreHTTPSErrors: true });
  expect((await page.go(url)).status).toBe(200);
});

/** It answers by itself, and passes nothing on. */
async function startProxy() {
  const asked = [];
  const server = createServer(({ url, headers }, response) => {
    if (headers["proxy-authorization"] !== basic("ann:hush"))
      return response.writeHead(407, { "proxy-authenticate": "Basic" }).end("Who?");
    asked.push(new URL(url).hostname);
    response
      .writeHead(200, { "content-type": "text/html" })
      .end("<link rel=icon href=data:,><img src=http://blocked.localhost/a.png>Through");
  });
  return { asked, server: await listening(server) };
}

test("a proxy with a login carries the session's requests, but for those that the URL policy forbids", async () => {
  const { server, asked } = await startProxy();
  const page = await world.open("", { proxy: { server, username: "ann", password: "hush" } });
  expect([await page.text(), asked]).toEqual(["Through", ["127.0.0.1"]]);
});

test("a proxy that wants a login gets a hint", async () => {
  const page = await world.open(undefined, { proxy: { server: (await startProxy()).server } });
  expect((await page.go(world.site.page("")).catch((error) => error)).hint).toContain("proxy.username");
});

test("a proxy on a blocked domain is refused", async () => {
  expect((await failure(world.open(undefined, { proxy: { server: "blocked.localhost:1" } }))).kind).toBe("URL_BLOCKED");
});

test("options for a session that is open already come back as warnings", async () => {
  const { peer, session } = await world.open();
  expect((await peer.call("session.open", { name: session, locale: "de" })).warnings).toEqual([
    expect.stringContaining('"locale"'),
  ]);
});

test("the CLI takes the options as people write them", async () => {
  const env = { TABWIRE_URL: world.gateway.url, TABWIRE_TOKEN: TOKEN };
  const { server } = await startProxy();
  const flags = [
    "--viewport",
    "500x400",
    "--proxy",
    `ann:hush@${server}`,
    "--ignore-https-errors",
    "--extra-http-headers",
    '{"a": "b"}',
  ];
  const { stdout, stderr } = await runTabwire(["session-open", "--json", ...flags], { env });
  const page = driver(world.admin, JSON.parse(stdout || stderr));
  await page.go(world.site.page(""));
  expect([await page.text(), await page.eval("innerWidth")]).toEqual(["Through", 500]);
});
