import type { Point, Rect } from "../../rpc/shapes.js";
import { factsOf } from "./facts.js";
import { boundsOf, imageOf } from "./image-map.js";
import {
  attr,
  closest,
  is,
  isElement,
  isText,
  parentOf,
  renderedChildren,
  shadowOf,
  squash,
  tagOf,
  textContentOf,
  within,
} from "./nodes.js";
import { probe, styleProbe } from "./probes.js";
import { labelsOf } from "./query.js";
import { noteVolatileRead } from "./volatile.js";

/** False in an engine whose boxes and borders are only stand-ins. What only they could prove is left unproven there. */
export const isLaidOut = !Object.hasOwn(globalThis, "tabwireLacksLayout");

export function styleOf(element: Element): CSSStyleDeclaration {
  const facts = factsOf(element);
  noteVolatileRead();
  facts.style ??= getComputedStyle(element);
  return facts.style;
}

export const displayOf = styleProbe((style) => style.display);
export const hasVisibility = styleProbe((style) => style.visibility === "visible");
const hasOverflowRule = styleProbe((style) => style.overflow !== "visible");

const { getBoundingClientRect, getClientRects, checkVisibility } = Element.prototype;
const toRect = (box: DOMRect): Rect => ({ x: box.x, y: box.y, w: box.width, h: box.height });

export function rectOf(element: Element): Rect {
  noteVolatileRead();
  return is(element, "area") ? regionOf(element) : toRect(getBoundingClientRect.call(element));
}

export const viewportRect = (): Rect => ({ x: 0, y: 0, w: innerWidth, h: innerHeight });
export const area = (rect: Rect): number => rect.w * rect.h;
export const holds = (rect: Rect, { x, y }: Point): boolean =>
  x >= rect.x && y >= rect.y && x < rect.x + rect.w && y < rect.y + rect.h;

/** The element that is laid out for this one: a map's area has no box but its image's. */
export const carrierOf = (element: Element): Element => (is(element, "area") && imageOf(element)) || element;

function regionOf(region: HTMLAreaElement): Rect {
  const image = imageOf(region);
  return image ? boundsOf(region, rectOf(image)) : { x: 0, y: 0, w: 0, h: 0 };
}

export function rounded({ x, y, w, h }: Rect): Rect {
  return { x: Math.round(x), y: Math.round(y), w: Math.round(w), h: Math.round(h) };
}

export function intersect(a: Rect, b: Rect): Rect {
  const x = Math.max(a.x, b.x);
  const y = Math.max(a.y, b.y);
  return { x, y, w: Math.max(0, Math.min(a.x + a.w, b.x + b.w) - x), h: Math.max(0, Math.min(a.y + a.h, b.y + b.h) - y) };
}

export function textRects(node: Text): Rect[] {
  noteVolatileRead();
  const range = document.createRange();
  range.selectNodeContents(node);
  return [...range.getClientRects()].map(toRect);
}

const ALONG_STROKE = [0.5, 0.35, 0.65, 0.2, 0.8];

/** Small boxes along an SVG line. Its bounding box may have no height, or be all but empty. */
export function strokeBoxes(element: Element): Rect[] {
  const shape = element as SVGGeometryElement;
  const matrix = /^(path|line|polyline)$/.test(tagOf(element)) && styleOf(element).stroke !== "none" && shape.getScreenCTM?.();
  const length = matrix ? shape.getTotalLength() : 0;
  if (!matrix || length === 0) return [];
  return ALONG_STROKE.map((share) => {
    const { x, y } = shape.getPointAtLength(length * share).matrixTransform(matrix);
    return { x: x - 1, y: y - 1, w: 2, h: 2 };
  });
}

/** The boxes that an element paints: one for each line it wraps over, or its content's where it has none of its own. */
export function boxesOf(element: Element, depth = 0): Rect[] {
  noteVolatileRead();
  const own = (is(element, "area") ? [rectOf(element)] : [...getClientRects.call(element)].map(toRect)).filter(
    (box) => area(box) > 0,
  );
  if (own.length > 0 || depth > 4 || styleOf(element).overflow !== "visible") return own;
  if (strokeBoxes(element).length > 0) return strokeBoxes(element);
  // An empty "stretched" link covers its card with a pseudo-element.
  const card = is(element, "a") && getComputedStyle(element, "::after").position === "absolute" ? element.offsetParent : null;
  if (card) return [rectOf(card)];
  return renderedChildren(element)
    .flatMap((child) => (isElement(child) ? boxesOf(child, depth + 1) : isText(child) ? textRects(child) : []))
    .filter((box) => area(box) > 0);
}

/** Reads a scroll or client metric in a way that a form's fields cannot shadow. */
export function metric(element: Element, name: `${"scroll" | "client"}${"Width" | "Height" | "Top" | "Left"}`): number {
  noteVolatileRead();
  return Reflect.get(Element.prototype, name, element) as number;
}

/** The scroller of the viewport is not a region of the page. */
const isPageScroller = (element: Element): boolean =>
  element === document.documentElement || (element === document.body && styleOf(document.documentElement).overflow === "visible");

const hasMoreToScroll = probe(({ overflowX, overflowY }, element) => {
  const scrolls = (value: string): boolean => value === "auto" || value === "scroll";
  return (
    (scrolls(overflowY) && metric(element, "scrollHeight") > metric(element, "clientHeight") + 1) ||
    (scrolls(overflowX) && metric(element, "scrollWidth") > metric(element, "clientWidth") + 1)
  );
});

export const isScrollable = (element: Element): boolean =>
  hasOverflowRule(element) && !isPageScroller(element) && hasMoreToScroll(element);

