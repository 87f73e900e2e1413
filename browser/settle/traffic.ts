// The network's share of an action's work.
import type { Protocol } from "devtools-protocol";
import { keep } from "../../lib/keep.js";
import { clipped } from "../../lib/ring.js";
import { withoutLogin } from "../../rpc/errors.js";
import type { NetworkEntry } from "../../rpc/shapes.js";
import type { Signal } from "../../rpc/signal.js";
import type { CdpSession } from "../cdp/connection.js";
import type { Frame } from "../frames/frame.js";
import type { FrameTree } from "../frames/tree.js";
import type { Exchange, NetworkLog } from "../network/log.js";
import { Channel, type Circumstances, shapeOf } from "./channels.js";
import { RequestSorter, type Sorted } from "./requests.js";

/** The page never hears the end of these, or, for a preflight, hears it through the request that follows. */
const UNHEARD_TYPES = /^(websocket|media|ping|prefetch|preflight|cspviolationreport)$/;
const WORKER_START_MS = 150;
const MAX_CHANNELS = 100;
const MAX_URL = 2000;
const TEXT_OPCODE = 1;

export type Running = Pick<NetworkEntry, "method" | "url"> & { request?: string };

const isStream = ({ entry, response }: Exchange): boolean =>
  entry.type === "eventsource" || response?.mimeType === "text/event-stream";

export class Traffic {
  /** Rises whenever something that may be the action's begins, ends or arrives. */
  activity = 0;
  readonly #sorter = new RequestSorter();
  readonly #sorted = new WeakMap<Exchange, Sorted>();
  readonly #channels = new Map<string, Channel>();
  /** Set while an action is followed: each frame's count of documents at its input. */
  #documents: Map<Frame, number> | undefined;
  #hasRequested = false;
  #workerStartedAt = Number.NEGATIVE_INFINITY;

