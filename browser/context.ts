import type { Protocol } from "devtools-protocol";
import type { Call } from "../rpc/call.js";
import { TabwireError, withoutLogin } from "../rpc/errors.js";
import type { EventBody } from "../rpc/events.js";
import type { EnvironmentOptions } from "../rpc/methods/environment.js";
import type { Viewport } from "../rpc/shapes.js";
import { Signal } from "../rpc/signal.js";
import { closeTarget, detach } from "./cdp/attachment.js";
import type { CdpSession } from "./cdp/connection.js";
import { CdpError, ignore, unlessUnsupported } from "./cdp/errors.js";
import { isOnThisMachine } from "./cdp/source.js";
import { Downloads } from "./downloads.js";
import type { Engine } from "./engines/engine.js";
import { Environment } from "./environment.js";
import type { Frame } from "./frames/frame.js";
import { RefCounter } from "./frames/refs.js";
import { SessionClipboard } from "./input/devices/clipboard.js";
import { ContextProxy } from "./network/context-proxy.js";
import { proxyTerms } from "./network/proxy.js";
import { originOf } from "./network/url-policy.js";
import { grantPermissions } from "./permissions.js";
import type { ContextOptions, SecretSource, TabSettings } from "./settings.js";
import { CookieBytes } from "./storage/cookie-bytes.js";
import { StorageQuota } from "./storage/quota.js";
import { SessionStorage } from "./storage/session-storage.js";
import { resize } from "./tab/setup.js";
import { Tab, type TabOwner } from "./tab/tab.js";
import type { Upstream, UpstreamContext } from "./upstream.js";
import { Writes } from "./writes/writes.js";

const MAX_ORIGINS = 1000;
/** About how long a new tab takes to be sent to a page, and to load it. */
const GROWING_MS = 5000;

/** A form that comes back with an error may have the secret filled in. */
function tellOfSecrets(frame: Frame, secrets: SecretSource): void {
  const origin = originOf(frame.url);
  const known = origin ? secrets.knownOn(origin) : [];
  if (origin && known.length > 0) frame.world.tell("knowSecrets", origin, known).catch(ignore);
}

/** A session's side of the browser: its cookies, tabs and downloads. */
export class BrowserContext implements TabOwner, UpstreamContext {
  /** Undefined for the browser's default context. */
  id: string | undefined;
  readonly tabs = new Set<Tab>();
  readonly events = new Signal<EventBody>();
  readonly opened = new Signal<Tab>();
  readonly settings: TabSettings;
  readonly downloads: Downloads;
  readonly clipboard: SessionClipboard;
  /** Where local storage may have been written. CDP cannot list this. */
  readonly origins = new Set<string>();
  readonly originUsed = new Signal<string>();
  readonly cookieBytes = new CookieBytes();
  readonly sessionStorage = new SessionStorage();
  readonly environment: Environment;
  readonly refCounter = new RefCounter();
  readonly documentCommitted = new Signal<Frame>();
  readonly writes: Writes | undefined;
  /** Other drivers set a new page up too. Each gives what the page must wait for. */
  readonly startHolds = new Set<(targetId: string) => Promise<unknown>>();
  /** What the browser was known to be when the session was given to it. */
  readonly engine: Engine | undefined;
  #defaultId: string | undefined;
  #otherIds: string[] = [];
  readonly #proxy: ContextProxy;
  readonly #releaseBrowser: () => void;
  #creating = 0;
  #hasHadTab = false;
  readonly #openedAt = new WeakMap<Tab, number>();
  #refill: (() => Promise<unknown>) | undefined;
  #wasRecreated = false;
  #refilling: Promise<unknown> | undefined;
  #closed = false;

  constructor(
    readonly upstream: Upstream,
    readonly options: ContextOptions,
  ) {
    const { settings, source } = upstream;
    this.engine = upstream.engine;
    this.#proxy = new ContextProxy(options.proxy);
    this.settings = {
      ...settings,
      ...options,
      launched: source.launched,
      isMac: () => upstream.isMac,
      explainFailure: (url, errorText) => this.#proxy.explain(url, errorText),
    };
    this.writes = options.writeRule && new Writes(options.writeRule, this);
    if (this.writes) upstream.enforcer = this.writes;
    this.environment = new Environment(options.environment, options.proxy, options.policy, options.secrets.redact);
    this.#releaseBrowser = upstream.hold();
    this.documentCommitted.on((frame) => tellOfSecrets(frame, options.secrets));
    const quota = new StorageQuota(settings.limits.maxStorageBytes, () => [...this.tabs].flatMap((tab) => tab.frames.all()));
    if (source.launched) this.documentCommitted.on((frame) => quota.limit(frame));
    this.clipboard = new SessionClipboard(
      options.attach,
      options.secrets.redact,
      () => !!this.environment.permissions?.includes("clipboard-read"),
    );
    const isLocal = isOnThisMachine(source);
    this.downloads = new Downloads({ attach: options.attach, isLocal, maxBytes: settings.limits.maxDownloadBytes }, this);
  }

  root(): Promise<CdpSession> {
    return this.upstream.root();
  }

