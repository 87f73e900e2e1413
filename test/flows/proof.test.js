// A recording keeps what its last action led to, and which press commits the job.
import { expect, test } from "vitest";
import { WebSocketServer } from "ws";
import { button, failure, useGateway } from "../support/fixture.js";

const world = useGateway();

const FIELD = "<input id=f name=payee aria-label=Payee>";
const isRefused = (payee) => payee === "Nobody";

/** A form that posts to its own address. `answer` gets the payee, and the payees who have been paid. */
function posting(answer, field = FIELD) {
  const paid = ["Yew", "Oak", "Fir"];
  const form = `<form method=post>${field}<button>Pay</button></form>`;
  return world.site.page(async (request, response) => {
    const payee = new URLSearchParams((await request.toArray()).join("")).get("payee");
    if (payee && !isRefused(payee)) paid.unshift(payee);
    response.writeHead(200, { "content-type": "text/html; charset=utf-8" }).end(payee ? answer(payee, paid, form) : form);
  });
}

const inPage = (script, more = "") =>
  world.site.page(`${more}<div id=box>${FIELD}<button onclick="pay(f.value, f.value == 'Nobody')">Pay</button></div>
    <div id=out></div><script>function pay(payee, refused) { ${script} }</script>`);

async function record(url, { settle = true, more } = {}) {
  const page = await world.open();
  await page.go(url);
  await page.call("recording.start");
  await page.call("input.fill", { selector: "#f", value: "Acme" });
  await page.call("input.click", { ref: await page.ref("Pay"), settle });
  await more?.(page);
  return page.call("recording.stop", { variables: { payee: "Acme" } });
}

const replay = async (flow, payee, waitMs) =>
  (await world.open()).call("tab.replay", { flow, variables: { payee }, waitMs, timeoutMs: 50_000 });

const WHY = "No such payee";
const items = (texts) => `<ul>${texts.map((text) => `<li>${text}`).join("")}</ul>`;

test.each([
  [
    "a message with an id and a date, over a list that moves on",
    () =>
      posting((payee, paid, form) =>
        isRefused(payee)
          ? `<p>${WHY}</p>${form}`
          : `<p>Payment x${paid.length}f to ${payee.toUpperCase()} was added on ${new Date(2031, paid.length, 9).toDateString()}.</p>${items(paid.slice(0, 3))}`,
      ),
  ],
  [
    "one word on a page that is otherwise the same",
    () => posting((payee) => `<h1>Result</h1><p>Thank you for calling.<p>${isRefused(payee) ? WHY : "Accepted"}`),
  ],
  [
    "a row in a list, and no message",
    () => posting((payee, paid) => `<h1>Payments</h1>${isRefused(payee) ? `<p>${WHY}` : ""}${items(paid)}`),
  ],
  [
    "a toast that comes late",
    () =>
      inPage(
        `out.role = 'status'; out.textContent = 'Saving…'; setTimeout(() => out.textContent = refused ? '${WHY}' : 'Saved', 300)`,
      ),
  ],
  ["a form that closes either way", () => inPage(`box.remove(); if (refused) out.textContent = '${WHY}'`)],
  ["an alert", () => inPage(`alert(refused ? '${WHY}' : 'Paid ' + payee)`)],
  [
    "a count that goes up",
    () => inPage(`refused ? out.textContent = '${WHY}' : n.textContent = payee.length + ' paid'`, "<p id=n>2 paid</p>"),
  ],
])("%s tells an accepted run from a refused one", async (_, site) => {
  const { flow } = await record(site());
  await replay(flow, "Bolt and Co", 10_000);
  expect(await failure(replay(flow, "Nobody", 600))).toMatchObject({
    kind: "EFFECT_MISSING",
    message: expect.stringContaining(WHY),
    committed: "yes",
  });
});

const saved = (payee, _, form) => `<p>${isRefused(payee) ? WHY : "It was added."}</p>${form}${button("Log out")}`;

