// Where a person's input goes.
import { expect, onTestFinished, test } from "vitest";
import { driver, eventually, failure, useGateway } from "../support/fixture.js";
import { MIDDLE, openView } from "../support/live-view.js";
import { startTcpProxy } from "../support/proxies.js";

const world = useGateway();
const FIELD = `<form onsubmit="saw('sent'); return false"><input id=f ${MIDDLE}></form>`;
const PHONE = { viewport: { width: 390, height: 800, touch: true } };

async function inControl(html, options) {
  const agent = await world.open(html, { name: "job", connection: { client: "agent" } });
  const person = await openView(world, "job", options);
  await person.takeControl();
  const value = async (selector = "#f") => (await agent.call("page.get", { selector, what: "value" })).value;
  const handBack = () => person.click("#control").then(() => agent.call("tab.lease", { waitMs: 5000 }));
  return { agent, person, value, handBack };
}

test("a person clicks and types while the agent is kept out, and then hands back", async () => {
  const { agent, person, value, handBack } = await inControl(FIELD);
  expect((await failure(agent.call("input.click", { selector: "#f" }))).kind).toBe("TAB_LEASED");
  await person.click("#picture");
  await person.type("Pa55 wørd!");
  await person.press("Backspace");
  await eventually(value).toBe("Pa55 wørd");
  await handBack();
  expect((await person.call("page.console", { filter: "error" })).entries).toEqual([]);
});

test("control that is asked for on a busy tab is given up when another is chosen", async () => {
  const agent = await world.open(FIELD, { name: "job" });
  await agent.peer.call("tab.open", { session: "job", url: world.site.page("<title>Other</title>") });
  const person = await openView(world, "job");
  const busy = agent.eval("f.focus(); new Promise((done) => setTimeout(done, 3000))");
  await person.click("#control");
  await person.sees("Waiting for the running call");
  await person.call("input.click", { ref: await person.ref("Other") });
  await busy;
  await person.hasPicture();
  await person.click("#picture");
  await person.type("secret");
  expect(await person.textOf("status")).toBe("Watching.");
  expect(await agent.eval("f.value")).toBe("");
});

test("keys that a dead connection held up arrive nowhere, and the person is told", async () => {
  const proxy = await startTcpProxy(world.gateway.port);
  onTestFinished(proxy.close);
  const { agent, person, value } = await inControl(`${FIELD}<input id=other>`, {
    origin: new URL(proxy.url).origin.replace("ws", "http"),
  });
  await person.click("#picture");
  await person.type("hun");
  await eventually(value).toBe("hun");
  const resume = proxy.stall();
  await person.type("ter");
  await person.sees(/Reconnecting.*no longer have control/s);
  await person.type("2 ");
  await agent.call("tab.lease", { waitMs: 20_000 });
  await agent.call("input.click", { selector: "#other" });
  await agent.call("tab.release");
  resume();
  await person.sees("Watching.");
  expect([await value(), await value("#other")]).toEqual(["hun", ""]);
});

test("a pasted line break submits nothing", async () => {
  const { agent, person, value, handBack } = await inControl(FIELD);
  await person.click("#picture");
  await person.call("input.paste", { text: "Ann\n" });
  await eventually(value).toBe("Ann");
  await handBack();
  expect(await agent.seen()).toEqual([]);
});

test("Ctrl+C reaches the person's clipboard", async () => {
  const { person } = await inControl(`<input value="Code 4417" ${MIDDLE}>`);
  await person.click("#picture");
  for (const key of ["ctrl+a", "ctrl+c"]) await person.press(key);
  await eventually(async () => (await person.peer.call("clipboard.read", { session: person.session })).text).toBe("Code 4417");
});

