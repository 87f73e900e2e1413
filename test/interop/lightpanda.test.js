// The real Lightpanda: reading and acting.
import { once } from "node:events";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { WebSocketServer } from "ws";
import { button, failure, refIn, useGateway } from "../support/fixture.js";
import { runTabwire } from "../support/gateway.js";
import { startLightpanda } from "../support/lightpanda.js";
import { envFor, startMcp } from "../support/mcp.js";

let lightpanda;
afterAll(() => lightpanda?.stop());
const world = useGateway(async () => {
  lightpanda = await startLightpanda();
  return ["--cdp", lightpanda.url];
});

/** A page that shows the body that was posted to it. */
const echo = () =>
  world.site.add(async (request, response) => {
    const body = Buffer.concat(await request.toArray());
    response.writeHead(200, { "content-type": "text/html" }).end(`<title>Sent</title><p>${body}`);
  });

const form = () => `<title>Order</title><form method=post action=${echo()}>
  <label>City <input name=city value=Bergen></label><textarea name=memo aria-label=Note></textarea>
  <input type=date name=day aria-label=Day><select name=tea aria-label=Tea><option>Assam<option>Sencha</select>
  <label><input type=checkbox name=gift> Gift</label><button>Send</button></form>`;

const orders = (...names) =>
  `<table><tr><th>Name<th>Action${names.map((name) => `<tr><td>${name}<td>${button("Delete", name)}`).join("")}</table>`;

test("navigating gives the title and the status, and goes through the history", async () => {
  const page = await world.open("<title>First</title>");
  expect(await page.go(`${world.site.origin}/missing`)).toMatchObject({ status: 404 });
  expect(await page.call("page.back")).toMatchObject({ title: "First", status: 200 });
  expect(await page.call("page.forward")).toMatchObject({ status: 404 });
  expect(await page.call("page.reload")).toMatchObject({ url: `${world.site.origin}/missing` });
});

test("a page that does not load is a failure, also after a click", async () => {
  const dropped = world.site.page((request) => request.socket.destroy());
  const page = await world.open(`<a href=${dropped}>Go</a>`);
  expect((await page.call("input.click", { selector: "a" })).effects.navigated.error).toBeTruthy();
  expect((await failure(page.go(dropped))).kind).toBe("NAVIGATION_FAILED");
});

test.each(["<a id=go href=TO>Go</a>", `<button id=go onclick="location.href = 'TO'">Go</button>`])(
  "the navigation that %s begins is always in the click's effects",
  async (html) => {
    const next = world.site.page("Next");
    const [page, url] = [await world.open(), world.site.page(html.replace("TO", next))];
    for (let times = 0; times < 10; times++) {
      await page.go(url);
      expect((await page.call("input.click", { selector: "#go" })).effects).toEqual({ navigated: { url: next } });
    }
  },
);

test("a snapshot has the page's text and controls, and nothing that a linked sheet hides", async () => {
  const sheet = world.site.add((_, response) =>
    response
      .writeHead(200, { "content-type": "text/css" })
      .end(".a { display: none } .b { visibility: hidden } .c { opacity: 0 }"),
  );
  const page = await world.open(`<link rel=stylesheet href=${sheet}><h1>Tea <small>shop</small></h1>
    <p class=a>one<p class=b>two<p class=c>three</p><p>Open <code>daily</code></p><div id=more>More</div><div id=host></div>
    <iframe title=Map src=/map></iframe>
    <script>more.addEventListener("click", saw); host.attachShadow({ mode: "closed" }).innerHTML = "<button>Buy</button>"</script>`);
  expect((await page.text()).split("\n")).toEqual([
    'heading "Tea shop"',
    "Open daily",
    '[1] clickable "More"',
    '[2] button "Buy"',
    `iframe "Map" src="${world.site.origin}/map"`,
  ]);
});

test("a later snapshot follows the page's changes", async () => {
  const page = await world.open("<style>.off p { display: none }</style><div id=box><p>Old</p></div><p id=text>Before");
  for (let times = 0; times < 3; times++) await page.text();
  await page.run(`box.className = "off"; text.firstChild.data = "After"`);
  expect(await page.text()).toBe("After");
});

