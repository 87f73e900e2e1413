// A press that only asked "Are you sure?" when it was recorded may save at once for another row, such as one with a small sum.
import type { Tab } from "../browser/tab/tab.js";
import type { Call } from "../rpc/call.js";
import { trafficFromNow } from "./traffic.js";

/** Watches a press that is marked `sendsNothing` up to the next input, and commits the whole call if it does send. */
export class EarlyCommit {
  #end: (() => void) | undefined;

  constructor(
    private readonly root: Tab,
    private readonly whole: Call,
  ) {}

  /** Call just before the press. */
  watch(): void {
    const { root, whole } = this;
    const [release, traffic] = [root.network.hold(), trafficFromNow(root)];
    // When the call is cut short, its request may be on the way.
    const stopListening = whole.onAbort(() => whole.progress.commit());
    this.#end = () => {
      if (traffic().sent) whole.progress.commit();
      stopListening();
      release();
    };
  }

  end(): void {
    this.#end?.();
    this.#end = undefined;
  }
}
