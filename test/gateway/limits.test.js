import { expect, test } from "vitest";
import { eventually, failure, useGateway } from "../support/fixture.js";
import { TOKEN } from "../support/gateway.js";

const LIMITS = {
  "message-bytes": 100_000,
  batch: 5,
  "in-flight": 20,
  connections: 6,
  sessions: 2,
  tabs: 2,
  "upload-bytes": 100,
  "result-bytes": 200_000,
  "download-bytes": 1000,
};
const world = useGateway(Object.entries(LIMITS).flatMap(([name, value]) => [`--max-${name}`, String(value)]));
const exceeds = async (call, name) =>
  expect(await failure(call)).toMatchObject({ kind: "LIMIT_EXCEEDED", message: expect.stringContaining(name) });

test("past each limit comes a refusal that names it, and the session survives", async () => {
  const page = await world.open("<input type=file>");
  const { peer, session } = page;
  await exceeds(page.eval("(x) => 1", { args: JSON.parse("[".repeat(100) + "]".repeat(100)) }), "maxDepth");
  await exceeds(page.eval("'x'.repeat(300000)"), "maxResultBytes");
  await exceeds(
    page.call("input.upload", { selector: "input", files: [{ name: "a", data: "A".repeat(400) }] }),
    "maxUploadBytes",
  );
  await peer.call("tab.open", { session });
  await exceeds(peer.call("tab.open", { session }), "maxTabs");
  await peer.call("session.open");
  await exceeds(peer.call("session.open"), "maxSessions");
  peer.socket.send(JSON.stringify(Array(6).fill({ jsonrpc: "2.0", id: "b", method: "gateway.status" })));
  await eventually(() => peer.unclaimed).toMatchObject([{ error: { data: { kind: "LIMIT_EXCEEDED" } } }]);
  const waits = Array.from({ length: 20 }, () => page.call("page.wait", { text: "done" }));
  await exceeds(peer.call("gateway.status"), "maxInFlight");
  await page.via(world.admin).run("document.body.append('done')");
  expect(await Promise.all(waits)).toHaveLength(20);
});

test("a message that is too large closes its connection alone", async () => {
  const page = await world.open("kept");
  page.peer.socket.send("x".repeat(100_001));
  expect((await page.peer.closed).code).toBe(1009);
  const response = await fetch(`${world.gateway.http}/rpc?token=${TOKEN}`, { method: "POST", body: "x".repeat(100_001) });
  expect(response.status).toBe(413);
  expect(await page.via(world.admin).text()).toBe("kept");
});

test("connections past the limit are refused", async () => {
  await eventually(async () => (await world.admin.call("gateway.status")).counts.connections).toBe(1);
  for (let count = 0; count < 5; count++) await world.connect();
  expect((await failure(world.connect())).message).toContain("503");
});

test("a download past the limit fails", async () => {
  const path = world.site.add((_, response) =>
    response.writeHead(200, { "content-disposition": "attachment" }).end(Buffer.alloc(5000)),
  );
  const page = await world.open(`<a href="${path}">Get</a>`);
  const { effects } = await page.call("input.click", { selector: "a" });
  expect((await failure(page.call("download.read", { download: effects.download.download }))).message).toContain(
    "maxDownloadBytes",
  );
});
