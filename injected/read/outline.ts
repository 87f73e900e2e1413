// Walks the page into a tree of what is worth a line in a snapshot.

import type { Rect } from "../../rpc/shapes.js";
import { signsFrom } from "../aria/clickable.js";
import { lookForGeneratedText } from "../aria/generated.js";
import { tooltipBeyond } from "../aria/hint.js";
import { roleOf, WIDGET_ROLES } from "../aria/roles.js";
import { sortOf } from "../aria/states.js";
import { keepsSpaces } from "../dom/editor-text.js";
import {
  area,
  clips,
  displayOf,
  editorAround,
  intersect,
  isScrollable,
  rectOf,
  styleOf,
  textRects,
  viewportRect,
} from "../dom/layout.js";
import { attr, cut, hasAttrs, is, tagOf, textContentOf } from "../dom/nodes.js";
import { isInline } from "../dom/walk.js";
import { findDrawnDialog, isMuted, isShutOut } from "../drawn/overlay.js";
import { type Emphasis, findStandouts } from "../drawn/standout.js";
import { readText, seenText, type TextVisitor } from "../sight/reader.js";
import { hasInk, type Sight } from "../sight/sight.js";
import { probeAgain } from "../styles/reprobe.js";
import type { SightOptions } from "../wire.js";
import { Blocks } from "./blocks.js";
import { classify, type Open, onlyDelegates, type WalkState } from "./classify.js";
import { type Item, isActionable, newItem, type Part, withStates } from "./item.js";
import { Lines } from "./lines.js";
import { columnsOf, spansIn } from "./spans.js";
import { isCell } from "./table.js";

const MAX_JOINED_CELL = 80;
const MAX_SPANNED_TEXT = 40;
/** Indentation or columns, which would be lost if spaces were collapsed. */
const SPACES_THAT_MATTER = /^[ \t]+\S|\S( {2,}|\t)\S/m;

const isDrawnAsCell = (element: Element): boolean =>
  displayOf(element) === "table-cell" || (hasAttrs(element) && attr(element, "role") !== null && isCell(element));

class Outliner implements TextVisitor<WalkState> {
  readonly marksStruck = true;
  readonly lines = new Lines();
  readonly #blocks = new Blocks<Part>((element, children) => ({ ...newItem(element, "card", "record", 0), children }));
  readonly #standouts = new Map<Element, Emphasis>();
  /** For each element that stands out and is being walked, where its parts start in their holder. */
  readonly #starts = new Map<Element, number>();
  /** The open tables that have cells which span rows. */
  readonly #spanning: { table: Element; spans: Map<Element, Element[]> }[] = [];
  readonly #drawnDialog = findDrawnDialog();

  constructor(private readonly options: SightOptions) {}

  text(text: string, place: WalkState, sight: Sight, node?: Text): void {
    if (place.silent) return;
    const { clip, owner, item } = place;
    if (owner) owner[sight === "seen" ? "ownText" : "unseenText"] += text;
    // Most text nodes are only the markup's own indentation.
    else if (!place.keepsLines && !hasInk(text)) this.lines.append(text, item);
    else if (!clip || !node || !hasInk(text) || textRects(node).some((rect) => area(intersect(rect, clip)) > 0)) {
      const hasLines = text.includes("\n");
      const isKept =
        !place.keepsLines && hasLines && /\S\s*\n\s*\S/.test(text) && keepsSpaces(node?.parentElement ?? document.body);
      const lines = hasLines && (place.keepsLines || isKept) ? text.split("\n") : [text];
      const hasSpaces = place.keepsSpaces || (isKept && SPACES_THAT_MATTER.test(text));
      for (let index = 0; index < lines.length; index++) {
        if (index > 0) this.lines.flush();
        this.lines.append(lines[index] as string, item, sight !== "seen", hasSpaces);
      }
    }
  }

  /** A control's icons are in its name. */
  icon(name: string, place: WalkState, element: Element): void {
    const { owner, silent, item, propagator, inCell } = place;
    if (!owner && !silent && !propagator && item.element !== element && (item.kind !== "control" || inCell))
      this.lines.append(` (${name}) `, item);
  }

  /** All that a block's part of the outline takes from outside the block. Undefined where its text runs on into that round it. */
  #settingOf(element: Element, place: WalkState, above: Element): string | undefined {
    const { item, owner, propagator, clip, inCell, silent, keepsLines, keepsSpaces, isMuted } = place;
    if (owner || propagator || clip || inCell || isInline(element) || isDrawnAsCell(element)) return undefined;
    // A row may repeat a cell from another row. What is within a cell takes nothing from the table.
    if (this.#spanning.length > 0 && /^t(r|head|body|foot)$/.test(tagOf(element))) return undefined;
    const { unseen, inUnseenFrame } = this.options;
    return `${item.kind} ${item.role} ${item.nesting} ${silent} ${keepsLines} ${keepsSpaces} ${isMuted} ${!unseen} ${!inUnseenFrame} ${signsFrom(above)}`;
  }

