// Where a frame's content is on the screen.
import type { Call } from "../../rpc/call.js";
import type { Rect } from "../../rpc/shapes.js";
import { introduce } from "./discover.js";
import type { Frame } from "./frame.js";

/** Carries rects from a frame's viewport to the top one. */
export async function toTopViewport(frame: Frame, call: Call, rects: Rect[]): Promise<Rect[]> {
  if (!frame.parent || rects.length === 0) return rects;
  let corners = rects.flatMap(({ x, y, w, h }) => [
    { x, y },
    { x: x + w, y },
    { x, y: y + h },
    { x: x + w, y: y + h },
  ]);
  for (let child = frame; child.parent; child = child.parent) {
    await introduce(child);
    corners = await child.parent.world.call(call, "pointsOutOfFrame", child.name, corners);
  }
  return rects.map((_, index) => {
    const own = corners.slice(index * 4, index * 4 + 4);
    const [xs, ys] = [own.map(({ x }) => Math.round(x)), own.map(({ y }) => Math.round(y))];
    return { x: Math.min(...xs), y: Math.min(...ys), w: Math.max(...xs) - Math.min(...xs), h: Math.max(...ys) - Math.min(...ys) };
  });
}

export async function placedInTop<T extends { rect: Rect }>(frame: Frame, call: Call, items: T[]): Promise<T[]> {
  const rects = await toTopViewport(
    frame,
    call,
    items.map((item) => item.rect),
  );
  return items.map((item, index) => ({ ...item, rect: rects[index] as Rect }));
}

/** Whether every frame above this one shows it. */
export async function isShown(frame: Frame, call: Call): Promise<boolean> {
  return !frame.parent || ((await frame.parent.world.call(call, "showsFrame", frame.name)) && isShown(frame.parent, call));
}
