import { isDeepStrictEqual } from "node:util";
import { ignore } from "../browser/cdp/errors.js";
import type { Tab } from "../browser/tab/tab.js";
import type { Services, SharedSession } from "../handlers/types.js";
import type { Call } from "../rpc/call.js";
import { TabwireError } from "../rpc/errors.js";
import { environment } from "../rpc/methods/environment.js";
import type { ParsedParams, Result } from "../rpc/methods/index.js";
import type { WriteRule } from "../rpc/writes.js";
import { ruleAtOpening } from "./approvals/binding.js";
import type { Peer } from "./peer.js";
import type { Session } from "./sharing/session.js";
import type { Sessions } from "./sharing/sessions.js";
import type { SharedTab } from "./sharing/shared-tab.js";
import type { Caller } from "./tenants/tenant.js";

/** What `session.open` uses only when it creates the session. */
const AT_CREATION = [
  "viewport",
  "storageState",
  "profile",
  "proxy",
  "allowDomains",
  "trace",
  "writes",
  "allowWrites",
  ...Object.keys(environment),
];

export class PeerServices implements Services {
  readonly #sessions: Sessions;
  readonly profiles: Services["profiles"];
  readonly secrets: Services["secrets"];

  constructor(
    private readonly peer: Peer,
    private readonly statusOf: (caller: Caller) => Promise<Result<"gateway.status">>,
  ) {
    ({ sessions: this.#sessions, profiles: this.profiles, secrets: this.secrets } = peer.caller.tenant);
  }

  status(): Promise<Result<"gateway.status">> {
    return this.statusOf(this.peer.caller);
  }

  drain(deadlineMs: number | undefined): Result<"gateway.drain"> {
    return this.peer.caller.tenant.admission.drain(deadlineMs);
  }

  async unleased(name: string): Promise<Session> {
    const session = await this.session(name);
    for (const { lease } of session.tabs.values()) lease.require(this.peer.clientIn(session));
    return session;
  }

  sessions(): Session[] {
    return [...this.#sessions.byName.values()];
  }

  async session(name: string): Promise<Session> {
    const session = this.#sessions.named(name);
    session.touch();
    await session.ready;
    return session;
  }

  join(session: SharedSession): void {
    this.peer.join(session as Session);
  }

  async openSession(call: Call, params: ParsedParams<"session.open">, intercepts: boolean): Promise<Result<"session.open">> {
    const { peer } = this;
    const existing = params.create ? this.#sessions.byName.get(params.name ?? "") : this.#sessions.named(params.name ?? "");
    if (!existing && peer.caller.role === "observer")
      throw new TabwireError("FORBIDDEN", "An observer can join a session, but not create one.");
    existing?.writes.requireAsTight(params);
    if (!existing && this.#sessions.refusal()) peer.moveIfFree();
    const session = existing ?? this.#sessions.create(params, intercepts, ruleAtOpening(peer.caller, params));
    if (!existing) peer.caller.placed?.opened(session);
    peer.name ??= params.client;
    const client = peer.join(session, params.client);
    const leftOut = await session.ready;
    session.context.upstream.markUsed();
    const isUnused = ([param, value]: [string, unknown]): boolean =>
      AT_CREATION.includes(param) &&
      value !== undefined &&
      !(param === "profile" && value === session.profile) &&
      !((param === "writes" || param === "allowWrites") && isDeepStrictEqual(value, session.writes.rule[param])) &&
      !(param === "trace" && value === !!session.trace);
    const unused = Object.entries(params)
      .filter(isUnused)
      .map(([param]) => `"${param}" was left out: the session was already open.`);
    const warnings = existing ? unused : leftOut;
    if (session.tabs.size === 0 && (peer.caller.role === "observer" || !session.writes.letsAct(peer.caller)))
      throw new TabwireError("TAB_NOT_FOUND", "The session has no open tab.");
    const tab = await session.firstTab(call, client);
    return {
      session: session.name,
      tab: tab.id,
      created: !existing,
      epoch: session.epoch,
      warnings: warnings.length > 0 ? warnings : undefined,
    };
  }

  async closeSession(call: Call, { session: name, force }: ParsedParams<"session.close">): Promise<string[]> {
    const session = this.#sessions.named(name);
    const client = this.peer.clientIn(session);
    const requireUnleased = (): void => {
      for (const { lease } of session.tabs.values()) lease.require(client);
    };
    const turns: (() => void)[] = [];
    const turnOn = async ({ queue }: SharedTab): Promise<void> => {
      await queue.enter(client, call);
      turns.push(() => queue.leave());
    };
    const close = async (): Promise<string[]> => {
      try {
        if (!force) await Promise.allSettled([...session.tabs.values()].map(turnOn));
        call.throwIfAborted();
        requireUnleased();
        for (const shared of session.tabs.values()) shared.actor = client;
        return await this.#sessions.close(session, "client");
      } finally {
        for (const leave of turns) leave();
      }
    };
    requireUnleased();
    if (force) return close();
    const closing = session.closing ? session.closing.then(close) : close();
    session.closing = closing.catch(ignore);
    return closing;
  }

  async openTab(call: Call, name: string): Promise<Tab> {
    const session = await this.session(name);
    return session.context.newTab(call, this.peer.join(session));
  }

  #placeOf(id: string): { session: Session; shared: SharedTab; client: string } {
    const found = this.#sessions.tabs.get(id);
    if (!found) throw this.#sessions.missingTab(id);
    return { ...found, client: this.peer.clientIn(found.session) };
  }

  inTurn<T>(call: Call, tab: Tab, work: () => Promise<T>): Promise<T> {
    const { shared, client } = this.#placeOf(tab.id);
    return shared.takeTurn(client, call, { changes: true }, work);
  }

  sessionOf(tab: Tab): Session {
    return this.#placeOf(tab.id).session;
  }

  changeWrites(name: string, rule: Partial<WriteRule>): Promise<void> {
    const session = this.#sessions.named(name);
    return session.writes.change(this.peer.caller, this.peer.clientIn(session), rule);
  }

  awaitApproval(approval: string): Promise<Result<"approval.wait">> {
    return this.#sessions.approvals.wait(approval);
  }

  answerApproval(params: ParsedParams<"approval.answer">): Promise<Result<"approval.answer">> {
    const { approvals } = this.#sessions;
    const session = approvals.sessionOf(params.approval);
    return approvals.answer(params, session ? this.peer.clientIn(session) : "");
  }

  subscribe(params: ParsedParams<"events.subscribe">): Result<"events.subscribe"> {
    if (!this.peer.outlet) {
      throw new TabwireError("UNSUPPORTED", "Events cannot be sent over POST /rpc.", { hint: "Subscribe on a WebSocket." });
    }
    const session = this.#sessions.named(params.session);
    const { tab } = params;
    // A closed tab's events can still be replayed.
    if (tab !== undefined && !session.tabs.has(tab) && this.#sessions.closedTabs.get(tab) !== session.epoch)
      throw this.#sessions.missingTab(tab);
    this.peer.join(session);
    return session.subscribe(this.peer, params);
  }

  unsubscribe(name: string): void {
    this.#sessions.named(name).unsubscribe(this.peer);
  }
}
