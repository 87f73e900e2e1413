import fc from "fast-check";
import { expect, test } from "vitest";
import { eventually, failure, useGateway } from "../support/fixture.js";
import { TOKEN } from "../support/gateway.js";

const world = useGateway();
const status = (id) => ({ jsonrpc: "2.0", id, method: "gateway.status" });

async function post(body) {
  const text = typeof body === "string" ? body : JSON.stringify(body);
  const response = await fetch(`${world.gateway.http}/rpc`, {
    method: "POST",
    headers: { authorization: `Bearer ${TOKEN}` },
    body: text,
  });
  return response.status === 204 ? undefined : response.json();
}

test.each([
  ["{", -32700, null],
  ["", -32700, null],
  ["null", -32600, null],
  ["[]", -32600, null],
  ['"text"', -32600, null],
  ['{"jsonrpc":"2.0","id":1,"method":7}', -32600, 1],
  ['{"jsonrpc":"1.0","id":1,"method":"gateway.status"}', -32600, 1],
  ['{"jsonrpc":"2.0","id":{},"method":"gateway.status"}', -32600, null],
  ['{"jsonrpc":"2.0","id":1,"method":"gateway.status","params":"x"}', -32600, 1],
  ['{"jsonrpc":"2.0","id":"a","method":"constructor"}', -32601, "a"],
  ['{"jsonrpc":"2.0","id":null,"method":"nope"}', -32601, null],
  ['{"jsonrpc":"2.0","id":0,"method":"tab.list","params":["s"]}', -32602, 0],
])("%s is answered with %i", async (text, code, id) => {
  const peer = await world.connect();
  peer.socket.send(text);
  await eventually(() => peer.unclaimed).toMatchObject([{ jsonrpc: "2.0", id, error: { code } }]);
  expect((await peer.call("gateway.status")).version).toMatch(/^\d/);
});

test("a batch is answered with an array, and notifications with nothing", async () => {
  expect(await post([status(1), status()])).toMatchObject([{ id: 1, result: {} }]);
  expect(await post([null, status(2)])).toMatchObject([{ id: null, error: { code: -32600 } }, { id: 2 }]);
  expect(await post([status(), { jsonrpc: "2.0", method: "nope" }, { jsonrpc: "2.0", method: "tab.close" }])).toBeUndefined();
});

test.each([
  ["page.navigate", { tab: "t", uri: "x" }, "uri"],
  ["page.navigate", { tab: "t" }, "url"],
  ["page.navigate", { tab: "t", url: "x", waitUntil: "soon" }, "waitUntil"],
  ["session.open", { viewport: { width: "wide", height: 1 } }, "viewport.width"],
  ["input.click", { tab: "t", x: 1 }, '"y"'],
  ["input.click", { tab: "t", ref: 1, selector: "a" }, "selector"],
  ["input.click", { tab: "t" }, "target"],
  ["input.fill", { tab: "t", x: 1, y: 1, value: "" }, '"x"'],
  ["page.wait", { tab: "t", text: "a", url: "b" }, "exactly one"],
])("%s %j names %s", async (method, params, named) => {
  expect(await failure(world.admin.call(method, params))).toMatchObject({
    code: -32602,
    message: expect.stringContaining(named),
  });
});

test("error kinds have their fixed codes", async () => {
  expect(await failure(world.admin.call("page.snapshot", { tab: "none" }))).toMatchObject({
    code: 1019,
    kind: "TAB_NOT_FOUND",
    retryable: false,
  });
  expect(await failure(world.admin.call("tab.list", { session: "none" }))).toMatchObject({
    code: 1021,
    hint: expect.any(String),
  });
  expect(await failure(world.admin.call("download.read", { download: "none" }))).toMatchObject({ code: 1030 });
});

