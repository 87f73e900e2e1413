import { type Call, waitAtMost } from "../../rpc/call.js";
import { ignore, lostSession } from "../cdp/errors.js";

/** The ack of input that went to a frame which was then removed may never come. */
const CAP_MS = 5000;

type Task = () => Promise<unknown>;

/**
 * What an action that ended early, or a client that left, has still to do: wait for its input to be handled, let go of
 * its buttons, and take its guard down. The next call waits for that, or it would meet the old guard or an open drag,
 * or lift the guard while the old input is on its way.
 */
export class Cleanup {
  /** In order, each with whether it needs no second try. */
  readonly #pending = new Map<Task, Promise<boolean>>();

  /** The task runs once the earlier ones have. */
  start(task: Task): void {
    const earlier = [...this.#pending.values()].at(-1);
    const running = earlier ? waitAtMost(CAP_MS, earlier).then(task) : task();
    const done = running.then(
      () => true,
      (error: unknown) => !lostSession(error),
    );
    this.#pending.set(task, done);
    done.then((isDone) => isDone && this.#pending.delete(task));
  }

  get isPending(): boolean {
    return this.#pending.size > 0;
  }

  /** A task that lost its way to the page is run once more. */
  async finish(call: Call): Promise<void> {
    const pending = [...this.#pending];
    const finishAll = async (): Promise<void> => {
      for (const [task, done] of pending) if (!(await done)) await task().catch(ignore);
    };
    const { waitingFor } = call.progress;
    call.progress.waitingFor = "the page to handle an earlier action's input";
    await call.within(CAP_MS, finishAll());
    call.progress.waitingFor = waitingFor;
    for (const [task] of pending) this.#pending.delete(task);
  }
}
