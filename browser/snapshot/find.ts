import type { Call } from "../../rpc/call.js";
import type { ParsedParams, Result } from "../../rpc/methods/index.js";
import type { Rect } from "../../rpc/shapes.js";
import type { Frame } from "../frames/frame.js";
import type { Tab } from "../tab/tab.js";
import { discover, inEachFrame, introduce } from "./discover.js";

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

export async function find(
  tab: Tab,
  call: Call,
  { selector, text, role, frame, limit }: ParsedParams<"page.find">,
): Promise<Result<"page.find">> {
  const answering = await discover(tab, call, { listeners: true });
  const found = await inEachFrame(frame === undefined ? [...answering] : [tab.frames.named(frame)], async (each) => {
    const { total, matches } = await each.world.call(call, "find", { selector, text, role, limit, client: call.client });
    const shown = matches.length > 0 && (await isShown(each, call));
    return {
      total,
      matches: (await placedInTop(each, call, matches)).map((match) => ({ ...match, visible: match.visible && shown })),
    };
  });
  return {
    total: found.reduce((sum, { total }) => sum + total, 0),
    matches: found.flatMap(({ matches }) => matches).slice(0, limit),
  };
}
