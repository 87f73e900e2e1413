import * as v from "valibot";
import type { ProtocolErrorKind } from "./errors.js";

/** Token roles, weakest first. */
export const ROLES = ["observer", "agent", "admin"] as const;
export type Role = (typeof ROLES)[number];

export interface Policy {
  /** The weakest token that may call the method. */
  role: Role;
  /** It changes something: it takes `idempotencyKey`, and another client's lease refuses it. */
  changes?: boolean;
  /** It drives the page: subscribers get an `action` event, and errors carry `inputSent`. */
  action?: boolean;
  /** It does not need the page to answer, so a dialog, a crash or a lost browser does not refuse it. */
  pageless?: boolean;
  /** It may be used on a crashed tab, to revive it. */
  revives?: boolean;
  /** It starts in its turn and then leaves the tab's queue. */
  waits?: boolean;
  /** With `force`, it does not wait for its turn. */
  closes?: boolean;
  /** It deals with another client's lease by itself. */
  leases?: boolean;
  /** It reaches past its own session, so only the tenant `default` may use it. */
  unconfined?: boolean;
  /** It could show a secret in a form that redaction cannot find. `--guard-secrets` leaves it to admins. */
  exposes?: boolean;
  /** It puts the caller's code into every page of a session, or between the pages and their servers. */
  intercepts?: boolean;
  /** It runs the caller's code in a page. */
  injects?: boolean;
}

export const READ = { role: "observer" } as const;
export const CHANGE = { role: "agent", changes: true } as const;
export const ACT = { ...CHANGE, action: true } as const;

export const DEFAULT_TIMEOUT_MS = 30_000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export const described = <S extends v.GenericSchema>(schema: S, description: string): S =>
  v.pipe(schema, v.description(description)) as unknown as S;
export const optional = <S extends v.GenericSchema>(schema: S, description: string) => described(v.optional(schema), description);
export const defaulted = <S extends v.GenericSchema, const D extends v.InferInput<S>>(schema: S, value: D, description: string) =>
  described(v.optional(schema, value), description);
export const integer = (min: number, max: number = LONGEST_TIMER_MS) =>
  v.pipe(v.number(), v.integer(), v.minValue(min), v.maxValue(max));
export const milliseconds = (min: number = 0) => v.pipe(v.number(), v.minValue(min), v.maxValue(LONGEST_TIMER_MS));
export const coordinate = v.pipe(v.number(), v.minValue(-1e9), v.maxValue(1e9));
export const name = v.pipe(v.string(), v.minLength(1), v.maxLength(200));
export const jsonObject = v.record(v.string(), v.unknown());

const everyCall = { timeoutMs: defaulted(milliseconds(1), DEFAULT_TIMEOUT_MS, "Deadline, time in the queue included.") };
export const repeatable = {
  idempotencyKey: optional(name, "A repeat with the same key joins the running call or returns its stored outcome."),
  keepFailure: optional(
    v.boolean(),
    "With idempotencyKey: also store a failure from before any input, so that a resend cannot run out of turn.",
  ),
};
const everyChange = { ...everyCall, ...repeatable };

/** Any read of a page may be the call that wakes it. */
const everyRead = {
  reloaded: optional(v.literal(true), "The browser had discarded the page, so it was loaded again. Earlier refs are stale."),
};
type ResultSchema<R extends v.ObjectEntries, E, P extends Policy> = v.ObjectSchema<
  R & (P extends { changes: true } | { pageless: true } ? unknown : E extends { tab: unknown } ? typeof everyRead : unknown),
  undefined
>;

type ParamsSchema<E extends v.ObjectEntries, P extends Policy> = v.StrictObjectSchema<
  E & Omit<P extends { changes: true } ? typeof everyChange : typeof everyCall, keyof E>,
  undefined
>;

export interface Method<Params extends v.GenericSchema = v.GenericSchema, Result extends v.GenericSchema = v.GenericSchema> {
  description: string;
  params: Params & { entries: v.ObjectEntries };
  result: Result;
  policy: Policy;
  errors: readonly ProtocolErrorKind[];
  /** A rule across params. Returns what is wrong. */
  check?(params: unknown): string | undefined;
  /** What these params add to the policy. */
  escalate?(params: unknown): Partial<Policy> | undefined;
  /** The result, where there is one even though the tab has closed. */
  onClosedTab?(params: unknown): object | undefined;
}

export function method<E extends v.ObjectEntries, R extends v.ObjectEntries, const P extends Policy>(definition: {
  description: string;
  params: E;
  result: R;
  policy: P;
  errors?: readonly ProtocolErrorKind[];
  check?(params: v.InferOutput<v.ObjectSchema<E, undefined>>): string | undefined;
  escalate?(params: v.InferOutput<v.ObjectSchema<E, undefined>>): Partial<Policy> | undefined;
  onClosedTab?(params: v.InferOutput<v.ObjectSchema<E, undefined>>): object | undefined;
}): Method<ParamsSchema<E, P>, ResultSchema<R, E, P>> {
  const readsPage = "tab" in definition.params && !definition.policy.changes && !definition.policy.pageless;
  const common = definition.policy.changes ? everyChange : everyCall;
  // A method's own params come first, and its own timeoutMs wins.
  return {
    ...definition,
    errors: definition.errors ?? [],
    params: v.strictObject({ ...definition.params, ...common, ...definition.params }) as unknown as ParamsSchema<E, P>,
    result: v.object({ ...definition.result, ...(readsPage && everyRead) }) as unknown as ResultSchema<R, E, P>,
  };
}
