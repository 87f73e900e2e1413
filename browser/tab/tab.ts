import { randomBytes } from "node:crypto";
import type { Protocol } from "devtools-protocol";
import type { Report } from "../../injected/wire.js";
import type { Call } from "../../rpc/call.js";
import type { Policy } from "../../rpc/define.js";
import { quoted, TabwireError } from "../../rpc/errors.js";
import type { EventBody } from "../../rpc/events.js";
import type { Dialog, Dispatch, Effects } from "../../rpc/shapes.js";
import { Signal } from "../../rpc/signal.js";
import type { CdpSession } from "../cdp/connection.js";
import { CdpError, hasFault, ignore } from "../cdp/errors.js";
import type { BrowserContext } from "../context.js";
import { Keyboard } from "../input/devices/keyboard.js";
import { Mouse } from "../input/devices/mouse.js";
import { discard, letGo } from "../targets.js";
import { ConsoleLog } from "./console.js";
import { FrameTree } from "./frames.js";
import { NetworkLog } from "./network.js";
import { RefMap } from "./refs.js";
import { Screencast } from "./screencast.js";
import { setUpPage } from "./setup.js";

const MAX_DOCUMENT_RETRIES = 5;

/** One page of the browser: its state, and the CDP session that it is driven through. */
export class Tab {
  readonly id = `t${randomBytes(6).readUIntBE(0, 6).toString(36).slice(-7)}`;
  /** Fires on any change of state, so that a wait is a condition and not a sequence of events. */
  readonly changed = new Signal();
  readonly reports = new Signal<Report>();
  readonly fileChoosers = new Signal<Protocol.Page.FileChooserOpenedEvent>();
  readonly frames: FrameTree;
  readonly refs: RefMap;
  readonly network: NetworkLog;
  readonly console: ConsoleLog;
  readonly screencast: Screencast = new Screencast(this);
  readonly keyboard: Keyboard = new Keyboard(this);
  readonly mouse: Mouse = new Mouse(this);
  cdp!: CdpSession;
  ready!: Promise<void>;
  dialog: (Dialog & { defaultPrompt?: string; frameId?: string }) | undefined;
  /** A popup or opener whose dialog holds the renderer that this tab runs in too. */
  blockedBy: Tab | undefined;
  lastDownload: Effects["download"];
  /** The latest window that the page asked for. */
  lastWindow: { url: string } | undefined;
  crashed = false;
  closed = false;
  /** How the running call reached the page. */
  dispatch: Dispatch = "live";
  #healed: Dispatch = "live";
  #isSetUp = false;
  #reattaching: Promise<void> | undefined;
  /** Calls that need the page, and whether each can cope with a dialog or a close by itself. */
  readonly #running = new Map<Call, boolean>();

  constructor(
    readonly context: BrowserContext,
    readonly targetId: string,
    session: CdpSession,
    readonly opener: string | undefined,
  ) {
    this.cdp = session;
    this.refs = new RefMap(context);
    this.frames = new FrameTree(this);
    this.network = new NetworkLog(this);
    this.console = new ConsoleLog(this);
    this.bind(session, "live");
  }

  get url(): string {
    return this.frames.main.url;
  }

  emit(event: EventBody): void {
    this.context.events.emit({ ...event, tab: this.id });
  }

  bind(session: CdpSession, how: Dispatch): void {
    this.cdp = session;
    this.#healed = how;
    this.dialog = undefined;
    // The tab may have closed, or only its CDP session; attaching again tells which.
    session.onEnd = () => {
      if (session.ended === "detached" && !this.closed) this.#reattach().catch(ignore);
    };
    this.#isSetUp = false;
    this.ready = setUpPage(this, session).then(() => {
      this.#isSetUp = this.cdp === session;
    });
    if (this.crashed) this.#giveUp();
  }

