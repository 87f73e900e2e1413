// What the live view shows and says.
import { expect, test } from "vitest";
import { button, driver, eventually, failure, useGateway } from "../support/fixture.js";
import { runTabwire } from "../support/gateway.js";
import { MIDDLE, openView } from "../support/live-view.js";
import { envFor, startMcp } from "../support/mcp.js";
import { scratchGateway } from "../support/scratch.js";

const world = useGateway(["--observer-token", "observer", "--agent-token", "agent"]);
const MARKUP = "<img src=x onerror=saw(1)>";

async function watched(html, options) {
  const agent = await world.open(html, { name: "job", connection: { client: "agent" } });
  return { agent, person: await openView(world, "job", options) };
}

test("the feed tells what the agent did to which field, with times and with no typed text", async () => {
  const { agent, person } = await watched(
    `<title>${MARKUP}</title><input aria-label=Email><button aria-label="${MARKUP}">x</button>`,
  );
  await agent.call("input.fill", { selector: "input", value: "private" });
  await agent.call("input.pointer", { events: [{ type: "move", x: 5, y: 5 }] });
  await agent.call("input.click", { selector: "button" });
  await failure(agent.call("input.click", { selector: "#none", waitMs: 0 }));
  await person.sees("Nothing matches");
  const lines = await person.eval("[...feed.children].map((item) => item.innerText)");
  expect(lines.map((line) => /^\d+:\d\d:\d\d(?:\s[AP]M)? · .*\n(.*)/.exec(line)[1])).toEqual([
    'agent could not click an element: Nothing matches "#none". (ELEMENT_NOT_FOUND)',
    `agent clicked button “${MARKUP}”`,
    "agent filled textbox “Email”",
    expect.stringMatching(/^agent went to http/),
    "agent opened a tab",
  ]);
  expect(await person.eval("[marker.hidden, document.images.length]")).toEqual([false, 1]);
});

test("each of two dialogs in a row can be answered, also after a reload, and a prompt has its own default", async () => {
  const { agent, person } = await watched(
    `<button onclick="saw([confirm('One?'), prompt('Name?', 'Ann'), prompt('Town?', 'Oslo')])">Go</button>`,
  );
  await agent.call("input.click", { selector: "button" });
  await person.click("#accept");
  await eventually(() => person.textOf("dialog-text")).toBe("Name?");
  await person.call("page.reload");
  await person.call("input.fill", { selector: "#dialog-answer", value: "Bo", waitMs: 15_000 });
  await person.press("Enter");
  await eventually(() => person.textOf("dialog-text")).toBe("Town?");
  await person.click("#accept");
  await eventually(() => agent.seen().catch(String)).toEqual([[true, "Bo", "Oslo"]]);
});

test("an answer that is refused leaves the dialog's buttons, and its error then goes", async () => {
  const { agent, person } = await watched(`<button onclick="confirm('Sure?')">Go</button>`);
  await agent.call("tab.lease");
  await agent.call("input.click", { selector: "button" });
  await person.click("#accept");
  await person.sees('leased by "agent"');
  await eventually(() => person.textOf("notice")).toBe("");
  expect(await person.text()).toContain('button "OK"');
});

test("a leave-page dialog has a question", async () => {
  const { agent, person } = await watched(`<a href="/">Go</a><script>onbeforeunload = () => true</script>`);
  await agent.call("input.click", { selector: "a" });
  await eventually(() => person.textOf("dialog")).toContain("Leave this page?");
});

test("on a phone, a prompt's text does not overlap its field", async () => {
  const { agent, person } = await watched(`<button onclick="prompt('${"A long question. ".repeat(9)}')">Go</button>`, {
    viewport: { width: 360, height: 700 },
  });
  await agent.call("input.click", { selector: "button" });
  await person.sees("A long question");
  const [text, field] = await person.eval(
    "['dialog-text', 'dialog-answer'].map((id) => document.getElementById(id).getBoundingClientRect().toJSON())",
  );
  expect([text.bottom <= field.top, field.right <= 360]).toEqual([true, true]);
});

test("when the shown session closes, the view says so and shows no other", async () => {
  const agent = await world.open("<title>Job</title>");
  const person = await openView(world, agent.session);
  await person.go((await person.eval("location.href")).replace(/&session=\w+/, ""));
  await person.hasPicture();
  await agent.peer.call("session.close", { session: agent.session });
  await person.sees("“Job” has closed");
  expect(await person.eval("new Promise((done) => setTimeout(() => done([picture.hidden, address.value]), 1500))")).toEqual([
    true,
    "",
  ]);
});

