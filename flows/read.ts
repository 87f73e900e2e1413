import { checked } from "../lib/json-file.js";
import { messageOf, TabwireError } from "../rpc/errors.js";
import { FLOW_VERSION, type Flow, flow } from "../rpc/flow.js";
import type { Hint } from "../rpc/hint.js";

export const badFlow = (message: string, hint: Hint = "Mend the flow, or record it again."): TabwireError =>
  new TabwireError("INVALID_PARAMS", message, { hint });

type Fields = Record<string, unknown>;

const isFields = (value: unknown): value is Fields => typeof value === "object" && value !== null && !Array.isArray(value);

/** Version 1 had `also` and `under`, texts that were allowed to go. Now they must hold, as `details` do. */
function targetFromVersion1(target: unknown): unknown {
  if (!isFields(target) || (target.also ?? target.under) === undefined) return target;
  const { details = [], also = [], under = [], ...rest } = target;
  return { ...rest, details: [details, also, under].flat() };
}

/** What is damaged is passed on as it is, for the schema to name. */
function fromVersion1({ steps, ...rest }: Fields): Fields {
  const migrated = (step: unknown): unknown =>
    isFields(step) ? { ...step, target: targetFromVersion1(step.target), to: targetFromVersion1(step.to) } : step;
  return { ...rest, version: FLOW_VERSION, steps: Array.isArray(steps) ? steps.map(migrated) : steps };
}

/** `source` names it in a message. */
export function readFlow(written: unknown, source: string): Flow {
  const { version } = (written ?? {}) as { version?: unknown };
  if (typeof version === "number" && version !== FLOW_VERSION && version !== 1)
    throw badFlow(
      `This Tabwire reads flows up to version ${FLOW_VERSION}, and ${source} has version ${version}.`,
      "Use the Tabwire that made it.",
    );
  try {
    return checked(flow, version === 1 ? fromVersion1(written as Fields) : written, source);
  } catch (error) {
    throw badFlow(messageOf(error));
  }
}
