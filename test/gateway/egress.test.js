// What a page can do to reach a host other than by an ordinary request. Every server here is the test's own, on loopback.
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:net";
import { describe, expect, onTestFinished, test } from "vitest";
import { WebSocketServer } from "ws";
import { driver, eventually, failure, useGateway } from "../support/fixture.js";
import { scratchGateway } from "../support/scratch.js";

async function listener() {
  const heard = [];
  const tcp = createServer((socket) => heard.push("tcp") && socket.destroy());
  await once(tcp.listen(0, "127.0.0.1"), "listening");
  const udp = createSocket("udp4").on("message", () => heard.push("udp"));
  await once(udp.bind(0, "127.0.0.1"), "listening");
  onTestFinished(() => tcp.close() && void udp.close());
  return { heard, tcp: tcp.address().port, udp: udp.address().port };
}

const speculating = (url) =>
  `<script type=speculationrules>{"prefetch":[{"urls":["${url}"]}],"prerender":[{"urls":["${url}"]}]}</script><a href="${url}">Go</a>`;
const gather = (urls) => `new Promise(async (done) => {
  const peer = new RTCPeerConnection({ iceServers: [{ urls: ${JSON.stringify(urls)}, username: "u", credential: "c" }] });
  peer.createDataChannel("");
  peer.onicegatheringstatechange = () => peer.iceGatheringState === "complete" && done();
  setTimeout(done, 1500);
  await peer.setLocalDescription();
})`;

describe.each([
  ["the gateway's", ["--allow-domain", "localhost"], {}],
  ["a session's", [], { allowDomains: ["localhost"] }],
])("under %s allow list", (_, args, session) => {
  const world = useGateway(args);
  const open = async (html) => {
    const page = await world.open(undefined, session);
    await page.go(world.site.crossPage(html));
    return page;
  };

  test.each([
    ["a WebSocket", ({ tcp }) => `new Promise((done) => new WebSocket("ws://127.0.0.1:${tcp}").onclose = () => done())`],
    [
      "a worker's WebSocket",
      ({ tcp }) => `new Promise((done) => new Worker(URL.createObjectURL(
        new Blob(['new WebSocket("wss://127.0.0.1:${tcp}").onclose = () => postMessage(1)']))).onmessage = () => done())`,
    ],
    ["WebTransport", ({ udp }) => `new WebTransport("https://127.0.0.1:${udp}").ready.catch(() => {})`],
    ["WebRTC", ({ tcp, udp }) => gather([`stun:127.0.0.1:${udp}`, `turn:127.0.0.1:${tcp}?transport=tcp`])],
  ])("%s does not reach another host", async (_, scriptFor) => {
    const outside = await listener();
    await (await open("")).eval(scriptFor(outside));
    expect(outside.heard).toEqual([]);
  });

  test("a prefetch or a preconnect does not reach another host, nor the click after it", async () => {
    const outside = await listener();
    const url = `http://127.0.0.1:${outside.tcp}/`;
    const page = await open(`<link rel=preconnect href="${url}">${speculating(url)}`);
    const { effects } = await page.call("input.click", { selector: "a", settle: true });
    expect([effects.navigated.error, outside.heard]).toEqual([expect.stringContaining("BLOCKED"), []]);
  });

  test("a WebSocket to an allowed host works", async () => {
    const server = new WebSocketServer({ host: "127.0.0.1", port: 0 }).on("connection", (socket) => socket.send("Hello"));
    await once(server, "listening");
    onTestFinished(() => server.close());
    const hear = `new Promise((done) => new WebSocket("ws://localhost:${server.address().port}").onmessage = ({ data }) => done(data))`;
    expect(await (await open("")).eval(hear)).toBe("Hello");
  });

  test("large headers and a body reach an allowed host and come back", async () => {
    const echo = world.site.add((request, response) => request.pipe(response.writeHead(200, { "x-large": "y".repeat(60_000) })));
    const post = `fetch("${echo}", { method: "POST", body: "Hello" }).then(async (r) => [await r.text(), r.headers.get("x-large").length])`;
    expect(await (await open("")).eval(post)).toEqual(["Hello", 60_000]);
  });

  test.each(["http", "https"])("a server that drops an %s connection is a failure, and no page", async (scheme) => {
    const error = await failure((await open("")).go(`${scheme}://localhost:${(await listener()).tcp}/`));
    expect([error.kind, error.hint]).toEqual(["NAVIGATION_FAILED", expect.not.stringContaining("proxy")]);
  });

  test("a session's own proxy still carries what is allowed", async () => {
    const asked = [];
    const proxy = createServer((socket) =>
      socket.once("data", (head) => asked.push(String(head)) && socket.end("HTTP/1.1 200 OK\r\n\r\n<title>Via</title>")),
    );
    await once(proxy.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void proxy.close());
    const page = await world.open(undefined, { ...session, proxy: { server: `kim:pw@localhost:${proxy.address().port}` } });
    expect((await page.go("http://shop.localhost/")).title).toBe("Via");
    expect(asked[0]).toMatch(/^GET http:\/\/shop.localhost\/ .*Basic a2ltOnB3/s);
  });
});

