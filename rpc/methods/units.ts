// The methods that are made of other calls, but for a flow's replay.
import * as v from "valibot";
import { CHANGE, defaulted, described, jsonObject, method, milliseconds, optional } from "../define.js";
import { brief, tab } from "../shapes.js";
import { actionResult } from "./acting.js";

const { hit, matchLevel, drift, effects, unconfirmed, flashed, settled, pending } = actionResult;

export const stepOutcome = v.object({
  method: v.string(),
  error: optional(v.string(), "The kind of its error."),
  url: optional(v.string(), "Where a navigation ended."),
  status: v.nullish(v.number()),
  effects: v.optional(effects),
  ...{ hit, matchLevel, drift, unconfirmed, flashed, settled, pending },
});
export type StepOutcome = v.InferOutput<typeof stepOutcome>;

const summaryParams = { summary: optional(v.boolean(), "Also return steps and changes, in an error too."), brief };
const summaryResult = {
  steps: optional(v.array(stepOutcome), "With summary: how each step ended."),
  changes: optional(v.string(), "With summary: one diff, from what this client was last shown of the tab to how it ended."),
};
export type UnitSummary = v.InferOutput<v.ObjectSchema<typeof summaryResult, undefined>>;

export const unitMethods = {
  "tab.run": method({
    description: "Run calls on one tab as a unit, stopping at the first error, whose data has step and results.",
    params: {
      tab,
      steps: described(
        v.pipe(v.array(v.strictObject({ method: v.string(), params: v.optional(jsonObject) })), v.maxLength(1000)),
        "Methods that take a tab; their params may leave it out.",
      ),
      ...summaryParams,
    },
    result: { results: v.array(v.unknown()), ...summaryResult },
    policy: { ...CHANGE, pageless: true },
  }),
  "tab.script": method({
    description: "Run a job that reads, branches and loops, as JavaScript in a sandbox whose only power is the tab's methods.",
    params: {
      tab,
      source: described(
        v.pipe(v.string(), v.maxLength(200_000)),
        "The body of an async function. Its globals are tab, args, console and use(id).",
      ),
      args: optional(jsonObject, "What the script sees as args."),
      ...summaryParams,
      timeoutMs: defaulted(milliseconds(1), 300_000, "The whole script's deadline. Each step also has its own."),
    },
    result: {
      value: described(v.unknown(), "What it returned, as JSON; null for undefined."),
      logs: described(v.array(v.string()), "A line for each call of console."),
      ...summaryResult,
    },
    policy: { ...CHANGE, pageless: true },
    errors: ["SCRIPT_FAILED"],
  }),
};
