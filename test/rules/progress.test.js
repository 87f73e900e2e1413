// Which rows of a table count as finished, once it has been saved again.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Journal } from "../../cli/batch/journal.ts";
import { matchRows } from "../../cli/batch/match.ts";
import { readRows } from "../../cli/batch/rows.ts";
import { scratchFolder } from "../support/scratch.js";

const JOB = { file: "pay.json", given: [], option: "--var", variables: { sum: {} } };

/** The state of the row `now`, which has taken the place of one that is done. */
async function stateOf(done, now) {
  const options = { data: join(scratchFolder(), "rows.csv"), key: "ref" };
  const journal = await Journal.open(`${options.data}.progress`);
  const entryOf = (row) => {
    writeFileSync(options.data, `ref;sum\n${row}\n`);
    return matchRows(readRows(JOB, options), JOB, journal, options)[0].entry;
  };
  try {
    journal.load(false);
    journal.note([{ ...entryOf(done), state: "done" }]);
    return entryOf(now).state;
  } finally {
    await journal.close();
  }
}

test.each([
  ["2026-01-05;1", "1/5/2026;2"],
  ["2026-01-05 14:30;1", "1/5/26 2:30 PM;2"],
  ["3-4;1", "04-Mar;2"],
  ["MAR1;1", "Mar-01;2"],
  ["2026-01-05;1", "46027;1"],
  ["1,004;1", "1004;1"],
  ["1004;1", "1,004;2"],
  ["1234567890123456;1", "1234567890123450;2"],
  ["Łukasz;1", "?ukasz;1"],
])("a key that went from %s to %s stops the run", (done, now) =>
  expect(stateOf(done, now)).rejects.toThrow(/row 2 .* may have rewritten it, so nothing ran/),
);

test.each([
  ["007;1", "7;2", "done"],
  ["+4722;1", "4722;1", "done"],
  ["INV-7;1", "INV-8;1", "pending"],
  ["A17;1", "A18;1", "pending"],
  ["Ash;1", "May;1", "pending"],
  ["1001;1", "1002;2", "pending"],
])("after %s, the row %s is %s", async (done, now, state) => expect(await stateOf(done, now)).toBe(state));
