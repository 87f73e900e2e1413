// The one place that decides whether a person can see something that the browser lays out.

import type { Rect } from "../../rpc/shapes.js";
import { roleOf } from "../aria/roles.js";
import { area, boxesOf, metric, rectOf, styleOf } from "../dom/layout.js";
import { attr, closest, inherited, isText, renderedChildren } from "../dom/nodes.js";
import { onPassEnd } from "../dom/pass.js";
import { probe } from "../dom/probes.js";
import { noteVolatileRead } from "../dom/volatile.js";
import { isOnScreen, isTooSmall, placeLeft, screenRect } from "./clipping.js";
import { blendsIn } from "./contrast.js";
import { type Surroundings, surroundingsOf } from "./surroundings.js";

/**
 * `seen` includes what a person can scroll to. No person sees the others:
 * - `waiting` may come into sight as the page is scrolled.
 * - `announced` is in a live region that is there for screen readers.
 * - `faded` is in a live region that is faded out, as a toast is before and after its time.
 */
export type Sight = "seen" | "waiting" | "announced" | "faded" | "unseen";

/** Pages let content come this far up the screen before they fade it in. */
const FADE_IN_LINE = 0.7;

const isInLiveRegion = inherited(
  false,
  (element, above: boolean): boolean =>
    above || /^(alert|status|log)$/.test(roleOf(element)) || /^(polite|assertive)$/.test(attr(element, "aria-live") ?? ""),
);

/** What fades in on scrolling is in the page's flow, and has not been scrolled to. A toast or a closed menu floats. */
function mayFadeIn(element: Element, fader: Element, box: Rect, { clipper }: Surroundings): boolean {
  const floats = /^(absolute|fixed)$/.test(styleOf(fader).position);
  if (floats || closest(element, (each) => each === fader || styleOf(each).position === "fixed") !== fader) return false;
  const page = document.scrollingElement;
  const hasMoreBelow = !!page && metric(page, "scrollHeight") - scrollY > screenRect(document).h + 1;
  return !isOnScreen(box, clipper, hasMoreBelow ? FADE_IN_LINE : 1);
}

const isReadyToMove = inherited(false, (element, above: boolean): boolean => {
  const style = styleOf(element);
  if (above || !/[1-9]/.test(style.transitionDuration)) return above;
  return (style.transform !== "none" || style.clipPath !== "none") && !/^(absolute|fixed)$/.test(style.position);
});

/** Further down the page, content may also wait to slide, grow or be wiped in. A transition on that is the sign. */
const mayMoveIn = (element: Element, box: Rect): boolean => box.y > screenRect(document).h && isReadyToMove(element);

/** Grids, lists and strips of tabs often hide their overflow, and scroll by script. */
function scrollsItems(clipper: Element, element: Element): boolean {
  const isItem = (each: Element): boolean => /^(row|option|treeitem|tab)$/.test(roleOf(each));
  return closest(element, (each) => each === clipper || isItem(each)) !== clipper || /^(row|tablist)$/.test(roleOf(clipper));
}

/** So does the main pane of a page that draws its own scroll bar. */
const mayBeScrolled = (clipper: Element): boolean =>
  metric(clipper, "scrollTop") > 0 ||
  (rectOf(clipper).h > screenRect(document).h / 2 && metric(clipper, "scrollWidth") <= metric(clipper, "clientWidth") + 1);

function sightOfBox(element: Element, box: Rect, isInk: boolean): Sight {
  // No scrolling brings such a box into sight, so what clips or fades it need not be asked for.
  if (isTooSmall(box) && !isInLiveRegion(element)) return mayMoveIn(element, box) ? "waiting" : "unseen";
  const around = surroundingsOf(element);
  const { fader, clipper, background } = around;
  const hasPlace = !around.isCutOut && !!placeLeft(box, clipper, (each) => scrollsItems(each, element));
  if (hasPlace && !fader && !(isInk && blendsIn(element, box, background))) return "seen";
  if (isInLiveRegion(element)) return fader ? "faded" : "announced";
  if (hasPlace) return fader && mayFadeIn(element, fader, box, around) ? "waiting" : "unseen";
  const mayShow = (!around.isCutOut && !fader && placeLeft(box, clipper, mayBeScrolled)) || mayMoveIn(element, box);
  return mayShow ? "waiting" : "unseen";
}

// The browser updates every range at each change of the DOM, so there is only one.
const range = new Range();
const NO_TEXT = new Text();
onPassEnd(() => range.selectNodeContents(NO_TEXT));

function sightOfNode(node: Text, holder: Element): Sight {
  range.selectNodeContents(node);
  const { x, y, width, height } = range.getBoundingClientRect();
  return sightOfBox(holder, { x, y, w: width, h: height }, true);
}

const WORDY = /[\p{L}\p{N}]/u;
const MIN_WORD_GAP = 3;

/** Whether a margin or a padding parts two words that have no space between them, as in "Inbox 1" and a badge of 2. */
export function isSetApart(before: Text | undefined, after: Text): boolean {
  if (!before || !WORDY.test(after.data.charAt(0)) || !WORDY.test(before.data.slice(-1)) || before.nextSibling === after)
    return false;
  noteVolatileRead();
  const edgeOf = (node: Text, at: number): DOMRect => {
    range.setStart(node, at);
    range.setEnd(node, at + 1);
    return range.getBoundingClientRect();
  };
  const [a, b] = [edgeOf(before, before.length - 1), edgeOf(after, 0)];
  return Math.max(b.left - a.right, a.left - b.right) >= MIN_WORD_GAP && a.top < b.bottom && b.top < a.bottom;
}

const HAS_INK = /[^\s\u200b-\u200d\u2060\ufeff]/;
export const hasInk = (text: string): boolean => HAS_INK.test(text);

const isSeen = (sight: Sight | "mixed"): boolean => sight === "seen";

/** The texts of one element share their style, so only a box that clips can hide some and not others. */
const sightOfTexts = probe((_, holder): Sight | "mixed" => {
  let sight: Sight | undefined;
  for (const node of renderedChildren(holder)) {
    if (!isText(node) || !hasInk(node.data)) continue;
    const own = sightOfNode(node, holder);
    if (sight && own !== sight) return "mixed";
    sight = own;
    if (own === "seen" && !surroundingsOf(holder).clipper) break;
  }
  return sight ?? "seen";
}, isSeen);

/** `holder` is the text's parent as rendered. */
export function sightOfText(node: Text, holder: Element): Sight {
  const sight = sightOfTexts(holder);
  return sight === "mixed" ? sightOfNode(node, holder) : sight;
}

/** For what is no text, such as a control, a picture or a frame. */
export const sightOf = probe((_, element): Sight => {
  const box = rectOf(element);
  return sightOfBox(element, area(box) > 0 ? box : (boxesOf(element)[0] ?? box), false);
}, isSeen);
