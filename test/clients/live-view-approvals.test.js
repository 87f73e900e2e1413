// The card on which a person answers a held write.
import { expect, test } from "vitest";
import { driver, eventually, failure, useGateway } from "../support/fixture.js";
import { openView } from "../support/live-view.js";
import { scratchGateway } from "../support/scratch.js";
import { held, inbox, pending } from "../support/writes.js";

const world = useGateway(["--agent-token", "agent"]);
const MARKUP = "<img src=x onerror=saw(1)>";

/** An agent on a page whose `post(body, query)` writes to the inbox. */
async function asking(html = () => "") {
  const box = inbox(world.site);
  const script = `<script>const post = (body, query = "") => void fetch("${box.path}" + query, { method: "POST", body }).catch(() => {})</script>`;
  const agent = await world.open(`<title>Bills</title>${html(box)}${script}`, {
    name: "job",
    writes: "ask",
    connection: { client: "agent" },
  });
  return { agent, box };
}

const cardOf = (person) => eventually(() => person.textOf("approval"));

test("the card says who did what in which record, has a form's fields as text, and allows it once", async () => {
  const row = (name, path) =>
    `<li>Invoice ${name} <form method=post action="${path}"><input type=hidden name=sum value=90><input type=hidden name=note value="${MARKUP}&#x202E;"><button id=${name}>Pay</button></form>`;
  const { agent, box } = await asking(({ path }) => `<ul>${row("Elm", path)}${row("Oak", path)}</ul>`);
  await agent.call("input.click", { selector: "#Oak" });
  // The view opens while the form's navigation is held, as it does for someone who was called to answer.
  const person = await openView(world, "job");
  await cardOf(person).toMatch(/Who\s+agent\s+Acted on\s+button “Pay”\s+In\s+Invoice Oak/);
  expect(await person.textOf("approval")).toContain(`POST ${box.url}`);
  expect(await person.eval("[...document.querySelector('.fields').children].map((cell) => cell.textContent)")).toEqual([
    "sum",
    "90",
    "note",
    `${MARKUP}‹U+202E›`,
  ]);
  expect([await person.eval("document.title"), box.got]).toEqual(["Approval wanted · Tabwire", []]);
  await person.click("#allow");
  await eventually(() => box.got).toEqual([expect.stringContaining("sum=90")]);
  await cardOf(person).toBe("");
  await eventually(() => person.textOf("feed")).toContain(`person allowed POST ${box.url}`);
  expect((await agent.peer.call("approval.list", { session: "job" })).allowWrites).toEqual([]);
});

test("Deny sends nothing, and Allow such requests allows what it says and no more", async () => {
  const { agent, box } = await asking();
  const person = await openView(world, "job");
  await agent.run("post('first')");
  await person.click("#deny");
  await cardOf(person).toBe("");
  await agent.run("post('second')");
  await cardOf(person).toContain("every POST to this address, with any body or query, from anyone in “job”");
  await person.click("#allow-such");
  await eventually(() => box.got).toHaveLength(1);
  await agent.run(`post('third', '?x'); fetch("${box.path}", { method: "PUT" }); post('fourth', '/more')`);
  await held(agent.peer, "job", 2);
  await eventually(() => box.got).toEqual(["POST second", "POST ?x third"]);
});

test("the feed does not call a click undone because its write was denied", async () => {
  const { agent, box } = await asking(() => `<button onclick="post('x')">Pay</button>`);
  const person = await openView(world, "job");
  const running = failure(agent.call("tab.run", { steps: [{ method: "input.click", params: { selector: "button" } }] }));
  await person.click("#deny");
  expect((await running).kind).toBe("WRITE_DENIED");
  await eventually(() => person.textOf("feed")).toContain(`agent clicked button “Pay”. The write POST ${box.url} was not sent`);
});

test("a click that was meant for a card which has just gone answers no other", async () => {
  const { agent, box } = await asking();
  const person = await openView(world, "job");
  await agent.run("post('small')");
  await cardOf(person).toContain("small");
  await agent.run("post('large')");
  await cardOf(person).toMatch(/1 of 2.*small/s);
  const [small] = await held(agent.peer, "job", 2);
  const { point } = await person.call("input.hover", { selector: "#allow:enabled", waitMs: 15_000 });
  await person.call("input.pointer", { events: [{ type: "down", ...point }] });
  // One click comes the moment that the card changes, and the press from before ends once the new card takes clicks.
  await person.run(
    `new MutationObserver(() => document.getElementById("allow")?.click()).observe(approval, { childList: true })`,
  );
  await agent.peer.call("approval.answer", { approval: small.approval, allow: false });
  await cardOf(person).toContain("large");
  await person.call("page.wait", { selector: "#allow:enabled" });
  await person.call("input.pointer", { events: [{ type: "up", ...point }] });
  await person.click("#deny");
  await cardOf(person).toBe("");
  expect(box.got).toEqual([]);
});

test("the person can turn to a later write, and answer that", async () => {
  const { agent, box } = await asking();
  const person = await openView(world, "job");
  await agent.run("post('beacon')");
  await held(agent.peer, "job");
  await agent.run(`post('{"order": {"sum": 10.50}}')`);
  await person.click("[aria-label='Next request']");
  await cardOf(person).toMatch(/2 of 2.*order\.sum\s+10\.50/s);
  await person.click("#allow");
  await cardOf(person).toContain("beacon");
  await eventually(() => box.got).toEqual(['POST {"order": {"sum": 10.50}}']);
});

test.each([1280, 390])("at %d px, a write in another tab is in sight, and the picture stays put", async (width) => {
  const { agent, box } = await asking();
  const person = await openView(world, "job", { viewport: { width, height: 600 } });
  const other = driver(
    agent.peer,
    await agent.peer.call("tab.open", { session: "job", url: world.site.page("<title>Two</title>") }),
  );
  const before = await person.middle();
  await other.run(`fetch("${box.path}", { method: "POST", body: new URLSearchParams("field=value&".repeat(60)) })`);
  await cardOf(person).toMatch(/Tab\s+Two.*60 fields/s);
  expect([await person.isInSight("#approval h2"), await person.isInSight("#allow-such"), await person.middle()]).toEqual([
    true,
    true,
    before,
  ]);
  await person.sees("Two (needs approval)");
});

test("a token that cannot answer sees the write, and no buttons for it", async () => {
  const { agent } = await asking();
  const person = await openView(world, "job", { token: "agent" });
  await agent.run("post('sum')");
  await cardOf(person).toMatch(/sum.*Only an admin token can answer/s);
  expect([await person.text(), await pending(agent.peer, "job")]).toEqual([
    expect.not.stringMatching(/Allow|Deny/),
    [expect.anything()],
  ]);
});

test("a card goes when its write expires, and the feed says so", async () => {
  const gateway = await scratchGateway(["--approval-ms", "3000"]);
  const peer = await gateway.connect();
  const agent = driver(peer, await peer.call("session.open", { name: "job", writes: "ask" }));
  await agent.go(world.site.page("Here"));
  const person = await openView(world, "job", { origin: gateway.http });
  await person.run("new MutationObserver(() => (window.shown ||= approval.textContent)).observe(approval, { childList: true })");
  await agent.run(`fetch("/pay", { method: "POST" }).catch(() => {})`);
  await eventually(() => person.textOf("feed")).toContain("Nobody answered, so it was not sent: POST");
  await cardOf(person).toBe("");
  expect(await person.eval("shown")).toContain("/pay");
});
