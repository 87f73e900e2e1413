// New work is refused before memory runs out.
import { renameSync, writeFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { eventually, failure, useGateway } from "../support/fixture.js";
import { ROOT, TOKEN } from "../support/gateway.js";
import { fileOf, scratchGateway } from "../support/scratch.js";

test("a gateway with less than --min-free-memory-bytes refuses a session, and says why", async () => {
  const gateway = await scratchGateway(["--min-free-memory-bytes", String(2 ** 49)]);
  expect(await failure((await gateway.connect()).call("session.open"))).toMatchObject({
    kind: "LIMIT_EXCEEDED",
    retryable: true,
    message: expect.stringMatching(/too little memory for a new session.* [1-9]\d* MiB available.*minFreeMemoryBytes/),
    diagnostics: { reason: "memory" },
  });
});

describe.runIf(process.platform === "linux" && !process.env.TEST_RUNTIME)("on a machine of 1,000 MiB", () => {
  const meminfo = fileOf("meminfo");
  const world = useGateway([], { env: { NODE_OPTIONS: `--import "${ROOT}test/support/meminfo.mjs"`, TEST_MEMINFO: meminfo } });

  async function leave(mebibytes) {
    writeFileSync(`${meminfo}.new`, `MemTotal: ${1000 * 1024} kB\nMemAvailable: ${mebibytes * 1024} kB\n`);
    renameSync(`${meminfo}.new`, meminfo);
    await eventually(async () => (await world.admin.call("gateway.status")).memory?.availableBytes).toBe(mebibytes * 2 ** 20);
  }
  const admitted = async (count, call) =>
    (await Promise.allSettled(Array.from({ length: count }, call))).filter(({ status }) => status === "fulfilled").length;

  test("a burst of sessions gets only the room that there is above the reserve", async () => {
    await leave(300);
    expect(await admitted(20, () => world.admin.call("session.open"))).toBe(3);
  });

  test("a balancer is told to place a new session elsewhere", async () => {
    const offer = async () => {
      const headers = { authorization: `Bearer ${TOKEN}`, "tabwire-placement": "won" };
      return (await fetch(`${world.gateway.http}/rpc?session=next`, { method: "POST", headers, body: "{}" })).status;
    };
    await leave(120);
    const whenShort = await offer();
    await leave(900);
    expect([whenShort, await offer()]).toEqual([425, 200]);
  });

  test("a burst of tabs gets half of the reserve too", async () => {
    await leave(310);
    const { session } = await world.open();
    expect(await admitted(20, () => world.admin.call("tab.open", { session }))).toBe(3);
  });

  test("a closed popup is not logged as a fault of the session's profile", async () => {
    await leave(900);
    const page = await world.open(`<button onclick="popup = window.open('about:blank')">Open</button>`, { profile: "work" });
    await leave(20);
    await page.call("input.click", { selector: "button" });
    await eventually(() => page.eval("popup.closed")).toBe(true);
    await page.peer.call("session.close", { session: page.session });
    expect(world.gateway.stderr).not.toContain("Profile");
  });

  test("with none left, a session works on and can be joined, its popup is closed with a warning, and room comes back", async () => {
    await leave(900);
    const page = await world.open(`<button onclick="popup = window.open('about:blank')">Open</button>`);
    await page.peer.call("events.subscribe", { session: page.session, types: ["warning"] });
    await leave(20);
    expect((await failure(world.admin.call("session.open"))).diagnostics.reason).toBe("memory");
    expect((await world.admin.call("session.open", { name: page.session })).tab).toBe(page.tab);
    await page.call("input.click", { selector: "button" });
    await eventually(() => page.eval("popup.closed")).toBe(true);
    expect(page.peer.events).toMatchObject([{ data: { message: expect.stringMatching(/popup was closed.*too little memory/) } }]);
    await leave(900);
    expect((await world.admin.call("session.open")).created).toBe(true);
  });
});
