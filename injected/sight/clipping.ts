// Whether any of a box is left once the boxes round it, and the page's edges, have cut it.
import type { Rect } from "../../rpc/shapes.js";
import { intersect, metric, rectOf, styleOf, viewportRect } from "../dom/layout.js";
import { perPass } from "../dom/pass.js";

/** One of a chain of boxes that clip, from the innermost outwards. With no element, it is the viewport round a fixed box. */
export interface Clipper {
  element: Element | undefined;
  outer: Clipper | undefined;
}

/** No letter can be made out in less. */
const MIN_SIZE = { w: 1.5, h: 3 };
const ENDLESS = 1e9;

export const isTooSmall = ({ w, h }: Rect): boolean => w < MIN_SIZE.w || h < MIN_SIZE.h;

/** All that scrolling the element can bring into `box`. */
function reachOf(element: Element, box: Rect, across: boolean, down: boolean): Rect {
  const { direction, flexDirection, writingMode } = styleOf(element);
  const [left, top] = [metric(element, "scrollLeft"), metric(element, "scrollTop")];
  const reach = { ...box };
  if (across) {
    const more = metric(element, "scrollWidth") - metric(element, "clientWidth");
    const startsRight = direction === "rtl" || flexDirection === "row-reverse" || writingMode === "vertical-rl";
    reach.x -= left + (startsRight ? more : 0);
    reach.w += more;
  }
  if (down) {
    // The height that scrolls is only an estimate while the browser skips content that is far from the screen.
    reach.y -= flexDirection === "column-reverse" ? ENDLESS / 2 : top;
    reach.h = ENDLESS;
  }
  return reach;
}

interface Opening {
  box: Rect;
  /** What a person can scroll into it. */
  reach: Rect;
  /** What a script can. */
  scriptReach: Rect;
}

const openingOf = perPass((element: Element): Opening => {
  const { overflowX, overflowY } = styleOf(element);
  const box = rectOf(element);
  if (overflowX === "visible") Object.assign(box, { x: -ENDLESS / 2, w: ENDLESS });
  if (overflowY === "visible") Object.assign(box, { y: -ENDLESS / 2, h: ENDLESS });
  const scrolls = (overflow: string): boolean => overflow === "auto" || overflow === "scroll";
  return {
    box,
    reach: reachOf(element, box, scrolls(overflowX), scrolls(overflowY)),
    scriptReach: reachOf(element, box, true, true),
  };
});

const pageReach = perPass((root: Element): Rect => {
  const source = styleOf(root).overflowX === "visible" && document.body ? document.body : root;
  const scrollsAcross = !/hidden|clip/.test(styleOf(source).overflowX);
  const { x, w } = reachOf(document.scrollingElement ?? root, viewportRect(), scrollsAcross, false);
  // The body's direction is the page's.
  const before = scrollsAcross && document.body && styleOf(document.body).direction === "rtl" ? w : 0;
  return { x: x - before, w: w + before, y: -scrollY, h: ENDLESS };
});

export const screenRect = perPass((_: Document): Rect => viewportRect());

/**
 * What is left of the box where it can be scrolled to, or undefined for nothing. A box that hides its overflow may still be
 * scrolled by the page's script, and `isScripted` says which ones to take for such.
 */
export function placeLeft(
  start: Rect,
  innermost: Clipper | undefined,
  isScripted: (element: Element) => boolean,
): Rect | undefined {
  let box = start;
  for (let clipper = innermost; clipper && !isTooSmall(box); clipper = clipper.outer) {
    const { element } = clipper;
    if (!element) box = intersect(box, screenRect(document));
    else {
      const opening = openingOf(element);
      const shown = intersect(box, opening.box);
      const isReached = (reach: Rect): boolean => !isTooSmall(intersect(box, reach));
      const scrollsIn =
        isTooSmall(shown) && (isReached(opening.reach) || (isReached(opening.scriptReach) && isScripted(element)));
      box = scrollsIn ? opening.box : shown;
    }
  }
  return isTooSmall(intersect(box, pageReach(document.documentElement))) ? undefined : box;
}

/** Whether the box shows now, with no scrolling, above the given share of the screen's height. */
export function isOnScreen(start: Rect, innermost: Clipper | undefined, share: number): boolean {
  const screen = screenRect(document);
  let box = intersect(start, { ...screen, h: screen.h * share });
  for (let clipper = innermost; clipper?.element; clipper = clipper.outer) box = intersect(box, openingOf(clipper.element).box);
  return !isTooSmall(box);
}

const lengthsIn = (text: string): string[] => text.match(/-?[\d.]+(?:e[-+]?\d+)?(?:px|%)?|auto/g) ?? [];
const pixels = (length: string | undefined, whole: number): number =>
  Number.parseFloat(length ?? "0") * (length?.endsWith("%") ? whole / 100 : 1);

/** For the `clip` of a positioned box. */
export function clipLeavesNothing(clip: string): boolean {
  const [top = 0, right = 0, bottom = 0, left = 0] = lengthsIn(clip).map((length) => Number.parseFloat(length));
  return clip !== "auto" && isTooSmall({ x: 0, y: 0, w: right - left, h: bottom - top });
}

export function clipPathLeavesNothing(element: Element, path: string): boolean {
  if (path === "none" || path.includes("calc(")) return false;
  const box = rectOf(element);
  const lengths = lengthsIn(path.replace(/ (round|at) .*/, ""));
  if (path.startsWith("inset")) {
    const [top, right = top, bottom = top, left = right] = lengths;
    const [w, h] = [box.w - pixels(left, box.w) - pixels(right, box.w), box.h - pixels(top, box.h) - pixels(bottom, box.h)];
    return isTooSmall({ ...box, w, h });
  }
  if (/^(circle|ellipse)/.test(path)) return lengths.some((radius) => pixels(radius, box.w) < 1);
  const spread = (axis: number, whole: number): number => {
    const values = lengths.filter((_, index) => index % 2 === axis).map((length) => pixels(length, whole));
    return Math.max(...values) - Math.min(...values);
  };
  return path.startsWith("polygon") && isTooSmall({ ...box, w: spread(0, box.w), h: spread(1, box.h) });
}