test("a recording that is stopped right after its click still has a proof", async () => {
  const { flow } = await record(posting(saved), { settle: false });
  expect(flow.steps.at(-1).proof).toEqual({ texts: ["It was added."] });
});

test("a form that is refused before the flow's last step stops it there", async () => {
  const more = async (page) => page.call("input.click", { ref: await page.ref("Log out") });
  const { flow } = await record(posting(saved), { more });
  expect(await failure(replay(flow, "Nobody", 300))).toMatchObject({ step: 1, message: expect.stringContaining(WHY) });
});

test("a wait for a text that never comes ends after waitMs, with the page's message", async () => {
  const { flow } = await record(posting(saved), { more: (page) => page.call("page.wait", { text: "It was added" }) });
  expect(await failure(replay(flow, "Nobody", 600))).toMatchObject({
    kind: "TIMEOUT",
    message: expect.stringMatching(/after 600 ms.*No such/),
  });
});

test("a field's own complaint is the page's message", async () => {
  const { flow } = await record(posting(saved, FIELD.replace(">", " pattern=[A-M].*>")));
  expect((await failure(replay(flow, "Nobody", 300))).message).toMatch(/The page says: "Payee: .*format/);
});

test.each(["fetch(location.href)", "socket.send(1)"])("the first press that leads to %s commits", async (sends) => {
  const server = new WebSocketServer({ host: "127.0.0.1", port: 0 });
  // A socket that gives no answer would be waited for up to the cap.
  server.on("connection", (socket) => socket.on("message", () => socket.send("ok")));
  await new Promise((listening) => server.on("listening", listening));
  try {
    const html = (last) => `<link rel=icon href=data:,>${button("More")}<button onclick="${sends}">Pay</button>
      <button onclick="${sends}">${last}</button><script>socket = new WebSocket("ws://127.0.0.1:${server.address().port}")</script>`;
    const open = async (content) => {
      const page = await world.open(content, { recordNetwork: false });
      await page.call("page.wait", { expression: "socket.readyState == 1" });
      return page;
    };
    const page = await open(html("Close"));
    await page.call("recording.start");
    for (const nth of [0, 1, 2]) await page.call("input.click", { selector: "button", nth, settle: true });
    const { flow, warnings } = await page.call("recording.stop");
    expect([flow.steps.map(({ commits }) => commits), warnings]).toEqual([
      [undefined, true, undefined],
      [expect.stringMatching(/Step 1 .*"Pay".* "commits"/)],
    ]);
    const stop = async (content, steps) =>
      failure((await open(content)).call("tab.replay", { flow: { ...flow, steps }, waitMs: 0 }));
    const noPay = html("Close").replace(">Pay<", ">Wait<");
    expect(await stop(html("Dismiss"), flow.steps)).toMatchObject({ step: 2, committed: "yes" });
    expect(await stop(noPay, flow.steps)).toMatchObject({ step: 1, inputSent: "yes", committed: "no" });
    const unmarked = flow.steps.map(({ commits: _, ...step }) => step);
    expect(await stop(noPay, unmarked)).toMatchObject({ step: 1, committed: "yes" });
  } finally {
    for (const socket of server.clients) socket.terminate();
    server.close();
  }
});

const failureOf = (flow, variables) =>
  world.open().then((page) => failure(page.call("tab.replay", { flow, variables, waitMs: 300, timeoutMs: 50_000 })));

test.each([
  ["that is the same for every row does not commit", "", "New", 2],
  ["that a variable picks commits", "", "Acme", 0],
  ["that also writes commits", "onclick=\"navigator.sendBeacon('')\"", "New", 0],
])("a link %s", async (_, more, name, marked) => {
  const page = await world.open(`<a href="${posting(saved)}" ${more}>${name}</a>`);
  await page.call("recording.start");
  await page.call("input.click", { selector: "a", settle: true });
  await page.call("input.fill", { selector: "#f", value: "Acme" });
  await page.call("input.click", { selector: "button", settle: true });
  const { flow } = await page.call("recording.stop", { variables: { payee: "Acme" } });
  expect(flow.steps.findIndex(({ commits }) => commits)).toBe(marked);
});

const accept = (page) => page.call("dialog.answer", { accept: true, settle: true });

test("a press that asked first when it was recorded commits only where it sends at once", async () => {
  const site = inPage(`if (refused) return; if (payee == "Elm" || confirm("Pay?")) fetch("").then(() => out.append("Paid."))`);
  const { flow } = await record(site, { more: accept });
  expect(await failureOf(flow, { payee: "Elm" })).toMatchObject({ step: 1, committed: "yes" });
  expect(await failureOf(flow, { payee: "Nobody" })).toMatchObject({ step: 1, committed: "no" });
});

test("a dialog may show a typed sum in its own form, but not another sum", async () => {
  const sum = `(payee == "7" ? 70 : +payee).toLocaleString("en", { minimumFractionDigits: 2 })`;
  const page = await world.open();
  await page.go(inPage(`if (confirm("Pay " + ${sum} + "?")) out.append("Paid.")`));
  await page.call("recording.start");
  await page.call("input.fill", { selector: "#f", value: "12.50" });
  await page.call("input.click", { selector: "button", settle: true });
  await accept(page);
  const { flow } = await page.call("recording.stop", { variables: { payee: "12.50" } });
  expect((await replay(flow, "1250.5", 10_000)).results).toHaveLength(3);
  expect(await failureOf(flow, { payee: "7" })).toMatchObject({ kind: "NO_DIALOG" });
});

test("an older row with the same name does not prove a run that the page refuses", async () => {
  const rows = (paid) => paid.map((payee) => `<tr><td>${payee}<td>12.50`).join("");
  const list = (payee, paid) => `<h1>Payments</h1>${payee === "Oak" ? "<p>Over the limit" : ""}<table>${rows(paid)}</table>`;
  const { flow } = await record(posting(list));
  await replay(flow, "Yew", 10_000);
  expect((await failureOf(flow, { payee: "Oak" })).message).toContain("Over the limit");
});

test("an older row with the same name and another sum does not prove a run that is refused in silence", async () => {
  const paid = [
    ["Yew", 5],
    ["Oak", 20],
    ["Fir", 2000],
  ];
  const form = `<form method=post>${FIELD}<input id=s name=sum aria-label=Sum><button>Pay</button></form>`;
  const url = world.site.page(async (request, response) => {
    const { payee, sum } = Object.fromEntries(new URLSearchParams((await request.toArray()).join("")));
    if (payee && sum < 2000) paid.unshift([payee, Number(sum)]);
    const rows = paid.map(([name, each]) => `<tr><td>${name}<td>${each.toLocaleString("en", { minimumFractionDigits: 2 })}`);
    response.writeHead(200, { "content-type": "text/html" }).end(payee ? `<h1>Payments</h1><table>${rows.join("")}` : form);
  });
  const page = await world.open();
  await page.go(url);
  await page.call("recording.start");
  await page.call("input.fill", { selector: "#f", value: "Acme" });
  await page.call("input.fill", { selector: "#s", value: "12.50" });
  await page.call("input.click", { ref: await page.ref("Pay"), settle: true });
  const { flow } = await page.call("recording.stop", { variables: { payee: "Acme", sum: "12.50" } });
  await (await world.open()).call("tab.replay", { flow, variables: { payee: "Oak", sum: "1250.5" } });
  expect((await failureOf(flow, { payee: "Oak", sum: "2000" })).message).toContain('has no row with "Oak" and "2000"');
  expect(paid.map(String).slice(0, 2)).toEqual(["Oak,1250.5", "Acme,12.5"]);
});

test("a proof that is missing is quoted with no number that the page never showed", async () => {
  const { flow } = await record(inPage(`out.append(refused ? "${WHY}" : "Payment 204 was added.")`));
  expect((await failureOf(flow, { payee: "Nobody" })).message).toContain('"Payment {{*#}} was added."');
});
