// One holder at a time for a profile, also among gateways that share its folder.
import { randomUUID } from "node:crypto";
import { readFile, rename, rm, stat, utimes, writeFile } from "node:fs/promises";
import { hostname } from "node:os";
import { ignore } from "../../browser/cdp/errors.js";

const REFRESH_MS = 1000;
/** A holder on another machine is known to be dead only by its silence. */
export const STALE_MS = 6000;

/** The locks that this process holds. In a container, a dead gateway had the same process id. */
const held = new Set<string>();

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== "ESRCH";
  }
}

export class ProfileLock {
  readonly #mark = `${hostname()} ${process.pid} ${randomUUID()}`;
  #timer: ReturnType<typeof setInterval> | undefined;

  constructor(private readonly path: string) {}

  /** Undefined once it is held. Otherwise, when its holder last showed that it is alive. */
  async tryTaking(): Promise<{ refreshedAt: number; isOurs: boolean } | undefined> {
    held.add(this.#mark);
    try {
      await writeFile(this.path, this.#mark, { flag: "wx", mode: 0o600 });
      this.#timer = setInterval(() => utimes(this.path, new Date(), new Date()).catch(ignore), REFRESH_MS).unref();
      return undefined;
    } catch (error) {
      held.delete(this.#mark);
      if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
    }
    const [mark = "", file] = await Promise.all([readFile(this.path, "utf8").catch(ignore), stat(this.path).catch(ignore)]);
    const [host, pid] = mark.split(" ");
    const hasDied = host === hostname() && (Number(pid) === process.pid || !isRunning(Number(pid)));
    if (file && (held.has(mark) || (!hasDied && Date.now() - file.mtimeMs < STALE_MS)))
      return { refreshedAt: file.mtimeMs, isOurs: held.has(mark) };
    // Of two that find it dead, only one can move it away.
    const grave = `${this.path}.${randomUUID()}`;
    await rename(this.path, grave).catch(ignore);
    await rm(grave, { force: true });
    return this.tryTaking();
  }

  /** False where it was taken for dead, as after the machine slept. */
  async isHeld(): Promise<boolean> {
    return (await readFile(this.path, "utf8").catch(ignore)) === this.#mark;
  }

  async release(): Promise<void> {
    clearInterval(this.#timer);
    if (await this.isHeld()) await rm(this.path, { force: true });
    held.delete(this.#mark);
  }
}
