import { randomUUID } from "node:crypto";
import type { Protocol } from "devtools-protocol";
import type { Adoption, Listening, PageApi, Reply } from "../../injected/wire.js";
import type { Call } from "../../rpc/call.js";
import { TabwireError } from "../../rpc/errors.js";
import type { CdpSession } from "../cdp/connection.js";
import { CdpError, ignore, unlessUnsupported } from "../cdp/errors.js";
import type { Frame } from "./frames.js";

/** Filled in by the build: an expression that evaluates to the exports of injected/index.ts. */
declare const INJECTED_BUNDLE: string;

/** Chromium finds a world again by its name, so refs survive a reconnect, and two gateways never share one. */
export const WORLD_NAME = `tabwire-${randomUUID()}`;
export const BINDING = "tabwireReport";

const CALL = "function (method, args, explain) { return this.call(method, args, explain) }";
const ADOPT = "function (...args) { this.adopt(...args) }";

/** An obstacle that may clear if the caller waits. */
export class PassingObstacle extends TabwireError {}

type Returned<M extends keyof PageApi> = Awaited<ReturnType<PageApi[M]>>;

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
export class World {
  /** The child frames whose elements the page has been told of. */
  readonly knownFrames = new WeakSet<Frame>();
  /** The nodes that the page has been told have a listener, by backend id. */
  listeners = new Map<number, Listening>();
  /** Nodes that CDP counts and no closed shadow root explains. */
  unexplainedNodes = 0;
  /** How often the page has been handed nodes. */
  adoptions = 0;
  /** Whether the last snapshot's discovery had nothing to hand it. */
  steady = false;
  #installing: { cdp: CdpSession; done: Promise<Installation> } | undefined;
  #mapped = 0;
  #ended = false;

  constructor(readonly frame: Frame) {}

  end(): void {
    this.#ended = true;
  }

  #requireCurrent(): void {
    if (this.#ended) throw new CdpError("context-gone", "The page navigated during the call.", false);
  }

  async isolatedContext(): Promise<number> {
    const { cdp, id: frameId } = this.frame;
    return (await cdp.send("Page.createIsolatedWorld", { frameId, worldName: WORLD_NAME })).executionContextId;
  }

  async #install(cdp: CdpSession): Promise<Installation> {
    const contextId = await this.isolatedContext();
    this.#requireCurrent();
    const expression = `globalThis.__tabwire = Object.hasOwn(globalThis, "__tabwire") ? __tabwire : ${INJECTED_BUNDLE}.install()`;
    const { result, exceptionDetails } = await cdp.send("Runtime.evaluate", { expression, contextId });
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
      this.#requireCurrent();
      return installation;
    } catch (error) {
      this.#installing = undefined;
      throw error;
    }
  }

  /** The one typed stub into the page. Obstacles are thrown with their diagnostics. */
  call<M extends keyof PageApi>(call: Call, method: M, ...args: Parameters<PageApi[M]>): Promise<Returned<M>> {
    return this.attempt(call, true, method, ...args);
  }

  /** Without `explain`, an obstacle that may pass comes without diagnostics, which are costly. */
  attempt<M extends keyof PageApi>(
    call: Call,
    explain: boolean,
    method: M,
    ...args: Parameters<PageApi[M]>
  ): Promise<Returned<M>> {
    return call.race(this.#invoke(call, explain, method, args)) as Promise<Returned<M>>;
  }

  /** For clean-up, which must also follow a call that was aborted. */
  tell<M extends keyof PageApi>(method: M, ...args: Parameters<PageApi[M]>): void {
    this.#invoke(undefined, false, method, args).catch(ignore);
  }

  async #invoke(call: Call | undefined, explain: boolean, method: string, args: unknown[]): Promise<unknown> {
    const { cdp, objectId } = await this.#installed();
    call?.throwIfAborted();
    const { result, exceptionDetails } = await cdp
      .send("Runtime.callFunctionOn", {
        objectId,
        functionDeclaration: CALL,
        arguments: [{ value: method }, { value: args }, { value: explain }],
        awaitPromise: true,
      })
      .catch((error: unknown) => {
        // A document can be replaced with no navigation, as by a javascript: URL.
        if (error instanceof CdpError && error.fault === "context-gone" && !this.#ended) this.frame.leaveDocument();
        throw error;
      });
    if (exceptionDetails) throw new Error(`The page script failed in ${method}: ${exceptionDetails.exception?.description}`);
    const reply: Reply<unknown> & { issued: number } = JSON.parse(result.value);
    if (reply.issued > this.#mapped && !this.#ended) {
      this.frame.tab.refs.extend(this, this.#mapped + 1, reply.issued - this.#mapped);
      this.#mapped = reply.issued;
    }
    this.#translate(reply);
    if (!("obstacle" in reply)) return reply.value;
    const { kind, message, passing, hint, inputSent, diagnostics } = reply.obstacle;
    throw new (passing ? PassingObstacle : TabwireError)(kind, message, { hint, inputSent, diagnostics });
  }

  globalRef(local: number): number {
    this.#requireCurrent();
    return this.frame.tab.refs.toGlobal(this, local);
  }

  /** Turns this document's refs into the tab's, and names the frame beside each. */
  #translate(value: object): void {
    for (const child of Object.values(value)) if (typeof child === "object" && child !== null) this.#translate(child);
    if (!("ref" in value) || typeof value.ref !== "number") return;
    // An action may have navigated by now; its refs are then simply stale.
    value.ref = this.frame.tab.refs.toGlobal(this, value.ref);
    if (this.frame.parent && "role" in value) Object.assign(value, { frame: this.frame.name });
  }

  /** The document in the page's own world. Asking for listeners through an isolated world's handle can crash the renderer. */
  async pageDocument(): Promise<string> {
    const installation = await this.#installed();
    const { cdp, objectId } = installation;
    const find = async (): Promise<string | undefined> => {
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
    this.adoptions++;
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
