import { expect, onTestFinished, test } from "vitest";
import { eventually, failure, useGateway } from "../support/fixture.js";
import { held, inbox, pending, post, socketServer } from "../support/writes.js";

const world = useGateway();
const asking = (html, more) => world.open(html, { writes: "ask", connection: { role: "agent", client: "bot" }, ...more });
const answer = ({ approval }, allow, more) => world.admin.call("approval.answer", { approval, allow, ...more });
const payForm = (path, more = "") =>
  `<table><tr><td>Invoice 7<td><form method=post action=${path} ${more}><input type=hidden name=sum value=50><button>Pay</button></form>
   <tr><td>Invoice 8<td><button id=other>Pay</button></table>`;

test("a form is held with who clicked what, and is sent once when allowed", async () => {
  const box = inbox(world.site);
  const page = await asking(payForm(box.path));
  await world.admin.call("events.subscribe", { session: page.session, types: ["approval"] });
  const { effects } = await page.call("input.click", { selector: "form button", settle: true });
  expect(effects).toEqual({ approvals: [{ approval: expect.any(String), method: "POST", url: box.url }] });
  const [one] = await held(page.peer, page.session);
  expect(one).toMatchObject({ tab: page.tab, body: "sum=50", contentType: "application/x-www-form-urlencoded", by: "bot" });
  expect(one.hit).toMatchObject({ role: "button", name: "Pay", record: expect.stringContaining("Invoice 7") });
  expect((await failure(page.text())).kind).toBe("APPROVAL_PENDING");
  expect((await failure(page.peer.call("approval.answer", { approval: one.approval, allow: true }))).kind).toBe("FORBIDDEN");
  expect(box.got).toEqual([]);
  const waits = [page.peer.call("approval.wait", { approval: one.approval }), page.call("page.wait", { text: "Saved" })];
  await answer(one, true);
  expect((await Promise.all(waits))[0].allowed).toBe(true);
  expect(box.got).toEqual(["POST sum=50"]);
  expect(world.admin.events.splice(0).map(({ by, data }) => [by, data.state])).toEqual([
    ["bot", "pending"],
    ["bot", "allowed"],
  ]);
  expect((await failure(answer(one, true))).diagnostics.state).toBe("allowed");
});

test("a denied form leaves its page as it was, and one that is left behind is withdrawn", async () => {
  const box = inbox(world.site);
  const page = await asking(payForm(box.path));
  const click = async () => (await page.call("input.click", { selector: "form button" })).effects.approvals[0];
  expect(await answer(await click(), false)).toEqual({ allowed: false, state: "denied" });
  expect(await page.text()).toContain("Invoice 8");
  const { approval } = await click();
  await page.go(world.site.page("Elsewhere"));
  expect((await page.peer.call("approval.wait", { approval })).state).toBe("withdrawn");
  expect(box.got).toEqual([]);
});

test("an action returns at once from a held fetch, popup or frame, with or without settle", async () => {
  const box = inbox(world.site);
  const html = `<button id=fetch onclick="${post(box.path)}; this.append('ing')">Sav</button><iframe name=inner></iframe>
    <form method=post action=${box.path}><button id=popup formtarget=_blank>Out</button><button id=frame formtarget=inner>In</button></form>`;
  const page = await asking(html);
  for (const settle of [false, true]) {
    for (const id of ["fetch", "popup", "frame"]) {
      const result = await page.call("input.click", { selector: `#${id}`, settle });
      expect([id, result.effects.approvals?.length, result.settled]).toEqual([id, 1, undefined]);
      if (settle && id === "fetch") expect(result.changes).toContain("Savinging");
      await answer(result.effects.approvals[0], false);
    }
  }
  expect([box.got, await page.seen()]).toEqual([[], ["failed", "failed"]]);
});

test("with deny a write fails in the page and the action says so, while reads go on", async () => {
  const box = inbox(world.site);
  const page = await asking(`${payForm(box.path)}<p onclick="${post(box.path)}">Save</p>`, { writes: "deny" });
  for (const selector of ["p", "form button"])
    expect((await page.call("input.click", { selector })).effects).toEqual({ deniedWrites: [{ method: "POST", url: box.url }] });
  expect(await page.seen()).toEqual(["failed"]);
  await page.eval(
    `Promise.all(["GET", "HEAD", "OPTIONS", "PUT", "DELETE", "patch"].map((method) => fetch("${box.path}", { method }).catch(() => {})))`,
  );
  expect(box.got.toSorted()).toEqual(["GET", "HEAD", "OPTIONS"]);
});