  beforeStart(targetId: string): Promise<unknown> | undefined {
    return this.startHolds.size > 0 ? Promise.all([...this.startHolds].map((hold) => hold(targetId))) : undefined;
  }

  async reattach(tab: Tab): Promise<void> {
    const root = await this.root();
    if (tab.cdp.ended) await this.upstream.targets.reattach(tab, root, "reattached");
  }

  /** Opens a blank page. Outside a window of its own, full Chromium may never paint a tab that is not in front. */
  async createPage<T>(use: (session: CdpSession, targetId: string) => T): Promise<T> {
    return this.upstream.targets.create(await this.root(), { browserContextId: this.id, newWindow: !this.options.attach }, use);
  }

  async open(): Promise<void> {
    const { upstream, options } = this;
    if (options.attach && upstream.source.launched) {
      throw new TabwireError(
        "UNSUPPORTED",
        "attach needs a browser given with --user-browser or --cdp; this gateway launched its own.",
        {
          hint: "Start the gateway with one of those, or leave attach out.",
        },
      );
    }
    // A browser that loses the gateway lets go of what it holds. With the proxy gone too, none of that can leave.
    if (this.writes || (options.policy.restricts && upstream.source.launched))
      await this.#proxy.enforce(this.settings, this.writes?.sockets);
    const root = await upstream.root();
    // The call was checked against what another engine can do.
    if (!upstream.engine !== !this.engine)
      throw new TabwireError("BROWSER_LOST", `The browser has turned out to be ${upstream.product}.`, {
        hint: "Open the session again.",
      });
    await this.restore(root);
    if (!this.id && [...upstream.contexts].some((other) => !other.id)) {
      throw new TabwireError("UNSUPPORTED", "Another session already has this browser's own tabs and logins.", {
        hint: ["Join that session by its name (see ", { method: "session.list" }, "), or close it."],
      });
    }
    // It was given up on while the browser was slow to answer.
    if (this.#closed) return this.close();
    upstream.contexts.add(this);
    if (options.attach) await upstream.targets.adoptExisting(await this.root(), this);
  }

  /** Makes the context where the browser has none for us: at first, and after a restart. */
  async restore(root: CdpSession): Promise<void> {
    const known =
      this.id || this.options.attach ? await root.send("Target.getBrowserContexts").catch(unlessUnsupported) : undefined;
    this.#defaultId = known?.defaultBrowserContextId;
    this.#otherIds = known?.browserContextIds ?? [];
    if (!this.options.attach && (!this.id || (known && !known.browserContextIds.includes(this.id)))) {
      const proxy = this.#proxy.options;
      this.#wasRecreated = !!this.id;
      const creating = root.send("Target.createBrowserContext", {
        ...proxyTerms(proxy),
        ...(this.writes && { disposeOnDetach: true }),
      });
      this.id = (await (proxy ? creating : creating.catch(unlessUnsupported)))?.browserContextId;
    }
    await this.grantPermissions(root);
    await this.downloads.enable(root);
  }

  /** Sets what fills the context again where the browser has lost it. New tabs wait for that. */
  refillWith(refill: () => Promise<unknown>): void {
    this.#refill = refill;
  }

  async configure(changes: EnvironmentOptions, viewport: Viewport | undefined): Promise<void> {
    if (viewport) {
      this.settings.viewport = viewport;
      for (const tab of this.tabs) tab.viewportFrom = undefined;
    }
    const resizing = viewport
      ? [...this.tabs].flatMap((tab) => resize(tab.cdp, viewport, { isChange: true, ownsWindow: !this.options.attach }))
      : [];
    await Promise.all([this.environment.update(changes), Promise.allSettled(resizing)]);
    if (changes.permissions) await this.grantPermissions(await this.root());
  }

  grantPermissions(root: CdpSession): Promise<void> {
    return grantPermissions(root, this.id, this.environment.permissions, this.clipboard.isShared);
  }

  /** A service worker or a shared worker belongs to no tab. */
  adoptWorker(session: CdpSession): void {
    this.cookieBytes.watch(session);
    this.writes?.announcements.watch(session);
    this.environment.attach(session, "worker", () => session.send("Network.enable", {}).catch(ignore));
    session.send("Runtime.runIfWaitingForDebugger").catch(ignore);
  }

  owns({ browserContextId }: Protocol.Target.TargetInfo): boolean {
    if (this.id) return browserContextId === this.id;
    if (!browserContextId || this.#defaultId) return !browserContextId || browserContextId === this.#defaultId;
    return (
      !this.#otherIds.includes(browserContextId) && ![...this.upstream.contexts].some((other) => other.id === browserContextId)
    );
  }

  /** The tabs that have yet to take their memory. A session that is opening is about to have one. */
  get growingTabs(): number {
    const young = [...this.tabs].filter((tab) => performance.now() - (this.#openedAt.get(tab) ?? 0) < GROWING_MS);
    return Math.max(this.#creating + young.length, this.#hasHadTab ? 0 : 1);
  }

  async newTab(call: Call, by: string): Promise<Tab> {
    const { maxTabs } = this.upstream.settings.limits;
    if (this.#refill) await call.race(this.root().then(() => this.#refilling));
    if (this.tabs.size + this.#creating >= maxTabs) {
      throw new TabwireError("LIMIT_EXCEEDED", `A session may have ${maxTabs} tabs (maxTabs).`, { hint: "Close a tab first." });
    }
    // A session that was let in may always have one.
    const refusal = this.tabs.size + this.#creating > 0 ? this.settings.tabRefusal() : undefined;
    if (refusal) throw refusal;
    this.#creating++;
    const tab = await this.createPage((session, targetId) => this.#add(session, targetId, undefined, by)).finally(
      () => this.#creating--,
    );
    if (this.#closed) {
      tab.markClosed();
      throw new TabwireError("SESSION_NOT_FOUND", "The session has closed.");
    }
    await call.race(tab.ready).catch((error: unknown) => {
      // The caller never learns this tab's id.
      closeTarget(tab.cdp, tab.targetId);
      throw error;
    });
    return tab;
  }

  /** Takes in a page that we did not create: a popup, or one of the user's own tabs. */
  adopt(session: CdpSession, targetId: string, opener: Tab | undefined): void {
    // In the user's own browser it is there already, and is not ours to close.
    const refusal = this.options.attach ? undefined : this.settings.tabRefusal();
    if (refusal)
      this.events.emit({ type: "warning", tab: opener?.id, data: { message: `A popup was closed. ${refusal.message}` } });
    if (!refusal && this.tabs.size < this.upstream.settings.limits.maxTabs)
      this.opened.emit(this.#add(session, targetId, opener));
    else {
      detach(session);
      if (!this.options.attach) closeTarget(session, targetId);
    }
  }

  #add(session: CdpSession, targetId: string, opener?: Tab, by?: string): Tab {
    const tab = new Tab(this, targetId, session, opener?.id);
    this.tabs.add(tab);
    this.#openedAt.set(tab, performance.now());
    this.#hasHadTab = true;
    this.upstream.targets.tabs.set(targetId, tab);
    tab.emit({ type: "tab.opened", by, data: { url: tab.url, opener: opener?.id } });
    opener?.changed.emit();
    return tab;
  }

  remove(tab: Tab): void {
    this.tabs.delete(tab);
    this.upstream.targets.tabs.delete(tab.targetId);
  }

  visited(url: string): void {
    const origin = originOf(url);
    if (!origin) return;
    if (this.origins.size < MAX_ORIGINS) this.origins.add(origin);
    this.originUsed.emit(origin);
  }

  /** Asks the browser, not the pages, so that a page that hangs is still listed. */
  async titles(): Promise<Map<string, string>> {
    // A list is not worth a connection that may be billed.
    if (!this.upstream.connected && this.upstream.source.costly) return new Map();
    const targets = await this.upstream
      .root()
      .then((root) => root.send("Target.getTargets"))
      .catch(ignore);
    // The browser gives an untitled page its address as a title.
    const titleOf = ({ title, url }: Protocol.Target.TargetInfo): string =>
      [url, withoutLogin(url)].some((each) => [each, each.replace(/^\w+:\/\/|\/$/g, "")].includes(title)) ? "" : title;
    return new Map(targets?.targetInfos.map((info) => [info.targetId, titleOf(info)]));
  }

  downloadBegan(event: Protocol.Browser.DownloadWillBeginEvent): void {
    const tab = [...this.tabs].find((each) => each.frames.has(event.frameId));
    const download = tab && this.downloads.begin(tab.id, event);
    // A link that opens a new tab only to download belongs to the tab that was clicked.
    for (const each of this.tabs) if (download && (each === tab || each.id === tab.opener)) each.downloadBegan(download);
  }

  downloadProgressed(event: Protocol.Browser.DownloadProgressEvent): void {
    this.downloads.progress(event);
  }

  restored(): void {
    if (this.#wasRecreated)
      this.#refilling = this.#refill?.().catch((error: unknown) =>
        this.settings.warn("A profile could not be loaded again", error),
      );
    this.#wasRecreated = false;
    this.events.emit({ type: "browser.restored", data: {} });
  }

  lost(): void {
    this.events.emit({ type: "browser.lost", data: {} });
    const error = new CdpError("disconnected", "The connection to the browser dropped.");
    for (const tab of this.tabs) tab.interrupt(error);
    this.downloads.failRunning();
    this.writes?.gate.withdrawAll();
  }

  /** The user's own tabs are detached from; any others are closed. */
  async close(): Promise<void> {
    const { upstream, id } = this;
    this.#closed = true;
    upstream.contexts.delete(this);
    const tabs = [...this.tabs];
    for (const tab of tabs) tab.markClosed();
    const root = upstream.connected ? await upstream.root() : undefined;
    if (this.options.attach) for (const tab of tabs) detach(tab.cdp);
    else if (id) await upstream.dispose(id);
    else await Promise.all(tabs.map(({ targetId }) => root?.send("Target.closeTarget", { targetId }).catch(ignore)));
    this.#releaseBrowser();
    await Promise.all([this.downloads.dispose(), this.#proxy.close()]);
  }
}
