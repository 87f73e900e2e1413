import type { Call } from "../../rpc/call.js";
import { hasFault } from "../cdp/errors.js";

/** The ack of input that went to a frame which was then removed may never come. */
const CAP_MS = 5000;

/**
 * What an action that ended early has left to do: wait for its input to be handled, then take its guard down.
 * The next call waits for that, or it would either meet the old guard or lift it while the old input is on its way.
 */
export class Cleanup {
  #pending: { task: () => Promise<unknown>; done: Promise<boolean> } | undefined;

  start(task: () => Promise<unknown>): void {
    const done = task().then(
      () => true,
      (error: unknown) => !hasFault(error, "disconnected", "detached", "stale-session"),
    );
    this.#pending = { task, done };
  }

  get isPending(): boolean {
    return this.#pending !== undefined;
  }

  /** A task that lost its way to the page is run once more. */
  async finish(call: Call): Promise<void> {
    const pending = this.#pending;
    const { waitingFor } = call.progress;
    call.progress.waitingFor = "the page to handle an earlier action's input";
    await call.within(CAP_MS, Promise.allSettled([pending?.done.then((done) => done || pending.task())]));
    call.progress.waitingFor = waitingFor;
    if (this.#pending === pending) this.#pending = undefined;
  }
}
