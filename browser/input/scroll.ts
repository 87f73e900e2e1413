import type { ParsedParams, Result } from "../../rpc/methods/index.js";
import { hasElement } from "../../rpc/shapes.js";
import { inEachFrame, introduce } from "../snapshot/discover.js";
import { locate, patiently } from "../tab/target.js";
import type { Action } from "./action.js";
import { aimAt, layoutReachedBrowser, requireInViewport } from "./aim.js";
import { pointOf } from "./pointer.js";

/** The page and scrollable regions move by exactly the amount. Anything else gets a real wheel, as a map needs. */
export async function scroll(action: Action, params: ParsedParams<"input.scroll">): Promise<Partial<Result<"input.scroll">>> {
  const { tab, call } = action;
  const { dx = 0, dy = 0 } = params;
  let point = pointOf(params);
  let { world } = tab.frames.main;
  if (params.x === undefined) {
    if (hasElement(params)) await inEachFrame(tab.frames.childrenOf((await locate(tab, call, params)).world.frame), introduce);
    const {
      state: own,
      frame,
      matchLevel,
    } = await patiently(call, action.waitMs, async (explain) => {
      const located = hasElement(params) ? await locate(tab, call, params) : undefined;
      world = located?.world ?? world;
      return action.change(() => world.attempt(call, explain, "scroll", located?.target, params.dx, params.dy));
    });
    action.result.matchLevel = matchLevel;
    if (frame) world = tab.frames.named(frame).world;
    const state = frame ? (await world.call(call, "scroll", undefined, params.dx, params.dy)).state : own;
    if (state) {
      // Scroll listeners run with the next frame.
      await action.confirm(() => world.call(call, "frames", 1));
      return state;
    }
    point = (await aimAt(action, params, { purpose: "look" })).point;
  } else await requireInViewport(action, point);
  await layoutReachedBrowser(tab, call);
  await world.call(call, "beforeWheel", params.x === undefined ? undefined : point);
  await action.send(() => [tab.mouse.move(point), tab.mouse.wheel(point, dx, dy)]);
  return { point, ...(await action.confirm(() => world.call(call, "afterWheel", dx, dy))) };
}
