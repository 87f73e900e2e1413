// One holder at a time for a file, among processes and machines that share its folder.
import fs from "node:fs";
import { rm, stat } from "node:fs/promises";
import { type Holder, hasDied, noteHolder, readHolder } from "./lock-holder.js";

/** A holder on another machine is known to be dead by its silence: a live one touches its lock every second. */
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

/** Only while it is this process's turn. */
async function lockAndSign(lockPath: string): Promise<Lock | undefined> {
  const notePath = `${lockPath}.holder`;
  if (hasDied(await readHolder(notePath))) await rm(lockPath, { recursive: true, force: true });
  const lock = await tryLocking(lockPath);
  if (!lock) return undefined;
  await noteHolder(notePath).catch((error: unknown) => lock.release().then(() => Promise.reject(error)));
  const release = async (): Promise<void> => {
    if (await lock.isHeld().catch(() => false)) await rm(notePath, { force: true }).catch(() => {});
    await lock.release();
  };
  return { ...lock, release };
}

/** Such as "process 4711 on alpha", where the holder has said so. */
export async function holderOf(path: string): Promise<string | undefined> {
  const holder: Holder | undefined = await readHolder(`${path}.lock.holder`);
  return holder && `process ${holder.pid} on ${holder.host}`;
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
    const lock = turn && (await lockAndSign(lockPath).finally(turn.release));
    if (lock) return lock;
    const found = await stat(lockPath).catch(() => undefined);
    if (found) touches.add(found.mtimeMs);
  }
  return undefined;
}
