import type { Protocol } from "devtools-protocol";
import { type Budget, clipped, Ring } from "../../lib/ring.js";
import type { Call } from "../../rpc/call.js";
import { withoutLogin } from "../../rpc/errors.js";
import type { NetworkEntry } from "../../rpc/shapes.js";
import { Signal } from "../../rpc/signal.js";
import type { CdpSession } from "../cdp/connection.js";
import { ignore } from "../cdp/errors.js";
import type { Frame } from "../frames/frame.js";
import type { FrameTree } from "../frames/tree.js";
import { charsIn, keptHeaders } from "./kept-headers.js";

/** In a list or an event. */
const MAX_URL = 2000;
/** In one request's details and in a HAR file. Servers take less. */
const MAX_WHOLE_URL = 100_000;
const MAX_WORD = 100;
const BODY_BUFFERS = { maxTotalBufferSize: 50_000_000, maxResourceBufferSize: 20_000_000, maxPostDataSize: 1 };
/** These stay open by design, so the network is idle in spite of them. */
const ENDLESS_TYPES = /^(eventsource|websocket|media|ping)$/;

export interface Exchange {
  seq: number;
  entry: NetworkEntry;
  session: CdpSession;
  cdpId: string;
  frameId?: string;
  loaderId: string;
  request: Pick<Protocol.Network.Request, "url" | "headers" | "hasPostData">;
  response?: Pick<Protocol.Network.Response, "headers" | "mimeType" | "charset" | "statusText" | "protocol">;
  /** How many bytes of the body have come, once unpacked. */
  size: number;
  startedAt: number;
  endedAt?: number;
  redirected?: boolean;
}

interface LogOptions {
  capacity: number;
  alwaysOn: boolean;
  logBudget: Budget;
  explainFailure(url: string, errorText: string): string;
  redact(text: string): string;
}

const charsOf = ({ request, response }: Exchange): number =>
  request.url.length + charsIn(request.headers) + charsIn(response?.headers);

/** One that has left the log may still be in flight. */
function dropDetails({ entry, request, response }: Exchange): void {
  request.url = entry.url;
  request.headers = {};
  if (response) response.headers = {};
}

export class NetworkLog {
  seq = 0;
  /** How many messages the page has sent on its sockets. */
  socketMessages = 0;
  /** When a request last began or ended. */
  lastActivity = 0;
  lastDocument: NetworkEntry | undefined;
  readonly began = new Signal<{ exchange: Exchange; initiator: Protocol.Network.Initiator; redirectedFrom?: Exchange }>();
  readonly finished = new Signal<Exchange>();
  /** A page's or a worker's session, before its first event. */
  readonly watched = new Signal<{ session: CdpSession; isWorker: boolean }>();
  readonly #log: Ring<Exchange>;
  readonly #inFlight = new Map<string, Exchange>();
  readonly #workers = new Set<CdpSession>();
  #holds: number;
  #isKeptOn = false;

  constructor(
    private readonly frames: Pick<FrameTree, "main" | "sessions" | "has">,
    private readonly options: LogOptions,
    private readonly changed: Signal,
    private readonly onAnswer: (entry: NetworkEntry) => void,
  ) {
    this.#log = new Ring(options.capacity, options.logBudget, charsOf, dropDetails);
    this.#holds = options.alwaysOn ? 1 : 0;
  }

