import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { button, driver, eventually, failure, useGateway } from "../support/fixture.js";
import { fileOf } from "../support/scratch.js";

const secrets = fileOf("secrets.json", { key: { value: "s3cret-key", domains: ["127.0.0.1"] } });
const world = useGateway(["--secrets", secrets, "--agent-token", "agent", "--guard-secrets"]);

const archive = (name) => `<button id="b${Math.random()}" data-name="${name}" onclick="saw(dataset.name)">Archive</button>`;
const LAYOUTS = {
  table: (names) =>
    `<table>${names.map((name) => `<tr data-id=${Math.random()}><td>${name}<td>${name.length} kg<td>${archive(name)}`).join("")}</table>`,
  list: (names) => `<h1>Trees</h1><ul>${names.map((name) => `<li>${name} ${archive(name)}`).join("")}</ul>`,
  cards: (names) =>
    `<main>${names.map((name) => `<div class=card><h3>${name}</h3><p>In stock</p><div>${archive(name)}</div></div>`).join("")}</main>`,
};

async function recorded(html, job, variables) {
  const page = await world.open(html);
  await page.call("recording.start");
  await job(page);
  return page.call("recording.stop", { variables });
}

async function replayed(html, flow, params) {
  const page = await world.open(html);
  const outcome = await page.call("tab.replay", { flow, waitMs: 500, ...params }).catch((error) => error);
  return { page, outcome };
}

const archiveElm = async (page) => page.call("input.click", { ref: await page.ref("Archive", 1) });
const elmFlow = async (variables) => (await recorded(LAYOUTS.list(["Ash", "Elm", "Fir"]), archiveElm, variables)).flow;

test("a flow holds the successful actions of every client, by role, name and record", async () => {
  const { flow } = await recorded(`<input aria-label=Note>${LAYOUTS.table(["Ash", "Elm"])}`, async (page) => {
    await failure(page.call("input.click", { selector: "#none", waitMs: 0 }));
    await page.via(await world.connect()).call("input.fill", { selector: "input", value: "Old" });
    await archiveElm(page);
  });
  expect(flow).toEqual({
    version: 2,
    startUrl: expect.stringContaining(world.site.origin),
    variables: {},
    steps: [
      { method: "input.fill", target: { role: "textbox", name: "Note", shows: [] }, params: { value: "Old" } },
      { method: "input.click", target: { role: "button", name: "Archive", record: ["Elm"], shows: ["3 kg"] } },
    ],
  });
});

test("a stop gives the step and candidates, and from goes on after it", async () => {
  const html = (names) => `${button("Start")}${LAYOUTS.list(names)}<nav>${button("Done")}</nav>`;
  const { flow } = await recorded(html(["Ash", "Elm"]), async (page) => {
    for (const [name, nth] of [["Start"], ["Archive", 1], ["Done"]])
      await page.call("input.click", { ref: await page.ref(name, nth) });
  });
  const { page, outcome } = await replayed(html(["Ash", "Elm tree"]), flow);
  expect(outcome).toMatchObject({
    kind: "ELEMENT_NOT_FOUND",
    step: 1,
    results: [{ hit: { name: "Start" } }],
    stepInputSent: "no",
  });
  await page.call("input.click", { ref: outcome.candidates[0].ref });
  await page.call("tab.replay", { flow, from: 2 });
  expect(await page.seen()).toEqual(["Start", "Elm tree", "Done"]);
});

test("a step waits for its target", async () => {
  const late = `<body><script>setTimeout(() => document.body.innerHTML = ${JSON.stringify(LAYOUTS.list(["Elm"]))}, 700)</script>`;
  expect(await (await replayed(late, await elmFlow(), { waitMs: 10_000 })).page.seen()).toEqual(["Elm"]);
});

test("a row that had a twin when it was recorded is never replayed", async () => {
  const { flow, warnings } = await recorded(LAYOUTS.list(["Elm", "Elm"]), archiveElm);
  const { page, outcome } = await replayed(LAYOUTS.list(["Elm"]), flow);
  expect([warnings.length, outcome.kind, await page.seen()]).toEqual([1, "AMBIGUOUS_TARGET", []]);
});

