import { expect, test } from "vitest";
import { button, eventually, failure, useGateway } from "../support/fixture.js";
import { scratchGateway } from "../support/scratch.js";

const world = useGateway();
const typesSeen = (page) => page.peer.events.map(({ type }) => type).filter((type) => /^(tab|browser)\./.test(type));

async function watched(html) {
  const page = await world.open(html);
  await page.peer.call("events.subscribe", { session: page.session });
  return page;
}

test.each(["page.navigate", "page.reload"])("a crash fails pending calls at once, and %s revives the tab", async (method) => {
  const [page, other] = [await watched(button("Save")), await world.open("Fine")];
  const url = await page.eval("location.href");
  const waiting = failure(page.call("page.wait", { text: "never" }));
  expect((await failure(page.call("cdp.send", { method: "Page.crash" }))).kind).toBe("TAB_CRASHED");
  expect([(await waiting).kind, (await failure(page.text())).kind, await other.text()]).toEqual([
    "TAB_CRASHED",
    "TAB_CRASHED",
    "Fine",
  ]);
  await page.call(method, method === "page.navigate" ? { url } : {});
  await page.call("input.click", { ref: await page.ref("Save") });
  expect([await page.seen(), typesSeen(page)]).toEqual([["Save"], ["tab.crashed"]]);
});

test("a page that spins times out, and still closes", async () => {
  const [page, other] = [await watched('<button onclick="for (;;);">Spin</button>'), await world.open("Fine")];
  expect(await failure(page.call("input.click", { selector: "button", timeoutMs: 2000 }))).toMatchObject({
    kind: "TIMEOUT",
    inputSent: "maybe",
  });
  expect((await failure(page.text({ timeoutMs: 200 }))).kind).toBe("TIMEOUT");
  expect((await page.peer.call("tab.list", { session: page.session })).tabs).toHaveLength(1);
  await page.call("tab.close");
  expect([typesSeen(page), await other.text()]).toEqual([["tab.closed"], "Fine"]);
});

test("an expression that spins is ended at its deadline", async () => {
  const page = await world.open("Alive");
  expect((await failure(page.eval("for (;;);", { timeoutMs: 300 }))).kind).toBe("TIMEOUT");
  expect(await page.text()).toBe("Alive");
});

test("a function that spins is ended too", async () => {
  const page = await world.open("Alive");
  expect((await failure(page.eval("() => { for (;;); }", { args: [], timeoutMs: 300 }))).kind).toBe("TIMEOUT");
  expect(await page.text()).toBe("Alive");
});

test("a dialog goes with its frame", async () => {
  const frame = world.site.crossPage('<button onclick="alert(1)">Ask</button>');
  const gate = [];
  const later = world.site.add((_, response) => gate.push(response));
  const page = await world.open(
    `<iframe id=f src="${frame}"></iframe>Alive<script>fetch("${later}").then(() => f.remove())</script>`,
  );
  expect((await page.call("input.click", { ref: await page.ref("Ask") })).effects.dialog).toBeDefined();
  gate[0].end();
  await eventually(() => page.text().catch(({ kind }) => kind)).toBe("Alive");
  expect((await failure(page.call("dialog.answer", { accept: true }))).kind).toBe("NO_DIALOG");
});

test("a browser that is killed starts again, and its sessions go on with new tabs", async () => {
  const page = await watched("");
  const pending = failure(page.eval("new Promise(() => {})"));
  process.kill(-(await page.peer.call("gateway.status")).upstreams[0].pid, "SIGKILL");
  expect((await pending).kind).toBe("BROWSER_LOST");
  await eventually(() => typesSeen(page)).toEqual(["browser.lost", "tab.closed", "browser.restored"]);
  expect((await failure(page.text())).kind).toBe("TAB_NOT_FOUND");
  const { tab } = await page.peer.call("session.open", { name: page.session });
  expect((await page.call("page.navigate", { tab, url: world.site.page("<title>Back</title>") })).title).toBe("Back");
});

test("a peer that answers no heartbeat is dropped", async () => {
  const gateway = await scratchGateway(["--heartbeat-ms", "200"]);
  const [alive, dead] = [await gateway.connect(), await gateway.connect({ autoPong: false })];
  await dead.closed;
  await eventually(async () => (await alive.call("gateway.status")).counts.connections).toBe(1);
});
