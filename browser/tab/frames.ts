import type { Protocol } from "devtools-protocol";
import { quoted, TabwireError } from "../../rpc/errors.js";
import type { LoadState } from "../../rpc/shapes.js";
import type { CdpSession } from "../cdp/connection.js";
import { ignore } from "../cdp/errors.js";
import type { Tab } from "./tab.js";
import { World } from "./world.js";

const LOAD_ORDER: LoadState[] = ["commit", "domcontentloaded", "load"];

/** A frame keeps its identity when it navigates or changes process. */
export class Frame {
  parent: Frame | undefined;
  url = "about:blank";
  /** The document is the browser's error page. */
  failed = false;
  loaderId: string | undefined;
  /** Counts cross-document commits, and all changes of URL. */
  documents = 0;
  moves = 0;
  /** Counts the navigations that the page itself asked for. */
  requests = 0;
  navigation: "requested" | "started" | undefined;
  loadState: LoadState = "load";
  pageContext: string | undefined;
  ready: Promise<void> | undefined;
  #world: World | undefined;

  constructor(
    readonly tab: Tab,
    public id: string,
    /** The short id that clients see. */
    readonly name: string,
    public cdp: CdpSession,
  ) {}

  get world(): World {
    this.#world ??= new World(this);
    return this.#world;
  }

  /** It runs in another process than its parent, with a CDP session of its own. */
  get isRemote(): boolean {
    return !!this.parent && this.parent.cdp !== this.cdp;
  }

  hasReached(state: LoadState): boolean {
    return LOAD_ORDER.indexOf(this.loadState) >= LOAD_ORDER.indexOf(state);
  }

  leaveDocument(): void {
    if (this.#world) this.tab.refs.forget(this.#world);
    this.#world?.end();
    this.#world = undefined;
  }
}

export class FrameTree {
  readonly main: Frame;
  #frames = new Map<string, Frame>();
  /** Frames from before a reattach. Those that turn up again keep their names and refs. */
  #dormant = new Map<string, Frame>();
  #named = 0;

  constructor(private readonly tab: Tab) {
    this.main = new Frame(tab, tab.targetId, "f0", tab.cdp);
  }

  get size(): number {
    return this.#frames.size;
  }

  has(id: string): boolean {
    return this.#frames.has(id);
  }

  get(id: string): Frame | undefined {
    return this.#frames.get(id);
  }

  childrenOf(parent: Frame): Frame[] {
    return [...this.#frames.values()].filter((frame) => frame.parent === parent);
  }

  /** Parents first. */
  all(top: Frame = this.main): Frame[] {
    return [top, ...this.childrenOf(top).flatMap((child) => this.all(child))];
  }

  named(name: string | undefined): Frame {
    const frame = name === undefined ? this.main : [...this.#frames.values()].find((each) => each.name === name);
    if (frame) return frame;
    throw new TabwireError("NOT_FOUND", `There is no frame ${quoted(name ?? "")}.`, {
      hint: "List the frames with page.frames.",
    });
  }

  restart(session: CdpSession): void {
    this.#frames.delete(this.main.id);
    this.#dormant = this.#frames;
    this.#frames = new Map([[this.main.id, this.main]]);
    this.main.cdp = session;
    this.abandonNavigations();
  }

  abandonNavigations(): void {
    for (const frame of this.#frames.values()) frame.navigation = undefined;
  }

  moveTo(id: string, session: CdpSession, parentId: string | undefined): Frame {
    const frame = this.#frames.get(id) ?? this.#dormant.get(id) ?? new Frame(this.tab, id, `f${++this.#named}`, session);
    this.#dormant.delete(id);
    this.#frames.set(id, frame);
    frame.cdp = session;
    frame.parent = this.#frames.get(parentId ?? "") ?? frame.parent;
    return frame;
  }

  #remove(frame: Frame): void {
    for (const each of this.all(frame)) {
      each.leaveDocument();
      this.#frames.delete(each.id);
      // Chromium does not say that such a dialog has closed, and answering it would crash the browser.
      if (this.tab.dialog?.frameId === each.id) this.tab.dialog = undefined;
    }
  }

  #place(session: CdpSession, info: Protocol.Page.Frame): Frame {
    if (session === this.tab.cdp && !info.parentId && info.id !== this.main.id) {
      // Only in Chromium is the top frame's id that of its target.
      this.#frames.delete(this.main.id);
      this.main.id = info.id;
      this.#frames.set(info.id, this.main);
    }
    const frame = this.moveTo(info.id, session, info.parentId);
    if (frame.loaderId !== undefined && frame.loaderId !== info.loaderId) frame.leaveDocument();
    frame.loaderId = info.loaderId;
    frame.failed = !!info.unreachableUrl;
    frame.url = info.unreachableUrl ?? (info.url.length > 1 ? info.url + (info.urlFragment ?? "") : "about:blank");
    if (!frame.failed) this.tab.context.visited(frame.url);
    return frame;
  }

  #moved(frame: Frame): void {
    frame.moves++;
    if (frame === this.main) this.tab.emit({ type: "navigated", data: { url: frame.url, opener: this.tab.opener } });
    this.tab.changed.emit();
  }

