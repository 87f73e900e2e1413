import { type Method, type Policy, ROLES, type Role } from "../rpc/define.js";
import { TabwireError } from "../rpc/errors.js";
import { METHODS, type MethodName } from "../rpc/methods/index.js";
import { type CommonParams, parseParams } from "../rpc/validate.js";

/** A call that is valid, and allowed for its token. */
export interface Request {
  name: MethodName;
  method: Method;
  params: CommonParams;
  policy: Policy;
}

function authorise(role: Role, name: string, needed: Role): void {
  if (ROLES.indexOf(role) >= ROLES.indexOf(needed)) return;
  throw new TabwireError("FORBIDDEN", `This use of ${name} needs the ${needed} token; the connection has the ${role} token.`);
}

export function parseRequest(role: Role, name: MethodName, written: unknown): Request {
  const method = METHODS[name];
  authorise(role, name, method.policy.role);
  const params = parseParams(method, written);
  const added = method.escalate?.(params);
  if (added?.role) authorise(role, name, added.role);
  return { name, method, params, policy: added ? { ...method.policy, ...added } : method.policy };
}
