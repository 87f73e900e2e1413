// One holder at a time for a file, among processes and machines that share its folder.
import fs from "node:fs";
import { stat } from "node:fs/promises";

/** A holder is known to be dead by its silence: a live one touches its lock every second. */
const STALE_MS = 6000;
const POLL_MS = 100;

export interface Lock {
  /** False where it was taken for dead, as after the machine slept. */
  isHeld(): Promise<boolean>;
  release(): Promise<void>;
}

/** The lock is a folder. Version 0.1 left a file of the same name, which must lapse too. */
const removingFilesToo = {
  ...fs,
  rmdir: (path: string, done: fs.NoParamCallback): void => fs.rm(path, { recursive: true }, done),
};

async function tryLocking(lockfilePath: string): Promise<Lock | undefined> {
  // Loaded at its first use, since it listens for signals.
  const { default: lockfile } = await import("proper-lockfile");
  let isCompromised = false;
  const onCompromised = (): void => {
    isCompromised = true;
  };
  const options = { lockfilePath, realpath: false, stale: STALE_MS, update: 1000, fs: removingFilesToo, onCompromised };
  try {
    const release = await lockfile.lock(lockfilePath, options);
    const { ino } = await stat(lockfilePath);
    const isHeld = async (): Promise<boolean> => !isCompromised && (await stat(lockfilePath)).ino === ino;
    return { isHeld, release: () => release().catch(() => {}) };
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ELOCKED") throw error;
    return undefined;
  }
}

/** Undefined where a live process holds it. It waits only for as long as it takes to see that. `sleep` may throw to give up. */
export async function takeLock(path: string, sleep: (ms: number) => Promise<unknown>): Promise<Lock | undefined> {
  const lockPath = `${path}.lock`;
  const touches = new Set<number>();
  const deadline = performance.now() + STALE_MS * 2;
  for (; touches.size < 2 && performance.now() < deadline; await sleep(POLL_MS)) {
    // Two that both found the lock stale would each remove it, the later one after the earlier has made it anew.
    // So only the holder of a second, brief lock may try.
    const turn = await tryLocking(`${lockPath}.turn`);
    const lock = turn && (await tryLocking(lockPath).finally(turn.release));
    if (lock) return lock;
    const found = await stat(lockPath).catch(() => undefined);
    if (found) touches.add(found.mtimeMs);
  }
  return undefined;
}