test("it says that it is reconnecting, and finds a gateway that comes back", async () => {
  const start = async (...args) => {
    const gateway = await scratchGateway(args);
    const peer = await gateway.connect();
    await driver(peer, await peer.call("session.open", { name: "job" })).go(world.site.page(`<title>Run ${args.length}</title>`));
    return gateway;
  };
  const first = await start();
  const person = await openView(world, "job", { origin: first.http });
  await first.stop();
  await person.sees("Reconnecting");
  await start("--port", String(first.port));
  await person.sees(/Run 2.*Watching/s);
  await person.hasPicture();
});

test("the tab list keeps the focus, and the address keeps up while it has it", async () => {
  const { agent, person } = await watched("<title>One</title>");
  await person.run("document.querySelector('nav button').focus()");
  await agent.run("document.title = 'Two'");
  await eventually(() => person.eval("document.activeElement.textContent")).toBe("Two");
  await person.click("#address");
  const { url } = await agent.go(world.site.page("Next"));
  await eventually(() => person.eval("address.value")).toBe(url);
});

test("a crashed tab is said to be so, and Reload revives it", async () => {
  const { agent, person } = await watched("Alive");
  await agent.call("cdp.send", { method: "Page.crash" }).catch(() => {});
  await person.sees("This tab has crashed");
  await person.click("#control");
  await person.click("#reload");
  await person.sees("You have control");
  await eventually(() => agent.text().catch(String)).toBe("Alive");
});

test("losing control to someone else is said", async () => {
  const { agent, person } = await watched("Here");
  await person.takeControl();
  await agent.call("tab.lease", { force: true });
  await person.sees(/Take control.*agent has taken control from you/s);
});

test("an observer is not offered control", async () => {
  const { person } = await watched("Here", { token: "observer" });
  expect(await person.text()).not.toContain('"Take control"');
});

test("an agent that asks for help waits until a person has handed back", async () => {
  const { agent, person } = await watched(button("Solve", "solved", MIDDLE), { token: "agent" });
  await agent.call("tab.lease");
  const asking = agent.call("tab.help", { message: `Solve ${MARKUP}` });
  await eventually(() => person.textOf("help")).toContain(`agent asks for help\n\nSolve ${MARKUP}`);
  await person.takeControl();
  await person.click("#picture");
  await person.click("#control");
  expect([await asking, await agent.seen()]).toEqual([{ helped: true, by: "person" }, ["solved"]]);
  await eventually(() => person.textOf("help")).toBe("");
});

test("neither another agent's lease nor a person's that merely ends is help", async () => {
  const agent = await world.open("Here");
  const other = agent.via(await world.connect());
  const asking = agent.call("tab.help", { message: "Log in", timeoutMs: 1500 });
  await other.call("tab.lease");
  await other.call("tab.release", { done: true });
  await other.call("tab.lease", { person: true });
  await other.call("tab.release");
  await other.call("tab.lease", { person: true, ttlMs: 50 });
  expect(await asking).toEqual({ helped: false });
});

test.each([
  ["the CLI", async () => (await runTabwire(["ask", "Log in", "--session", "job"], { env: envFor(world.gateway) })).stdout],
  ["MCP", async () => (await startMcp(envFor(world.gateway), { args: ["--session", "job"] })).use("help", { message: "Log in" })],
])("%s can ask for help", async (_, ask) => {
  const { person } = await watched("Here");
  const asking = ask();
  await person.sees("asks for help: Log in");
  await person.takeControl();
  await person.click("#control");
  expect(await asking).toContain("person handed the tab back");
});

test("help that is asked for on an opener can be given in its popup", async () => {
  const popup = world.site.page(`<title>Sign in</title><button onclick="window.close()" ${MIDDLE}>Allow</button>`);
  const { agent, person } = await watched(`<button onclick="window.open('${popup}')">Log in</button>`);
  await agent.call("input.click", { selector: "button" });
  const asking = agent.call("tab.help", { message: "Log in" });
  await eventually(() => person.eval("address.value")).toBe(popup);
  await person.sees("asks for help");
  await person.takeControl();
  await person.click("#picture");
  await person.sees(/You have control.*has closed/s);
  await person.click("#control");
  expect((await asking).helped).toBe(true);
});

