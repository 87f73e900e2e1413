import { HANDLERS } from "../handlers/index.js";
import type { HandlerContext, Services } from "../handlers/types.js";
import { Call } from "../rpc/call.js";
import { type Dispatcher, Envelope } from "../rpc/envelope.js";
import { type ErrorData, TabwireError } from "../rpc/errors.js";
import type { Limits } from "../rpc/limits.js";
import { isTabMethod, isUnit, METHODS, type MethodName, type Result } from "../rpc/methods/index.js";
import { Signal } from "../rpc/signal.js";
import type { Request } from "../rpc/validate.js";
import { audited, auditRefusal } from "./audited.js";
import type { Observer } from "./observer.js";
import type { Peer } from "./peer.js";
import { parseRequest, redacted, redactedError } from "./request.js";
import { PeerServices } from "./services.js";
import type { Session } from "./sharing/session.js";
import type { Caller } from "./tenants/tenant.js";
import { runTabCall } from "./units.js";

/** A connection may have this many messages of the largest size unanswered. */
const PENDING_MESSAGES = 3;

export type Receiver = (text: string) => Promise<string | undefined>;

/** The one way in for every call: validate, authorise, join or queue, run under the deadline, and map the error. */
export class Pipeline {
  draining = false;
  readonly #running = new Set<Call>();
  readonly #finished = new Signal();
  readonly #envelope: Envelope;

  constructor(
    private readonly status: (caller: Caller) => Promise<Result<"gateway.status">>,
    private readonly limits: Limits,
    private readonly observer: Observer,
  ) {
    this.#envelope = new Envelope(limits);
  }

  receiverFor(peer: Peer): Receiver {
    const services = new PeerServices(peer, this.status);
    const dispatcher: Dispatcher = {
      run: (name, params, id) => this.#run(peer, services, name, params, id),
      cancel: (id) => peer.cancel(id),
    };
    return async (text) => {
      peer.pendingBytes += text.length;
      try {
        return await this.#envelope.receive(text, dispatcher);
      } finally {
        peer.pendingBytes -= text.length;
      }
    };
  }

