import { Worker } from "node:worker_threads";
import type { Call } from "../../rpc/call.js";
import type { Answer, FromThread, Pause, Setup } from "./messages.js";
import { workMeter } from "./work.js";

/** QuickJS stops a script that computes for too long, but not inside every built-in function. After this much more work, its thread is ended. */
const GRACE_MS = 1000;
const WATCH_EVERY_MS = 100;

/** One script's thread, as the gateway sees it. One that spins takes no time from the gateway's own. */
export class Sandbox {
  readonly #worker: Worker;
  /** As the thread last told. */
  #cpuLeftMs: number;
  #waiter: { resolve(pause: Pause): void; reject(error: unknown): void } | undefined;
  #watchdog: ReturnType<typeof setInterval> | undefined;

  constructor(
    setup: Setup,
    private readonly call: Call,
    onLog: (line: string) => void,
  ) {
    this.#cpuLeftMs = setup.cpuMs;
    // The build puts this file's code, and the thread's, in dist/chunks.
    this.#worker = new Worker(new URL("./script-thread.js", import.meta.url), { workerData: setup, execArgv: [] });
    this.#worker.on("error", (error) => this.#waiter?.reject(error));
    this.#worker.on("message", (message: FromThread) => {
      if (!this.#waiter) return;
      if ("cpuLeftMs" in message) {
        this.#cpuLeftMs = message.cpuLeftMs;
        this.#watch();
      } else if ("log" in message) onLog(message.log);
      else this.#waiter.resolve(message);
    });
  }

  #watch(): void {
    const workDone = workMeter(() => process.cpuUsage());
    let leftMs = this.#cpuLeftMs + GRACE_MS;
    clearInterval(this.#watchdog);
    this.#watchdog = setInterval(() => {
      leftMs -= workDone();
      if (leftMs < 0) this.#waiter?.resolve({ failure: { message: "", limit: "maxScriptCpuMs" } });
    }, WATCH_EVERY_MS);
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
      clearInterval(this.#watchdog);
    }
  }

  end(): void {
    this.#worker.terminate();
  }
}
