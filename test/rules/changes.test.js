import { expect, test } from "vitest";
import { Loops } from "../../lib/loops.ts";

test.each([
  ["goes on from before the input", [0, 600, 1200], 1300, 1800, 0],
  ["came once before, with an earlier input", [0], 300, 310, 310],
  ["last came long ago", [0, 600, 1200], 5000, 5010, 5010],
])("work that %s is dated rightly", (_, earlier, inputAt, now, since) => {
  const loops = new Loops();
  for (const time of earlier) loops.end(loops.begin("poll", time), time + 5);
  loops.inputAt = inputAt;
  expect(loops.begin("poll", now).since).toBe(since);
});
