// How a call runs on its tab: the turn, the lease, the way to the page, and the event that tells others.
import { HANDLERS } from "../handlers/index.js";
import type { Services, TabHandlerContext } from "../handlers/types.js";
import { Call } from "../rpc/call.js";
import { quoted, TabwireError } from "../rpc/errors.js";
import type { EventData } from "../rpc/events.js";
import type { ActionResult } from "../rpc/methods/acting.js";
import { isMethod, isTabMethod, type ParsedParams } from "../rpc/methods/index.js";
import type { Point } from "../rpc/shapes.js";
import { invalidParams } from "../rpc/validate.js";
import { parseRequest, type Request, redacted } from "./request.js";
import type { SharedTab } from "./sharing/shared-tab.js";
import type { Caller } from "./tenants/tenant.js";

export interface TabCall {
  shared: SharedTab;
  client: string;
  caller: Caller;
  services: Services;
}

/** Runs a call whose turn it is. */
async function inTurn(
  { shared, client, caller, services }: TabCall,
  { name, method, params, policy }: Request,
  call: Call,
): Promise<unknown> {
  const { tab, lease, session } = shared;
  call.client = client;
  const context: TabHandlerContext = { tab, lease, call, client, services, shown: session.shown };
  const handle = (): Promise<unknown> =>
    (HANDLERS[name] as (params: unknown, context: TabHandlerContext) => Promise<unknown>)(params, context);
  const announce = (data: EventData<"action">): void => session.events.publish({ type: "action", tab: tab.id, by: client, data });
  try {
    call.throwIfAborted();
    if (tab.closed) return method.onClosedTab?.(params) ?? Promise.reject(tab.obstruction());
    if (policy.changes && !policy.leases) lease.require(client);
    const result = await call.race(policy.pageless ? Promise.resolve(handle()) : tab.perform(call, policy, handle));
    if (policy.action)
      announce({ method: name, ok: true, point: (result as ActionResult).point, hit: (result as ActionResult).hit });
    return redacted(caller, name, result);
  } catch (error) {
    const data = error instanceof TabwireError ? error.data : undefined;
    if (policy.action)
      announce({
        method: name,
        ok: false,
        kind: data?.kind ?? "INTERNAL_ERROR",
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
  if (policy.leases) shared.lease.keepUntilRenewed(client, call);
  return shared.takeTurn(client, call, policy, () => inTurn(tabCall, request, call));
}

function parseStep(caller: Caller, tab: string, { method, params }: ParsedParams<"tab.run">["steps"][number]): Request {
  if (!isMethod(method) || !isTabMethod(method) || method === "tab.run") {
    throw invalidParams(`${quoted(method)} cannot be a step: steps are the methods that take a tab, but for tab.run.`);
  }
  if ((params?.tab ?? tab) !== tab) throw invalidParams('A step cannot name another "tab".');
  if (params?.idempotencyKey !== undefined) throw invalidParams('Put the "idempotencyKey" on tab.run, not on a step.');
  return parseRequest(caller, method, { ...params, tab });
}

/** The steps of `tab.run`, within its turn. All are checked before the first runs. */
export async function runSteps(tabCall: TabCall, call: Call, { tab, steps }: ParsedParams<"tab.run">): Promise<unknown[]> {
  const unit = { step: 0, results: [] as unknown[] };
  call.progress.unit = unit;
  const { maxResultBytes } = tabCall.shared.tab.settings.limits;
  let bytes = 0;
  const requests = steps.map((step, index) => {
    unit.step = index;
    return parseStep(tabCall.caller, tab, step);
  });
  for (const [index, request] of requests.entries()) {
    unit.step = index;
    const stepCall = new Call(steps[index]?.params?.timeoutMs === undefined ? call.remainingMs : request.params.timeoutMs, call);
    try {
      const result = await inTurn(tabCall, request, stepCall);
      bytes += Buffer.byteLength(JSON.stringify(result));
      if (bytes > maxResultBytes) {
        const message = `This step ran, but with its result the reply would be over ${maxResultBytes} bytes (maxResultBytes).`;
        throw new TabwireError("LIMIT_EXCEEDED", message, { hint: "Send the steps that follow in another call." });
      }
      unit.results.push(result);
    } catch (error) {
      // A retry would repeat the steps before this one, so their input counts too.
      throw error instanceof TabwireError ? error.with({ inputSent: call.progress.inputSent }) : error;
    } finally {
      stepCall.end();
    }
  }
  return unit.results;
}