  #committed(session: CdpSession, { frame: info, type }: Protocol.Page.FrameNavigatedEvent): void {
    const frame = this.#place(session, info);
    const restored = type === "BackForwardCacheRestore";
    for (const child of this.childrenOf(frame)) if (!restored || !child.isRemote || child.cdp.ended) this.#remove(child);
    frame.leaveDocument();
    frame.documents++;
    frame.navigation = undefined;
    frame.loadState = restored ? "load" : "commit";
    if (frame === this.main) {
      this.tab.crashed = false;
      this.#dormant.clear();
    }
    this.tab.network.documentReplaced(frame);
    if (restored) this.#sync(session).catch(ignore);
    this.#moved(frame);
  }

  async #sync(session: CdpSession): Promise<void> {
    const commits = new Map([...this.#frames.values()].map((frame) => [frame, frame.documents]));
    const add = ({ frame: info, childFrames = [] }: Protocol.Page.FrameTree): void => {
      const known = this.#frames.get(info.id);
      // A commit read in the same chunk as this answer is newer than it.
      if (known && known.documents > (commits.get(known) ?? 0) && known.loaderId !== info.loaderId) return;
      this.#place(session, info);
      for (const child of childFrames) add(child);
    };
    const { documents, url, loaderId } = this.main;
    add((await session.send("Page.getFrameTree")).frameTree);
    // It moved on while we were not attached.
    const movedUnseen = session === this.tab.cdp && loaderId !== undefined && documents === this.main.documents;
    if (movedUnseen && url !== this.main.url) this.#moved(this.main);
  }

  watch(session: CdpSession): Promise<void> {
    const update = (id: string, change: (frame: Frame) => void): void => {
      const frame = this.#frames.get(id);
      if (frame) change(frame);
      this.tab.changed.emit();
    };
    const reach = (id: string, state: LoadState): void =>
      update(id, (frame) => {
        if (!frame.hasReached(state)) frame.loadState = state;
      });
    let sameDocument = false;
    session.on("Page.frameAttached", ({ frameId, parentFrameId }) => this.moveTo(frameId, session, parentFrameId));
    session.on("Page.frameDetached", ({ frameId, reason }) =>
      update(frameId, (frame) => {
        if (reason !== "swap") this.#remove(frame);
      }),
    );
    session.on("Page.frameNavigated", (event) => this.#committed(session, event));
    session.on("Page.frameRequestedNavigation", ({ frameId, disposition, url }) =>
      update(frameId, (frame) => {
        if (disposition === "newTab" || disposition === "newWindow") this.tab.lastWindow = { url };
        if (disposition !== "currentTab" || !/^(https?|file|blob|about|data):/.test(url)) return;
        frame.navigation = "requested";
        frame.requests++;
      }),
    );
    session.on("Page.frameStartedNavigating", ({ frameId, navigationType }) =>
      update(frameId, (frame) => {
        sameDocument = /samedocument/i.test(navigationType);
        frame.navigation = "started";
      }),
    );
    session.on("Page.navigatedWithinDocument", ({ frameId, url }) =>
      update(frameId, (frame) => {
        if (frame.navigation === "requested" || sameDocument) frame.navigation = undefined;
        if (frame.url === url) return;
        frame.url = url;
        this.#moved(frame);
      }),
    );
    session.on("Page.frameStoppedLoading", ({ frameId }) =>
      update(frameId, (frame) => {
        if (frame.navigation === "started") frame.navigation = undefined;
        frame.loadState = "load";
      }),
    );
    session.on("Page.lifecycleEvent", ({ frameId, name, loaderId }) => {
      if (loaderId !== this.#frames.get(frameId)?.loaderId) return;
      if (name === "DOMContentLoaded" || name === "load") reach(frameId, name === "load" ? name : "domcontentloaded");
    });
    if (session === this.tab.cdp) {
      session.on("Page.domContentEventFired", () => reach(this.main.id, "domcontentloaded"));
      session.on("Page.loadEventFired", () => reach(this.main.id, "load"));
    }
    session.on("Runtime.executionContextCreated", ({ context: { auxData, uniqueId } }) => {
      if (!auxData?.isDefault) return;
      // The answer that lists the frames may have been read, but not yet handled.
      const assign = (): void => update(auxData.frameId, (frame) => Object.assign(frame, { pageContext: uniqueId }));
      if (this.#frames.has(auxData.frameId)) assign();
      else setImmediate(assign);
    });
    return this.#sync(session);
  }
}
