// How a call runs on its tab: the turn, the lease, the way to the page, and the event that tells others.

import { HANDLERS } from "../handlers/index.js";
import type { HandledMethod, Services, TabHandlerContext } from "../handlers/types.js";
import type { Call } from "../rpc/call.js";
import { TabwireError } from "../rpc/errors.js";
import type { EventData } from "../rpc/events.js";
import type { ActionResult } from "../rpc/methods/acting.js";
import { isPress } from "../rpc/press.js";
import type { Point } from "../rpc/shapes.js";
import type { Request } from "../rpc/validate.js";
import { redacted, typistOf } from "./request.js";
import type { Holds } from "./scripts/holds.js";
import { hiddenFor } from "./secrets/guesses.js";
import type { SharedTab } from "./sharing/shared-tab.js";
import type { Caller } from "./tenants/tenant.js";
import type { Trace } from "./trace/trace.js";

export interface TabCall {
  shared: SharedTab;
  client: string;
  caller: Caller;
  services: Services;
  /** Within a script: takes a turn on a tab, in place of its client. */
  holds?: Holds;
}

export type UnitHandler = (tabCall: TabCall, call: Call, params: never) => Promise<unknown>;

/** An event never holds what was typed, which these may quote. */
function messageFor(error: unknown): string | undefined {
  if (!(error instanceof TabwireError) || error.kind === "INVALID_PARAMS") return undefined;
  return error.kind === "INVALID_VALUE" ? "The field did not take the value." : error.message;
}

/** Runs a call whose turn it is. */
export async function inTurn(tabCall: TabCall, request: Request, call: Call, unit?: UnitHandler): Promise<unknown> {
  const { shared, client, caller, services } = tabCall;
  const { name, method, params, policy } = request;
  const { tab, lease, session } = shared;
  const { secrets } = session;
  const isAdmin = caller.role === "admin";
  call.client = client;
  call.progress.isPress = isPress(name, params);
  call.rights = {
    mayChange: caller.role !== "observer" && lease.allows(client) && session.writes.letsAct(caller),
    isAdmin,
    maySeeSecrets: isAdmin,
    admitScript: isAdmin || caller.tenant.secrets.redactor.isEmpty ? undefined : secrets.admitScript,
    hidden: isAdmin ? undefined : hiddenFor(secrets, typistOf(caller, client), params),
  };
  const context: TabHandlerContext = { tab, lease, call, client, services, shown: session.shown };
  const handle = (): Promise<unknown> =>
    unit?.(tabCall, call, params as never) ??
    (HANDLERS[name as HandledMethod] as (params: unknown, context: TabHandlerContext) => Promise<unknown>)(params, context);
  const recording = session.recordingOf(tab);
  const work = recording ? (): Promise<unknown> => recording.record(tab, call, request, handle) : handle;
  const perform = async (): Promise<unknown> => {
    session.writes.admit(caller, request);
    if (policy.changes && !policy.leases) lease.require(client, params.leaseId);
    if (policy.action) secrets.typist = typistOf(caller, client);
    const ended = session.writes.follow(shared, call, policy, caller.token.name);
    const performing = call.race(policy.pageless ? Promise.resolve(work()) : tab.perform(call, policy, work));
    return ended ? performing.finally(ended) : performing;
  };
  const traced = (trace: Trace): Promise<unknown> =>
    trace.follow({ client, person: lease.person, tab, call }, request, (beforeFirstInput) => {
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
    const isReloaded = !policy.changes && tab.discard.wakers.has(call);
    return redacted({ caller, client, secrets }, name, isReloaded ? { ...(result as object), reloaded: true } : result);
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
  } finally {
    if (caller.role !== "observer") lease.tieTo(client, caller.token);
  }
}

export function runOnTab(tabCall: TabCall, request: Request, call: Call, unit?: UnitHandler): Promise<unknown> {
  const { shared, client } = tabCall;
  const { policy, params } = request;
  if (policy.closes && params.force) {
    if (shared.lease.allows(client)) shared.actor = client;
    return inTurn(tabCall, request, call);
  }
  if (request.name === "tab.lease") shared.lease.keepUntilRenewed(client, call);
  const run = (): Promise<unknown> => shared.takeTurn(client, call, policy, () => inTurn(tabCall, request, call, unit));
  const isPersonsInput = shared.lease.person === client && params.leaseId !== undefined && request.name.startsWith("input.");
  return isPersonsInput ? shared.session.personGuard.pass(shared.tab, call, request, run) : run();
}
