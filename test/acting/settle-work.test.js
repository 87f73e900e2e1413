// Which work settling takes for the action's, and which for background.
import { once } from "node:events";
import { afterAll, beforeAll, expect, test } from "vitest";
import { WebSocketServer } from "ws";
import { eventually, useGateway } from "../support/fixture.js";

const world = useGateway();

const SLEEP = "const sleep = (ms) => new Promise((done) => setTimeout(done, ms))";
const go = (script, before = "") =>
  `<button>Go</button><p id=out></p><p id=side></p><script>${SLEEP}; ${before}; document.querySelector("button").onclick = async () => { ${script} }</script>`;
const click = (page, more) => page.call("input.click", { selector: "button", settle: true, ...more });
const DONE = "out.textContent = 'Done'";
/** Calls back in a task of its own, as a framework's scheduler does, which hides what the work descends from. */
const SCHEDULER =
  "const schedule = (then) => { const { port1, port2 } = new MessageChannel(); port1.onmessage = then; port2.postMessage(0) }";
const worker = (code) => `new Worker(URL.createObjectURL(new Blob([${JSON.stringify(code)}])))`;

/** One address for every operation. It answers after as many milliseconds as the query says. */
const api = () =>
  world.site.page((request, response) => setTimeout(() => response.end("ok"), Number(request.url.split("?")[1])).unref());
const stream = (words, { ends = true } = {}) =>
  world.site.page((_, response) => {
    const left = [...words];
    response.writeHead(200, { "content-type": "text/event-stream" }).flushHeaders();
    const timer = setInterval(
      () => (left.length > 0 ? response.write(`data: ${left.shift()}\n\n`) : ends && response.end()),
      150,
    );
    response.on("close", () => clearInterval(timer));
  });

/** It answers `[[ms, text], …]` with each text after its time. At /beat it also sends a heartbeat. */
let server;
beforeAll(async () => {
  server = new WebSocketServer({ host: "127.0.0.1", port: 0 }).on("connection", (socket, { url }) => {
    let beats = 0;
    const timer = setInterval(() => url === "/beat" && socket.send(`beat ${beats++}`), 50);
    socket.on("close", () => clearInterval(timer));
    socket.on("message", (data) => {
      for (const [ms, text] of JSON.parse(data)) setTimeout(() => socket.send(text), ms).unref();
    });
  });
  await once(server, "listening");
});
afterAll(() => server.close());
const socket = (path = "/") => `const socket = new WebSocket("ws://127.0.0.1:${server.address().port}${path}");
  const ask = (...replies) => socket.send(JSON.stringify(replies));
  socket.onopen = () => ${path === "/"} && saw("ready");
  socket.onmessage = ({ data }) => (data.startsWith("beat") ? saw("ready") : out.append(data))`;

/** A page whose background work calls `saw` is opened once that has gone round. */
async function open(script, before = "", rounds = before.includes("saw(") ? 1 : 0) {
  const page = await world.open(go(script, before));
  await eventually(async () => (await page.seen()).length).toBeGreaterThanOrEqual(rounds);
  return page;
}

const gql = () => `const gql = async (ms) => { await 0; await (await fetch("${api()}?" + ms, { method: "POST" })).text() }`;
const POLL = "let n = 0; setInterval(() => gql(150).then(() => ++n > 2 && saw(n)), 100)";
const FOREVER = (body) => `(async () => { for (let n = 0; ; n++) { ${body}; if (n > 1) saw(n) } })()`;

