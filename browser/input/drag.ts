import type { Protocol } from "devtools-protocol";
import type { Handle } from "../../injected/wire.js";
import { isKind } from "../../rpc/errors.js";
import type { ParsedParams } from "../../rpc/methods/index.js";
import { hasElement, type Point, type Target } from "../../rpc/shapes.js";
import { ignore, unlessNavigated, unlessUnsupported } from "../cdp/errors.js";
import { toTopViewport } from "../snapshot/find.js";
import { locate, retrying } from "../tab/target.js";
import type { Action } from "./action.js";
import { aimAt, requireInViewport, waitForPaint } from "./aim.js";
import { sendGesture } from "./gesture.js";
import { pointOf } from "./pointer.js";
import { SELF } from "./steps.js";

const STEPS = 8;
const MAX_REAIMS = 7;
/** Past the distance at which Chromium, and most libraries, call a press a drag. */
const NUDGE_PX = 8;
const INTERCEPT_MS = 1000;

function along(from: Point, to: Point, share: number): Point {
  return { x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share };
}

class Drag {
  /** Set once the page has started an HTML5 drag, which from then on takes drag events in place of mouse events. */
  data: Protocol.Input.DragData | undefined;
  at: Point;
  #entered = false;
  #dropped = false;

  constructor(
    private readonly action: Action,
    private readonly start: Point,
  ) {
    this.at = start;
  }

  /** Each move is awaited: sent together they would be merged, and drag libraries measure between frames. */
  async moveTo(point: Point): Promise<void> {
    const { mouse } = this.action.tab;
    this.at = point;
    if (!this.data) return this.action.send(() => [mouse.move(point)], { partial: true });
    if (!this.#entered) await this.#dragEvent("dragEnter");
    this.#entered = true;
    await this.#dragEvent("dragOver");
  }

  #request(type: Protocol.Input.DispatchDragEventRequest["type"]): Protocol.Input.DispatchDragEventRequest {
    return { type, ...this.at, data: this.data as Protocol.Input.DragData, modifiers: this.action.tab.keyboard.modifiers };
  }

  #dragEvent(type: "dragEnter" | "dragOver"): Promise<void> {
    return this.action.send(() => [this.action.tab.cdp.send("Input.dispatchDragEvent", this.#request(type))], { partial: true });
  }

  async drop(): Promise<void> {
    const { mouse, cdp } = this.action.tab;
    await this.action.send(() => {
      this.#dropped = true;
      if (!this.data) return [mouse.up(this.at, "left")];
      mouse.dropped();
      return [cdp.send("Input.dispatchDragEvent", this.#request("drop"))];
    });
  }

  /** A pointer-driven drag has no cancel, so it is carried back to where it began. */
  async cancel(): Promise<void> {
    const { cdp, mouse } = this.action.tab;
    if (this.#dropped) return;
    await (this.data ? cdp.send("Input.dispatchDragEvent", this.#request("dragCancel")) : mouse.move(this.start)).catch(ignore);
  }
}

async function grab(action: Action, from: Target): Promise<Point> {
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

export async function drag(action: Action, { from, to, path = [] }: ParsedParams<"input.drag">): Promise<undefined> {
  const { tab, call, client } = action;
  for (const end of [from, to]) if (!hasElement(end)) await requireInViewport(action, pointOf(end));
  // Checked before the press, so that a bad drop target leaves the page untouched.
  const goal = hasElement(to) ? await locate(tab, call, to) : undefined;
  const aimed = goal && (await aimAt(action, to, { purpose: "look" }).catch(unlessHidden));
  const dropPoint = async (): Promise<{ point: Point; target?: Handle<"target"> }> => {
    if (!goal || !goalWatch) return { point: pointOf(to) };
    const { world, target: written } = aimed ? await locate(tab, call, { ref: aimed.hit.ref, minMatch: to.minMatch }) : goal;
    const { point, scrolled, target } = await retrying(call, action.waitMs, (explain) =>
      action.in(world).attempt(explain, "aimDrop", goalWatch, written),
    );
    if (scrolled) await waitForPaint(tab, call);
    const [{ x, y }] = (await toTopViewport(world.frame, call, [{ ...point, w: 0, h: 0 }])) as [Point & { w: number; h: number }];
    return { point: { x, y }, target };
  };
  const { cdp } = tab;
  let dragging: Drag | undefined;
  const stopListening = cdp.on("Input.dragIntercepted", ({ data }) => {
    if (dragging) dragging.data = data;
    tab.changed.emit();
  });
  const stopIntercepting = (): Promise<unknown> => {
    stopListening();
    return cdp.send("Input.setInterceptDrags", { enabled: false }).catch(ignore);
  };
  action.onFailure(async () => {
    await dragging?.cancel();
    // A drag that the page has begun, but that has not been intercepted yet, would swallow all later mouse input.
    if (!dragging?.data) await cdp.send("Input.cancelDragging").catch(ignore);
    await tab.mouse.release((holder) => holder === client);
    await stopIntercepting();
  });
  // Before the press, since it also keeps the release of a drag that is given up from counting as a click.
  const sourcePage = action.in(hasElement(from) ? (await locate(tab, call, from)).world : tab.frames.main.world);
  const goalPage = goal && action.in(goal.world);
  const [sourceWatch, goalWatch] = await Promise.all([sourcePage.run("watchDrag", SELF), goalPage?.run("watchDrag", SELF)]);
  await call.race(cdp.send("Input.setInterceptDrags", { enabled: true }).catch(unlessUnsupported));
  const start = await grab(action, from);
  const moving = new Drag(action, start);
  dragging = moving;
  const heading = path[0] ?? aimed?.point ?? pointOf(to);
  const distance = Math.hypot(heading.x - start.x, heading.y - start.y);
  await moving.moveTo(
    distance > 0 ? along(start, heading, Math.min(1, NUDGE_PX / distance)) : { ...start, x: start.x + NUDGE_PX },
  );
  if (await sourcePage.run("dragStarted", sourceWatch)) await tab.changed.until(call, () => moving.data, INTERCEPT_MS);
  for (const point of path) await moving.moveTo(point);
  const [last, { point: end, target }] = [moving.at, await dropPoint()];
  for (let step = path.length > 0 ? STEPS : 1; step <= STEPS; step++) await moving.moveTo(along(last, end, step / STEPS));
  for (let tries = 0; goalPage && goalWatch && tries < MAX_REAIMS; tries++) {
    const shift = await goalPage.run("dropShift", goalWatch);
    if (Math.hypot(shift.x, shift.y) < 2) break;
    await moving.moveTo({ x: moving.at.x + shift.x, y: moving.at.y + shift.y });
  }
  // A second move lets a target that has only just been entered accept the drop.
  await moving.moveTo(moving.at);
  await moving.drop();
  stopIntercepting();
  action.result.point = moving.at;
  if (goalPage && goalWatch && target) await goalPage.run("confirmDrop", goalWatch, target, !!moving.data).catch(unlessNavigated);
}
