import { randomBytes } from "node:crypto";
import type { LeaseTerms, TabLease } from "../../handlers/types.js";
import type { Call } from "../../rpc/call.js";
import { quoted, TabwireError } from "../../rpc/errors.js";
import type { EventData } from "../../rpc/events.js";
import { Signal } from "../../rpc/signal.js";
import type { Grant } from "../tenants/grant.js";
import type { TabQueue } from "./queue.js";

const MIN_INHERITED_MS = 5000;

const newId = (): string => randomBytes(6).toString("hex");

export class Lease implements TabLease {
  holder: string | undefined;
  /** Fires with the name of a person who says that they are done, and not when their lease merely ends. */
  readonly handedBack = new Signal<string>();
  /** The person who had control when the tab closed. */
  lastPerson: string | undefined;
  #id = "";
  #isPersons = false;
  #isAdmins = false;
  #expiresAt = 0;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #closed = false;
  /** The terms that `hold` last granted. */
  #hold: { id: string; expiresAt: number } | undefined;
  /** The token with which the holder last used the tab. */
  #tie: { token: Grant; undo(): void } | undefined;
  readonly #freed = new Signal();

  /** `onChange` also gets the client that has just lost the lease. */
  constructor(
    private readonly queue: Pick<TabQueue, "between">,
    private readonly onChange: (state: EventData<"lease">, former: string | undefined) => void,
  ) {}

  allows(client: string): boolean {
    return (this.holder ?? client) === client;
  }

  get person(): string | undefined {
    return this.#isPersons ? this.holder : undefined;
  }

  /** A person with an admin's token has taken control. */
  get isAdminsControl(): boolean {
    return this.person !== undefined && this.#isAdmins;
  }

  /** Throws where another client holds the lease, or where the one with that id has ended. */
  require(client: string, id?: string): void {
    if (this.allows(client)) {
      if (id === undefined || (this.holder === client && id === this.#id)) return;
      throw new TabwireError("NOT_FOUND", "That lease has ended.", {
        hint: "Take a new one, and look at the page before you go on.",
      });
    }
    const holder = this.holder as string;
    throw new TabwireError("TAB_LEASED", `The tab is leased by ${quoted(holder)}.`, {
      diagnostics: { holder, expiresAt: this.#expiresAt },
    });
  }

  async take(
    call: Call,
    client: string,
    { ttlMs, waitMs, force, leaseId, person }: LeaseTerms,
  ): Promise<{ expiresAt: number; leaseId: string }> {
    if (leaseId !== undefined) this.#requireRenewable(client, leaseId);
    // Input that is still on its way from a person's earlier turn must not count in this one.
    const id = person && leaseId === undefined ? newId() : undefined;
    let expiresAt = 0;
    // Taken within the check itself, so that waiters get it in order and nothing slips in between.
    const tryTaking = (): boolean => {
      if (!expiresAt && !this.#closed && !call.reason && (force || this.allows(client))) {
        this.#isAdmins = !!call.rights?.isAdmin;
        expiresAt = this.#grant(client, ttlMs, !!person, id);
      }
      return expiresAt > 0 || this.#closed;
    };
    call.progress.waitingFor = "another client's lease to end";
    await this.#freed.until(call, tryTaking, waitMs);
    if (this.#closed) throw new TabwireError("TAB_NOT_FOUND", "The tab has closed.");
    if (!tryTaking()) this.require(client);
    return { expiresAt, leaseId: this.#id };
  }

  /** A lease ends with its holder's token, or a client that is locked out would keep the others out too. */
  tieTo(client: string, token: Grant): void {
    if (this.holder !== client || this.#tie?.token === token) return;
    this.#untie();
    const tie = { token, undo: (): void => {} };
    this.#tie = tie;
    tie.undo = token.onEnd(() => this.queue.between(() => this.#tie === tie && this.end()));
  }

  #untie(): void {
    this.#tie?.undo();
    this.#tie = undefined;
  }

  /** A renewal that is refused must not leave the lease without its timer. */
  #requireRenewable(client: string, id: string): void {
    if (this.holder === client) this.#expireIn(this.#expiresAt - Date.now());
    this.require(client, id);
  }

  /** Whether it stands as a running script took it. */
  get isHeld(): boolean {
    return this.holder !== undefined && this.#hold?.id === this.#id && this.#hold.expiresAt === this.#expiresAt;
  }

  /** Takes it for a script. The returned function gives it up, or goes back to the lease that the client had. */
  hold(client: string, ms: number): () => void {
    const earlier = this.holder === client ? this.#expiresAt : 0;
    const isPersons = this.person === client;
    const expiresAt = this.#grant(client, Math.ceil(ms), isPersons);
    const hold = { id: this.#id, expiresAt };
    this.#hold = hold;
    return () => {
      if (!this.isHeld || this.#hold !== hold) return;
      this.#hold = undefined;
      if (earlier > Date.now()) this.#grant(client, earlier - Date.now(), isPersons);
      else this.end();
    };
  }

  /** A popup that opens under a person's hands is theirs from its first moment. */
  inherit(opener: Lease): void {
    if (opener.person === undefined) return;
    this.#isAdmins = opener.#isAdmins;
    this.#grant(opener.person, Math.max(opener.#expiresAt - Date.now(), MIN_INHERITED_MS), true, opener.#id);
    if (opener.#tie) this.tieTo(opener.person, opener.#tie.token);
  }

  release(isDone: boolean): void {
    const { person } = this;
    this.end();
    if (isDone && person !== undefined) this.handedBack.emit(person);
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

  #grant(client: string, ttlMs: number, isPersons: boolean, id?: string): number {
    this.#id = id ?? (this.holder === client ? this.#id : newId());
    this.#isPersons = isPersons;
    const former = this.holder === client ? undefined : this.holder;
    if (former !== undefined) this.#untie();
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
    this.#untie();
    this.holder = undefined;
    this.onChange({ holder: null }, former);
    this.#freed.emit();
  }

  close(): void {
    this.#closed = true;
    this.lastPerson = this.person;
    clearTimeout(this.#timer);
    this.#untie();
    this.holder = undefined;
    this.#freed.emit();
  }
}
