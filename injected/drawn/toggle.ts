// Switches and tick boxes that only their looks tell of.
import { hasPointerCursor, isInteractive } from "../aria/clickable.js";
import { isWidget, roleOf } from "../aria/roles.js";
import { area, intersect, rectOf, styleOf } from "../dom/layout.js";
import { attr, byTag, childrenOf, parentOf, tagOf, textContentOf, within } from "../dom/nodes.js";
import { perPass } from "../dom/pass.js";
import { probe } from "../dom/probes.js";
import { type Colour, chroma, colourOf, distance, over } from "../sight/colour.js";
import { surroundingsOf, WHITE } from "../sight/surroundings.js";

type Drawn = "on" | "off" | undefined;
type Square = { isFilled: boolean; hasMark: boolean };

/** A control with more parts than this is a card or a pane, which is not checked as a whole. */
const MAX_PARTS = 12;
const TRACK_HEIGHT = { min: 10, max: 44 };
const BOX_SIDE = { min: 10, max: 26 };

const fillOf = (style: CSSStyleDeclaration): Colour => colourOf(style.backgroundColor);
/** An arrow that is drawn with borders has only one side painted. */
const hasBorder = (style: CSSStyleDeclaration): boolean =>
  (["Top", "Right", "Bottom", "Left"] as const).every(
    (side) => style[`border${side}Width`] !== "0px" && colourOf(style[`border${side}Color`])[3] > 0,
  );
const pseudoStyles = (element: Element): CSSStyleDeclaration[] =>
  ["::before", "::after"]
    .map((pseudo) => getComputedStyle(element, pseudo))
    .filter(({ content, display }) => content !== "none" && display !== "none");

/** The filled shapes in a track, with how far each one's middle is from the track's left edge. */
function shapesIn(track: Element): { middle: number; w: number; h: number }[] {
  const left = rectOf(track).x;
  const parts = within(track, "*").filter((part) => fillOf(styleOf(part))[3] > 0);
  const pseudos = pseudoStyles(track).filter((style) => fillOf(style)[3] > 0);
  return [
    ...parts.map(rectOf).map(({ x, w, h }) => ({ middle: x + w / 2 - left, w, h })),
    // A pseudo-element has no box to ask for.
    ...pseudos.map((style) => {
      const [w = 0, h = 0, ...offsets] = [style.width, style.height, style.left, style.marginLeft, style.translate].map(
        (length) => Number.parseFloat(length) || 0,
      );
      return { middle: offsets.reduce((sum, offset) => sum + offset, new DOMMatrix(style.transform).e + w / 2), w, h };
    }),
  ];
}

/** A rounded track, with one knob at one of its ends. */
function asSwitch(track: Element): Drawn {
  const { w, h } = rectOf(track);
  if (h < TRACK_HEIGHT.min || h > TRACK_HEIGHT.max || w < h * 1.4 || w > h * 3.2 || textContentOf(track).trim().length > 3)
    return undefined;
  const style = styleOf(track);
  if (Number.parseFloat(style.borderTopLeftRadius) < h / 5) return undefined;
  const shapes = shapesIn(track);
  const isPainted = fillOf(style)[3] > 0 || hasBorder(style) || shapes.some((shape) => shape.w > w * 0.8);
  const [knob, another] = shapes.filter(
    (shape) => shape.h >= h * 0.5 && shape.h <= h * 1.7 && Math.abs(shape.w - shape.h) < h * 0.25,
  );
  if (!isPainted || !knob || another || Math.abs(knob.middle - w / 2) < w * 0.1) return undefined;
  if (style.direction === "ltr") return knob.middle > w / 2 ? "on" : "off";
  // Only some right-to-left pages mirror their switches, so there the colour must tell.
  return [track, ...within(track, "*")].some((part) => chroma(fillOf(styleOf(part))) > 50) ? "on" : "off";
}

const isShownMark = (style: CSSStyleDeclaration): boolean =>
  style.opacity !== "0" && style.visibility === "visible" && !style.transform.startsWith("matrix(0, 0, 0,");