test("pipelined calls take effect in order, and tabs do not wait for each other", async () => {
  const page = await world.open("");
  const other = await world.open("");
  const blocked = failure(other.via(page.peer).eval("new Promise(() => {})"));
  const blockedId = page.peer.lastId;
  await Promise.all(Array.from({ length: 200 }, (_, index) => page.eval(`saw(${index})`)));
  expect(await page.seen()).toEqual(Array.from({ length: 200 }, (_, index) => index));
  page.peer.cancel(blockedId);
  expect((await blocked).kind).toBe("CANCELLED");
});

test("a deadline counts time in the queue, and a call that never started has no effect", async () => {
  const page = await world.open("<script>onmousedown = () => saw('pressed')</script>");
  const ahead = page.eval("new Promise((done) => setTimeout(done, 600))");
  const error = await failure(page.call("input.click", { x: 5, y: 5, timeoutMs: 50 }));
  expect(error).toMatchObject({ kind: "TIMEOUT", inputSent: "no", message: expect.stringContaining("its turn") });
  await ahead;
  await page.call("input.hover", { x: 9, y: 9 });
  expect(await page.seen()).toEqual([]);
});

test("an id past 2^53 comes back exactly, and cancels only its own call", async () => {
  const { peer, tab } = await world.open("");
  const replies = [];
  peer.socket.on("message", (data) => replies.push(String(data)));
  for (const id of ["9007199254740993", "9007199254740992"])
    peer.socket.send(
      `{"jsonrpc":"2.0","id":${id},"method":"page.wait","params":{"tab":"${tab}","text":"never","timeoutMs":500}}`,
    );
  peer.socket.send('{"jsonrpc":"2.0","method":"$/cancelRequest","params":{"id":9007199254740993}}');
  await eventually(() => replies).toEqual([
    expect.stringMatching(/"id":9007199254740993,.*CANCELLED/),
    expect.stringMatching(/"id":9007199254740992,.*TIMEOUT/),
  ]);
});

test("a wait leaves the queue", async () => {
  const page = await world.open("");
  const waiting = page.call("page.wait", { text: "arrived" });
  await page.run("document.body.append('arrived')");
  expect(await waiting).toEqual({});
});

test("random and mutated messages are each answered exactly once", async () => {
  const { tab, session } = await world.open("<button>Go</button><input>");
  const { methods } = await world.admin.call("rpc.discover");
  const harmless = methods.filter(({ name }) => !/close|drain|\.open|navigate|cdp\.|evaluate|\.wait|pdf|lease|\.run/.test(name));
  const value = fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.constantFrom(1, "input", "Enter", true, -1, 1e300, "\ud800", []));
  const request = fc.constantFrom(...harmless).chain(({ name, params }) => {
    const names = params.map((param) => param.name).filter((param) => !/Ms$|^(tab|session)$/.test(param));
    const place = params.some((param) => param.name === "session")
      ? { session }
      : params.some((param) => param.name === "tab")
        ? { tab }
        : {};
    return fc
      .dictionary(fc.constantFrom("selector", ...names), value, { maxKeys: 3 })
      .map((rest) => ({ method: name, params: { ...rest, ...place, timeoutMs: 200 } }));
  });
  const peer = await world.connect();
  const requests = fc
    .sample(request, { seed: 7, numRuns: 600 })
    .map((body, index) => JSON.stringify({ jsonrpc: "2.0", id: `r${index}`, ...body }));
  const cuts = fc.sample(fc.nat(), { seed: 8, numRuns: 300 });
  const broken = cuts.map((at, index) => requests[index].slice(0, at % requests[index].length));
  const junk = fc.sample(fc.json(), { seed: 9, numRuns: 300 });
  for (const text of [...requests, ...broken, ...junk]) peer.socket.send(text);
  peer.socket.send(Buffer.from([0xff, 0, 0xfe]));
  await eventually(() => peer.unclaimed.length).toBe(1201);
  const answers = peer.unclaimed.filter(({ id }) => /^r\d+$/.test(id));
  expect(new Set(answers.map(({ id }) => id)).size).toBe(600);
  expect(answers.filter(({ error }) => error?.code === -32603)).toEqual([]);
});