test("rows of one name are told apart by their details", async () => {
  const orders = (ids) => `<table>${ids.map((id) => `<tr><td>Ann<td>Order ${id}<td>${archive(id)}`).join("")}</table>`;
  const { flow } = await recorded(orders([17, 18]), archiveElm);
  expect(await (await replayed(orders([18, 19, 17]), flow)).page.seen()).toEqual(["18"]);
  expect(await (await replayed(orders([17]), flow)).page.seen()).toEqual([]);
});

test("a twin in a closed pane does not count", async () => {
  const pane = `<div style="height:0;overflow:hidden">${LAYOUTS.list(["Elm"]).replace('data-name="Elm"', 'data-name="hidden"')}</div>`;
  expect(await (await replayed(pane + LAYOUTS.list(["Ash", "Elm"]), await elmFlow())).page.seen()).toEqual(["Elm"]);
});

test("a twin whose button shows only under the pointer still counts", async () => {
  const style = "<style>li:not(:hover) button { visibility: hidden }</style>";
  const flow = await elmFlow();
  expect(await (await replayed(style + LAYOUTS.list(["Ash", "Elm"]), flow)).page.seen()).toEqual(["Elm"]);
  const page = await world.open(style + LAYOUTS.list(["Elm", "Elm"]));
  await page.call("input.hover", { selector: "li", nth: 0 });
  expect((await failure(page.call("tab.replay", { flow }))).kind).toBe("AMBIGUOUS_TARGET");
});

test("a variable's text stays text, in a field and in a URL", async () => {
  const url = world.site.page("<input id=f aria-label=Query>");
  const job = async (page) => {
    await page.go(`${url}?q=big%20elm&page=1`);
    await page.call("input.fill", { selector: "#f", value: "{{plain}} big elm" });
  };
  const { flow } = await recorded("", job, { query: "big elm" });
  const query = `a&page=2#"{{query}}$&<b>`;
  const { page } = await replayed("", flow, { variables: { query } });
  expect(await page.eval("[f.value, ...new URLSearchParams(location.search).values()]")).toEqual([
    `{{plain}} ${query}`,
    query,
    "1",
  ]);
});

const LOGIN =
  "<form onsubmit='saw(u.value + `:` + p.value); return false'><input id=u aria-label=User><input id=p type=password aria-label=Pass><button>Go</button></form>";

test.each([
  ["filled", (page) => page.call("input.fill", { selector: "#p", value: "hunter2" })],
  ["typed after a tab", (page) => page.call("input.type", { selector: "#u", text: "\thunter2" })],
  [
    "typed key by key",
    async (page) => {
      await page.call("input.click", { selector: "#p" });
      for (const key of [..."hunx", "Backspace", ..."ter2"])
        for (const action of ["down", "up"]) await page.call("input.key", { key, action });
    },
  ],
  [
    "pressed key by key",
    async (page) => {
      for (const key of "hunter2") await page.call("input.press", { selector: "#p", key });
    },
  ],
])("a password that is %s becomes a variable that must be given", async (_, enter) => {
  const { flow } = await recorded(LOGIN, async (page) => {
    await enter(page);
    await page.call("input.press", { key: "Enter" });
  });
  expect(flow.variables).toEqual({ password: { type: "password" } });
  expect(JSON.stringify(flow)).not.toContain("hun");
  expect((await replayed(LOGIN, flow)).outcome.message).toContain('"password" is missing');
  expect(await (await replayed(LOGIN, flow, { variables: { password: "other" } })).page.seen()).toEqual([":other"]);
});

test("a secret is kept by its name", async () => {
  const { flow } = await recorded(LOGIN, (page) => page.call("input.fill", { selector: "#p", secret: "key" }));
  expect(flow.steps[0].params).toEqual({ secret: "key" });
  expect(await (await replayed(LOGIN, flow)).page.eval("p.value.length")).toBe(10);
});

test("keys with no target stop where another element has the focus", async () => {
  const html = (first) => `<input id=a aria-label=A><input id=b aria-label=B><script>${first}.focus()</script>`;
  const { flow } = await recorded(html("a"), (page) => page.call("input.type", { text: "x" }));
  const { page, outcome } = await replayed(html("b"), flow);
  expect([outcome.message, await page.eval("a.value + b.value")]).toEqual([expect.stringContaining("focus"), ""]);
});

