// Other drivers on a session: the real ones, and a bare CDP socket for what those would never send.
import { once } from "node:events";
import { chromium } from "playwright-core";
import puppeteer from "puppeteer-core";
import { onTestFinished } from "vitest";
import { WebSocket } from "ws";
import { TOKEN } from "./gateway.js";

export const cdpUrl = (gateway, session, more) =>
  `${gateway.url.replace(/rpc$/, "cdp")}?${new URLSearchParams({ session, token: TOKEN, ...more })}`;

export async function playwrightOn(gateway, { session }, more) {
  const browser = await chromium.connectOverCDP(cdpUrl(gateway, session, more));
  onTestFinished(() => browser.close());
  const [context] = browser.contexts();
  context.setDefaultTimeout(20_000);
  return { browser, context, page: context.pages()[0] };
}

export async function puppeteerOn(gateway, { session }, options) {
  const browser = await puppeteer.connect({ browserWSEndpoint: cdpUrl(gateway, session), ...options });
  onTestFinished(() => browser.disconnect());
  return { browser, page: (await browser.pages())[0] };
}

export async function bareCdp(url, options) {
  const socket = new WebSocket(url, options);
  await once(socket, "open");
  onTestFinished(() => socket.terminate());
  const pending = new Map();
  const cdp = { socket, messages: [], lastId: 0 };
  cdp.closed = new Promise((done) => socket.on("close", (code, reason) => done({ code, reason: String(reason) })));
  socket.on("error", () => {});
  socket.on("message", (data) => {
    const message = JSON.parse(data);
    cdp.messages.push(message);
    const call = pending.get(message.id);
    if (message.error) call?.reject(Object.assign(new Error(message.error.message), { code: message.error.code }));
    else call?.resolve(message.result);
  });
  cdp.send = (method, params, sessionId) =>
    new Promise((resolve, reject) => {
      pending.set(++cdp.lastId, { resolve, reject });
      socket.send(JSON.stringify({ id: cdp.lastId, method, params, sessionId }));
    });
  cdp.events = (name) => cdp.messages.filter(({ method }) => method === name).map(({ params }) => params);
  /** Attaches to the session's first tab. */
  cdp.attach = async () => {
    const [{ targetId, browserContextId }] = (await cdp.send("Target.getTargets")).targetInfos;
    const { sessionId } = await cdp.send("Target.attachToTarget", { targetId, flatten: true });
    return { targetId, browserContextId, sessionId, send: (method, params) => cdp.send(method, params, sessionId) };
  };
  return cdp;
}

/** The status and text with which an upgrade is refused. */
export async function refusalOf(url, options) {
  const [request, response] = await once(
    new WebSocket(url, options).on("error", () => {}),
    "unexpected-response",
  );
  const text = Buffer.concat(await response.toArray()).toString();
  request.destroy();
  return { status: response.statusCode, text };
}

export const driversIn = async (admin, { session }) =>
  (await admin.call("session.list")).sessions
    .find((each) => each.session === session)
    .clients.filter((name) => name.startsWith("driver-"));

/** A shop with a login, whose orders only the server knows. */
export function addShop(site) {
  const shop = { orders: [] };
  const page = (response, html, headers) =>
    response.writeHead(200, { "content-type": "text/html", ...headers }).end(`<!doctype html><title>Shop</title>${html}`);
  const formIn = async (request) => new URLSearchParams(Buffer.concat(await request.toArray()).toString());
  const path = site.add(async (request, response) => {
    const form = await formIn(request);
    if (form.get("password") === "correct horse 7")
      return response.writeHead(303, { "set-cookie": `user=${form.get("user")}; HttpOnly`, location: path }).end();
    const user = /user=(\w+)/.exec(request.headers.cookie ?? "")?.[1];
    if (!user)
      return page(
        response,
        `<form method=post><input name=user aria-label=User><input name=password type=password aria-label=Password>
        <button>Log in</button></form>`,
      );
    if (form.has("tea")) shop.orders.push(`${form.get("tea")} for ${user}`);
    page(
      response,
      `<h1>Hello ${user}</h1><form method=post><input name=tea aria-label=Tea><button>Order</button></form>
      <ul>${shop.orders.map((order) => `<li>${order}`).join("")}</ul>`,
    );
  });
  shop.url = site.origin + path;
  return shop;
}
