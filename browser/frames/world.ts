import { randomUUID } from "node:crypto";
import type { Protocol } from "devtools-protocol";
import type { Adoption, PageApi, PageRequest, Reply } from "../../injected/wire.js";
import type { Call } from "../../rpc/call.js";
import { TabwireError } from "../../rpc/errors.js";
import type { CdpSession } from "../cdp/connection.js";
import { CdpError, ignore, unlessUnsupported } from "../cdp/errors.js";
import { Hiding } from "./hiding.js";
import type { RefMap } from "./refs.js";
import { LastReply } from "./replies.js";

/** Filled in by the build: an expression that evaluates to the exports of injected/index.ts. */
declare const INJECTED_BUNDLE: string;

/** Chromium finds a world again by its name, so refs survive a reconnect, and two gateways never share one. */
export const WORLD_NAME = `tabwire-${randomUUID()}`;
export const BINDING = "tabwireReport";

const CALL = "function (request) { return this.call(request) }";
const ADOPT = "function (...args) { this.adopt(...args) }";

let lastRequestId = 0;
const earlyReplies = new Map<number, (json: string) => void>();

/** A snapshot sends its tree through the binding, and then goes on to fingerprint its new refs. False for any other report. */
export function takeEarlyReply(payload: string): boolean {
  const id = /^\d+/.exec(payload)?.[0];
  if (id) earlyReplies.get(Number(id))?.(payload.slice(id.length));
  return id !== undefined;
}

/** An obstacle that may clear if the caller waits. */
export class TransientObstacle extends TabwireError {}

type Data = Record<string, unknown>;
type Returned<M extends keyof PageApi> = Awaited<ReturnType<PageApi[M]>>;

/** What a world needs of its frame. */
export interface WorldHost {
  readonly id: string;
  readonly name: string;
  readonly cdp: CdpSession;
  readonly parent: unknown;
  leaveDocument(): void;
}

interface Installation {
  cdp: CdpSession;
  contextId: number;
  /** Unlike a context id, an object id is never reused by another process. */
  objectId: string;
  document?: string;
}

export function exceptionText({ exception, text }: Protocol.Runtime.ExceptionDetails): string {
  return String(exception?.description ?? exception?.value ?? text)
    .replace(/\n\s+at .*/g, "")
    .slice(0, 2000);
}

/** The injected bundle in one document's isolated world, installed on first use. */
export class IsolatedWorld<Host extends WorldHost> {
  readonly #lastReply = new LastReply();
  readonly #hiding = new Hiding((method, ...args) => this.tell(method, ...args));
  #adoptions = 0;
  #installing: { cdp: CdpSession; done: Promise<Installation> } | undefined;
  #mapped = 0;
  #ended = false;

  constructor(
    readonly frame: Host,
    private readonly refs: RefMap<IsolatedWorld<Host>>,
  ) {}

  /** How often the page has been handed nodes. */
  get adoptions(): number {
    return this.#adoptions;
  }

  get ended(): boolean {
    return this.#ended;
  }

  end(): void {
    this.refs.forget(this);
    this.#lastReply.forget();
    this.#ended = true;
  }

  requireCurrent(): void {
    if (this.#ended) throw new CdpError("context-gone", "The page navigated during the call.", false);
  }

  async isolatedContext(): Promise<number> {
    const { cdp, id: frameId } = this.frame;
    return (await cdp.send("Page.createIsolatedWorld", { frameId, worldName: WORLD_NAME })).executionContextId;
  }

  async #install(cdp: CdpSession): Promise<Installation> {
    // A command can be held until the next page has committed, in whose process a context id may mean the page's own world.
    const uniqueIds = new Map<number, string>();
    const stopListening = cdp.on("Runtime.executionContextCreated", ({ context }) => uniqueIds.set(context.id, context.uniqueId));
    const contextId = await this.isolatedContext().finally(stopListening);
    const uniqueContextId = uniqueIds.get(contextId);
    this.requireCurrent();
    const install = `${INJECTED_BUNDLE}.install("${WORLD_NAME}")`;
    const expression = `globalThis.__tabwire = Object.hasOwn(globalThis, "__tabwire") ? __tabwire : ${cdp.connection.dialect?.pageScript(install) ?? install}`;
    const { result, exceptionDetails } = await cdp.send("Runtime.evaluate", {
      expression,
      ...(uniqueContextId ? { uniqueContextId } : { contextId }),
    });
    if (!result.objectId || exceptionDetails) {
      throw new TabwireError(
        "UNSUPPORTED",
        `The page script cannot run here: ${exceptionDetails && exceptionText(exceptionDetails)}`,
      );
    }
    return { cdp, contextId, objectId: result.objectId };
  }

  async #installed(): Promise<Installation> {
    const { cdp } = this.frame;
    if (this.#installing?.cdp !== cdp) this.#installing = { cdp, done: this.#install(cdp) };
    try {
      const installation = await this.#installing.done;
      this.requireCurrent();
      return installation;
    } catch (error) {
      this.#installing = undefined;
      throw error;
    }
  }

  /** Installs the script ahead of its first use. Should that fail, the first use tries again and tells why. */
  prepare(): void {
    this.pageDocument().catch(ignore);
  }