/** A page that writes in every way there is, each with its name as the query. */
function everyWay(box, socket) {
  const script = (source) => world.site.add((_, response) => response.setHeader("content-type", "text/javascript").end(source));
  const send = (name) => `fetch("${box.url}?${name}", { method: "POST", mode: "no-cors" })`;
  const frame = world.site.crossPage(`<script>${send("frame")}</script>`);
  const html = `<iframe src="${frame}"></iframe><a href="#x" ping="${box.url}?ping">Ping</a><img src="${world.site.other}/x">
    <script>
    navigator.sendBeacon("${box.url}?beacon");
    fetch("${box.url}?keepalive", { method: "POST", keepalive: true });
    fetchLater("${box.url}?later", { method: "POST", activateAfter: 0 });
    const xhr = new XMLHttpRequest(); xhr.open("PUT", "${box.url}?xhr"); xhr.send();
    new Worker("${script(send("worker"))}");
    new SharedWorker("${script(`${send("shared")}; new WebSocket("${socket.origin}")`)}");
    navigator.serviceWorker.register("${script(send("service"))}");
    open("${world.site.page(`<script>${send("popup")}</script>`)}");
    document.querySelector("a").click();
    addEventListener("pagehide", () => navigator.sendBeacon("${box.url}?leaving"));
    </script>`;
  return world.site.page(html, { "content-security-policy": `img-src 'self'; report-uri ${box.url}?report` });
}
const WAYS = ["beacon", "frame", "keepalive", "later", "ping", "popup", "report", "service", "shared", "worker", "xhr"];

test("every kind of write is held, also past its tab, and none leaves when the session closes", async () => {
  const [box, socket] = [inbox(world.site), await socketServer(onTestFinished)];
  const page = await asking();
  await page.go(everyWay(box, socket));
  const all = await held(world.admin, page.session, WAYS.length + 1);
  expect(all.map(({ url }) => url.split("?").at(-1)).toSorted()).toEqual([...WAYS, socket.origin].toSorted());
  await page.go(world.site.page("Elsewhere"));
  await eventually(async () => (await pending(world.admin, page.session)).map(({ url }) => url)).toContain(`${box.url}?leaving`);
  await page.call("tab.close");
  await answer(
    all.find(({ url }) => url.endsWith("keepalive")),
    true,
  );
  await eventually(() => box.got).toEqual(["POST ?keepalive"]);
  // The session's browser has exited by the time that this returns.
  await world.admin.call("session.close", { session: page.session });
  expect([box.got, socket.connections]).toEqual([["POST ?keepalive"], 0]);
  expect(
    (await world.admin.call("approval.wait", { approval: all.find(({ url }) => url.endsWith("beacon")).approval })).allowed,
  ).toBe(false);
});

test("a page cannot have the browser write for it in the background", async () => {
  const box = inbox(world.site);
  const worker = world.site.add((_, response) => response.setHeader("content-type", "text/javascript").end(""));
  const page = await asking("<p>Hello", { writes: "deny" });
  const outcome = await page.eval(`navigator.serviceWorker.register("${worker}").then(() => navigator.serviceWorker.ready)
    .then((ready) => ready.backgroundFetch.fetch("x", new Request("${box.url}", { method: "POST", body: "x" }))).then(() => "began", () => "refused")`);
  expect([outcome, box.got]).toEqual(["refused", []]);
});

test("a socket is asked for once by its origin, and closed when the rule is tightened", async () => {
  const socket = await socketServer(onTestFinished);
  const dial = `Object.assign(new WebSocket('${socket.origin}/live'), { onmessage: (e) => saw(e.data), onclose: () => saw('closed') })`;
  const page = await asking(`<button onclick="${dial}">Connect</button>`);
  const click = async () => (await page.call("input.click", { selector: "button" })).effects;
  const { approvals } = await click();
  expect([approvals, socket.connections]).toMatchObject([[{ method: "WEBSOCKET", url: socket.origin }], 0]);
  await answer(approvals[0], true);
  expect(await click()).toEqual({});
  await eventually(page.seen).toEqual(["hello", "hello"]);
  await page.peer.call("session.configure", { session: page.session, writes: "deny" });
  expect(await click()).toEqual({ deniedWrites: [{ method: "WEBSOCKET", url: socket.origin }] });
  await eventually(page.seen).toEqual(["hello", "hello", "closed", "closed", "closed"]);
  expect(socket.connections).toBe(2);
});

test("a redirect of an allowed write, by a server or a mock, is a write of its own", async () => {
  const target = inbox(world.site);
  const first = inbox(world.site, (response) => response.writeHead(307, { location: target.url }).end());
  const page = await asking("<p>Hello", { allowWrites: [{ url: first.url }, { url: "/mocked" }] });
  await page.peer.call("network.route", {
    session: page.session,
    url: "/mocked",
    fulfill: { status: 307, headers: { location: target.url }, body: "" },
  });
  await page.run(`${post(first.path, "a")}; ${post("/mocked", "b")}; navigator.sendBeacon("${first.path}", "c")`);
  const all = await held(page.peer, page.session, 3);
  expect(all.map(({ url, body }) => [url, body]).toSorted()).toEqual(["a", "b", "c"].map((body) => [target.url, body]));
  expect([first.got.length, target.got]).toEqual([2, []]);
});

