import type { Redactor } from "../../lib/redaction/redactor.js";
import { type Budget, Ring } from "../../lib/ring.js";
import { serialise } from "../../rpc/envelope.js";
import { type EventBody, type EventType, OPT_IN_EVENTS } from "../../rpc/events.js";

export interface Listener {
  /** A `frame` may be dropped for a slow reader; a `replay` does not count against it. */
  notify(message: string, kind: "live" | "frame" | "replay"): void;
}

export interface Filter {
  tab?: string;
  types?: readonly EventType[];
}

interface Published {
  seq: number;
  time: number;
  type: EventType;
  tab: string | undefined;
  by: string | undefined;
  data: object;
  /** Made when first sent. */
  message: string | undefined;
}

const wants = ({ tab, types }: Filter, event: Published): boolean =>
  (types ? types.includes(event.type) : !OPT_IN_EVENTS.includes(event.type)) && (!tab || !event.tab || tab === event.tab);

/** The parts of an event whose length a page decides. */
function charsOf({ data }: Published): number {
  const { url = "", text = "", message = "" } = data as Record<string, string | undefined>;
  return url.length + text.length + message.length;
}

/** One session's ordered stream of events. Each is serialised once, however many listen. */
export class EventStream {
  seq = 0;
  readonly #listeners = new Map<Listener, Filter>();
  // Kept apart, so that a page that floods its console cannot push the other events out.
  readonly #buffers: Record<"main" | "console" | "network" | "script", Ring<Published>>;

  constructor(
    private readonly session: string,
    capacity: number,
    budget: Budget,
    private readonly secrets: { readonly redactor: Redactor },
  ) {
    const ring = (): Ring<Published> => new Ring(capacity, budget, charsOf);
    this.#buffers = { main: ring(), console: ring(), network: ring(), script: ring() };
  }

  #bufferFor(type: EventType): Ring<Published> {
    return this.#buffers[type === "console" || type === "network" || type === "script" ? type : "main"];
  }

  #messageOf(event: Published): string {
    if (event.message !== undefined) return event.message;
    const { seq, time, type, tab, by } = event;
    const data = type === "screencast" ? event.data : this.secrets.redactor.data(event.data);
    event.message = serialise({
      jsonrpc: "2.0",
      method: "event",
      params: { session: this.session, seq, time, type, tab, by, data },
    });
    return event.message;
  }

  /** With `only`, the event goes to that one listener. */
  publish({ type, tab, by, data }: EventBody, only?: Listener): void {
    const event = { seq: ++this.seq, time: Date.now(), type, tab, by, data, message: undefined };
    if (type !== "screencast") this.#bufferFor(type).push(event);
    for (const [listener, filter] of this.#listeners) {
      if ((only ?? listener) === listener && wants(filter, event))
        listener.notify(this.#messageOf(event), type === "screencast" ? "frame" : "live");
    }
  }

  /** Replays what came after `since`, then goes live. True where the buffers no longer reach back so far. */
  listen(listener: Listener, filter: Filter, since: number | undefined): boolean {
    this.#listeners.set(listener, filter);
    if (since === undefined) return false;
    const replayable = (filter.types ?? ["action", "script"]).filter((type) => type !== "screencast");
    const buffers = [...new Set(replayable.map((type) => this.#bufferFor(type)))];
    const backlog = buffers.flatMap((buffer) => buffer.after(since)).sort((a, b) => a.seq - b.seq);
    for (const event of backlog) if (wants(filter, event)) listener.notify(this.#messageOf(event), "replay");
    return since > this.seq || buffers.some((buffer) => buffer.lostUpTo > since);
  }

  release(): void {
    for (const buffer of Object.values(this.#buffers)) buffer.release();
  }

  stop(listener: Listener): void {
    this.#listeners.delete(listener);
  }
}
