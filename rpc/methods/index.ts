import * as v from "valibot";
import { DEFAULT_TIMEOUT_MS, type Method } from "../define.js";
import { accountMethods } from "./accounts.js";
import { actingMethods } from "./acting.js";
import { approvalMethods } from "./approvals.js";
import { flowMethods } from "./flows.js";
import { gatewayMethods } from "./gateway.js";
import { readingMethods } from "./reading.js";
import { sessionMethods } from "./sessions.js";
import { unitMethods } from "./units.js";

type Methods = typeof sessionMethods &
  typeof unitMethods &
  typeof readingMethods &
  typeof actingMethods &
  typeof accountMethods &
  typeof approvalMethods &
  typeof flowMethods &
  typeof gatewayMethods;

export type MethodName = keyof Methods;
/** Params as a caller writes them. */
export type Params<M extends MethodName> = v.InferInput<Methods[M]["params"]>;
/** Params once validated, with their defaults. */
export type ParsedParams<M extends MethodName> = v.InferOutput<Methods[M]["params"]>;
export type Result<M extends MethodName> = M extends "cdp.send" ? Record<string, unknown> : v.InferOutput<Methods[M]["result"]>;
/** The methods that name a tab. */
export type TabMethod = { [M in MethodName]: Params<M> extends { tab: string } ? M : never }[MethodName];

export const METHODS: Record<MethodName, Method> = {
  ...sessionMethods,
  ...unitMethods,
  ...readingMethods,
  ...actingMethods,
  ...accountMethods,
  ...approvalMethods,
  ...flowMethods,
  ...gatewayMethods,
};
export const METHOD_NAMES = Object.keys(METHODS) as MethodName[];

export const isMethod = (name: string): name is MethodName => Object.hasOwn(METHODS, name);
export const isTabMethod = (name: MethodName): name is TabMethod => METHODS[name].params.entries.tab?.type === "string";

/** The methods that are made of other calls. */
export type UnitMethod = "tab.run" | "tab.replay" | "tab.script";
export const isUnit = (name: string): name is UnitMethod => /^tab\.(run|replay|script)$/.test(name);

export const defaultTimeoutOf = (name: string): number =>
  isMethod(name) ? Number(v.getDefault(METHODS[name].params.entries.timeoutMs as v.GenericSchema)) : DEFAULT_TIMEOUT_MS;
