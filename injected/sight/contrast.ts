// Whether text has the colour of what is behind it.
import type { Rect } from "../../rpc/shapes.js";
import { area, clips, holds, intersect, rectOf, styleOf } from "../dom/layout.js";
import { closest, isElement, parentOf, renderedChildren, tagOf } from "../dom/nodes.js";
import { perPass } from "../dom/pass.js";
import { noteReadOfOthers } from "../dom/probes.js";
import { isRendered } from "../dom/walk.js";
import { type Colour, colourOf, distance, over } from "./colour.js";

/** #fafafa on white cannot be read, and #eee barely can. */
const MIN_DISTANCE = 12;
const MIN_ALPHA = 0.05;
const MAX_LOOKED_AT = 400;

const boxOf = perPass((element: Element): Rect => rectOf(element));

function paintsBehind(style: CSSStyleDeclaration, ink: Colour): boolean {
  const fill = colourOf(style.backgroundColor);
  return style.backgroundImage !== "none" || distance(over(fill, ink), ink) >= MIN_DISTANCE;
}

/** Whether a picture, a shadow, a border as tall as the text or a filter may set it off from the background colour. */
const paintsMoreThanColour = (style: CSSStyleDeclaration, text: Rect): boolean =>
  [style.backgroundImage, style.borderImageSource, style.filter].some((value) => value !== "none") ||
  style.boxShadow.includes("inset") ||
  [style.borderTopWidth, style.borderBottomWidth].some((width) => Number.parseFloat(width) > text.h / 2);

function pseudoPaintsBehind(element: Element, ink: Colour): boolean {
  return ["::before", "::after"].some((pseudo) => {
    const style = getComputedStyle(element, pseudo);
    return style.content !== "none" && style.position !== "static" && paintsBehind(style, ink);
  });
}

/** Whether something that is no ancestor lies where the text does, as a photograph does under a headline. */
function liesOn(holder: Element, { x, y, w, h }: Rect, isGround: (element: Element) => boolean): boolean {
  noteReadOfOthers();
  const centre = { x: x + w / 2, y: y + h / 2 };
  let budget = MAX_LOOKED_AT;
  for (let inner = holder, outer = parentOf(holder); outer; inner = outer, outer = parentOf(outer)) {
    const stack = renderedChildren(outer).filter((node) => node !== inner);
    for (let node = stack.pop(); node; node = stack.pop()) {
      if (!isElement(node) || !isRendered(node)) continue;
      // In doubt, text is not dropped.
      if (--budget === 0) return true;
      const isThere = holds(boxOf(node), centre);
      if (isThere && isGround(node)) return true;
      if (isThere || area(boxOf(node)) === 0) stack.push(...renderedChildren(node).slice(0, budget));
    }
    if (colourOf(styleOf(outer).backgroundColor)[3] === 1) break;
  }
  return false;
}

/** Only the ancestors' background colours are cheap to know. All else that could set the text off is asked where they do not. */
export function blendsIn(holder: Element, box: Rect, background: Colour | undefined): boolean {
  const style = styleOf(holder);
  const isDrawing = holder instanceof SVGElement;
  if (isDrawing && (style.stroke !== "none" || style.fill.startsWith("url"))) return false;
  if (isDrawing && Number(style.fillOpacity) < MIN_ALPHA) return true;
  const fill = colourOf(isDrawing ? style.fill.replace("none", "transparent") : style.webkitTextFillColor);
  const isClear = fill[3] < MIN_ALPHA;
  if (!isClear && (!background || distance(over(fill, background), background) >= MIN_DISTANCE)) return false;
  if (
    (style.textShadow !== "none" && colourOf(style.textShadow.replace(/\).*/, ")"))[3] > MIN_ALPHA) ||
    style.webkitTextStrokeWidth !== "0px"
  )
    return false;
  if (closest(holder, (each) => styleOf(each).backgroundClip === "text" || styleOf(each).mixBlendMode !== "normal")) return false;
  // A viewer of documents draws a page on a canvas, and lays the same words over it in clear ink to be selected.
  if (isClear || !background) return !liesOn(holder, box, (element) => tagOf(element) === "canvas");
  const isPainted = (element: Element): boolean =>
    paintsMoreThanColour(styleOf(element), box) || pseudoPaintsBehind(element, background);
  const nearest = closest(holder, (each) => isPainted(each) || colourOf(styleOf(each).backgroundColor)[3] === 1);
  if (nearest && isPainted(nearest)) return false;
  // Text that is placed outside the box which has that colour lies on something else.
  const isPage = nearest === document.body || nearest === document.documentElement;
  if (nearest && !isPage && !clips(nearest) && area(intersect(boxOf(nearest), box)) < area(box) / 2) return false;
  return !liesOn(
    holder,
    box,
    (element) =>
      /^(img|image|use|video|canvas|iframe)$/.test(tagOf(element)) ||
      element instanceof SVGGeometryElement ||
      paintsBehind(styleOf(element), background) ||
      isPainted(element),
  );
}
