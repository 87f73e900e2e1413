// Which of an element's children stand out from their look-alikes: the current tab, the chosen row, the unread mail.
import { hasPointerCursor, listeningOf } from "../aria/clickable.js";
import { isWidget, roleOf } from "../aria/roles.js";
import { memoised } from "../dom/memo.js";
import {
  attr,
  attributeNamesOf,
  byTag,
  isText,
  renderedChildren,
  renderedElements,
  tagOf,
  textContentOf,
  within,
} from "../dom/nodes.js";
import { always, probe, styleProbe } from "../dom/probes.js";
import { isRendered } from "../dom/walk.js";
import { hasMorePaint, hasStrongerInk, isBolder, type Look, lookOf } from "./look.js";

export type Emphasis = "current" | "selected" | "bold" | "highlighted";

/** Items that look the same. */
interface Kind {
  items: Element[];
  look: Look;
  /** The markup of each group of them. */
  markups: string[][];
}

const MAX_WRAPPERS = 3;
const MAX_COLUMNS = 8;
const MAX_ITEM_PARTS = 150;
const SAYS_STATE = /^aria-(selected|current|pressed|checked)$/;
const isNumber = (item: Element): boolean => /^\s*\d+\s*$/.test(textContentOf(item));
const isRow = (item: Element): boolean => /^(row|listitem|article)$/.test(roleOf(item));
/** Several of these can stand out at once. Among any other items, only one can. */
const hasColumns = (item: Element): boolean => isRow(item) || renderedElements(item).length > 1;
const isControl = (item: Element): boolean =>
  isWidget(item) || tagOf(item) === "a" || hasPointerCursor(item) || !!listeningOf(item);

/** Children with the same answer are look-alikes. A title, a body and a footer differ in looks, and are none. */
const familyOf = memoised((item): string | undefined => {
  const tag = tagOf(item);
  if (/^(input|select|textarea|label)$/.test(tag) || !isRendered(item)) return undefined;
  if (isRow(item)) return tag === "tr" ? `tr ${renderedElements(item).map(tagOf)}` : tag;
  // A pager gives the page that is shown as plain text among its links.
  if (tag === "a" || (renderedChildren(item).length === 1 && !isControl(item) && !/^t[dh]$/.test(tag) && isNumber(item)))
    return "a";
  if (isControl(item)) return isWidget(item) ? roleOf(item) : `${tag} ${renderedElements(item).slice(0, 1).map(tagOf)}`;
  const design = attr(item, "class")?.trim().split(" ", 1)[0];
  const parts = design && !/^t[dh]$/.test(tag) ? renderedElements(item) : [];
  return parts.length > 1 || parts.some(isControl) ? `${tag} ${design} ${parts.map(tagOf)}` : undefined;
});

/** The mutation observer passes over the style attribute, which animations change all the time. */
const inlinePaint = styleProbe(
  (_, element) =>
    Element.prototype.getAttribute
      .call(element, "style")
      ?.match(/(?:font|color|background|border|box-shadow)[^;]*/g)
      ?.join() ?? "",
  always,
);

const hasOwnWords = (element: Element): boolean =>
  renderedChildren(element).some((child) => isText(child) && /\p{L}/u.test(child.data));

/** The item, its wrappers, and the columns within those. The parts of a sentence say nothing of the item. */
function partsOf(item: Element): Element[] {
  const parts = [item];
  for (let inner = [item]; inner.length === 1 && parts.length <= MAX_WRAPPERS && !hasOwnWords(inner[0] as Element); ) {
    inner = renderedElements(inner[0] as Element).slice(0, MAX_COLUMNS);
    parts.push(...inner);
  }
  return parts;
}

/** The markup that a style could go by. Undefined where ARIA gives the item's state, or it is disabled. */
const markupOf = memoised((item): string[] | undefined => {
  const tokens: string[] = [];
  for (const [place, part] of partsOf(item).entries()) {
    if (place === 0 || /^(a|b|strong)$/.test(tagOf(part))) tokens.push(`${place}${tagOf(part)}`);
    if (inlinePaint(part)) tokens.push(`${place}${inlinePaint(part)}`);
    for (const name of attributeNamesOf(part)) {
      if (name === "class") for (const each of attr(part, name)?.split(" ") ?? []) each && tokens.push(`${place}.${each}`);
      else if (name.startsWith("data-")) tokens.push(`${place}${name}=${attr(part, name)?.replace(/.*\d.*|.{20,}/s, "")}`);
      else if (name === "disabled" || (name === "aria-disabled" && attr(part, name) === "true")) return undefined;
      else if (SAYS_STATE.test(name) && attr(part, name) !== "false") return undefined;
    }
  }
  return tokens;
});