export const clips = (element: Element): boolean =>
  hasOverflowRule(element) && !/^(inline|contents)$/.test(displayOf(element)) && !isPageScroller(element);

/** The part of the viewport that the element's clipping ancestors leave to it. */
export function clipOf(element: Element): Rect {
  let clip = viewportRect();
  let position = styleOf(element).position;
  for (let above = parentOf(element); above && position !== "fixed"; above = parentOf(above)) {
    const style = styleOf(above);
    if (position === "absolute" && style.position === "static" && style.transform === "none") continue;
    if (clips(above)) clip = intersect(clip, rectOf(above));
    position = style.position;
  }
  return clip;
}

/** Why a person could not see the element, or undefined if they could (after scrolling). */
export function whyHidden(element: Element): string | undefined {
  noteVolatileRead();
  if (displayOf(element) !== "contents" && !checkVisibility.call(carrierOf(element))) {
    return closest(element, (each) => displayOf(each) === "none")
      ? "it or an ancestor has display: none"
      : "it is in a closed section";
  }
  if (styleOf(element).visibility !== "visible") return "it has visibility: hidden";
  return boxesOf(element).length === 0 ? "it has no size" : undefined;
}

export const isVisible = (element: Element): boolean => whyHidden(element) === undefined;

function isTuckedAway(element: Element): boolean {
  const { x, w, h } = rectOf(element);
  const { clip, clipPath, pointerEvents } = styleOf(element);
  const isBehind = [element, parentOf(element) ?? element].some((each) => Number(styleOf(each).zIndex) < 0);
  return (
    isBehind || w <= 2 || h <= 2 || x + w + scrollX < 0 || clip !== "auto" || clipPath !== "none" || pointerEvents === "none"
  );
}

const MAX_SWITCH_HEIGHT = 60;

const MIN_EDITOR = { w: 50, h: 15 };

export function editContextOf(element: Element): { text: string } | undefined {
  noteVolatileRead();
  return (tagOf(element) !== "form" && (element as { editContext?: { text: string } }).editContext) || undefined;
}

/** The editor for which this field only collects the keys, while the editor draws the text by itself. */
export function editorAround(field: Element): Element | undefined {
  const isRoomy = (element: Element): boolean => rectOf(element).w >= MIN_EDITOR.w && rectOf(element).h >= MIN_EDITOR.h;
  if (is(field, "textarea")) {
    const { position, visibility, zIndex } = styleOf(field);
    // A field that is sent with a form holds its own text, and one that is no tab stop only measures text.
    if (position !== "absolute" || visibility !== "visible" || field.name || field.tabIndex < 0) return undefined;
    const parent = parentOf(field) ?? field;
    if (isRoomy(field) && !(Number(zIndex) < 0) && (isRoomy(parent) || !clips(parent))) return undefined;
  } else if (!editContextOf(field)) return undefined;
  else if (isRoomy(field) && styleOf(field).position !== "absolute") return field;
  // Round a hidden editor, the nearest box with room is some other part of the page.
  const editor = checkVisibility.call(field) ? closest(parentOf(field), isRoomy) : undefined;
  return editor && editor !== document.body && editor !== document.documentElement && !is(editor, "form") ? editor : undefined;
}

/** A tab or menu item whose only content is a link or a button. The two are one control, and the inner one takes the click. */
function innerControl(element: Element): Element | undefined {
  const [inner, another] = within(element, "a[href], button");
  const isAll = inner && !another && squash(textContentOf(inner)) === squash(textContentOf(element));
  return isAll && squash(textContentOf(inner)) && styleOf(inner).pointerEvents !== "none" && isVisible(inner) ? inner : undefined;
}

/** What a person clicks: the element, or what is drawn in place of a field that is out of sight. */
export function surfaceOf(element: Element): Element {
  const role = attr(element, "role");
  if (role && /^(tab|menuitem.*|option|treeitem)$/.test(role)) return innerControl(element) ?? element;
  if (is(element, "textarea") || (role === "textbox" && !is(element, "input"))) return editorAround(element) ?? element;
  if (!is(element, "input")) return element;
  if (role === "combobox" && checkVisibility.call(element) && isTuckedAway(element)) {
    return closest(parentOf(element), (each) => !isTuckedAway(each)) ?? element;
  }
  if (!/^(checkbox|radio|file)$/.test(element.type)) return element;
  if (!isTuckedAway(element) && isVisible(element)) return element;
  const wrapper = parentOf(element);
  // A box that wraps this input alone, and is no taller than a line or two, is drawn in its place.
  const drawsIt =
    wrapper &&
    within(wrapper, "input, button, a[href]").length === 1 &&
    element.type !== "file" &&
    isVisible(wrapper) &&
    rectOf(wrapper).h < MAX_SWITCH_HEIGHT;
  return labelsOf(element).find(isVisible) ?? (drawsIt ? wrapper : element);
}

/** The innermost element at a point, through every shadow root known. */
export function elementAt({ x, y }: Point, start: Element | null = document.elementFromPoint(x, y)): Element | undefined {
  let element = start ?? undefined;
  while (element) {
    const root = shadowOf(element);
    // Over slotted text elementFromPoint gives the host, while the list starts with what wraps the slot.
    const direct = root?.elementFromPoint(x, y);
    const inner = direct === element ? root?.elementsFromPoint(x, y)[0] : direct;
    if (!inner || inner === element || Node.prototype.getRootNode.call(inner) !== root) break;
    element = inner;
  }
  return element;
}

export const isFrame = (element: Element): boolean => is(element, "iframe") || tagOf(element) === "frame";
