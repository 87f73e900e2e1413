// What a snapshot says of one item of the outline.

import { nameOf } from "../aria/names.js";
import { isModal, sortOf, statesOf } from "../aria/states.js";
import { compoundOf } from "../compound.js";
import { area, intersect, isScrollable, rectOf, styleOf, viewportRect } from "../dom/layout.js";
import { attr, cut, squash } from "../dom/nodes.js";
import { volatileReads } from "../dom/volatile.js";
import { isUnseen } from "../sight/controls.js";
import { keepsFor, seenText, sightWithin } from "../sight/reader.js";
import { hasInk, sightOf } from "../sight/sight.js";
import type { SnapshotOptions, States, TreeElement } from "../wire.js";
import { type Entry, type Item, isActionable, isPlainRow } from "./item.js";
import { rowCounts } from "./table.js";
import { textBeyond, wordingOf } from "./wording.js";

const MAX_HEADING = 1000;

/** A closed drawer or dialog often stays in the page, off screen or faded out. */
export function isPutAway(dialog: Element): boolean {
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

/** A heading, a picture or a gauge. Unlike a control, it is not named by text that no person sees. */
function labelEntry(item: Item, options: SnapshotOptions): Entry {
  const { element, role, children } = item;
  const keeps = keepsFor(options);
  const states: States = {};
  let name = nameOf(element);
  let isSeen = hasInk(item.ownText);
  if (role === "heading" && !attr(element, "aria-label") && squash(item.ownText) !== name) {
    const seen = options.inUnseenFrame ? "" : seenText(element);
    isSeen = seen !== "";
    name = cut(seen || seenText(element, keeps), MAX_HEADING);
    if (!name) return { interactive: false, children };
  } else if (!isSeen) {
    if (!keeps(sightOf(element))) return { interactive: false, children };
    isSeen = sightWithin(sightOf(element), options) === "seen";
  }
  if (role === "progressbar" || role === "meter") statesOf(element, states);
  if (!isSeen) states.unseen = true;
  const node = { role, name: name || undefined, states: unlessEmpty({ ...states, ...item.states }) };
  return { interactive: false, node, children: [...textBeyond(item, name), ...children] };
}

function structureEntry(item: Item, options: SnapshotOptions): Entry {
  const { element, kind, role, children } = item;
  const { interactive = false } = options;
  const noLine = { interactive, children };
  const isOpenModal = role.endsWith("dialog") && (!!item.states?.modal || (isModal(element) && !isPutAway(element)));
  if (interactive && !isOpenModal) return noLine;
  if (kind === "text") return { interactive, node: { role, name: item.ownText, states: item.states }, children };
  if (kind === "card") return { interactive, node: RECORD, children };
  if (kind === "label") return labelEntry(item, options);
  const sort = sortOf(element);
  if (isPlainRow(item) && !sort) return role && children.length > 1 ? { interactive, node: RECORD, children } : noLine;
  const name = (kind === "row" && !sort) || item.states?.modal ? "" : nameOf(element);
  if (kind === "group" && !isOpenModal && (children.length === 0 || (role === "group" && !name))) return noLine;
  const states: States = sort ? { [sort]: true } : {};
  if (isOpenModal) states.modal = true;
  const node = { role, name: name || undefined, states: unlessEmpty(Object.assign(states, item.states)), rows: rowsOf(element) };
  // A legend or caption is already in the name.
  return { interactive, node, children: children[0] === name ? children.slice(1) : children };
}

function actionableEntry(item: Item, options: SnapshotOptions): Entry {
  const { element, kind, role } = item;
  const { interactive = false } = options;
  const { name, states, after, children } = wordingOf(item, interactive);
  if (kind === "control") statesOf(element, states);
  if (role.endsWith("dialog") && isModal(element)) states.modal = true;
  if (kind === "scroller" || (role === "listbox" && isScrollable(element))) states.scrollable = true;
  Object.assign(states, after, item.states);
  if (kind === "control" && (options.inUnseenFrame || (!hasInk(item.ownText) && isUnseen(element)))) states.unseen = true;
  const compound = role === "link" ? undefined : compoundOf(element);
  const node = { role: role || "generic", name, states: unlessEmpty(states), rows: rowsOf(element), compound };
  return { interactive, node, children };
}

/** An item comes back in a later snapshot only while its block is unchanged, so its entry can be kept on it. */
export function entryOf(item: Item, options: SnapshotOptions): Entry {
  if (item.entry?.interactive === !!options.interactive) return item.entry;
  const reads = volatileReads();
  const entry = (isActionable(item) ? actionableEntry : structureEntry)(item, options);
  if (volatileReads() === reads) item.entry = entry;
  return entry;
}