/** Styles are costly to ask for, so one item speaks for all that have its markup. */
function kindsAmong(items: Element[]): Kind[] {
  const groups = new Map<string, { markup: string[]; items: Element[] }>();
  for (const item of items) {
    const markup = markupOf(item);
    if (!markup) continue;
    const key = markup.join(" ");
    const group = groups.get(key);
    if (group) group.items.push(item);
    else groups.set(key, { markup, items: [item] });
  }
  const mayHaveOne = [...groups.values()].some((group) => group.items.length === 1);
  if (groups.size < 2 || !(mayHaveOne || items.some(hasColumns))) return [];
  const kinds = new Map<string, Kind>();
  for (const { markup, items: alike } of groups.values()) {
    const [first, second] = alike as [Element, Element?];
    if (byTag(first, "*").length > MAX_ITEM_PARTS) return [];
    const look = second && lookOf(first).isHovered ? lookOf(second) : lookOf(first);
    const key = JSON.stringify([look.bold, look.ink, look.paint]);
    const kind = kinds.get(key) ?? { items: [], look, markups: [] };
    for (const item of alike) kind.items.push(item);
    kind.markups.push(markup);
    kinds.set(key, kind);
  }
  const sizeOf = ({ markups }: Kind): number => markups[0]?.length ?? 0;
  return [...kinds.values()].sort((a, b) => b.items.length - a.items.length || sizeOf(a) - sizeOf(b));
}

const linkIn = (item: Element): Element | undefined => (isWidget(item) ? item : within(item, "a[href], button")[0]);

const leadsHere = probe((_, link) => attr(link, "href") !== "#" && (link as HTMLAnchorElement).href === location.href);

/** In a pager, the page that is shown is the one number that is no link. */
const isPageShown = (item: Element, plain: Kind): boolean =>
  isNumber(item) && !linkIn(item) && plain.items.some((other) => isNumber(other) && linkIn(other));

/** Whether the markup, and not the pointer or its place in the list, is what makes the one item differ. */
function isMarkedOut({ markups: [own = []] }: Kind, plain: Kind): boolean {
  const [other = []] = plain.markups;
  if (plain.items.length === 1) return own.length > other.length && other.every((token) => own.includes(token));
  return plain.markups.length === 1 || plain.markups.some((markup) => own.length > markup.length);
}

const isLouder = (look: Look, other: Look): boolean => hasMorePaint(look, other) || hasStrongerInk(look, other);

/** Any number of rows can be bold, as unread mail is, and a few can be painted, as chosen files are. */
function judgeRows(kinds: Kind[], into: Map<Element, Emphasis>): void {
  const [plain, second] = kinds as [Kind, Kind];
  for (const kind of kinds)
    if (kinds.some((other) => isBolder(kind.look, other.look))) for (const item of kind.items) into.set(item, "bold");
  const isFew = kinds.length === 2 && second.items.length > 1 && second.items.length * 2 <= plain.items.length;
  if (isFew && hasMorePaint(second.look, plain.look)) for (const item of second.items) into.set(item, "highlighted");
}

function emphasisOf({ items: [item], look }: Kind, plain: Kind): Emphasis {
  const link = linkIn(item as Element);
  if (link && leadsHere(link)) return "current";
  if (link && roleOf(link) === "tab") return "selected";
  return hasMorePaint(look, plain.look) || !isBolder(look, plain.look) ? "highlighted" : "bold";
}

function judge(kinds: Kind[], into: Map<Element, Emphasis>): void {
  const [plain, ...others] = kinds;
  if (!plain || others.length === 0) return;
  const [sample] = plain.items as [Element];
  if (hasColumns(sample)) judgeRows(kinds, into);
  const singles = others.filter(({ items }) => items.length === 1);
  const page = singles.find(({ items }) => isPageShown(items[0] as Element, plain));
  // Labels that each have a colour of their own are all loud, and none stands out.
  const [odd, another] = singles.filter(({ look }) => isLouder(look, plain.look) || isBolder(look, plain.look));
  if (page) into.set(page.items[0] as Element, "current");
  else if (odd && !another && isMarkedOut(odd, plain)) into.set(odd.items[0] as Element, emphasisOf(odd, plain));
}

/** Adds the children that stand out. The links in a sentence are not compared. */
export function findStandouts(parent: Element, into: Map<Element, Emphasis>): void {
  const items = renderedElements(parent);
  if (items.length < 2 || hasOwnWords(parent)) return;
  for (const [family, alike] of Map.groupBy(items, familyOf)) if (family && alike.length > 1) judge(kindsAmong(alike), into);
}
