import { randomBytes } from "node:crypto";
import type { BrowserContext } from "../../browser/context.js";
import { ShownTexts } from "../../browser/snapshot/memory.js";
import type { Tab } from "../../browser/tab/tab.js";
import { Recording } from "../../flows/recording.js";
import type { SharedSession } from "../../handlers/types.js";
import { type Call, waitAtMost, withDeadline } from "../../rpc/call.js";
import { TabwireError } from "../../rpc/errors.js";
import type { EventBody } from "../../rpc/events.js";
import type { ParsedParams, Result } from "../../rpc/methods/index.js";
import { Signal } from "../../rpc/signal.js";
import { SessionWrites } from "../approvals/session-writes.js";
import type { SessionSecrets } from "../secrets/session-secrets.js";
import type { Trace } from "../trace/trace.js";
import { EventStream, type Listener } from "./events.js";
import { askForHelp } from "./help.js";
import type { Lease } from "./lease.js";
import { PersonGuard } from "./person.js";
import { SharedTab } from "./shared-tab.js";

const CLOSE_TIMEOUT_MS = 10_000;

/** A connection, as a session sees it. */
export interface Member extends Listener {
  /** The name that it has while it has given none. */
  readonly anonymousName: string;
  readonly sessions: Set<Session>;
}

interface Subscription {
  tab?: string;
  network: boolean;
  /** Each switches off a costly CDP domain that this subscription switched on. */
  holds: Map<Tab, (() => void)[]>;
}

export class Session implements SharedSession {
  readonly epoch = randomBytes(6).toString("hex");
  readonly events: EventStream;
  readonly tabs = new Map<string, SharedTab>();
  readonly tabAdded = new Signal<SharedTab>();
  readonly tabRemoved = new Signal<SharedTab>();
  readonly shown = new ShownTexts();
  readonly personGuard = new PersonGuard();
  readonly writes: SessionWrites;
  #recordings: Recording[] = [];
  /** Resolves to a warning for each thing that opening it left out. */
  ready: Promise<string[]> = Promise.resolve([]);
  /** The latest attempt to close it. Two at once could each hold a turn that the other waits for. */
  closing: Promise<unknown> | undefined;
  #profile: { name: string; release(): Promise<string[]> } | undefined;
  #firstTab: Promise<Tab> | undefined;
  #idleTimer: ReturnType<typeof setTimeout> | undefined;
  #closed = false;
  #running = 0;
  readonly #members = new Map<Member, string>();
  readonly #subscriptions = new Map<Member, Subscription>();

