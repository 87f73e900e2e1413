// How much memory is left. The runtime's own figures will not do: in a container they count the page cache as used, and on
// macOS all that is merely inactive, so a healthy machine would look full.
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { freemem, totalmem } from "node:os";
import { mayRun } from "../../lib/may-run.js";

/** One bound on the gateway's memory. */
export interface Headroom {
  of: "machine" | "cgroup";
  totalBytes: number;
  /** With what the system would reclaim. */
  availableBytes: number;
}

/** The text of each file, or "" for one that is not there. */
export type ReadFiles = (paths: string[]) => string[];

const CHILD_TIMEOUT_MS = 2000;

const CGROUP_VERSIONS = [
  {
    line: /^\d+:(?:[^:]*,)?memory(?:,[^:]*)?:(.*)$/m,
    mount: "/sys/fs/cgroup/memory",
    limits: ["memory.limit_in_bytes"],
    usage: "memory.usage_in_bytes",
    cache: ["total_active_file", "total_inactive_file"],
  },
  {
    line: /^0::(.*)$/m,
    mount: "/sys/fs/cgroup",
    // Past the second, the kernel slows every process to a crawl.
    limits: ["memory.max", "memory.high"],
    usage: "memory.current",
    cache: ["active_file", "inactive_file", "slab_reclaimable"],
  },
];

const field = (text: string, name: string): number => Number(new RegExp(`^${name}:?\\s+(\\d+)`, "m").exec(text)?.[1]);

/** The process's own cgroup and each above it, since any may hold the limit. A container may see only its own, as the root. */
function cgroupHeadroom(membership: string, read: ReadFiles, machineBytes: number): Headroom[] {
  const version = CGROUP_VERSIONS.find(({ line }) => line.test(membership));
  if (!version) return [];
  const steps = (version.line.exec(membership)?.[1] ?? "").split("/").filter(Boolean);
  const folders = [version.mount, ...steps.map((_, depth) => [version.mount, ...steps.slice(0, depth + 1)].join("/"))];
  const names = [version.usage, "memory.stat", ...version.limits];
  const texts = read(folders.flatMap((folder) => names.map((name) => `${folder}/${name}`)));
  return folders.flatMap((_, index): Headroom[] => {
    const [usage = "", stat = "", ...limits] = texts.slice(index * names.length, (index + 1) * names.length);
    // No limit is written as "max", or as a number that no machine has.
    const totalBytes = Math.min(...limits.map((limit) => Number(limit) || Number.POSITIVE_INFINITY));
    if (totalBytes >= machineBytes) return [];
    const cache = version.cache.reduce((sum, name) => sum + (field(stat, name) || 0), 0);
    return [{ of: "cgroup", totalBytes, availableBytes: Math.max(0, totalBytes - Math.max(0, Number(usage) - cache)) }];
  });
}

export function linuxHeadroom(read: ReadFiles): Headroom[] {
  const [info = "", membership = ""] = read(["/proc/meminfo", "/proc/self/cgroup"]);
  const totalBytes = field(info, "MemTotal") * 1024;
  // A laptop that leans on its swap is not about to run out. Only half counts, since swap may be compressed memory.
  const availableBytes = (field(info, "MemAvailable") + (field(info, "SwapFree") || 0) / 2) * 1024;
  if (!(totalBytes > 0 && availableBytes >= 0)) throw new Error("/proc/meminfo could not be read.");
  return [{ of: "machine", totalBytes, availableBytes }, ...cgroupHeadroom(membership, read, totalBytes)];
}

/** From `sysctl -n hw.memsize kern.memorystatus_level`. The second is the percentage that `memory_pressure` calls free. */
export function macHeadroom(sysctl: string): Headroom[] {
  const [totalBytes = 0, percent = 0] = sysctl.trim().split(/\s+/).map(Number);
  if (!(totalBytes > 0 && percent > 0)) throw new Error("sysctl gave no figure for memory.");
  return [{ of: "machine", totalBytes, availableBytes: Math.round((totalBytes * percent) / 100) }];
}

const readDirectly: ReadFiles = (paths) =>
  paths.map((path) => {
    try {
      return readFileSync(path, "utf8");
    } catch {
      return "";
    }
  });

function outputOf(command: string, args: string[]): string {
  if (!mayRun(command)) throw new Error(`Deno needs --allow-run=${command} to read it.`);
  const { stdout, error } = spawnSync(command, args, { encoding: "utf8", timeout: CHILD_TIMEOUT_MS });
  if (error) throw error;
  return stdout;
}

/** Deno opens /proc and /sys only under --allow-all, and its own figures know nothing of a cgroup's use. */
const readWithGrep: ReadFiles = (paths) => {
  const lines = outputOf("grep", ["-sH", "", ...paths]).split("\n");
  return paths.map((path) =>
    lines.flatMap((line) => (line.startsWith(`${path}:`) ? line.slice(path.length + 1) : [])).join("\n"),
  );
};

/** Throws where it cannot be known. */
export function readHeadroom(): Headroom[] {
  if (process.platform === "linux") return linuxHeadroom(process.versions.deno ? readWithGrep : readDirectly);
  if (process.platform === "darwin")
    return macHeadroom(outputOf("/usr/sbin/sysctl", ["-n", "hw.memsize", "kern.memorystatus_level"]));
  // There, what is called free includes the cache.
  if (process.platform === "win32") return [{ of: "machine", totalBytes: totalmem(), availableBytes: freemem() }];
  throw new Error(`There is no way to read it on ${process.platform}.`);
}
