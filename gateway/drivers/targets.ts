// The targets that a driver can see: its session's tabs, and their frames and workers. The browser's own auto-attach is never
// used at its level, since it would attach the driver to every session's pages, and pause them.
import type { Protocol } from "devtools-protocol";
import { detach } from "../../browser/cdp/attachment.js";
import type { CdpSession } from "../../browser/cdp/connection.js";
import { ignore } from "../../browser/cdp/errors.js";
import type { BrowserContext } from "../../browser/context.js";
import type { Tab } from "../../browser/tab/tab.js";
import { ContextAlias } from "./alias.js";
import type { Channel, Channels, TargetFilter, TargetInfo } from "./channels.js";
import { noTarget } from "./message.js";

/** A driver that is slow, or stopped at a breakpoint, must not keep the session's new pages and frames from running. */
const SET_UP_MS = 2000;

export const DEFAULT_FILTER: TargetFilter = [{ type: "browser", exclude: true }, { type: "tab", exclude: true }, {}];

export function admits(filter: TargetFilter, type: string): boolean {
  const entry = filter.find((each) => (each.type ?? type) === type);
  return !!entry && !entry.exclude;
}

/** There are no targets of the type "tab" here. A driver that would reach pages through them is given the pages. */
const attachesTo = (filter: TargetFilter, { type }: TargetInfo): boolean =>
  type === "page"
    ? admits(filter, type) || admits(filter, "tab")
    : /^(service|shared)_worker$/.test(type) && admits(filter, type);

export class VisibleTargets {
  readonly alias = new ContextAlias();
  /** The targets of the session's browser context. Among them are pages that the gateway opens for its own ends. */
  readonly #known = new Map<string, TargetInfo>();
  readonly #shown = new Set<string>();
  /** New pages that wait for the driver, each with the function that lets it run. */
  readonly #held = new Map<string, () => void>();
  readonly #attaching = new Map<string, Promise<unknown>>();

  /** `browser` is a CDP session on the browser that is this driver's alone. All its others are children of that. */
  constructor(
    private readonly context: BrowserContext,
    private readonly browser: CdpSession,
    private readonly channels: Channels,
    private readonly emit: (on: Channel, method: string, params: unknown) => void,
  ) {}

  async watch(): Promise<void> {
    const { browser } = this;
    browser.on("Target.targetCreated", ({ targetInfo }) => this.#learn(targetInfo));
    browser.on("Target.targetInfoChanged", ({ targetInfo }) => this.#learn(targetInfo));
    browser.on("Target.targetCrashed", (event) => this.#tell(event.targetId, "Target.targetCrashed", event));
    browser.on("Target.targetDestroyed", ({ targetId }) => this.withdraw(targetId));
    await browser.send("Target.setDiscoverTargets", { discover: true });
  }

  get #browserInfo(): TargetInfo {
    return { targetId: this.channels.root.targetId, type: "browser", title: "", url: "", attached: true, canAccessOpener: false };
  }

  tabOf({ targetId, parentFrameId = targetId }: TargetInfo): Tab | undefined {
    return [...this.context.tabs].find(({ frames }) => frames.has(targetId) || frames.has(parentFrameId));
  }

  #isVisible(info: TargetInfo): boolean {
    if (!this.context.owns(info)) return false;
    if (info.type === "page") return [...this.context.tabs].some(({ targetId }) => targetId === info.targetId);
    return /^(iframe|(service_|shared_)?worker)$/.test(info.type) && !info.url.startsWith("chrome-extension:");
  }

  #learn(info: TargetInfo): void {
    if (!this.context.owns(info)) return;
    this.#known.set(info.targetId, info);
    if (this.#shown.has(info.targetId)) this.#tell(info.targetId, "Target.targetInfoChanged", { targetInfo: info });
    else this.consider(info.targetId);
  }

  #tell(targetId: string, method: string, params: unknown): void {
    const type = this.#shown.has(targetId) && this.#known.get(targetId)?.type;
    for (const channel of type ? this.channels.all : [])
      if (type && channel.discovers && admits(channel.discovers, type)) this.emit(channel, method, params);
  }