describe("with no policy", () => {
  const world = useGateway();

  test("WebRTC sends its packets", async () => {
    const outside = await listener();
    await (await world.open("")).eval(gather([`stun:127.0.0.1:${outside.udp}`]));
    await eventually(() => outside.heard).toContain("udp");
  });

  test("a prefetch does not go round a mock", async () => {
    const url = world.site.page("Real");
    const page = await world.open();
    await page.peer.call("network.route", { session: page.session, url, fulfill: { body: "Mocked" } });
    await page.call("page.navigate", { url: world.site.page(speculating(url)), settle: true });
    await page.call("input.click", { selector: "a", settle: true });
    expect([await page.text(), world.site.requests]).toEqual([
      expect.stringContaining("Mocked"),
      expect.not.arrayContaining([`127.0.0.1${new URL(url).pathname}`]),
    ]);
  });

  test("a prefetch does not go without the extra headers", async () => {
    const sent = [];
    const url = world.site.page((request, response) => sent.push(request.headers["x-team"]) && response.end());
    const page = await world.open(speculating(url), { extraHTTPHeaders: { "x-team": "blue" } });
    await page.call("input.click", { selector: "a", settle: true });
    expect(sent).toEqual(["blue"]);
  });

  describe("a gateway that is not bound to loopback", () => {
    const pageOn = async (args) => {
      const gateway = await scratchGateway(["--host", "0.0.0.0", ...args]);
      gateway.url = gateway.url.replace("0.0.0.0", "127.0.0.1");
      const peer = await gateway.connect();
      return driver(peer, await peer.call("session.open"));
    };
    // Some machines have no other name for loopback.
    const hosts = existsSync("/etc/hosts") ? readFileSync("/etc/hosts", "utf8") : "";
    const alias = [...hosts.matchAll(/^(?:127[\d.]+|::1)\s+([^#\n]+)/gm)]
      .flatMap(([, names]) => names.trim().split(/\s+/))
      .find((name) => !/(^|\.)localhost$/.test(name));

    test("denies a private address", async () => {
      const error = await failure((await pageOn([])).go(world.site.page("")));
      expect([error.kind, error.hint]).toEqual(["URL_BLOCKED", expect.stringContaining("--allow-private")]);
    });

    test.skipIf(!alias)("denies a name that resolves to one", async () => {
      const [page, outside] = [await pageOn([]), await listener()];
      const errors = [
        await failure(page.go(`http://${alias}:${outside.tcp}/`)),
        await failure(page.go(`https://${alias}:${outside.tcp}/`)),
      ];
      expect([errors.map(({ kind }) => kind), outside.heard]).toEqual([["URL_BLOCKED", "URL_BLOCKED"], []]);
    });

    test("reaches one with --allow-private", async () => {
      expect((await (await pageOn(["--allow-private"])).go(world.site.page(""))).status).toBe(200);
    });
  });
});