test("a person's press and release become a click on the element, wherever that is later", async () => {
  const { flow } = await recorded(button("Save"), async (page) => {
    for (const type of ["move", "down", "up"]) await page.call("input.pointer", { events: [{ type, x: 20, y: 20 }] });
  });
  expect(await (await replayed(`${button("Delete")}<br><br>${button("Save")}`, flow)).page.seen()).toEqual(["Save"]);
});

test("a point on a canvas moves with the canvas", async () => {
  const html = (margin) => `<canvas style="margin:${margin}px" onclick="saw([event.offsetX, event.offsetY])"></canvas>`;
  const { flow } = await recorded(html(0), (page) => page.call("input.click", { x: 58, y: 48 }));
  expect(await (await replayed(html(100), flow)).page.seen()).toEqual([[50, 40]]);
});

test("a target in a frame is found in the frame of that title", async () => {
  const frames = (titles) =>
    titles.map((title) => `<iframe title=${title} src="${world.site.crossPage(button("Pay", title))}"></iframe>`).join("");
  const { flow } = await recorded(frames(["Card", "Bank"]), async (page) =>
    page.call("input.click", { ref: await page.ref("Pay", 1) }),
  );
  await eventually((await replayed(button("Pay") + frames(["Bank", "Card"]), flow, { waitMs: 10_000 })).page.seen).toEqual([
    "Bank",
  ]);
});

test("a flow goes into a popup and back", async () => {
  const popup = world.site.page(`<button onclick="opener.saw('allowed'); window.close()">Allow</button>`);
  const html = `<button onclick="window.open('${popup}')">Log in</button>${button("Go on")}`;
  const { flow } = await recorded(html, async (page) => {
    const { effects } = await page.call("input.click", { ref: await page.ref("Log in"), settle: true });
    await driver(page.peer, effects.popup).call("input.click", { selector: "button", settle: true });
    await page.call("input.click", { ref: await page.ref("Go on") });
  });
  expect(await (await replayed(html, flow, { waitMs: 10_000 })).page.seen()).toEqual(["allowed", "Go on"]);
});

test("a dialog is answered only if it asks the same", async () => {
  const html = (question) => `<button onclick="saw(confirm('${question}'))">Delete</button>`;
  const job = async (page) => {
    await page.call("input.click", { selector: "button" });
    await page.call("dialog.answer", { accept: true });
  };
  const { flow } = await recorded(html("Delete Elm?"), job, { tree: "Elm" });
  expect(await (await replayed(html("Delete Fir?"), flow, { variables: { tree: "Fir" } })).page.seen()).toEqual([true]);
  expect((await replayed(html("Delete all?"), flow)).outcome).toMatchObject({ kind: "NO_DIALOG", step: 1, stepInputSent: "no" });
});

test("an upload is a variable, and a download that comes late is waited for", async () => {
  const html = `<input type=file hidden onchange="files[0].text().then(saw)"><a id=a href="data:,report" download=r.txt hidden></a>
    <button onclick="setTimeout(() => a.click(), 1500)">Export</button>`;
  const file = (text) => [{ name: "a.txt", data: btoa(text) }];
  const { flow } = await recorded(html, async (page) => {
    await page.peer.call("events.subscribe", { session: page.session, types: ["download"] });
    await page.call("input.upload", { selector: "input", files: file("private") });
    await page.call("input.click", { selector: "button" });
    await eventually(() => page.peer.events.length).toBeGreaterThan(0);
  });
  expect(JSON.stringify(flow)).not.toContain(btoa("private"));
  const { page, outcome } = await replayed(html, flow, { variables: { file: file("new") }, waitMs: 10_000 });
  const { data } = await page.call("download.read", { download: outcome.results[1].effects.download.download });
  expect([await page.seen(), atob(data)]).toEqual([["new"], "report"]);
});

test("a submit that no longer leads anywhere is a failure", async () => {
  const html = (more) =>
    `<form action="${world.site.page("Thanks")}"><input aria-label=Code ${more}><button>Send</button></form>`;
  const { flow } = await recorded(html(""), (page) => page.call("input.click", { selector: "button" }));
  expect((await replayed(html("required"), flow)).outcome).toMatchObject({ kind: "EFFECT_MISSING", stepInputSent: "yes" });
});

const SAVE = { method: "input.click", target: { role: "button", name: "Save" } };

