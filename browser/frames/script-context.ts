import type { Call } from "../../rpc/call.js";
import { TabwireError } from "../../rpc/errors.js";
import type { Frame } from "./frame.js";

/**
 * The script context in which a caller's JavaScript runs, once the caller has been admitted to its origin. The context is
 * named, so that a script cannot land in a document that arrives meanwhile. Undefined stands for the top frame's current one.
 */
export function scriptContextOf(frame: Frame, { rights }: Call): string | undefined {
  if (!frame.parent && !rights?.admitScript) return undefined;
  if (!frame.pageContext) throw new TabwireError("NOT_FOUND", "The frame has no script context yet.");
  rights?.admitScript?.(frame.pageOrigin);
  return frame.pageContext;
}
