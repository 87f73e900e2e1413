import type { Conclusion } from "../../injected/wire.js";
import type { ActionResult } from "../../rpc/methods/acting.js";
import { unlessNavigated } from "../cdp/errors.js";
import { SELF } from "../frames/steps.js";
import { type Action, type Actor, act, type ElementActionOptions } from "./action.js";

/** A page that is going to accept a change shows it within this, even when the caller would not wait for the element. */
const MIN_CONFIRM_MS = 200;

/** A page that is too busy to be read again within this keeps its proof. */
const READ_AGAIN_MS = 1000;

export const confirmMs = ({ waitMs, call }: Action): number => Math.min(Math.max(waitMs, MIN_CONFIRM_MS), call.remainingMs * 0.6);

/**
 * Runs a verb that sets something. It is `unconfirmed` unless the page's read-back (injected/act/proof.ts) found proof,
 * and so also where a dialog, a navigation or the tab's closing came before the read-back. With `settle`, the proof must
 * also outlast the settling.
 */
export async function actWithProof<P extends ElementActionOptions, T extends object>(
  actor: Actor,
  options: P,
  body: (action: Action, params: P) => Promise<Conclusion<T> | undefined>,
): Promise<ActionResult & Partial<T>> {
  let conclusion: Conclusion<T> | undefined;
  let later: Conclusion | undefined;
  const result = await act(actor, options, async (action, params) => {
    conclusion = await body(action, params);
    const world = action.frame?.world;
    if (conclusion?.isProven && world) {
      const withoutFacts = Object.fromEntries(Object.keys(conclusion.facts).map((name) => [name, undefined]));
      action.afterSettling(async () => {
        if (world.ended) return undefined;
        const { call } = action;
        const reading = action.in(world).run("readAgain", SELF).catch(unlessNavigated);
        later = await call.within(Math.min(READ_AGAIN_MS, call.remainingMs / 2), reading);
        return later && { ...withoutFacts, ...later.facts };
      });
    }
    return conclusion?.facts;
  });
  return { ...result, unconfirmed: (later ?? conclusion)?.isProven ? undefined : true } as ActionResult & Partial<T>;
}
