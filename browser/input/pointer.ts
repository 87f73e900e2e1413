// Clicks, taps and hovers: at a point as they come, or on an element with a guard that cancels a miss.
import type { ParsedParams } from "../../rpc/methods/index.js";
import { hasElement, type MouseButton, type Point, type Target } from "../../rpc/shapes.js";
import type { Action } from "./action.js";
import { hitAt, requireInViewport, waitForPaint } from "./aim.js";
import { type Key, parseModifier } from "./devices/keys.js";
import { type GestureInput, sendGesture } from "./gesture.js";

export const pointOf = ({ x = 0, y = 0 }: Target): Point => ({ x, y });

/** The move goes with the press: awaited alone, it would cost a whole frame. */
export function clickInput(
  { tab, client }: Action,
  button: MouseButton = "left",
  count = 1,
  modifiers: Key[] = [],
): GestureInput {
  const { mouse, keyboard } = tab;
  const clicks = (point: Point): Promise<unknown>[] => {
    const events = [mouse.move(point)];
    for (let press = 1; press <= count; press++)
      events.push(mouse.down(point, button, client, press), mouse.up(point, button, press));
    return events;
  };
  const halves: GestureInput["halves"] = {
    press: (point) => [mouse.move(point), mouse.down(point, button, client)],
    release: (point) => [mouse.up(point, button)],
  };
  return {
    gesture: "click",
    presses: count,
    burst: (point) => keyboard.holding(modifiers, client, () => clicks(point)),
    halves: button === "left" && count === 1 && modifiers.length === 0 ? halves : undefined,
  };
}

async function send(action: Action, target: Target & { expect?: Target }, input: GestureInput): Promise<undefined> {
  const point = pointOf(target);
  if (hasElement(target)) await sendGesture(action, target, input, { isLast: true });
  else {
    await requireInViewport(action, point);
    if (target.expect) await sendGesture(action, target.expect, input, { at: point });
    else {
      await waitForPaint(action.tab, action.call);
      if (action.settling || action.writes) action.result.hit = await hitAt(action, point);
      action.result.point = point;
      await action.send(() => input.burst(point));
    }
  }
}

export function pointerClick(action: Action, params: ParsedParams<"input.click">): Promise<undefined> {
  return send(action, params, clickInput(action, params.button, params.count, params.modifiers?.map(parseModifier)));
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
  const input: GestureInput = { gesture: "hover", presses: 0, burst: (point) => [action.tab.mouse.move(point)] };
  // A disabled control can still show a tooltip.
  if (hasElement(target)) await sendGesture(action, target, input, { purpose: "look" });
  else await send(action, target, input);
}

/** Buttons that the events leave down stay down, unless the call is aborted. */
export async function rawPointer(action: Action, { events, modifiers = [] }: ParsedParams<"input.pointer">): Promise<undefined> {
  const { tab, call, client } = action;
  const { mouse, keyboard } = tab;
  const held = modifiers.map(parseModifier);
  type Event = (typeof events)[number];
  const dispatch = ({ type, x, y, button = "left", count, dx = 0, dy = 0 }: Event): Promise<unknown> => {
    if (type === "down") return mouse.down({ x, y }, button, client, count);
    if (type === "up") return mouse.up({ x, y }, button, count);
    return type === "move" ? mouse.move({ x, y }) : mouse.wheel({ x, y }, dx, dy);
  };
  const bursts: Event[][] = [];
  for (const [index, event] of events.entries()) {
    // What follows the end of a drag has to wait for it, and must not be sent if the call is aborted by then.
    const followsDrag = events[index - 1]?.type === "up" && events[index - 2]?.type === "move";
    if (event.delayMs || followsDrag || bursts.length === 0) bursts.push([event]);
    else bursts.at(-1)?.push(event);
  }
  action.onFailure(() => mouse.release((holder) => holder === client));
  if (events.some((event) => event.type === "down")) await waitForPaint(tab, call);
  for (const burst of bursts) {
    if (burst[0]?.delayMs) await call.sleep(burst[0].delayMs);
    await action.send(() => keyboard.holding(held, client, () => burst.map(dispatch)), { partial: burst !== bursts.at(-1) });
  }
}
