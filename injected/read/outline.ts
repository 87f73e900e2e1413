// Walks the page into a tree of what is worth a line in a snapshot.

import type { Rect } from "../../rpc/shapes.js";
import { clickSign, listeningOf, shownRole, signsFrom } from "../aria/clickable.js";
import { lookForGeneratedText } from "../aria/generated.js";
import { nameOf } from "../aria/names.js";
import { CONTENT_NAMED_ROLES, frontOf, GROUP_ROLES, isWidget, roleOf, VALUE_ROLES, WIDGET_ROLES } from "../aria/roles.js";
import { isReadOnly, sortOf } from "../aria/states.js";
import { foldsInto, isBodyOf, isPropagator } from "../dedup.js";
import { keepsSpaces } from "../dom/editor-text.js";
import { frameIdOf } from "../dom/frames.js";
import {
  area,
  boxesOf,
  clips,
  displayOf,
  editorAround,
  intersect,
  isFrame,
  isScrollable,
  isVisible,
  rectOf,
  styleOf,
  surfaceOf,
  textRects,
  viewportRect,
} from "../dom/layout.js";
import { attr, firstChildOf, hasAttrs, is, squash, textContentOf } from "../dom/nodes.js";
import { probeAgain } from "../dom/probes.js";
import { isInline, type Visitor, walk } from "../dom/walk.js";
import type { TreeElement } from "../wire.js";
import { Blocks } from "./blocks.js";
import { isCell } from "./table.js";

const MAX_NESTING = 40;
export const MAX_CLICKABLE_NAME = 80;

export interface Item {
  element: Element;
  kind: "control" | "scroller" | "group" | "row" | "card" | "label" | "frame" | "preformatted";
  role: string;
  children: (Item | string)[];
  /** Text inside it that its name may already give. */
  ownText: string;
  /** Controls anywhere inside it. */
  controls: number;
  nesting: number;
  clip?: Rect;
  entry?: Entry;
}

/** What a snapshot says of an item. */
export interface Entry {
  /** The kind of snapshot that it is for. */
  interactive: boolean;
  /** Without its ref and children. Undefined where the item is not worth a node, and its children then take its place. */
  node?: TreeElement;
  children: Item["children"];
}

interface Place {
  item: Item;
  /** The item that takes the text here for its own, in place of a line. */
  owner?: Item;
  propagator?: Element;
  clip?: Rect;
  /** A label's text is already its control's name. */
  silent?: boolean;
  keepsLines?: boolean;
  keepsSpaces?: boolean;
  /** In a short cell of an ARIA grid, whose wrappers must not break its row into lines. */
  inCell?: boolean;
}

const HAS_TEXT = /\S/;
const MAX_JOINED_CELL = 80;
const MAX_ICON_SIDE = 48;
const MIN_CANVAS_AREA = 2500;
/** Indentation or columns, which would be lost if spaces were collapsed. */
const SPACES_THAT_MATTER = /^[ \t]+\S|\S( {2,}|\t)\S/m;

/** An icon that takes clicks is often hidden from screen readers, which have a key for it. */
function isHiddenButton(element: Element, above: Element | undefined): boolean {
  if (roleOf(element) !== "button" && (isWidget(element) || !clickSign(element, above))) return false;
  const { w, h } = rectOf(element);
  return w > 2 && h > 2 && Math.max(w, h) <= MAX_ICON_SIDE && styleOf(element).pointerEvents !== "none";
}

const isAriaCell = (element: Element): boolean => hasAttrs(element) && attr(element, "role") !== null && isCell(element);

/** All that a block's part of the outline takes from outside the block. Undefined where its text runs on into that round it. */
function settingOf(element: Element, place: Place, above: Element): string | undefined {
  const { item, owner, propagator, clip, inCell, silent, keepsLines, keepsSpaces } = place;
  if (owner || propagator || clip || inCell) return undefined;
  if (isInline(element) || displayOf(element) === "table-cell" || isAriaCell(element)) return undefined;
  return `${item.kind} ${item.role} ${item.nesting} ${silent} ${keepsLines} ${keepsSpaces} ${signsFrom(above)}`;
}

const newItem = (element: Element, kind: Item["kind"], role: string, nesting: number): Item => ({
  element,
  kind,
  role,
  children: [],
  ownText: "",
  controls: 0,
  nesting,
  entry: undefined,
});

const preformatted = ({ element, nesting }: Item, line: string): Item => ({
  ...newItem(element, "preformatted", "text", nesting),
  ownText: line.replace(/[^\S\t]|\u0085/g, " ").trimEnd(),
});

/** Its children, with each card's in place of the card. */
export const contentOf = ({ children }: Item): Item["children"] =>
  children.flatMap((child) => (typeof child !== "string" && child.kind === "card" ? contentOf(child) : child));

class Outliner implements Visitor<Place> {
  #run = "";
  #runItem: Item | undefined;
  /** Cells begun since the last text. Empty ones keep their place, or the columns would shift. */
  #cells = 0;
  #keepsSpaces = false;
  readonly #blocks = new Blocks<Item | string>((element, children) => ({ ...newItem(element, "card", "record", 0), children }));

