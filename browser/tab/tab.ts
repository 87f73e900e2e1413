import { randomBytes } from "node:crypto";
import type { Protocol } from "devtools-protocol";
import type { Lacked, Report } from "../../injected/wire.js";
import type { Call } from "../../rpc/call.js";
import type { Policy } from "../../rpc/define.js";
import { quoted, TabwireError } from "../../rpc/errors.js";
import type { EventBody } from "../../rpc/events.js";
import type { Dialog, Dispatch, Effects } from "../../rpc/shapes.js";
import { Signal } from "../../rpc/signal.js";
import { closeTarget, detach } from "../cdp/attachment.js";
import type { CdpSession } from "../cdp/connection.js";
import { CdpError, hasFault, ignore } from "../cdp/errors.js";
import { probe } from "../cdp/probe.js";
import type { Environment } from "../environment.js";
import type { Frame, World } from "../frames/frame.js";
import { type RefCounter, RefMap } from "../frames/refs.js";
import { FrameTree } from "../frames/tree.js";
import type { SessionClipboard } from "../input/devices/clipboard.js";
import { Keyboard } from "../input/devices/keyboard.js";
import { Mouse } from "../input/devices/mouse.js";
import { Challenges } from "../network/challenges.js";
import { NetworkLog } from "../network/log.js";
import type { TabSettings } from "../settings.js";
import { Traffic } from "../settle/traffic.js";
import type { CookieBytes } from "../storage/cookie-bytes.js";
import type { SessionStorage } from "../storage/session-storage.js";
import type { Writes } from "../writes/writes.js";
import { Cleanup } from "./cleanup.js";
import { ConsoleLog } from "./console.js";
import { Dialogs } from "./dialogs.js";
import { Discard, makeUsable, reloadedError, wake } from "./discard.js";
import { forbiddenPageIn, isForbidden, leave } from "./forbidden.js";
import { Screencast } from "./screencast.js";
import { emulate, setUpSession } from "./setup.js";

const MAX_DOCUMENT_RETRIES = 5;
const BLOCKED_AFTER_MS = 500;
const SET_UP_MS = 3000;
const UNANSWERING = {
  message: "The page has not answered since the gateway attached. It is busy, or shows a dialog from before then.",
  hint: "Such a dialog cannot be answered from here. Ask the user to close it, or use another tab.",
};
const PENDING_NAVIGATION = {
  message: "The tab is navigating, and the browser holds back calls to the page until the server answers.",
  hint: [
    "Wait for it with ",
    { method: "page.wait" },
    ", or give it up with ",
    { method: "page.reload" },
    " or ",
    { method: "page.navigate" },
    ".",
  ],
};

/** What a tab needs of its browser context. */
export interface TabOwner {
  readonly settings: TabSettings;
  readonly tabs: ReadonlySet<Tab>;
  readonly opened: Signal<Tab>;
  readonly events: Signal<EventBody>;
  readonly documentCommitted: Signal<Frame>;
  readonly refCounter: RefCounter;
  readonly clipboard: SessionClipboard;
  readonly environment: Environment;
  readonly cookieBytes: CookieBytes;
  readonly sessionStorage: SessionStorage;
  readonly writes: Writes | undefined;
  /** What a new page waits for before it runs, if anything. */
  beforeStart(targetId: string): Promise<unknown> | undefined;
  root(): Promise<CdpSession>;
  reattach(tab: Tab): Promise<void>;
  visited(url: string): void;
  remove(tab: Tab): void;
}

interface TabState {
  crashed: boolean;
  closed: boolean;
  lastDownload?: Effects["download"];
  /** The latest window that the page asked for. */
  lastWindow?: { url: string };
  /** How the running call reached the page. */
  dispatch: Dispatch;
}

