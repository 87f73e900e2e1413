import type { Protocol } from "devtools-protocol";
import { quoted, TabwireError, withoutLogin } from "../../rpc/errors.js";
import type { LoadState } from "../../rpc/shapes.js";
import type { CdpSession } from "../cdp/connection.js";
import { ignore } from "../cdp/errors.js";
import { type Frame, FrameState, type World } from "./frame.js";
import type { RefMap } from "./refs.js";

/** What the tree tells its tab. */
export interface FrameListener {
  changed(): void;
  urlChanged(frame: Frame): void;
  visited(url: string): void;
  documentCommitted(frame: Frame): void;
  removed(frame: Frame): void;
  windowRequested(url: string): void;
}

export class FrameTree {
  readonly #main: FrameState;
  #frames = new Map<string, FrameState>();
  /** Frames from before a reattach. Those that turn up again keep their names and refs. */
  #dormant = new Map<string, FrameState>();
  #named = 0;

  constructor(
    targetId: string,
    session: CdpSession,
    private readonly refs: RefMap<World>,
    private readonly listener: FrameListener,
  ) {
    this.#main = new FrameState(targetId, "f0", session, refs);
  }

  get main(): Frame {
    return this.#main;
  }

  /** The CDP session of each process that the tab's frames run in. */
  get sessions(): CdpSession[] {
    return [...new Set(this.all().map((frame) => frame.cdp))];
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
  all(top: Frame = this.#main): Frame[] {
    return [top, ...this.childrenOf(top).flatMap((child) => this.all(child))];
  }

  named(name: string | undefined): Frame {
    const frame = name === undefined ? this.#main : [...this.#frames.values()].find((each) => each.name === name);
    if (frame) return frame;
    throw new TabwireError("NOT_FOUND", `There is no frame ${quoted(name ?? "")}.`, {
      hint: ["List the frames with ", { method: "page.frames" }, "."],
    });
  }

  restart(session: CdpSession): void {
    this.#frames.delete(this.#main.id);
    this.#dormant = this.#frames;
    this.#frames = new Map([[this.#main.id, this.#main]]);
    this.#main.cdp = session;
    this.abandonNavigations();
  }

  abandonNavigations(): void {
    for (const frame of this.#frames.values()) frame.navigation = undefined;
  }

  /** For a navigation that the page asked for and the browser never began. */
  abandonNavigation({ id }: Frame): void {
    const frame = this.#frames.get(id);
    if (frame) frame.navigation = undefined;
  }

  /** Takes in a frame that runs in a process of its own. */
  addRemote(id: string, session: CdpSession, parentId: string | undefined, setUp: () => Promise<void>): void {
    const frame = this.#moveTo(id, session, parentId);
    session.on("Inspector.targetCrashed", () => frame.leaveDocument());
    frame.ready = setUp();
  }

  #moveTo(id: string, session: CdpSession, parentId: string | undefined): FrameState {
    const frame = this.#frames.get(id) ?? this.#dormant.get(id) ?? new FrameState(id, `f${++this.#named}`, session, this.refs);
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
      this.listener.removed(each);
    }
  }

  #place(session: CdpSession, info: Protocol.Page.Frame): FrameState {
    if (session === this.#main.cdp && !info.parentId && info.id !== this.#main.id) {
      // Only in Chromium is the top frame's id that of its target.
      this.#frames.delete(this.#main.id);
      this.#main.id = info.id;
      this.#frames.set(info.id, this.#main);
    }
    const frame = this.#moveTo(info.id, session, info.parentId);
    if (frame.loaderId !== undefined && frame.loaderId !== info.loaderId) frame.leaveDocument();
    frame.loaderId = info.loaderId;
    frame.failed = !!info.unreachableUrl;
    frame.url = withoutLogin(info.unreachableUrl ?? (info.url.length > 1 ? info.url + (info.urlFragment ?? "") : "about:blank"));
    if (!frame.failed) this.listener.visited(frame.url);
    return frame;
  }

  #urlChanged(frame: FrameState): void {
    frame.urlChanges++;
    this.listener.urlChanged(frame);
    this.listener.changed();
  }

  #committed(session: CdpSession, { frame: info, type }: Protocol.Page.FrameNavigatedEvent): void {
    const frame = this.#place(session, info);
    const restored = type === "BackForwardCacheRestore";
    for (const child of this.childrenOf(frame)) if (!restored || !child.isRemote || child.cdp.ended) this.#remove(child);
    frame.leaveDocument();
    frame.documents++;
    frame.navigation = undefined;
    frame.loadState = restored ? "load" : "commit";
    if (frame === this.#main) this.#dormant.clear();
    this.listener.documentCommitted(frame);
    if (restored) this.#sync(session).catch(ignore);
    this.#urlChanged(frame);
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
    const { documents, url, loaderId } = this.#main;
    add((await session.send("Page.getFrameTree")).frameTree);
    // It moved on while we were not attached.
    const movedUnseen = session === this.#main.cdp && loaderId !== undefined && documents === this.#main.documents;
    if (movedUnseen && url !== this.#main.url) this.#urlChanged(this.#main);
  }

  watch(session: CdpSession): Promise<void> {
    const update = (id: string, change: (frame: FrameState) => void): void => {
      const frame = this.#frames.get(id);
      if (frame) change(frame);
      this.listener.changed();
    };
    const reach = (id: string, state: LoadState): void =>
      update(id, (frame) => {
        if (!frame.hasReached(state)) frame.loadState = state;
      });
    let sameDocument = false;
    session.on("Page.frameAttached", ({ frameId, parentFrameId }) => this.#moveTo(frameId, session, parentFrameId));
    session.on("Page.frameDetached", ({ frameId, reason }) =>
      update(frameId, (frame) => {
        if (reason !== "swap") this.#remove(frame);
      }),
    );
    session.on("Page.windowOpen", ({ url }) => this.listener.windowRequested(url));
    session.on("Page.frameNavigated", (event) => this.#committed(session, event));
    session.on("Page.frameRequestedNavigation", ({ frameId, disposition, url }) =>
      update(frameId, (frame) => {
        if (disposition === "newTab" || disposition === "newWindow") this.listener.windowRequested(url);
        if (disposition !== "currentTab" || !/^(https?|file|blob|about|data):/.test(url)) return;
        frame.navigation = "requested";
        frame.navigationRequests++;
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
        if (frame.url === withoutLogin(url)) return;
        frame.url = withoutLogin(url);
        this.#urlChanged(frame);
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
    if (session === this.#main.cdp) {
      session.on("Page.domContentEventFired", () => reach(this.#main.id, "domcontentloaded"));
      session.on("Page.loadEventFired", () => reach(this.#main.id, "load"));
    }
    session.on("Runtime.executionContextCreated", ({ context: { auxData, uniqueId, origin } }) => {
      if (!auxData?.isDefault) return;
      // The answer that lists the frames may have been read, but not yet handled.
      const assign = (): void =>
        update(auxData.frameId, (frame) => Object.assign(frame, { pageContext: uniqueId, pageOrigin: origin }));
      if (this.#frames.has(auxData.frameId)) assign();
      else setImmediate(assign);
    });
    return this.#sync(session);
  }
}
