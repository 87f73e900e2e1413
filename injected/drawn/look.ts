// How an item of a list or a bar looks, as far as that can set it apart from the others.
import { styleOf } from "../dom/layout.js";
import { contains, parentOf, within } from "../dom/nodes.js";
import { probe } from "../dom/probes.js";
import { walk } from "../dom/walk.js";
import { chroma, colourOf, distance } from "../sight/colour.js";
import { surroundingsOf, WHITE } from "../sight/surroundings.js";
import { isBold } from "./emphasis.js";

export interface Look {
  /** Whether its first text is bold, and whether its longest is. */
  bold: [boolean, boolean];
  ink: string;
  /** Its fills, borders, shadows and bars. */
  paint: string[];
  /** How far its text's colour is from what is behind the list. */
  contrast: number;
  isHovered: boolean;
}

const MAX_TEXTS = 12;

function textsIn(item: Element): { holder: Element; length: number }[] {
  const texts: { holder: Element; length: number }[] = [];
  walk(item, true, {
    enter: () => texts.length < MAX_TEXTS || undefined,
    text({ data }, _, holder) {
      if (/[\p{L}\p{N}]/u.test(data)) texts.push({ holder, length: data.trim().length });
    },
  });
  return texts;
}

const isPainted = (colour: string): boolean => colourOf(colour)[3] > 0;

function paintOf(element: Element): string[] {
  const style = styleOf(element);
  const paint = isPainted(style.backgroundColor) ? [`fill ${style.backgroundColor}`] : [];
  for (const side of ["Bottom", "Left"] as const) {
    const colour = style[`border${side}Color`];
    if (style[`border${side}Width`] !== "0px" && isPainted(colour)) paint.push(`${side} ${colour}`);
  }
  if (style.boxShadow !== "none") paint.push(style.boxShadow);
  for (const pseudo of ["::before", "::after"]) {
    const bar = getComputedStyle(element, pseudo);
    const isShown =
      bar.content !== "none" && bar.opacity !== "0" && bar.width !== "0px" && !bar.transform.startsWith("matrix(0,");
    if (isShown && isPainted(bar.backgroundColor)) paint.push(`bar ${bar.backgroundColor}`);
  }
  return paint;
}

/** The item, and the wrappers that hold all of its text. A badge or a label within it is its content, and not its look. */
function layersOf(item: Element, holders: Element[]): Element[] {
  const layers = new Set([item]);
  for (let layer = holders[0]; layer && layer !== item; layer = parentOf(layer)) {
    const inner = layer;
    const isWhole = holders.every((holder) => contains(inner, holder));
    if (isWhole || (parentOf(layer) === item && /^(td|a|button)$/.test(layer.localName))) layers.add(layer);
  }
  return [...layers];
}

/** As text, since a probe's answers are compared. */
const lookText = probe((_, item): string => {
  const texts = textsIn(item);
  const first = texts[0]?.holder ?? within(item, "svg, i")[0] ?? item;
  const longest = texts.toSorted((a, b) => b.length - a.length)[0]?.holder ?? first;
  const ink = styleOf(first).color;
  const look: Look = {
    bold: [isBold(styleOf(first)), isBold(styleOf(longest))],
    ink,
    paint: layersOf(
      item,
      texts.map(({ holder }) => holder),
    ).flatMap(paintOf),
    contrast: distance(colourOf(ink), surroundingsOf(parentOf(item) ?? item).background ?? WHITE) * colourOf(ink)[3],
    isHovered: item.matches(":hover"),
  };
  return JSON.stringify(look);
});

export const lookOf = (item: Element): Look => JSON.parse(lookText(item)) as Look;

export const isBolder = (look: Look, other: Look): boolean =>
  look.bold.some((bold, index) => bold && !other.bold[index]) && other.bold.every((bold, index) => !bold || look.bold[index]);

export const hasMorePaint = (look: Look, other: Look): boolean =>
  look.paint.some((paint) => !other.paint.includes(paint)) && look.contrast > 0;

/** A dimmed item differs too, but it does not stand out. */
export const hasStrongerInk = (look: Look, other: Look): boolean =>
  chroma(colourOf(look.ink)) > chroma(colourOf(other.ink)) + 40 || look.contrast > other.contrast + 50;
