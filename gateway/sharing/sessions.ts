import { randomBytes } from "node:crypto";
import { LRUCache } from "lru-cache";
import { ignore } from "../../browser/cdp/errors.js";
import { BrowserContext } from "../../browser/context.js";
import { checkedEnvironment } from "../../browser/environment.js";
import { checkedProxy } from "../../browser/network/proxy.js";
import type { UrlPolicy } from "../../browser/network/url-policy.js";
import { storageStateFrom } from "../../browser/storage/given.js";
import { StorageMirror } from "../../browser/storage/mirror.js";
import { loadStorage } from "../../browser/storage/state.js";
import type { Budget } from "../../lib/ring.js";
import { type Call, withDeadline } from "../../rpc/call.js";
import { quoted, TabwireError } from "../../rpc/errors.js";
import type { ParsedParams } from "../../rpc/methods/index.js";
import type { WriteRule } from "../../rpc/writes.js";
import type { Admission } from "../admission.js";
import { Approvals } from "../approvals/approvals.js";
import type { Audit } from "../audit.js";
import type { CloseReason, Observer } from "../observer.js";
import type { Secrets } from "../secrets/secrets.js";
import { SessionSecrets } from "../secrets/session-secrets.js";
import type { Browsers } from "../tenants/browsers.js";
import type { Pool } from "../tenants/pool.js";
import type { Profiles } from "../tenants/profiles.js";
import { Trace } from "../trace/trace.js";
import { Session } from "./session.js";
import type { SharedTab } from "./shared-tab.js";

const DEFAULT_VIEWPORT = { width: 1280, height: 720 };
const DEFAULT_IDLE_MS = 10 * 60_000;
const UNCONFINED = '"allowDomains" does not hold for sockets, WebRTC or prefetch in a browser that the gateway did not launch.';
const REMEMBERED = { max: 10_000 };

/** What a tenant gives its sessions. */
interface Belongings {
  tenant: string;
  browsers: Browsers;
  logBudget: Budget;
  profiles: Profiles;
  secrets: Secrets;
  maxSessions(): number;
}

/** One tenant's sessions by name, and their tabs by id. */
export class Sessions {
  readonly byName = new Map<string, Session>();
  readonly tabs = new Map<string, { session: Session; shared: SharedTab }>();
  /** The epochs of what has closed, so that a retry of the call that closed it still finds its outcome. */
  readonly closedTabs = new LRUCache<string, string>(REMEMBERED);
  readonly closedSessions = new LRUCache<string, string>(REMEMBERED);
  readonly approvals = new Approvals<Session>();

  /** A profile is free only once the session that held it has saved for the last time. */
  readonly #closing = new Map<string, Promise<unknown>>();
  readonly #logClosing = new WeakMap<Session, (reason: CloseReason) => void>();

  constructor(
    private readonly commons: {
      policy: UrlPolicy;
      sessionPool: Pool;
      admission: Admission;
      allSessions: Set<Session>;
      observer: Observer;
      audit?: Audit;
    },
    private readonly own: Belongings,
  ) {}

  named(name: string): Session {
    const session = this.byName.get(name);
    if (!session) throw new TabwireError("SESSION_NOT_FOUND", `There is no session ${quoted(name)}.`);
    return session;
  }

  /** The session that a call's params point to, if any. */
  of({ tab, session = "", approval }: { tab?: string; session?: string; approval?: string }): Session | undefined {
    if (approval !== undefined) return this.approvals.sessionOf(approval);
    return tab === undefined ? this.byName.get(session) : this.tabs.get(tab)?.session;
  }

  missingTab(id: string): TabwireError {
    return new TabwireError(
      "TAB_NOT_FOUND",
      this.closedTabs.has(id) ? `The tab ${quoted(id)} has closed.` : `There is no tab ${quoted(id)}.`,
    );
  }

  /** Why this tenant can have no new session here, if it cannot. */
  refusal(arriving: string[] = []): TabwireError | undefined {
    const { tenant, maxSessions } = this.own;
    return this.commons.admission.refusal({ tenant, sessions: this.byName.size, maxSessions: maxSessions() }, arriving);
  }

