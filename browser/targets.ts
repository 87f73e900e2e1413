import type { Protocol } from "devtools-protocol";
import type { CdpSession } from "./cdp/connection.js";
import { hasFault, ignore, unlessUnsupported } from "./cdp/errors.js";
import type { BrowserContext } from "./context.js";
import type { Tab } from "./tab/tab.js";
import type { Upstream } from "./upstream.js";

type TargetInfo = Protocol.Target.TargetInfo;

export const AUTO_ATTACH = { autoAttach: true, waitForDebuggerOnStart: true, flatten: true };

/** Lets a target that is none of ours run, and leaves it. */
export function letGo(session: CdpSession): void {
  session
    .send("Runtime.runIfWaitingForDebugger")
    .catch(ignore)
    .then(() => session.parent?.send("Target.detachFromTarget", { sessionId: session.id }))
    .catch(ignore);
}

/** Closes a page that no client is to have. It may be gone already. */
export async function discard(session: CdpSession, targetId: string): Promise<void> {
  await session.parent?.send("Target.closeTarget", { targetId }).catch(ignore);
}

const isTab = (info: TargetInfo): boolean =>
  info.type === "page" && !info.subtype && !/^(devtools|chrome-extension):/.test(info.url);

/** Decides whose each page of a browser is, and keeps tabs attached to their targets. */
export class Targets {
  readonly tabs = new Map<string, Tab>();
  /** Targets that we are creating or attaching to. Their sessions go to whoever asked. */
  readonly #claimed = new Set<string>();
  readonly #creations = new Set<Promise<unknown>>();
  readonly #arrivals = new Map<string, CdpSession>();

  constructor(private readonly upstream: Upstream) {}

  /** Starts on a new connection, and finds the tabs of the last one again. Only target ids outlast a connection. */
  async watch(root: CdpSession): Promise<void> {
    root.on("Target.attachedToTarget", ({ sessionId, targetInfo }) =>
      this.#arrived(root.connection.session(sessionId), targetInfo),
    );
    root.on("Target.targetDestroyed", ({ targetId }) => this.tabs.get(targetId)?.markClosed());
    root.on("Target.targetCrashed", ({ targetId }) => this.tabs.get(targetId)?.markCrashed());
    root.on("Browser.downloadWillBegin", (event) => {
      const tab = [...this.tabs.values()].find((each) => each.frames.has(event.frameId));
      tab?.context.downloads.begin(tab, event);
    });
    root.on("Browser.downloadProgress", (event) => {
      for (const context of this.upstream.contexts) context.downloads.progress(event);
    });
    await Promise.all([
      root.send("Target.setDiscoverTargets", { discover: true }).catch(unlessUnsupported),
      root.send("Target.setAutoAttach", AUTO_ATTACH).catch(unlessUnsupported),
    ]);
    await Promise.all(
      [...this.tabs.values()].filter((tab) => tab.cdp.ended).map((tab) => this.reattach(tab, root, "reconnected")),
    );
  }

  #arrived(session: CdpSession, info: TargetInfo): void {
    const { targetId } = info;
    const tab = this.tabs.get(targetId);
    if (this.#claimed.has(targetId)) this.#arrivals.set(targetId, session);
    else if (tab?.cdp.ended) tab.bind(session, "reconnected");
    else if (tab || !isTab(info)) letGo(session);
    else if (info.openerId || this.#creations.size === 0) this.#adopt(session, info);
    else {
      // A page that we create is announced before its id is returned.
      this.#arrivals.set(targetId, session);
      Promise.allSettled(this.#creations).then(() => {
        if (!this.#claimed.has(targetId) && this.#arrivals.delete(targetId) && !session.ended) this.#adopt(session, info);
      });
    }
  }

  #adopt(session: CdpSession, info: TargetInfo): void {
    const context = [...this.upstream.contexts].find((each) => each.owns(info));
    if (context) context.adopt(session, info.targetId, this.tabs.get(info.openerId ?? ""));
    else letGo(session);
  }

  async #attach<T>(root: CdpSession, targetId: string, use: (session: CdpSession) => T): Promise<T> {
    this.#claimed.add(targetId);
    try {
      const arrived = this.#arrivals.get(targetId);
      if (arrived && !arrived.ended) return use(arrived);
      const { sessionId } = await root.send("Target.attachToTarget", { targetId, flatten: true });
      return use(root.connection.session(sessionId));
    } finally {
      this.#claimed.delete(targetId);
      this.#arrivals.delete(targetId);
    }
  }

  async create<T>(context: BrowserContext, use: (session: CdpSession, targetId: string) => T): Promise<T> {
    const root = await this.upstream.root();
    // Outside a window of its own, full Chromium may never paint a tab that is not in front.
    const creation = root
      .send("Target.createTarget", { url: "about:blank", browserContextId: context.id, newWindow: !context.options.attach })
      .then(({ targetId }) => this.#claimed.add(targetId) && targetId);
    this.#creations.add(creation);
    const targetId = await creation.finally(() => this.#creations.delete(creation));
    return this.#attach(root, targetId, (session) => use(session, targetId));
  }

  /** Takes in the pages that the context had before we came. */
  async adoptExisting(context: BrowserContext): Promise<void> {
    const root = await this.upstream.root();
    const { targetInfos } = await root.send("Target.getTargets");
    for (const info of targetInfos.filter((each) => isTab(each) && context.owns(each) && !this.tabs.has(each.targetId))) {
      await this.#attach(root, info.targetId, (session) =>
        context.adopt(session, info.targetId, this.tabs.get(info.openerId ?? "")),
      );
    }
  }

  async reattach(tab: Tab, root: CdpSession, how: "reattached" | "reconnected"): Promise<void> {
    try {
      await this.#attach(root, tab.targetId, (session) => (tab.closed ? letGo(session) : tab.bind(session, how)));
    } catch (error) {
      if (hasFault(error, "disconnected")) throw error;
      tab.markClosed();
    }
  }
}
