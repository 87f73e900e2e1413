import type { JSONRPCResponse } from "json-rpc-2.0";
import { type ErrorData, type InputSent, TabwireError } from "../rpc/errors.js";
import type { TabwireEvent } from "../rpc/events.js";

export interface Socket {
  send(text: string): void;
  close(): void;
}

/** Opens a socket, or rejects with a TabwireError. Node and browsers each have their own. */
export type Dial = (onMessage: (text: string) => void, onClose: (code: number) => void) => Promise<Socket>;

export interface LinkOptions {
  dial: Dial;
  reconnectMs: number;
  heartbeatMs: number;
}

interface Pending {
  text: string;
  cancelled?: boolean;
  resolve(result: unknown): void;
  reject(error: TabwireError): void;
}

const MESSAGE_TOO_BIG = 1009;
const LONGEST_RETRY_MS = 2000;

const cancelled = (inputSent: InputSent): TabwireError => new TabwireError("CANCELLED", "The call was cancelled.", { inputSent });
const lost = (message: string): TabwireError => new TabwireError("DISCONNECTED", message, { inputSent: "maybe" });

/** A connection that comes back by itself, and then sends again whatever was not answered. */
export class Link {
  onEvent: (event: TabwireEvent) => void = () => {};
  /** Runs on each new connection, before the unanswered calls are sent again. */
  onResume: () => void = () => {};
  onEnd: (error: TabwireError) => void = () => {};
  #socket: Socket | undefined;
  #ended: TabwireError | undefined;
  #lastId = 0;
  #silences = 0;
  #timer: ReturnType<typeof setTimeout> | undefined;
  readonly #pending = new Map<number, Pending>();

  constructor(private readonly options: LinkOptions) {}

  async open(): Promise<void> {
    let opened: Socket | undefined;
    // What a socket that was given up on still says is not heard.
    const isCurrent = (): boolean => !!opened && opened === this.#socket;
    const socket = await this.options.dial(
      (text) => isCurrent() && this.#receive(text),
      (code) => isCurrent() && this.#dropped(code),
    );
    if (this.#ended) return socket.close();
    opened = socket;
    this.#socket = socket;
    this.#silences = 0;
    this.#timer = setInterval(() => this.#heartbeat(socket), this.options.heartbeatMs);
  }

  /** A page cannot send a WebSocket ping, so a call stands in for one. */
  #heartbeat(socket: Socket): void {
    this.#silences++;
    if (this.#silences === 2) socket.send('{"jsonrpc":"2.0","id":0,"method":"$/cancelRequest"}');
    if (this.#silences > 3) this.#dropped();
  }

  #receive(text: string): void {
    this.#silences = 0;
    const message: JSONRPCResponse & { method?: string; params?: TabwireEvent } = JSON.parse(text);
    if (message.method === "event" && message.params) this.onEvent(message.params);
    const pending = this.#pending.get(message.id as number);
    if (!message.error) pending?.resolve(message.result);
    else pending?.reject(new TabwireError((message.error.data as ErrorData).kind, message.error.message, message.error.data));
  }

  #dropped(code?: number): void {
    clearInterval(this.#timer);
    const socket = this.#socket;
    this.#socket = undefined;
    socket?.close();
    // Sent again, the message that was too large would close the next connection too.
    const [largest] = code === MESSAGE_TOO_BIG ? [...this.#pending.values()].sort((a, b) => b.text.length - a.text.length) : [];
    largest?.reject(new TabwireError("LIMIT_EXCEEDED", "The message is larger than the gateway's maxMessageBytes."));
    for (const pending of this.#pending.values()) if (pending.cancelled) pending.reject(cancelled("maybe"));
    this.#reconnect(Date.now() + this.options.reconnectMs, 20);
  }

  #reconnect(deadline: number, delayMs: number): void {
    if (this.#ended) return;
    if (Date.now() >= deadline) {
      this.close(lost("The connection to the gateway dropped, and did not come back."));
      return;
    }
    const resume = (): void => {
      const unanswered = [...this.#pending.values()];
      this.onResume();
      for (const { text } of unanswered) this.#socket?.send(text);
    };
    const retry = (error: TabwireError): void =>
      error.kind === "FORBIDDEN" ? this.close(error) : this.#reconnect(deadline, Math.min(delayMs * 2, LONGEST_RETRY_MS));
    this.#timer = setTimeout(() => this.open().then(resume, retry), delayMs * (0.5 + Math.random()));
  }

  request(method: string, params: object, signal?: AbortSignal): Promise<unknown> {
    if (this.#ended) return Promise.reject(this.#ended.with({ inputSent: "no" }));
    if (signal?.aborted) return Promise.reject(cancelled("no"));
    const id = ++this.#lastId;
    const text = JSON.stringify({ jsonrpc: "2.0", id, method, params });
    return new Promise((resolve, reject) => {
      const settling =
        <T>(settle: (value: T) => void) =>
        (value: T): void => {
          this.#pending.delete(id);
          signal?.removeEventListener("abort", cancel);
          settle(value);
        };
      const pending: Pending = { text, resolve: settling(resolve), reject: settling(reject) };
      // The gateway's answer says whether input was sent, so a cancelled call still waits for it.
      const cancel = (): void => {
        pending.cancelled = true;
        if (this.#socket) this.#socket.send(JSON.stringify({ jsonrpc: "2.0", method: "$/cancelRequest", params: { id } }));
        else pending.reject(cancelled("maybe"));
      };
      signal?.addEventListener("abort", cancel, { once: true });
      this.#pending.set(id, pending);
      this.#socket?.send(text);
    });
  }

  close(reason: TabwireError = lost("The client was closed.")): void {
    if (this.#ended) return;
    this.#ended = reason;
    clearTimeout(this.#timer);
    this.#socket?.close();
    this.#socket = undefined;
    for (const pending of this.#pending.values()) pending.reject(reason);
    this.onEnd(reason);
  }
}
