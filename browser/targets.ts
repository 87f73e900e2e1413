import type { Protocol } from "devtools-protocol";
import { AUTO_ATTACH, detach } from "./cdp/attachment.js";
import type { CdpSession } from "./cdp/connection.js";
import { hasFault, unlessUnsupported } from "./cdp/errors.js";
import type { Tab } from "./tab/tab.js";

type TargetInfo = Protocol.Target.TargetInfo;

/** A browser context, as far as its pages and downloads go. */
export interface TargetOwner {
  /** Undefined for the browser's default context. */
  readonly id: string | undefined;
  owns(info: TargetInfo): boolean;
  adopt(session: CdpSession, targetId: string, opener: Tab | undefined): void;
  adoptWorker(session: CdpSession): void;
  downloadBegan(event: Protocol.Browser.DownloadWillBeginEvent): void;
  downloadProgressed(event: Protocol.Browser.DownloadProgressEvent): void;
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

  constructor(private readonly owners: ReadonlySet<TargetOwner>) {}

  /** Starts on a new connection, and finds the tabs of the last one again. Only target ids outlast a connection. */
  async watch(root: CdpSession): Promise<void> {
    root.on("Target.attachedToTarget", ({ sessionId, targetInfo }) =>
      this.#arrived(root.connection.session(sessionId), targetInfo),
    );
    root.on("Target.targetDestroyed", ({ targetId }) => this.tabs.get(targetId)?.markClosed());
    root.on("Target.targetCrashed", ({ targetId }) => this.tabs.get(targetId)?.markCrashed());
    root.on("Browser.downloadWillBegin", (event) => {
      for (const context of this.owners) context.downloadBegan(event);
    });
    root.on("Browser.downloadProgress", (event) => {
      for (const context of this.owners) context.downloadProgressed(event);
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
    // A second session on the browser itself is another driver's, which detaches when it has done.
    if (info.type === "browser") return;
    const { targetId } = info;
    const tab = this.tabs.get(targetId);
    if (this.#claimed.has(targetId)) this.#arrivals.set(targetId, session);
    else if (tab?.cdp.ended) tab.bind(session, "reconnected");
    else if (/^(service|shared)_worker$/.test(info.type)) this.#adoptWorker(session, info);
    else if (tab || !isTab(info)) detach(session);
    else if (info.openerId || this.#creations.size === 0) this.#adopt(session, info);
    else {
      // A page that we create is announced before its id is returned.
      this.#arrivals.set(targetId, session);
      Promise.allSettled(this.#creations).then(() => {
        if (!this.#claimed.has(targetId) && this.#arrivals.delete(targetId) && !session.ended) this.#adopt(session, info);
      });
    }
  }

  /** The user's own workers are left alone: one that is attached to never stops. */
  #adoptWorker(session: CdpSession, info: TargetInfo): void {
    const context = [...this.owners].find((each) => each.id && each.owns(info));
    if (context) context.adoptWorker(session);
    else detach(session);
  }

  #adopt(session: CdpSession, info: TargetInfo): void {
    const context = [...this.owners].find((each) => each.owns(info));
    if (context) context.adopt(session, info.targetId, this.tabs.get(info.openerId ?? ""));
    else detach(session);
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

  async create<T>(
    root: CdpSession,
    where: { browserContextId?: string; newWindow: boolean },
    use: (session: CdpSession, targetId: string) => T,
  ): Promise<T> {
    const creation = root
      .send("Target.createTarget", { url: "about:blank", ...where })
      .then(({ targetId }) => this.#claimed.add(targetId) && targetId);
    this.#creations.add(creation);
    const targetId = await creation.finally(() => this.#creations.delete(creation));
    return this.#attach(root, targetId, (session) => use(session, targetId));
  }

  /** Takes in the pages that the context had before we came. */
  async adoptExisting(root: CdpSession, context: TargetOwner): Promise<void> {
    const { targetInfos } = await root.send("Target.getTargets");
    for (const info of targetInfos.filter((each) => isTab(each) && context.owns(each) && !this.tabs.has(each.targetId))) {
      await this.#attach(root, info.targetId, (session) =>
        context.adopt(session, info.targetId, this.tabs.get(info.openerId ?? "")),
      );
    }
  }

  async reattach(tab: Tab, root: CdpSession, how: "reattached" | "reconnected"): Promise<void> {
    try {
      await this.#attach(root, tab.targetId, (session) => (tab.closed ? detach(session) : tab.bind(session, how)));
    } catch (error) {
      if (hasFault(error, "disconnected")) throw error;
      tab.markClosed();
    }
  }
}