/** One page of the browser: its state, and the CDP session that it is driven through. */
export class Tab {
  readonly id = `t${randomBytes(6).readUIntBE(0, 6).toString(36).slice(-7)}`;
  /** Fires on any change of state, so that a wait is a condition and not a sequence of events. */
  readonly changed = new Signal();
  readonly reports = new Signal<Report>();
  readonly fileChoosers = new Signal<Protocol.Page.FileChooserOpenedEvent>();
  readonly settings: TabSettings;
  readonly frames: FrameTree;
  readonly refs: RefMap<World>;
  readonly network: NetworkLog;
  readonly traffic: Traffic;
  readonly console: ConsoleLog;
  readonly screencast = new Screencast((event) => this.emit(event));
  readonly challenges = new Challenges();
  readonly keyboard: Keyboard = new Keyboard(
    () => this.cdp,
    () => this.settings.isMac(),
  );
  readonly mouse: Mouse = new Mouse({
    session: () => this.cdp,
    sessions: () => this.frames.sessions,
    modifiers: () => this.keyboard.modifiers,
  });
  readonly cleanup = new Cleanup();
  readonly discard: Discard = new Discard(() => this.frames.main.leaveDocument());
  readonly dialogs = new Dialogs({
    opened: (dialog) => this.#dialogOpened(dialog),
    closed: (dialog, accepted) => {
      if (dialog?.type === "beforeunload" && !accepted) this.frames.abandonNavigations();
      this.changed.emit();
    },
  });
  /** Another driver's CDP session, while the viewport in force is the one that it set. */
  viewportFrom: CdpSession | undefined;
  readonly #state: TabState = { crashed: false, closed: false, dispatch: "live" };
  readonly state: Readonly<TabState> = this.#state;
  #ready: Promise<void> = Promise.resolve();
  #isSetUp = false;
  /** How the session was last got back, until a call has reported it. */
  #recovery: Dispatch = "live";
  #reattaching: Promise<void> | undefined;
  /** A popup or opener whose dialog holds the renderer that this tab runs in too. */
  #blockedBy: Tab | undefined;
  /** The last thing that the page asked for and its engine left undone. An action that led to one is no success. */
  #lacked: Lacked | undefined;
  /** Calls that need the page, and whether each can cope with a dialog or a close by itself. */
  readonly #running = new Map<Call, boolean>();

  constructor(
    readonly owner: TabOwner,
    readonly targetId: string,
    session: CdpSession,
    readonly opener: string | undefined,
  ) {
    this.settings = owner.settings;
    const { limits, recordNetwork, logBudget, explainFailure, secrets } = owner.settings;
    this.refs = new RefMap(owner.refCounter);
    this.frames = new FrameTree(targetId, session, this.refs, {
      changed: () => this.changed.emit(),
      urlChanged: ({ parent, url }) => parent ?? this.emit({ type: "navigated", data: { url, opener } }),
      visited: (url) => owner.visited(url),
      documentCommitted: (frame) => {
        if (!frame.parent) this.#state.crashed = false;
        // While the page loads, the renderer mostly waits for the network. A user's own tabs are left alone until asked for.
        if (!frame.parent && !this.settings.attach && frame.url !== "about:blank") frame.world.prepare();
        this.network.documentReplaced(frame);
        owner.documentCommitted.emit(frame);
        if (!isForbidden(this.settings.policy, frame)) return;
        this.interrupt();
        // A user's own tab stays where it is, and only cannot be read.
        if (!this.settings.attach) leave(frame);
      },
      removed: ({ id }) => this.dialogs.frameRemoved(id),
      windowRequested: (url) => {
        this.#state.lastWindow = { url };
      },
    });
    const recording = {
      capacity: limits.logBuffer,
      alwaysOn: recordNetwork || !!owner.writes,
      logBudget,
      explainFailure,
      redact: secrets.redact,
    };
    this.network = new NetworkLog(this.frames, recording, this.changed, (data) => this.emit({ type: "network", data }));
    this.console = new ConsoleLog(recording, (data) => this.emit({ type: "console", data }));
    this.traffic = new Traffic(this.network, this.frames, this.changed, (id) => !!owner.writes?.gate.holds(id));
    this.reports.on((report) => {
      if (typeof report === "string" || !("lacked" in report)) return;
      this.#lacked = report.lacked;
      this.emit({ type: "warning", data: { message: report.lacked.message } });
    });
    this.bind(session, "live");
  }

  get cdp(): CdpSession {
    return this.frames.main.cdp;
  }

  get clipboard(): SessionClipboard {
    return this.owner.clipboard;
  }

  get environment(): Environment {
    return this.owner.environment;
  }

  get url(): string {
    return this.discard.url ?? this.frames.main.url;
  }

  get dialog(): Dialog | undefined {
    return this.dialogs.open;
  }

  get closed(): boolean {
    return this.#state.closed;
  }

  get ready(): Promise<void> {
    return this.#ready;
  }

  emit(event: EventBody): void {
    this.owner.events.emit({ ...event, tab: this.id });
  }

  watchWrites(session: CdpSession): void {
    this.owner.writes?.announcements.watch(session, this);
  }

