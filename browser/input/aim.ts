import type { Aim, AimOptions, Alignment, Handle, PageTarget } from "../../injected/wire.js";
import type { Call } from "../../rpc/call.js";
import { isKind, TabwireError } from "../../rpc/errors.js";
import type { Hit, Point, Rect, Target } from "../../rpc/shapes.js";
import { ignore } from "../cdp/errors.js";
import { inEachFrame, introduce } from "../frames/discover.js";
import type { Frame, World } from "../frames/frame.js";
import { toTopViewport } from "../frames/geometry.js";
import { type PageSteps, SELF } from "../frames/steps.js";
import type { Tab } from "../tab/tab.js";
import { type Located, locate, retrying } from "../tab/target.js";
import type { Action } from "./action.js";

/** With `isOwn` the ref is one that the action found for itself, so how it matches is no news to the client. */
export type AimedAt = Target & { isOwn?: boolean };

export interface Aimed extends Omit<Aim, "points"> {
  page: PageSteps;
  target: Handle<"target">;
  guard?: Handle<"guard">;
  /** In the top viewport. */
  point: Point;
}

/** Waits for three animation frames: the second may begin before the first has been drawn, but the third cannot. */
const DRAWN =
  "(async () => { for (let frame = 0; frame < 3; frame++) await new Promise((done) => requestAnimationFrame(done)) })()";
/** The top page is only ever slow to draw, while a frame that is off screen does not draw at all. */
const TOP_CAP_MS = 1500;
const FRAME_CAP_MS = 200;

const painted = new WeakMap<Frame, number>();

/**
 * The browser routes input among processes by the last frame that it drew, so after a scroll it would pick the wrong
 * one. And a browser that we did not launch drops input that comes before a page's first paint.
 */
export async function waitForPaint(tab: Tab, call: Call): Promise<void> {
  const { main } = tab.frames;
  const unpainted = !tab.settings.launched && painted.get(main) !== main.documents;
  if (tab.frames.size === 1 && !unpainted) return;
  painted.set(main, main.documents);
  const embedders = new Set(tab.frames.all().flatMap((frame) => (frame.isRemote && frame.parent ? [frame.parent.cdp] : [])));
  if (unpainted) embedders.add(tab.cdp);
  const drawn = [...embedders].map((cdp) =>
    call.within(
      cdp === tab.cdp ? TOP_CAP_MS : FRAME_CAP_MS,
      cdp.send("Runtime.evaluate", { expression: DRAWN, awaitPromise: true }).catch(ignore),
    ),
  );
  await Promise.all(drawn);
}

/** A point outside the viewport would be acknowledged and land nowhere. */
export async function requireInViewport({ tab, call }: Action, { x, y }: Point): Promise<void> {
  const fits = (width: number, height: number): boolean => x >= 0 && y >= 0 && x < width && y < height;
  const { viewport } = tab.settings;
  if (viewport && fits(viewport.width, viewport.height)) return;
  const view = await tab.frames.main.world.call(call, "view").catch((error: unknown) => {
    if (!isKind(error, "UNSUPPORTED")) throw error;
    return viewport && { x: 0, y: 0, w: viewport.width, h: viewport.height };
  });
  if (!view || fits(view.w, view.h)) return;
  const reason = `the viewport is ${view.w}×${view.h}`;
  throw new TabwireError("OUTSIDE_VIEWPORT", `The point ${x}, ${y} is off screen: ${reason}.`, {
    diagnostics: { reason, viewport: { width: view.w, height: view.h }, scrollPosition: { x: view.x, y: view.y } },
  });
}

/** The frame and its ancestors, but for the top one. */
const ancestry = (frame: Frame): Frame[] => (frame.parent ? [frame, ...ancestry(frame.parent)] : []);

async function throughParents(action: Action, frame: Frame, inner: Point[], explain: boolean): Promise<Point> {
  let points = inner;
  for (const child of ancestry(frame)) {
    const parent = child.parent as Frame;
    points = await inTopCoordinates(
      parent,
      action.call,
      action.in(parent.world).attempt(explain, "reachFrame", SELF, child.name, points),
    );
  }
  return points[0] as Point;
}

/** A child frame's diagnostics are in its own viewport, and clients only know the top one. */
export async function inTopCoordinates<T>(frame: Frame, call: Call, work: Promise<T>): Promise<T> {
  if (!frame.parent) return work;
  return work.catch(async (error: unknown) => {
    const diagnostics = error instanceof TabwireError ? error.data.diagnostics : undefined;
    if (!diagnostics) throw error;
    const suggestions = Object.values(diagnostics).flatMap((value) => (Array.isArray(value) ? value : []));
    const { targetRect, clickedPoint } = diagnostics as { targetRect?: Rect; clickedPoint?: Point };
    const places: (Point & Partial<Rect>)[] = [targetRect, clickedPoint, ...suggestions.map((each) => each.rect)].filter(Boolean);
    const moved = await toTopViewport(
      frame,
      call,
      places.map((place) => ({ w: 0, h: 0, ...place })),
    ).catch(ignore);
    for (const [index, rect] of moved?.entries() ?? []) {
      const place = places[index] as Point & Partial<Rect>;
      Object.assign(place, place.w === undefined ? { x: rect.x, y: rect.y } : rect);
    }
    const view = await (ancestry(frame).at(-1)?.parent ?? frame).world.call(call, "view");
    Object.assign(diagnostics, {
      frame: frame.name,
      viewport: { width: view.w, height: view.h },
      scrollPosition: { x: view.x, y: view.y },
    });
    throw error;
  });
}

