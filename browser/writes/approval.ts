import { randomBytes } from "node:crypto";
import { clipped } from "../../lib/ring.js";
import type { HitInRecord } from "../../rpc/shapes.js";
import type { ApprovalState, HeldWrite } from "../../rpc/writes.js";
import type { Cause } from "./causes.js";
import type { GatedTab } from "./gated-tab.js";
import type { Write } from "./write.js";

const MAX_SUMMARY_CHARS = 2000;

/** A write that has been stopped on its way out. */
export interface Stopped {
  write: Write;
  /** Unknown for a worker that belongs to no tab, and for a page that has gone. */
  tab: GatedTab | undefined;
  /** The id of the frame that it would load a document into. */
  navigates?: string;
  /** Its id in the tab's network log. */
  networkId?: string;
  /** Sends it or fails it. False where it was no longer there. */
  release(allow: boolean): Promise<boolean>;
  isThere(): Promise<boolean>;
}

export const summaryOf = ({ method, url }: Write): Pick<Write, "method" | "url"> => ({
  method: clipped(method, MAX_SUMMARY_CHARS),
  url: clipped(url, MAX_SUMMARY_CHARS),
});

/** A write that is held until an admin answers. */
export class Approval {
  readonly id = `a${randomBytes(5).toString("hex")}`;
  readonly tab: GatedTab | undefined;
  readonly by: string | undefined;
  readonly hit: HitInRecord | undefined;
  readonly expiresAt: number;
  state: ApprovalState = "pending";
  answeredBy: string | undefined;
  readonly outcome: Promise<ApprovalState>;
  readonly #timer: ReturnType<typeof setTimeout>;
  #resolve: ((state: ApprovalState) => void) | undefined;

  constructor(
    readonly stopped: Stopped,
    cause: Cause | undefined,
    patienceMs: number,
    private readonly onEnd: () => void,
  ) {
    this.tab = stopped.tab ?? cause?.tab;
    this.by = cause?.client;
    this.hit = cause?.hit;
    this.expiresAt = Date.now() + patienceMs;
    this.#timer = setTimeout(() => this.end("expired"), patienceMs);
    this.outcome = new Promise((resolve) => {
      this.#resolve = resolve;
    });
  }

  get summary(): HeldWrite {
    return { approval: this.id, ...summaryOf(this.stopped.write) };
  }

  /** Whether an answer would still count. */
  get isOpen(): boolean {
    return this.#resolve !== undefined;
  }

  /** Only the first end counts. */
  async end(state: Exclude<ApprovalState, "pending">, answeredBy?: string): Promise<ApprovalState> {
    const resolve = this.#resolve;
    if (!resolve) return this.outcome;
    this.#resolve = undefined;
    clearTimeout(this.#timer);
    const wasThere = await this.stopped.release(state === "allowed");
    this.state = state === "allowed" && !wasThere ? "withdrawn" : state;
    this.answeredBy = answeredBy;
    this.onEnd();
    resolve(this.state);
    return this.state;
  }
}
