// The writes of one action: which were held or denied, and how long to wait for news of them.
import type { Call } from "../../rpc/call.js";
import { TabwireError } from "../../rpc/errors.js";
import type { Effects, Hit } from "../../rpc/shapes.js";
import { ignore } from "../cdp/errors.js";
import { probe } from "../cdp/probe.js";
import type { Announcements } from "./announcements.js";
import { type Approval, type Stopped, summaryOf } from "./approval.js";
import { type Passage, type WriteGate, waitingFor } from "./gate.js";
import type { GatedTab } from "./gated-tab.js";

/** A write to another site may first wait for its preflight. */
const ARRIVAL_MS = 2000;
const STOPPED_MS = 2000;
const MAX_DENIED = 20;

export class WritesWatch {
  readonly #approvals: Approval[] = [];
  readonly #denied: Stopped[] = [];
  /** How many of the approvals have been waited for. */
  #awaited = 0;
  /** Undefined until the first input: what the page writes before that is not the action's. */
  #since: number | undefined;
  #stoppedBy: Approval | undefined;
  readonly stop: () => void;

  constructor(
    private readonly tab: GatedTab,
    private readonly call: Call,
    private readonly gate: WriteGate,
    private readonly announcements: Announcements,
  ) {
    this.stop = gate.arrived.on((passage) => this.#note(passage));
  }

  #note({ stopped, cause, decision, approval }: Passage): void {
    if (this.#since === undefined || (stopped.tab !== this.tab && cause?.tab !== this.tab)) return;
    if (approval) this.#hold(approval);
    else if (decision === "deny" && this.#denied.length < MAX_DENIED) this.#denied.push(stopped);
  }

  #hold(approval: Approval): void {
    const { call, tab } = this;
    this.#approvals.push(approval);
    if (call.awaitsApprovals) approval.outcome.then(call.pause(`an admin to answer approval ${approval.id}`));
    // A synchronous request stops its page, and nothing says that a request is one.
    else if (!approval.stopped.navigates && this.#approvals.length === 1) {
      probe(tab.frames.main.cdp, STOPPED_MS, () => {
        this.#stoppedBy = approval;
        tab.changed.emit();
      }).then(() => {
        this.#stoppedBy = undefined;
      });
    }
  }

  get hasBegun(): boolean {
    return this.#since !== undefined;
  }

  /** Call before the first input. The record is read now, since the page may not answer once its form is held. */
  async begin(hit: Hit | undefined): Promise<void> {
    const cause = this.gate.causes.of(this.tab);
    const local = hit && cause && this.tab.refs.toLocal(hit.ref);
    if (local) {
      const target = { ref: local.ref, client: this.call.client };
      cause.hit = { ...hit, record: await local.world.call(this.call, "recordOf", target).catch(ignore) };
    }
    this.#since = this.announcements.count;
  }

  /** A held write that the action cannot wait out. */
  obstruction(): TabwireError | undefined {
    const held = this.#approvals.find((each) => each.isOpen && (each.stopped.navigates || each === this.#stoppedBy));
    return held && waitingFor(held);
  }

  /** Waits until the writes that the page has begun have come to the gate. */
  async #arrivals(): Promise<void> {
    const { announcements, tab, call } = this;
    const since = this.#since ?? announcements.count;
    await announcements.changed.until(
      call,
      () => !announcements.isComing(tab, since),
      Math.min(ARRIVAL_MS, call.remainingMs / 2),
    );
  }

  /** A step of a unit waits for each answer, and fails at a write that was not sent. */
  async answers(call: Call): Promise<void> {
    while (call.awaitsApprovals && this.#awaited < this.#approvals.length) {
      const { outcome, summary } = this.#approvals[this.#awaited] as Approval;
      const state = await call.race(outcome);
      this.#awaited++;
      if (state !== "allowed")
        throw new TabwireError("WRITE_DENIED", `The write ${summary.method} ${summary.url} was not sent (${state}).`, {
          diagnostics: { state },
        });
    }
  }

  /** Waits for the page, and for news of its writes. A step of a unit also waits for each answer, and then for the page again. */
  async alongWith<T>(wait: () => Promise<T>): Promise<T> {
    for (;;) {
      const awaited = this.#awaited;
      const result = await wait();
      await this.#arrivals();
      await this.answers(this.call);
      if (awaited === this.#awaited) return result;
    }
  }

  /** A control may fail because its write was stopped, as a search box does whose options come by POST. */
  explain(error: unknown): unknown {
    const effects = this.effects();
    if (!(error instanceof TabwireError) || Object.keys(effects).length === 0) return error;
    return error.with({ diagnostics: { ...error.data.diagnostics, ...effects } });
  }

  /** For a reload or a step through history, which sends a page's form again. */
  requireNavigationSent(): void {
    const { id } = this.tab.frames.main;
    const unsent = [...this.#denied, ...this.#approvals.filter(({ state }) => state !== "allowed").map(({ stopped }) => stopped)];
    const write = unsent.find(({ navigates }) => navigates === id)?.write;
    if (write)
      throw new TabwireError(
        "WRITE_DENIED",
        `The page came from a form, and ${write.method} ${summaryOf(write).url} was not sent again.`,
        { hint: ["Go to an address with ", { method: "page.navigate" }, "."] },
      );
  }

  effects(): Pick<Effects, "approvals" | "deniedWrites"> {
    const isDenied = ({ state }: Approval): boolean => state === "denied" || state === "expired";
    // One that a quick program has answered is listed too, so that a client need not race it. A unit's step has waited for all.
    const approvals = this.#approvals.slice(this.#awaited).map(({ summary }) => summary);
    const denied = [...this.#denied, ...this.#approvals.filter(isDenied).map(({ stopped }) => stopped)].map(({ write }) =>
      summaryOf(write),
    );
    return { ...(approvals.length > 0 && { approvals }), ...(denied.length > 0 && { deniedWrites: denied }) };
  }
}
