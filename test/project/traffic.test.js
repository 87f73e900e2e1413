import { expect, test } from "vitest";
import { useGateway } from "../support/fixture.js";

const world = useGateway([], { env: { TABWIRE_DEBUG: "cdp" } });

test("the CDP traffic log names each command, and holds nothing that was typed or shown", async () => {
  const page = await world.open("<p>Shown-marker</p><input aria-label=Note>");
  await page.call("input.fill", { selector: "input", value: "Typed-marker", settle: true });
  expect(world.gateway.stderr).toMatch(/^cdp [\d.]+ > \w+ #\d+ Page\.navigate \d+ chars$/m);
  expect(world.gateway.stderr).not.toMatch(/marker/);
});