test("composed text, and an on-screen keyboard's text and Backspace, arrive once", async () => {
  const { person, value } = await inControl(FIELD);
  const cdp = (method, params) => person.call("cdp.send", { method, params });
  await person.click("#picture");
  for (const [draft, text] of [
    ["´", "é"],
    ["にほ", "日本"],
  ]) {
    await cdp("Input.imeSetComposition", { text: draft, selectionStart: draft.length, selectionEnd: draft.length });
    await cdp("Input.insertText", { text });
  }
  await cdp("Input.insertText", { text: "ok" });
  await person.run("document.execCommand('delete')");
  await eventually(value).toBe("é日本o");
});

test.each([
  ["its button", (person) => person.click("#back")],
  ["its key", (person) => person.press("Alt+ArrowLeft")],
  [
    "the mouse's button",
    async (person) => {
      const params = { ...(await person.middle()), button: "back", clickCount: 1 };
      for (const type of ["mousePressed", "mouseReleased"])
        await person.call("cdp.send", { method: "Input.dispatchMouseEvent", params: { type, ...params } });
    },
  ],
])("Back works by %s, and clicks nothing", async (_, goBack) => {
  const { agent, person, handBack } = await inControl("First");
  await person.call("input.fill", {
    selector: "#address",
    value: world.site.page(`<button onmousedown="localStorage.clicked = 1" ${MIDDLE}>Second</button>`),
  });
  await person.press("Enter");
  await eventually(() => agent.text().catch(String)).toContain("Second");
  await person.run("keys.focus()");
  await goBack(person);
  await eventually(() => agent.text().catch(String)).toBe("First");
  await person.click("#forward");
  await eventually(() => agent.text().catch(String)).toContain("Second");
  await handBack();
  expect(await agent.eval("localStorage.length")).toBe(0);
});

test("a native list and a date picker open in the view, and set the page's", async () => {
  const many = Array.from({ length: 80 }, (_, index) => `<option>Town ${index}`).join("");
  const { agent, person, value, handBack } = await inControl(
    `<select id=s ${MIDDLE} onchange="hidden = true; f.hidden = false">${many}</select><input id=f type=date hidden ${MIDDLE}>`,
  );
  await person.click("#picture");
  await person.call("input.select", { selector: "#picker select", options: ["Town 70"], waitMs: 15_000 });
  await person.click("#picker [type=submit]");
  await eventually(() => person.eval("picker.hidden")).toBe(true);
  await person.click("#picture");
  await person.call("input.fill", { selector: "#picker input", value: "2027-01-31", waitMs: 15_000 });
  await person.click("#picker [type=submit]");
  await eventually(value).toBe("2027-01-31");
  await handBack();
  expect(await agent.eval("s.value")).toBe("Town 70");
});

test.each([
  `<input id=f type=file ${MIDDLE}>`,
  `<input id=f type=file hidden><button onclick="f.click()" ${MIDDLE}>Add</button>`,
])("the person's file goes to %s", async (html) => {
  const { agent, person } = await inControl(
    `${html}<script>f.onchange = async () => document.body.append(await f.files[0].text())</script>`,
  );
  await person.click("#picture");
  await person.call("input.upload", {
    selector: "#picker input",
    files: [{ name: "a.txt", data: btoa("Passport") }],
    waitMs: 15_000,
  });
  await eventually(agent.text).toContain("Passport");
});

test("control carries to a popup and back", async () => {
  const popup = world.site.page(
    `<title>Sign in</title><form onsubmit="opener.document.body.append('Hello ' + f.value); window.close()"><input id=f autofocus></form>`,
  );
  const { agent, person } = await inControl(
    `<title>Shop</title><button onclick="window.open('${popup}')" ${MIDDLE}>Log in</button>`,
  );
  await person.click("#picture");
  await eventually(() => person.eval("address.value")).toBe(popup);
  const { tabs } = await agent.peer.call("tab.list", { session: "job" });
  expect(tabs.map(({ leasedBy }) => leasedBy)).toEqual(["person", "person"]);
  await driver(agent.peer, tabs[1]).call("page.wait", { selector: ":focus" });
  await person.hasPicture();
  await person.type("ann\n");
  await person.sees(/You have control.*has closed. Showing “Shop”/s);
  expect(await agent.text()).toContain("Hello ann");
});

