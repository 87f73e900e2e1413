import type { ProtocolMapping } from "devtools-protocol/types/protocol-mapping.js";
import { CdpError, fromProtocol } from "./errors.js";
import { logTraffic } from "./traffic.js";
import { MAX_MESSAGE_BYTES, type Oversized, type Transport } from "./transport.js";

type Commands = ProtocolMapping.Commands;
/** With one of our own, which stands in for an event that was too large to read. */
type Events = ProtocolMapping.Events & { oversized: [{ method: string }] };

interface Pending {
  session: CdpSession;
  method: string;
  resolve(result: unknown): void;
  /** `raw` is the browser's own error, where it gave one. */
  reject(error: CdpError, raw?: RawError): void;
}

export interface RawError {
  code?: number;
  message?: string;
}

export interface Incoming {
  id?: number;
  sessionId?: string;
  method?: string;
  params?: { sessionId?: string };
  result?: unknown;
  error?: RawError;
}

/** Stands between the gateway and an engine whose CDP is not quite Chromium's. */
export interface Dialect {
  /** Given the expression that installs the page script, returns one that works there. */
  pageScript(install: string): string;
  /** Throws where the command must not be sent. */
  beforeCommand(method: string, text: string): void;
  /** Resolves once any navigation that input began has been told of. In Chromium, the answer to any command does that. */
  afterInput(page: CdpSession): Promise<unknown>;
  /** The event as Chromium would send it. Undefined drops it. */
  translate(event: Incoming): Incoming | undefined;
}

export class CdpSession {
  /** Why it can no longer be used. */
  ended: "detached" | "disconnected" | undefined;
  onEnd: (() => void) | undefined;
  /** Hears every event, whatever its name. */
  onEvent: ((event: string, params: unknown) => void) | undefined;
  readonly children = new Set<CdpSession>();
  readonly #pending = new Set<number>();
  readonly #listeners = new Map<string, ((params: never) => void)[]>();

  constructor(
    readonly connection: CdpConnection,
    readonly id?: string,
    readonly parent?: CdpSession,
  ) {
    parent?.children.add(this);
  }

  send<M extends keyof Commands>(method: M, ...params: Commands[M]["paramsType"]): Promise<Commands[M]["returnType"]> {
    return this.sendRaw(method, params[0]) as Promise<Commands[M]["returnType"]>;
  }

  sendRaw(method: string, params: unknown): Promise<unknown> {
    return new Promise((resolve, reject) => this.relay(method, params, resolve, reject));
  }

  /** The answer comes in its place among the events. A promise would let later events of the same read pass it. */
  relay(method: string, params: unknown, resolve: Pending["resolve"], reject: Pending["reject"]): void {
    if (this.ended) reject(this.#endError(false));
    else this.#pending.add(this.connection.write(params, { session: this, method, resolve, reject }));
  }

  on<E extends keyof Events>(event: E, listener: (params: Events[E][0]) => void): () => void {
    this.#listeners.set(event, [...(this.#listeners.get(event) ?? []), listener]);
    return () => this.#listeners.set(event, this.#listeners.get(event)?.filter((each) => each !== listener) ?? []);
  }

  dispatch(event: string, params: unknown): void {
    for (const listener of this.#listeners.get(event) ?? []) listener(params as never);
    this.onEvent?.(event, params);
  }

  answered(id: number): void {
    this.#pending.delete(id);
  }

  /** Fails what is pending here, and nothing else. */
  failPending(error: CdpError): void {
    for (const id of this.#pending) this.connection.takePending(id)?.reject(error);
  }

  end(why: "detached" | "disconnected"): void {
    if (this.ended) return;
    this.ended = why;
    for (const child of this.children) child.end(why);
    this.parent?.children.delete(this);
    this.connection.forget(this);
    if (this.#pending.size > 0) this.failPending(this.#endError(true));
    this.#listeners.clear();
    this.onEnd?.();
  }

  #endError(sent: boolean): CdpError {
    return this.ended === "disconnected"
      ? new CdpError("disconnected", "The connection to the browser dropped.", sent)
      : new CdpError("detached", "The browser detached from the page.", sent);
  }
}

/** One socket or pipe to a browser, multiplexing its flat sessions. */
export class CdpConnection {
  readonly root: CdpSession = new CdpSession(this);
  dialect: Dialect | undefined;
  #lastId = 0;
  readonly #sessions = new Map<string, CdpSession>();
  readonly #pending = new Map<number, Pending>();

  constructor(
    readonly transport: Transport,
    onFault: (error: unknown) => void,
  ) {
    transport.listen(
      (message) => {
        try {
          if (typeof message === "string") this.#receive(message);
          else this.#drop(message);
        } catch (error) {
          onFault(error);
        }
      },
      () => this.root.end("disconnected"),
    );
  }

  session(id: string, parent: CdpSession = this.root): CdpSession {
    const session = this.#sessions.get(id) ?? new CdpSession(this, id, parent);
    this.#sessions.set(id, session);
    return session;
  }

  write(params: unknown, pending: Pending): number {
    const id = ++this.#lastId;
    const message = { id, method: pending.method, params, sessionId: pending.session.id };
    const text = JSON.stringify(message);
    this.dialect?.beforeCommand(pending.method, text);
    this.#pending.set(id, pending);
    logTraffic?.(">", message, text.length);
    this.transport.send(text);
    return id;
  }

  takePending(id: number): Pending | undefined {
    const pending = this.#pending.get(id);
    this.#pending.delete(id);
    pending?.session.answered(id);
    return pending;
  }

  forget(session: CdpSession): void {
    if (session.id) this.#sessions.delete(session.id);
  }

  /** Only the call or the tab that the message was for hears of it. */
  #drop({ head, tail }: Oversized): void {
    const [, id, method] = /^\{"(?:id":(\d+)|method":"([\w.]+))/.exec(head) ?? [];
    const sessionId = /"sessionId":"(\w+)"\}$/.exec(tail)?.[1] ?? "";
    const error = new CdpError("too-large", `The browser's answer is over ${MAX_MESSAGE_BYTES} bytes.`);
    if (id) this.takePending(Number(id))?.reject(error);
    else this.#sessions.get(sessionId)?.dispatch("oversized", { method });
  }

  #receive(text: string): void {
    const message: Incoming = JSON.parse(text);
    logTraffic?.("<", message, text.length);
    const { id, sessionId, method, params, result, error } =
      this.dialect && message.method ? (this.dialect.translate(message) ?? {}) : message;
    if (id !== undefined) {
      const pending = this.takePending(id);
      if (error) pending?.reject(fromProtocol(pending.method, error), error);
      else pending?.resolve(result ?? {});
    } else if (method) {
      if (method === "Target.detachedFromTarget") this.#sessions.get(params?.sessionId ?? "")?.end("detached");
      (sessionId ? this.#sessions.get(sessionId) : this.root)?.dispatch(method, params);
    }
  }
}
