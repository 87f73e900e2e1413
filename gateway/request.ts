import { type Policy, ROLES, type Role } from "../rpc/define.js";
import { TabwireError } from "../rpc/errors.js";
import { METHODS, type MethodName } from "../rpc/methods/index.js";
import { parseParams, type Request } from "../rpc/validate.js";
import type { Caller } from "./tenants/tenant.js";

function authorise(role: Role, name: string, needed: Role): void {
  if (ROLES.indexOf(role) >= ROLES.indexOf(needed)) return;
  throw new TabwireError("FORBIDDEN", `This use of ${name} needs the ${needed} token; the connection has the ${role} token.`);
}

function confine({ tenant, isGuarded }: Caller, name: string, { unconfined, exposes }: Policy): void {
  if (unconfined && !tenant.isDefault)
    throw new TabwireError("FORBIDDEN", `This use of ${name} is only for the tenant "default".`);
  if (exposes && isGuarded)
    throw new TabwireError("FORBIDDEN", `This use of ${name} could show a secret, so --guard-secrets leaves it to admin tokens.`);
}

export function parseRequest(caller: Caller, name: MethodName, written: unknown): Request {
  const method = METHODS[name];
  authorise(caller.role, name, method.policy.role);
  const params = parseParams(method, written);
  const added = method.escalate?.(params);
  if (added?.role) authorise(caller.role, name, added.role);
  const policy = added ? { ...method.policy, ...added } : method.policy;
  confine(caller, name, policy);
  return { name, method, params, policy };
}

/** Base64 that happens to spell a secret must not be cut. The steps of a unit have been redacted one by one. */
const UNREDACTED = /^(page\.(screenshot|pdf)|download\.read|tab\.(run|replay))$/;

export const redacted = ({ tenant }: Caller, name: MethodName, result: unknown): unknown =>
  UNREDACTED.test(name) ? result : tenant.secrets.redactor.data(result);
