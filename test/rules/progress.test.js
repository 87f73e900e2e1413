// Which rows a later run takes for finished, by the progress file that an earlier one left.
import { appendFileSync, copyFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { Journal } from "../../cli/batch/journal.ts";
import { matchRows } from "../../cli/batch/match.ts";
import { readRows } from "../../cli/batch/rows.ts";
import { scratchFolder } from "../support/scratch.js";

vi.spyOn(console, "error").mockImplementation(() => {});

const variables = { payee: {}, sum: {}, site: { default: "staging" }, password: { type: "password", default: "" } };

/** `run` gives the states that it finds, and leaves the rows that it would run in the state `ends`. */
function ledger() {
  const data = join(scratchFolder(), "rows.csv");
  const path = `${data}.progress`;
  async function run(csv, { given = [], ends = "done", ...options } = {}) {
    writeFileSync(data, csv);
    const job = { file: "pay.json", given, option: "--var", variables };
    const journal = await Journal.open(path);
    try {
      journal.load(false);
      const entries = matchRows(readRows(job, { data, ...options }), job, journal, { data, ...options }).map(
        ({ entry }) => entry,
      );
      journal.note(entries.filter(({ state }) => /pending|failed/.test(state)).map((entry) => ({ ...entry, state: ends })));
      return entries.map(({ state }) => state);
    } finally {
      await journal.close();
    }
  }
  return { run, path };
}

const [DONE, NEW] = ["done", "pending"];
const FIRST = "id,payee,sum\n007,Ash,10.50\n8,Elm,1200\n";
const GIVEN = [
  ["site", "staging"],
  ["password", "old"],
];
const site = (name) => ({ given: [["site", name]] });

test.each([
  ["is saved again with fewer zeros", "id;payee;sum\r\n7;Ash;10.5\r\n8;Elm;1200\r\n", {}, [DONE, DONE]],
  ["is sorted and added to", "payee,sum,id\nFir,1,9\nElm,1200,8\nAsh,10.50,007\n", {}, [NEW, DONE, DONE]],
  ["gains a twin of a finished row", `${FIRST}9,Elm,1200\n`, {}, [DONE, DONE, NEW]],
  ["only loses a row", "id,payee,sum\n8,Elm,1200\n", {}, [DONE]],
  ["is rewritten, with a key", 'id,payee,sum\n8,Elm,"1,200"\n9,Ash,10.50\n', { key: "id" }, [DONE, NEW]],
  ["runs with another --var", FIRST, { vars: { site: "live" } }, [NEW, NEW]],
  ["runs with another password", FIRST, { vars: { password: "new" } }, [DONE, DONE]],
])("a table that %s", async (_, csv, options, states) => {
  const { run } = ledger();
  await run(FIRST, { given: GIVEN });
  expect(await run(csv, { ...options, given: Object.entries({ ...Object.fromEntries(GIVEN), ...options.vars }) })).toEqual(
    states,
  );
});

const table = (...rows) => `payee,sum\n${rows.join("\n")}\n`;

test("with no key, a run stops where finished rows have gone and new ones have come", async () => {
  const { run } = ledger();
  await run(table("Ash,1200"));
  await expect(run(table('Ash,"1,200"'))).rejects.toThrow(/1 finished row .* new: 2\..*--key/);
  expect(await run(table('Ash,"1,200"'), { key: "payee" })).toEqual([DONE]);
});

test("a failed row may be mended, and an unsure one only with --retry-unsure", async () => {
  const { run } = ledger();
  await run(table("Ash,x"), { ends: "failed" });
  expect(await run(table("Ash,-5"), { ends: "unsure" })).toEqual([NEW]);
  await expect(run(table("Ash,5"))).rejects.toThrow(/--retry-unsure/);
  expect(await run(table("Ash,5"), { retryUnsure: true })).toEqual([NEW]);
  expect(await run(table("Ash,5", "Elm,6"))).toEqual([DONE, NEW]);
});

test("rows stay done for the --var that they ran with, also where that becomes a column", async () => {
  const { run } = ledger();
  for (const name of ["live", "test"]) await run(table("Ash,1"), site(name));
  expect(await run(table("Ash,1"), site("live"))).toEqual([DONE]);
  await expect(run("payee,sum,site\nAsh,1,live\n")).rejects.toThrow(/finished rows/);
});

test("giving a variable its default changes nothing", async () => {
  const { run } = ledger();
  await run(table("Ash,1"));
  expect(await run(table("Ash,1"), site("staging"))).toEqual([DONE]);
});

test("a line that was cut short is dropped, and a damaged one stops the run", async () => {
  const { run, path } = ledger();
  await run(table("Ash,1"));
  appendFileSync(path, '{"id":0,"sta');
  expect(await run(table("Ash,1", "Elm,2"))).toEqual([DONE, NEW]);
  expect(await run(table("Ash,1", "Elm,2"))).toEqual([DONE, DONE]);
  appendFileSync(path, "what\n");
  await expect(run(table("Ash,1"))).rejects.toThrow(/Line 6 .* damaged/);
});

// Release 0.1 wrote version-1.progress for this table: done, done, done, unsure, failed.
const OLD_TABLE = table("Ash,10.50", " Elm , 2", "Ash,10.50", '" Fir",3', "Oak,4");

function fromVersion1() {
  const { run, path } = ledger();
  copyFileSync(new URL("version-1.progress", import.meta.url), path);
  return run;
}

test("a progress file of version 1 keeps its finished rows, whatever the --var, and then follows a new save", async () => {
  const run = fromVersion1();
  expect(await run(`${OLD_TABLE}Yew,7\n`, site("live"))).toEqual([DONE, DONE, DONE, "unsure", "failed", NEW]);
  expect(await run(OLD_TABLE.replaceAll("10.50", "10.5"))).toEqual([DONE, DONE, DONE, "unsure", NEW]);
});

test("a table that was saved again since version 1 ran it is not run", () =>
  expect(fromVersion1()(OLD_TABLE.replaceAll("10.50", "10.5"))).rejects.toThrow(/2 finished rows/));
