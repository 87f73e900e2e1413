import { TabwireError } from "../rpc/errors.js";
import type { Limits } from "../rpc/limits.js";
import type { Result } from "../rpc/methods/index.js";
import type { MemoryGuard } from "./memory/guard.js";
import type { Pool } from "./tenants/pool.js";

/** The tenant that wants one more session. */
export interface Applicant {
  tenant: string;
  sessions: number;
  maxSessions: number;
}

type Reason = "draining" | "maxSessions";

const refused = (reason: Reason, message: string, hint: string): TabwireError =>
  new TabwireError("LIMIT_EXCEEDED", message, { hint, diagnostics: { reason } });

/** Says whether this gateway takes a new session, and why not. Both `session.open` and a balancer's question come here. */
export class Admission {
  isDraining = false;
  /** Resolves when a drain is over: its last session has ended, or its deadline has come. */
  readonly drained: Promise<void>;
  #endDrain: () => void = () => {};
  #deadline: ReturnType<typeof setTimeout> | undefined;

  constructor(
    private readonly limits: Limits,
    private readonly pool: Pool,
    private readonly allSessions: ReadonlySet<unknown>,
    private readonly memory: MemoryGuard,
  ) {
    this.drained = new Promise((resolve) => {
      this.#endDrain = resolve;
    });
  }

  /** Undefined where the tenant may open one. `arriving` has the tenant of each session that is about to open. */
  refusal({ tenant, sessions, maxSessions }: Applicant, arriving: string[]): TabwireError | undefined {
    if (this.isDraining)
      return refused(
        "draining",
        "The gateway is draining, and takes no new session.",
        "Use another gateway, or try again later.",
      );
    if (sessions + arriving.filter((each) => each === tenant).length >= maxSessions)
      return refused("maxSessions", `There may be ${maxSessions} sessions (maxSessions).`, "Close a session first.");
    if (!this.pool.hasRoomFor(tenant, arriving)) {
      const message = `There may be ${this.limits.maxSessions} sessions (maxSessions), and the rest are other tenants'.`;
      return refused("maxSessions", message, "Close a session first.");
    }
    return this.memory.refusalOf("session", arriving.length);
  }

  /** A later deadline replaces an earlier one. */
  drain(deadlineMs: number | undefined): Result<"gateway.drain"> {
    this.isDraining = true;
    if (deadlineMs !== undefined) {
      clearTimeout(this.#deadline);
      this.#deadline = setTimeout(this.#endDrain, deadlineMs).unref();
    }
    this.sessionEnded();
    return { sessions: this.allSessions.size };
  }

  sessionEnded(): void {
    if (this.isDraining && this.allSessions.size === 0) this.#endDrain();
  }
}
