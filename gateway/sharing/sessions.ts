import { randomBytes } from "node:crypto";
import { LRUCache } from "lru-cache";
import { ignore } from "../../browser/cdp/errors.js";
import { BrowserContext } from "../../browser/context.js";
import { loadStorage } from "../../browser/storage.js";
import type { Upstream } from "../../browser/upstream.js";
import { withDeadline } from "../../rpc/call.js";
import { quoted, TabwireError } from "../../rpc/errors.js";
import type { Limits } from "../../rpc/limits.js";
import type { ParsedParams } from "../../rpc/methods/index.js";
import { Session } from "./session.js";
import type { SharedTab } from "./shared-tab.js";

const DEFAULT_VIEWPORT = { width: 1280, height: 720 };
const DEFAULT_IDLE_MS = 10 * 60_000;
const CLOSE_TIMEOUT_MS = 10_000;
const REMEMBERED = { max: 10_000 };

/** All sessions by name, and all their tabs by id. */
export class Sessions {
  readonly byName = new Map<string, Session>();
  readonly tabs = new Map<string, { session: Session; shared: SharedTab }>();
  /** The epochs of what has closed, so that a retry of the call that closed it still finds its outcome. */
  readonly closedTabs = new LRUCache<string, string>(REMEMBERED);
  readonly closedSessions = new LRUCache<string, string>(REMEMBERED);

  constructor(
    private readonly upstreams: Upstream[],
    private readonly limits: Limits,
  ) {}

  named(name: string): Session {
    const session = this.byName.get(name);
    if (!session) throw new TabwireError("SESSION_NOT_FOUND", `There is no session ${quoted(name)}.`);
    return session;
  }

  missingTab(id: string): TabwireError {
    return new TabwireError(
      "TAB_NOT_FOUND",
      this.closedTabs.has(id) ? `The tab ${quoted(id)} has closed.` : `There is no tab ${quoted(id)}.`,
    );
  }

  loadOf(upstream: Upstream): number {
    return [...this.byName.values()].filter((session) => session.context.upstream === upstream).length;
  }

  #leastLoaded(): Upstream {
    const live = this.upstreams.filter((upstream) => upstream.connected);
    return (live.length > 0 ? live : this.upstreams).reduce((best, each) =>
      this.loadOf(each) < this.loadOf(best) ? each : best,
    );
  }

  /** The session is listed at once, so that clients who open one name together all get the same one. */
  create(params: ParsedParams<"session.open">): Session {
    const { name = `s${randomBytes(4).toString("hex")}`, attach = false, recordNetwork, storageState } = params;
    if (this.byName.size >= this.limits.maxSessions) {
      throw new TabwireError("LIMIT_EXCEEDED", `There may be ${this.limits.maxSessions} sessions (maxSessions).`, {
        hint: "Close a session first.",
      });
    }
    // The user's own tabs keep their size, and are in the first --cdp browser.
    const viewport = params.viewport ?? (attach ? undefined : DEFAULT_VIEWPORT);
    const context = new BrowserContext(attach ? (this.upstreams[0] as Upstream) : this.#leastLoaded(), {
      viewport,
      attach,
      recordNetwork,
    });
    const session: Session = new Session(name, context, {
      ms: params.idleMs ?? DEFAULT_IDLE_MS,
      expire: () => this.close(session),
    });
    this.byName.set(name, session);
    session.tabAdded.on((shared) => this.tabs.set(shared.tab.id, { session, shared }));
    session.tabRemoved.on(({ tab }) => {
      this.tabs.delete(tab.id);
      this.closedTabs.set(tab.id, session.epoch);
    });
    // Under a deadline of its own: others may be waiting for it when its creator cancels.
    session.ready = withDeadline(params.timeoutMs, async (call) => {
      await context.open();
      return storageState ? loadStorage(context, call, storageState) : [];
    });
    session.ready.catch(() => this.close(session));
    session.touch();
    return session;
  }

  async close(session: Session): Promise<void> {
    if (this.byName.get(session.name) !== session) return;
    this.byName.delete(session.name);
    this.closedSessions.set(session.name, session.epoch);
    await session.ready.catch(ignore);
    await withDeadline(CLOSE_TIMEOUT_MS, () => session.close()).catch(ignore);
  }

  async closeAll(): Promise<void> {
    await Promise.all([...this.byName.values()].map((session) => this.close(session)));
  }
}