test.each([["F6"], ["Escape", "Escape"]])("%s leaves the picture for Hand back", async (...keys) => {
  const { agent, person } = await inControl(FIELD);
  await Promise.all([...keys, "Enter"].map(person.press));
  expect((await agent.call("tab.lease", { waitMs: 5000 })).expiresAt).toBeGreaterThan(0);
});

test("control lasts while the view is frozen in the background", async () => {
  const { agent, person, value } = await inControl(FIELD);
  const setHidden = (hidden) =>
    person.run(
      `Object.defineProperty(document, "hidden", { value: ${hidden}, configurable: true }); document.dispatchEvent(new Event("visibilitychange"))`,
    );
  await person.click("#picture");
  await setHidden(true);
  await person.run("for (const until = Date.now() + 10_000; Date.now() < until; );");
  expect((await failure(agent.call("tab.lease"))).kind).toBe("TAB_LEASED");
  await setHidden(false);
  await person.type("123456");
  await eventually(value).toBe("123456");
});

test("on a phone a swipe scrolls the remote page, a tap clicks, and the picture zooms", async () => {
  const { agent, person, handBack } = await inControl(
    `<body style="height:5000px" onscroll="if (scrollY > 200) this.document.body.append('Far down')"><button onclick="saw('tap')" ${MIDDLE}></button>`,
    PHONE,
  );
  const { x, y } = await person.middle();
  const touch = (type, ...touchPoints) =>
    person.call("cdp.send", { method: "Input.dispatchTouchEvent", params: { type, touchPoints } });
  await person.call("input.tap", { x, y });
  await touch("touchStart", { x: 30, y: y + 50 });
  for (const dy of [20, -10, -50]) await touch("touchMove", { x: 30, y: y + dy });
  await touch("touchEnd");
  await eventually(agent.text).toContain("Far down");
  await person.click("#zoom");
  expect(await person.eval("[scrollY, picture.width > 600]")).toEqual([0, true]);
  await handBack();
  expect(await agent.seen()).toEqual(["tap"]);
});

test("what a person does can be recorded", async () => {
  const agent = await world.open(`<input aria-label=Key type=password ${MIDDLE}>`, { name: "job" });
  await agent.call("recording.start");
  const person = await openView(world, "job");
  await person.takeControl();
  await person.click("#picture");
  await person.type("hunter2");
  await person.click("#control");
  await agent.call("tab.lease", { waitMs: 5000 });
  expect((await agent.call("recording.stop")).flow.steps).toMatchObject([
    { method: "input.click", target: { name: "Key" } },
    { method: "input.type", params: { text: "{{password}}" } },
  ]);
});

test("keys that are typed while the page goes do not land on the next", async () => {
  let answer;
  const next = world.site.page((_, response) => {
    answer = () => response.writeHead(200, { "content-type": "text/html" }).end("<input id=f autofocus>");
  });
  const { agent, person, value, handBack } = await inControl(`<input oninput="location = '${next}'" ${MIDDLE}>`);
  await person.click("#picture");
  await person.type("h");
  await eventually(() => answer).toBeDefined();
  await person.type("unter");
  await person.sees("A page is loading");
  answer();
  await agent.call("page.wait", { selector: "#f" });
  await handBack();
  expect(await value()).toBe("");
});

test("a text does not run on into a popup that opens in the middle of it", async () => {
  const popup = world.site.page("<input id=f autofocus>");
  const { agent, person } = await inControl(`<input oninput="oninput = null; window.open('${popup}')" ${MIDDLE}>`);
  await person.click("#picture");
  await person.call("input.type", { text: "correct-horse-battery-staple", delayMs: 100 });
  await person.sees("while you were typing");
  const { tabs } = await agent.peer.call("tab.list", { session: "job" });
  expect((await driver(agent.peer, tabs[1]).call("page.get", { selector: "#f", what: "value" })).value).toBe("");
});

