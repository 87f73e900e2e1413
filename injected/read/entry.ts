// What a snapshot says of one item of the outline.

import { hintOf } from "../aria/hint.js";
import { nameOf } from "../aria/names.js";
import { WIDGET_ROLES } from "../aria/roles.js";
import { isModal, sortOf, statesOf } from "../aria/states.js";
import { compoundOf } from "../compound.js";
import { area, intersect, isScrollable, rectOf, styleOf, viewportRect } from "../dom/layout.js";
import { attr, cut, squash } from "../dom/nodes.js";
import { volatileReads } from "../dom/volatile.js";
import type { States, TreeElement } from "../wire.js";
import { contentOf, type Entry, type Item, MAX_CLICKABLE_NAME } from "./outline.js";
import { rowCounts } from "./table.js";

const compact = (text: string): string => text.replace(/[\s\p{Cs}]/gu, "");

/** The item's text, where its name does not already give it. */
function withTextBeyondName({ ownText }: Item, name: string, children: Item["children"]): Item["children"] {
  if (ownText === name || ownText === "") return children;
  const text = squash(ownText);
  return name.includes(text) || compact(name).includes(compact(text)) ? children : [text, ...children];
}

/** A closed drawer or dialog often stays in the page, off screen or faded out. */
function isPutAway(dialog: Element): boolean {
  const { opacity, pointerEvents } = styleOf(dialog);
  const box = rectOf(dialog);
  const isOff = area(box) > 0 && area(intersect(box, { ...viewportRect(), y: box.y, h: box.h })) === 0;
  return (isOff || (opacity === "0" && pointerEvents === "none")) && dialog.getAnimations().length === 0;
}

function rowsOf(grid: Element): TreeElement["rows"] {
  const counts = attr(grid, "aria-rowcount") === null ? undefined : rowCounts(grid);
  return counts && counts.drawn < counts.total ? { drawn: counts.drawn, total: counts.total } : undefined;
}

/** Most nodes have no states, and an empty object would only lengthen the reply. */
function unlessEmpty(states: States): States | undefined {
  for (const _ in states) return states;
  return undefined;
}

const RECORD: TreeElement = { role: "record" };

function structureEntry(item: Item, interactive: boolean): Entry {
  const { element, kind, role, children } = item;
  const noLine = { interactive, children };
  if (kind === "preformatted" && !interactive)
    return { interactive, node: { role, name: item.ownText, states: { preformatted: true } }, children };
  const isOpenModal = role.endsWith("dialog") && isModal(element) && !isPutAway(element);
  if (interactive && !isOpenModal) return noLine;
  if (kind === "card") return { interactive, node: RECORD, children };
  const sort = sortOf(element);
  // A row's line is only worth its tokens where it ties controls to their text.
  if (kind === "row" && (!role || item.controls === 0 || children.length < 2) && !sort)
    return role && children.length > 1 ? { interactive, node: RECORD, children } : noLine;
  const name = kind === "row" && !sort ? "" : nameOf(element);
  if (kind === "group" && !isOpenModal && (children.length === 0 || (role === "group" && !name))) return noLine;
  const states: States = sort ? { [sort]: true } : {};
  if (isOpenModal) states.modal = true;
  else if (role === "progressbar" || role === "meter") statesOf(element, states);
  // A legend or caption is already in the name.
  const beneath =
    kind === "label" ? withTextBeyondName(item, name, children) : children[0] === name ? children.slice(1) : children;
  const node = { role, name: name || undefined, states: unlessEmpty(states), rows: rowsOf(element) };
  return { interactive, node, children: beneath };
}

function actionableEntry(item: Item, interactive: boolean): Entry {
  const { element, kind, role } = item;
  let { children } = item;
  const wholeName = nameOf(element);
  let name = wholeName;
  if (kind === "control" && !WIDGET_ROLES.has(role)) {
    children = contentOf(item);
    const hasKeptLines = !interactive && children.some((child) => typeof child !== "string" && child.kind === "preformatted");
    name = hasKeptLines ? "" : cut(name, MAX_CLICKABLE_NAME);
    const whole = compact(name);
    children = children.filter((child) => typeof child !== "string" || !whole.includes(compact(child)));
  }
  const hint = wholeName === "" && kind === "control" && hintOf(element);
  const states: States = hint ? { hint } : {};
  if (kind === "control") statesOf(element, states);
  if (role.endsWith("dialog") && isModal(element)) states.modal = true;
  if (kind === "scroller" || (role === "listbox" && isScrollable(element))) states.scrollable = true;
  const compound = role === "link" ? undefined : compoundOf(element);
  const node = { role: role || "generic", name, states: unlessEmpty(states), rows: rowsOf(element), compound };
  return { interactive, node, children: withTextBeyondName(item, name, children) };
}

export const isActionable = ({ kind }: Item): boolean => kind === "control" || kind === "scroller";

/** An item comes back in a later snapshot only while its block is unchanged, so its entry can be kept on it. */
export function entryOf(item: Item, interactive: boolean): Entry {
  if (item.entry?.interactive === interactive) return item.entry;
  const reads = volatileReads();
  const entry = (isActionable(item) ? actionableEntry : structureEntry)(item, interactive);
  if (volatileReads() === reads) item.entry = entry;
  return entry;
}