/** The agent has opened a sign-in popup, which closes at a click, and the person is looking at it. */
async function atPopup() {
  const url = world.site.crossPage(`<title>Sign in</title><button onclick="window.close()" ${MIDDLE}>Allow</button>`);
  const { agent, person } = await watched(`<title>Shop</title><button onclick="window.open('${url}')">Log in</button>`);
  await agent.call("input.click", { selector: "button" });
  const popup = driver(agent.peer, await agent.call("tab.wait", { for: "popup" }));
  await eventually(() => person.eval("address.value")).toBe(url);
  await popup.call("page.wait", { text: "Allow" });
  await person.hasPicture();
  return { agent, person, popup };
}

test("`ask` on a popup succeeds when the person's work closes it", async () => {
  const { person, popup } = await atPopup();
  const asking = runTabwire(["ask", "Log in", "--tab", popup.tab], { env: envFor(world.gateway) });
  await person.sees("asks for help");
  await person.takeControl();
  await person.click("#picture");
  expect(await asking).toMatchObject({ code: 0, stdout: expect.stringContaining("The popup closed while person had control") });
});

test("help in a popup goes on in its opener, where the person has that too", async () => {
  const { agent, person, popup } = await atPopup();
  const other = await world.connect({ client: "ann" });
  const asking = popup.call("tab.help", { message: "Log in" });
  for (const { tab } of [agent, popup]) await other.call("tab.lease", { tab, person: true });
  await popup.via(other).call("input.click", { selector: "button" });
  await person.sees(/Shop \(needs help/);
  await agent.via(other).call("tab.release", { done: true });
  expect(await asking).toEqual({ helped: true, by: "ann", closed: true });
});

test("a popup that closes with no person in it is no help", async () => {
  const agent = await world.open(`<button onclick="window.popup = window.open('${world.site.page("In")}')">Go</button>`);
  await agent.call("input.click", { selector: "button" });
  const popup = driver(agent.peer, await agent.call("tab.wait", { for: "popup" }));
  const asking = failure(popup.call("tab.help", { message: "Log in" }));
  await agent.run("popup.close()");
  expect((await asking).kind).toBe("TAB_NOT_FOUND");
});

test.each([1280, 390])("at %d px, help for a tab that is not shown is in sight, and the picture stays put", async (width) => {
  const { agent, person } = await watched("<title>One</title>", { viewport: { width, height: 500 } });
  const url = world.site.page("<title>Two</title>");
  const other = driver(agent.peer, await agent.peer.call("tab.open", { session: "job", url }));
  const before = await person.middle();
  other.call("tab.help", { message: "Solve the puzzle" }).catch(() => {});
  await eventually(() => person.textOf("help")).toMatch(/Solve the puzzle\s+In “Two”/);
  expect([await person.isInSight("#help button"), await person.middle()]).toEqual([true, before]);
  await person.click("#help button");
  await eventually(() => person.eval("address.value")).toBe(url);
});

test("each line of the feed names its tab, also one that has closed", async () => {
  const { agent, person } = await watched(`<title>One</title>${button("Save")}`);
  const url = world.site.page(`<title>Two</title>${button("Save")}`);
  const other = driver(agent.peer, await agent.peer.call("tab.open", { session: "job", url }));
  for (const page of [agent, other]) await page.call("input.click", { selector: "button" });
  await eventually(() => person.textOf("feed")).toMatch(/· Two\nagent clicked.*\n.*· One\nagent clicked/);
  await other.call("tab.close");
  await eventually(() => person.textOf("feed")).toMatch(/· Two\nagent closed a tab/);
});

test("the feed goes on when a session's name is used again at once", async () => {
  const { agent, person } = await watched("First");
  await person.sees("went to");
  // The view must not get to see that there was no session in between.
  const busy = person.run("for (const until = Date.now() + 1500; Date.now() < until; );");
  await agent.peer.call("session.close", { session: "job" });
  const next = driver(agent.peer, await agent.peer.call("session.open", { name: "job" }));
  await busy;
  await next.go(world.site.page(button("Second")));
  await next.call("input.click", { selector: "button" });
  await eventually(() => person.textOf("feed")).toContain("clicked button “Second”");
});

test("a gateway that comes back with another token is said to refuse this one", async () => {
  const first = await scratchGateway(["--observer-token", "old"]);
  await (await first.connect()).call("session.open", { name: "job" });
  const person = await openView(world, "job", { origin: first.http, token: "old" });
  await first.stop();
  await scratchGateway(["--port", String(first.port)]);
  await person.sees("The gateway refuses this token");
  expect(await person.textOf("status")).toBe("Not connected.");
});
