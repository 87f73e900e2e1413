import type { Tab } from "../../browser/tab/tab.js";
import { Lease } from "./lease.js";
import { TabQueue } from "./queue.js";
import type { Session } from "./session.js";

/** A tab with what its clients need to share it. */
export class SharedTab {
  readonly queue = new TabQueue();
  readonly lease: Lease;
  /** The client whose call is changing the tab now. Events that follow from it name this client. */
  actor: string | undefined;

  constructor(
    readonly session: Session,
    readonly tab: Tab,
  ) {
    this.lease = new Lease((data, former) => {
      session.events.publish({ type: "lease", tab: tab.id, by: data.holder ?? former, data });
      this.releaseInput((client) => (data.holder === null ? client === former : client !== data.holder));
    });
  }

  /** Lets go of the keys and buttons that some clients hold, between two calls. */
  releaseInput(whose: (client: string) => boolean): void {
    this.queue.between(() => {
      this.tab.mouse.release(whose);
      this.tab.keyboard.release(whose);
    });
  }
}
