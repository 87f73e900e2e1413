// `tabwire stop`. It leaves a request that only a background gateway looks for, and signals no process:
// a process id that was saved may be another program's by now.
import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { homeFolder } from "../../lib/home.js";
import { holderOf } from "../../lib/lock.js";
import { ENDING_MS, pathOf, tryLock } from "./files.js";
import { localGateway } from "./find.js";

/** False where none was running. */
async function endBackgroundGateway(): Promise<boolean> {
  mkdirSync(homeFolder(), { recursive: true, mode: 0o700 });
  const holder = await holderOf(pathOf("running"));
  writeFileSync(pathOf("stop"), "");
  for (const deadline = Date.now() + ENDING_MS; Date.now() < deadline; ) {
    const lock = await tryLock("running");
    const wasAnswered = !existsSync(pathOf("stop"));
    // Another command may start the next gateway before this one has seen the lock free.
    if (!lock && wasAnswered && (await holderOf(pathOf("running"))) !== holder) return true;
    if (!lock) continue;
    rmSync(pathOf("stop"), { force: true });
    await lock.release();
    return wasAnswered;
  }
  throw new Error(`The background gateway (${holder}) has not ended in ${ENDING_MS / 1000} seconds. See ${pathOf("log")}.`);
}

export async function stop({ json }: { json?: boolean }): Promise<void> {
  const stopped = await endBackgroundGateway();
  if (!stopped && process.env.TABWIRE_URL)
    throw new Error("No background gateway is running, and the one in TABWIRE_URL is not for this command to end.");
  const other = !stopped && (await localGateway());
  if (other) {
    throw new Error(
      `The gateway at ${other} was not started in the background by a command, so it is left running. End it where it was started, with Ctrl-C or SIGTERM.`,
    );
  }
  console.log(json ? JSON.stringify({ stopped }) : stopped ? "Stopped the background gateway." : "No gateway is running.");
}
