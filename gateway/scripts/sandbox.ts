import { Worker } from "node:worker_threads";
import type { Call } from "../../rpc/call.js";
import type { Answer, FromThread, Pause, Setup } from "./messages.js";

/** QuickJS stops a script that computes for too long, but not inside every built-in function. After this, its thread is ended. */
const GRACE_MS = 1000;

/** One script's thread, as the gateway sees it. One that spins takes no time from the gateway's own. */
export class Sandbox {
  readonly #worker: Worker;
  readonly #cpuMs: number;
  #waiter: { resolve(pause: Pause): void; reject(error: unknown): void } | undefined;
  #watchdog: ReturnType<typeof setTimeout> | undefined;

  constructor(
    setup: Setup,
    private readonly call: Call,
    onLog: (line: string) => void,
  ) {
    this.#cpuMs = setup.cpuMs;
    // The build puts this file's code, and the thread's, in dist/chunks.
    this.#worker = new Worker(new URL("./script-thread.js", import.meta.url), { workerData: setup, execArgv: [] });
    this.#worker.on("error", (error) => this.#waiter?.reject(error));
    this.#worker.on("message", (message: FromThread) => {
      if (!this.#waiter) return;
      if ("ready" in message) this.#watch();
      else if ("log" in message) onLog(message.log);
      else this.#waiter.resolve(message);
    });
  }

  #watch(): void {
    const stop = (): void => this.#waiter?.resolve({ failure: { message: "", limit: "maxScriptCpuMs" } });
    this.#watchdog = setTimeout(stop, this.#cpuMs + GRACE_MS);
  }

  /** Gives it the answer to its last step, if there was one, and waits for its next pause. */
  async next(answer?: Answer): Promise<Pause> {
    this.call.progress.waitingFor = "the script to compute";
    if (answer) {
      this.#worker.postMessage(JSON.stringify(answer));
      this.#watch();
    }
    try {
      return await this.call.race(
        new Promise<Pause>((resolve, reject) => {
          this.#waiter = { resolve, reject };
        }),
      );
    } finally {
      this.#waiter = undefined;
      clearTimeout(this.#watchdog);
    }
  }

  end(): void {
    this.#worker.terminate();
  }
}
