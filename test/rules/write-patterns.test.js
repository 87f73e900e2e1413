import { expect, test } from "vitest";
import { patternFor, permits } from "../../browser/writes/patterns.ts";

const post = (url, more) => ({ method: "POST", url, ...more });

test.each([
  ["*", "https://shop.test/pay?x=1", true],
  ["/search", "https://shop.test/search?q=tea", true],
  ["/search", "https://shop.test/delete?from=/search", false],
  ["/search", "https://shop.test/search/delete", false],
  ["/api/*", "https://shop.test/api/orders/7", true],
  ["/api/*", "https://shop.test/api/..%2Fdelete", false],
  ["/api/*", "https://shop.test/api/%2e%2e%5cdelete", false],
  ["/api/*", "https://shop.test/api/..;/delete", false],
  ["*/api/*", "https://shop.test/api/a%2f..%2f..%2fdelete", false],
  ["/api/*", "https://shop.test/api/group%2Fproject/compare/a..b", true],
  ["https://shop.test/*", "https://shop.test/api/..%2Fdelete", true],
  ["*/save", "https://shop.test/drafts/save", true],
  ["*/save", "https://shop.test/delete?next=/save", false],
  ["*search*", "https://shop.test/api/search/all", true],
  [" HTTPS://Shop.test:443/pay ", "https://shop.test/pay", true],
  ["shop.test/pay", "http://shop.test/pay", true],
  ["https://shop.test/pay", "http://shop.test/pay", false],
  ["https://shop.test/*", "https://shop.test:8443/pay", false],
  ["https://shop.test/*", "https://shop.test.evil.test/pay", false],
  ["https://shop.test", "https://shop.test/pay", false],
  ["http://localhost:*", "http://localhost:3000/pay", true],
  ["https://*.shop.test/*", "https://api.shop.test/pay", true],
  ["https://*.shop.test/*", "https://evil.test/a.shop.test/pay", false],
  ["*.shop.test/*", "https://evil.test/a.shop.test/pay", false],
  ["/ajax?action=heartbeat", "https://shop.test/ajax?action=heartbeat", true],
  ["/ajax?action=heartbeat", "https://shop.test/ajax?action=heartbeat&action=delete", false],
  ["/søk", "https://shop.test/s%C3%B8k", true],
])("%s lets a POST to %s pass: %s", (url, address, passes) => {
  expect(permits({ url }, post(address))).toBe(passes);
});

test.each([
  ["*", true],
  ["wss://shop.test", true],
  ["wss://shop.test/live", true],
  ["shop.test/*", true],
  ["ws://shop.test", false],
  ["https://shop.test/*", false],
  ["/search", false],
  ["*/search", false],
  ["*search*", false],
])("%s lets a socket to wss://shop.test open: %s", (url, passes) => {
  expect(permits({ url }, { method: "WEBSOCKET", url: "wss://shop.test" })).toBe(passes);
});

test.each([
  [{ method: " post " }, {}, true],
  [{ method: "PUT" }, {}, false],
  [{ body: "action=ping" }, { body: "a=1&action=ping" }, true],
  [{ body: "action=ping*" }, { body: "a=1&action=ping" }, false],
  [{ body: "action=ping" }, { body: "action=ping", truncated: true }, false],
  [{ body: "action=ping" }, {}, false],
])("%j lets a POST with %j pass: %s", (pattern, write, passes) => {
  expect(permits({ url: "*", ...pattern }, post("https://shop.test/", write))).toBe(passes);
});

test("a star in a remembered address is no wildcard", () => {
  const pattern = patternFor(post("https://shop.test/*"));
  expect(["/*", "/delete"].map((path) => permits(pattern, post(`https://shop.test${path}`)))).toEqual([true, false]);
});
