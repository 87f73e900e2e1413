import { randomBytes } from "node:crypto";
import { expect, test } from "vitest";
import { button, eventually, failure, useGateway } from "../support/fixture.js";

const world = useGateway();
const slowly = (html, ms = 200) =>
  world.site.page((_, response) => setTimeout(() => response.writeHead(200, { "content-type": "text/html" }).end(html), ms));
const onClick = (script) => `<button onclick="${script}">Go</button><p id=out></p>`;
const click = (page, more) => page.call("input.click", { selector: "button, a", ...more });

test.each([
  ["a link", (url) => `<a href="${url}">Go</a>`],
  ["a form", (url) => `<form action="${url}" method=post><button>Go</button></form>`],
  ["a script", (url) => onClick(`location = '${url}'`)],
  ["a script that stops the click", (url) => onClick(`event.stopPropagation(); location = '${url}'`)],
  ["a promise", (url) => onClick(`Promise.resolve().then(() => { location = '${url}' })`)],
  ["a click that a script makes", (url) => `${onClick("far.click()")}<b id=far onclick="location = '${url}'">far</b>`],
  [
    "a listener that the press put on the window",
    (url) => `<button onmousedown="window.addEventListener('click', () => { location = '${url}' })">Go</button>`,
  ],
  [
    "a button that its own click makes a submit button",
    (url) =>
      `<form action="${url}" method=post><button type=button onclick="this.type = 'submit'; this.innerHTML = '<b>Send</b>'"><b>Go</b></button></form>`,
  ],
])("a navigation begun by %s is loaded and reported, every time", async (_, html) => {
  const page = await world.open();
  for (const url of [
    slowly("Arrived"),
    ...Array.from({ length: 8 }, (_, index) => (index % 2 ? world.site.page : world.site.crossPage)("Arrived")),
  ]) {
    await page.go(world.site.page(html(url)));
    expect((await click(page)).effects).toEqual({ navigated: { url } });
    expect(await page.text()).toBe("Arrived");
  }
});

