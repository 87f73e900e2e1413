// Vitest's global set-up: adds up what every flow's agent counted, and prints it after the run.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

export default function setUp() {
  const folder = mkdtempSync(join(tmpdir(), "tabwire-tally-"));
  process.env.TEST_TALLY = join(folder, "flows.jsonl");
  writeFileSync(process.env.TEST_TALLY, "");
  return () => {
    const flows = readFileSync(process.env.TEST_TALLY, "utf8").split("\n").filter(Boolean).map(JSON.parse);
    rmSync(folder, { recursive: true });
    const sum = (count, among = flows) => among.reduce((total, flow) => total + count(flow), 0);
    const [actions, refused] = [sum((flow) => flow.actions), sum((flow) => flow.refused.length)];
    const jobs = flows.filter(({ suite }) => suite.includes("applications"));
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
