import type { JSONRPCResponse } from "json-rpc-2.0";
import { type ErrorData, type InputSent, TabwireError } from "../rpc/errors.js";
import type { TabwireEvent } from "../rpc/events.js";
import { defaultTimeoutOf } from "../rpc/methods/index.js";
import { TOKEN_REVOKED, tokenRevoked } from "../rpc/revocation.js";

export interface Socket {
  send(text: string): void;
  close(): void;
}

export interface SocketListeners {
  onMessage(text: string): void;
  /** For any bytes, where the platform shows them: a ping, or a part of a long message. */
  onBytes(): void;
  onClose(code: number): void;
}

/** Opens a socket, or rejects with a TabwireError. Node and browsers each have their own. */
export type Dial = (listeners: SocketListeners) => Promise<Socket>;

export interface LinkOptions {
  dial: Dial;
  reconnectMs: number;
  heartbeatMs: number;
}

interface Pending {
  textWithin(timeoutMs: number | undefined): string;
  deadline: number;
  /** How often it has been sent, and how long it was. */
  sends: number;
  length: number;
  cancelled?: boolean;
  resolve(result: unknown): void;
  reject(error: TabwireError): void;
}

const MESSAGE_TOO_BIG = 1009;
const LONGEST_RETRY_MS = 2000;

const cancelled = (inputSent: InputSent): TabwireError => new TabwireError("CANCELLED", "The call was cancelled.", { inputSent });
const lost = (message: string): TabwireError => new TabwireError("DISCONNECTED", message, { inputSent: "maybe" });

/** A gateway that does not know a resent call's tab cannot say what another one did with it. */
function errorFrom(message: string, data: ErrorData, { sends }: Pending): TabwireError {
  const isBlind = sends > 1 && data.inputSent === "no" && data.kind === "TAB_NOT_FOUND";
  return new TabwireError(data.kind, message, isBlind ? { ...data, inputSent: "maybe" } : data);
}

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
    const socket = await this.options.dial({
      onMessage: (text) => isCurrent() && this.#receive(text),
      onBytes: () => isCurrent() && this.#heard(),
      onClose: (code) => isCurrent() && this.#dropped(code),
    });
    if (this.#ended) return socket.close();
    opened = socket;
    this.#socket = socket;
    this.#silences = 0;
    this.#timer = setInterval(() => this.#heartbeat(socket), this.options.heartbeatMs);
  }

  /** A page cannot send a WebSocket ping, so a call stands in for one. */
  #heartbeat(socket: Socket): void {
    socket.send('{"jsonrpc":"2.0","id":0,"method":"$/cancelRequest"}');
    if (++this.#silences > 3) this.#dropped();
  }

  #heard(): void {
    this.#silences = 0;
  }

  #receive(text: string): void {
    this.#heard();
    const message: JSONRPCResponse & { method?: string; params?: TabwireEvent } = JSON.parse(text);
    if (message.method === "event" && message.params) this.onEvent(message.params);
    const pending = this.#pending.get(message.id as number);
    if (!pending) return;
    if (message.error) pending.reject(errorFrom(message.error.message, message.error.data, pending));
    else pending.resolve(message.result);
  }

  #dropped(code?: number): void {
    clearInterval(this.#timer);
    const socket = this.#socket;
    this.#socket = undefined;
    socket?.close();
    // Sent again, the message that was too large would close the next connection too.
    const [largest] = code === MESSAGE_TOO_BIG ? [...this.#pending.values()].sort((a, b) => b.length - a.length) : [];
    largest?.reject(new TabwireError("LIMIT_EXCEEDED", "The message is larger than the gateway's maxMessageBytes."));
    for (const pending of this.#pending.values()) if (pending.cancelled) pending.reject(cancelled("maybe"));
    if (code === TOKEN_REVOKED) this.close(tokenRevoked().with({ inputSent: "maybe" }));
    else this.#reconnect(Date.now() + this.options.reconnectMs, 20);
  }

  /** No call is sent after its deadline. */
  #expire(): void {
    for (const { deadline, sends, reject } of this.#pending.values()) {
      if (Date.now() < deadline) continue;
      reject(
        new TabwireError("TIMEOUT", "Timed out waiting for the connection to come back.", {
          inputSent: sends > 0 ? "maybe" : "no",
        }),
      );
    }
  }

  #send(pending: Pending, timeoutMs?: number): void {
    if (!this.#socket) return;
    const text = pending.textWithin(timeoutMs);
    pending.sends++;
    pending.length = text.length;
    this.#socket.send(text);
  }

  #reconnect(deadline: number, delayMs: number): void {
    if (this.#ended) return;
    this.#expire();
    if (Date.now() >= deadline) {
      this.close(lost("The connection to the gateway dropped, and did not come back."));
      return;
    }
    const resume = (): void => {
      this.#expire();
      const unanswered = [...this.#pending.values()];
      this.onResume();
      for (const pending of unanswered) this.#send(pending, Math.max(1, pending.deadline - Date.now()));
    };
    const retry = (error: TabwireError): void =>
      error.kind === "FORBIDDEN" ? this.close(error) : this.#reconnect(deadline, Math.min(delayMs * 2, LONGEST_RETRY_MS));
    this.#timer = setTimeout(() => this.open().then(resume, retry), delayMs * (0.5 + Math.random()));
  }

  request(method: string, params: object, signal?: AbortSignal): Promise<unknown> {
    if (this.#ended) return Promise.reject(this.#ended.with({ inputSent: "no" }));
    if (signal?.aborted) return Promise.reject(cancelled("no"));
    const id = ++this.#lastId;
    // Written once, since the caller may go on changing its params while the call waits to be sent again.
    const message = { jsonrpc: "2.0", id, method };
    const text = JSON.stringify({ ...message, params });
    const textWithin = (timeoutMs?: number): string =>
      timeoutMs ? JSON.stringify({ ...message, params: { ...JSON.parse(text).params, timeoutMs } }) : text;
    const deadline = Date.now() + ((params as { timeoutMs?: number }).timeoutMs ?? defaultTimeoutOf(method));
    return new Promise((resolve, reject) => {
      const settling =
        <T>(settle: (value: T) => void) =>
        (value: T): void => {
          this.#pending.delete(id);
          signal?.removeEventListener("abort", cancel);
          settle(value);
        };
      const pending: Pending = {
        textWithin,
        deadline,
        sends: 0,
        length: 0,
        resolve: settling(resolve),
        reject: settling(reject),
      };
      // The gateway's answer says whether input was sent, so a cancelled call still waits for it.
      const cancel = (): void => {
        pending.cancelled = true;
        if (this.#socket) this.#socket.send(JSON.stringify({ jsonrpc: "2.0", method: "$/cancelRequest", params: { id } }));
        else pending.reject(cancelled("maybe"));
      };
      this.#send(pending);
      signal?.addEventListener("abort", cancel, { once: true });
      this.#pending.set(id, pending);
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