  #requireRoom(peer: Peer): void {
    const { maxInFlight, maxMessageBytes } = this.limits;
    if (peer.calls.size < maxInFlight && peer.pendingBytes <= Math.max(maxMessageBytes * PENDING_MESSAGES, maxInFlight * 1000))
      return;
    const what = peer.calls.size < maxInFlight ? "too many bytes of calls" : `${maxInFlight} calls (maxInFlight)`;
    throw new TabwireError("LIMIT_EXCEEDED", `This connection has ${what} unanswered.`, {
      retryable: true,
      hint: "Wait for some replies first.",
    });
  }

  async #run(peer: Peer, services: Services, name: MethodName, written: unknown, id: unknown): Promise<unknown> {
    const started = performance.now();
    let call: Call | undefined;
    let failure: TabwireError | undefined;
    let session: Session | undefined;
    const { token } = peer.caller;
    // A call with an idempotency key outlives its connection, but not its token's grant.
    const stopListening = token.onEnd(({ error }) => call?.abort(error));
    try {
      token.requireInForce();
      const request = parseRequest(peer.caller, name, written);
      this.#requireRoom(peer);
      session = peer.caller.tenant.sessions.of(request.params);
      call = new Call(request.params.timeoutMs);
      call.isFirm = !isUnit(name) || (Object.hasOwn(written ?? {}, "timeoutMs") && !request.params.pauseForApprovals);
      peer.calls.set(call, { id, durable: false });
      this.#running.add(call);
      return await call.race(this.#once(peer, services, request, call));
    } catch (error) {
      if (!call) auditRefusal(peer, name, written, error);
      failure = this.#explain(peer, session, error, name, call);
      throw failure;
    } finally {
      stopListening();
      if (call) {
        call.end();
        peer.calls.delete(call);
        this.#running.delete(call);
        this.#finished.emit();
      }
      const ms = performance.now() - started;
      peer.caller.tenant.metrics.callEnded(name, failure?.kind, ms);
      this.observer.log.debug({ method: name, outcome: failure?.kind ?? "ok", ms: Math.round(ms) }, "call");
    }
  }

  #once(peer: Peer, services: Services, request: Request, call: Call): Promise<unknown> {
    const { name, params } = request;
    const { sessions } = peer.caller.tenant;
    const { closedTabs, byName, closedSessions } = sessions;
    if (params.idempotencyKey === undefined) return this.#start(peer, services, request, call);
    const session = sessions.of(params);
    const epoch = session?.epoch ?? closedTabs.get(params.tab ?? "") ?? closedSessions.get(params.session ?? "");
    // A call to a tab that never was can only fail.
    if (params.tab !== undefined && epoch === undefined) return this.#start(peer, services, request, call);
    // These keys go by the session's name: an open comes before its session, and a repeated close must not close a later one.
    const byNameOnly =
      name === "session.close" ? `close ${params.session}` : epoch ? undefined : `${peer.caller.role} ${params.name}`;
    const key = byNameOnly ? { key: `${byNameOnly}\0${params.idempotencyKey}` } : { epoch, key: params.idempotencyKey };
    const client = session && peer.join(session);
    let isFirst = false;
    Object.assign(peer.calls.get(call) ?? {}, { durable: true });
    const outcome = peer.caller.tenant.idempotency.once(key, request, call, peer, () => {
      isFirst = true;
      return call
        .race(this.#start(peer, services, request, call))
        .catch((error: unknown) => Promise.reject(this.#explain(peer, session, error, name, call)));
    });
    if (client !== undefined) session?.runOn(outcome, peer, client);
    if (isFirst || name !== "session.open") return outcome;
    // A repeated open must still join its new connection to the session.
    return outcome.then((opened) => {
      const same = byName.get((opened as { session: string }).session);
      peer.name ??= params.client;
      if (same) peer.join(same, params.client);
      return opened;
    });
  }

  #start(peer: Peer, services: Services, request: Request, call: Call): Promise<unknown> {
    return audited(peer, request, call, () => this.#handle(peer, services, request, call));
  }

  async #handle(peer: Peer, services: Services, request: Request, call: Call): Promise<unknown> {
    const { name, method, params } = request;
    if (this.draining) throw new TabwireError("CANCELLED", "The gateway is shutting down.");
    const { caller } = peer;
    if (!isTabMethod(name)) {
      const handler = HANDLERS[name] as (params: unknown, context: HandlerContext) => unknown;
      const intercepts = !!request.policy.intercepts && caller.role !== "admin";
      const session = caller.tenant.sessions.byName.get(params.session ?? "");
      const handle = async (): Promise<unknown> => {
        session?.writes.admit(caller, request);
        if (intercepts) session?.secrets.admitEverywhere();
        return handler(params, { call, services, intercepts });
      };
      const client = session ? peer.clientIn(session) : "";
      const trace = session?.trace;
      return redacted(
        { caller, client, secrets: session?.secrets },
        name,
        await (trace ? trace.note(client, request, handle) : handle()),
      );
    }
    const { sessions } = caller.tenant;
    const id = params.tab as string;
    const found = sessions.tabs.get(id);
    found?.session.context.upstream.markUsed();
    if (found) {
      const tabCall = { shared: found.shared, client: peer.join(found.session), caller, services };
      return runTabCall(tabCall, found.session, request, call);
    }
    const result = sessions.closedTabs.has(id) ? method.onClosedTab?.(params) : undefined;
    if (!result) throw sessions.missingTab(id);
    return result;
  }

  #explain(
    { caller }: Peer,
    session: Session | undefined,
    error: unknown,
    name: MethodName,
    call: Call | undefined,
  ): TabwireError {
    if (!(error instanceof TabwireError)) this.observer.fault(`${name} failed unexpectedly`, error);
    const known = error instanceof TabwireError ? error : new TabwireError("INTERNAL_ERROR", "Internal error.");
    const added: Partial<ErrorData> = call?.progress.unit
      ? { step: call.progress.unit.step, results: call.progress.unit.results }
      : {};
    if (METHODS[name].policy.action || isUnit(name)) added.inputSent = known.data.inputSent ?? call?.progress.inputSent ?? "no";
    // A repeat that only joined the first call cannot know what that has pressed.
    if (added.inputSent && !METHODS[name].policy.action && call?.progress.isPress !== undefined)
      added.committed = call.progress.committed;
    const { redactor } = session?.secrets ?? caller.tenant.secrets;
    return redactedError(redactor, known.with({ ...call?.progress.soFar })).with(added);
  }

  /** Refuses new calls, gives the running ones until `drainMs`, and cancels what is left. */
  async drain(): Promise<void> {
    this.draining = true;
    const patience = new Call(this.limits.drainMs + 1000);
    await this.#finished.until(patience, () => this.#running.size === 0, this.limits.drainMs).finally(() => patience.end());
    for (const call of this.#running) call.abort(new TabwireError("CANCELLED", "The gateway is shutting down."));
    // Lets the last replies be written.
    await new Promise((done) => setImmediate(done));
  }
}