test.each([
  ["an unknown version", { version: 3 }, {}, /version 3/],
  ["a damaged step", { steps: [SAVE, { target: {} }] }, {}, /steps\.1\.method is missing/],
  ["a method that is no step", { steps: [SAVE, { method: "cdp.send" }] }, {}, /cannot be a step/],
  ["a ref", { steps: [SAVE, { method: "input.click", params: { ref: 1 } }] }, {}, /"ref"/],
  ["a bad param", { steps: [SAVE, { ...SAVE, params: { count: "two" } }] }, {}, /"count"/],
  ["an undeclared variable", { steps: [SAVE, { ...SAVE, target: { role: "link", name: "{{x}}" } }] }, {}, /"x"/],
  ["a misspelt variable", { variables: { tree: { default: "Elm" } } }, { tre: "Fir" }, /no variable "tre"/],
  [
    "a variable that leaves its path",
    { variables: { id: {} }, steps: [SAVE, { method: "page.navigate", params: { url: "localhost/a/{{id}}/b" } }] },
    { id: ".." },
    /path/,
  ],
  [
    "an empty proof",
    { variables: { id: {} }, steps: [SAVE, { method: "page.wait", params: { text: "{{id}}" } }] },
    { id: "" },
    /prove nothing/,
  ],
  ["a blocked URL", { steps: [SAVE, { method: "page.navigate", params: { url: "file:///" } }] }, {}, /file:/],
  ["what its caller may not do", { steps: [SAVE, { method: "page.wait", params: { expression: "1" } }] }, {}, /guard-secrets/],
])("a flow with %s is refused before its first step", async (_, more, variables, message) => {
  const page = await world.open(button("Save"));
  const agent = page.via(await world.connect({ token: "agent" }));
  const error = await failure(agent.call("tab.replay", { flow: { version: 1, steps: [SAVE], ...more }, variables }));
  expect([error.message, error.inputSent, await page.seen()]).toEqual([expect.stringMatching(message), "no", []]);
});

test("a file of version 1 replays", async () => {
  const flow = JSON.parse(readFileSync(new URL("version-1.flow.json", import.meta.url), "utf8"));
  const path = world.site.add(
    `${LOGIN}${LAYOUTS.cards(["Elm", "Fir"])}<nav><button onclick="saw(prompt('Why Fir?'))">Notes (12)</button></nav>`,
  );
  const page = await world.open();
  await page.call("tab.replay", { flow, variables: { site: world.site.origin + path, tree: "Fir", password: "pw" } });
  expect(await page.seen()).toEqual(["ann:pw", "Fir", "Too old"]);
});

const table = (...rows) =>
  `<table>${rows.map((cells) => `<tr><td>${cells.join("<td>")}<td>${archive(cells.join(" "))}`).join("")}</table>`;
const section = (title, ...names) => `<h2>${title}</h2>${LAYOUTS.list(names).replace("<h1>Trees</h1>", "")}`;
const zone = (name) => `<h1>${name}</h1><section><h2>Danger zone</h2>${archive(name)}</section>`;
const card = (name) => `<div><h3>${name}</h3><label>Count <input onclick="saw('${name}')"></label></div>`;
const framed = (name) =>
  `<ul><li><h3>${name}</h3><iframe title=Pay srcdoc="<button onclick='top.saw(1)'>Pay</button>"></iframe></ul>`;

test.each([
  [
    "a status that has moved to another row",
    table(["Pending", "Elm"], ["Shipped", "Ash"]),
    table(["Shipped", "Elm"], ["Pending", "Ash"]),
  ],
  ["a namesake", table(["Ann", "Lee"]), table(["Ann", "Smith"])],
  [
    "a row of that name in another section",
    section("Staging", "db") + section("Live"),
    section("Staging") + section("Live", "db"),
  ],
  ["another customer's page", zone("Elm"), zone("Ash")],
  ["another card's field", card("Elm"), card("Ash")],
  ["another row's frame", framed("Elm"), framed("Ash")],
  ["a branch further down", `<ul><li>${button("Docs")}</ul>`, `<ul><li>Old<ul><li>${button("Docs")}</ul></ul>`],
])("a replay stops at %s", async (_, before, after) => {
  const clickFirst = async (page) => page.call("input.click", { ref: Number(/\[(\d+)\]/.exec(await page.text())[1]) });
  const { flow } = await recorded(before, clickFirst);
  expect(await (await replayed(before, flow, { waitMs: 5000 })).page.seen()).toHaveLength(1);
  const { page, outcome } = await replayed(after, flow);
  expect([outcome.kind, await page.seen()]).toEqual(["ELEMENT_NOT_FOUND", []]);
});