test("read, table, find, wait and the logs", async () => {
  const page = await world.open(`<h2>Orders</h2>${orders("Ann", "Bo")}<script>console.log("ready")</script>`);
  expect((await page.call("page.read")).markdown).toMatch(/^## Orders\n\n\| Name \| Action \|/);
  expect((await page.call("page.table", { selector: "table" })).rows.map(([name]) => name)).toEqual(["Ann", "Bo"]);
  expect((await page.call("page.find", { text: "Delete" })).matches.map(({ record }) => record)).toEqual(["Ann", "Bo"]);
  await page.run(`setTimeout(() => fetch("/late").then(() => document.body.append("Late")), 50)`);
  await page.call("page.wait", { text: "Late" });
  expect((await page.call("page.network", { filter: "late" })).entries).toMatchObject([{ status: 404 }]);
  const [logged] = (await page.call("page.console")).entries;
  expect([logged.text, new Date(logged.time).getFullYear() > 2000]).toEqual(["ready", true]);
});

test.each([
  ["Enter", (page, text) => page.call("input.press", { ref: refIn(text, "City"), key: "Enter" })],
  ["its button", (page, text) => page.call("input.click", { ref: refIn(text, "Send") })],
])("a form is filled in and sent by %s", async (_, send) => {
  const page = await world.open(form());
  const text = await page.text();
  await page.call("input.fill", { ref: refIn(text, "City"), value: "Tromsøx" });
  await page.call("input.press", { key: "Backspace" });
  await page.call("input.type", { ref: refIn(text, "Note"), text: "a\nb" });
  await page.call("input.fill", { ref: refIn(text, "Day"), value: "2027-03-04" });
  await page.call("input.select", { ref: refIn(text, "Tea"), options: ["sencha"] });
  await page.call("input.check", { ref: refIn(text, "Gift"), checked: true });
  expect((await send(page, text)).effects.navigated).toBeDefined();
  expect(await page.text()).toBe("city=Troms%C3%B8&memo=a%0D%0Ab&day=2027-03-04&tea=Sencha&gift=on");
});

test("a field that refuses the text keeps its own", async () => {
  const page = await world.open(`<input id=f value=12 oninput="this.value = this.value.replace(/\\D/g, '')">`);
  expect((await failure(page.call("input.fill", { selector: "#f", value: "abc" }))).kind).toBe("INVALID_VALUE");
  expect(await page.eval("f.value")).toBe("12");
});

test("the page's own handlers hear of a focus and a choice, with its own names and nodes", async () => {
  const page = await world.open(`<select id=f onfocus="saw('focus')" onchange="saw(this.value)"><option>Ash<option>Elm</select>
    <script>f.mark = "own"; f.addEventListener("input", (event) => saw(event.target.mark))</script>`);
  await page.call("input.select", { selector: "#f", options: ["Elm"] });
  expect(await page.seen()).toEqual(["focus", "own", "Elm"]);
});

test("typing adds to what an email field holds", async () => {
  const page = await world.open("<input id=f type=email value=ann>");
  await page.call("input.type", { selector: "#f", text: "@b.test" });
  expect(await page.eval("[f.type, f.value]")).toEqual(["email", "ann@b.test"]);
});

test.each([
  ["type=number", "-1.5", "-1.5"],
  ["type=number value=3", ".2x5", "3.25"],
  ["type=email", "a b", "a b"],
  ["maxlength=3", "abcde", "abc"],
])("typing in <input %s> the keys %s gives what a browser gives", async (attributes, text, value) => {
  const page = await world.open(`<input id=f ${attributes} onchange=saw(this.value)><input>`);
  await page.call("input.type", { selector: "#f", text });
  await page.call("input.press", { key: "Tab" });
  expect(await page.seen()).toEqual([value]);
});

test("keys add to a field that was clicked, and replace the text of one that Tab reached", async () => {
  const page = await world.open("<input id=f value=one><input id=g value=two>");
  await page.call("input.click", { selector: "#f" });
  for (const key of ["x", "Tab", "y"]) await page.call("input.press", { key });
  expect(await page.eval("[f.value, g.value]")).toEqual(["onex", "y"]);
});

test("a text that is no colour is refused", async () => {
  const page = await world.open("<input id=f type=color value=#112233>");
  expect((await failure(page.call("input.fill", { selector: "#f", value: "blurple" }))).kind).toBe("INVALID_VALUE");
  expect((await page.call("input.fill", { selector: "#f", value: "black" })).value).toBe("#000000");
});

test("a form that the browser will not send shows which field is wrong", async () => {
  const page = await world.open("<form><input aria-label=City required><button>Send</button></form>");
  expect((await page.call("input.click", { selector: "button", settle: true })).changes).toMatch(/"City" required invalid/);
});

test("what only a layout could prove is not claimed", async () => {
  const page = await world.open(`<div role=grid><div role=row><div role=gridcell>a</div></div></div>
    <input id=f role=combobox aria-controls=l onclick="l.hidden = false">
    <div id=l role=listbox hidden onclick="f.value = 'Oak'; l.hidden = true"><p role=option>Oak</div>`);
  expect((await page.call("page.table")).complete).toBe(false);
  const { unconfirmed } = await page.call("input.select", { selector: "#f", options: ["Oak"] });
  expect([unconfirmed, await page.eval("f.value")]).toEqual([true, "Oak"]);
});

test("a modal dialog keeps clicks from the page behind it", async () => {
  const page = await world.open(`${button("Behind")}<dialog id=d>${button("Yes")}</dialog><script>d.showModal()</script>`);
  expect((await failure(page.call("input.click", { selector: "body > button", waitMs: 0 }))).kind).toBe("ELEMENT_OBSCURED");
  expect(await page.text()).not.toContain("Behind");
  await page.call("input.click", { ref: await page.ref("Yes") });
  expect(await page.seen()).toEqual(["Yes"]);
});

test("a click on a control lands on the content that fills it", async () => {
  const page = await world.open(`<div id=f role=treeitem><div onclick="saw('inner')">Letters</div></div>`);
  await page.call("input.click", { selector: "#f" });
  expect(await page.seen()).toEqual(["inner"]);
});

test("a click reaches its element wherever Lightpanda puts it", async () => {
  const page = await world.open(`${button("Large", "Large", 'style="width: 300px; height: 300px"')}${button("Next")}
    <div id=host></div>${"<p>text</p>".repeat(600)}${button("Far")}
    <script>host.attachShadow({ mode: "open" }).innerHTML = \`${button("Inner")}\`</script>`);
  const names = ["Far", "Large", "Next", "Inner"];
  for (const name of names) await page.call("input.click", { ref: await page.ref(name) });
  const [{ rect }] = (await page.call("page.find", { text: "Next" })).matches;
  await page.call("input.click", { x: rect.x + rect.w / 2, y: rect.y + rect.h / 2 });
  expect(await page.seen()).toEqual([...names, "Next"]);
});

test("a ref follows its row, and is stale once the row shows another record", async () => {
  const page = await world.open(orders("Ann", "Bo"));
  const [ann, bo] = [await page.ref("Delete"), await page.ref("Delete", 1)];
  await page.run(`document.body.innerHTML = ${JSON.stringify(orders("Bo", "Cy"))}`);
  await page.call("input.click", { ref: bo });
  expect((await failure(page.call("input.click", { ref: ann }))).kind).toBe("STALE_REF");
  expect(await page.seen()).toEqual(["Bo"]);
});

test("a click that would land on another element is cancelled", async () => {
  const page = await world.open(
    `<button id=keep onpointerover="this.before(other)">Keep</button>${button("Drop", "Drop", "id=other")}`,
  );
  expect((await failure(page.call("input.click", { selector: "#keep" }))).kind).toBe("CLICK_MISSED");
  expect(await page.seen()).toEqual([]);
});

test("a settled click waits for its request, and gives the changes", async () => {
  const slow = world.site.add((_, response) => setTimeout(() => response.end("Saved"), 200));
  const page = await world.open(
    `<button onclick="fetch('${slow}').then((r) => r.text()).then((t) => this.after(t))">Save</button>`,
  );
  expect((await page.call("input.click", { selector: "button", settle: true })).changes).toContain("+ Saved");
});

test("a press that sends on a socket is waited for, and is where a flow commits", async () => {
  const server = new WebSocketServer({ host: "127.0.0.1", port: 0 });
  await once(server, "listening");
  onTestFinished(() => server.close());
  server.on("connection", (socket) => socket.on("message", () => setTimeout(() => socket.send("Paid"), 200)));
  const page = await world.open(`${button("More")}<button id=pay onclick="socket.send('pay')">Pay</button><script>
    socket = new WebSocket("ws://127.0.0.1:${server.address().port}"); socket.onmessage = ({ data }) => pay.after(data)</script>`);
  await page.call("page.wait", { expression: "socket.readyState == 1" });
  await page.call("recording.start");
  await page.call("input.click", { selector: "button", nth: 0, settle: true });
  expect((await page.call("input.click", { selector: "#pay", settle: true })).changes).toContain("+ Paid");
  const { steps } = (await page.call("recording.stop")).flow;
  expect(steps.filter(({ method }) => method === "input.click").map(({ commits }) => commits)).toEqual([undefined, true]);
});

test("a recorded flow is replayed, and a script runs", async () => {
  const url = world.site.page(form());
  const page = await world.open();
  await page.call("recording.start");
  await page.go(url);
  await page.call("input.fill", { ref: await page.ref("City"), value: "Oslo" });
  await page.call("input.click", { ref: await page.ref("Send") });
  const { flow } = await page.call("recording.stop", { variables: { city: "Oslo" } });
  await page.call("tab.replay", { flow, variables: { city: "Bodo" } });
  const { value } = await page.call("tab.script", { source: "return (await tab.snapshot()).text" });
  expect(value).toContain("city=Bodo");
});

test("the CLI does a job", async () => {
  const tabwire = (...args) => runTabwire(args.map(String), { env: envFor(world.gateway) });
  const { stdout: text } = await tabwire("open", world.site.page(form()));
  await tabwire("fill", refIn(text, "City"), "Oslo");
  await tabwire("check", refIn(text, "Gift"));
  expect((await tabwire("click", refIn(text, "Send"))).stdout).toContain("city=Oslo&memo=&day=&tea=Assam&gift=on");
  expect(await tabwire("call", "page.pdf")).toMatchObject({ code: 1, stderr: expect.stringMatching(/UNSUPPORTED.*Hint:/s) });
});

test("MCP does a job", async () => {
  const { use, attempt } = await startMcp(envFor(world.gateway));
  const text = await use("navigate", { url: world.site.page(form()) });
  const fields = [
    { ref: refIn(text, "City"), value: "Oslo" },
    { ref: refIn(text, "Tea"), value: "Sencha" },
  ];
  expect(await use("fill_form", { fields, submit: refIn(text, "Send") })).toContain("city=Oslo&memo=&day=&tea=Sencha");
  expect(await attempt("screenshot", {})).toMatchObject({
    isError: true,
    content: [{ text: expect.stringContaining("UNSUPPORTED") }],
  });
});
