// A HAR file is judged by Playwright's routeFromHAR, which must be able to play the visit back with no server.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { chromium } from "playwright-core";
import { afterAll, beforeAll, expect, test } from "vitest";
import { browserPath } from "../support/browser.js";
import { useGateway } from "../support/fixture.js";
import { fileOf, scratchFolder } from "../support/scratch.js";

const SECRET = "Zq7-vault-Kx41";
const secrets = fileOf("secrets.json", {
  key: { value: SECRET, domains: ["127.0.0.1"] },
  pin: { value: "qzjx", domains: ["127.0.0.1"] },
});
const world = useGateway(["--secrets", secrets]);
let browser;
beforeAll(async () => {
  browser = await chromium.launch({ executablePath: browserPath() });
});
afterAll(() => browser?.close());

const EVERY_BYTE = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte));
const answering = (body, headers) => world.site.add((_, response) => response.writeHead(200, headers).end(body));
const harOf = (page) => page.peer.call("session.har", { session: page.session, bodies: true });
const ask = async ({ url, sent }) => {
  const init = sent ? { method: "POST", body: typeof sent === "string" ? sent : new Uint8Array(sent) } : {};
  const response = await fetch(url, { ...init, signal: AbortSignal.timeout(10_000) });
  return [...new Uint8Array(await response.arrayBuffer())].join();
};

test.each([
  ["a repeated header", () => ({ url: answering("ok", { vary: ["Accept", "Origin"], "set-cookie": ["a=1", "b=2"] }) })],
  [
    "too many headers",
    () => ({ url: answering("ok", Object.fromEntries(["a", "b", "c", "d", "e"].map((name) => [name, "x".repeat(7000)]))) }),
  ],
  ["a long URL", () => ({ url: `${answering("ok")}?q=${"x".repeat(6000)}` })],
  ["brackets and bars in a URL", () => ({ url: `${answering("ok")}?a[]=1|2&b={c}&d=100%` })],
  ["a binary request", () => ({ url: answering("ok"), sent: [...EVERY_BYTE] })],
  ["a binary response", () => ({ url: answering(EVERY_BYTE, { "content-type": "application/octet-stream" }) })],
  ["a binary response with no type", () => ({ url: answering(EVERY_BYTE) })],
  ["bytes that are served as text", () => ({ url: answering(EVERY_BYTE, { "content-type": "text/plain" }) })],
  [
    "bytes whose base64 spells a secret",
    () => ({ url: answering(Buffer.from("////qzjx////", "base64"), { "content-type": "image/png" }) }),
  ],
  [
    "a text in Latin-1",
    () => ({ url: answering(Buffer.from("Bjørn", "latin1"), { "content-type": "text/html; charset=iso-8859-1" }) }),
  ],
  [
    "a compressed text",
    () => ({ url: answering(gzipSync("Bjørn"), { "content-type": "text/plain", "content-encoding": "gzip" }) }),
  ],
  ["fields that only look like credentials", () => ({ url: answering("ok"), sent: "passengers=2&footprint=low&bypass=1" })],
])("Playwright plays back %s", async (_, requestOf) => {
  const [request, url] = [requestOf(), world.site.page("<link rel=icon href=data:,>")];
  const page = await world.open();
  await page.go(url);
  const live = await page.eval(String(ask), { args: [request] });
  const har = join(scratchFolder(), "visit.har");
  writeFileSync(har, JSON.stringify(await harOf(page)));
  const [replay, served] = [await browser.newPage(), world.site.requests.length];
  await replay.routeFromHAR(har);
  await replay.goto(url);
  expect([await replay.evaluate(ask, request), world.site.requests.length]).toEqual([live, served]);
  await replay.close();
});

test("a secret is taken out of a long URL and of binary bodies, and their other bytes stay", async () => {
  const within = (text) => Buffer.concat([EVERY_BYTE, Buffer.from(text), EVERY_BYTE]);
  const url = `${answering(within(SECRET), { "content-type": "image/png" })}?${"x".repeat(1995)}=${SECRET}`;
  const page = await world.open("");
  await page.eval(String(ask), { args: [{ url, sent: [...within(SECRET)] }] });
  const { request, response } = (await harOf(page)).log.entries.find((entry) => entry.request.method === "POST");
  const redacted = within("[secret key]").toString("base64");
  expect([request.url.slice(-14), request.postData.text, response.content.text]).toEqual(["x=[secret key]", redacted, redacted]);
});
