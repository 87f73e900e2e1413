// The writes of one action: which were held or denied, and how long to wait for news of them.
import type { Call } from "../../rpc/call.js";
import { TabwireError } from "../../rpc/errors.js";
import type { Effects, Hit } from "../../rpc/shapes.js";
import { ignore } from "../cdp/errors.js";
import type { Announcements } from "./announcements.js";
import { type Approval, summaryOf } from "./approval.js";
import { type Passage, type WriteGate, waitingFor } from "./gate.js";
import type { GatedTab } from "./gated-tab.js";

/** A write to another site may first wait for its preflight. */
const ARRIVAL_MS = 2000;
const MAX_DENIED = 20;

export class WritesWatch {
  readonly #approvals: Approval[] = [];
  readonly #denied: NonNullable<Effects["deniedWrites"]> = [];
  /** How many of the approvals have been waited for. */
  #awaited = 0;
  /** Undefined until the first input: what the page writes before that is not the action's. */
  #since: number | undefined;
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
    if (approval) this.#approvals.push(approval);
    else if (decision === "deny" && this.#denied.length < MAX_DENIED) this.#denied.push(summaryOf(stopped.write));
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

  heldNavigation(): TabwireError | undefined {
    const held = this.#approvals.find(({ isOpen, stopped }) => isOpen && stopped.navigates);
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

  /** A step of a unit also waits for the answers, and throws unless each write was sent. True where it has waited for one. */
  async answers(): Promise<boolean> {
    await this.#arrivals();
    const approvals = this.call.awaitsApprovals ? this.#approvals.slice(this.#awaited) : [];
    this.#awaited += approvals.length;
    for (const { id, outcome, summary } of approvals) {
      this.call.progress.waitingFor = `an admin to answer approval ${id}`;
      const state = await this.call.race(outcome);
      if (state !== "allowed")
        throw new TabwireError("WRITE_DENIED", `The write ${summary.method} ${summary.url} was not sent: it was ${state}.`, {
          diagnostics: { approvals: [summary], state },
        });
    }
    return approvals.length > 0;
  }

  effects(): Pick<Effects, "approvals" | "deniedWrites"> {
    const isDenied = ({ state }: Approval): boolean => state === "denied" || state === "expired";
    // One that a quick program has answered is listed too, so that a client need not race it. A unit's step has waited for all.
    const approvals = this.#approvals.slice(this.#awaited).map(({ summary }) => summary);
    const denied = [...this.#denied, ...this.#approvals.filter(isDenied).map(({ stopped }) => summaryOf(stopped.write))];
    return { ...(approvals.length > 0 && { approvals }), ...(denied.length > 0 && { deniedWrites: denied }) };
  }
}
