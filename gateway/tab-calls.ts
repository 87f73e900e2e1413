// How a call runs on its tab: the turn, the lease, the way to the page, and the event that tells others.
import { HANDLERS } from "../handlers/index.js";
import type { Services, TabScope } from "../handlers/scope.js";
import { Call } from "../rpc/call.js";
import type { Role } from "../rpc/define.js";
import { quoted, TabwireError } from "../rpc/errors.js";
import type { EventData } from "../rpc/events.js";
import type { ActionResult } from "../rpc/methods/acting.js";
import { isMethod, isTabMethod, type ParsedParams } from "../rpc/methods/index.js";
import type { Point } from "../rpc/shapes.js";
import { invalidParams } from "../rpc/validate.js";
import { admit, type Request } from "./request.js";
import type { SharedTab } from "./sharing/shared-tab.js";

export interface TabCall {
  shared: SharedTab;
  client: string;
  services: Services;
}

/** Runs a call whose turn it is. */
async function inTurn(
  { shared, client, services }: TabCall,
  { name, method, params, policy }: Request,
  call: Call,
): Promise<unknown> {
  const { tab, lease, session } = shared;
  const scope: TabScope = { tab, lease, call, client, services };
  const handle = (): Promise<unknown> =>
    (HANDLERS[name] as (params: unknown, scope: TabScope) => Promise<unknown>)(params, scope);
  const announce = (data: EventData<"action">): void => session.events.publish({ type: "action", tab: tab.id, by: client, data });
  try {
    call.throwIfAborted();
    if (tab.closed) return method.onClosedTab?.(params) ?? Promise.reject(tab.obstruction());
    if (policy.changes && !policy.leases) lease.admit(client);
    const result = await call.race(policy.pageless ? Promise.resolve(handle()) : tab.perform(call, policy, handle));
    if (policy.action)
      announce({ method: name, ok: true, point: (result as ActionResult).point, hit: (result as ActionResult).hit });
    return result;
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

export async function runOnTab(tabCall: TabCall, request: Request, call: Call): Promise<unknown> {
  const { shared, client } = tabCall;
  const { policy, params } = request;
  if (policy.closes && params.force) {
    if (shared.lease.allows(client)) shared.actor = client;
    return inTurn(tabCall, request, call);
  }
  if (policy.leases) shared.lease.keepUntilRenewed(client, call);
  const turn = shared.queue.enter(client, call);
  if (turn) await turn;
  if (policy.changes) shared.actor = client;
  try {
    const running = inTurn(tabCall, request, call);
    return policy.waits ? running : await running;
  } finally {
    shared.actor = undefined;
    shared.queue.leave();
  }
}

function admitStep(role: Role, tab: string, { method, params }: ParsedParams<"tab.run">["steps"][number]): Request {
  if (!isMethod(method) || !isTabMethod(method) || method === "tab.run") {
    throw invalidParams(`${quoted(method)} cannot be a step: steps are the methods that take a tab, but for tab.run.`);
  }
  if ((params?.tab ?? tab) !== tab) throw invalidParams('A step cannot name another "tab".');
  if (params?.idempotencyKey !== undefined) throw invalidParams('Put the "idempotencyKey" on tab.run, not on a step.');
  return admit(role, method, { ...params, tab });
}

/** The steps of `tab.run`, within its turn. All are checked before the first runs. */
export async function runSteps(
  tabCall: TabCall,
  role: Role,
  call: Call,
  { tab, steps }: ParsedParams<"tab.run">,
): Promise<unknown[]> {
  const unit = { step: 0, results: [] as unknown[] };
  const { progress } = call;
  progress.unit = unit;
  const requests = steps.map((step, index) => {
    unit.step = index;
    return admitStep(role, tab, step);
  });
  for (const [index, request] of requests.entries()) {
    unit.step = index;
    const stepCall = new Call(steps[index]?.params?.timeoutMs === undefined ? call.remainingMs : request.params.timeoutMs, call);
    // If the whole unit times out in this step, it must already count as having sent input.
    const sentBefore = progress.inputSent;
    if (request.policy.changes && sentBefore === "no") progress.inputSent = "maybe";
    try {
      unit.results.push(await inTurn(tabCall, request, stepCall));
    } catch (error) {
      // A retry would repeat the steps before this one, so their input counts too.
      const inputSent = sentBefore === "no" ? stepCall.progress.inputSent : sentBefore;
      throw error instanceof TabwireError ? error.with({ inputSent }) : error;
    } finally {
      stepCall.end();
      progress.inputSent = stepCall.progress.inputSent === "no" ? sentBefore : stepCall.progress.inputSent;
    }
  }
  return unit.results;
}
