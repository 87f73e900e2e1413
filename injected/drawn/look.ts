// How an item of a list or a bar looks, as far as that can set it apart from the others.
import { styleOf } from "../dom/layout.js";
import { childrenOf, contains, parentOf, within } from "../dom/nodes.js";
import { always, probe } from "../dom/probes.js";
import { walk } from "../dom/walk.js";
import { chroma, colourOf, distance } from "../sight/colour.js";
import { surroundingsOf, WHITE } from "../sight/surroundings.js";
import { isBold } from "./emphasis.js";

export interface Look {
  /** For each of its columns, whether the longest text there is bold. Null for a header, or a column with no text. */
  bold: (boolean | null)[];
  ink: string;
  /** Its fills, borders, shadows and bars. */
  paint: string[];
  /** How far its text's colour is from what is behind the list. */
  contrast: number;
  isHovered: boolean;
}

const MAX_TEXTS = 12;

type Run = { holder: Element; length: number };

function textsIn(item: Element): Run[] {
  const texts: Run[] = [];
  walk(item, true, {
    enter: () => texts.length < MAX_TEXTS || undefined,
    text({ data }, _, holder) {
      if (/[\p{L}\p{N}]/u.test(data)) texts.push({ holder, length: data.trim().length });
    },
  });
  return texts;
}

function boldColumns(item: Element, texts: Run[]): Look["bold"] {
  let row = item;
  while (childrenOf(row).length === 1) row = childrenOf(row)[0] as Element;
  const hasLooseText = texts.some(({ holder }) => contains(holder, row));
  const longestFirst = texts.toSorted((a, b) => b.length - a.length);
  return (hasLooseText ? [item] : [...childrenOf(row)].slice(0, MAX_TEXTS)).map((column) => {
    const longest = longestFirst.find(({ holder }) => contains(column, holder));
    return longest && column.localName !== "th" ? isBold(styleOf(longest.holder)) : null;
  });
}

const isPainted = (colour: string): boolean => colourOf(colour)[3] > 0;

function paintOf(element: Element): string[] {
  const style = styleOf(element);
  const paint = isPainted(style.backgroundColor) ? [`fill ${style.backgroundColor}`] : [];
  if (style.borderBottomWidth !== "0px" && isPainted(style.borderBottomColor)) paint.push(`Bottom ${style.borderBottomColor}`);
  if (style.borderLeftWidth !== "0px" && isPainted(style.borderLeftColor)) paint.push(`Left ${style.borderLeftColor}`);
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
  const ink = styleOf(first).color;
  const look: Look = {
    bold: boldColumns(item, texts),
    ink,
    paint: layersOf(
      item,
      texts.map(({ holder }) => holder),
    ).flatMap(paintOf),
    contrast: distance(colourOf(ink), surroundingsOf(parentOf(item) ?? item).background ?? WHITE) * colourOf(ink)[3],
    isHovered: item.matches(":hover"),
  };
  return JSON.stringify(look);
}, always);

export const lookOf = (item: Element): Look => JSON.parse(lookText(item)) as Look;

const hasBolderColumn = (look: Look, other: Look): boolean =>
  look.bold.some((bold, index) => bold && other.bold[index] === false);

export const isBolder = (look: Look, other: Look): boolean =>
  look.bold.length === other.bold.length && hasBolderColumn(look, other) && !hasBolderColumn(other, look);

export const hasMorePaint = (look: Look, other: Look): boolean => look.paint.some((paint) => !other.paint.includes(paint));

/** A dimmed item differs too, but it does not stand out. */
export const hasStrongerInk = (look: Look, other: Look): boolean =>
  chroma(colourOf(look.ink)) > chroma(colourOf(other.ink)) + 40 || look.contrast > other.contrast + 50;
