import type { TabwireError } from "../../rpc/errors.js";
import { Signal } from "../../rpc/signal.js";

export interface GrantEnd {
  /** Otherwise the token has only lost some rights, and may connect again with the rest. */
  isRevoked: boolean;
  error: TabwireError;
}

/** A token's standing with the gateway: one object for all that connect with it, until it is revoked or loses a right. */
export class Grant {
  /** Safe to log. */
  name = "";
  maxConnections = Number.POSITIVE_INFINITY;
  connections = 0;
  #end: GrantEnd | undefined;
  readonly #ended = new Signal<GrantEnd>();

  requireInForce(): void {
    if (this.#end) throw this.#end.error;
  }

  /** Calls the listener at once if it has ended. Returns the function that removes the listener. */
  onEnd(listener: (end: GrantEnd) => void): () => void {
    if (this.#end) listener(this.#end);
    return this.#ended.on(listener);
  }

  end(end: GrantEnd): void {
    this.#end = end;
    this.#ended.emit(end);
  }
}
