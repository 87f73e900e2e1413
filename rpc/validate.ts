import * as v from "valibot";
import type { Method, Policy } from "./define.js";
import { quoted, TabwireError } from "./errors.js";
import type { MethodName } from "./methods/index.js";
import { withOwnNames } from "./reserved-names.js";

export interface CommonParams {
  timeoutMs: number;
  idempotencyKey?: string;
  keepFailure?: boolean;
  tab?: string;
  session?: string;
  name?: string;
  client?: string;
  force?: boolean;
  leaseId?: string;
  approval?: string;
  pauseForApprovals?: boolean;
}

/** A call that is valid, and allowed for its token. */
export interface Request {
  name: MethodName;
  method: Method;
  params: CommonParams;
  policy: Policy;
}

const FIRST_ISSUE = { abortEarly: true };

export function parseParams(method: Method, written: unknown): CommonParams {
  const params = withOwnNames(written, method.params.entries);
  if (Array.isArray(params) && params.length > 0) throw invalidParams("Params go by name, in an object.");
  const parsed = v.safeParse(method.params, Array.isArray(params) ? {} : (params ?? {}), FIRST_ISSUE);
  if (!parsed.success) throw invalidParams(explain(misspelling(method, params) ?? parsed.issues[0], method));
  const problem = listForObject(params, parsed.output) ?? method.check?.(parsed.output);
  if (problem) throw invalidParams(problem);
  return parsed.output as CommonParams;
}

export function invalidParams(message: string): TabwireError {
  return new TabwireError("INVALID_PARAMS", message);
}

/** valibot takes a list for an object whose fields are all optional, and its items would be lost without a word. */
function listForObject(written: unknown, parsed: unknown): string | undefined {
  const became = (name: string): unknown => (parsed as Record<string, unknown>)[name];
  const [name] =
    Object.entries(written ?? {}).find(
      ([key, value]) => Array.isArray(value) && value.length > 0 && !Array.isArray(became(key)),
    ) ?? [];
  return name && `Param ${quoted(name)} must be an object, not a list.`;
}

/** A misspelt param is also a missing one, and the misspelling is the more useful to name. */
function misspelling(method: Method, params: unknown): string | undefined {
  return Object.keys(params ?? {}).find((key) => !Object.hasOwn(method.params.entries, key));
}

/** Never repeats the value received: it may be a password. */
function explain(issue: v.GenericIssue | string, method: Method): string {
  if (typeof issue === "string") {
    return `Unknown param ${quoted(issue)}. The params are: ${Object.keys(method.params.entries).join(", ")}.`;
  }
  // Of a param's several forms, the one that the value came closest to says the most.
  const inner = issue.type === "union" ? issue.issues?.find(({ path }) => path) : undefined;
  if (inner?.path && issue.path) return explain({ ...inner, path: [...issue.path, ...inner.path] }, method);
  const param = quoted(v.getDotPath(issue) ?? "params");
  if (issue.expected === "never") return `Unknown param ${param}.`;
  if (issue.input === undefined) return `Missing param ${param}.`;
  if (issue.kind === "schema") return `Param ${param} must be ${issue.expected}.`;
  if (issue.expected === "/\\S/") return `Param ${param} must not be blank.`;
  if (issue.type.endsWith("_length")) return `Param ${param} must have a length ${issue.expected}.`;
  return `Param ${param} must be ${issue.expected ?? `a valid ${issue.type}`}.`;
}
