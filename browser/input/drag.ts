import type { Conclusion, Handle } from "../../injected/wire.js";
import { isKind } from "../../rpc/errors.js";
import type { ParsedParams } from "../../rpc/methods/index.js";
import { hasElement, type Point } from "../../rpc/shapes.js";
import { ignore, unlessNavigated } from "../cdp/errors.js";
import { toTopViewport } from "../frames/geometry.js";
import { SELF } from "../frames/steps.js";
import { locate, retrying } from "../tab/target.js";
import type { Action } from "./action.js";
import { type AimedAt, aimAt, frameAt, requireInViewport, waitForPaint } from "./aim.js";
import { sendGesture } from "./gesture.js";
import { pointOf } from "./pointer.js";
import { confirmMs } from "./proof.js";

const STEPS = 8;
const MAX_REAIMS = 7;
/** Past the distance at which Chromium, and most libraries, call a press a drag. */
const NUDGE_PX = 8;

function along(from: Point, to: Point, share: number): Point {
  return { x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share };
}

async function grab(action: Action, from: AimedAt): Promise<Point> {
  const { tab, call, client } = action;
  const burst = (point: Point): Promise<unknown>[] => [tab.mouse.move(point), tab.mouse.down(point, "left", client)];
  if (hasElement(from)) return (await sendGesture(action, from, { gesture: "grab", presses: 1, burst }, { partial: true })).point;
  await waitForPaint(tab, call);
  await action.send(() => burst(pointOf(from)), { partial: true });
  return pointOf(from);
}

/** Some drop zones appear only once a drag has begun. */
function unlessHidden(error: unknown): undefined {
  if (!isKind(error, "ELEMENT_HIDDEN")) throw error;
}

type Drag = Pick<ParsedParams<"input.drag">, "to" | "position" | "offset" | "path"> & { from: AimedAt };

export async function drag(action: Action, params: Drag): Promise<Conclusion | undefined> {
  const { tab, call, client } = action;
  const { from, position, offset, path = [] } = params;
  let { to = {} } = params;
  for (const end of [from, params.to]) if (end && !hasElement(end)) await requireInViewport(action, pointOf(end));
  // Checked before the press, so that a bad drop target leaves the page untouched.
  const goal = hasElement(to) ? await locate(tab, call, to) : undefined;
  const aimed = goal && (await aimAt(action, to, { purpose: "look" }).catch(unlessHidden));
  const dropPoint = async (isHtml5: boolean): Promise<{ point: Point; target?: Handle<"target"> }> => {
    if (!goal || !goalWatch) return { point: pointOf(to) };
    const { world } = goal;
    const written = aimed && !to.minMatch ? aimed.target : goal.target;
    const { point, scrolled, target } = await retrying(call, action.waitMs, (explain) =>
      action.in(world).attempt(explain, "aimDrop", goalWatch, written, position, isHtml5),
    );
    if (scrolled) await waitForPaint(tab, call);
    const [{ x, y }] = (await toTopViewport(world.frame, call, [{ ...point, w: 0, h: 0 }])) as [Point & { w: number; h: number }];
    return { point: { x, y }, target };
  };
  const { mouse } = tab;
  let start: Point | undefined;
  action.onFailure(async () => {
    // A pointer-driven drag has no cancel, so it is carried back to where it began.
    if (start && mouse.isDragging && !(await mouse.isHtml5Drag())) await mouse.move(start).catch(ignore);
    await mouse.release((holder) => holder === client);
  });
  // Before the press, since it also keeps the release of a drag that is given up from counting as a click.
  const source = hasElement(from) ? await locate(tab, call, from) : undefined;
  const sourcePage = action.in((source ?? (await frameAt(tab, call, pointOf(from)))[0]).world);
  const goalPage = goal && action.in(goal.world);
  const sourceWatch = await sourcePage.run(
    "watchDrag",
    SELF,
    source?.target,
    goalPage === sourcePage ? aimed?.target : undefined,
  );
  const goalWatch = goalPage === sourcePage ? sourceWatch : await goalPage?.run("watchDrag", SELF, undefined, aimed?.target);
  start = await grab(action, from);
  let at = start;
  if (offset) {
    to = { x: start.x + offset.x, y: start.y + offset.y };
    await requireInViewport(action, pointOf(to));
  }
  // Each move is awaited: sent together they would be merged, and drag libraries measure between frames.
  const moveTo = (point: Point): Promise<void> => {
    at = point;
    return action.send(() => [mouse.move(point)], { partial: true });
  };
  const heading = path[0] ?? aimed?.point ?? pointOf(to);
  const distance = Math.hypot(heading.x - start.x, heading.y - start.y);
  await moveTo(distance > 0 ? along(start, heading, Math.min(1, NUDGE_PX / distance)) : { ...start, x: start.x + NUDGE_PX });
  // If an HTML5 drag has started, the next move must already be one of its events.
  const beganAsHtml5 = await call.race(mouse.isHtml5Drag());
  if (!beganAsHtml5) await sourcePage.run("requirePressHeld", sourceWatch);
  for (const point of path) await moveTo(point);
  const [last, { point: end, target }] = [at, await dropPoint(beganAsHtml5)];
  for (let step = path.length > 0 ? STEPS : 1; step <= STEPS; step++) await moveTo(along(last, end, step / STEPS));
  for (let tries = 0; goalPage && goalWatch && tries < MAX_REAIMS; tries++) {
    const shift = await goalPage.run("dropShift", goalWatch);
    if (Math.hypot(shift.x, shift.y) < 2) break;
    await moveTo({ x: at.x + shift.x, y: at.y + shift.y });
  }
  // A second move lets a target that has only just been entered accept the drop.
  await moveTo(at);
  const isHtml5 = await call.race(mouse.isHtml5Drag());
  await action.send(() => [mouse.up(at, "left")]);
  action.result.point = at;
  const confirming =
    goalPage && goalWatch && target
      ? goalPage.run("confirmDrop", goalWatch, target, isHtml5, confirmMs(action))
      : sourcePage.run("confirmMove", sourceWatch, { x: at.x - start.x, y: at.y - start.y });
  return confirming.catch(unlessNavigated);
}
