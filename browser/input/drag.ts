import type { Protocol } from "devtools-protocol";
import { isKind } from "../../rpc/errors.js";
import type { ParsedParams } from "../../rpc/methods/index.js";
import { hasElement, type Point, type Target } from "../../rpc/shapes.js";
import { ignore, unlessUnsupported } from "../cdp/errors.js";
import { toTopViewport } from "../snapshot/find.js";
import { locate, patiently } from "../tab/target.js";
import type { Action } from "./action.js";
import { aimAt, layoutReachedBrowser, requireInViewport } from "./aim.js";
import { pointOf, strike } from "./pointer.js";

const STEPS = 4;
/** Past the distance at which Chromium, and most libraries, call a press a drag. */
const NUDGE_PX = 8;
const INTERCEPT_MS = 1000;

function along(from: Point, to: Point, share: number): Point {
  return { x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share };
}

class Drag {
  /** Set once the page has started an HTML5 drag, which from then on takes drag events in place of mouse events. */
  data: Protocol.Input.DragData | undefined;
  #entered = false;

  constructor(
    private readonly action: Action,
    public at: Point,
  ) {}

  /** Each move is awaited: sent together they would be merged, and drag libraries measure between frames. */
  async moveTo(point: Point): Promise<void> {
    const { mouse } = this.action.tab;
    this.at = point;
    if (!this.data) return this.action.send(() => [mouse.move(point)]);
    if (!this.#entered) await this.#dragEvent("dragEnter");
    this.#entered = true;
    await this.#dragEvent("dragOver");
  }

  #dragEvent(type: Protocol.Input.DispatchDragEventRequest["type"]): Promise<void> {
    const { cdp, keyboard } = this.action.tab;
    const request = { type, ...this.at, data: this.data as Protocol.Input.DragData, modifiers: keyboard.modifiers };
    return this.action.send(() => [cdp.send("Input.dispatchDragEvent", request)]);
  }

  async drop(): Promise<void> {
    const { mouse } = this.action.tab;
    if (!this.data) return this.action.send(() => [mouse.up(this.at, "left")]);
    await this.#dragEvent("drop");
    mouse.dropped();
  }
}

async function grab(action: Action, from: Target): Promise<Point> {
  const { tab, call, client } = action;
  const burst = (point: Point): Promise<unknown>[] => [tab.mouse.move(point), tab.mouse.down(point, "left", client)];
  if (hasElement(from)) return (await strike(action, from, { gesture: "grab", presses: 1, burst })).point;
  await layoutReachedBrowser(tab, call);
  await action.send(() => burst(pointOf(from)));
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
  const goalLevel = action.result.matchLevel;
  action.result.matchLevel = undefined;
  const dropPoint = async (): Promise<Point> => {
    if (!goal) return pointOf(to);
    const { world, target } = aimed ? await locate(tab, call, { ref: aimed.hit.ref }) : goal;
    const { point, scrolled } = await patiently(call, action.waitMs, (explain) =>
      world.attempt(call, explain, "aimDrop", target),
    );
    if (scrolled) await layoutReachedBrowser(tab, call);
    const [{ x, y }] = (await toTopViewport(world.frame, call, [{ ...point, w: 0, h: 0 }])) as [Point & { w: number; h: number }];
    return { x, y };
  };
  const { cdp } = tab;
  let dragging: Drag | undefined;
  const stopListening = cdp.on("Input.dragIntercepted", ({ data }) => {
    if (dragging) dragging.data = data;
    tab.changed.emit();
  });
  const cleanUp = (): void => {
    stopListening();
    if (dragging?.data)
      cdp.send("Input.dispatchDragEvent", { type: "dragCancel", ...dragging.at, data: dragging.data }).catch(ignore);
    dragging = undefined;
    tab.mouse.release((holder) => holder === client);
    cdp.send("Input.setInterceptDrags", { enabled: false }).catch(ignore);
  };
  const stopCleaning = call.onAbort(cleanUp);
  try {
    await call.race(cdp.send("Input.setInterceptDrags", { enabled: true }).catch(unlessUnsupported));
    const start = await grab(action, from);
    const moving = new Drag(action, start);
    dragging = moving;
    action.accomplished = () => false;
    const source = (hasElement(from) && action.frame ? action.frame : tab.frames.main).world;
    await Promise.all([...new Set([source, goal?.world ?? source])].map((world) => world.call(call, "watchDrag")));
    const heading = path[0] ?? aimed?.point ?? pointOf(to);
    const distance = Math.hypot(heading.x - start.x, heading.y - start.y);
    await moving.moveTo(
      distance > 0 ? along(start, heading, Math.min(1, NUDGE_PX / distance)) : { ...start, x: start.x + NUDGE_PX },
    );
    if ((await source.call(call, "dragState")).started) await tab.changed.until(call, () => moving.data, INTERCEPT_MS);
    for (const point of path) await moving.moveTo(point);
    const [last, end] = [moving.at, await dropPoint()];
    for (let step = path.length > 0 ? STEPS : 1; step <= STEPS; step++) await moving.moveTo(along(last, end, step / STEPS));
    // A second move lets a target that has only just been entered accept the drop.
    await moving.moveTo(end);
    action.accomplished = () => true;
    await moving.drop();
    dragging = undefined;
    action.result.point = end;
    if (goalLevel && goalLevel !== "exact" && action.result.matchLevel !== "reidentified") action.result.matchLevel = goalLevel;
    action.result.matchLevel ??= goalLevel;
    if (moving.data && goal)
      await action.confirm(() => patiently(call, 200, (explain) => goal.world.attempt(call, explain, "confirmDrop")));
  } finally {
    stopCleaning();
    if (!call.reason) cleanUp();
  }
}
