import { expect, test } from "vitest";
import { failure } from "../support/fixture.js";
import { runTabwire } from "../support/gateway.js";
import { envFor } from "../support/mcp.js";
import { fileOf, scratchGateway } from "../support/scratch.js";

const tokens = fileOf("tokens.json", [{ token: "acme", tenant: "acme", role: "admin" }]);

test("a draining gateway takes no new session, serves its own on new connections, and exits after the last", async () => {
  const gateway = await scratchGateway();
  const { tab } = await (await gateway.connect()).call("session.open", { name: "old" });
  expect(await runTabwire(["drain"], { env: envFor(gateway) })).toMatchObject({
    code: 0,
    stdout: "Draining. Sessions left: 1.\n",
  });

  const peer = await gateway.connect();
  expect(await failure(peer.call("session.open", { name: "new" }))).toMatchObject({
    kind: "LIMIT_EXCEEDED",
    diagnostics: { reason: "draining" },
  });
  expect([(await peer.call("gateway.status")).draining, (await fetch(`${gateway.http}/healthz`)).status]).toEqual([true, 503]);
  expect(await peer.call("session.open", { name: "old" })).toMatchObject({ created: false, tab });
  expect((await peer.call("page.evaluate", { tab, expression: "1 + 1" })).value).toBe(2);
  expect(await peer.call("session.close", { session: "old" })).toEqual({});
  expect(await gateway.exited).toBe(0);
});

test("only the gateway's own admin may drain it, and at the deadline it exits with sessions still open", async () => {
  const gateway = await scratchGateway(["--tokens", tokens]);
  for (const other of [{ token: "acme" }, { role: "agent" }])
    expect((await failure((await gateway.connect(other)).call("gateway.drain"))).kind).toBe("FORBIDDEN");
  const peer = await gateway.connect();
  await peer.call("session.open");
  expect(await peer.call("gateway.drain", { deadlineMs: 100 })).toEqual({ sessions: 1 });
  expect([(await peer.closed).code, await gateway.exited]).toEqual([1001, 0]);
});
