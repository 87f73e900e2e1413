// What the audit log is told of a call or a step. It is never given a param but those that say where.
import { parseUrl } from "../browser/network/url-policy.js";
import type { Call } from "../rpc/call.js";
import { TabwireError } from "../rpc/errors.js";
import type { ActionResult } from "../rpc/methods/acting.js";
import type { MethodName } from "../rpc/methods/index.js";
import type { Request } from "../rpc/validate.js";
import { type Entry, isRefusal } from "./audit.js";
import type { Session } from "./sharing/session.js";
import type { Caller } from "./tenants/tenant.js";

export interface Auditee {
  readonly caller: Caller;
  clientIn(session: Session | undefined): string;
}

type Where = Partial<Record<"tab" | "session" | "approval" | "url", string>>;

function fullUrl(written: string): string | undefined {
  try {
    return parseUrl(written).href;
  } catch {
    return undefined;
  }
}

/** Returns the function that writes the line. Where the call is made is read now, since it may close its tab or leave its page. */
function begin(who: Auditee, method: MethodName, params: Where): (more: Pick<Entry, "outcome" | "target">, made?: Where) => void {
  const { tenant, token } = who.caller;
  const { sessions } = tenant;
  const before = sessions.of(params);
  const shown = before?.tabs.get(params.tab ?? "")?.tab;
  const opens = (method === "page.navigate" || method === "tab.open") && typeof params.url === "string";
  const url = opens ? fullUrl(params.url as string) : shown?.url;
  const approval = before && params.approval !== undefined ? params.approval.trim() : undefined;
  const client = before && who.clientIn(before);
  return (more, made = {}) => {
    const session = before ?? sessions.of({ session: made.session });
    const place = { session: session?.name, tab: shown?.id ?? made.tab, url, approval };
    const { redactor } = session?.secrets ?? tenant.secrets;
    tenant.audit?.write(
      { tenant: tenant.name, token: token.name, client: client ?? who.clientIn(session), method, ...place, ...more },
      redactor.text,
    );
  };
}

/** For a call that was turned away before it could start. Its params have not been checked. */
export function auditRefusal(who: Auditee, method: MethodName, written: unknown, error: unknown): void {
  if (!who.caller.tenant.audit || !(error instanceof TabwireError) || !isRefusal(error.kind)) return;
  const texts = Object.entries(written ?? {}).filter(([, value]) => typeof value === "string");
  begin(who, method, Object.fromEntries(texts))({ outcome: error.kind });
}

/** Runs a call or a step, and records it if it changes something or is refused. */
export function audited(
  who: Auditee,
  { name, params, policy }: Request,
  call: Call,
  run: () => Promise<unknown>,
): Promise<unknown> {
  const { audit } = who.caller.tenant;
  if (!audit) return run();
  const record = begin(who, name, params);
  const recorded = async (): Promise<unknown> => {
    try {
      if (policy.changes) audit.requireWritable();
      const result = (await call.race(run())) as Partial<ActionResult> & Where;
      const made = name === "session.open" || name === "tab.open" ? result : undefined;
      const action = policy.action ? result : undefined;
      if (policy.changes)
        record({ outcome: action?.unconfirmed ? "unconfirmed" : "ok", target: action?.hit ?? call.progress.target }, made);
      return result;
    } catch (error) {
      const outcome = error instanceof TabwireError ? error.kind : "INTERNAL_ERROR";
      if (policy.changes || isRefusal(outcome)) record({ outcome, target: call.progress.target });
      throw error;
    }
  };
  return recorded();
}