test("a mocked write is not asked about, and an allowed one has its extra headers and obeys the URL policy", async () => {
  const box = inbox(world.site, (response, request) => response.writeHead(Number(request.headers["x-status"])).end());
  const page = await asking("<p>Hello", { extraHTTPHeaders: { "x-status": "202" }, allowDomains: ["127.0.0.1"] });
  await page.peer.call("network.route", { session: page.session, url: "/mocked", fulfill: { status: 201, body: "" } });
  await page.eval(`${post("/mocked")}.then(() => ${post(world.site.other + box.path)})`);
  await page.run(post(box.path));
  await answer((await held(page.peer, page.session))[0], true);
  await eventually(page.seen).toEqual([201, "failed", 202]);
});

test("remember lets such writes pass, those that wait too, and no others", async () => {
  const [box, other] = [inbox(world.site), inbox(world.site)];
  const page = await asking("<p>Hello");
  await page.run([post(box.path, "1"), post(box.path, "2"), post(other.path)].join(";"));
  await answer(
    (await held(page.peer, page.session, 3)).find(({ url }) => url === box.url),
    true,
    { remember: true },
  );
  await page.eval(post(box.path, "3"));
  await eventually(() => box.got.toSorted()).toEqual(["POST 1", "POST 2", "POST 3"]);
  expect(await page.peer.call("approval.list", { session: page.session })).toMatchObject({
    approvals: [{ url: other.url }],
    allowWrites: [{ url: box.url, method: "POST" }],
  });
});

test("a body is shown without its passwords, and a click through a dialog keeps its record", async () => {
  const box = inbox(world.site);
  const fields = "<input name=user><input name=long type=password><input name=short type=password>";
  const page = await asking(payForm(box.path, `onsubmit="return confirm('Sure?')"`).replace("<button>", `${fields}<button>`));
  for (const [name, value] of Object.entries({ user: "ada", long: "Tr0ub4dor &3", short: "a&" }))
    await page.call("input.fill", { selector: `[name=${name}]`, value });
  await page.call("input.click", { selector: "form button" });
  expect((await page.call("dialog.answer", { accept: true })).effects.approvals).toHaveLength(1);
  const [{ body, hit }] = await held(page.peer, page.session);
  expect([body, hit.name]).toEqual(["sum=50&user=ada&long=[secret password]&short=[secret password]", "Pay"]);
});

test("past 100 held writes, more are denied", async () => {
  const page = await asking("<p>Hello");
  await page.run(`for (let n = 0; n < 103; n++) ${post(inbox(world.site).path)}`);
  await eventually(page.seen).toEqual(["failed", "failed", "failed"]);
  expect(await pending(page.peer, page.session)).toHaveLength(100);
});

test("a synchronous request, which stops its page, does not stop the action", async () => {
  const box = inbox(world.site);
  const page = await asking(
    `<button onclick="const x = new XMLHttpRequest(); x.open('POST', '${box.path}', false); x.send(); saw(x.status)">Go</button>`,
  );
  await answer((await page.call("input.click", { selector: "button", settle: true })).effects.approvals[0], true);
  expect(await page.seen()).toEqual([200]);
});

test("a reload that would send a form again is a write, and says when it was not sent", async () => {
  const box = inbox(world.site);
  const page = await asking(payForm(box.path));
  await answer((await page.call("input.click", { selector: "form button" })).effects.approvals[0], true);
  await page.call("page.wait", { text: "Saved" });
  expect((await failure(page.call("page.reload"))).kind).toBe("APPROVAL_PENDING");
  await page.peer.call("session.configure", { session: page.session, writes: "deny" });
  expect((await failure(page.call("page.reload"))).kind).toBe("WRITE_DENIED");
  expect(box.got).toEqual(["POST sum=50"]);
});

test("a file goes whole once allowed, and a form that answers with a download is held first", async () => {
  const box = inbox(world.site, (response) =>
    response.setHeader("content-disposition", "attachment; filename=r.txt").end("receipt"),
  );
  const page = await asking(
    `<form method=post enctype=multipart/form-data action=${box.path}><input type=file name=f><button>Send</button></form>`,
  );
  await page.call("input.upload", { selector: "input", files: [{ name: "a.txt", data: btoa("x".repeat(200_000)) }] });
  const running = page.call("tab.run", { steps: [{ method: "input.click", params: { selector: "button" } }] });
  const [one] = await held(world.admin, page.session);
  expect([one.body.includes('filename="a.txt"'), one.truncated, box.got]).toEqual([true, true, []]);
  await answer(one, true);
  expect((await running).results[0].effects.download.filename).toBe("r.txt");
  expect(box.got[0]).toContain("x".repeat(200_000));
});
