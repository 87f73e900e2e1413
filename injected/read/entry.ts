// What a snapshot says of one item of the outline.
import type { Compound } from "../../rpc/shapes.js";
import { hintOf } from "../aria/hint.js";
import { nameOf } from "../aria/names.js";
import { WIDGET_ROLES } from "../aria/roles.js";
import { isModal, jsonString, sortOf, statesOf } from "../aria/states.js";
import { compoundOf } from "../compound.js";
import { area, intersect, isScrollable, rectOf, styleOf, viewportRect } from "../dom/layout.js";
import { attr, cut, squash } from "../dom/nodes.js";
import { volatileReads } from "../dom/volatile.js";
import { type Entry, type Item, MAX_CLICKABLE_NAME } from "./outline.js";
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

function sizeOf(grid: Element): string {
  const counts = attr(grid, "aria-rowcount") === null ? undefined : rowCounts(grid);
  return counts && counts.drawn < counts.total ? ` (${counts.drawn} of ${counts.total} rows)` : "";
}

function structureEntry(item: Item, interactive: boolean): Entry {
  const { element, kind, role, children } = item;
  const noLine = { interactive, line: "", children };
  const isOpenModal = role.endsWith("dialog") && isModal(element) && !isPutAway(element);
  if (interactive && !isOpenModal) return noLine;
  const sort = sortOf(element);
  // A row's line is only worth its tokens where it ties controls to their text.
  if (kind === "row" && (!role || item.controls === 0 || children.length < 2) && !sort) return noLine;
  const name = kind === "row" && !sort ? "" : nameOf(element);
  if (kind === "group" && !isOpenModal && (children.length === 0 || (role === "group" && !name))) return noLine;
  const head = [role, name && jsonString(name), sort].filter(Boolean).join(" ");
  const states = isOpenModal ? " modal" : role === "progressbar" || role === "meter" ? statesOf(element) : sizeOf(element);
  // A legend or caption is already in the name.
  const beneath =
    kind === "label" ? withTextBeyondName(item, name, children) : children[0] === name ? children.slice(1) : children;
  return { interactive, line: head + states, children: beneath, modal: isOpenModal ? head : undefined };
}

function actionableEntry(item: Item, interactive: boolean): Entry {
  const { element, kind, role } = item;
  let { children } = item;
  const wholeName = nameOf(element);
  let name = wholeName;
  if (kind === "control" && !WIDGET_ROLES.has(role)) {
    const hasKeptLines = !interactive && children.some((child) => typeof child === "string" && child.startsWith("| "));
    name = hasKeptLines ? "" : cut(name, MAX_CLICKABLE_NAME);
    const whole = compact(name);
    children = children.filter((child) => typeof child !== "string" || !whole.includes(compact(child)));
  }
  let states = kind === "control" ? statesOf(element) : "";
  if (role.endsWith("dialog") && isModal(element)) states += " modal";
  if (kind === "scroller" || (role === "listbox" && isScrollable(element))) states += " scrollable";
  states += sizeOf(element);
  const hint = wholeName === "" && kind === "control" && hintOf(element);
  if (hint) states = ` hint=${jsonString(hint)}${states}`;
  const compound: Compound | undefined = role === "link" ? undefined : compoundOf(element);
  const line = `${role || "generic"} ${jsonString(name)}${states}`;
  return { interactive, line, children: withTextBeyondName(item, name, children), compound };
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