  /** Returns a warning for each thing in the profile that could not be loaded. */
  async #keepInProfile(session: Session, call: Call, name: string): Promise<string[]> {
    const { context } = session;
    await call.race(Promise.resolve(this.#closing.get(name)));
    const profile = await this.own.profiles.hold(call, name, session.name);
    const mirror = new StorageMirror(context, profile.saved, profile.save);
    mirror.lost.on((message) => context.settings.warn(session.secrets.redact(`Profile ${quoted(name)}: ${message}`)));
    session.keptIn(name, () => mirror.stop().finally(profile.release));
    session.secrets.loading(profile.saved);
    return [...profile.warnings, ...(await mirror.load(call))];
  }

  /** The session is listed at once, so that clients who open one name together all get the same one. */
  create(params: ParsedParams<"session.open">, intercepts: boolean, rule: WriteRule): Session {
    const { name = `s${randomBytes(4).toString("hex")}`, attach = false, recordNetwork, profile } = params;
    const storageState = params.storageState === undefined ? undefined : storageStateFrom(params.storageState);
    const refusal = this.refusal();
    if (refusal) throw refusal;
    // The user's own tabs keep their size.
    const viewport = params.viewport ?? (attach ? undefined : DEFAULT_VIEWPORT);
    const policy = this.commons.policy.narrowed(params.allowDomains);
    const writeRule = rule.writes === "allow" ? undefined : rule;
    const [environment, proxy] = [
      checkedEnvironment(params),
      params.proxy && checkedProxy(params.proxy, this.own.browsers.settings),
    ];
    const upstream = this.own.browsers.pick(
      { attach, policy, isGated: !!writeRule },
      (each) => [...this.commons.allSessions].filter(({ context }) => context.upstream === each).length,
    );
    const secrets = new SessionSecrets(this.own.secrets);
    if (intercepts) secrets.admitEverywhere();
    const context = new BrowserContext(upstream, {
      viewport,
      attach,
      policy,
      logBudget: this.own.logBudget,
      recordNetwork,
      environment,
      proxy,
      writeRule,
      secrets,
    });
    const session: Session = new Session(
      name,
      context,
      {
        ms: params.idleMs ?? DEFAULT_IDLE_MS,
        expire: () => this.close(session, "idle"),
      },
      secrets,
      params.trace ? new Trace(name, secrets) : undefined,
    );
    if (context.writes) {
      context.writes.gate.hasAgentsCode = intercepts;
      this.approvals.follow(context.writes.gate, session);
      this.commons.audit?.followWrites(context.writes.gate, { tenant: this.own.tenant, session: name }, secrets.redact);
    }
    this.commons.allSessions.add(session);
    this.commons.sessionPool.count(this.own.tenant, 1);
    this.byName.set(name, session);
    this.#logClosing.set(session, this.commons.observer.sessionOpened(this.own.tenant, secrets.redact(name), session.epoch));
    session.tabAdded.on((shared) => this.tabs.set(shared.tab.id, { session, shared }));
    session.tabRemoved.on(({ tab }) => {
      this.tabs.delete(tab.id);
      this.closedTabs.set(tab.id, session.epoch);
    });
    // Under a deadline of its own: others may be waiting for it when its creator cancels.
    session.ready = withDeadline(params.timeoutMs, async (call) => {
      await context.open();
      return [
        ...(profile === undefined ? [] : await this.#keepInProfile(session, call, profile)),
        ...(storageState ? await loadStorage(context, call, storageState) : []),
        ...(policy.isNarrowed && !upstream.source.launched ? [UNCONFINED] : []),
        ...(context.engine ? [context.engine.notice] : []),
      ];
    });
    session.ready.catch(() => this.close(session, "failed to open"));
    session.touch();
    return session;
  }

  /** Returns what its profile could not keep. */
  async close(session: Session, reason: CloseReason): Promise<string[]> {
    if (this.byName.get(session.name) !== session) return [];
    this.byName.delete(session.name);
    this.#logClosing.get(session)?.(reason);
    this.closedSessions.set(session.name, session.epoch);
    this.commons.allSessions.delete(session);
    this.commons.sessionPool.count(this.own.tenant, -1);
    await session.ready.catch(ignore);
    const { profile } = session;
    const closing = session.close().finally(() => this.own.browsers.release(session.context.upstream));
    if (profile !== undefined) this.#closing.set(profile, closing);
    const warnings = await closing;
    if (profile !== undefined && this.#closing.get(profile) === closing) this.#closing.delete(profile);
    this.commons.admission.sessionEnded();
    return warnings;
  }

  async closeAll(reason: CloseReason): Promise<void> {
    await Promise.all([...[...this.byName.values()].map((session) => this.close(session, reason)), ...this.#closing.values()]);
  }
}
