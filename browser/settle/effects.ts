import type { Call } from "../../rpc/call.js";
import type { Download, Effects, LoadState } from "../../rpc/shapes.js";
import { ignore } from "../cdp/errors.js";
import type { Frame } from "../frames/frame.js";
import type { Tab } from "../tab/tab.js";
import { popupLoaded } from "../tab/wait.js";

/** Caps on waiting for something that the page has asked for, and the browser may yet refuse. */
const START_MS = 1000;
const SIDE_LOAD_MS = 3000;
const STOPPED_MS = 150;
const CHILD_FRAME_MS = 200;

/** Follows what the page does from just before an action's input. */
export class EffectsWatch {
  #popup: Tab | undefined;
  #downloadRequests = 0;
  readonly #downloads = new Set<Download>();
  #asked: Promise<boolean> | undefined;
  readonly #before: Map<Frame, { requests: number; documents: number }>;
  readonly #urlChanges: number;
  readonly #window: unknown;
  readonly #stops: (() => void)[];
  readonly #alreadyNavigating: boolean;

  /** With `continuing`, a navigation that was already under way counts, as after a beforeunload dialog. */
  constructor(
    private readonly tab: Tab,
    continuing: boolean,
  ) {
    this.#before = new Map(
      tab.frames.all().map((frame) => [frame, { requests: frame.navigationRequests, documents: frame.documents }]),
    );
    this.#alreadyNavigating = !continuing && !!tab.frames.main.navigation;
    this.#urlChanges = tab.frames.main.urlChanges;
    this.#window = tab.state.lastWindow;
    const earlierDownload = tab.state.lastDownload;
    this.#stops = [
      tab.owner.opened.on((popup) => {
        // A link opened with a modifier key has no opener.
        if (popup.opener === tab.id || (!popup.opener && tab.state.lastWindow !== this.#window)) this.#popup ??= popup;
        tab.changed.emit();
      }),
      tab.reports.on((report) => {
        if (report === "download") this.#downloadRequests++;
      }),
      tab.changed.on(() => {
        const { lastDownload } = tab.state;
        if (lastDownload && lastDownload !== earlierDownload) this.#downloads.add(lastDownload);
      }),
    ];
  }

  stop(): void {
    for (const stop of this.#stops) stop();
  }

  get newDocument(): boolean {
    return this.#committed(this.tab.frames.main);
  }

  #committed(frame: Frame): boolean {
    return frame.documents > (this.#before.get(frame)?.documents ?? 0);
  }

  #navigating(): Frame[] {
    const began = (frame: Frame, requests: number): boolean =>
      frame.navigationRequests > requests ||
      (!frame.parent && !this.#alreadyNavigating && (!!frame.navigation || this.#committed(frame)));
    return [...this.#before].filter(([frame, { requests }]) => began(frame, requests)).map(([frame]) => frame);
  }

  async #askIfClosing(): Promise<boolean> {
    const { cdp } = this.tab;
    const answer = await cdp.send("Runtime.evaluate", { expression: "window.closed" }).catch(ignore);
    return answer ? answer.result.value === true : cdp.ended === "detached";
  }

  /** Starts the round trip, for a caller who knows that the page is already handling the last of the input. */
  askEarly(isClosing: Promise<boolean> = this.#askIfClosing()): void {
    this.#asked = isClosing;
  }

  moreInput(): void {
    this.#asked = undefined;
  }

  /**
   * The event that says a navigation began can arrive after the input's ack, but not after the answer to one more command.
   * Chromium holds that command back while a navigation is pending, so the event itself also ends the wait.
   */
  async roundTrip(call: Call, frame: Frame | undefined): Promise<void> {
    const { tab } = this;
    call.progress.waitingFor = "the page to handle the input";
    let closing: boolean | undefined;
    const others = frame ? [frame.cdp] : tab.frames.size > 1 ? tab.frames.sessions : [];
    const inFrames = others
      .filter((cdp) => cdp !== tab.cdp)
      .map((cdp) => cdp.send("Runtime.evaluate", { expression: "0" }).catch(ignore));
    if (inFrames.length > 0) await call.within(CHILD_FRAME_MS, Promise.all(inFrames));
    const inDialect = tab.cdp.connection.dialect?.afterInput(tab.cdp).then(() => false);
    (inDialect ?? this.#asked ?? this.#askIfClosing()).then((answer) => {
      closing = answer;
      tab.changed.emit();
    });
    await tab.changed.until(call, () => closing !== undefined || this.#navigating().includes(tab.frames.main));
    if (closing) await tab.changed.until(call, () => tab.closed, START_MS);
  }

  /** Waits until what the input began has got as far as `waitUntil`. */
  async finished(call: Call, waitUntil: LoadState, frame?: Frame): Promise<void> {
    const { tab } = this;
    const downloaded = (): boolean => this.#downloads.size > 0;
    for (const each of this.#navigating()) {
      call.progress.waitingFor = `the navigation that the input began to reach "${waitUntil}"`;
      const isOver = (): boolean => !tab.frames.has(each.id) || downloaded();
      if (!(await tab.changed.until(call, () => isOver() || each.navigation !== "requested", START_MS)))
        tab.frames.abandonNavigation(each);
      const arrived = (): boolean => isOver() || (!each.navigation && (!this.#committed(each) || each.hasReached(waitUntil)));
      // Another frame than the one acted in may be an advertisement that never loads.
      const capMs = each.parent && each !== frame ? Math.min(SIDE_LOAD_MS, call.remainingMs / 2) : undefined;
      if (!(await tab.changed.until(call, arrived, capMs))) continue;
      // A navigation that stops with no page may have become a download.
      if (tab.frames.main.urlChanges === this.#urlChanges)
        await tab.changed.until(call, () => isOver() || this.#committed(each), STOPPED_MS);
      await tab.changed.until(call, arrived, capMs);
    }
    if (this.#downloadRequests > 0) await tab.changed.until(call, () => downloaded() || this.newDocument, SIDE_LOAD_MS);
    if (downloaded()) await tab.changed.until(call, () => this.#downloads.size >= this.#downloadRequests, START_MS);
    if (tab.state.lastWindow !== this.#window) await tab.changed.until(call, () => this.#popup ?? downloaded(), START_MS);
    if (this.#popup) await popupLoaded(tab, this.#popup, call);
  }

  effects(): Effects {
    const { tab } = this;
    const { main } = tab.frames;
    const effects: Effects = {};
    if (main.urlChanges > this.#urlChanges) {
      effects.navigated = {
        url: main.url,
        error: main.failed ? (tab.network.lastDocument?.error ?? "the page did not load") : undefined,
      };
    }
    if (tab.dialog) effects.dialog = tab.dialog;
    if (this.#popup) effects.popup = { tab: this.#popup.id };
    if (this.#downloads.size > 0) Object.assign(effects, { download: tab.state.lastDownload, downloads: [...this.#downloads] });
    if (tab.closed) effects.closed = true;
    return effects;
  }
}
