// The methods that are made of other calls. Each step goes the way of any call, so they belong here and not with the handlers.
import { type ReplayHost, replay } from "../flows/replay.js";
import type { Call } from "../rpc/call.js";
import { CHANGE, READ } from "../rpc/define.js";
import { quoted, TabwireError } from "../rpc/errors.js";
import { isMethod, isTabMethod, isUnit, type MethodName, type ParsedParams } from "../rpc/methods/index.js";
import { Unit } from "../rpc/unit.js";
import { invalidParams, type Request } from "../rpc/validate.js";
import { type Auditee, audited, auditRefusal } from "./audited.js";
import { parseRequest, redactedError } from "./request.js";
import { Holds } from "./scripts/holds.js";
import type { ScriptHost } from "./scripts/script.js";
import type { Session } from "./sharing/session.js";
import { Summary } from "./summary.js";
import { inTurn, runOnTab, type TabCall, type UnitHandler } from "./tab-calls.js";
import type { Caller } from "./tenants/tenant.js";

function parseStep(caller: Caller, unit: MethodName, tab: string, method: string, params: Record<string, unknown> = {}): Request {
  // A script may use tab.run and tab.replay, which cannot nest any further.
  if (!isMethod(method) || !isTabMethod(method) || (isUnit(method) && (unit !== "tab.script" || method === unit)))
    throw invalidParams(`${quoted(method)} cannot be a step of ${unit}: steps are the single calls that take a tab.`);
  if ((params.tab ?? tab) !== tab) throw invalidParams('A step cannot name another "tab".');
  if (params.idempotencyKey !== undefined) throw invalidParams(`Put the "idempotencyKey" on ${unit}, not on a step.`);
  return parseRequest(caller, method, { ...params, tab });
}

const auditeeOf = ({ caller, client }: TabCall): Auditee => ({ caller, clientIn: () => client });

/** Every step of every unit and script runs here, in its turn. */
function runStep(tabCall: TabCall, session: Session, request: Request, call: Call, summary?: Summary): Promise<unknown> {
  call.awaitsApprovals = true;
  const run = (): Promise<unknown> => inTurn(tabCall, request, call, unitHandler(request.name, session));
  const step = audited(auditeeOf(tabCall), request, call, run);
  return summary ? summary.note(request, call, step) : step;
}

/** `tab.run`, within its turn. All steps are checked before the first runs. */
function runSteps(tabCall: TabCall, session: Session, call: Call, params: ParsedParams<"tab.run">): Promise<object> {
  const { shared, caller } = tabCall;
  const { tab, steps } = params;
  const unit = new Unit(call, shared.tab.settings.limits.maxResultBytes);
  const requests = steps.map((step, index) =>
    unit.check(index, () => parseStep(caller, "tab.run", tab, step.method, step.params)),
  );
  const summary = params.summary ? new Summary(shared, call, params.brief) : undefined;
  const run = async (): Promise<object> => {
    for (const [index, request] of requests.entries()) {
      const timeoutMs = steps[index]?.params?.timeoutMs === undefined ? undefined : request.params.timeoutMs;
      await unit.run(index, timeoutMs, (stepCall) => runStep(tabCall, session, request, stepCall, summary));
    }
    return { results: unit.results };
  };
  return summary ? summary.addTo(run(), (look) => look()) : run();
}

function replayHost(tabCall: TabCall, session: Session): ReplayHost {
  const { shared, caller, client } = tabCall;
  return {
    tab: shared.tab,
    parse: (method, params) => parseRequest(caller, method, params),
    run: (request, call) => runStep(tabCall, session, request, call),
    inPopup(popup, call, work) {
      const other = session.tabs.get(popup.id);
      if (!other) return undefined;
      const there = (): ReturnType<typeof work> => work(replayHost({ ...tabCall, shared: other }, session));
      return tabCall.holds?.inTurn(other, call, CHANGE, there) ?? other.takeTurn(client, call, CHANGE, there);
    },
    redacted: (data) => session.secrets.redactor.data(data),
    willEnterPassword: (password) => session.secrets.keepOutOfTraces(password),
    stepBegins: (step) => session.events.publish({ type: "replay", tab: shared.tab.id, by: client, data: { step } }),
  };
}

function scriptHost(tabCall: TabCall, session: Session, holds: Holds, summary: Summary | undefined): ScriptHost {
  const { shared, caller, client } = tabCall;
  return {
    limits: shared.tab.settings.limits,
    parse(tab, method, params) {
      try {
        return parseStep(caller, "tab.script", tab, method, params);
      } catch (error) {
        // The script may catch it, and then its own line would not tell.
        if (isMethod(method)) auditRefusal(auditeeOf(tabCall), method, { ...params, tab }, error);
        throw error;
      }
    },
    async run(request, call) {
      const { method, params, policy } = request;
      const on = session.tabs.get(params.tab as string);
      if (on)
        return holds.inTurn(on, call, policy, () => runStep({ ...tabCall, shared: on, holds }, session, request, call, summary));
      const result = caller.tenant.sessions.closedTabs.has(params.tab as string) ? method.onClosedTab?.(params) : undefined;
      if (!result) throw new TabwireError("TAB_NOT_FOUND", `The session has no tab ${quoted(params.tab as string)}.`);
      return result;
    },
    redacted: (error) => redactedError(session.secrets.redactor, error),
    logged: (text) => session.events.publish({ type: "script", tab: shared.tab.id, by: client, data: { text } }),
  };
}

/** `tab.script` starts in its turn, and then takes one for each step. */
async function runAsScript(tabCall: TabCall, session: Session, request: Request, call: Call): Promise<unknown> {
  const { shared, client } = tabCall;
  const { tenant } = tabCall.caller;
  const { maxScripts } = shared.tab.settings.limits;
  const holds = new Holds(client, call);
  const handler = async (_: TabCall, __: Call, params: ParsedParams<"tab.script">): Promise<object> => {
    if (tenant.scripts >= maxScripts) {
      const hint = "Wait for one to end.";
      throw new TabwireError("LIMIT_EXCEEDED", `${maxScripts} scripts are running (maxScripts).`, { retryable: true, hint });
    }
    tenant.scripts++;
    try {
      const summary = params.summary ? new Summary(shared, call, params.brief) : undefined;
      const { runScript } = await import("./scripts/script.js");
      const running = runScript(scriptHost(tabCall, session, holds, summary), call, params);
      return await (summary?.addTo(running, (look) => holds.inTurn(shared, call, READ, look)) ?? running);
    } finally {
      tenant.scripts--;
    }
  };
  try {
    await holds.inTurn(shared, call, request.policy, async () => {});
    return await inTurn(tabCall, request, call, handler);
  } finally {
    holds.release();
  }
}

/** What runs in place of a handler, if the method is made of other calls and keeps its turn for them all. */
function unitHandler(name: MethodName, session: Session): UnitHandler | undefined {
  if (name === "tab.run") return async (tabCall, call, params) => runSteps(tabCall, session, call, params);
  if (name !== "tab.replay") return undefined;
  return async (tabCall, call, params) => ({ results: await replay(replayHost(tabCall, session), call, params) });
}

export function runTabCall(tabCall: TabCall, session: Session, request: Request, call: Call): Promise<unknown> {
  if (request.name === "tab.script") return runAsScript(tabCall, session, request, call);
  return runOnTab(tabCall, request, call, unitHandler(request.name, session));
}
