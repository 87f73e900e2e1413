import { expect, test } from "vitest";
import { briefDiff } from "../../browser/snapshot/brief.ts";
import { Loops } from "../../lib/loops.ts";

const PAGE = 'heading "Shop"\n[1] textbox "City"';
const options = (count) => Array.from({ length: count }, (_, index) => ` [${index + 3}] option "Town ${index}"`).join("\n");

test.each([
  ["no change", PAGE, PAGE, ""],
  ["a value, once", PAGE, `${PAGE} value="Oslo"`, '+ [1] textbox "City" value="Oslo"'],
  ["a new ref, once", PAGE, PAGE.replace("[1]", "[9]"), '+ [9] textbox "City"'],
  ["a closed list, in one line", `${PAGE}\n[2] listbox "Towns"\n${options(270)}`, PAGE, '- [2] listbox "Towns" (271 lines)'],
  [
    "a changed cell, with its row",
    'row\n Elm | 4\n [1] button "Buy"',
    'row\n Elm | 5\n [1] button "Buy"',
    '~ row\n Elm | 5\n [1] button "Buy"',
  ],
])("a brief diff shows %s", (_, before, after, diff) => {
  expect(briefDiff(before, after)).toBe(diff);
});

test("a brief diff cuts a long list of options, and says so", () => {
  expect(briefDiff(PAGE, `${PAGE}\n[2] listbox "Towns"\n${options(270)}`)).toMatch(/Town 24"\n \(and 245 more options\)$/);
});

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