  /** `isHeld` says which requests, by their CDP id, wait for an approval. They are not waited for. */
  constructor(
    private readonly log: NetworkLog,
    private readonly frames: Pick<FrameTree, "main" | "all">,
    private readonly changed: Signal,
    private readonly isHeld: (cdpId: string) => boolean,
  ) {
    log.began.on(({ exchange, initiator, redirectedFrom }) => this.#began(exchange, initiator, redirectedFrom));
    log.finished.on((exchange) => this.#finished(exchange));
    log.watched.on(({ session, isWorker }) => this.#watch(session, isWorker));
  }

  /** Call just before the input. All that is going on is background from here. */
  follow(): void {
    const now = performance.now();
    this.#sorter.noteInput(now);
    this.#documents = new Map(this.frames.all().map((frame) => [frame, frame.documents]));
    this.#hasRequested = false;
    this.#workerStartedAt = Number.NEGATIVE_INFINITY;
    for (const channel of this.#channels.values()) channel.beginTurn(now);
  }

  stop(): void {
    this.#documents = undefined;
    for (const channel of this.#channels.values()) channel.endTurn();
  }

  #isOwn(exchange: Exchange): boolean {
    const sorted = this.#sorted.get(exchange);
    return sorted?.input === this.#sorter.inputs && !sorted.isBackground;
  }

  #began(exchange: Exchange, initiator: Protocol.Network.Initiator, redirectedFrom: Exchange | undefined): void {
    const { method, url, type } = exchange.entry;
    if (UNHEARD_TYPES.test(type)) return;
    const sorted = redirectedFrom
      ? this.#sorted.get(redirectedFrom)
      : this.#sorter.sort({ method, url, stack: initiator.stack?.callFrames ?? [] }, performance.now());
    if (sorted) this.#sorted.set(exchange, sorted);
    if (!this.#isOwn(exchange)) return;
    this.#hasRequested ||= type === "fetch" || type === "xhr";
    this.activity++;
  }

  #finished(exchange: Exchange): void {
    const sorted = this.#sorted.get(exchange);
    if (sorted) sorted.endedAt = exchange.endedAt;
    this.#channels.delete(exchange.cdpId);
    if (this.#isOwn(exchange)) this.activity++;
  }

  #channel(id: string, url?: string): Channel {
    const known = this.#channels.get(id);
    if (known) return known;
    const channel = new Channel(url && clipped(url, MAX_URL));
    if (this.#documents) channel.beginTurn(performance.now());
    return keep(this.#channels, id, channel, MAX_CHANNELS);
  }

  #watch(session: CdpSession, isWorker: boolean): void {
    const on = (id: string, happen: (channel: Channel, now: number) => void, url?: string): void => {
      const [channel, now] = [this.#channel(id, url), performance.now()];
      const busyMs = (): number => (this.#documents ? channel.busyMs(now, this.#circumstances()) : 0);
      const before = busyMs();
      happen(channel, now);
      if (busyMs() !== before) this.#stir();
    };
    const shape = ({ opcode, payloadData }: Protocol.Network.WebSocketFrame): string =>
      shapeOf(payloadData, opcode !== TEXT_OPCODE);
    if (isWorker) {
      this.#workerStartedAt = performance.now();
      this.#stir();
    }
    session.on("Network.webSocketCreated", ({ requestId, url }) => on(requestId, (channel, now) => channel.opened(now), url));
    session.on("Network.webSocketFrameSent", ({ requestId, response }) =>
      on(requestId, (channel, now) => (isWorker ? channel.sentByWorker(shape(response), now) : channel.sent(now))),
    );
    session.on("Network.webSocketFrameReceived", ({ requestId, response }) =>
      on(requestId, (channel, now) => channel.received(shape(response), now)),
    );
    session.on("Network.eventSourceMessageReceived", ({ requestId, data }) =>
      on(requestId, (channel, now) => channel.received(shapeOf(data), now)),
    );
    session.on("Network.webSocketClosed", ({ requestId }) => {
      if (this.#channels.get(requestId)?.isAsked) this.activity++;
      this.#channels.delete(requestId);
      this.changed.emit();
    });
  }

  #stir(): void {
    this.activity++;
    this.changed.emit();
  }

  /** A document says on which sockets the action's work has sent. */
  asked(urls: string[]): void {
    const wanted = urls.map((url) => url.slice(0, MAX_URL));
    for (const channel of this.#channels.values())
      if (channel.url === undefined ? urls.length > 0 : wanted.includes(channel.url)) channel.asked();
  }

  #isNew(frame: Frame): boolean {
    return this.#documents?.get(frame) !== frame.documents;
  }

  #circumstances(): Circumstances {
    return { isNewDocument: this.#isNew(this.frames.main), hasRequested: this.#hasRequested };
  }

  /** A stream that a new document opens is that page's own life, and no answer to the input. */
  #requests(): Exchange[] {
    const isOfNewDocument = ({ frameId }: Exchange): boolean =>
      this.#isNew(this.frames.all().find(({ id }) => id === frameId) ?? this.frames.main);
    return this.log.running.filter(
      (exchange) => this.#isOwn(exchange) && !this.isHeld(exchange.cdpId) && !(isStream(exchange) && isOfNewDocument(exchange)),
    );
  }

  /** A script's requests that were under way at the input, and still are. */
  earlierRequests(): Exchange[] {
    const isEarlier = (exchange: Exchange): boolean => (this.#sorted.get(exchange)?.input ?? 0) < this.#sorter.inputs;
    return this.log.running.filter((each) => /^(fetch|xhr)$/.test(each.entry.type) && isEarlier(each) && !isStream(each));
  }

  /** For how much longer there is something to wait for, if nothing more happens. */
  busyMs(): number {
    if (this.#requests().length > 0) return Number.POSITIVE_INFINITY;
    const [now, circumstances] = [performance.now(), this.#circumstances()];
    const channels = [...this.#channels.values()].map((channel) => channel.busyMs(now, circumstances));
    return Math.max(0, this.#workerStartedAt + WORKER_START_MS - now, ...channels);
  }

  /** The action's requests that are still running, and the sockets on which more of its answer may come. */
  pending(): Running[] {
    const sockets = this.#isNew(this.frames.main) ? [] : [...this.#channels.values()].filter(({ isAsked }) => isAsked);
    return [
      ...this.#requests().map(({ entry: { request, method, url } }) => ({ request, method, url })),
      ...sockets.map(({ url = "" }) => ({ method: "WEBSOCKET", url: withoutLogin(url) })),
    ];
  }
}
