import type { Conclusion, Handle, ScrollState } from "../../injected/wire.js";
import type { ParsedParams, Result } from "../../rpc/methods/index.js";
import { hasElement } from "../../rpc/shapes.js";
import { ignore, unlessNavigated } from "../cdp/errors.js";
import { inEachFrame, introduce } from "../frames/discover.js";
import { SELF } from "../frames/steps.js";
import { locate, retrying } from "../tab/target.js";
import type { Action } from "./action.js";
import { aimAt, requireInViewport, waitForPaint } from "./aim.js";
import { pointOf } from "./pointer.js";

type Scrolled = Partial<Result<"input.scroll">>;

/** The page and scrollable regions move by exactly the amount. Anything else gets a real wheel, as a map needs. */
async function scrollBy(action: Action, params: ParsedParams<"input.scroll">): Promise<Scrolled> {
  const { tab, call } = action;
  const { dx = 0, dy = 0 } = params;
  let point = pointOf(params);
  let over: Handle<"target"> | undefined;
  let { world } = tab.frames.main;
  // A feed that loads more at its end is not at its end.
  const stateOf = (scroller: Handle<"scroller">): Promise<ScrollState | undefined> =>
    action.readBack(() => action.in(world).run("scrollState", scroller, dx, dy).catch(unlessNavigated));
  if (params.x === undefined) {
    if (hasElement(params)) await inEachFrame(tab.frames.childrenOf((await locate(tab, call, params)).world.frame), introduce);
    const {
      scroller: own,
      frame,
      match,
    } = await retrying(call, action.waitMs, async (explain) => {
      const located = hasElement(params) ? await locate(tab, call, params) : undefined;
      world = located?.world ?? world;
      return action.change(
        () => action.in(world).attempt(explain, "scroll", SELF, located?.target, params.dx, params.dy),
        (outcome) => !!(outcome.scroller ?? outcome.frame),
      );
    });
    action.matched(match);
    if (frame) world = tab.frames.named(frame).world;
    const scroller = frame ? (await action.in(world).run("scroll", SELF, undefined, params.dx, params.dy)).scroller : own;
    if (scroller) {
      // Scroll listeners run with the next frame.
      await world.call(call, "frames", 1).catch(unlessNavigated);
      return { ...(await stateOf(scroller)) };
    }
    ({ point, target: over } = await aimAt(action, params, { purpose: "look" }));
  } else await requireInViewport(action, point);
  await waitForPaint(tab, call);
  const page = action.in(world);
  const wheel = await page.run("beforeWheel", SELF, over ?? point);
  // The browser acknowledges a wheel before the page has seen it.
  action.onFailure(() => world.tell("frames", 2).catch(ignore));
  await action.send(() => [tab.mouse.move(point), tab.mouse.wheel(point, dx, dy)]);
  await page.run("afterWheel", wheel).catch(unlessNavigated);
  return { point, ...(await stateOf(wheel)) };
}

export async function scroll(action: Action, params: ParsedParams<"input.scroll">): Promise<Conclusion<Scrolled>> {
  const { tab, call } = action;
  const { text } = params;
  // The position that was read is all that a scroll by an amount claims.
  if (text === undefined) return { facts: await scrollBy(action, params), isProven: true };
  const { match, ...conclusion } = await retrying(call, action.waitMs, async (explain) => {
    const { world, target } = hasElement(params)
      ? await locate(tab, call, params)
      : { world: tab.frames.main.world, target: undefined };
    return action.change(() => action.in(world).attempt(explain, "scrollToText", SELF, target, text, call.remainingMs * 0.8));
  });
  action.matched(match);
  return conclusion;
}
