import type { TabLease } from "../../handlers/types.js";
import type { Call } from "../../rpc/call.js";
import { quoted, TabwireError } from "../../rpc/errors.js";
import type { EventData } from "../../rpc/events.js";
import { Signal } from "../../rpc/signal.js";
import type { TabQueue } from "./queue.js";

export class Lease implements TabLease {
  holder: string | undefined;
  #expiresAt = 0;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #closed = false;
  readonly #freed = new Signal();

  /** `onChange` also gets the client that has just lost the lease. */
  constructor(
    private readonly queue: Pick<TabQueue, "between">,
    private readonly onChange: (state: EventData<"lease">, former: string | undefined) => void,
  ) {}

  allows(client: string): boolean {
    return (this.holder ?? client) === client;
  }

  /** Throws where another client holds the lease. */
  require(client: string): void {
    if (this.allows(client)) return;
    const holder = this.holder as string;
    throw new TabwireError("TAB_LEASED", `The tab is leased by ${quoted(holder)}.`, {
      diagnostics: { holder, expiresAt: this.#expiresAt },
    });
  }

  async take(
    call: Call,
    client: string,
    { ttlMs, waitMs, force }: { ttlMs: number; waitMs: number; force?: boolean },
  ): Promise<number> {
    let expiresAt = 0;
    // Taken within the check itself, so that waiters get it in order and nothing slips in between.
    const tryTaking = (): boolean => {
      if (!expiresAt && !this.#closed && !call.reason && (force || this.allows(client))) expiresAt = this.#grant(client, ttlMs);
      return expiresAt > 0 || this.#closed;
    };
    call.progress.waitingFor = "another client's lease to end";
    await this.#freed.until(call, tryTaking, waitMs);
    if (this.#closed) throw new TabwireError("TAB_NOT_FOUND", "The tab has closed.");
    if (!tryTaking()) this.require(client);
    return expiresAt;
  }

  /** A renewal that was sent in time may wait in the tab's queue, behind its holder's own long action. */
  keepUntilRenewed(client: string, call: Call): void {
    if (this.holder !== client) return;
    const expiresAt = this.#expiresAt;
    clearTimeout(this.#timer);
    this.#timer = undefined;
    call.onAbort(() => {
      if (this.holder === client && this.#expiresAt === expiresAt) this.#expireIn(expiresAt - Date.now());
    });
  }

  /** It ends between two calls, so that a client who is waiting for it cannot get the tab in the middle of a `tab.run`. */
  #expireIn(ms: number): void {
    clearTimeout(this.#timer);
    const timer = setTimeout(() => this.queue.between(() => this.#timer === timer && this.end()), Math.max(0, ms));
    this.#timer = timer;
  }

  #grant(client: string, ttlMs: number): number {
    const former = this.holder === client ? undefined : this.holder;
    this.holder = client;
    this.#expiresAt = Date.now() + ttlMs;
    this.#expireIn(ttlMs);
    this.onChange({ holder: client, expiresAt: this.#expiresAt }, former);
    return this.#expiresAt;
  }

  end(): void {
    const former = this.holder;
    if (former === undefined) return;
    clearTimeout(this.#timer);
    this.holder = undefined;
    this.onChange({ holder: null }, former);
    this.#freed.emit();
  }

  close(): void {
    this.#closed = true;
    clearTimeout(this.#timer);
    this.holder = undefined;
    this.#freed.emit();
  }
}
