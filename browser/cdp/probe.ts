import type { CdpSession } from "./connection.js";
import { ignore } from "./errors.js";

/** Calls `onSilence` if the page's main thread does not answer within `ms`. Resolves once it does answer. */
export async function probe(cdp: CdpSession, ms: number, onSilence: () => void): Promise<void> {
  const timer = setTimeout(onSilence, ms);
  await cdp.send("Runtime.evaluate", { expression: "0" }).catch(ignore);
  clearTimeout(timer);
}
