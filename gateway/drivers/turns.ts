// A driver among the session's other clients: their leases, their turns on a tab, and whose a dialog is.
import type { Tab } from "../../browser/tab/tab.js";
import { Call } from "../../rpc/call.js";
import { DEFAULT_TIMEOUT_MS } from "../../rpc/define.js";
import { TabwireError } from "../../rpc/errors.js";
import { Signal } from "../../rpc/signal.js";
import type { Peer } from "../peer.js";
import { typistOf } from "../request.js";
import type { Session } from "../sharing/session.js";
import type { SharedTab } from "../sharing/shared-tab.js";

/** For this long after another client's call, a dialog that a timer opens is still taken for that call's. */
const AFTERMATH_MS = 2000;
const LEASE_WAIT_MS = 60 * 60_000;

export class Turns {
  readonly leaseChanged = new Signal();
  /** By tab, when the driver last started a script, and whether that is still running. */
  readonly #scripts = new WeakMap<Tab, { at: number; isRunning: boolean }>();
  readonly #dialogs = new WeakMap<Tab, boolean>();

  constructor(
    private readonly peer: Peer,
    private readonly session: Session,
    readonly client: string,
  ) {}

  /** With no tab, as for cookies or a service worker, every tab's lease counts. */
  #sharing(tab: Tab | undefined): SharedTab[] {
    return [...this.session.tabs.values()].filter((shared) => (tab ?? shared.tab) === shared.tab);
  }

  isFree(tab: Tab | undefined): boolean {
    return this.#sharing(tab).every(({ lease }) => lease.allows(this.client));
  }

  requireFree(tab: Tab | undefined): void {
    for (const { lease } of this.#sharing(tab)) lease.require(this.client);
  }

  /** Runs work under a deadline. It is aborted if the driver goes. */
  async during<T>(work: (call: Call) => Promise<T>, timeoutMs: number = DEFAULT_TIMEOUT_MS): Promise<T> {
    if (this.peer.gone) throw new TabwireError("CANCELLED", "The connection closed.");
    const call = new Call(timeoutMs);
    call.client = this.client;
    this.peer.calls.set(call, { id: undefined, durable: false });
    try {
      return await call.race(work(call));
    } finally {
      call.end();
      this.peer.calls.delete(call);
    }
  }

  async untilFree(tab: Tab | undefined): Promise<void> {
    await this.during((call) => {
      call.progress.waitingFor = "another client's lease to end";
      return this.leaseChanged.until(call, () => this.isFree(tab));
    }, LEASE_WAIT_MS);
  }

  /**
   * Starts the work between other clients' calls, and gives the turn up at once: the browser does not answer a click while
   * its dialog is open, and it may be for another client to close that.
   */
  async inTurn<T>(tab: Tab | undefined, kind: "script" | "action", work: () => Promise<T>): Promise<T> {
    this.requireFree(tab);
    const shared = tab && this.session.tabs.get(tab.id);
    if (!shared) return work();
    const turn = this.during((call) =>
      shared.takeTurn(this.client, call, {}, async () => {
        call.throwIfAborted();
        this.requireFree(tab);
        // In an array, so that neither the turn nor the deadline lasts until the answer.
        return [kind === "script" ? this.#script(shared.tab, work) : this.#action(shared, call, work)] as const;
      }),
    );
    return (await turn)[0];
  }

  #script<T>(tab: Tab, work: () => Promise<T>): Promise<T> {
    const script = { at: performance.now(), isRunning: true };
    this.#scripts.set(tab, script);
    return work().finally(() => {
      script.isRunning = false;
    });
  }

  #action<T>(shared: SharedTab, call: Call, work: () => Promise<T>): Promise<T> {
    const { client, session } = this;
    const { caller } = this.peer;
    const ended = session.writes.follow(shared, call, { role: "admin", changes: true }, caller.token.name);
    session.secrets.typist = typistOf(caller, client);
    shared.lastChange = { client, at: performance.now() };
    return work().finally(ended);
  }

  /**
   * Drivers answer every dialog that they hear of, unasked: Playwright says no, and browser-use says yes. So a driver hears only of
   * one that follows from what it did. Call this at the first word of a dialog, before any other call gets its turn.
   */
  dialogOpened(tab: Tab | undefined): void {
    if (tab) this.#dialogs.set(tab, this.isFree(tab) && this.#actedLast(tab));
  }

  /** Of the tab's latest dialog. */
  ownsDialog(tab: Tab | undefined): boolean {
    return !!tab && !!this.#dialogs.get(tab);
  }

  #actedLast(tab: Tab): boolean {
    const shared = this.session.tabs.get(tab.id);
    if (!shared || (shared.actor ?? this.client) !== this.client) return false;
    const { lastChange } = shared;
    if (lastChange?.client === this.client) return true;
    // A script may be no more than a look at the page, as when the driver waits for an element.
    const script = this.#scripts.get(tab);
    if (script && script.at > (lastChange?.at ?? 0))
      return script.isRunning || !lastChange || performance.now() - lastChange.at > AFTERMATH_MS;
    const opener = lastChange ? undefined : this.session.tabs.get(tab.opener ?? "");
    return !!opener && this.#actedLast(opener.tab);
  }
}
