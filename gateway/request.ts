import type { Redactor } from "../lib/redaction/redactor.js";
import { type Policy, ROLES, type Role } from "../rpc/define.js";
import { TabwireError } from "../rpc/errors.js";
import { METHODS, type MethodName, type Result } from "../rpc/methods/index.js";
import { parseParams, type Request } from "../rpc/validate.js";
import type { SessionSecrets } from "./secrets/session-secrets.js";
import type { Caller } from "./tenants/tenant.js";

function authorise(role: Role, name: string, needed: Role): void {
  if (ROLES.indexOf(role) >= ROLES.indexOf(needed)) return;
  throw new TabwireError("FORBIDDEN", `This use of ${name} needs the ${needed} token; the connection has the ${role} token.`);
}

function confine({ tenant, role, guardsSecrets }: Caller, name: string, { unconfined, exposes }: Policy): void {
  if (unconfined && !tenant.isDefault)
    throw new TabwireError("FORBIDDEN", `This use of ${name} is only for the tenant "default".`);
  if (exposes && guardsSecrets && role !== "admin")
    throw new TabwireError("FORBIDDEN", `This use of ${name} could show a secret, so --guard-secrets leaves it to admin tokens.`);
}

/** A session that is yet to be made may go to any of the tenant's browsers, so each must be able to take it. */
function requireCapable({ tenant: { sessions, browsers } }: Caller, request: Request): void {
  const { name, params } = request;
  const opens = name === "session.open";
  const context = (opens ? sessions.byName.get(params.name ?? "") : sessions.of(params))?.context;
  const engine = opens && !context ? browsers.engine : context?.engine;
  const lack = engine?.lackOf(request, context?.tabs.size ?? 0);
  if (lack) throw new TabwireError("UNSUPPORTED", lack.message, { hint: lack.hint });
}

export function parseRequest(caller: Caller, name: MethodName, written: unknown): Request {
  const method = METHODS[name];
  authorise(caller.role, name, method.policy.role);
  const params = parseParams(method, written);
  const added = method.escalate?.(params);
  if (added?.role) authorise(caller.role, name, added.role);
  const policy = added ? { ...method.policy, ...added } : method.policy;
  confine(caller, name, policy);
  const request = { name, method, params, policy };
  requireCapable(caller, request);
  return request;
}

/**
 * Base64 that happens to spell a secret must not be cut, and the steps of a unit have been redacted one by one.
 * The lists hold only what the operator and the clients wrote.
 */
const UNREDACTED =
  /^(page\.(screenshot|pdf)|download\.read|tab\.(run|replay)|(session|profile|secret)\.list|gateway\.status|rpc\.discover)$/;

/** Tells clients apart where it matters for passwords. A name alone is taken on trust. */
export const typistOf = ({ role }: Caller, client: string): string => `${role} ${client}`;

/** Every result passes here on its way to a client. `secrets` are those of the call's session, if it has one. */
export function redacted(
  { caller, client, secrets }: { caller: Caller; client: string; secrets: SessionSecrets | undefined },
  name: MethodName,
  result: unknown,
): unknown {
  if (UNREDACTED.test(name)) return result;
  // A client's own script, or its own saved login, may hold a password that it typed itself.
  const isOwn = name === "page.evaluate" || name === "session.storageState";
  const redactor = (isOwn ? secrets?.redactorFor(typistOf(caller, client)) : secrets?.redactor) ?? caller.tenant.secrets.redactor;
  if (name !== "session.storageState") return redactor.data(result);
  // Stored data is of no use unless it is whole.
  const { cookies, origins } = result as Result<typeof name>;
  const stored = [cookies.map(({ name, value }) => [name, value]), origins.map(({ origin: _, ...data }) => Object.values(data))];
  if (caller.role === "admin" || !redactor.finds(stored)) return result;
  throw new TabwireError("FORBIDDEN", "The session's storage holds a secret or a password, so only an admin may read it.", {
    hint: ["To keep a login, ", { give: "profile", to: "session.open" }, "."],
  });
}

export const redactedError = (redactor: Redactor, { kind, message, data }: TabwireError): TabwireError =>
  new TabwireError(kind, redactor.text(message), redactor.data(data));