test("Space opens a native list, and the picture stays where it is", async () => {
  const { person } = await inControl("<select autofocus><option>Oslo</select>");
  const before = await person.middle();
  await person.press("Space");
  await eventually(() => person.textOf("picker")).toContain("Oslo");
  expect(await person.middle()).toEqual(before);
});

test("Ctrl+C with nothing selected leaves the person's clipboard alone", async () => {
  const { agent, person, handBack } = await inControl(FIELD);
  await agent.peer.call("clipboard.write", { session: "job", text: "the agent's" });
  await agent.peer.call("clipboard.write", { session: person.session, text: "mine" });
  await person.press("ctrl+c");
  await handBack();
  const textIn = async (session) => (await agent.peer.call("clipboard.read", { session })).text;
  await eventually(() => Promise.all(["job", person.session].map(textIn))).toEqual(["the agent's", "mine"]);
});

test("Ctrl and Shift go with a click, into a recording too, and are not left held", async () => {
  const { agent, person, handBack } = await inControl(
    `<button onclick="saw([event.ctrlKey || event.metaKey, event.shiftKey]); append('!')" ${MIDDLE}>Row</button>`,
  );
  await agent.via(await world.connect({ client: "person" })).call("recording.start");
  for (const modifiers of [["Control"], ["Shift"], []]) await person.call("input.click", { selector: "#picture", modifiers });
  await handBack();
  expect(await agent.seen()).toEqual([
    [true, false],
    [false, true],
    [false, false],
  ]);
  expect((await agent.call("recording.stop")).flow.steps.map(({ params }) => params?.modifiers?.length)).toEqual([
    1,
    1,
    undefined,
  ]);
});

test.each([
  ["another address", (person, next) => person.enterAddress(next), "Next"],
  ["Stop", (person) => person.click("[aria-label=Stop]").then(() => person.sees("Agents can read")), "First"],
  ["Hand back", (person) => person.click("#control"), "First"],
])("an address that never answers gives way to %s", async (_, giveUp, text) => {
  let isAsked = false;
  const { agent, person } = await inControl("First");
  await person.enterAddress(world.site.page(() => (isAsked = true)));
  await eventually(() => isAsked).toBe(true);
  await giveUp(person, world.site.page("Next"));
  await eventually(() => agent.text({ timeoutMs: 5000 }).catch(String)).toBe(text);
});

const guarded = (html) =>
  world.site.page(({ headers }, response) => {
    const isKnown = headers.authorization === `Basic ${btoa("ann:Tr0ub4dor")}`;
    response.writeHead(isKnown ? 200 : 401, { "www-authenticate": 'Basic realm="<b>Staff"', "content-type": "text/html" });
    response.end(isKnown ? html : "No");
  });

test("Basic authentication has a prompt, and the login lasts for the agent, who cannot read it", async () => {
  const agent = await world.open(undefined, { name: "job" });
  await agent.go(guarded("Hello Tr0ub4dor"));
  const person = await openView(world, "job");
  await person.sees(`${world.site.origin} asks for a login. Take control to give one. It says: “<b>Staff”`);
  await person.takeControl();
  const logIn = async (value) => {
    await person.call("input.fill", { selector: "#username", value: "ann" });
    await person.call("input.fill", { selector: "#password", value });
    await person.press("Enter");
  };
  await logIn("wrong-1");
  await person.sees("did not accept that login");
  await logIn("Tr0ub4dor");
  await eventually(() => person.eval("login.hidden")).toBe(true);
  await person.click("#control");
  await agent.call("tab.lease", { waitMs: 5000 });
  await agent.call("page.wait", { text: "Hello" });
  expect(await agent.text()).toBe("Hello [secret password]");
  expect((await agent.go(guarded("More"))).status).toBe(200);
});

test("a login is not given to another origin than it was typed for", async () => {
  const agent = await world.open();
  await agent.go(guarded("Hello"));
  const login = { origin: world.site.other, username: "ann", password: "Tr0ub4dor" };
  expect(await failure(agent.call("page.authenticate", login))).toMatchObject({ kind: "NOT_FOUND", inputSent: "no" });
});
