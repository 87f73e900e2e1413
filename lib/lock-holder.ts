// Who holds a lock. It lets a process that was killed on this machine be known as dead at once.
import { readFileSync, readlinkSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { hostname } from "node:os";

export interface Holder {
  pid: number;
  host: string;
  /** Where that number means that process. Containers may share a folder and a host name, and still number their own. */
  space?: string;
}

function processSpace(): string | undefined {
  if (process.platform !== "linux") return hostname();
  try {
    return `${readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim()} ${readlinkSync("/proc/self/ns/pid")}`;
  } catch {
    return undefined;
  }
}

export const noteHolder = (path: string): Promise<void> =>
  writeFile(path, JSON.stringify({ pid: process.pid, host: hostname(), space: processSpace() }), { mode: 0o600 });

export const readHolder = (path: string): Promise<Holder | undefined> =>
  readFile(path, "utf8")
    .then(JSON.parse)
    .catch(() => undefined);

/** False where it cannot be known. */
export function hasDied(holder: Holder | undefined): boolean {
  if (!holder?.space || holder.space !== processSpace()) return false;
  try {
    return !process.kill(holder.pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "ESRCH";
  }
}
