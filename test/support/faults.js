// Plays a fault scenario to a client. A puppet works that client: it has connect, start, finish, cancel, listen and next.
import { expect, onTestFinished } from "vitest";
import { button, driver, eventually } from "./fixture.js";
import { TOKEN } from "./gateway.js";
import { startTcpProxy } from "./proxies.js";

export const FAULT_FLAGS = ["--max-message-bytes", "100000"];

export async function playFaults(world, puppet, steps) {
  const proxy = await startTcpProxy(world.gateway.port);
  onTestFinished(proxy.close);
  const options = steps.find((step) => step.connect)?.connect;
  const { session, tab } = await puppet.connect({ url: proxy.url, token: TOKEN, ...options });
  // It looks at the page past the proxy, and has not joined the session.
  const onlooker = driver(world.admin, { tab });
  const placeOf = (method) => (method === "session.list" ? {} : method.startsWith("session.") ? { session } : { tab });
  let resume;

  const play = {
    connect() {},
    page: ({ page }) => play.call({ call: "page.navigate", params: { url: world.site.page(page) } }),
    /** Makes a call without waiting for it, and then changes its params to `afterwards`. */
    start: ({ start, method, params, afterwards = {} }) =>
      puppet.start({ name: start, method, params: { ...placeOf(method), ...params }, afterwards }),
    async finish({ finish, result = {}, error, includes }) {
      const outcome = await puppet.finish({ name: finish });
      expect(outcome, JSON.stringify(outcome)).toMatchObject(error ? { error } : { result });
      if (includes) expect(outcome.result.text).toContain(includes);
    },
    async call({ call, params, ...expected }) {
      await play.start({ start: "call", method: call, params });
      await play.finish({ finish: "call", ...expected });
    },
    cancel: ({ cancel }) => puppet.cancel({ name: cancel }),
    listen: ({ listen }) => puppet.listen(listen),
    next: async ({ next }) => expect(await puppet.next({})).toMatchObject(next),
    until: ({ until, is }) => eventually(() => onlooker.eval(until)).toEqual(is),
    proxy({ proxy: fault }) {
      if (fault === "stall") resume = proxy.stall();
      else if (fault === "resume") resume();
      else proxy[fault]();
    },
  };
  for (const step of [{ page: button("Save") }, ...steps]) await play[Object.keys(step)[0]](step);
}
