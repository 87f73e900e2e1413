import { checked } from "../lib/json-file.js";
import { messageOf, TabwireError } from "../rpc/errors.js";
import { FLOW_VERSION, type Flow, flow } from "../rpc/flow.js";
import type { Hint } from "../rpc/hint.js";

export const badFlow = (message: string, hint: Hint = "Mend the flow, or record it again."): TabwireError =>
  new TabwireError("INVALID_PARAMS", message, { hint });

/** `source` names it in a message. */
export function readFlow(written: unknown, source: string): Flow {
  const { version } = (written ?? {}) as { version?: unknown };
  if (typeof version === "number" && version !== FLOW_VERSION)
    throw badFlow(
      `This Tabwire reads flows of version ${FLOW_VERSION}, and ${source} has version ${version}.`,
      "Use the Tabwire that made it.",
    );
  try {
    return checked(flow, written, source);
  } catch (error) {
    throw badFlow(messageOf(error));
  }
}
