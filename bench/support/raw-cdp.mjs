import { once } from "node:events";
import { WebSocket } from "ws";

/** The least that a CDP client can be: the floor that everything is measured against. */
export async function rawCdp(url) {
  const socket = new WebSocket(url, { perMessageDeflate: false });
  await once(socket, "open");
  const pending = new Map();
  let lastId = 0;
  socket.on("message", (data) => {
    const { id, result, error } = JSON.parse(data);
    if (error) pending.get(id)?.reject(new Error(error.message));
    else pending.get(id)?.resolve(result);
    pending.delete(id);
  });
  const send = (method, params, sessionId) =>
    new Promise((resolve, reject) => {
      pending.set(++lastId, { resolve, reject });
      socket.send(JSON.stringify({ id: lastId, method, params, sessionId }));
    });
  return { send, close: () => socket.terminate() };
}

/** A tab of its own on a raw socket, set up as the gateway sets up its own. */
export async function rawTab(browser) {
  const cdp = await rawCdp(browser.url);
  const { browserContextId } = await cdp.send("Target.createBrowserContext", { disposeOnDetach: true });
  const { targetId } = await cdp.send("Target.createTarget", { url: "about:blank", browserContextId, newWindow: true });
  const { sessionId } = await cdp.send("Target.attachToTarget", { targetId, flatten: true });
  const send = (method, params) => cdp.send(method, params, sessionId);
  await send("Emulation.setFocusEmulationEnabled", { enabled: true });
  await send("Emulation.setDeviceMetricsOverride", { width: 1280, height: 720, deviceScaleFactor: 1, mobile: false });
  const evaluate = async (expression) =>
    (await send("Runtime.evaluate", { expression, returnByValue: true, awaitPromise: true })).result.value;
  return {
    send,
    evaluate,
    pageUrl: `ws://127.0.0.1:${browser.port}/devtools/page/${targetId}`,
    async goto(url) {
      await send("Page.navigate", { url });
      await evaluate("document.readyState === 'complete' || new Promise((done) => addEventListener('load', () => done()))");
    },
    close: cdp.close,
  };
}
