import type { Point, Rect } from "../../rpc/shapes.js";
import { frameIdOf } from "../dom/frames.js";
import {
  area,
  carrierOf,
  elementAt,
  intersect,
  isScrollable,
  metric,
  rectOf,
  styleOf,
  surfaceOf,
  viewportRect,
} from "../dom/layout.js";
import { closest, contains, parentOf } from "../dom/nodes.js";
import { blockingDialog, everywhere } from "../dom/query.js";
import { resolve } from "../refs/target.js";
import type { Matched, PageTarget, ScrollState } from "../wire.js";
import { type PageAction, StepState } from "./action.js";
import { centreOf } from "./reach.js";
import { requireVisible } from "./readiness.js";
import { Target } from "./target.js";

export function scrollIntoView(element: Element, block: ScrollLogicalPosition): void {
  Element.prototype.scrollIntoView.call(carrierOf(element), { block, inline: block, behavior: "instant" });
}

const FAR = 1e7;

export const positionOf = (scroller: Element): Point => ({ x: metric(scroller, "scrollLeft"), y: metric(scroller, "scrollTop") });

export function scrollTo(scroller: Element, { x, y }: Point): void {
  (Element.prototype.scrollTo as (options: ScrollToOptions) => void).call(scroller, { left: x, top: y, behavior: "instant" });
}

/** Returns the function that scrolls every ancestor back to where it is now. */
export function rememberScroll(element: Element): () => void {
  const saved: [Element, Point][] = [];
  for (let above = parentOf(element); above; above = parentOf(above)) saved.push([above, positionOf(above)]);
  return () => {
    for (const [scroller, position] of saved) scrollTo(scroller, position);
  };
}

export const pageScroller = (): Element => document.scrollingElement ?? document.documentElement;
export const scrollerAround = (element: Element | undefined): Element =>
  closest(element, (each) => isScrollable(each)) ?? pageScroller();

/** Scrolls the box that holds the element by a share of its height. */
export function scrollAround(element: Element, share: number): void {
  const scroller = scrollerAround(parentOf(element));
  const { x, y } = positionOf(scroller);
  scrollTo(scroller, { x, y: y + share * metric(scroller, "clientHeight") });
}

/** The page; or, where it is locked or does not scroll, the largest region on top that does. */
export function mainScroller(): Element {
  const page = pageScroller();
  const isLocked = [page, document.body ?? page].some((element) => /hidden|clip/.test(styleOf(element).overflowY));
  const overflows = metric(page, "scrollHeight") > innerHeight + 1 || metric(page, "scrollWidth") > innerWidth + 1;
  if (overflows && !isLocked && !blockingDialog()) return page;
  const shown = (element: Element): Rect => intersect(rectOf(element), viewportRect());
  const isOnTop = (element: Element): boolean => contains(element, elementAt(centreOf(shown(element))) ?? page);
  const regions = everywhere("*").filter((element) => isScrollable(element) && isOnTop(element));
  return regions.sort((a, b) => area(shown(b)) - area(shown(a)))[0] ?? page;
}

/** Tries going further, since reversed and right-to-left scrollers count from the other end. */
export function scrollState({ element: scroller }: Scroller, dx: number, dy: number): ScrollState {
  const position = positionOf(scroller);
  const sideways = dy === 0 && dx !== 0;
  const step = (sideways ? dx : dy) < 0 ? -1 : 1;
  const limit = { x: position.x + (sideways ? step * FAR : 0), y: position.y + (sideways ? 0 : step * FAR) };
  scrollTo(scroller, limit);
  const { x, y } = positionOf(scroller);
  scrollTo(scroller, position);
  return { position, atEnd: Math.hypot(x - position.x, y - position.y) < 1 };
}

/** Leaves `scroller` out where the target is no scroller, and so should get a real wheel. */
export function scroll(
  action: PageAction,
  target?: PageTarget,
  dx?: number,
  dy?: number,
): Matched<{ scroller?: Scroller; frame?: string }> {
  const { element, match } = target ? resolve(target, action) : { element: mainScroller(), match: undefined };
  const isScroller = element === pageScroller() || isScrollable(element);
  if (target) requireVisible(surfaceOf(element));
  if (target && dx === undefined && dy === undefined) {
    scrollIntoView(surfaceOf(element), "center");
    return { scroller: new Scroller(action, scrollerAround(parentOf(element))), match };
  }
  if (!isScroller) return { match, frame: frameIdOf(element) };
  const down = dy ?? (dx === undefined ? Math.round(metric(element, "clientHeight") * 0.9) : 0);
  const { x, y } = positionOf(element);
  scrollTo(element, { x: x + (dx ?? 0), y: y + down });
  return { scroller: new Scroller(action, element), match };
}

/** The box that an action scrolls. */
export class Scroller extends StepState {
  readonly kind = "scroller";

  constructor(
    action: PageAction,
    readonly element: Element,
  ) {
    super(action);
  }
}

/** The wheel will move the content, so its scroller has to be picked first. */
export const scrollerUnder = (over: Point | Target): Element =>
  scrollerAround(over instanceof Target ? over.element : elementAt(over));

/** A wheel scrolls over several frames. */
export async function afterWheel({ action, element: scroller }: Scroller): Promise<void> {
  let last = "";
  for (let tries = 0; tries < 30 && last !== JSON.stringify(positionOf(scroller)); tries++) {
    last = JSON.stringify(positionOf(scroller));
    await action.frames(2);
  }
}