  /** A cell that spans rows is repeated in each, so that a row can be read alone. */
  #startCell(cell: Element, { item }: WalkState): void {
    for (const above of this.#spanning.at(-1)?.spans.get(cell) ?? []) {
      this.lines.addCells(1, item);
      this.lines.append(cut(seenText(above), MAX_SPANNED_TEXT), item);
      this.lines.addCells(columnsOf(above) - 1, item);
    }
    this.lines.addCells(1, item);
  }

  #boundary(element: Element, place: WalkState, isStart: boolean): void {
    const display = displayOf(element);
    const isCell = isDrawnAsCell(element);
    if (display === "inline" && !is(element, "br") && !isCell) return;
    if (place.owner) place.owner.ownText += " ";
    else if (isCell && isStart) this.#startCell(element, place);
    else if (isCell) this.lines.addCells(columnsOf(element) - 1, place.item);
    else if (place.inCell) this.lines.space();
    else if (!isInline(element) || is(element, "br")) this.lines.flush();
    else if (display !== "contents") this.lines.space();
  }

  readonly #open: Open = (element, kind, role, parent) => {
    this.lines.flush();
    const item = newItem(element, kind, role, parent.item.nesting + 1);
    parent.item.children.push(item);
    return item;
  };

  /** How the text within the element is read. */
  #placeIn(element: Element, parent: WalkState): WalkState {
    const place = isMuted(element) ? { ...parent, isMuted: true } : parent;
    if (is(element, "pre") || (is(element, "code") && !isInline(element) && keepsSpaces(element)))
      return { ...place, keepsLines: true, keepsSpaces: keepsSpaces(element) && SPACES_THAT_MATTER.test(textContentOf(element)) };
    const isShortCell = isDrawnAsCell(element) && textContentOf(element).replace(/\s\s+/g, " ").length <= MAX_JOINED_CELL;
    return isShortCell ? { ...place, inCell: true } : place;
  }

  enter(element: Element, parent: WalkState, visible: boolean, above: Element | undefined): WalkState | undefined {
    if (isShutOut(element)) return undefined;
    this.#boundary(element, parent, true);
    if (this.#standouts.has(element)) {
      this.lines.flush();
      this.#starts.set(element, parent.item.children.length);
    }
    const setting = above && this.#settingOf(element, parent, above);
    const isReused = !!setting && this.#blocks.reuse(element, above, setting, parent.item);
    const inner = isReused ? undefined : this.#placeOfChildren(element, parent, visible, above);
    if (!inner) {
      this.#blocks.skip(element);
      this.#markIfStandout(element, parent.item);
      return undefined;
    }
    if (!inner.owner && !inner.silent && !inner.propagator && !inner.keepsLines) findStandouts(element, this.#standouts);
    const spans = spansIn(element);
    if (spans) this.#spanning.push({ table: element, spans });
    return inner;
  }

  #placeOfChildren(element: Element, parent: WalkState, visible: boolean, above: Element | undefined): WalkState | undefined {
    let place = this.#placeIn(element, parent);
    if (parent.clip) {
      const outer = styleOf(element).position === "fixed" ? viewportRect() : parent.clip;
      const shown = intersect(rectOf(editorAround(element) ?? element), outer);
      place = { ...place, clip: clips(element) ? shown : outer };
      if (area(shown) === 0 && displayOf(element) !== "contents") return place;
    }
    if (element === this.#drawnDialog) {
      const item = this.#open(element, "group", "dialog", place);
      item.states = { modal: { inferred: true } };
      return { item, clip: place.clip };
    }
    return visible ? classify(element, place, above, this.#open) : place;
  }

  #markIfStandout(element: Element, holder: Item): void {
    const start = this.#starts.get(element);
    if (start === undefined) return;
    this.lines.flush();
    const first = holder.children[start];
    if (first !== undefined)
      holder.children[start] = withStates(first, holder, { [this.#standouts.get(element) as Emphasis]: { inferred: true } });
  }

  leave(element: Element, place: WalkState, parent: WalkState): void {
    const { item } = place;
    this.#blocks.groupCardsIn(element);
    if (this.#spanning.at(-1)?.table === element) this.#spanning.pop();
    if (item === parent.item && hasAttrs(element)) {
      const isText = !place.owner && !place.silent && !place.propagator;
      const note = sortOf(element) ?? (isText ? tooltipBeyond(element) : undefined);
      if (note) this.lines.append(` (${note})`, item);
    }
    if (item !== parent.item) {
      this.lines.flush();
      if (item.kind === "control" && !WIDGET_ROLES.has(item.role) && onlyDelegates(item)) {
        item.role = roleOf(element);
        item.kind = isScrollable(element) ? "scroller" : "row";
      }
      parent.item.controls += item.controls + (item.kind === "control" ? 1 : 0);
    }
    this.#boundary(element, parent, false);
    this.#blocks.leave(element);
    this.#markIfStandout(element, parent.item);
  }
}

/** With `clip`, only what shows within it. */
export function outline(root: Element, clip?: Rect, options: SightOptions = {}): Item {
  const top = newItem(root, "row", "", 0);
  const outliner = new Outliner(options);
  lookForGeneratedText();
  probeAgain(root);
  readText(root, { item: top, clip }, outliner, options);
  outliner.lines.flush();
  return top;
}

/** Every item that gets a ref, in reading order. */
export function actionableItems(top: Item): Item[] {
  const found: Item[] = [];
  const stack: Part[] = [top];
  for (let item = stack.pop(); item !== undefined; item = stack.pop()) {
    if (typeof item === "string") continue;
    if (isActionable(item)) found.push(item);
    for (let index = item.children.length - 1; index >= 0; index--) stack.push(item.children[index] as Part);
  }
  return found;
}
