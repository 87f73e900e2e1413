// Clicks, taps and hovers: at a point as they come, or on an element with a guard that cancels a miss.
import type { Gesture, GuardOptions, Purpose, Verdict } from "../../injected/wire.js";
import { TabwireError } from "../../rpc/errors.js";
import type { ParsedParams } from "../../rpc/methods/index.js";
import { hasElement, type MouseButton, type Point, type Target } from "../../rpc/shapes.js";
import { hasFault } from "../cdp/errors.js";
import type { World } from "../tab/world.js";
import type { Action } from "./action.js";
import { type Aimed, aimAt, hitAt, inTopCoordinates, layoutReachedBrowser, requireInViewport } from "./aim.js";
import { type Key, parseModifier } from "./devices/keys.js";

export interface Stroke {
  gesture: Gesture;
  presses: number;
  burst(point: Point): Promise<unknown>[];
}

const MAX_REAIMS = 2;
let lastGuardId = 0;

export const pointOf = ({ x = 0, y = 0 }: Target): Point => ({ x, y });

/** The move goes with the press: awaited alone, it would cost a whole frame. */
export function clickStroke({ tab, client }: Action, button: MouseButton = "left", count = 1, modifiers: Key[] = []): Stroke {
  const { mouse, keyboard } = tab;
  const clicks = (point: Point): Promise<unknown>[] => {
    const events = [mouse.move(point)];
    for (let press = 1; press <= count; press++)
      events.push(mouse.down(point, button, client, press), mouse.up(point, button, press));
    return events;
  };
  return { gesture: "click", presses: count, burst: (point) => keyboard.holding(modifiers, client, () => clicks(point)) };
}

/**
 * No guard can see a press that lands in another frame, as one that hovering has just revealed. So in a tab with
 * frames the pointer goes first, and the aim is checked again once the page has reacted and the browser has drawn it.
 */
async function aimAmongFrames(
  action: Action,
  target: Target,
  purpose: Purpose,
  at: Point | undefined,
  gesture: Gesture,
): Promise<Aimed> {
  const { tab, call } = action;
  let aimed = await aimAt(action, target, { purpose, at });
  for (let tries = 0; tries < MAX_REAIMS; tries++) {
    if (aimed.scrolled || gesture === "hover" || gesture === "tap") await layoutReachedBrowser(tab, call);
    if (gesture === "hover" || gesture === "tap") break;
    const { point } = aimed;
    await call.race(tab.mouse.move(point));
    aimed = await aimAt(action, target, { purpose, at });
    if (!aimed.scrolled && aimed.point.x === point.x && aimed.point.y === point.y) break;
  }
  return aimed;
}

async function verdictOf({ call }: Action, world: World, id: number): Promise<Verdict["outcome"] | undefined> {
  return inTopCoordinates(world.frame, call, world.call(call, "disarm", id)).catch((error: unknown) => {
    if (!hasFault(error, "context-gone", "detached")) throw error;
    return undefined;
  });
}

function unseen(action: Action, { hit, point, world }: Aimed): Promise<never> {
  const diagnostics = { targetSelector: hit.selector, clickedPoint: point };
  const message = `The page did not report the input on the ${hit.role} ${JSON.stringify(hit.name)}; another frame or page may have taken it.`;
  return world.call(action.call, "refuseUnseen", message, diagnostics).catch((error: unknown) => {
    throw hasFault(error, "context-gone") ? new TabwireError("CLICK_MISSED", message, { diagnostics }) : error;
  });
}

