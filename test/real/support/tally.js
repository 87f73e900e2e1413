// Vitest's global set-up: adds up what every flow's agent counted, and prints it after the run.
import { appendFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

export function addToTally(record) {
  if (process.env.TEST_TALLY) appendFileSync(process.env.TEST_TALLY, `${JSON.stringify(record)}\n`);
}

/** Each job's calls, and the characters that the CLI prints for them, by single steps and as a script. */
function compare(jobs, scripts) {
  const rows = scripts.flatMap(({ script, shown }) => {
    const single = jobs.find(({ flow }) => flow === script);
    return single ? { job: script, calls: single.calls, chars: single.shown, "script calls": 1, "script chars": shown } : [];
  });
  const add = (all, row) => Object.fromEntries(Object.keys(row).map((key) => [key, key === "job" ? "all" : all[key] + row[key]]));
  if (rows.length > 0) console.table([...rows, rows.reduce(add)]);
}

export default function setUp() {
  const folder = mkdtempSync(join(tmpdir(), "tabwire-tally-"));
  process.env.TEST_TALLY = join(folder, "flows.jsonl");
  writeFileSync(process.env.TEST_TALLY, "");
  return () => {
    const records = readFileSync(process.env.TEST_TALLY, "utf8").split("\n").filter(Boolean).map(JSON.parse);
    const [flows, scripts] = [records.filter(({ flow }) => flow), records.filter(({ script }) => script)];
    rmSync(folder, { recursive: true });
    const sum = (count, among = flows) => among.reduce((total, flow) => total + count(flow), 0);
    const [actions, refused] = [sum((flow) => flow.actions), sum((flow) => flow.refused.length)];
    const jobs = flows.filter(({ suite }) => suite.includes("applications"));
    compare(jobs, scripts);
    console.log(`${flows.length} flows, ${actions} actions`);
    console.log(`Refused needlessly: ${refused} (${((100 * refused) / (actions || 1)).toFixed(1)}%)`);
    console.log(`Reported no change where there was one: ${sum((flow) => flow.silent.length)}`);
    console.log(`Ended unsettled: ${sum((flow) => flow.unsettled.length)}`);
    const [chars, repeated] = [sum((flow) => flow.chars, jobs), sum((flow) => flow.repeated, jobs)];
    console.log(`The CLI's text for the applications' actions: ${chars} characters`);
    console.log(`Snapshots taken for want of a ref: ${sum((flow) => flow.looks, jobs)}`);
    console.log(`Of that text, lines that had been shown before: ${((100 * repeated) / (chars || 1)).toFixed(1)}%`);
  };
}
