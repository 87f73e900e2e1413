import { withDeadline } from "../rpc/call.js";
import { messageOf } from "../rpc/errors.js";
import { CdpConnection, type CdpSession } from "./cdp/connection.js";
import { CdpError, ignore } from "./cdp/errors.js";
import type { BrowserSource } from "./cdp/source.js";
import { HttpRefusal } from "./cdp/transport.js";
import type { Engine } from "./engines/engine.js";
import { meetLightpanda } from "./engines/lightpanda.js";
import type { BrowserSettings } from "./settings.js";
import { type TargetOwner, Targets } from "./targets.js";

/** A browser context, as far as the connection goes. */
export interface UpstreamContext extends TargetOwner {
  restore(root: CdpSession): Promise<void>;
  lost(): void;
  restored(): void;
}

const START_TIMEOUT_MS = 30_000;
const RECONNECT_TIMEOUT_MS = 10_000;
const FIRST_RETRY_MS = 50;
const LONGEST_RETRY_MS = 5000;
/** For how long after a call a costly browser counts as in use, and after a failed connection as down. */
const RECENT_MS = 30_000;
const OLDEST_CHROMIUM = 140;

/** One browser, and the one connection to it that all sessions share. It reconnects by itself. */
export class Upstream {
  readonly contexts = new Set<UpstreamContext>();
  readonly targets: Targets = new Targets(this.contexts);
  product: string | undefined;
  /** Undefined for Chromium, and until the browser has first answered. */
  engine: Engine | undefined;
  isMac = false;
  /** Pauses requests on the browser's own session. A session that has the browser to itself puts its own here. */
  enforcer: { enforce(browser: CdpSession): Promise<void> };
  #usedAt = 0;
  #failedAt = 0;
  #connection: CdpConnection | undefined;
  #connecting: Promise<CdpSession> | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #retryMs = FIRST_RETRY_MS;
  #closed = false;
  #holders = 0;
  #idleTimer: ReturnType<typeof setTimeout> | undefined;
  #ending: Promise<unknown> | undefined;
  /** Contexts that were closed while the browser was out of reach. */
  readonly #abandoned = new Set<string>();

  constructor(
    readonly source: BrowserSource,
    readonly settings: BrowserSettings,
    /** It is started when a session needs it, and ended once it has had none for `browserIdleMs`. */
    private readonly onDemand = false,
  ) {
    this.enforcer = settings.policy;
  }

  get connected(): boolean {
    return this.#connection !== undefined;
  }

  /** Connected, or let go only because nobody needs it. */
  get available(): boolean {
    return this.connected || ((!!this.source.costly || this.onDemand) && Date.now() - this.#failedAt > RECENT_MS);
  }

  /** Keeps the browser running until the returned function is called. */
  hold(): () => void {
    let isHeld = true;
    this.#holders++;
    clearTimeout(this.#idleTimer);
    return () => {
      if (isHeld) this.#holders--;
      isHeld = false;
      this.#endWhenIdle();
    };
  }

  #endWhenIdle(): void {
    clearTimeout(this.#idleTimer);
    if (!this.onDemand || this.#holders > 0 || this.#closed) return;
    this.#idleTimer = setTimeout(() => {
      const connection = this.#connection;
      this.#connection = undefined;
      this.#ending = Promise.allSettled([this.#ending, connection?.transport.close()]);
    }, this.settings.limits.browserIdleMs);
  }

  markUsed(): void {
    this.#usedAt = Date.now();
  }

  get pid(): number | undefined {
    return this.#connection?.transport.pid;
  }

  /** The browser's own CDP session, connecting first if need be. */
  async root(): Promise<CdpSession> {
    if (this.#connection) return this.#connection.root;
    this.#connecting ??= this.#connect().finally(() => {
      this.#connecting = undefined;
    });
    return this.#connecting;
  }

