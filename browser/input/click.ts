// A click on an element, by the pointer where that can reach it and otherwise by the keyboard.
import type { Handle, Purpose } from "../../injected/wire.js";
import { isKind } from "../../rpc/errors.js";
import type { ParsedParams } from "../../rpc/methods/index.js";
import { hasElement, type Target } from "../../rpc/shapes.js";
import { type PageSteps, SELF } from "../frames/steps.js";
import { locate } from "../tab/target.js";
import type { Action } from "./action.js";
import { pointerClick } from "./pointer.js";
import { runRoutine } from "./routine.js";

/** For an aim that failed: the control, if only the keyboard reaches it. Otherwise the failure stands. */
export async function keyboardOnly(
  action: Action,
  written: Target,
  purpose: Purpose,
  error: unknown,
): Promise<{ page: PageSteps; target: Handle<"target"> }> {
  const { tab, call } = action;
  if (action.frame || !isKind(error, "ELEMENT_HIDDEN", "ELEMENT_OBSCURED", "OUTSIDE_VIEWPORT")) throw error;
  const located = await locate(tab, call, written);
  const page = action.in(located.world);
  const { target, hit, match } = await page.run("keyboardOnly", SELF, located.target, purpose);
  if (!target) throw error;
  action.aimedInto(page.world.frame);
  action.matched(match);
  action.result.hit = hit;
  call.progress.target ??= hit;
  return { page, target };
}

export function click(action: Action, params: ParsedParams<"input.click">): Promise<undefined> {
  return pointerClick(action, params).catch(async (error: unknown) => {
    if (!hasElement(params) || params.button !== "left" || params.count > 1 || params.modifiers?.length) throw error;
    const { page, target } = await keyboardOnly(action, params, "pointer", error);
    await runRoutine(action, page, params, await page.run("activate", target));
    return undefined;
  });
}
