// Goes through a list that draws only the rows in view.
import { findText, patternOf } from "../dom/find-text.js";
import { area, clipOf, intersect, isScrollable, isVisible, metric, rectOf } from "../dom/layout.js";
import { cut, is, textContentOf, within } from "../dom/nodes.js";
import { blockingDialog, everywhere } from "../dom/query.js";
import { Obstacle } from "../obstacle.js";
import { resolve } from "../refs/target.js";
import type { Conclusion, Matched, PageTarget, ScrollState } from "../wire.js";
import type { PageAction } from "./action.js";
import { proven, readBack, unproven } from "./proof.js";
import { requireVisible } from "./readiness.js";
import {
  mainScroller,
  pageScroller,
  positionOf,
  Scroller,
  scrollerAround,
  scrollIntoView,
  scrollState,
  scrollTo,
} from "./scrolling.js";

const STEP_SHARE = 0.9;
/** How long a list may take to draw the rows that came into view, and to load more at its end. */
const DRAW_MS = 100;
const LOAD_MS = 500;

/** Scrolls a screen at a time, to the end and then from the start, until `isFound`. False where it is not by the deadline. */
export async function pageThrough(
  action: PageAction,
  scroller: Element,
  isFound: () => boolean,
  deadline: number,
): Promise<boolean> {
  const side = metric(scroller, "scrollHeight") > metric(scroller, "clientHeight") + 1 ? "Height" : "Width";
  const axis = side === "Height" ? "y" : "x";
  const place = (): number => positionOf(scroller)[axis];
  const [origin, step] = [place(), metric(scroller, `client${side}`) * STEP_SHARE];
  /** False where it could not move. */
  const moveTo = async (to: number): Promise<boolean> => {
    const [from, drawn] = [place(), textContentOf(scroller)];
    scrollTo(scroller, { ...positionOf(scroller), [axis]: to });
    if (Math.abs(place() - from) < 1) return false;
    await action.frames(1);
    await action.until(DRAW_MS, () => textContentOf(scroller) !== drawn);
    return true;
  };
  const goesOn = (): boolean => !isFound() && performance.now() < deadline;
  while (goesOn()) {
    const size = metric(scroller, `scroll${side}`);
    if (await moveTo(place() + step)) continue;
    if (!(await action.until(LOAD_MS, () => isFound() || metric(scroller, `scroll${side}`) > size))) break;
  }
  // A list that is laid out from its end, as a chat is, counts backwards from 0.
  if (goesOn()) await moveTo(-metric(scroller, `scroll${side}`));
  while (goesOn() && place() + step < origin && (await moveTo(place() + step)));
  return isFound();
}

const MAX_REGIONS = 3;

/** The largest regions that scroll within the root, and the one that the root is in. */
function regionsOf(root: Element, isNamed: boolean): Element[] {
  const inner = (isNamed ? [root, ...within(root, "*")] : everywhere("*")).filter(
    (each) => isScrollable(each) && isVisible(each) && !is(each, "textarea"),
  );
  const largest = inner.sort((a, b) => area(rectOf(b)) - area(rectOf(a))).slice(0, MAX_REGIONS);
  if (isNamed) return largest.length > 0 ? largest : [scrollerAround(root)];
  return [...new Set([...largest, mainScroller()])];
}

export async function scrollToText(
  action: PageAction,
  target: PageTarget | undefined,
  text: string,
  limitMs: number,
): Promise<Matched<Conclusion<ScrollState>>> {
  const found = target && resolve(target, action);
  if (found) requireVisible(found.element);
  const root = found?.element ?? blockingDialog() ?? document.documentElement;
  const deadline = performance.now() + limitMs;
  // "Row 15" is not found in "Row 150", nor "Ann" in "Anna". Scripts without case have no spaces between their words either.
  // A number goes on past a mark between digits, so "1.2" is not found in "1.2.5".
  const wordPart = "[\\p{Lu}\\p{Ll}\\p{N}]";
  const edge = (test: RegExp, guard: string): string => (test.test(text.trim()) ? guard : "");
  const pattern = new RegExp(
    edge(new RegExp(`^${wordPart}`, "u"), `(?<!${wordPart}|\\p{N}[-./](?=\\p{N}))`) +
      patternOf(text.trim(), "u").source +
      edge(new RegExp(`${wordPart}$`, "u"), `(?!${wordPart}|(?<=\\p{N})[-./]\\p{N})`),
    "giu",
  );
  let searched: Element = root;
  const holder = (): Element | undefined => findText(searched, pattern)[0]?.startContainer.parentElement ?? undefined;
  for (const region of holder() ? [] : regionsOf(root, !!found)) {
    const origin = positionOf(region);
    if (region !== pageScroller()) scrollIntoView(region, "nearest");
    searched = region === pageScroller() ? root : region;
    if (await pageThrough(action, region, () => !!holder(), deadline)) break;
    scrollTo(region, origin);
  }
  const element = holder();
  if (!element) {
    const isLate = performance.now() >= deadline;
    const message = `The text ${JSON.stringify(cut(text, 100))} did not show ${isLate ? "before the time was up" : "anywhere between the start and the end"}.`;
    throw new Obstacle("ELEMENT_NOT_FOUND", message, () => ({ similarElements: [] }))
      .withHint(
        isLate ? ["Scroll nearer first, or ", { raise: "timeoutMs" }, "."] : "Give whole words, and the list as the target.",
      )
      .afterInput();
  }
  scrollIntoView(element, "center");
  await action.frames(2);
  const conclusion = await readBack(action, DRAW_MS, () => {
    const now = holder();
    const state = scrollState(new Scroller(action, scrollerAround(now)), 0, 1);
    return (now && area(intersect(rectOf(now), clipOf(now))) > 0 ? proven : unproven)(state);
  });
  return { ...conclusion, match: found?.match };
}