/** What is in a small square with a border or a fill, or undefined for anything else. */
const squareOf = perPass((box: Element): Square | undefined => {
  const { w, h } = rectOf(box);
  if (h < BOX_SIDE.min || h > BOX_SIDE.max || Math.abs(w - h) > 2 || /[\p{L}\p{N}]/u.test(textContentOf(box))) return undefined;
  const style = styleOf(box);
  const behind = surroundingsOf(parentOf(box) ?? box).background ?? WHITE;
  const fill = over(fillOf(style), behind);
  const isFilled = chroma(fill) > 50 || distance(fill, behind) > 120;
  if (!isFilled && !hasBorder(style)) return undefined;
  const marks = [...[...childrenOf(box)].filter((part) => area(rectOf(part)) > 0).map(styleOf), ...pseudoStyles(box)];
  const hasGlyph = childrenOf(box).length === 0 && textContentOf(box).trim() !== "";
  return { isFilled, hasMark: hasGlyph || style.backgroundImage !== "none" || marks.some(isShownMark) };
});

const isEmpty = (square: Square | undefined): boolean => !!square && !square.isFilled && !square.hasMark;

/** Of the squares that have this class. The swatches of a palette each have a colour of their own, where ticked boxes share one. */
const familyOf = perPass((design: string): { isPalette: boolean; hasEmpty: boolean } => {
  const alike = design ? within(document.documentElement, `.${CSS.escape(design)}`).slice(0, MAX_LOOK_ALIKES) : [];
  const fills = alike.filter((each) => squareOf(each)?.isFilled).map((each) => styleOf(each).backgroundColor);
  return { isPalette: new Set(fills).size > 1, hasEmpty: alike.some((each) => isEmpty(squareOf(each))) };
});

/** The squares that were seen empty. One that was never empty, and has no empty look-alike, may be an icon or a swatch. */
const wasEmpty = new WeakSet<Element>();
const MAX_LOOK_ALIKES = 30;
const TICKS = /^[✓✔☑]/;

/** As a handle does, or a port on a node of a diagram. */
function sitsOnEdge(box: Element, control: Element): boolean {
  const inside = area(intersect(rectOf(box), rectOf(control))) / area(rectOf(box));
  return inside > 0.1 && inside < 0.7 && styleOf(box).position !== "static";
}

function asTickBox(box: Element, control: Element): Drawn {
  const square = squareOf(box);
  if (!square || sitsOnEdge(box, control)) return undefined;
  const { isPalette, hasEmpty } = familyOf(attr(box, "class")?.trim().split(/\s+/)[0] ?? "");
  if (isPalette) return undefined;
  if (isEmpty(square)) {
    wasEmpty.add(box);
    return "off";
  }
  const isTicked = TICKS.test(textContentOf(box).trim()) || wasEmpty.has(box) || hasEmpty;
  return isTicked ? "on" : undefined;
}

const drawnState = probe(
  (_, control): "on" | "off" | "" => {
    const parts = within(control, "*").filter((part) => !(part instanceof SVGElement));
    // A real field in it says its own state, and a control in it has its own line.
    if (parts.some((part) => isWidget(part) || (isInteractive(part) && !hasPointerCursor(control)))) return "";
    const states = [control, ...parts].flatMap((part) => asSwitch(part) ?? []);
    const [state, another] = states.length > 0 ? states : [control, ...parts].flatMap((part) => asTickBox(part, control) ?? []);
    return (another ? undefined : state) ?? "";
  },
  (state) => state !== "on",
);

/** Whether the switch or tick box that the control draws is on. Undefined where it draws none, or says its state itself. */
export function drawnChecked(control: Element): boolean | undefined {
  const role = roleOf(control);
  const saysItself = (attr(control, "aria-checked") ?? attr(control, "aria-pressed") ?? attr(control, "aria-expanded")) !== null;
  if (saysItself || tagOf(control) === "input" || byTag(control, "*").length > MAX_PARTS) return undefined;
  if (isWidget(control) ? role !== "button" && role !== "menuitem" : /^(row|article)$/.test(role) || !isInteractive(control))
    return undefined;
  const state = drawnState(control);
  return state ? state === "on" : undefined;
}
