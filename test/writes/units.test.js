import { expect, test } from "vitest";
import { eventually, failure, useGateway } from "../support/fixture.js";
import { answerAll, held, inbox, post } from "../support/writes.js";

const world = useGateway();

async function shop(writes = "ask") {
  const box = inbox(world.site);
  const url = world.site.page(`<button id=draft onclick="${post(box.path, "draft")}.then(() => this.after('Kept'))">Draft</button>
    <form method=post action=${box.path}><button id=pay name=sum value=5>Pay</button></form>`);
  const page = await world.open(undefined, { writes, connection: { role: "agent" } });
  await page.go(url);
  return { box, url, page };
}
const click = (selector, more) => ({ method: "input.click", params: { selector, ...more } });
const allowNext = async ({ session }) =>
  world.admin.call("approval.answer", { approval: (await held(world.admin, session))[0].approval, allow: true });

test("tab.run waits for each answer, past its step's own deadline, and goes on", async () => {
  const { box, page } = await shop();
  const steps = [click("#draft", { settle: true, timeoutMs: 4000 }), click("#pay"), { method: "page.read" }];
  const running = page.call("tab.run", { steps });
  const [{ approval }] = await held(world.admin, page.session);
  expect((await failure(world.admin.call("approval.wait", { approval, timeoutMs: 4100 }))).kind).toBe("TIMEOUT");
  await allowNext(page);
  await allowNext(page);
  const [draft, pay, read] = (await running).results;
  expect([draft.changes, draft.settled, draft.effects]).toEqual([expect.stringContaining("Kept"), undefined, {}]);
  expect([pay.effects, read.markdown]).toEqual([{ navigated: { url: box.url } }, expect.stringContaining("Saved")]);
  expect(box.got).toEqual(["POST draft", "POST sum=5"]);
});

test("a unit keeps a deadline that its caller gave, and names the approval", async () => {
  const { box, page } = await shop();
  const error = await failure(page.call("tab.run", { steps: [click("#pay")], timeoutMs: 3000 }));
  const [{ approval }] = await held(world.admin, page.session);
  expect([error.kind, error.message, box.got]).toEqual(["TIMEOUT", expect.stringContaining(approval), []]);
});

test("a script hears that its write was denied, and a unit stops there", async () => {
  const { box, page } = await shop();
  await answerAll(await world.connect(), page.session, false);
  const source = `const kinds = []; for (const selector of ["#draft", "#pay"]) await tab.click({ selector }).catch((error) => kinds.push(error.kind)); return kinds`;
  expect((await page.call("tab.script", { source })).value).toEqual(["WRITE_DENIED", "WRITE_DENIED"]);
  const error = await failure(page.call("tab.run", { steps: [click("#pay"), click("#draft")] }));
  expect([error.kind, error.step, error.inputSent, box.got]).toEqual(["WRITE_DENIED", 0, "yes", []]);
});

const SAVE_IN_POPUP = `const { effects } = await tab.click({ selector: "button" });
  return (await use(effects.popup.tab).click({ selector: "button", settle: true })).effects`;

test("a step whose allowed write closes its popup succeeds, and does not call the write held", async () => {
  const box = inbox(world.site, (response) => response.end("<script>close()</script>"));
  const popup = world.site.add(`<form method=post action=${box.path}><button>Save</button></form>`);
  const page = await world.open(`<button onclick="window.open('${popup}')">Add</button>`, { writes: "ask" });
  await answerAll(await world.connect(), page.session);
  expect((await page.call("tab.script", { source: SAVE_IN_POPUP })).value).not.toHaveProperty("approvals");
  expect(box.got).toEqual(["POST"]);
});

test.each([
  ["a dialog", "alert('Saving')"],
  ["its tab's closing", "window.close()"],
])("a step that %s cuts short still waits for its write's answer", async (_, ending) => {
  const box = inbox(world.site);
  const popup = world.site.add(
    `<button onclick="navigator.sendBeacon('${box.path}'); fetch('${world.site.add((_, response) => held(world.admin, page.session).then(() => response.end()))}').then(() => ${ending})">Save</button>`,
  );
  const page = await world.open(`<button onclick="window.open('${popup}')">Add</button>`, { writes: "ask" });
  await page.peer.call("events.subscribe", { session: page.session, types: ["dialog", "tab.closed"] });
  const running = failure(page.call("tab.script", { source: SAVE_IN_POPUP }));
  await eventually(() => page.peer.events).toHaveLength(1);
  await world.admin.call("approval.answer", { approval: (await held(world.admin, page.session))[0].approval, allow: false });
  expect([(await running).kind, box.got]).toEqual(["WRITE_DENIED", []]);
});

test("a replay waits and goes on, and under deny does not pass for done", async () => {
  const { box, url, page } = await shop();
  const asked = await answerAll(await world.connect(), page.session);
  await page.call("recording.start");
  await page.call("tab.script", { source: `await tab.click({ selector: "#draft" }); await tab.click({ selector: "#pay" })` });
  const { flow } = await page.call("recording.stop");
  await page.go(url);
  await page.call("tab.replay", { flow });
  expect([asked.length, box.got.slice(2)]).toEqual([4, ["POST draft", "POST sum=5"]]);
  await page.go(url);
  await page.peer.call("session.configure", { session: page.session, writes: "deny" });
  expect(await failure(page.call("tab.replay", { flow }))).toMatchObject({ kind: "WRITE_DENIED", step: 0 });
});