const ALIGNMENTS: (Alignment | undefined)[] = [undefined, "center", "end", "start"];

async function aimInFrame(
  action: Action,
  world: World,
  target: PageTarget,
  options: AimOptions,
  explain: boolean,
): Promise<Aimed> {
  const { tab, call } = action;
  const { frame } = world;
  const page = action.in(world);
  await call.race(Promise.all(ancestry(frame).map(introduce)));
  let { at } = options;
  for (const child of at ? ancestry(frame).reverse() : [])
    at = await (child.parent as Frame).world.call(call, "pointIntoFrame", child.name, at as Point);
  let obstacle: unknown;
  for (const align of at ? [undefined] : ALIGNMENTS) {
    const aiming = page.attempt(explain, "aim", SELF, target, { ...options, guard: undefined, inFrame: true, align, at });
    const { points, ...aim } = await inTopCoordinates(frame, call, aiming);
    // A scroll reaches a parent in another process a frame later.
    if (aim.scrolled) await waitForPaint(tab, call);
    try {
      return { ...aim, page, point: await throughParents(action, frame, points, explain) };
    } catch (error) {
      if (!isKind(error, "ELEMENT_OBSCURED", "OUTSIDE_VIEWPORT")) throw error;
      if (!isKind(obstacle, "ELEMENT_OBSCURED") || isKind(error, "ELEMENT_OBSCURED")) obstacle = error;
    }
  }
  throw obstacle;
}

/** A menu that flies out may be in one that flies out itself. */
const MAX_REVEALS = 3;

/** A row's actions often show only while the pointer is on the row. False where there is nothing to hover. */
async function reveal(action: Action, { world, target }: Located): Promise<boolean> {
  const { tab, call } = action;
  const point = await action.in(world).run("pointToReveal", SELF, target);
  if (!point) return false;
  const [inTop] = await toTopViewport(world.frame, call, [{ ...point, w: 0, h: 0 }]);
  await call.race(tab.mouse.move(inTop as Point));
  await world.call(call, "frames", 1);
  return true;
}

/** Waits for the element to be ready and returns a point that reaches it. A guard is armed only in the top frame. */
export async function aimAt(action: Action, written: AimedAt, options: AimOptions): Promise<Aimed> {
  const { tab, call } = action;
  call.progress.waitingFor = "the element";
  let reveals = /^(pointer|check)$/.test(options.purpose) && !options.at ? MAX_REVEALS : 0;
  const aimOnce = async ({ world, target }: Located, explain: boolean): Promise<Aimed> => {
    if (world.frame.parent) return aimInFrame(action, world, target, options, explain);
    const page = action.in(world);
    const { points, ...aim } = await page.attempt(explain, "aim", SELF, target, options);
    return { ...aim, page, point: points[0] as Point };
  };
  const aimed = await retrying(call, action.waitMs, async (explain): Promise<Aimed> => {
    const located = await locate(tab, call, written);
    for (;;) {
      try {
        return await aimOnce(located, explain);
      } catch (error) {
        if (reveals-- <= 0 || !isKind(error, "ELEMENT_HIDDEN", "OUTSIDE_VIEWPORT", "ELEMENT_OBSCURED")) throw error;
        if (!(await reveal(action, located))) throw error;
      }
    }
  });
  action.aimedInto(aimed.page.world.frame);
  if (!written.isOwn) action.matched(aimed.match);
  call.progress.target ??= aimed.hit;
  return aimed;
}

/** The innermost frame at a point of the top viewport, and the point within it. */
export async function frameAt(tab: Tab, call: Call, start: Point): Promise<[Frame, Point]> {
  let [frame, point]: [Frame, Point] = [tab.frames.main, start];
  while (tab.frames.childrenOf(frame).length > 0) {
    await call.race(inEachFrame(tab.frames.childrenOf(frame), introduce));
    const { frame: child, inner } = await frame.world.call(call, "describePoint", point);
    if (!child || !inner) break;
    [frame, point] = [tab.frames.named(child), inner];
  }
  return [frame, point];
}

/** What a click at this point would reach, through frames. */
export async function hitAt({ tab, call }: Action, start: Point): Promise<Hit | undefined> {
  let found = await tab.frames.main.world.call(call, "describePoint", start);
  while (found.frame && found.inner) found = await tab.frames.named(found.frame).world.call(call, "describePoint", found.inner);
  return found.hit;
}