test.each([
  ["a chain of requests and pauses", () => [`for (let n = 0; n < 6; n++) { await gql(100); await sleep(150) } ${DONE}`, gql()]],
  [
    "a job that it polls for",
    () => [
      `let n = 0; const id = setInterval(() => gql(0).then(() => { if (++n > 4) { clearInterval(id); ${DONE} } }), 300)`,
      gql(),
    ],
  ],
  ["a request with the code and address of a poll", () => [`await gql(700); ${DONE}`, `${gql()}; ${POLL}`]],
  ["the same, behind a scheduler", () => [`schedule(() => gql(700).then(() => ${DONE}))`, `${SCHEDULER}; ${gql()}; ${POLL}`]],
  [
    "a pause as long as a background loop's",
    () => [`await sleep(200); await sleep(200); ${DONE}`, "(async () => { for (;;) saw(await sleep(200)) })()"],
  ],
  [
    "a queue that an old timer flushes",
    () => [
      "queue.push(1); await sleep(200)",
      `const queue = []; setInterval(() => queue.pop() && fetch("${api()}?600").then(() => ${DONE}), 20)`,
    ],
  ],
  [
    "its request in a queue behind a poll of the same address",
    () => [
      `await queued("pay", 600); ${DONE}`,
      `const url = "${api()}"; let last = Promise.resolve();
      const queued = (body, ms) => (last = last.then(() => fetch(url + "?" + ms, { method: "POST", body })));
      ${FOREVER('await queued("poll " + n, 100)')}`,
    ],
  ],
  [
    "a database in the browser",
    () => [
      `indexedDB.open("shop").onupgradeneeded = ({ target }) => {
        const [store, until] = [target.result.createObjectStore("orders"), performance.now() + 200];
        (function put() { if (performance.now() < until) store.put(1, 1).onsuccess = put })();
        target.onsuccess = () => ${DONE} }`,
    ],
  ],
  [
    "a key that it derives",
    () => [
      `const salt = new Uint8Array(8), key = await crypto.subtle.importKey("raw", salt, "PBKDF2", false, ["deriveBits"]);
      await crypto.subtle.deriveBits({ name: "PBKDF2", hash: "SHA-256", salt, iterations: 300000 }, key, 256); ${DONE}`,
    ],
  ],
  [
    "a timer on a page that has a Map of its own",
    () => [
      `document.body.addEventListener("keyup", () => {}); await sleep(100); ${DONE}`,
      "function Map() {}; function WeakRef() {}",
    ],
  ],
  [
    "a stream that it fetches",
    () => [
      `const { body } = await fetch("${stream(["a", "b", "Done"])}"); for await (const part of body.pipeThrough(new TextDecoderStream())) out.append(part)`,
    ],
  ],
  [
    "an EventSource that it opens",
    () => [
      `const source = new EventSource("${stream(["a", "b", "Done"], { ends: false })}"); source.onmessage = ({ data }) => { if (data === "Done") { source.close(); ${DONE} } }`,
    ],
  ],
  ["a late answer on a socket with a heartbeat", () => ["side.append('Sending'); ask([1200, 'Done'])", socket("/beat")]],
  ["an answer in many frames", () => ["ask([0, 'a'], [150, 'b'], [300, 'c'], [450, 'd'], [600, 'Done'])", socket()]],
  [
    "a worker's answer",
    () => [
      "helper.postMessage(1)",
      `const helper = ${worker("postMessage(0); onmessage = () => setTimeout(() => postMessage(1), 250)")}; helper.onmessage = ({ data }) => data ? ${DONE} : saw("ready")`,
    ],
  ],
  ["text that a loop writes", () => ["for (const letter of 'Well, Done') { await sleep(250); out.append(letter) }"]],
])("settle waits for %s", async (_, page) => {
  const result = await click(await open(...page()));
  expect([result.changes, result.settled]).toEqual([expect.stringContaining("Done"), undefined]);
});

test.each([
  ["a poll with no pause", () => `${gql()}; ${FOREVER("await gql(100)")}`],
  [
    "a poll by XMLHttpRequest",
    () =>
      FOREVER(
        `await new Promise((onload) => { const request = Object.assign(new XMLHttpRequest(), { onload }); request.open("GET", "${api()}?100"); request.send() })`,
      ),
  ],
  [
    "a worker's poll",
    () =>
      `${worker(`const saw = postMessage; ${FOREVER(`await (await fetch("${api()}?100")).text()`)}`)}.onmessage = () => saw(1)`,
  ],
  ["a long poll", () => `fetch("${api()}?60000")`],
  ["a stream", () => `new EventSource("${stream("abcdefghijklmnopqrstuvwxyz".repeat(9))}").onmessage = () => saw(1)`],
  ["a socket's heartbeat", () => `${socket("/beat")}; setInterval(() => socket.readyState && ask(), 30)`],
  [
    "a loop behind a scheduler",
    () => `${SCHEDULER}; let n = 0; (function beat() { if (++n > 40) saw(1); setTimeout(() => schedule(beat), 30) })()`,
  ],
])("a click that does nothing is settled beside %s", async (_, before) => {
  const { changes, settled } = await click(await open("", before()));
  expect([changes, settled]).toEqual(["", undefined]);
});

