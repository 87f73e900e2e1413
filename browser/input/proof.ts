import type { Conclusion } from "../../injected/wire.js";
import type { ActionResult } from "../../rpc/methods/acting.js";
import { type Action, type Actor, act, type ElementActionOptions } from "./action.js";

/** A page that is going to accept a change shows it within this, even when the caller would not wait for the element. */
const MIN_CONFIRM_MS = 200;

export const confirmMs = ({ waitMs, call }: Action): number => Math.min(Math.max(waitMs, MIN_CONFIRM_MS), call.remainingMs * 0.6);

/**
 * Runs a verb that sets something. It is `unconfirmed` unless the page's read-back (injected/act/proof.ts) found proof,
 * and so also where a dialog, a navigation or the tab's closing came before the read-back.
 */
export async function actWithProof<P extends ElementActionOptions, T extends object>(
  actor: Actor,
  options: P,
  body: (action: Action, params: P) => Promise<Conclusion<T> | undefined>,
): Promise<ActionResult & Partial<T>> {
  let conclusion: Conclusion<T> | undefined;
  const result = await act(actor, options, async (action, params) => {
    conclusion = await body(action, params);
    return conclusion?.facts;
  });
  return { ...result, unconfirmed: conclusion?.isProven ? undefined : true } as ActionResult & Partial<T>;
}
