import { expect, test } from "vitest";
import { button, failure, useGateway } from "../support/fixture.js";
import { fileOf } from "../support/scratch.js";

const world = useGateway(["--secrets", fileOf("secrets.json", { key: { value: "s3cret key", domains: ["127.0.0.1"] } })]);

async function traceOf({ peer, session }) {
  const { download } = await peer.call("session.trace", { session });
  const parts = [];
  for (let offset = 0; offset !== undefined; ) {
    const { data, nextOffset } = await peer.call("download.read", { download, offset });
    parts.push(Buffer.from(data, "base64"));
    offset = nextOffset;
  }
  return Buffer.concat(parts).toString();
}

async function opened(html) {
  const viewer = await world.open();
  await viewer.go(world.site.page((_, response) => response.writeHead(200, { "content-type": "text/html" }).end(html)));
  return viewer;
}

test("a trace tells who did what to which element, and what came of it", async () => {
  const page = await world.open(
    `<ul><li>Elm <button onclick="fetch('/gone'); console.error('No stock'); parentNode.append('Archived')">Archive</button></ul>`,
    { trace: true, client: "ann" },
  );
  await page.call("input.click", { selector: "button", settle: true });
  await failure(page.call("input.click", { selector: "#none", waitMs: 0 }));
  const viewer = await opened(await traceOf(page));
  const [, click, failed] = await viewer.eval("[...document.querySelectorAll('li')].map((item) => item.innerText)");
  for (const text of ['input.click button "Archive" in "Elm"', "ann", "ok", "Archived", "No stock", "/gone 404"])
    expect(click).toContain(text);
  expect(failed).toMatch(/ELEMENT_NOT_FOUND.*Nothing matches/s);
});

test("the mark is on what was clicked, also where the click scrolled there and then left the page", async () => {
  const link = `<a href="${world.site.page("Next")}" aria-label=Next style="display:block;margin:2000px 0 900px 700px;width:90px;height:90px;background:#00f"></a>`;
  const page = await world.open(link, { trace: true });
  await page.call("input.click", { selector: "a" });
  const colourUnderMark = () => {
    const mark = document.querySelector("i");
    const image = mark.previousElementSibling;
    const context = new OffscreenCanvas(100, 100).getContext("2d");
    context.drawImage(image, 0, 0, 100, 100);
    const [red, , blue] = context.getImageData(Number.parseFloat(mark.style.left), Number.parseFloat(mark.style.top), 1, 1).data;
    return [image.naturalWidth, red < 50, blue > 200];
  };
  expect(await (await opened(await traceOf(page))).eval(String(colourUnderMark), { args: [] })).toEqual([640, true, true]);
});

test("a page's text stays text", async () => {
  const text = `<img src=x onerror=alert(1)></pre><h3>`;
  const page = await world.open(
    `<button id=b></button><script>b.textContent = ${JSON.stringify(text)}; console.error(b.textContent)</script>`,
    { trace: true },
  );
  await page.call("input.click", { selector: "#b" });
  const viewer = await opened(await traceOf(page));
  expect(await viewer.eval("document.querySelectorAll('script, h3, img[src=x]').length")).toBe(0);
  expect(await viewer.eval("document.body.innerText")).toContain(text);
});

test.each([
  ["password", { value: "s3cret key" }],
  ["text", { secret: "key" }],
])("what goes into a %s field as %j is in no text and no picture", async (type, params) => {
  const echo = world.site.page(
    `${button("Next")}<script>document.write(new URLSearchParams(location.search).get("p")); console.error(location.href)</script>`,
  );
  const page = await world.open(`<form action="${echo}"><input type=${type} name=p></form>`, { trace: true });
  await page.call("input.fill", { selector: "input", settle: true, ...params });
  await page.call("input.press", { key: "Enter", settle: true });
  await page.call("input.click", { selector: "button", settle: true });
  const html = await traceOf(page);
  expect(html).not.toContain("s3cret");
  expect(html.split("<li").at(-1)).toMatch(/No picture[^<]*<\/p><\/div><\/li>/);
});

test("a typed password that is no secret of the gateway's is hidden too", async () => {
  const page = await world.open(`<input type=password onchange="document.body.append('You typed ' + value)">`, { trace: true });
  for (const key of [..."plux", "Backspace", ..."m42"]) await page.call("input.press", { selector: "input", key });
  await page.call("input.press", { key: "Tab", settle: true });
  expect(await traceOf(page)).toContain("You typed [secret password]");
});

test("a long trace says what it dropped", async () => {
  const page = await world.open(undefined, { trace: true });
  for (let batch = 0; batch < 3; batch++) await Promise.all(Array.from({ length: 700 }, () => page.call("page.console")));
  expect(await traceOf(page)).toMatch(/2000 calls.*the first 100 calls/);
});