test("a variable in any cell names the row", async () => {
  const html = table(["INV-1001", "Ann"], ["INV-1002", "Bo"]);
  const { flow } = await recorded(html, archiveElm, { customer: "Bo" });
  expect(await (await replayed(html, flow, { variables: { customer: "Ann" } })).page.seen()).toEqual(["INV-1001 Ann"]);
});

test("a quantity that is typed does not rename its row, or the host", async () => {
  const html = `<ul>${[1, 5].map((size) => `<li>Pack ${size} <input id=p${size} aria-label=Count>`).join("")}</ul>`;
  const { flow } = await recorded(html, (page) => page.call("input.fill", { selector: "#p1", value: "1" }), { count: "1" });
  expect(await (await replayed(undefined, flow, { variables: { count: "5" } })).page.eval("[p1.value, p5.value]")).toEqual([
    "5",
    "",
  ]);
});

test("keys in two fields stay two steps", async () => {
  const { flow } = await recorded("<input id=a type=password><input id=b type=password>", async (page) => {
    for (const [selector, text] of [
      ["#a", "1"],
      ["#b", "2"],
    ])
      await page.call("input.type", { selector, text });
  });
  expect(flow.steps.map(({ params }) => params.text)).toEqual(["{{password}}", "{{password2}}"]);
});

const asking = (...lines) => `<div role=dialog><h2>Confirm</h2><p>${lines.join("<p>")}</p>${archive("it")}</div>`;
const clickButton = (page) => page.call("input.click", { selector: "button", nth: 0 });

test.each([
  ["a dialog that asks for another sum", asking("Send $10 to Ann"), asking("Send $9,000 to Bo"), "sameDetails"],
  ["a dialog that has gained a line", asking("Send $10"), asking("Send $10", "and every week"), "sameDetails"],
  [
    "another invoice of the customer",
    table(["Elm", "INV-1"], ["Ash", "INV-5"]),
    table(["Elm", "INV-2"], ["Ash", "INV-5"]),
    "sameDetails",
  ],
  ["a row of another date", table(["Rent", "2027-01-01"]), table(["Rent", "2027-02-01"]), "sameDetails"],
  ["a transfer the other way", table(["Transfer", "Ann", "Bo"]), table(["Transfer", "Bo", "Ann"]), "sameDetails"],
  ["the row under another heading", `<h1>Ann</h1>${table(["Rent"])}`, `<h1>Bo</h1>${table(["Rent"])}`, "sameName"],
])("a replay stops at %s, and names the rule", async (_, before, after, rule) => {
  const { flow } = await recorded(before, clickButton);
  const { page, outcome } = await replayed(after, flow, { waitMs: 0 });
  expect([outcome.kind, outcome.diagnostics.rule, await page.seen()]).toEqual(["ELEMENT_NOT_FOUND", rule, []]);
});

test("a row's other cells may differ only where a variable picks another row", async () => {
  const { flow } = await recorded(table(["Elm", "$4"], ["Ash", "$5"]), clickButton, { tree: "Elm" });
  const later = table(["Elm", "$6"], ["Ash", "$7"]);
  expect(await (await replayed(later, flow, { variables: { tree: "Ash" } })).page.seen()).toEqual(["Ash $7"]);
  expect(await (await replayed(later, flow)).page.seen()).toEqual([]);
});

test("{{*}} lets a recorded text differ", async () => {
  const { flow } = await recorded(table(["Elm", "3 days ago"]), clickButton);
  flow.steps[0].target.shows = ["{{*}} ago"];
  expect(await (await replayed(table(["Elm", "A week ago"]), flow)).page.seen()).toEqual(["Elm A week ago"]);
});

test("a total that came with typing may differ where a variable is typed", async () => {
  const html = `<form><h2>Order</h2><p id=total>Nothing yet</p><input aria-label=Count oninput="total.textContent = '$' + value * 7">
    <button type=button onclick="saw(total.textContent)">Buy</button></form>`;
  const job = async (page) => {
    await page.call("input.fill", { selector: "input", value: "2" });
    await clickButton(page);
  };
  const { flow } = await recorded(html, job, { count: "2" });
  expect(await (await replayed(html, flow, { variables: { count: "3" } })).page.seen()).toEqual(["$21"]);
  expect(await (await replayed(html.replace("* 7", "* 700"), flow)).page.seen()).toEqual([]);
});