  /** Keeps the Network domain on until the returned function is called. */
  hold(): () => void {
    if (this.#holds++ === 0) this.#switch(true);
    return () => {
      if (--this.#holds === 0) this.#switch(false);
    };
  }

  /** For headers, routes and the like, which work only while the Network domain is on. */
  keepOn(): void {
    if (!this.#isKeptOn) this.hold();
    this.#isKeptOn = true;
  }

  #switch(on: boolean): void {
    this.#inFlight.clear();
    this.lastActivity = performance.now();
    for (const session of [...this.frames.sessions, ...this.#workers]) {
      (on ? session.send("Network.enable", BODY_BUFFERS) : session.send("Network.disable")).catch(ignore);
    }
  }

  async watch(session: CdpSession): Promise<void> {
    session.on("Network.requestWillBeSent", (event) => this.#begin(session, event));
    session.on("Network.responseReceived", ({ requestId, response }) => this.#answer(this.#inFlight.get(requestId), response));
    session.on("Network.dataReceived", ({ requestId, dataLength }) => {
      const exchange = this.#inFlight.get(requestId);
      if (exchange) exchange.size += dataLength;
    });
    session.on("Network.loadingFinished", ({ requestId }) => {
      // A cross-site frame's document is requested on its parent's session and finishes on its own.
      const exchange = this.#inFlight.get(requestId);
      if (exchange) exchange.session = session;
      this.finish(requestId);
    });
    session.on("Network.loadingFailed", ({ requestId, errorText }) => {
      const entry = this.#inFlight.get(requestId)?.entry;
      if (entry && entry.status !== 204) {
        entry.error = this.options.explainFailure(entry.url, errorText);
        if (entry.status === undefined) this.onAnswer({ ...entry });
      }
      this.finish(requestId);
    });
    session.on("Network.webSocketFrameSent", () => this.socketMessages++);
    this.watched.emit({ session, isWorker: this.#workers.has(session) });
    if (this.#holds > 0) await session.send("Network.enable", BODY_BUFFERS);
  }

  /** The worker is paused until its session is told to run. */
  async watchWorker(session: CdpSession, targetId: string): Promise<void> {
    for (const worker of this.#workers) if (worker.ended) this.#workers.delete(worker);
    this.#workers.add(session);
    // A worker's script is requested by the page, but finishes in the worker.
    this.finish(targetId);
    await this.watch(session);
  }

  #begin(session: CdpSession, event: Protocol.Network.RequestWillBeSentEvent): void {
    const { requestId: cdpId, request, redirectResponse, frameId, loaderId, initiator } = event;
    const previous = this.#inFlight.get(cdpId);
    if (previous && redirectResponse) {
      previous.redirected = true;
      this.#answer(previous, redirectResponse);
    }
    if (request.url.startsWith("data:")) return;
    const seq = ++this.seq;
    const url = withoutLogin(request.url);
    const type = (event.type ?? "other").toLowerCase();
    const entry = {
      seq,
      time: Math.round(event.wallTime * 1000),
      request: `r${seq}`,
      method: clipped(request.method, MAX_WORD),
      url: clipped(url, MAX_URL),
      type,
    };
    const exchange = {
      seq,
      entry,
      session,
      cdpId,
      frameId,
      loaderId,
      request: {
        url: url.length > MAX_WHOLE_URL ? `${clipped(url, MAX_WHOLE_URL)}…` : url,
        headers: keptHeaders(request.headers),
        hasPostData: request.hasPostData,
      },
      size: 0,
      startedAt: performance.now(),
    };
    // A shared worker's script is requested under the worker's own id, and its end is never reported to the page.
    if (!loaderId && /^[\dA-F]{32}$/.test(cdpId)) this.#finishIfShared(session, cdpId);
    if (type === "document" && frameId === this.frames.main.id) this.lastDocument = entry;
    this.#log.push(exchange);
    this.#inFlight.set(cdpId, exchange);
    if (this.#inFlight.size > this.options.capacity) this.#inFlight.delete(this.#inFlight.keys().next().value as string);
    this.lastActivity = performance.now();
    this.began.emit({ exchange, initiator, redirectedFrom: redirectResponse && previous });
  }

  async #finishIfShared(session: CdpSession, targetId: string): Promise<void> {
    const found = await session.send("Target.getTargetInfo", { targetId }).catch(ignore);
    if (found && found.targetInfo.type !== "worker") this.finish(targetId);
  }

  #answer(
    exchange: Exchange | undefined,
    { status, headers, mimeType, charset, statusText, protocol }: Protocol.Network.Response,
  ): void {
    if (!exchange) return;
    exchange.entry.status = status;
    exchange.response = {
      headers: keptHeaders(headers),
      mimeType: clipped(mimeType, MAX_WORD),
      charset: clipped(charset ?? "", MAX_WORD),
      statusText: clipped(statusText, MAX_WORD),
      protocol,
    };
    if (!this.#log.reweigh(exchange)) dropDetails(exchange);
    this.changed.emit();
    this.onAnswer({ ...exchange.entry });
  }

  finish(cdpId: string): void {
    const exchange = this.#inFlight.get(cdpId);
    if (!exchange) return;
    this.#inFlight.delete(cdpId);
    this.lastActivity = performance.now();
    exchange.endedAt = this.lastActivity;
    this.finished.emit(exchange);
    this.changed.emit();
  }

  /** The end of a departed document's requests is never reported. */
  documentReplaced(frame: Frame): void {
    for (const { cdpId, frameId, loaderId } of this.#inFlight.values()) {
      if (frameId === frame.id && loaderId !== frame.loaderId) this.finish(cdpId);
    }
  }

  get running(): Exchange[] {
    return [...this.#inFlight.values()].filter(
      ({ session, frameId }) => !session.ended && (!frameId || this.frames.has(frameId) || this.#workers.has(session)),
    );
  }

  busy(): boolean {
    return this.running.some(({ entry }) => !ENDLESS_TYPES.test(entry.type));
  }

  list(filter = "", since = 0): NetworkEntry[] {
    const wanted = filter.trim().toLowerCase();
    // A filter must not tell whether a guess is part of a secret.
    const fits = ({ url, method, type, status }: NetworkEntry): boolean =>
      !wanted ||
      this.options.redact(url).toLowerCase().includes(wanted) ||
      [method.toLowerCase(), type, String(status)].includes(wanted);
    return this.#log
      .after(since)
      .map(({ entry }) => entry)
      .filter(fits);
  }

  release(): void {
    this.#log.release();
  }

  /** Every exchange that is still kept, oldest first. */
  get exchanges(): Exchange[] {
    return this.#log.after(0);
  }

  /** Resolves once its last byte has come. */
  async ended(call: Call, exchange: Exchange): Promise<void> {
    await this.changed.until(call, () => this.#inFlight.get(exchange.cdpId) !== exchange);
  }
}