  /** A CDP session whose set-up went to a dead renderer hears nothing from the next one, so the tab cannot be revived. */
  #giveUp(): void {
    if (this.context.options.attach) letGo(this.cdp);
    else discard(this.cdp, this.targetId);
    this.markClosed();
  }

  #reattach(): Promise<void> {
    const { upstream } = this.context;
    this.#reattaching ??= upstream
      .root()
      .then((root) => (this.cdp.ended ? upstream.targets.reattach(this, root, "reattached") : undefined))
      .finally(() => {
        this.#reattaching = undefined;
      });
    return this.#reattaching;
  }

  /** What keeps the page from answering, if anything does. */
  obstruction(policy: Partial<Policy> = {}): TabwireError | undefined {
    if (this.closed) return new TabwireError("TAB_NOT_FOUND", `The tab ${quoted(this.id)} has closed.`);
    if (this.crashed && !policy.revives) return new TabwireError("TAB_CRASHED", "The tab's renderer crashed.");
    const asking = this.dialog ? this : this.blockedBy;
    if (!asking?.dialog || asking.closed) return undefined;
    const { type, message } = asking.dialog;
    const where = asking === this ? "" : ` in the tab ${asking.id}, which shares this tab's process`;
    return new TabwireError("DIALOG_OPEN", `A dialog is open${where} (${type}): ${quoted(message)}`, {
      diagnostics: { dialog: { type, message }, tab: asking.id },
    });
  }

  /** Runs work on the live page, healing the way there. It runs again only while nothing of it can have arrived. */
  async perform<T>(call: Call, policy: Policy, work: () => Promise<T>): Promise<T> {
    let healings = 0;
    let documents = 0;
    for (;;) {
      try {
        if (this.cdp.ended && !this.closed) await call.race(this.#reattach());
        const obstruction = policy.pageless && !this.closed ? undefined : this.obstruction(policy);
        if (obstruction) throw obstruction;
        this.#running.set(call, !!policy.pageless);
        if (this.#healed !== "live" || healings === 0) this.dispatch = this.#healed;
        this.#healed = "live";
        if (!this.#isSetUp && !policy.pageless && !policy.revives) await this.#setUp(call);
        return await work();
      } catch (error) {
        if (hasFault(error, "stale-session")) this.cdp.end("detached");
        const sessionEnded = hasFault(error, "stale-session", "detached");
        if (sessionEnded && this.cdp.ended) await call.race(this.#reattach());
        if (this.closed && error instanceof CdpError) throw this.obstruction();
        const documentWent = hasFault(error, "context-gone", "detached");
        const mayRetry = (sessionEnded && healings++ === 0) || (documentWent && documents++ < MAX_DOCUMENT_RETRIES);
        if (!mayRetry || call.progress.inputSent !== "no") throw error;
        if (documents > 1) await call.sleep(20 * documents);
      } finally {
        this.#running.delete(call);
      }
    }
  }

  async #setUp(call: Call): Promise<void> {
    const { waitingFor } = call.progress;
    call.progress.waitingFor = "the page, which may be busy or showing a dialog from before the gateway attached";
    await call.race(this.ready);
    call.progress.waitingFor = waitingFor;
  }

  /** An action reports a dialog or a close as its effect, where any other call fails. */
  expectInterruption(call: Call): void {
    if (this.#running.has(call)) this.#running.set(call, true);
  }

  interrupt(error: TabwireError | undefined = this.obstruction()): void {
    const isEffect = error?.kind === "DIALOG_OPEN" || error?.kind === "TAB_NOT_FOUND";
    for (const [call, copes] of this.#running) if (error && !(copes && isEffect)) call.abort(error);
    this.changed.emit();
  }

  markCrashed(): void {
    if (this.crashed || this.closed) return;
    this.crashed = true;
    this.dialog = undefined;
    this.frames.main.leaveDocument();
    this.emit({ type: "tab.crashed", data: {} });
    this.interrupt();
    this.cdp.failPending(new CdpError("refused", "The renderer crashed."));
    if (!this.#isSetUp) this.#giveUp();
  }

  markClosed(): void {
    if (this.closed) return;
    this.closed = true;
    this.context.remove(this);
    this.emit({ type: "tab.closed", data: {} });
    this.interrupt();
  }

  /** Goes through the browser, so it needs no answer from the page and asks for no beforeunload. */
  async close(call: Call): Promise<void> {
    const root = await call.race(this.context.upstream.root());
    call.progress.waitingFor = "the tab to close";
    // A close that meets a navigation's commit can be lost.
    do
      await root
        .send("Target.closeTarget", { targetId: this.targetId })
        .catch((error) => hasFault(error, "refused") && this.markClosed());
    while (!(await this.changed.until(call, () => this.closed, 1000)));
  }
}
