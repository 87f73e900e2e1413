import { expect, test } from "vitest";
import { patchBetween, patched } from "../../lib/patch.ts";

const lines = Array.from({ length: 2000 }, (_, index) => `{"ref":${index},"name":"Row 😀 ${index % 7}"}`);
const old = lines.join();
const sent = (now) => JSON.stringify(patchBetween(old, now));

test.each([
  ["nothing", lines],
  ["both ends", ["first", ...lines.slice(1, -1), "last"]],
  ["a few lines far apart", lines.with(10, "a").with(900, "b").with(1500, "c")],
  ["a long stretch that went", lines.toSpliced(200, 1200)],
  ["half of a character", lines.with(700, lines[700].replace("😀", "😁"))],
])("a change of %s makes a short patch", (_, changed) => {
  const now = changed.join();
  expect(patched(old, JSON.parse(sent(now)))).toBe(now);
  expect(sent(now).length).toBeLessThan(1000);
});

test.each([
  ["empty", ""],
  ["reversed", lines.toReversed().join()],
  ["doubled", old + old],
  ["changed all over", old.replaceAll("😀 3", "three")],
])("a text that is %s comes out as it went in", (_, now) => {
  expect(patched(old, JSON.parse(sent(now)))).toBe(now);
});