  constructor(
    readonly name: string,
    readonly context: BrowserContext,
    private readonly idle: { ms: number; expire(): void },
    readonly secrets: SessionSecrets,
    readonly trace: Trace | undefined,
  ) {
    this.events = new EventStream(name, context.settings.limits.eventBuffer, context.settings.logBudget, secrets);
    context.events.on((event) => this.#relay(event));
    const gate = context.writes?.gate;
    this.writes = new SessionWrites(gate, secrets);
    if (gate) gate.isControlled = (tab) => !!this.tabs.get(tab.id)?.lease.isAdminsControl;
  }

  get profile(): string | undefined {
    return this.#profile?.name;
  }

  /** `release` saves the profile for the last time, before the session's pages go, and returns what it could not keep. */
  keptIn(name: string, release: () => Promise<string[]>): void {
    this.#profile = { name, release };
    if (this.#closed) release();
  }

  get clients(): string[] {
    return [...new Set(this.#members.values())];
  }

  leaseOf(tab: Tab): Lease | undefined {
    return this.tabs.get(tab.id)?.lease;
  }

  #relay(event: EventBody): void {
    const shared = event.type === "tab.opened" ? this.#add(event.tab) : this.tabs.get(event.tab ?? "");
    const cause = event.type === "tab.opened" ? (event.by ?? this.tabs.get(event.data.opener ?? "")?.actor) : shared?.actor;
    const hasCause = /^(navigated|dialog|download|tab\.(opened|closed))$/.test(event.type);
    const isOfWrite = event.type === "approval" || event.type === "write.denied";
    this.events.publish({ ...event, by: hasCause ? cause : isOfWrite ? event.by : undefined });
    const opener = event.type === "tab.opened" && this.tabs.get(event.data.opener ?? "");
    if (opener) shared?.lease.inherit(opener.lease);
    this.trace?.heard(event);
    for (const recording of this.#recordings) recording.heard(event);
    if (event.type !== "tab.closed" || !shared) return;
    shared.lease.close();
    this.#recordings = this.#recordings.filter(({ root }) => root !== shared.tab);
    this.tabs.delete(shared.tab.id);
    for (const { holds } of this.#subscriptions.values()) holds.delete(shared.tab);
    this.tabRemoved.emit(shared);
  }

  #add(id: string | undefined): SharedTab {
    const shared = new SharedTab(this, [...this.context.tabs].find((tab) => tab.id === id) as Tab);
    this.tabs.set(shared.tab.id, shared);
    for (const subscription of this.#subscriptions.values()) this.#watchNetwork(subscription, shared.tab);
    this.tabAdded.emit(shared);
    return shared;
  }

  /** A session whose tabs have all closed gets a new one, and only one however many ask at once. */
  async firstTab(call: Call, client: string): Promise<Tab> {
    const [first] = this.context.tabs;
    if (first) return first;
    // Under a deadline of its own: others may be waiting for it when the first to ask cancels.
    this.#firstTab ??= withDeadline(Math.ceil(call.remainingMs), (own) => this.context.newTab(own, client)).finally(() => {
      this.#firstTab = undefined;
    });
    return this.#firstTab;
  }

  helpWantedIn(tab: Tab): { client: string; message: string } | undefined {
    return [...(this.tabs.get(tab.id)?.helpWanted ?? [])].at(-1);
  }

  /** A person who takes a login's popup takes its opener too, where that is the tab that help is wanted in. */
  extendToOpener(tab: Tab): void {
    const [own, opener] = [this.tabs.get(tab.id), this.tabs.get(tab.opener ?? "")];
    if (own && opener?.helpWanted.size && opener.lease.holder === undefined) opener.lease.inherit(own.lease);
  }

  askForHelp(call: Call, tab: Tab, client: string, message: string): Promise<Result<"tab.help">> {
    return askForHelp(call, this.tabs.get(tab.id) as SharedTab, this.tabs, { client, message });
  }

  recordingOf(tab: Tab): Recording | undefined {
    return this.#recordings.find((recording) => recording.covers(tab));
  }

  startRecording(tab: Tab): void {
    const running = this.recordingOf(tab);
    if (running)
      throw new TabwireError("INVALID_PARAMS", `The tab ${running.root.id} is being recorded already.`, {
        hint: ["End that with ", { method: "recording.stop" }, " first."],
      });
    this.#recordings.push(new Recording(tab));
  }

  /** A popup's id stops its opener's recording. */
  stopRecording(tab: Tab, variables: Record<string, string>): Result<"recording.stop"> {
    const running = this.recordingOf(tab);
    if (!running)
      throw new TabwireError("NOT_FOUND", "This tab is not being recorded.", {
        hint: ["Start with ", { method: "recording.start" }, "."],
      });
    const result = running.finish(variables);
    this.#recordings = this.#recordings.filter((recording) => recording !== running);
    return result;
  }

  nameOf(member: Member): string | undefined {
    return this.#members.get(member);
  }

  #isPresent(client: string): boolean {
    for (const name of this.#members.values()) if (name === client) return true;
    return false;
  }

  join(member: Member, client: string): void {
    const former = this.#members.get(member);
    if (former === client || this.#closed) return;
    const isNew = !this.#isPresent(client);
    this.#members.set(member, client);
    member.sessions.add(this);
    if (former !== undefined) this.#departed(member, former);
    if (isNew) this.events.publish({ type: "client.joined", by: client, data: { client } });
    this.touch();
  }

  leave(member: Member): void {
    const client = this.#members.get(member);
    this.unsubscribe(member);
    this.#members.delete(member);
    member.sessions.delete(this);
    if (client !== undefined) this.#departed(member, client);
    this.touch();
  }

  /** Releases the keys, buttons and lease that a client which has left still holds. */
  #releaseHolds(member: Member, client: string): void {
    for (const shared of this.tabs.values()) {
      shared.releaseInput((holder) => holder === client);
      // A named client may come back to its lease; a nameless one cannot.
      const { lease, queue } = shared;
      if (client === member.anonymousName) queue.between(() => lease.holder === client && !lease.isHeld && lease.end());
    }
  }

  #departed(member: Member, client: string): void {
    if (this.#isPresent(client) || this.#closed) return;
    this.#releaseHolds(member, client);
    this.events.publish({ type: "client.left", by: client, data: { client } });
  }

  /** Starts the idle time again. */
  touch(): void {
    clearTimeout(this.#idleTimer);
    if (this.#members.size === 0 && this.#running === 0 && !this.#closed)
      this.#idleTimer = setTimeout(this.idle.expire, this.idle.ms);
  }

  /** Keeps the session alive for a call that runs on without its connection, and then tidies up after it. */
  runOn(work: Promise<unknown>, member: Member, client: string): void {
    const done = (): void => {
      this.#running--;
      if (!this.#members.has(member) && !this.#isPresent(client)) this.#releaseHolds(member, client);
      this.touch();
    };
    this.#running++;
    work.then(done, done);
  }

  #watchNetwork({ network, tab: only, holds }: Subscription, tab: Tab): void {
    if (network && (only ?? tab.id) === tab.id) holds.set(tab, [...(holds.get(tab) ?? []), tab.network.hold()]);
  }

  subscribe(
    member: Member,
    { tab, types, since, epoch = this.epoch }: ParsedParams<"events.subscribe">,
  ): Result<"events.subscribe"> {
    const subscription: Subscription = { tab, network: !!types?.includes("network"), holds: new Map() };
    const watched = types?.includes("screencast") ? this.tabs.get(tab ?? "")?.tab : undefined;
    if (watched) subscription.holds.set(watched, [watched.screencast.hold()]);
    for (const each of this.context.tabs) this.#watchNetwork(subscription, each);
    this.unsubscribe(member);
    this.#subscriptions.set(member, subscription);
    // A seq from another epoch means nothing here, so all that is kept is replayed.
    const sameEpoch = epoch === this.epoch;
    const missed = this.events.listen(member, { tab, types }, sameEpoch || since === undefined ? since : 0) || !sameEpoch;
    const result = { seq: this.events.seq, epoch: this.epoch, missed };
    if (watched?.screencast.latest) this.events.publish({ type: "screencast", tab, data: watched.screencast.latest }, member);
    return result;
  }

  unsubscribe(member: Member): void {
    for (const release of [...(this.#subscriptions.get(member)?.holds.values() ?? [])].flat()) release();
    this.#subscriptions.delete(member);
    this.events.stop(member);
  }

  async close(): Promise<string[]> {
    this.#closed = true;
    if (this.writes.gate) await waitAtMost(CLOSE_TIMEOUT_MS, this.writes.gate.close());
    const warnings = this.#profile ? await this.#profile.release() : [];
    const closing = this.context.close();
    this.events.publish({ type: "session.closed", data: {} });
    for (const member of [...this.#members.keys()]) this.leave(member);
    this.events.release();
    this.touch();
    await waitAtMost(CLOSE_TIMEOUT_MS, closing);
    return warnings;
  }
}
