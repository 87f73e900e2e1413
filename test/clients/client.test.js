import { once } from "node:events";
import { createServer } from "node:http";
import { buildSync } from "esbuild";
import { expect, onTestFinished, test } from "vitest";
import { connect, TabwireError } from "../../dist/client.js";
import { FAULT_FLAGS, playFaults } from "../support/faults.js";
import { button, failure, useGateway } from "../support/fixture.js";
import { ROOT, TOKEN } from "../support/gateway.js";
import { FAULTS } from "./faults.js";

const world = useGateway(["--allow-origin", "*", ...FAULT_FLAGS]);

test("the exports are few", async () => {
  expect(Object.keys(await import("../../dist/client.js")).sort()).toEqual(["TabwireError", "connect"]);
  expect(Object.keys(await import("../../dist/index.js"))).toEqual(["serve"]);
});

test("errors are typed, and a signal cancels a call", async () => {
  const client = await connect({ url: world.gateway.url, token: `${TOKEN}\n` });
  onTestFinished(client.close);
  const session = await client.session();
  const { tab } = session;
  await tab.navigate({ url: world.site.page(button("Save")) });
  const error = await failure(tab.click({ selector: "#sav", waitMs: 0 }));
  expect(error).toBeInstanceOf(TabwireError);
  expect(error).toMatchObject({
    kind: "ELEMENT_NOT_FOUND",
    code: 1001,
    data: { diagnostics: { similarElements: [{ text: "Save" }] } },
  });
  expect((await failure(tab.wait({ text: "never" }, { signal: AbortSignal.timeout(50) }))).kind).toBe("CANCELLED");
  await session.openTab();
  expect(await session.tabs()).toHaveLength(2);
  expect((await failure(connect({ url: world.gateway.http, token: "wrong" }))).kind).toBe("FORBIDDEN");
  expect((await failure(connect({ url: "127.0.0.1:1", token: "x" }))).kind).toBe("DISCONNECTED");
});

test("a balancer that reaches no gateway is not taken for a gateway that was never started", async () => {
  const balancer = createServer((_, response) => response.writeHead(503).end());
  await once(balancer.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => balancer.close().closeAllConnections());
  expect(await failure(connect({ url: `127.0.0.1:${balancer.address().port}`, token: "x" }))).toMatchObject({
    kind: "DISCONNECTED",
    data: { hint: expect.stringContaining("try again") },
  });
});

function puppet() {
  const calls = new Map();
  let client, session, stream, events;
  onTestFinished(() => client?.close());
  return {
    async connect(options) {
      client = await connect(options);
      session = await client.session();
      return { session: session.name, tab: session.tab.id };
    },
    start({ name, method, params, afterwards }) {
      const stop = new AbortController();
      const outcome = client.call(method, params, { signal: stop.signal }).then(
        (result) => ({ result }),
        (error) => ({ error: error.data }),
      );
      calls.set(name, { stop, outcome });
      Object.assign(params, afterwards);
    },
    finish: ({ name }) => calls.get(name).outcome,
    cancel: ({ name }) => calls.get(name).stop.abort(),
    async listen(params) {
      stream = await session.events(params);
      events = stream[Symbol.asyncIterator]();
    },
    next: async () => ({ event: (await events.next()).value ?? null, missed: stream.missed }),
  };
}

test.each(Object.keys(FAULTS))("%s", (name) => playFaults(world, puppet(), FAULTS[name]));

test("it runs in a browser", async () => {
  const stdin = { contents: 'export * from "tabwire/client"', resolveDir: ROOT };
  const [bundle] = buildSync({ stdin, bundle: true, globalName: "tabwire", write: false }).outputFiles;
  const page = await world.open(`<script src="${world.site.add((_, response) => response.end(bundle.text))}"></script>`);
  const script =
    "async (options) => (await (await (await tabwire.connect(options)).session()).tab.evaluate({ expression: '6 * 7' })).value";
  expect(await page.eval(script, { args: [{ url: world.gateway.url, token: TOKEN }] })).toBe(42);
});