/** Sends a stroke to an element, and fails unless the page confirms that the element got it. */
export async function strike(
  action: Action,
  target: Target,
  stroke: Stroke,
  purpose: Purpose = "pointer",
  at?: Point,
): Promise<Aimed> {
  const { tab, call } = action;
  const guard: GuardOptions = { id: ++lastGuardId, gesture: stroke.gesture, presses: stroke.presses };
  const isPlain = tab.frames.size === 1;
  if (isPlain) await layoutReachedBrowser(tab, call);
  const guarded: World[] = isPlain ? [tab.frames.main.world] : [];
  let outcome = "unseen" as Verdict["outcome"];
  const awaitsEffects = stroke.gesture === "click" && action.options.waitUntil !== "none";
  let runsLater = false;
  const stopListening = tab.reports.on((report) => {
    if (report === "download" || report.id !== guard.id || outcome === "missed") return;
    outcome = report.outcome;
    // The page is in the task that handles the click, so a question sent now is answered after it, ahead of the ack.
    if (outcome === "hit" && awaitsEffects && isPlain && !runsLater) action.watch.askEarly();
  });
  const { accomplished } = action;
  action.accomplished = () => outcome === "hit" || outcome === "pressed";
  try {
    const aimed = isPlain
      ? await aimAt(action, target, { purpose, at, guard })
      : await aimAmongFrames(action, target, purpose, at, stroke.gesture);
    if (!isPlain) {
      for (let frame: typeof aimed.world.frame | undefined = aimed.world.frame; frame; frame = frame.parent)
        guarded.push(frame.world);
      const shields = stroke.gesture === "hover" ? [] : guarded.slice(1);
      await Promise.all([aimed.world.call(call, "arm", guard), ...shields.map((world) => world.call(call, "shield", guard))]);
    }
    runsLater = aimed.runsLater;
    action.result.hit ??= aimed.hit;
    action.result.point ??= aimed.point;
    await action.send(() => stroke.burst(aimed.point));
    // A guard that has seen its whole gesture has stopped by itself.
    for (const world of guarded.slice(outcome === "hit" ? 1 : 0).reverse()) {
      const verdict = await verdictOf(action, world, guard.id);
      if (world === aimed.world && verdict) outcome = verdict;
    }
    guarded.length = 0;
    if (outcome === "unseen" || outcome === "missed") await unseen(action, aimed);
    action.accomplished = accomplished;
    if (runsLater && awaitsEffects) await action.confirm(() => aimed.world.call(call, "frames", 1));
    return aimed;
  } finally {
    stopListening();
    // Behind a dialog the rest of the gesture is still to come, and stays guarded.
    if (!tab.dialog || outcome !== "unseen") for (const world of guarded) world.tell("disarm", guard.id);
  }
}

async function send(action: Action, target: Target & { expect?: Target }, stroke: Stroke): Promise<undefined> {
  const point = pointOf(target);
  if (hasElement(target)) await strike(action, target, stroke);
  else {
    await requireInViewport(action, point);
    if (target.expect) await strike(action, target.expect, stroke, "pointer", point);
    else {
      await layoutReachedBrowser(action.tab, action.call);
      if (action.settling) action.result.hit = await hitAt(action, point);
      action.result.point = point;
      await action.send(() => stroke.burst(point));
    }
  }
}

export function click(action: Action, params: ParsedParams<"input.click">): Promise<undefined> {
  return send(action, params, clickStroke(action, params.button, params.count, params.modifiers?.map(parseModifier)));
}

export function tap(action: Action, target: Target): Promise<undefined> {
  const { cdp, keyboard } = action.tab;
  const burst = (point: Point): Promise<unknown>[] => [
    cdp.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: [point], modifiers: keyboard.modifiers }),
    cdp.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [], modifiers: keyboard.modifiers }),
  ];
  return send(action, target, { gesture: "tap", presses: 1, burst });
}

export async function hover(action: Action, target: Target): Promise<undefined> {
  const stroke: Stroke = { gesture: "hover", presses: 0, burst: (point) => [action.tab.mouse.move(point)] };
  // A disabled control can still show a tooltip.
  if (hasElement(target)) await strike(action, target, stroke, "look");
  else await send(action, target, stroke);
}

/** Buttons that the events leave down stay down, unless the call is aborted. */
export async function rawPointer(action: Action, { events }: ParsedParams<"input.pointer">): Promise<undefined> {
  const { tab, call, client } = action;
  const { mouse } = tab;
  type Event = (typeof events)[number];
  const dispatch = ({ type, x, y, button = "left", count, dx = 0, dy = 0 }: Event): Promise<unknown> => {
    if (type === "down") return mouse.down({ x, y }, button, client, count);
    if (type === "up") return mouse.up({ x, y }, button, count);
    return type === "move" ? mouse.move({ x, y }) : mouse.wheel({ x, y }, dx, dy);
  };
  const bursts: Event[][] = [];
  for (const event of events) {
    if (event.delayMs || bursts.length === 0) bursts.push([event]);
    else bursts.at(-1)?.push(event);
  }
  call.onAbort(() => mouse.release((holder) => holder === client));
  if (events.some((event) => event.type === "down")) await layoutReachedBrowser(tab, call);
  for (const burst of bursts) {
    action.accomplished = () => false;
    if (burst[0]?.delayMs) await call.sleep(burst[0].delayMs);
    action.accomplished = () => burst === bursts.at(-1);
    await action.send(() => burst.map(dispatch));
  }
}