  bind(session: CdpSession, how: Dispatch): void {
    this.#recovery = how;
    // The tab may have closed, or only its CDP session; attaching again tells which.
    session.onEnd = () => {
      if (session.ended === "detached" && !this.closed) this.#reattach().catch(ignore);
    };
    session.on("Inspector.targetCrashed", () => this.discard.explainsCrash() || this.markCrashed());
    session.on("Inspector.targetReloadedAfterCrash", () => {
      this.#state.crashed = false;
    });
    this.dialogs.watch(session);
    this.frames.restart(session);
    this.screencast.watch(session);
    this.challenges.watch(session);
    if (this.settings.attach && !this.#state.crashed) this.discard.watch(session);
    this.#isSetUp = false;
    const more = (): Promise<unknown>[] => [...emulate(session, this.settings), ...this.owner.sessionStorage.watch(session)];
    const held = how === "live" ? this.owner.beforeStart(this.targetId) : undefined;
    this.#ready = setUpSession(this, session, more, held).then(() => {
      this.#isSetUp = this.cdp === session;
    });
    if (this.#state.crashed) this.#giveUp();
  }

  /** A CDP session whose set-up went to a dead renderer hears nothing from the next one, so the tab cannot be revived. */
  #giveUp(): void {
    if (this.settings.attach) detach(this.cdp);
    else closeTarget(this.cdp, this.targetId);
    this.markClosed();
  }

  #reattach(): Promise<void> {
    this.#reattaching ??= this.owner.reattach(this).finally(() => {
      this.#reattaching = undefined;
    });
    return this.#reattaching;
  }

  /** A popup and its opener may share one renderer, which a dialog blocks. CDP does not say which do, so each is probed. */
  #dialogOpened(dialog: Dialog): void {
    this.emit({ type: "dialog", data: dialog });
    this.interrupt();
    for (const other of this.owner.tabs) if (other !== this && (other.opener || this.opener)) other.#probeUnder(this, dialog);
  }

  async #probeUnder(asking: Tab, dialog: Dialog): Promise<void> {
    await probe(this.cdp, BLOCKED_AFTER_MS, () => {
      if (asking.dialog !== dialog) return;
      this.#blockedBy = asking;
      this.interrupt();
    });
    this.#blockedBy = undefined;
  }

  /** What keeps the page from answering, if anything does. */
  obstruction(policy: Partial<Policy> = {}): TabwireError | undefined {
    if (this.closed) return new TabwireError("TAB_NOT_FOUND", `The tab ${quoted(this.id)} has closed.`);
    if (this.#state.crashed && !policy.revives) return new TabwireError("TAB_CRASHED", "The tab's renderer crashed.");
    const forbidden = policy.revives ? undefined : forbiddenPageIn(this.settings.policy, this.frames);
    if (forbidden) return forbidden;
    const asking = this.dialog ? this : this.#blockedBy;
    if (!asking?.dialog || asking.closed) return policy.revives ? undefined : this.owner.writes?.gate.obstruction(this);
    const { dialog } = asking;
    const where = asking === this ? "" : ` in the tab ${asking.id}, which shares this tab's process`;
    return new TabwireError("DIALOG_OPEN", `A dialog is open${where} (${dialog.type}): ${quoted(dialog.message)}`, {
      diagnostics: { dialog, tab: asking.id },
    });
  }

  /** Runs work on the page. Where the CDP session or the document goes, it reattaches and retries, unless input may have been sent. */
  async perform<T>(call: Call, policy: Policy, work: () => Promise<T>): Promise<T> {
    let reattachments = 0;
    let documents = 0;
    call.progress.timeoutCause = () =>
      this.owner.writes?.gate.timeoutCause(this) ??
      (this.frames.main.navigation && !policy.revives ? PENDING_NAVIGATION : undefined);
    for (;;) {
      try {
        if (this.cdp.ended && !this.closed) await call.race(this.#reattach());
        if (this.owner.writes && !policy.pageless && !policy.revives) await this.owner.writes.beforeCall(this, call, policy);
        const obstruction = policy.pageless && !this.closed ? undefined : this.obstruction(policy);
        if (obstruction) throw obstruction;
        this.#running.set(call, !!policy.pageless);
        if (this.#recovery !== "live" || reattachments === 0) this.#state.dispatch = this.#recovery;
        this.#recovery = "live";
        const isDiscarded = this.settings.attach && !policy.pageless && (await this.discard.holds(this.cdp, call));
        if (isDiscarded && !policy.revives) {
          await wake(this, call);
          const refusal = this.obstruction(policy) ?? (policy.changes && reloadedError());
          if (refusal) throw refusal;
        }
        // Navigating under a dialog from before the gateway attached can crash the user's browser.
        const mayReplacePage = policy.revives && (this.#state.crashed || isDiscarded || !this.settings.attach);
        if (!this.#isSetUp && !policy.pageless && !mayReplacePage) await this.#setUp(call, policy);
        if (this.discard.isUnused && !policy.pageless && !policy.revives) await makeUsable(this, call);
        if (this.cleanup.isPending && !policy.pageless && !policy.revives) await this.cleanup.finish(call);
        const lackedBefore = this.#lacked;
        const result = await work();
        const lacked = policy.action && this.#lacked !== lackedBefore ? this.#lacked : undefined;
        if (lacked) throw new TabwireError("UNSUPPORTED", lacked.message, { hint: lacked.hint });
        return result;
      } catch (error) {
        if (hasFault(error, "stale-session")) this.cdp.end("detached");
        const sessionEnded = hasFault(error, "stale-session", "detached");
        if (sessionEnded && this.cdp.ended) await call.race(this.#reattach());
        if (this.closed && error instanceof CdpError) throw this.obstruction();
        const documentWent = hasFault(error, "context-gone", "detached");
        const mayRetry = (sessionEnded && reattachments++ === 0) || (documentWent && documents++ < MAX_DOCUMENT_RETRIES);
        if (!mayRetry || call.progress.inputSent !== "no") throw error;
        if (documents > 1) await call.sleep(20 * documents);
      } finally {
        this.#running.delete(call);
      }
    }
  }

  async #setUp(call: Call, policy: Policy): Promise<void> {
    const { waitingFor } = call.progress;
    call.progress.waitingFor = "the page, which may be busy or showing a dialog from before the gateway attached";
    const isReady = await call.within(
      SET_UP_MS,
      this.ready.then(() => true),
    );
    // Chromium tells a new CDP session nothing of a dialog that is already open, and does not let it answer one.
    if (!isReady && this.settings.attach && !this.frames.main.navigation)
      throw new TabwireError("TIMEOUT", UNANSWERING.message, { hint: UNANSWERING.hint });
    await call.race(this.ready);
    call.progress.waitingFor = waitingFor;
    // Only now is it known which pages a tab that was there before us shows.
    const obstruction = this.obstruction(policy);
    if (obstruction) throw obstruction;
  }

  /** An action reports a dialog or a close as its effect, where any other call fails. */
  expectInterruption(call: Call): void {
    if (this.#running.has(call)) this.#running.set(call, true);
  }

  interrupt(error: TabwireError | undefined = this.obstruction()): void {
    const isEffect = error?.kind === "DIALOG_OPEN" || error?.kind === "TAB_NOT_FOUND";
    for (const [call, copes] of this.#running) {
      const goesOn = error?.kind === "APPROVAL_PENDING" ? copes || call.awaitsApprovals : copes && isEffect;
      if (error && !goesOn) call.abort(error);
    }
    this.changed.emit();
  }

  downloadBegan(download: Effects["download"]): void {
    this.#state.lastDownload = download;
    this.changed.emit();
  }

  markCrashed(): void {
    if (this.#state.crashed || this.closed) return;
    this.#state.crashed = true;
    this.dialogs.forget();
    this.frames.main.leaveDocument();
    this.emit({ type: "tab.crashed", data: {} });
    this.interrupt();
    this.cdp.failPending(new CdpError("refused", "The renderer crashed."));
    if (!this.#isSetUp) this.#giveUp();
  }

  markClosed(): void {
    if (this.closed) return;
    this.#state.closed = true;
    this.owner.remove(this);
    this.network.release();
    this.console.release();
    this.emit({ type: "tab.closed", data: {} });
    this.interrupt();
  }

  /** Goes through the browser, so it needs no answer from the page and asks for no beforeunload. */
  async close(call: Call): Promise<void> {
    const root = await call.race(this.owner.root());
    call.progress.waitingFor = "the tab to close";
    // A close that meets a navigation's commit can be lost.
    do
      await root
        .send("Target.closeTarget", { targetId: this.targetId })
        .catch((error) => hasFault(error, "refused") && this.markClosed());
    while (!(await this.changed.until(call, () => this.closed, 1000)));
  }
}
