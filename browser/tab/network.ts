import type { Protocol } from "devtools-protocol";
import type { Call } from "../../rpc/call.js";
import { quoted, TabwireError } from "../../rpc/errors.js";
import type { Result } from "../../rpc/methods/index.js";
import { clipped, Ring } from "../../rpc/ring.js";
import type { NetworkEntry } from "../../rpc/shapes.js";
import type { Signal } from "../../rpc/signal.js";
import type { CdpSession } from "../cdp/connection.js";
import { hasFault, ignore } from "../cdp/errors.js";
import type { Frame } from "../frames/frame.js";
import type { FrameTree } from "../frames/tree.js";

const MAX_URL = 2000;
const BODY_BUFFERS = { maxTotalBufferSize: 50_000_000, maxResourceBufferSize: 20_000_000, maxPostDataSize: 1 };
const CREDENTIAL_HEADERS = /cookie|authoriz|authentic|token|secret|api-?key|session|csrf|xsrf|password|signature/i;
/** These stay open by design, so nothing waits for them. */
const ENDLESS_TYPES = /^(eventsource|websocket|media|ping)$/;

interface Exchange {
  seq: number;
  entry: NetworkEntry;
  session: CdpSession;
  cdpId: string;
  frameId?: string;
  loaderId: string;
  headers?: Protocol.Network.Headers;
  redirected?: boolean;
}

export class NetworkLog {
  seq = 0;
  /** When a request last began or ended. */
  lastActivity = 0;
  lastDocument: NetworkEntry | undefined;
  readonly #log: Ring<Exchange>;
  readonly #inFlight = new Map<string, Exchange>();
  readonly #capacity: number;
  #holds: number;

  constructor(
    private readonly frames: Pick<FrameTree, "main" | "sessions" | "has">,
    { capacity, alwaysOn }: { capacity: number; alwaysOn: boolean },
    private readonly changed: Signal,
    private readonly onAnswer: (entry: NetworkEntry) => void,
  ) {
    this.#capacity = capacity;
    this.#log = new Ring(this.#capacity);
    this.#holds = alwaysOn ? 1 : 0;
  }

  /** Keeps the Network domain on until the returned function is called. */
  hold(): () => void {
    if (this.#holds++ === 0) this.#switch(true);
    return () => {
      if (--this.#holds === 0) this.#switch(false);
    };
  }

  #switch(on: boolean): void {
    this.#inFlight.clear();
    this.lastActivity = performance.now();
    for (const session of this.frames.sessions) {
      (on ? session.send("Network.enable", BODY_BUFFERS) : session.send("Network.disable")).catch(ignore);
    }
  }

  async watch(session: CdpSession): Promise<void> {
    session.on("Network.requestWillBeSent", (event) => this.#begin(session, event));
    session.on("Network.responseReceived", ({ requestId, response }) => this.#answer(this.#inFlight.get(requestId), response));
    session.on("Network.loadingFinished", ({ requestId }) => {
      // A cross-site frame's document is requested on its parent's session and finishes on its own.
      const exchange = this.#inFlight.get(requestId);
      if (exchange) exchange.session = session;
      this.finish(requestId);
    });
    session.on("Network.loadingFailed", ({ requestId, errorText }) => {
      const entry = this.#inFlight.get(requestId)?.entry;
      if (entry && entry.status !== 204) {
        entry.error = errorText;
        if (entry.status === undefined) this.onAnswer({ ...entry });
      }
      this.finish(requestId);
    });
    if (this.#holds > 0) await session.send("Network.enable", BODY_BUFFERS);
  }

  #begin(session: CdpSession, event: Protocol.Network.RequestWillBeSentEvent): void {
    const { requestId: cdpId, request, redirectResponse, frameId, loaderId } = event;
    const previous = this.#inFlight.get(cdpId);
    if (previous && redirectResponse) {
      previous.redirected = true;
      this.#answer(previous, redirectResponse);
    }
    if (request.url.startsWith("data:")) return;
    const seq = ++this.seq;
    const url = clipped(request.url.replace(/^(\w+:\/\/)[^/@]*@/, "$1"), MAX_URL);
    const type = (event.type ?? "other").toLowerCase();
    const entry = { seq, time: Math.round(event.wallTime * 1000), request: `r${seq}`, method: request.method, url, type };
    const exchange = { seq, entry, session, cdpId, frameId, loaderId };
    if (type === "document" && frameId === this.frames.main.id) this.lastDocument = entry;
    this.#log.push(exchange);
    this.#inFlight.set(cdpId, exchange);
    if (this.#inFlight.size > this.#capacity) this.#inFlight.delete(this.#inFlight.keys().next().value as string);
    this.lastActivity = performance.now();
  }

  #answer(exchange: Exchange | undefined, { status, headers }: Protocol.Network.Response): void {
    if (!exchange) return;
    exchange.entry.status = status;
    exchange.headers = headers;
    this.onAnswer({ ...exchange.entry });
  }

  finish(cdpId: string): void {
    if (!this.#inFlight.delete(cdpId)) return;
    this.lastActivity = performance.now();
    this.changed.emit();
  }

  /** The end of a departed document's requests is never reported. */
  documentReplaced(frame: Frame): void {
    for (const { cdpId, frameId, loaderId } of this.#inFlight.values()) {
      if (frameId === frame.id && loaderId !== frame.loaderId) this.finish(cdpId);
    }
  }

  busy(since = 0): boolean {
    return [...this.#inFlight.values()].some(
      ({ seq, entry, session, frameId }) =>
        seq > since && !ENDLESS_TYPES.test(entry.type) && !session.ended && (!frameId || this.frames.has(frameId)),
    );
  }

  list(filter = "", since = 0): NetworkEntry[] {
    const wanted = filter.trim().toLowerCase();
    const fits = ({ url, method, type, status }: NetworkEntry): boolean =>
      url.toLowerCase().includes(wanted) || [method.toLowerCase(), type, String(status)].includes(wanted);
    return this.#log
      .after(since)
      .map(({ entry }) => entry)
      .filter(fits);
  }

  async response(call: Call, request: string): Promise<Result<"page.response">> {
    const exchange = this.#log.after(0).find(({ entry }) => entry.request === request);
    const missing = (why: string): TabwireError =>
      new TabwireError("NOT_FOUND", `The request ${quoted(request)} ${why}.`, {
        hint: "page.network lists the current requests.",
      });
    if (!exchange) throw missing("is unknown or has expired");
    call.progress.waitingFor = "the response's last byte";
    await this.changed.until(call, () => this.#inFlight.get(exchange.cdpId) !== exchange);
    const { status, error } = exchange.entry;
    if (status === undefined) throw missing(`got no response (${error ?? "it was abandoned"})`);
    const headers = Object.fromEntries(
      Object.entries(exchange.headers ?? {}).map(([name, value]) => [
        name.toLowerCase(),
        CREDENTIAL_HEADERS.test(name) ? "***" : value,
      ]),
    );
    if (exchange.redirected || status === 204) return { status, headers, body: "", base64: false };
    const { body, base64Encoded } = await exchange.session
      .send("Network.getResponseBody", { requestId: exchange.cdpId })
      .catch((error) => {
        throw hasFault(error, "unsupported") ? error : missing("has a body that the browser no longer holds");
      });
    return { status, headers, body, base64: base64Encoded };
  }
}
