import type { Duplex } from "node:stream";
import type { WebSocket } from "ws";
import { batchWrites } from "../../browser/cdp/transport.js";
import type { Limits } from "../../rpc/limits.js";
import { TOKEN_REVOKED } from "../../rpc/revocation.js";
import type { Observer } from "../observer.js";
import { Peer, TRY_AGAIN_LATER } from "../peer.js";
import type { Pipeline, Receiver } from "../pipeline.js";
import type { Listener } from "../sharing/events.js";
import type { Status } from "../status.js";
import type { Caller } from "../tenants/tenant.js";

const FRAME_BACKLOG_BYTES = 512 * 1024;
const MISSED_HEARTBEATS = 3;
const SERVICE_RESTART = 1012;

export interface Edge {
  pipeline: Pipeline;
  limits: Limits;
  observer: Observer;
  status: Status;
}

/** Takes a connection's messages in the pipeline's place. */
export type Serve = (peer: Peer, connection: Connection) => Receiver;

/** One WebSocket client. A reader that stalls loses its frames, then its connection, and never grows our memory. */
export class Connection implements Listener {
  readonly #peer: Peer;
  #eventBacklog = 0;
  #silences = 0;

  constructor(
    private readonly socket: WebSocket,
    private readonly stream: Duplex,
    identity: { caller: Caller; client: string | undefined; serve?: Serve },
    private readonly edge: Edge,
  ) {
    this.#peer = new Peer(identity.caller, identity.client, this);
    const receive = identity.serve?.(this.#peer, this) ?? edge.pipeline.receiverFor(this.#peer);
    // Any byte counts, since a pong can be stuck behind a long upload.
    stream.on("data", () => {
      this.#silences = 0;
    });
    socket.on("message", (data) => {
      if (this.#peer.gone) return;
      receive(data.toString()).then(
        (reply) => reply && this.reply(reply),
        (error: unknown) => edge.observer.fault("A message could not be answered", error),
      );
    });

    // ws has already sent the close code that fits, such as 1009 for a message that is too large.
    socket.on("error", () => this.#peer.disconnect());
    const { tenant, token } = identity.caller;
    const stopListening = token.onEnd(({ isRevoked, error }) =>
      // Its running calls have just been aborted, and their replies, which say whether input was sent, go first.
      setImmediate(() => {
        this.#peer.disconnect();
        this.close(isRevoked ? TOKEN_REVOKED : SERVICE_RESTART, error.message);
      }),
    );
    tenant.connections++;
    socket.on("close", () => {
      stopListening();
      tenant.connections--;
      this.#peer.disconnect();
    });
  }

  reply(text: string): void {
    const { socket } = this;
    const { maxBacklogBytes, maxResultBytes } = this.edge.limits;
    if (socket.bufferedAmount > maxBacklogBytes + maxResultBytes) this.#dropSlowReader();
    if (this.#peer.gone) return;
    batchWrites(this.stream);
    if (socket.bufferedAmount + text.length <= maxBacklogBytes) socket.send(text);
    else {
      // No more calls are read from a client until it reads its replies.
      socket.pause();
      socket.send(text, () => {
        this.#silences = 0;
        if (socket.bufferedAmount <= maxBacklogBytes) socket.resume();
      });
    }
  }

  notify(message: string, kind: "live" | "frame" | "replay"): void {
    const { maxBacklogBytes, maxResultBytes } = this.edge.limits;
    const buffered = this.socket.bufferedAmount;
    if (kind === "frame" && buffered > Math.min(FRAME_BACKLOG_BYTES, maxBacklogBytes)) return;
    if (this.#eventBacklog > maxBacklogBytes || buffered > maxBacklogBytes + maxResultBytes) this.#dropSlowReader();
    if (this.#peer.gone) return;
    const counted = kind === "live" ? message.length : 0;
    this.#eventBacklog += counted;
    batchWrites(this.stream);
    this.socket.send(message, () => {
      this.#eventBacklog -= counted;
      if (this.socket.isPaused && this.socket.bufferedAmount <= maxBacklogBytes) this.socket.resume();
    });
  }

  #dropSlowReader(): void {
    if (this.#peer.gone) return;
    this.edge.observer.refused("slow reader");
    this.#peer.gone = true;
    this.close(TRY_AGAIN_LATER, "Too slow to read. Reconnect and subscribe with since.");
    // Leaving publishes an event, which must not come between the listeners of this one.
    queueMicrotask(() => this.#peer.disconnect());
  }

  heartbeat(): void {
    if (this.#silences++ < MISSED_HEARTBEATS) this.socket.ping();
    else {
      this.edge.observer.refused("silent");
      this.terminate();
    }
  }

  close(code: number, reason: string): void {
    this.socket.resume();
    this.socket.close(code, reason);
  }

  terminate(): void {
    this.socket.terminate();
  }
}
