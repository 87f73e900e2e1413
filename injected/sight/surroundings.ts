// What an element's own style, and that of all round it, does to whatever is drawn in it.
import { clips, displayOf, styleOf } from "../dom/layout.js";
import { inherited, matches, parentOf } from "../dom/nodes.js";
import { type Clipper, clipLeavesNothing, clipPathLeavesNothing } from "./clipping.js";
import { type Colour, colourOf, over } from "./colour.js";

export interface Surroundings {
  opacity: number;
  /** The outermost element that is faded out. */
  fader: Element | undefined;
  /** A `clip` or a `clip-path` leaves nothing. */
  isCutOut: boolean;
  clipper: Clipper | undefined;
  /** The background colours behind it, as one. Undefined where nothing opaque is behind it in its document. */
  background: Colour | undefined;
}

const MIN_OPACITY = 0.05;
const OUTERMOST: Surroundings = { opacity: 1, fader: undefined, isCutOut: false, clipper: undefined, background: undefined };
const VIEWPORT: Clipper = { element: undefined, outer: undefined };
export const WHITE: Colour = [255, 255, 255, 1];
const DARK_CANVAS: Colour = [18, 18, 18, 1];

/** What the browser paints behind a page. A frame is see-through. */
function canvasOf(style: CSSStyleDeclaration): Colour | undefined {
  if (window !== top) return undefined;
  // The meta tag's scheme is not in the computed style.
  const meta = style.colorScheme === "normal" && document.querySelector<HTMLMetaElement>("meta[name=color-scheme i]");
  const colorScheme = meta ? meta.content : style.colorScheme;
  const isDark =
    colorScheme.includes("dark") && (!colorScheme.includes("light") || matchMedia("(prefers-color-scheme: dark)").matches);
  return isDark ? DARK_CANVAS : WHITE;
}

const offsetParentOf = (element: Element): Element | null | undefined =>
  element instanceof HTMLElement ? (Reflect.get(HTMLElement.prototype, "offsetParent", element) as Element | null) : undefined;

/** The back of a card that flips. */
function facesAway(element: Element, { backfaceVisibility }: CSSStyleDeclaration): boolean {
  if (backfaceVisibility !== "hidden") return false;
  let matrix = new DOMMatrix(styleOf(element).transform);
  for (let above = parentOf(element); above && styleOf(above).transformStyle === "preserve-3d"; above = parentOf(above))
    matrix = new DOMMatrix(styleOf(above).transform).multiply(matrix);
  return matrix.m33 < 0;
}

/** A positioned box is clipped only by its containing block, and by what clips that. */
function positioned(element: Element, style: CSSStyleDeclaration, above: Surroundings): Surroundings {
  const { position, clip } = style;
  const block = offsetParentOf(element);
  const isOnTop = !block && matches(element, ":modal, :popover-open");
  const outer = isOnTop ? { ...OUTERMOST, background: above.background } : above;
  const clipper = block ? surroundingsOf(block).clipper : position === "fixed" ? VIEWPORT : outer.clipper;
  return { ...outer, clipper, isCutOut: outer.isCutOut || clipLeavesNothing(clip) || facesAway(element, style) };
}

function ownOpacity({ opacity }: CSSStyleDeclaration, filter: string): number {
  return Number(opacity) * (filter === "none" ? 1 : Number(/opacity\(([\d.]+)\)/.exec(filter)?.[1] ?? 1));
}

/** Most elements change nothing, and share their parent's answer. */
export const surroundingsOf: (element: Element) => Surroundings = inherited(OUTERMOST, (element, above) => {
  const display = displayOf(element);
  if (display === "contents") return above;
  const style = styleOf(element);
  const isBox = display !== "inline";
  let own = element === document.documentElement ? { ...above, background: canvasOf(style) } : above;
  if (isBox && /^(absolute|fixed)$/.test(style.position)) own = positioned(element, style, own);
  if (isBox && clips(element)) own = { ...own, clipper: { element, outer: own.clipper } };
  if (clipPathLeavesNothing(element, style.clipPath)) own = { ...own, isCutOut: true };
  const opacity = own.opacity * ownOpacity(style, isBox ? style.filter : "none");
  if (opacity !== own.opacity) own = { ...own, opacity, fader: own.fader ?? (opacity < MIN_OPACITY ? element : undefined) };
  const fill = colourOf(style.backgroundColor);
  if (fill[3] > 0) own = { ...own, background: own.background ? over(fill, own.background) : fill[3] === 1 ? fill : undefined };
  return own;
});
