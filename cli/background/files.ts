// What a background gateway and the commands that start and stop it share, in Tabwire's home.
import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { homeFolder } from "../../lib/home.js";
import { type Lock, takeLock } from "../../lib/lock.js";

const FILES = {
  /** Locked by the gateway for as long as it runs. */
  running: "background",
  /** Locked by the one command that is starting it. */
  starting: "background-start",
  /** Asks it to end. It removes the file as its answer. */
  stop: "background.stop",
  log: "background.log",
};

export const pathOf = (file: keyof typeof FILES): string => join(homeFolder(), FILES[file]);

/** One that was killed leaves its lock, so this is no proof. */
export const mayBeRunning = (): boolean => existsSync(`${pathOf("running")}.lock`);

/** Undefined where a live process holds it, which takes about a second to see. */
export function tryLock(file: "running" | "starting"): Promise<Lock | undefined> {
  mkdirSync(homeFolder(), { recursive: true, mode: 0o700 });
  return takeLock(pathOf(file), sleep);
}

/** Longer than a gateway takes to let its calls finish and to save its profiles. */
export const ENDING_MS = 40_000;