  flush(): void {
    const text = HAS_TEXT.test(this.#run) ? squash(this.#run) : "";
    const holder = this.#runItem;
    if (text && holder) holder.children.push(this.#keepsSpaces ? preformatted(holder, this.#run) : text);
    this.#run = "";
    this.#runItem = undefined;
    this.#cells = 0;
    this.#keepsSpaces = false;
  }

  text(node: Text, place: Place): void {
    if (place.silent) return;
    const { clip, owner } = place;
    const { data } = node;
    if (owner) owner.ownText += data;
    // Most text nodes are only the markup's own indentation.
    else if (!place.keepsLines && !HAS_TEXT.test(data)) this.#append(data, place);
    else if (!clip || !HAS_TEXT.test(data) || textRects(node).some((rect) => area(intersect(rect, clip)) > 0)) {
      const hasLines = data.includes("\n");
      const isKept =
        !place.keepsLines && hasLines && /\S\s*\n\s*\S/.test(data) && keepsSpaces(node.parentElement ?? document.body);
      const lines = hasLines && (place.keepsLines || isKept) ? data.split("\n") : [data];
      const hasSpaces = place.keepsSpaces || (isKept && SPACES_THAT_MATTER.test(data));
      for (let index = 0; index < lines.length; index++) {
        if (index > 0) this.flush();
        this.#append(lines[index] as string, place);
        this.#keepsSpaces ||= hasSpaces;
      }
    }
  }

  #append(text: string, place: Place): void {
    if (this.#runItem !== place.item) this.flush();
    if (this.#cells > 0 && text.trim()) {
      if (this.#run.trim()) this.#run += " | ".repeat(this.#cells);
      this.#cells = 0;
    }
    this.#runItem = place.item;
    this.#run += text;
  }

  #boundary(element: Element, place: Place, isStart: boolean): void {
    const display = displayOf(element);
    // An old price must not pass for the new one.
    if (!place.owner && !place.silent && (is(element, "del") || is(element, "s"))) this.#append(isStart ? " ~~" : "~~ ", place);
    if (display === "inline" && !is(element, "br") && !isAriaCell(element)) return;
    if (place.owner) place.owner.ownText += " ";
    else if (display === "table-cell" || isAriaCell(element)) this.#cells += isStart ? 1 : 0;
    else if (place.inCell) this.#run += " ";
    else if (!isInline(element) || is(element, "br")) this.flush();
    else if (display !== "contents") this.#run += " ";
  }

  #open(element: Element, kind: Item["kind"], role: string, parent: Place): Item {
    this.flush();
    const item = newItem(element, kind, role, parent.item.nesting + 1);
    parent.item.children.push(item);
    return item;
  }

  enter(element: Element, parent: Place, visible: boolean, above: Element | undefined): Place | undefined {
    if (hasAttrs(element) && attr(element, "inert") !== null) return undefined;
    if (hasAttrs(element) && attr(element, "aria-hidden") === "true") {
      const isShown = visible && !parent.propagator && (!parent.clip || area(intersect(rectOf(element), parent.clip)) > 0);
      if (isShown && isHiddenButton(element, above)) {
        this.#open(element, "control", shownRole(element) === "img" ? "clickable" : shownRole(element), parent);
        parent.item.controls++;
      }
      return undefined;
    }
    this.#boundary(element, parent, true);
    const setting = above && settingOf(element, parent, above);
    if (setting && this.#blocks.reuse(element, above, setting, parent.item)) return undefined;
    let place = parent;
    if (is(element, "pre") || (is(element, "code") && !isInline(element) && keepsSpaces(element)))
      place = {
        ...parent,
        keepsLines: true,
        keepsSpaces: keepsSpaces(element) && SPACES_THAT_MATTER.test(textContentOf(element)),
      };
    else if (isAriaCell(element) && textContentOf(element).trim().length <= MAX_JOINED_CELL) place = { ...parent, inCell: true };
    if (parent.clip) {
      const { position } = styleOf(element);
      const outer = position === "fixed" ? viewportRect() : parent.clip;
      const shown = intersect(rectOf(editorAround(element) ?? element), outer);
      place = { ...place, clip: clips(element) ? shown : outer };
      if (area(shown) === 0 && displayOf(element) !== "contents") return place;
    }
    const inner = visible ? this.#classify(element, place, above) : place;
    if (!inner) this.#blocks.skip(element);
    return inner;
  }

  #classify(element: Element, place: Place, above: Element | undefined): Place | undefined {
    if (is(element, "label") && element.control) return this.#label(element, element.control, place);
    if (isFrame(element) || frameIdOf(element)) {
      if (area(rectOf(element)) > 1) this.#open(element, "frame", "iframe", place).clip = place.clip;
      return undefined;
    }
    const role = roleOf(element);
    const hasWidgetRole = WIDGET_ROLES.has(role);
    const sign = hasWidgetRole ? undefined : clickSign(element, above);
    const interactive =
      hasWidgetRole || sign !== undefined || (is(element, "canvas") && area(rectOf(element)) >= MIN_CANVAS_AREA);
    if (place.propagator && foldsInto(element, place.propagator, interactive)) return place;
    if (sign && firstChildOf(element) === null && boxesOf(element).length === 0) return place;
    // The value of a dropdown that takes no text.
    if (role === "textbox" && place.item.role === "combobox" && !is(element, "input") && isReadOnly(element)) return place;
    if (sign && place.item.kind === "control" && isBodyOf(element, place.item.element)) return place;
    const { clip, silent, keepsLines, keepsSpaces } = place;
    if (hasWidgetRole) {
      if ((is(element, "input") && is(surfaceOf(element), "label")) || frontOf(element)) return undefined;
      const item = this.#open(element, "control", role, place);
      // A field's text is its value.
      if (VALUE_ROLES.has(role)) return { item, clip, silent: true };
      return {
        item,
        clip,
        owner: CONTENT_NAMED_ROLES.has(role) ? item : undefined,
        propagator: isPropagator(element) ? element : undefined,
      };
    }
    // Inside a label or a field, only a cursor of its own shows that something takes its own clicks.
    if (interactive && (!silent || (sign === "strong" && listeningOf(element)))) {
      return {
        item: this.#open(element, "control", shownRole(element), place),
        clip,
        keepsLines,
        keepsSpaces,
        propagator: is(element, "a") ? element : undefined,
      };
    }
    const outside = place.propagator ? { item: place.item, clip } : place;
    if (displayOf(element) !== "inline" && isScrollable(element)) {
      return { item: this.#open(element, "scroller", role || "generic", place), clip, keepsLines, keepsSpaces };
    }
    if (role === "" || place.item.nesting >= MAX_NESTING) return outside;
    if (role === "heading" || role === "progressbar" || role === "meter" || (role === "img" && nameOf(element))) {
      const item = this.#open(element, "label", role, place);
      return { item, clip, owner: item };
    }
    if (GROUP_ROLES.has(role)) return { item: this.#open(element, "group", role, place), clip, silent };
    if (role === "row" || role === "listitem") return { item: this.#open(element, "row", role, place), clip, silent };
    return outside;
  }

  #label(label: Element, control: Element, place: Place): Place {
    const surface = surfaceOf(control);
    if (surface === label) {
      this.#open(control, "control", roleOf(control), place);
      place.item.controls++;
    }
    const isName = isVisible(surface) && !attr(control, "aria-label") && !attr(control, "aria-labelledby");
    return isName && !nameOf(control).endsWith("…") ? { ...place, silent: true } : place;
  }

  leave(element: Element, place: Place, parent: Place): void {
    const { item } = place;
    this.#blocks.groupCardsIn(element);
    if (item === parent.item && hasAttrs(element) && sortOf(element)) this.#append(` (${sortOf(element)})`, place);
    if (item !== parent.item) {
      this.flush();
      if (item.kind === "control" && !WIDGET_ROLES.has(item.role) && onlyDelegates(item)) {
        item.role = roleOf(element);
        item.kind = isScrollable(element) ? "scroller" : "row";
      }
      parent.item.controls += item.controls + (item.kind === "control" ? 1 : 0);
    }
    this.#boundary(element, parent, false);
    this.#blocks.leave(element);
  }
}

/** Whether a seemingly clickable container is only there for the controls inside it. */
function onlyDelegates(item: Item): boolean {
  const content = contentOf(item);
  const hasOwnContent = content.some((child) => typeof child === "string" || child.kind !== "control");
  if (item.controls > 0 && !hasOwnContent) return true;
  if (clickSign(item.element) === "strong" || is(item.element, "tr")) return false;
  const fillsPage = area(rectOf(item.element)) > area(viewportRect()) / 2 && content.length > 1;
  const limit = is(item.element, "li") && attr(item.element, "onclick") === null ? 1 : 4;
  return fillsPage || item.controls >= limit;
}

/** With `clip`, only what shows within it. */
export function outline(root: Element, clip?: Rect): Item {
  const top = newItem(root, "row", "", 0);
  const outliner = new Outliner();
  lookForGeneratedText();
  probeAgain(root, (element) => displayOf(element) !== "none");
  walk(root, { item: top, clip }, outliner);
  outliner.flush();
  return top;
}

/** Every item that gets a ref, in reading order. */
export function actionableItems(top: Item): Item[] {
  const found: Item[] = [];
  const stack: (Item | string)[] = [top];
  for (let item = stack.pop(); item !== undefined; item = stack.pop()) {
    if (typeof item === "string") continue;
    if (item.kind === "control" || item.kind === "scroller") found.push(item);
    for (let index = item.children.length - 1; index >= 0; index--) stack.push(item.children[index] as Item | string);
  }
  return found;
}
