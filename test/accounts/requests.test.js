import { har as validate } from "har-validator";
import { expect, test } from "vitest";
import { failure, useGateway } from "../support/fixture.js";

const world = useGateway(["--block-domain", "blocked.localhost"]);
const route = (page, params) => page.peer.call("network.route", { session: page.session, ...params });
const ask = (page, url, init) =>
  page.eval("(url, init) => fetch(url, init).then((response) => response.text(), () => 'failed')", { args: [url, init ?? {}] });
const real = () => world.site.add((_, response) => response.end("real"));

test("the latest route that matches answers, as many times as it was given", async () => {
  const [page, path] = [await world.open(""), real()];
  await route(page, { url: `*${path}`, fulfill: { body: "first" } });
  await route(page, { url: path, times: 1, abort: true });
  await route(page, { url: path, method: "post", fulfill: { body: btoa("posted"), base64: true } });
  expect([await ask(page, path), await ask(page, path), await ask(page, path, { method: "POST" })]).toEqual([
    "failed",
    "first",
    "posted",
  ]);
});

test("unroute lets requests through again", async () => {
  const [page, path] = [await world.open(""), real()];
  await page.peer.call("network.unroute", { session: page.session, ...(await route(page, { url: path, abort: true })) });
  expect(await ask(page, path)).toBe("real");
});

test("a route holds in a later tab, and in no other session", async () => {
  const [page, other, url] = [await world.open(), await world.open(), world.site.page("Real")];
  await route(page, { url, resourceType: "document", fulfill: { body: "<p>Mock" } });
  const { tab } = await page.peer.call("tab.open", { session: page.session, url });
  await other.go(url);
  expect([(await page.peer.call("page.snapshot", { tab })).text, await other.text()]).toEqual(["Mock", "Real"]);
});

test("a mock serves a request to another site that needs a preflight", async () => {
  const page = await world.open("");
  await route(page, { url: "/orders", method: "PUT", fulfill: { body: "mock" } });
  expect(await ask(page, `${world.site.other}/orders`, { method: "PUT", headers: { "x-team": "red" } })).toBe("mock");
});

test("the URL policy comes before a route", async () => {
  const page = await world.open("");
  await route(page, { url: "*", fulfill: { body: "mock" } });
  expect(await ask(page, "http://blocked.localhost:1/")).toBe("failed");
});

test.each([
  ["user=ann&password=hush", "user=ann&password=***"],
  ['{"user":"ann","apiKey":"hu\\"sh"}', '{"user":"ann","apiKey":"***"}'],
])("page.request masks the credentials in its headers and in %s", async (body, masked) => {
  const page = await world.open("");
  await ask(page, real(), { method: "POST", body, headers: { authorization: "Bearer hush", "x-team": "red" } });
  const { request } = (await page.call("page.network", { filter: "POST" })).entries[0];
  expect(await page.call("page.request", { request })).toMatchObject({
    method: "POST",
    body: masked,
    headers: { authorization: "***", "x-team": "red" },
  });
  expect((await failure(page.call("page.request", { request: "r999" }))).kind).toBe("NOT_FOUND");
});

test("session.har is a valid HAR, with failures and bodies", async () => {
  const page = await world.open("");
  await ask(page, `${real()}?a=1`, { method: "POST", body: "sent" });
  await ask(page, "http://127.0.0.1:1/");
  const har = await validate(await page.peer.call("session.har", { session: page.session, bodies: true }));
  const [posted, failed] = har.log.entries.filter((entry) => entry._resourceType === "fetch");
  const { text, encoding = "utf8" } = posted.response.content;
  expect([posted.request.postData.text, String(Buffer.from(text, encoding)), failed.response.status]).toEqual([
    "sent",
    "real",
    0,
  ]);
});
