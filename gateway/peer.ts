import { randomBytes } from "node:crypto";
import type { Call } from "../rpc/call.js";
import { TabwireError } from "../rpc/errors.js";
import { Signal } from "../rpc/signal.js";
import type { Listener } from "./sharing/events.js";
import type { Member, Session } from "./sharing/session.js";
import type { Caller } from "./tenants/tenant.js";

export interface RunningCall {
  id: unknown;
  /** It has an idempotency key, and runs on when the connection drops. */
  durable: boolean;
}

export const TRY_AGAIN_LATER = 1013;

interface Outlet extends Listener {
  close(code: number, reason: string): void;
}

/** One connection, or one POST request: who it is, where it has joined, and what it has running. */
export class Peer implements Member {
  readonly anonymousName = `anon-${randomBytes(4).toString("hex")}`;
  readonly sessions = new Set<Session>();
  readonly calls = new Map<Call, RunningCall>();
  /** The size of the messages whose calls are still unanswered. */
  pendingBytes = 0;
  gone = false;
  readonly left = new Signal();

  constructor(
    readonly caller: Caller,
    public name: string | undefined,
    /** Undefined for a POST request, which cannot be sent events. */
    readonly outlet: Outlet | undefined,
  ) {}

  notify(...[message, kind]: Parameters<Listener["notify"]>): void {
    this.outlet?.notify(message, kind);
  }

  clientIn(session: Session | undefined): string {
    return session?.nameOf(this) ?? this.name ?? this.anonymousName;
  }

  /** Returns the name that it goes by there. */
  join(session: Session, client: string = this.clientIn(session)): string {
    if (!this.gone) session.join(this, client);
    return client;
  }

  /**
   * For a call that needs a new session, where there is no room. If that call is all that the connection has here, it is closed
   * with the call unanswered: the client sends it again on a new connection, which the balancer places elsewhere.
   */
  moveIfFree(): void {
    if (this.sessions.size === 0 && this.calls.size === 1 && this.caller.placed?.canMove())
      this.outlet?.close(TRY_AGAIN_LATER, "This gateway takes no new session. Connect again.");
  }

  cancel(id: unknown): void {
    for (const [call, running] of this.calls) {
      if (id !== undefined && running.id === id) call.abort(new TabwireError("CANCELLED", "The call was cancelled."));
    }
  }

  disconnect(): void {
    this.gone = true;
    for (const [call, { durable }] of this.calls)
      if (!durable) call.abort(new TabwireError("CANCELLED", "The connection closed."));
    for (const session of this.sessions) session.leave(this);
    this.left.emit();
  }
}
