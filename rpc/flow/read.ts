import { messageOf, TabwireError } from "../errors.js";
import { checked } from "../json-file.js";
import { FLOW_VERSION, type Flow, flow } from "./format.js";

export const badFlow = (message: string, hint = "Mend the flow, or record it again."): TabwireError =>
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