test.each([
  ["a beacon", () => `navigator.sendBeacon("${api()}?60000")`],
  ["an animation loop", () => "(function turn(at) { side.style.rotate = at + 'deg'; requestAnimationFrame(turn) })(0)"],
  ["a clock", () => "let n = 0; side.textContent = n; setInterval(() => { side.textContent = ++n }, 1000)"],
])("%s that the click begins is not waited out", async (_, script) => {
  const { changes, settled } = await click(await open(`${DONE}; ${script()}`));
  expect([changes, settled]).toEqual([expect.stringContaining("Done"), undefined]);
});

test("a poll that goes through a scheduler in each round does not hold up a click", async () => {
  const poll =
    "let n = 0; (function poll() { gql(0).then(() => setTimeout(() => { if (++n > 4) saw(n); schedule(poll) }, 300)) })()";
  const { changes, settled } = await click(await open(`await sleep(500); ${DONE}`, `${SCHEDULER}; ${gql()}; ${poll}`));
  expect([changes, settled]).toEqual(["+ Done", undefined]);
});

test("a new page is settled beside its own poll, stream and clock", async () => {
  const page = await world.open();
  const life = `${gql()}; ${POLL}; new EventSource("${stream([], { ends: false })}"); setInterval(() => { side.textContent = Date.now() }, 100)`;
  expect((await page.call("page.navigate", { url: world.site.page(go("", life)), settle: true })).settled).toBeUndefined();
});

test.each([
  ["a long timer", () => [`await sleep(9000); ${DONE}`], undefined],
  ["a loop that waits for something", () => [`while (!window.isReady) await sleep(50); ${DONE}`], undefined],
  [
    "a socket that has only acknowledged",
    () => ["ask([0, ''])", socket()],
    [{ method: "WEBSOCKET", url: expect.stringMatching(/^ws:/) }],
  ],
])("no change is not called settled where the click has left %s", async (_, page, pending) => {
  const result = await click(await open(...page()));
  expect([result.changes, result.settled, result.pending]).toEqual(["", false, pending]);
});

test("a poll that one click left running does not hold up the next", async () => {
  const page = await open(`if (!window.began) { began = true; for (;;) await gql(100) } ${DONE}`, gql());
  expect((await click(page, { timeoutMs: 3000 })).settled).toBe(false);
  const { changes, settled } = await click(page);
  expect([changes, settled]).toEqual(["+ Done", undefined]);
});

test("a debounced search is waited for each time", async () => {
  const page = await world.open(`<input><p id=out></p><script>${SCHEDULER}; ${gql()}; let timer;
    oninput = ({ target }) => schedule(() => { clearTimeout(timer); timer = setTimeout(() => gql(50).then(() => { out.textContent = "Found " + target.value }), 200) })</script>`);
  for (const [text, found] of [
    ["abcdef", "Found abcdef"],
    ["g", "Found abcdefg"],
  ])
    expect((await page.call("input.type", { selector: "input", text, settle: true })).changes).toContain(found);
});

test("a long address in pending is cut", async () => {
  const url = api();
  const { pending } = await click(await open(`fetch("${url}?60000?${"x".repeat(3000)}")`), { timeoutMs: 2500 });
  expect(pending).toEqual([{ request: expect.any(String), method: "GET", url: `${url}?…` }]);
});

test("a failed request that the page does not handle is still an unhandled rejection", async () => {
  const page = await open(
    `fetch("${world.site.add((request) => request.destroy())}")`,
    "onunhandledrejection = ({ reason }) => seen.push(reason.name)",
  );
  await click(page);
  await eventually(page.seen).toEqual(["TypeError"]);
});

test.each([
  ["is not waited for", `await fetch(location.href, { method: "POST" }); ${DONE}`],
  ["can still be read later", `const r = await fetch(""); await sleep(200); if ((await r.text()).includes("Go")) ${DONE}`],
  [
    "leaves alone a stream that the page holds",
    `const { body } = await fetch(""); await sleep(200); await body.pipeTo(new WritableStream()); ${DONE}`,
  ],
])("a response that may not be stored, and that the page does not read, %s", async (_, script) => {
  const { changes, settled } = await click(await world.open(go(script)));
  expect([changes, settled]).toEqual([expect.stringContaining("Done"), undefined]);
});