test("other kinds of navigation are reported truly", async () => {
  const empty = world.site.page((_, response) => response.writeHead(204).end());
  const frame = world.site.crossPage(`<a href="${slowly("Inner")}">Next</a>`);
  const end = slowly("End");
  const page =
    await world.open(`<a id=hash href=#part>x</a><a id=push onclick="history.pushState(0, '', '?p')">x</a><a id=empty href="${empty}">x</a>
    <a id=stop href=/ onclick="return false">x</a><iframe src="${frame}"></iframe><form action="${end}"><input></form>`);
  const effectsOf = async (selector) => (await page.call("input.click", { selector })).effects;
  expect((await effectsOf("#hash")).navigated.url).toMatch(/#part$/);
  expect((await effectsOf("#push")).navigated.url).toMatch(/\?p$/);
  expect([await effectsOf("#empty"), await effectsOf("#stop")]).toEqual([{}, {}]);
  await page.call("input.click", { ref: await page.ref("Next") });
  expect(await page.text()).toContain("Inner");
  expect((await page.call("input.press", { selector: "input", key: "Enter" })).effects.navigated.url).toBe(`${end}?`);
});

test("a popup is reported, and its closing itself is a success", async () => {
  const login = world.site.crossPage(onClick("opener.postMessage('token', '*'); window.close()"));
  const page = await world.open(onClick(`window.open('${login}', '', 'width=400')`));
  for (let round = 1; round <= 6; round++) {
    const { tab } = (await click(page)).effects.popup;
    expect(await page.call("tab.wait", { for: "popup" })).toEqual({ tab });
    expect((await page.peer.call("tab.list", { session: page.session })).tabs[1]).toMatchObject({
      tab,
      url: login,
      opener: page.tab,
    });
    const target = round % 2 ? { selector: "button" } : { x: 15, y: 15 };
    expect((await page.peer.call("input.click", { tab, ...target })).effects).toEqual({ closed: true });
    expect(await page.peer.call("tab.wait", { tab, for: "closed" })).toEqual({ tab });
    await eventually(page.seen).toHaveLength(round);
  }
});

test.each([{}, { modifiers: ["Control"] }])("a link into a new tab is a popup (%j)", async (more) => {
  const page = await world.open(`<a href="${world.site.page("Other")}" ${more.modifiers ? "" : "target=_blank"}>Go</a>`);
  expect(await page.text((await click(page, more)).effects.popup)).toBe("Other");
});

test.each([
  ["alert('Hi')", { accept: true }, null],
  ["confirm('Hi')", { accept: false }, false],
  ["prompt('Hi', 'given')", { accept: true }, "given"],
  ["prompt('Hi')", { accept: true, text: "Zoë" }, "Zoë"],
])("%s never hangs a call", async (script, answer, expected) => {
  const page = await world.open(onClick(`saw(${script})`));
  const [clicked, queued] = [click(page), failure(page.text())];
  expect(await clicked).toMatchObject({
    hit: { name: "Go" },
    effects: { dialog: { type: script.split("(")[0], message: "Hi" } },
  });
  expect((await queued).kind).toBe("DIALOG_OPEN");
  await page.call("dialog.answer", answer);
  expect(await page.seen()).toEqual([expected]);
  expect((await failure(page.call("dialog.answer", answer))).kind).toBe("NO_DIALOG");
});

test("dialogs from scripts, loads, fields and other dialogs end their calls too", async () => {
  const page = await world.open(`<select onchange="alert(1); alert(2)"><option>a<option>b</select>`);
  const accept = () => page.call("dialog.answer", { accept: true });
  expect((await page.call("input.select", { selector: "select", options: ["b"], settle: true })).effects.dialog.message).toBe(
    "1",
  );
  expect((await accept()).effects.dialog.message).toBe("2");
  await accept();
  expect((await failure(page.eval("alert(3)"))).kind).toBe("DIALOG_OPEN");
  await accept();
  expect((await failure(page.go(world.site.page("<script>alert(4)</script>")))).kind).toBe("DIALOG_OPEN");
  expect(await page.call("tab.close")).toEqual({});
});

test("a popup's dialog does not hang the opener that shares its process", async () => {
  const page = await world.open(onClick(`window.open('${world.site.page("<script>alert(1)</script>")}')`));
  const { tab } = (await click(page)).effects.popup;
  expect(await failure(page.eval("1"))).toMatchObject({ kind: "DIALOG_OPEN", diagnostics: { tab } });
  await page.call("dialog.answer", { tab, accept: true });
  expect(await page.eval("1")).toBe(1);
});

test("a navigation settles too", async () => {
  const page = await world.open();
  await page.call("page.navigate", {
    url: world.site.page(`<body><script>fetch("${slowly("")}").then(() => document.body.append("Rows"))</script>`),
    settle: true,
  });
  expect(await page.text()).toBe("Rows");
});

test("a tab stays usable and closable after a dismissed beforeunload", async () => {
  const away = world.site.page("Away");
  const html = `<a href="${away}">Go</a><p onclick="saw(1)">Stay</p><script>onbeforeunload = (event) => event.preventDefault()</script>`;
  const page = await world.open(html);
  expect((await click(page)).effects.dialog.type).toBe("beforeunload");
  expect((await page.call("dialog.answer", { accept: false })).effects).toEqual({});
  expect((await failure(page.go(away))).kind).toBe("DIALOG_OPEN");
  await page.call("dialog.answer", { accept: false });
  await page.call("input.click", { selector: "p" });
  expect(await page.seen()).toEqual([1]);
  await click(page);
  expect((await page.call("dialog.answer", { accept: true })).effects).toEqual({ navigated: { url: away } });
  await page.go(world.site.page(html));
  await click(page);
  await page.call("dialog.answer", { accept: false });
  expect(await page.call("tab.close")).toEqual({});
});

test("a download is complete once, after its last byte, and read in chunks", async () => {
  const bytes = randomBytes(2_500_000);
  const url = world.site.page((_, response) => {
    response.writeHead(200, { "content-disposition": 'attachment; filename="../../data.bin"' }).write(bytes.subarray(0, 9000));
    setTimeout(() => response.end(bytes.subarray(9000)), 300);
  });
  const page = await world.open(`<a href="${url}">Go</a>`);
  await page.peer.call("events.subscribe", { session: page.session, types: ["download"] });
  const { download, filename } = (await click(page)).effects.download;
  expect(filename).toMatch(/^[^/]*data\.bin$/);
  const chunks = [await page.call("download.read", { download })];
  while (chunks.at(-1).nextOffset) chunks.push(await page.call("download.read", { download, offset: chunks.at(-1).nextOffset }));
  expect(Buffer.concat(chunks.map(({ data }) => Buffer.from(data, "base64"))).equals(bytes)).toBe(true);
  expect(page.peer.events.map(({ data }) => [data.state, data.size])).toEqual([
    ["started", undefined],
    ["completed", bytes.length],
  ]);
  expect((await page.go(url)).download.filename).toBe(filename);
  await page.peer.call("session.close", { session: page.session });
  expect((await failure(page.peer.call("download.read", { download }))).kind).toBe("NOT_FOUND");
});

test.each([
  ["a download link", () => `<a href="${slowly("text")}" download=a.txt>Go</a>`],
  [
    "a blob",
    () =>
      onClick(
        "Object.assign(document.createElement('a'), {href: window.URL.createObjectURL(new Blob(['text'])), download: 'a.txt'}).click()",
      ),
  ],
  [
    "a new tab",
    () =>
      `<a target=_blank href="${world.site.page((_, response) => response.writeHead(200, { "content-disposition": "attachment; filename=a.txt" }).end("text"))}">Go</a>`,
  ],
])("a download from %s is in the result", async (_, html) => {
  const page = await world.open(html());
  const { download, filename } = (await click(page)).effects.download;
  expect([filename, atob((await page.call("download.read", { download })).data)]).toEqual(["a.txt", "text"]);
});

test.each([
  ["at once", () => "out.append('Done')"],
  ["on a timer", () => "setTimeout(() => out.append('Done'), 350)"],
  [
    "after a request, a timer and another request",
    () => `fetch('${slowly("")}').then(() => setTimeout(() => fetch('${slowly("")}').then(() => out.append('Done')), 150))`,
  ],
  [
    "beside a long timer and a loop",
    () => "setTimeout(() => out.append('No'), 9000); (function loop() { setTimeout(loop, 50) })(); out.append('Done')",
  ],
])("settle reports a change made %s", async (_, script) => {
  const page = await world.open(onClick(script()));
  const result = await click(page, { settle: true });
  expect([result.changes, result.settled]).toEqual(["+ Done", undefined]);
  expect(await page.eval("String(setTimeout)")).toContain("setTimeout");
});

test("settle says when nothing changed, follows a late navigation, and gives up on a restless page", async () => {
  expect((await click(await world.open(onClick("")), { settle: true })).changes).toBe("");
  const url = slowly("Arrived");
  expect(await click(await world.open(onClick(`setTimeout(() => location = '${url}', 100)`)), { settle: true })).toMatchObject({
    changes: "+ Arrived",
    effects: { navigated: { url } },
  });
  expect((await click(await world.open(onClick("setInterval(() => out.append('.'), 5)")), { settle: true })).settled).toBe(false);
});

test("tab.run stops at the first error, and checks all steps first", async () => {
  const page = await world.open(button("Save"));
  const save = { method: "input.click", params: { selector: "button" } };
  const missing = { method: "input.click", params: { selector: "#none", waitMs: 0 } };
  expect(
    (await page.call("tab.run", { steps: [save, { method: "page.evaluate", params: { expression: "seen" } }] })).results[1],
  ).toEqual({ value: ["Save"] });
  expect(await failure(page.call("tab.run", { steps: [save, missing, save] }))).toMatchObject({
    kind: "ELEMENT_NOT_FOUND",
    step: 1,
    results: [{ dispatch: "live" }],
  });
  expect(await failure(page.call("tab.run", { steps: [save, { method: "session.list" }] }))).toMatchObject({
    code: -32602,
    step: 1,
    results: [],
  });
  const stuck = { method: "page.wait", params: { text: "never" } };
  expect(await failure(page.call("tab.run", { steps: [save, stuck], timeoutMs: 1500 }))).toMatchObject({
    kind: "TIMEOUT",
    step: 1,
  });
  expect(await page.seen()).toHaveLength(3);
});
