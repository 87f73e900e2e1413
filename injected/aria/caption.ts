// The text that a person takes for a control's label, where the markup ties none to it.
import type { Rect } from "../../rpc/shapes.js";
import { area, intersect, isVisible, rectOf } from "../dom/layout.js";
import { attr, closest, is, isElement, isText, parentOf, renderedChildren, squash, textContentOf, within } from "../dom/nodes.js";
import { perPass } from "../dom/pass.js";
import { labelsOf } from "../dom/query.js";
import { isRendered } from "../dom/walk.js";
import { seenText } from "../sight/reader.js";
import { sightOf, sightOfText } from "../sight/sight.js";
import { isInteractive } from "./clickable.js";
import { FIELD_ROLES, isWidget, roleOf } from "./roles.js";

const MAX_HOPS = 5;
const MAX_CAPTION = 80;
/** Text that is further off, in pixels above or below, is about something else. */
const MAX_GAP = 48;
const CONTROLS = "input, select, textarea, button, a[href], [role], [contenteditable]";
const WORDY = /[\p{L}\p{N}]/u;

const isField = (element: Element): boolean => FIELD_ROLES.has(roleOf(element)) && isVisible(element);
const holdsField = (element: Element): boolean => isField(element) || within(element, CONTROLS).some(isField);

const headersOf = perPass((table: Element): { header: Element; box: Rect }[] =>
  within(table, "th, thead td, [role=columnheader]")
    .filter((header) => roleOf(header) !== "rowheader")
    .map((header) => ({ header, box: rectOf(header) }))
    .filter(({ box }) => area(box) > 0),
);
const textOfHeader = perPass((header: Element): string => seenText(header));

/** The lowest header that stands above the cell. Going by place spares counting the spans. */
function columnHeaderOf(cell: Element): string | undefined {
  const table = closest(cell, (each) => /^(table|grid|treegrid)$/.test(roleOf(each)));
  const { x, y, w } = rectOf(cell);
  const above = table && headersOf(table).findLast(({ box }) => box.y < y && box.x <= x + w / 2 && x + w / 2 < box.x + box.w);
  return (above && textOfHeader(above.header)) || undefined;
}

function isNear(element: Element, control: Element): boolean {
  const [a, b] = [rectOf(element), rectOf(control)];
  return Math.max(a.y - b.y - b.h, b.y - a.y - a.h) <= MAX_GAP;
}

function isBeside(element: Element, control: Element): boolean {
  const [a, b] = [rectOf(element), rectOf(control)];
  return a.y < b.y + b.h && b.y < a.y + a.h;
}

function sharesColumn(element: Element, control: Element): boolean {
  const [a, b] = [rectOf(element), rectOf(control)];
  return a.x < b.x + b.w && b.x < a.x + a.w;
}

/** The first text among the siblings on one side. Null where something else comes first, such as another field. */
function textAmong(siblings: Node[], parent: Element, control: Element): string | null | undefined {
  for (const node of siblings) {
    if (isText(node) && WORDY.test(node.data) && sightOfText(node, parent) === "seen") return squash(node.data);
    if (!isElement(node)) continue;
    // A custom dropdown stands just after the select that it replaces.
    const [label] = is(node, "select") && sightOf(node) !== "seen" ? labelsOf(node) : [];
    if (label) return seenText(label);
    if (!isRendered(node) || (is(node, "input") && sightOf(node) !== "seen")) continue;
    const namesAnother = is(node, "label") && node.control && isVisible(node.control) && sightOf(node.control) === "seen";
    if (namesAnother || holdsField(node) || roleOf(node) === "button" || textContentOf(node).length > MAX_CAPTION * 20)
      return null;
    const text = seenText(node);
    // Text on another line that takes clicks of its own is another control.
    const isAnother =
      !is(node, "label") && [node, ...within(node, "*")].some((part) => isInteractive(part) && WORDY.test(seenText(part)));
    if (WORDY.test(text) && isAnother && !isBeside(node, control)) return null;
    // In a grid of captions above a row of fields, the one before a field may stand over the next column.
    if (WORDY.test(text) && !isBeside(node, control) && !sharesColumn(node, control)) continue;
    if (WORDY.test(text)) return isNear(node, control) ? firstLineOf(node, text) : null;
    if (isInteractive(node) && !isWidget(control)) return null;
  }
  return undefined;
}

/** A setting often has a title with a longer explanation beneath. */
function firstLineOf(element: Element, text: string): string {
  const parts = text.length > MAX_CAPTION / 2 ? renderedChildren(element).filter(isElement) : [];
  const [first] = parts.map((part) => seenText(part)).filter((part) => WORDY.test(part));
  return first && text.startsWith(first) ? first : text;
}

/** Its column's header, or the text just before it. A tick box or a switch may as well have its text after it. */
export function captionOf(control: Element, mayFollow: boolean): string | undefined {
  const cell = closest(control, (each) => /^(cell|gridcell)$/.test(roleOf(each)));
  let box = control;
  for (let hops = 0, parent = parentOf(box); parent && hops <= MAX_HOPS; hops++, box = parent, parent = parentOf(box)) {
    const header = box === cell ? columnHeaderOf(cell) : undefined;
    if (header) return header;
    const siblings = renderedChildren(parent);
    const at = siblings.indexOf(box);
    const before = textAmong(siblings.slice(Math.max(0, at - 8), at).reverse(), parent, control);
    const after = mayFollow ? textAmong(siblings.slice(at + 1, at + 9), parent, control) : undefined;
    const caption = before && after ? (startsLine(box, parent) ? after : before) : before || after;
    if (caption) return caption.length <= MAX_CAPTION ? caption : undefined;
    if (before === null || /^(row|listitem|form|dialog)$/.test(roleOf(parent))) return cell && columnHeaderOf(cell);
  }
  return cell && columnHeaderOf(cell);
}

/** With text on both sides, a tick box belongs to what follows it, unless it stands at the far end of its row. */
function startsLine(box: Element, parent: Element): boolean {
  const [own, row] = [rectOf(box), rectOf(parent)];
  return own.x + own.w < row.x + row.w * 0.8;
}

/** The text that a dropdown draws in its own box, over or beside the input that takes its keys. */
export function textDrawnIn(input: Element): string | undefined {
  const own = rectOf(input);
  let box = parentOf(input);
  for (let hops = 0; box && hops < 3; hops++, box = parentOf(box)) {
    const isOwnBox = within(box, `${CONTROLS}, label`).every(
      (each) => each === input || !(is(each, "label") || isField(each) || attr(each, "href") !== null),
    );
    if (!isOwnBox || rectOf(box).h > Math.max(own.h, 24) * 3) return undefined;
    const isWrapped = (part: Element): boolean => area(intersect(rectOf(part), { ...own, x: own.x - 4, w: own.w + 8 })) > 0;
    const text = seenText(box);
    if (WORDY.test(text)) return within(box, "*").some((part) => isWrapped(part) && seenText(part) !== "") ? text : undefined;
  }
  return undefined;
}
