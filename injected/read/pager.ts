// Finds the pager that says that a table shows only one page of a longer list.
import { isInteractive } from "../aria/clickable.js";
import { nameOf } from "../aria/names.js";
import { isDisabled } from "../aria/states.js";
import { isVisible } from "../dom/layout.js";
import { attr, childrenOf, cut, parentOf, textContentOf, within } from "../dom/nodes.js";
import { isRendered } from "../dom/walk.js";
import { seenText } from "../sight/reader.js";
import type { Table } from "../wire.js";
import { isTable } from "./table.js";

const MAX_HOPS = 6;
const MAX_SIBLINGS = 3;
const MAX_BAR_TEXT = 1000;
const MAX_PAGER_TEXT = 200;
const ARROWS = /^[‹›«»←→<>❮❯]{1,2} | [‹›«»←→<>❮❯]{1,2}$|^[‹›«»←→<>❮❯]{1,2}$/;

/** The size of the whole list, from a range such as "11 to 20 of 57" that fits the rows, in any language. */
function totalIn(text: string, rows: number): number | undefined {
  const numbers = text.match(/\d{1,3}(?:[,.\u00a0\u202f]\d{3})+|\d+/g)?.map((number) => Number(number.replace(/\D/g, ""))) ?? [];
  const at = numbers.findIndex((from, index) => {
    const [to = 0, total = 0] = numbers.slice(index + 1);
    return to - from + 1 === rows && total >= to && total !== to + 1;
  });
  return at < 0 ? undefined : numbers[at + 2];
}

/** Whether a link leads to this same page with one number changed, as from page=1 to page=2. */
function leadsToNeighbour(link: Element): boolean {
  const there = URL.parse(attr(link, "href") ?? "", location.href);
  if (there?.pathname !== location.pathname) return false;
  const here = new URLSearchParams(location.search);
  const changed = [...there.searchParams].filter(([key, value]) => here.get(key) !== value);
  return changed.length === 1 && /^\d+$/.test(changed[0]?.[1] ?? "");
}

function turnsPages(bar: Element, text: string): boolean {
  const controls = within(bar, "*").filter((each) => isInteractive(each) && isVisible(each) && !isDisabled(each));
  const numbers = text.match(/\d+/g)?.map(Number) ?? [];
  const isNextTo = (name: string): boolean => /^\d+$/.test(name) && numbers.some((other) => Math.abs(other - Number(name)) === 1);
  // "Page 1 of 6", with a button to go on.
  const counts = /(?<![\d.,:/-])(\d+)(?: \p{L}{1,4} | ?\/ ?)(\d+)(?![\d.,:/-])/u.exec(text);
  if (counts && controls.length > 0 && Number(counts[2]) > 1 && Number(counts[1]) <= Number(counts[2]) && Number(counts[1]) > 0)
    return true;
  return controls.some(
    (control) =>
      /\b(next|prev)/i.test(`${attr(control, "rel")} ${nameOf(control)}`.replace(/preview/gi, "")) ||
      ARROWS.test(seenText(control)) ||
      isNextTo(seenText(control)) ||
      leadsToNeighbour(control),
  );
}

/** The table's own foot, and then what stands just after and before it and each box round it, up to another table. */
function* barsNear(table: Element, parts: Element[]): Generator<Element> {
  yield* within(table, "tfoot");
  const holdsAnother = (element: Element): boolean =>
    [element, ...within(element, "table, [role]")].some(
      (each) => isTable(each) && !parts.includes(each) && !table.contains(each) && isVisible(each),
    );
  for (
    let box = table, parent = parentOf(box), hops = 0;
    parent && hops < MAX_HOPS;
    box = parent, parent = parentOf(box), hops++
  ) {
    const siblings = [...childrenOf(parent)].filter(isRendered);
    const at = siblings.indexOf(box);
    for (const side of [siblings.slice(at + 1), siblings.slice(0, at).reverse()]) {
      for (const sibling of side.slice(0, MAX_SIBLINGS)) {
        if (holdsAnother(sibling)) break;
        if (!parts.some((part) => sibling.contains(part))) yield sibling;
      }
    }
    if (holdsAnother(parent)) return;
  }
}

export function withPager(table: Table, parts: Element[]): Table {
  const drawn = table.total ?? table.rows.length;
  for (const bar of barsNear(parts.at(-1) as Element, parts)) {
    const text = textContentOf(bar).replace(/\s+/g, " ").length < MAX_BAR_TEXT ? seenText(bar) : undefined;
    if (text === undefined) continue;
    const total = totalIn(text, drawn);
    if (total === drawn) return table;
    if (total === undefined && !turnsPages(bar, text)) continue;
    const pager = cut(text || within(bar, "a, button").map(nameOf).join(" "), MAX_PAGER_TEXT);
    return { ...table, total: total ?? (table.complete ? undefined : table.total), complete: false, pager };
  }
  return table;
}
