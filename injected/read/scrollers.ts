// An application often keeps the page as tall as the screen, and scrolls a pane within it.
import { area, isFrame, isScrollable, metric, rectOf, viewportRect } from "../dom/layout.js";
import { walk } from "../dom/walk.js";
import { refOf } from "../refs/table.js";
import type { ReadingApi } from "../wire.js";

/** Of the screen. A person expects a smaller box, such as a field, to show only a part. */
const MIN_SHARE = 0.15;
const MAX_SCROLLERS = 5;

export const innerScrollers: ReadingApi["innerScrollers"] = (client) => {
  const found: ReturnType<ReadingApi["innerScrollers"]> = [];
  const isLarge = (element: Element): boolean => area(rectOf(element)) >= area(viewportRect()) * MIN_SHARE;
  walk(document.documentElement, true, {
    enter(element, _, visible) {
      // Only a frame of the same origin can be measured from here.
      const pane = isFrame(element)
        ? (element as HTMLIFrameElement).contentDocument?.scrollingElement
        : isScrollable(element) && element;
      if (!pane || !visible || !isLarge(element) || found.length >= MAX_SCROLLERS) return true;
      const [shown, height] = [metric(pane, "clientHeight"), metric(pane, "scrollHeight")];
      if (height > shown + 1) found.push({ ref: refOf(element, { client }), shown, height });
      return true;
    },
    text() {},
  });
  return found;
};
