// How a call runs on its tab: the turn, the lease, the way to the page, and the event that tells others.

import type { Tab } from "../browser/tab/tab.js";
import { HANDLERS } from "../handlers/index.js";
import type { Services, TabHandlerContext } from "../handlers/types.js";
import { Call } from "../rpc/call.js";
import { quoted, TabwireError } from "../rpc/errors.js";
import type { EventData } from "../rpc/events.js";
import type { ActionResult } from "../rpc/methods/acting.js";
import { isMethod, isTabMethod, type ParsedParams } from "../rpc/methods/index.js";
import type { Point } from "../rpc/shapes.js";
import { invalidParams, type Request } from "../rpc/validate.js";
import type { Trace } from "./flows/trace.js";
import { parseRequest, redacted } from "./request.js";
import type { SharedTab } from "./sharing/shared-tab.js";
import type { Caller } from "./tenants/tenant.js";

export interface TabCall {
  shared: SharedTab;
  client: string;
  caller: Caller;
  services: Services;
}

/** An event never holds what was typed, which these may quote. */
function messageFor(error: unknown): string | undefined {
  if (!(error instanceof TabwireError) || error.kind === "INVALID_PARAMS") return undefined;
  return error.kind === "INVALID_VALUE" ? "The field did not take the value." : error.message;
}

/** Runs a call whose turn it is. */
export async function inTurn({ shared, client, caller, services }: TabCall, request: Request, call: Call): Promise<unknown> {
  const { name, method, params, policy } = request;
  const { tab, lease, session } = shared;
  call.client = client;
  const context: TabHandlerContext = { tab, lease, call, client, services, shown: session.shown };
  const handle = (): Promise<unknown> =>
    (HANDLERS[name] as (params: unknown, context: TabHandlerContext) => Promise<unknown>)(params, context);
  const recording = session.recordingOf(tab);
  const work = recording ? (): Promise<unknown> => recording.record(tab, call, request, handle) : handle;
  const perform = async (): Promise<unknown> => {
    if (policy.changes && !policy.leases) lease.require(client, params.leaseId);
    return call.race(policy.pageless ? Promise.resolve(work()) : tab.perform(call, policy, work));
  };
  const traced = (trace: Trace): Promise<unknown> =>
    trace.follow(trace.begin(client, request, tab), tab, call, request, (beforeFirstInput) => {
      context.beforeFirstInput = beforeFirstInput;
      return perform();
    });
  const announce = (data: EventData<"action">): void => session.events.publish({ type: "action", tab: tab.id, by: client, data });
  try {
    call.throwIfAborted();
    if (tab.closed) return method.onClosedTab?.(params) ?? Promise.reject(tab.obstruction());
    const result = await (session.trace ? traced(session.trace) : perform());
    if (policy.action)
      announce({
        method: name,
        ok: true,
        point: (result as ActionResult).point,
        hit: (result as ActionResult).hit ?? call.progress.target,
      });
    return redacted(caller, name, result);
  } catch (error) {
    const data = error instanceof TabwireError ? error.data : undefined;
    if (policy.action)
      announce({
        method: name,
        ok: false,
        kind: data?.kind ?? "INTERNAL_ERROR",
        message: messageFor(error),
        hit: call.progress.target,
        point: data?.diagnostics?.clickedPoint as Point | undefined,
      });
    throw error;
  }
}

export function runOnTab(tabCall: TabCall, request: Request, call: Call): Promise<unknown> {
  const { shared, client } = tabCall;
  const { policy, params } = request;
  if (policy.closes && params.force) {
    if (shared.lease.allows(client)) shared.actor = client;
    return inTurn(tabCall, request, call);
  }
  if (request.name === "tab.lease") shared.lease.keepUntilRenewed(client, call);
  const run = (): Promise<unknown> => shared.takeTurn(client, call, policy, () => inTurn(tabCall, request, call));
  const isPersonsInput = shared.lease.person === client && params.leaseId !== undefined && request.name.startsWith("input.");
  return isPersonsInput ? shared.session.personGuard.pass(shared.tab, call, request, run) : run();
}

function parseStep(caller: Caller, tab: string, { method, params }: ParsedParams<"tab.run">["steps"][number]): Request {
  if (!isMethod(method) || !isTabMethod(method) || /^tab\.(run|replay)$/.test(method)) {
    throw invalidParams(
      `${quoted(method)} cannot be a step: steps are the methods that take a tab, but for tab.run and tab.replay.`,
    );
  }
  if ((params?.tab ?? tab) !== tab) throw invalidParams('A step cannot name another "tab".');
  if (params?.idempotencyKey !== undefined) throw invalidParams('Put the "idempotencyKey" on tab.run, not on a step.');
  return parseRequest(caller, method, { ...params, tab });
}

/** The steps of one call. An error tells how far they got. */
export class Unit {
  step = 0;
  readonly results: unknown[] = [];
  #bytes = 0;

  constructor(
    private readonly call: Call,
    private readonly tab: Tab,
  ) {
    call.progress.unit = this;
  }

  check<T>(step: number, work: () => T): T {
    this.step = step;
    return work();
  }

  async run(step: number, timeoutMs: number | undefined, work: (stepCall: Call) => Promise<unknown>): Promise<void> {
    const { call, tab } = this;
    const { maxResultBytes } = tab.settings.limits;
    const stepCall = new Call(timeoutMs ?? call.remainingMs, call);
    this.step = step;
    try {
      const result = await work(stepCall);
      this.#bytes += Buffer.byteLength(JSON.stringify(result));
      if (this.#bytes > maxResultBytes) {
        const message = `This step ran, but with its result the reply would be over ${maxResultBytes} bytes (maxResultBytes).`;
        throw new TabwireError("LIMIT_EXCEEDED", message, { hint: "Send the steps that follow in another call." });
      }
      this.results.push(result);
    } catch (error) {
      // A retry would repeat the steps before this one, so their input counts too.
      throw error instanceof TabwireError ? error.with({ inputSent: call.progress.inputSent }) : error;
    } finally {
      stepCall.end();
    }
  }
}

/** The steps of `tab.run`, within its turn. All are checked before the first runs. */
export async function runSteps(tabCall: TabCall, call: Call, { tab, steps }: ParsedParams<"tab.run">): Promise<unknown[]> {
  const unit = new Unit(call, tabCall.shared.tab);
  const requests = steps.map((step, index) => unit.check(index, () => parseStep(tabCall.caller, tab, step)));
  for (const [index, request] of requests.entries()) {
    const timeoutMs = steps[index]?.params?.timeoutMs === undefined ? undefined : request.params.timeoutMs;
    await unit.run(index, timeoutMs, (stepCall) => inTurn(tabCall, request, stepCall));
  }
  return unit.results;
}
