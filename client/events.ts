import { TabwireError } from "../rpc/errors.js";
import type { TabwireEvent } from "../rpc/events.js";
import type { Params, Result } from "../rpc/methods/index.js";
import type { Link } from "./link.js";

const MAX_UNREAD = 50_000;

export interface EventStream extends AsyncIterable<TabwireEvent> {
  /** True once events have been lost: the gateway's buffer no longer reached back to where the stream left off. */
  readonly missed: boolean;
  close(): void;
}

/** A subscription on a connection of its own, which replays what it missed after a drop. */
export class Subscription implements EventStream {
  missed = false;
  #unread: TabwireEvent[] = [];
  #wake: (() => void) | undefined;
  #end: TabwireError | "closed" | "finished" | undefined;
  readonly #position: { since?: number; epoch?: string };

  constructor(
    private readonly link: Link,
    private readonly params: Params<"events.subscribe">,
  ) {
    this.#position = { since: params.since, epoch: params.epoch };
    link.onEvent = (event) => this.#add(event);
    // If the connection dropped while subscribing, the link sends that call again itself.
    link.onResume = () => this.#subscribing ?? this.subscribe().catch((error: TabwireError) => link.close(error));
    link.onEnd = (error) => {
      this.#end ??= error;
      this.#wake?.();
    };
  }

  #subscribing: Promise<unknown> | undefined;
  /** While a replay is arriving: the last seq already taken. */
  #replayedUpTo = -1;

  async subscribe(): Promise<void> {
    const types = this.params.types && [...new Set([...this.params.types, "session.closed"])];
    this.#replayedUpTo = -1;
    this.#subscribing = this.link.request("events.subscribe", { ...this.params, ...this.#position, types });
    const { seq, epoch, missed } = (await this.#subscribing) as Result<"events.subscribe">;
    this.#subscribing = undefined;
    this.missed ||= missed;
    this.#position.since = Math.max(seq, this.#replayedUpTo);
    this.#position.epoch = epoch;
  }

  #add(event: TabwireEvent): void {
    if (event.seq <= this.#replayedUpTo) return;
    this.#replayedUpTo = event.seq;
    this.#position.since = event.seq;
    // Only the newest picture is worth reading.
    if (event.type === "screencast") this.#unread = this.#unread.filter((unread) => unread.type !== "screencast");
    if (event.type === "session.closed") this.#finish(event);
    else if (this.#unread.push(event) > MAX_UNREAD)
      this.link.close(new TabwireError("LIMIT_EXCEEDED", `${MAX_UNREAD} events went unread.`));
    this.#wake?.();
  }

  /** What is still unread can be read, and then the stream ends. */
  #finish(last: TabwireEvent): void {
    if (this.params.types?.includes(last.type) ?? true) this.#unread.push(last);
    this.#end ??= "finished";
    this.link.close();
  }

  close(): void {
    this.#end ??= "closed";
    this.link.close();
  }

  async *[Symbol.asyncIterator](): AsyncIterator<TabwireEvent> {
    try {
      while (this.#end !== "closed") {
        const event = this.#unread.shift();
        if (event) yield event;
        else if (this.#end === "finished") return;
        else if (this.#end) throw this.#end;
        else {
          await new Promise<void>((wake) => {
            this.#wake = wake;
          });
        }
      }
    } finally {
      this.close();
    }
  }
}
