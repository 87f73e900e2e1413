// What a background gateway does beyond serving: it holds its lock, bounds its log, and sees when to end.
import { copyFileSync, existsSync, rmSync, statSync, truncateSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { Gateway } from "../../gateway/options.js";
import type { Lock } from "../../lib/lock.js";
import { messageOf } from "../../rpc/errors.js";
import { pathOf, tryLock } from "./files.js";

const HOUR_MS = 60 * 60_000;
const POLL_MS = 250;
const MAX_LOG_BYTES = 1024 * 1024;

export function idleExitMs(): number {
  const written = process.env.TABWIRE_IDLE_EXIT_MS?.trim() || String(HOUR_MS);
  if (!/^[1-9]\d*$/.test(written)) throw new Error("TABWIRE_IDLE_EXIT_MS must be a whole number of milliseconds, from 1.");
  return Number(written);
}

/** The lock goes with the process. */
export async function becomeTheBackgroundGateway(): Promise<Lock> {
  const lock = await tryLock("running");
  if (!lock) throw new Error("Another background gateway is running.");
  return lock;
}

/** The log is this process's stderr, which cannot be opened anew. So it is copied and emptied. */
function rotateLog(): void {
  const path = pathOf("log");
  if ((statSync(path, { throwIfNoEntry: false })?.size ?? 0) <= MAX_LOG_BYTES) return;
  try {
    copyFileSync(path, `${path}.1`);
    truncateSync(path);
  } catch (error) {
    // A full disk is no reason to end the user's sessions.
    console.error(`The log could not be rotated: ${messageOf(error)}`);
  }
}

/** Resolves with the reason, once the gateway should end. */
export async function reasonToEnd(gateway: Gateway, lock: Lock): Promise<string> {
  const idleMs = idleExitMs();
  for (const readyAt = Date.now(); ; await sleep(POLL_MS)) {
    if (existsSync(pathOf("stop"))) {
      rmSync(pathOf("stop"), { force: true });
      return '"tabwire stop" was run';
    }
    if (Math.min(gateway.idleMs(), Date.now() - readyAt) >= idleMs) return "it is idle";
    // Without its lock no command could stop it, and the next would start another.
    if (!(await lock.isHeld().catch(() => false))) return "its lock is gone";
    rotateLog();
  }
}