  /** A page shows once the browser has announced it and the session has made a tab of it, in either order. */
  consider(targetId: string): void {
    const info = this.#known.get(targetId);
    if (!info || this.#shown.has(targetId) || !this.#isVisible(info)) return;
    this.#shown.add(targetId);
    if (info.type === "page") this.alias.noteNewPage(info);
    this.#tell(targetId, "Target.targetCreated", { targetInfo: info });
    const attaching = Promise.all(this.channels.all.map((channel) => this.#autoAttachTo(channel, info)));
    this.#attaching.set(targetId, attaching);
  }

  withdraw(targetId: string): void {
    for (const channel of this.channels.all) if (channel.targetId === targetId) this.channels.close(channel);
    this.#tell(targetId, "Target.targetDestroyed", { targetId });
    this.#held.get(targetId)?.();
    for (const each of [this.#known, this.#shown, this.#attaching]) each.delete(targetId);
    this.alias.forget(targetId);
  }

  /** Its pages stay open for the session's other clients. To the driver they close, and come again in the default context. */
  disposeAlias(): void {
    const pages = this.alias.dispose().flatMap((targetId) => this.#known.get(targetId) ?? []);
    for (const { targetId } of pages) this.withdraw(targetId);
    for (const info of pages) this.#learn(info);
  }

  /** Throws for a target that is not the session's. */
  named(targetId: unknown): TargetInfo {
    if (targetId === this.channels.root.targetId) return this.#browserInfo;
    const info = this.#shown.has(String(targetId)) && this.#known.get(String(targetId));
    if (!info) throw noTarget();
    return info;
  }

  /** Asks the browser, since no event tells of a new title. */
  async list(filter: TargetFilter): Promise<TargetInfo[]> {
    const { targetInfos } = await this.browser.send("Target.getTargets");
    const own = targetInfos.filter(({ targetId }) => this.#shown.has(targetId));
    return [...this.#inOrder(own), this.#browserInfo].filter(({ type }) => admits(filter, type));
  }

  /** A driver's first page is the session's first tab. */
  #inOrder(infos: TargetInfo[]): TargetInfo[] {
    const ids = [...this.context.tabs].map(({ targetId }) => targetId);
    const place = ({ targetId }: TargetInfo): number => (ids.includes(targetId) ? ids.indexOf(targetId) : ids.length);
    return infos.toSorted((a, b) => place(a) - place(b));
  }

  get #all(): TargetInfo[] {
    return this.#inOrder([...this.#shown].map((targetId) => this.named(targetId)));
  }

  discover(channel: Channel, filter: TargetFilter | undefined): void {
    const isNew = !channel.discovers;
    channel.discovers = filter;
    for (const targetInfo of isNew && filter ? [this.#browserInfo, ...this.#all] : [])
      if (filter && admits(filter, targetInfo.type)) this.emit(channel, "Target.targetCreated", { targetInfo });
  }

  async autoAttach(channel: Channel, terms: Channel["autoAttaches"]): Promise<void> {
    const isNew = !channel.autoAttaches;
    channel.autoAttaches = terms;
    if (isNew) await Promise.all(this.#all.map((info) => this.#autoAttachTo(channel, info)));
  }

  async #autoAttachTo(channel: Channel, info: TargetInfo): Promise<void> {
    const { autoAttaches } = channel;
    if (!autoAttaches || !attachesTo(autoAttaches.filter, info)) return;
    await this.attach(channel, info, autoAttaches.waits ? this.#held.get(info.targetId) : undefined).catch(ignore);
  }

  /** Resolves once the driver has been told of a new tab, which it expects before the tab's id. */
  async announced({ targetId }: Tab): Promise<void> {
    await this.#attaching.get(targetId);
  }

  async attach(parent: Channel, info: TargetInfo, resume?: () => void): Promise<Channel> {
    this.channels.requireRoom();
    if (info.type === "browser") return this.channels.open(parent, info);
    const { browser } = this;
    const { targetId } = info;
    return new Promise((resolve, reject) => {
      const attached = (result: unknown): void => {
        const cdp = browser.connection.session((result as Protocol.Target.AttachToTargetResponse).sessionId, browser);
        resolve(this.channels.open(parent, this.#known.get(targetId) ?? info, cdp, this.tabOf(info), resume));
      };
      browser.relay("Target.attachToTarget", { targetId, flatten: true }, attached, reject);
    });
  }

  /** A new page runs once the driver has put its scripts and routes there. */
  hold = async (targetId: string): Promise<void> => {
    if (!this.channels.all.some(({ autoAttaches }) => autoAttaches?.waits)) return;
    await new Promise<void>((run) => this.#held.set(targetId, resumer(run)));
    this.#held.delete(targetId);
  };

  /** For a frame or a worker that a page's own auto-attach has brought. */
  adopt(parent: Channel, { sessionId, targetInfo, waitingForDebugger }: Protocol.Target.AttachedToTargetEvent): void {
    const cdp = this.browser.connection.session(sessionId, parent.cdp);
    const run = (): unknown => cdp.send("Runtime.runIfWaitingForDebugger").catch(ignore);
    if (!this.#isVisible(targetInfo)) detach(cdp);
    else this.channels.open(parent, targetInfo, cdp, parent.tab, waitingForDebugger ? resumer(run) : undefined);
  }
}

/** Returns a function that calls `run` once. It calls itself when the driver's time is up. */
function resumer(run: () => unknown): () => void {
  let hasRun = false;
  const resume = (): void => {
    clearTimeout(timer);
    if (!hasRun) run();
    hasRun = true;
  };
  const timer = setTimeout(resume, SET_UP_MS);
  return resume;
}
