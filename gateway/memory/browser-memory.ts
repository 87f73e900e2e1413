// The memory of launched browsers, each of which leads a process group. It is counted as PSS, which splits a shared page among
// those who share it: the sum of a browser's resident sizes is several times too high.
import { execFile } from "node:child_process";
import { mayRun } from "../../lib/may-run.js";

const TIMEOUT_MS = 5000;
const MAX_OUTPUT_BYTES = 64 * 1024 * 1024;

/**
 * A child reads the files, since the kernel walks a process's pages to answer, and Deno keeps /proc from the gateway itself.
 * A process may end meanwhile, so its exit code means nothing.
 */
const grep = (pattern: string, files: string): Promise<string> =>
  new Promise<string>((done) => {
    const options = { timeout: TIMEOUT_MS, maxBuffer: MAX_OUTPUT_BYTES };
    execFile("sh", ["-c", `cd /proc && exec grep -sH "$0" ${files}`, pattern], options, (error, stdout) =>
      done(error?.killed ? "" : stdout),
    );
    // With memory short, a child may not start, and that is when the other figures are needed most.
  }).catch(() => "");

/** Bytes by the group's leader. Empty where the system is not Linux. */
export async function memoryOfGroups(leaders: number[]): Promise<Map<number, number>> {
  const bytes = new Map<number, number>();
  if (process.platform !== "linux" || !mayRun("sh")) return bytes;
  const groupOf = new Map<string, number>();
  for (const [, pid = "", group] of (await grep("", "[0-9]*/stat")).matchAll(/^(\d+)\/stat:.*\) \S \d+ (\d+) /gm))
    if (leaders.includes(Number(group))) groupOf.set(pid, Number(group));
  if (groupOf.size === 0) return bytes;
  const files = [...groupOf.keys()].flatMap((pid) => [`${pid}/status`, `${pid}/smaps_rollup`]).join(" ");
  // Where a sandboxed process's PSS may not be read, its private memory stands in. The later line wins.
  const sizes = (await grep("^\\(RssAnon\\|Pss\\):", files)).matchAll(/^(\d+)\/\w+:\w+:\s+(\d+) kB/gm);
  for (const [pid, kibibytes] of new Map([...sizes].map(([, pid = "", size]) => [pid, Number(size)]))) {
    const group = groupOf.get(pid) as number;
    bytes.set(group, (bytes.get(group) ?? 0) + kibibytes * 1024);
  }
  return bytes;
}