  /** The typed stub into the page. Obstacles are thrown with their diagnostics. */
  call<M extends keyof PageApi>(call: Call, method: M, ...args: Parameters<PageApi[M]>): Promise<Returned<M>> {
    return this.request(call, { method, args, explain: true }) as Promise<Returned<M>>;
  }

  /** Under no call, for clean-up, which must also follow a call that was aborted. */
  tell<M extends keyof PageApi>(method: M, ...args: Parameters<PageApi[M]>): Promise<unknown> {
    return this.#invoke(undefined, { method, args, explain: false });
  }

  request(call: Call, request: PageRequest): Promise<unknown> {
    return call.race(this.#invoke(call, request));
  }

  #send(cdp: CdpSession, objectId: string, request: PageRequest): Promise<string> {
    const id = request.method === "snapshot" ? ++lastRequestId : undefined;
    const base = id === undefined ? undefined : this.#lastReply.get();
    const returning = cdp
      .send("Runtime.callFunctionOn", {
        objectId,
        functionDeclaration: CALL,
        arguments: [{ value: JSON.stringify({ ...request, id, base: base?.id }) }],
        awaitPromise: true,
        userGesture: request.userGesture,
      })
      .then(
        ({ result, exceptionDetails }): string => {
          if (!exceptionDetails) return result.value;
          throw new Error(`The page script failed in ${request.method}: ${exceptionDetails.exception?.description}`);
        },
        (error: unknown) => {
          // A document can be replaced with no navigation, as by a javascript: URL.
          if (error instanceof CdpError && error.fault === "context-gone" && !this.#ended) this.frame.leaveDocument();
          throw error;
        },
      );
    if (id === undefined) return returning;
    return new Promise<string>((resolve, reject) => {
      earlyReplies.set(id, resolve);
      returning.then(resolve, reject).finally(() => earlyReplies.delete(id));
    }).then((sent) => this.#lastReply.take(id, sent, base));
  }

  async #invoke(call: Call | undefined, request: PageRequest): Promise<unknown> {
    const { cdp, objectId } = await this.#installed();
    if (call?.rights?.hidden) await this.#hiding.update(call.rights.hidden);
    call?.throwIfAborted();
    const sent = call?.rights?.isAdmin ? { ...request, isAdmin: true } : request;
    const reply: Reply<unknown> & { issued: number } = JSON.parse(await this.#send(cdp, objectId, sent));
    if (reply.issued > this.#mapped && !this.#ended) {
      this.refs.extend(this, this.#mapped + 1, reply.issued - this.#mapped);
      this.#mapped = reply.issued;
    }
    this.#translate(reply);
    if (!("obstacle" in reply)) return reply.value;
    const { kind, message, transient, hint, inputSent, diagnostics } = reply.obstacle;
    throw new (transient ? TransientObstacle : TabwireError)(kind, message, { hint, inputSent, diagnostics });
  }

  /** Turns this document's refs into the tab's, and names the frame beside each. */
  #translate(value: Data): void {
    for (const child of Array.isArray(value) ? value : Object.values(value))
      if (typeof child === "object" && child !== null) this.#translate(child);
    if (typeof value.ref !== "number") return;
    // An action may have navigated by now; its refs are then simply stale.
    value.ref = this.refs.toGlobal(this, value.ref);
    if (this.frame.parent && "role" in value) Object.assign(value, { frame: this.frame.name });
  }

  /** The document in the page's own world. Asking for listeners through an isolated world's handle can crash the renderer. */
  async pageDocument(): Promise<string> {
    const installation = await this.#installed();
    const { cdp, objectId } = installation;
    const find = async (): Promise<string | undefined> => {
      // With no context named, this runs in the top frame's own world. No page can replace `document`.
      if (!this.frame.parent) return (await cdp.send("Runtime.evaluate", { expression: "document" })).result.objectId;
      const { result } = await cdp.send("Runtime.callFunctionOn", { objectId, functionDeclaration: "() => document" });
      const { node } = await cdp.send("DOM.describeNode", { objectId: result.objectId, depth: 0 });
      return (await cdp.send("DOM.resolveNode", { backendNodeId: node.backendNodeId })).object.objectId;
    };
    installation.document ??= await find().catch(unlessUnsupported);
    return installation.document ?? "";
  }

  /** Hands the page nodes that only CDP can find. The handles are let go at once, so they keep no node alive. */
  async adopt(what: Adoption, backendNodeIds: number[]): Promise<void> {
    const { cdp, objectId, contextId: executionContextId } = await this.#installed();
    const objectGroup = randomUUID();
    this.#adoptions++;
    const resolved = await Promise.all(
      backendNodeIds.map((backendNodeId) =>
        cdp.send("DOM.resolveNode", { backendNodeId, executionContextId, objectGroup }).catch(ignore),
      ),
    );
    const nodes = resolved.map((node) => (node?.object.objectId ? { objectId: node.object.objectId } : { value: null }));
    const handing = cdp.send("Runtime.callFunctionOn", {
      objectId,
      functionDeclaration: ADOPT,
      arguments: [{ value: what }, ...nodes],
    });
    cdp.send("Runtime.releaseObjectGroup", { objectGroup }).catch(ignore);
    await handing;
  }
}
