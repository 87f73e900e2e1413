import type { ShownTexts } from "../../browser/snapshot/memory.js";
import type { Tab } from "../../browser/tab/tab.js";
import type { Recording } from "../../flows/recording.js";
import type { Call } from "../../rpc/call.js";
import type { Policy } from "../../rpc/define.js";
import type { SessionWrites } from "../approvals/session-writes.js";
import type { SessionSecrets } from "../secrets/session-secrets.js";
import type { Trace } from "../trace/trace.js";
import type { EventStream } from "./events.js";
import { Lease } from "./lease.js";
import type { PersonGuard } from "./person.js";
import { type Lane, TabQueue } from "./queue.js";

/** What a tab shares with the other tabs of its session. */
interface SessionShares {
  readonly events: EventStream;
  readonly secrets: SessionSecrets;
  readonly writes: SessionWrites;
  readonly shown: ShownTexts;
  readonly personGuard: PersonGuard;
  recordingOf(tab: Tab): Recording | undefined;
  readonly trace: Trace | undefined;
}

/** A tab with what its clients need to share it. */
export class SharedTab {
  readonly queue = new TabQueue();
  readonly lease: Lease;
  /** The client whose call is changing the tab now. Events that follow from it name this client. */
  actor: string | undefined;
  /** The client that last changed the tab, and when its turn ended. */
  lastChange: { client: string; at: number } | undefined;
  readonly helpWanted = new Set<{ client: string; message: string }>();

  constructor(
    readonly session: SessionShares,
    readonly tab: Tab,
  ) {
    this.lease = new Lease(this.queue, (data, former) => {
      session.events.publish({ type: "lease", tab: tab.id, by: data.holder ?? former, data });
      this.releaseInput((client) => (data.holder === null ? client === former : client !== data.holder));
    });
  }

  /** Runs work in the client's turn. Work that only `waits` gives the turn up as soon as it has started. */
  async takeTurn<T>(
    client: string,
    call: Call,
    { changes, waits }: Partial<Policy>,
    work: () => Promise<T>,
    lane: Lane = client,
  ): Promise<T> {
    const turn = this.queue.enter(lane, call);
    if (turn) await turn;
    if (changes) this.actor = client;
    try {
      const running = work();
      return waits ? running : await running;
    } finally {
      if (changes) this.lastChange = { client, at: performance.now() };
      this.actor = undefined;
      this.queue.leave();
    }
  }

  /** Releases the keys and buttons that some clients hold, between two calls. */
  releaseInput(whose: (client: string) => boolean): void {
    const { cleanup, mouse, keyboard } = this.tab;
    this.queue.between(() => cleanup.start(() => Promise.all([mouse.release(whose), keyboard.release(whose)])));
  }
}