test("a session that keeps no trace says how to get one", async () => {
  expect((await failure(traceOf(await world.open()))).hint).toContain("session.open");
});

/** A traced page whose lease a person has, with the calls that the live view makes. */
async function underPerson(html) {
  const agent = await world.open(html, { trace: true, client: "agent" });
  const person = agent.via(await world.connect({ client: "ann" }));
  const { leaseId } = await person.call("tab.lease", { person: true });
  const send = (method, params) => person.call(method, { leaseId, ...params });
  const type = async (keys) => {
    for (const text of keys) await send("input.type", { text });
  };
  const click = (point) => send("input.pointer", { events: ["down", "up"].map((kind) => ({ type: kind, ...point })) });
  return { agent, send, type, click, handBack: () => person.call("tab.release") };
}

const countOf = (html, part) => html.split(part).length - 1;

test("a person's keys are one entry, and no picture is taken while they have control", async () => {
  const { agent, type, send } = await underPerson("<input id=f autofocus>");
  const pictures = countOf(await traceOf(agent), "<img");
  await agent.call("page.wait", { selector: ":focus" });
  await type("Oslo");
  await send("input.press", { key: "Backspace" });
  await failure(agent.call("input.click", { selector: "#f" }));
  const html = await traceOf(agent);
  expect([countOf(html, "<img"), countOf(html, ". typing"), html.includes("Osl")]).toEqual([pictures, 1, false]);
  expect((await agent.call("page.get", { selector: "#f", what: "value" })).value).toBe("Osl");
});

test.each([
  ["changes the field's type", "f.type = 'text'"],
  ["puts another field in its place", "f.outerHTML = '<input id=f>'"],
])("a password that is typed after a Show button that %s is in no text and no picture", async (_, show) => {
  const { agent, type, click, handBack } = await underPerson(
    `<button style="position:fixed;left:0;top:50px" onclick="${show}; f.focus()">Show</button><input id=f type=password>`,
  );
  await click({ x: 10, y: 60 });
  await type("Tr0ub4dor");
  await handBack();
  expect(await agent.eval("getComputedStyle(f).webkitTextSecurity")).toBe("disc");
  await agent.run("console.error(f.value)");
  await agent.call("input.hover", { selector: "button", settle: true });
  const html = await traceOf(agent);
  expect([html.includes("Tr0ub4dor"), html.includes("[secret password]")]).toEqual([false, true]);
  expect(html.split("<li").at(-1)).toContain("No picture");
});

test("a person's mouse moves and lease renewals push no step out", async () => {
  const { agent, send } = await underPerson("Here");
  const before = countOf(await traceOf(agent), "<li");
  for (let x = 0; x < 10; x++) {
    await send("input.pointer", { events: [{ type: "move", x, y: 5 }] });
    await send("tab.lease", { person: true });
  }
  expect(countOf(await traceOf(agent), "<li")).toBe(before + 1);
});

test("a request for help that nobody answered is not ok", async () => {
  const page = await world.open("Here", { trace: true });
  await page.call("tab.help", { message: "Log in", timeoutMs: 1000 });
  expect((await traceOf(page)).split("<li").at(-1)).toMatch(/class="failed".*unanswered.*Log in.*Nobody came in time/s);
});

test("a one-time code stays out of the trace, and the agent can still read it", async () => {
  const page = await world.open(`<input autocomplete=one-time-code oninput="out.textContent = 'Got ' + value"><p id=out>`, {
    trace: true,
  });
  expect((await page.call("input.fill", { selector: "input", value: "481516", settle: true })).changes).toContain("Got 481516");
  expect(await traceOf(page)).toContain("Got [secret password]");
});

test("a password stays hidden after the session has forgotten it", async () => {
  const page = await world.open(`<input type=password oninput="console.error('Typed ' + value)">`, { trace: true });
  await page.call("input.fill", { selector: "input", value: "Tr0ub4dor", settle: true });
  await page.call("tab.lease", { person: true });
  for (let count = 0; count < 51; count++) await page.call("input.fill", { selector: "input", value: `${count}-other` });
  expect(await traceOf(page)).not.toContain("Tr0ub4dor");
});

test("a write that was denied is told with its action", async () => {
  const page = await world.open(`<button onclick="fetch('/pay', { method: 'POST' })">Pay</button>`, {
    trace: true,
    writes: "deny",
  });
  await page.call("input.click", { selector: "button", settle: true });
  expect(await traceOf(page)).toContain(`Denied: POST ${world.site.origin}/pay`);
});