test("a target that shows a secret fits that secret alone, and the flow holds none", async () => {
  const html = (...names) => names.map((name, index) => button(`Go on as ${name}`, index)).join("");
  const { flow } = await recorded(html("s3cret-key"), clickButton);
  expect(JSON.stringify(flow)).not.toContain("s3cret-key");
  expect(await (await replayed(html("guest", "s3cret-key"), flow)).page.seen()).toEqual(["1"]);
  expect(await (await replayed(html("guest"), flow)).page.seen()).toEqual([]);
});

test("a secret that was typed out is kept by its name", async () => {
  const { flow } = await recorded(LOGIN, (page) => page.call("input.fill", { selector: "#u", value: "s3cret-key" }));
  expect(flow.steps[0].params).toEqual({ secret: "key" });
});

test("the also and under of version 1 still pick their row", async () => {
  const target = { role: "button", name: "Archive", record: ["Elm"], also: ["Open"], under: ["Live"] };
  const flow = { version: 1, steps: [{ method: "input.click", target }] };
  const html = `<h2>Staging</h2>${table(["Elm", "Open", "1"])}<h2>Live</h2>${table(["Elm", "Shut", "2"], ["Elm", "Open", "3"])}`;
  expect(await (await replayed(html, flow)).page.seen()).toEqual(["Elm Open 3"]);
});

test.each([
  ["label is matched by label alone", "103", "104", []],
  ["value is matched by value", "b", "104", ["106"]],
])("an option that was chosen by %s", async (_, recordedAs, room, seen) => {
  const html = `<select aria-label=Room onchange="saw(selectedOptions[0].text)"><option><option value=b>103<option value=104>106</select>`;
  const job = (page) => page.call("input.select", { selector: "select", options: [recordedAs] });
  const { flow } = await recorded(html, job, { room: recordedAs });
  expect(await (await replayed(html, flow, { variables: { room } })).page.seen()).toEqual(seen);
});

test("a variable that every row shows does not unname the row", async () => {
  const { flow } = await recorded(table(["Elm", "Ann"], ["Ash", "Ann"]), clickButton, { owner: "Ann" });
  expect(await (await replayed(table(["Fir", "Bo"]), flow, { variables: { owner: "Bo" } })).page.seen()).toEqual([]);
});

test("a row's hidden text is no part of a flow", async () => {
  const html = (nonce) => table(["Elm", `<span hidden>${nonce}</span>`]).replace(/data-name="[^"]*"/, "data-name=Elm");
  const { flow } = await recorded(html("n81"), clickButton);
  expect(await (await replayed(html("k27"), flow)).page.seen()).toEqual(["Elm"]);
});

test("a host that the page shows may differ where the site is a variable", async () => {
  const path = world.site.add(
    asking("<span id=host></span><script>host.textContent = location.host</script>").replace(
      /onclick="[^"]*"/,
      'onclick="document.title = 1"',
    ),
  );
  const job = (page) => page.go(world.site.origin + path).then(() => clickButton(page));
  const { flow } = await recorded(undefined, job, { site: world.site.origin });
  const { page } = await replayed(undefined, flow, { variables: { site: world.site.origin.replace("127.0.0.1", "localhost") } });
  expect(await page.eval("[location.hostname, document.title]")).toEqual(["localhost", "1"]);
});

test("a variable picks a row only by the column that it was in", async () => {
  const html = table(["Ann", "Bo", "Cy"], ["Di", "Ed", "Flo"]);
  const { flow } = await recorded(html, clickButton, { payee: "Bo" });
  expect(await (await replayed(html, flow, { variables: { payee: "Flo" } })).page.seen()).toEqual([]);
});

test("a replay stops where an option's value has come to have another label", async () => {
  const html = (name) => `<select aria-label=Payee><option><option value=7>${name}</select>${button("Pay")}`;
  const job = (page) => page.call("input.select", { selector: "select", options: ["7"] }).then(() => clickButton(page));
  const { page, outcome } = await replayed(html("Bo"), (await recorded(html("Ann"), job)).flow);
  expect([outcome.kind, await page.seen()]).toEqual(["EFFECT_MISSING", []]);
});
