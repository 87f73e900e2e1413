// The methods that are made of other calls. Each step goes the way of any call, so they belong here and not with the handlers.
import { type ReplayHost, replay } from "../flows/replay.js";
import type { Call } from "../rpc/call.js";
import { quoted } from "../rpc/errors.js";
import { isMethod, isTabMethod, type MethodName, type ParsedParams } from "../rpc/methods/index.js";
import { Unit } from "../rpc/unit.js";
import { invalidParams, type Request } from "../rpc/validate.js";
import { parseRequest } from "./request.js";
import type { Session } from "./sharing/session.js";
import { inTurn, type TabCall, type UnitHandler } from "./tab-calls.js";
import type { Caller } from "./tenants/tenant.js";

function parseStep(caller: Caller, tab: string, { method, params }: ParsedParams<"tab.run">["steps"][number]): Request {
  if (!isMethod(method) || !isTabMethod(method) || method === "tab.run" || method === "tab.replay") {
    throw invalidParams(
      `${quoted(method)} cannot be a step: steps are the methods that take a tab, but for tab.run and tab.replay.`,
    );
  }
  if ((params?.tab ?? tab) !== tab) throw invalidParams('A step cannot name another "tab".');
  if (params?.idempotencyKey !== undefined) throw invalidParams('Put the "idempotencyKey" on tab.run, not on a step.');
  return parseRequest(caller, method, { ...params, tab });
}

/** The steps of `tab.run`, within its turn. All are checked before the first runs. */
async function runSteps(tabCall: TabCall, call: Call, { tab, steps }: ParsedParams<"tab.run">): Promise<unknown[]> {
  const unit = new Unit(call, tabCall.shared.tab.settings.limits.maxResultBytes);
  const requests = steps.map((step, index) => unit.check(index, () => parseStep(tabCall.caller, tab, step)));
  for (const [index, request] of requests.entries()) {
    const timeoutMs = steps[index]?.params?.timeoutMs === undefined ? undefined : request.params.timeoutMs;
    await unit.run(index, timeoutMs, (stepCall) => inTurn(tabCall, request, stepCall));
  }
  return unit.results;
}

function replayHost(tabCall: TabCall, session: Session): ReplayHost {
  const { shared, caller, client } = tabCall;
  return {
    tab: shared.tab,
    parse: (method, params) => parseRequest(caller, method, params),
    run: (request, call) => inTurn(tabCall, request, call),
    inPopup(popup, call, work) {
      const other = session.tabs.get(popup.id);
      return other?.takeTurn(client, call, { changes: true }, () => work(replayHost({ ...tabCall, shared: other }, session)));
    },
    redacted: (data) => session.secrets.redactor.data(data),
    willEnterPassword: (password) => session.trace?.hide(password),
    stepBegins: (step) => session.events.publish({ type: "replay", tab: shared.tab.id, by: client, data: { step } }),
  };
}

/** What runs in place of a handler, if the method is made of other calls. */
export function unitHandler(name: MethodName, session: Session): UnitHandler | undefined {
  if (name === "tab.run") return async (tabCall, call, params) => ({ results: await runSteps(tabCall, call, params) });
  if (name !== "tab.replay") return undefined;
  return async (tabCall, call, params) => ({ results: await replay(replayHost(tabCall, session), call, params) });
}
