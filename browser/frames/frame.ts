import type { LoadState } from "../../rpc/shapes.js";
import type { CdpSession } from "../cdp/connection.js";
import type { RefMap } from "./refs.js";
import { IsolatedWorld } from "./world.js";

const LOAD_ORDER: LoadState[] = ["commit", "domcontentloaded", "load"];

export type World = IsolatedWorld<Frame>;
/** Only the frame tree changes a frame. Everything else sees it through this type. */
export interface Frame extends Readonly<Pick<FrameState, keyof FrameState>> {}

/** A frame keeps its identity when it navigates or changes process. */
export class FrameState {
  parent: Frame | undefined;
  url = "about:blank";
  /** The document is the browser's error page. */
  failed = false;
  loaderId: string | undefined;
  /** How many documents have been committed in it. */
  documents = 0;
  /** How often its URL has changed, with or without a new document. */
  urlChanges = 0;
  /** How many navigations the page itself has asked for. */
  navigationRequests = 0;
  navigation: "requested" | "started" | undefined;
  loadState: LoadState = "load";
  /** The unique id of the page's own script context. */
  pageContext: string | undefined;
  /** The origin that scripts have in that context. A blank page has its opener's. */
  pageOrigin = "";
  ready: Promise<void> | undefined;
  #world: World | undefined;

  constructor(
    public id: string,
    /** The short id that clients see. */
    readonly name: string,
    public cdp: CdpSession,
    private readonly refs: RefMap<World>,
  ) {}

  get world(): World {
    this.#world ??= new IsolatedWorld<Frame>(this, this.refs);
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
    this.#world?.end();
    this.#world = undefined;
  }
}