  async #connect(): Promise<CdpSession> {
    clearTimeout(this.#timer);
    let connection: CdpConnection | undefined;
    try {
      if (this.#closed) throw new Error("The gateway is shutting down.");
      connection = new CdpConnection(await this.source.open(this.settings.warn), (error) =>
        this.settings.warn("A CDP message could not be handled", error),
      );
      const { root } = connection;
      await withDeadline(this.source.launched ? START_TIMEOUT_MS : RECONNECT_TIMEOUT_MS, () => this.#setUp(root));
      if (root.ended) throw new Error("The browser closed the connection.");
    } catch (error) {
      await connection?.transport.close();
      this.#failedAt = Date.now();
      this.#retryLater();
      const stderrTail = connection?.transport.stderrTail?.();
      const message =
        stderrTail === undefined ? messageOf(error) : `The browser did not start. ${stderrTail || messageOf(error)}`;
      const advice = (error as Error).cause instanceof HttpRefusal && this.engine?.whenBusy;
      throw new CdpError("disconnected", advice ? `${message} ${advice}` : message, false);
    }
    this.#adopt(connection);
    return connection.root;
  }

  async #setUp(root: CdpSession): Promise<void> {
    const [chromium, engine] = await Promise.all([
      root.send("Browser.getVersion").catch(ignore),
      this.source.launched ? undefined : meetLightpanda(root),
    ]);
    if (engine && this.settings.policy.restricts) throw new Error(engine.policyRefusal);
    await this.enforcer.enforce(root);
    this.engine = engine;
    const version = engine ? { product: engine.product, userAgent: "" } : chromium;
    const major = Number(/Chrome\/(\d+)/.exec(version?.product ?? "")?.[1]);
    if (major < OLDEST_CHROMIUM && version?.product !== this.product)
      this.settings.warn(
        `The browser is ${version?.product}, and Tabwire needs ${OLDEST_CHROMIUM} or later. Actions may miss a navigation or a frame.`,
      );
    this.product = version?.product;
    this.isMac = /Macintosh/.test(version?.userAgent ?? "");
    await Promise.all([...this.#abandoned].map((id) => this.dispose(id, root)));
    await Promise.all([...this.contexts].map((context) => context.restore(root)));
    await this.targets.watch(root);
  }

  /** Closes a context and its pages now, or else on the next connection. */
  async dispose(browserContextId: string, root: CdpSession | undefined = this.#connection?.root): Promise<void> {
    this.#abandoned.add(browserContextId);
    await root?.send("Target.disposeBrowserContext", { browserContextId }).catch(ignore);
    if (root && !root.ended) this.#abandoned.delete(browserContextId);
  }

  #adopt(connection: CdpConnection): void {
    this.#connection = connection;
    this.#retryMs = FIRST_RETRY_MS;
    this.#failedAt = 0;
    this.#usedAt = 0;
    const heartbeat = this.source.launched ? undefined : this.#startHeartbeat(connection);
    connection.root.onEnd = () => {
      clearInterval(heartbeat);
      // It was ended for being idle, and a new one may be running by now.
      if (this.#connection !== connection) return;
      this.#connection = undefined;
      if (this.#closed) return;
      this.settings.warn(`Lost the browser (${this.source.name})`);
      connection.transport.close().catch(ignore);
      for (const context of this.contexts) context.lost();
      this.#retryLater();
    };
    for (const context of this.contexts) context.restored();
    this.#endWhenIdle();
  }

  /** A command, not a WebSocket ping: a proxy in between would answer a ping for a dead browser. */
  #startHeartbeat(connection: CdpConnection): ReturnType<typeof setInterval> {
    let heard = -1;
    let silences = 0;
    return setInterval(() => {
      const bytes = connection.transport.bytesReceived?.() ?? 0;
      silences = bytes === heard ? silences + 1 : 0;
      heard = bytes;
      if (silences >= 2) connection.root.end("disconnected");
      else connection.root.send("Browser.getVersion").catch(ignore);
    }, this.settings.limits.heartbeatMs / 2);
  }

  /** A costly browser that no call has used lately, on its last connection, waits for the next call. */
  #retryLater(): void {
    const isIdle = this.contexts.size + this.#abandoned.size === 0 || Date.now() - this.#usedAt > RECENT_MS;
    if (this.#closed || (this.source.costly && isIdle) || (this.onDemand && this.#holders === 0)) return;
    this.#timer = setTimeout(() => this.root().catch(ignore), this.#retryMs * (0.75 + Math.random() / 2));
    this.#retryMs = Math.min(this.#retryMs * 2, LONGEST_RETRY_MS);
  }

  async close(): Promise<void> {
    this.#closed = true;
    clearTimeout(this.#timer);
    clearTimeout(this.#idleTimer);
    await this.#connecting?.catch(ignore);
    await Promise.all([this.#ending, this.#connection?.transport.close()]);
  }
}
