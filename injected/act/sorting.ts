// A drag from one item of a list to another: which items those are, where to drop, and what order came of it.
import type { DropPosition, Point, Rect } from "../../rpc/shapes.js";
import { area, rectOf } from "../dom/layout.js";
import { attr, childrenOf, closest, contains, isLive, parentOf, squash, tagOf, textContentOf } from "../dom/nodes.js";

const kindOf = (element: Element): string => `${tagOf(element)} ${attr(element, "class")?.trim().split(/\s+/)[0] ?? ""}`;
const textOf = (element: Element): string => squash(textContentOf(element));
const middleOf = ({ x, y, w, h }: Rect): Point => ({ x: x + w / 2, y: y + h / 2 });
const clamp = (value: number, limit: number): number => Math.min(limit, Math.max(-limit, value));

/** An item, and its list, as they were before the page saw the press. */
export interface Item {
  element: Element;
  kind: string;
  text: string;
  rect: Rect;
  list: Element;
  /** The items of its kind there, itself among them. */
  siblings: Element[];
  slides: string[];
  childCount: number;
}

const itemsIn = (list: Element, kind: string): Element[] =>
  [...childrenOf(list)].filter((child) => kindOf(child) === kind && area(rectOf(child)) > 0);

const MAX_DEPTH = 6;

/** The pressed element and its nearest ancestors, any of which may prove to be the item that is dragged. */
export function itemsAround(pressed: Element): Item[] {
  const items: Item[] = [];
  for (let element = pressed, list = parentOf(element); list && element !== document.body && items.length < MAX_DEPTH; ) {
    const kind = kindOf(element);
    const siblings = itemsIn(list, kind);
    items.push({
      element,
      kind,
      text: textOf(element),
      rect: rectOf(element),
      list,
      siblings,
      slides: siblings.map(slideOf),
      childCount: childrenOf(list).length,
    });
    [element, list] = [list, parentOf(list)];
  }
  return items;
}

/** How far an item is slid aside by its own style. A list that makes room in this way keeps its order until the drop. */
function slideOf(item: Element): string {
  const slide = /translate\w*\([^)]*\)/.exec((item as HTMLElement).style?.transform ?? "")?.[0].replace("3d", "") ?? "";
  return /[1-9]/.test(slide) ? slide : "";
}

/** Shares of an item's size, from its middle: past it, where a list makes room; and at its edge, where a tree drops beside. */
const PAST_MIDDLE = 0.15;
const AT_EDGE = 0.35;

export class Sorting {
  readonly list: Element;
  /** The list has shown a gap or a placeholder for the item, and so is one that sorts. */
  hasMadeRoom: boolean;
  readonly #items: Element[];
  readonly #texts: string[];
  readonly #from: number;
  /** The index that the item should have in the end. */
  readonly #goal: number;
  readonly #axis: "x" | "y";
  readonly #childCount: number;
  #listAt: Point;
  /** Moves still to try where another list makes no room. Together they lead back to the start. */
  readonly #probes: number[];

  /** Undefined unless the drag is from an item to another of its kind. */
  static between(pressed: Item[], surface: Element, position: DropPosition | undefined): Sorting | undefined {
    for (const source of pressed.filter(({ element }) => !contains(element, surface))) {
      const other = closest(surface, (each) => kindOf(each) === source.kind && !contains(each, source.element));
      // A handle has no siblings of its kind, or no words.
      const isItem = source.siblings.length > 1 || tagOf(source.element) === "li" || attr(source.element, "draggable") === "true";
      const isHandle = !/[\p{L}\p{N}]/u.test(source.text) && !source.siblings.includes(other as Element);
      // Where a link is all that its row holds, the row is the item.
      const isWrapped =
        tagOf(source.element) !== "li" &&
        [source.element, other].every((each) => each && textOf(parentOf(each) ?? each) === textOf(each));
      if (other && isItem && !isHandle && !isWrapped && rectOf(other).w < source.rect.w * 3)
        return new Sorting(source, other, position);
    }
    return undefined;
  }

  private constructor(
    readonly source: Item,
    readonly other: Element,
    private readonly position: DropPosition | undefined,
  ) {
    this.list = parentOf(other) as Element;
    const items = this.isInOneList ? source.siblings : itemsIn(this.list, source.kind);
    const [from, to] = [items.indexOf(source.element), items.indexOf(other)];
    const isForward = from >= 0 && from < to;
    this.#items = items;
    this.#texts = items.map(textOf);
    this.#from = from;
    this.#goal = to + (position === "before" && isForward ? -1 : position === "after" && !isForward ? 1 : 0);
    const [first, second] = items.slice(0, 2).map((item) => (item === source.element ? source.rect : rectOf(item)));
    this.#axis = first && second && Math.abs(first.x - second.x) > Math.abs(first.y - second.y) ? "x" : "y";
    this.#childCount = childrenOf(this.list).length;
    this.#listAt = rectOf(this.list);
    this.hasMadeRoom = childrenOf(source.list).length !== source.childCount;
    // Such a list may have measured its items before the lifted one made them move.
    this.#probes = this.hasMadeRoom && !this.isInOneList ? [0.4, 0.4, -1.2, 0.4] : [];
  }

  get isInOneList(): boolean {
    return this.list === this.source.list;
  }

  /** The item whose place the dragged one takes. An HTML5 target hears which of its own edges the drop is on. */
  slot(isHtml5: boolean): Element {
    const slot = this.isInOneList && !isHtml5 ? this.#items[this.#goal] : undefined;
    return slot && slot !== this.source.element && isLive(slot) ? slot : this.other;
  }

  /** Some lists go by the pointer and some by the item's middle, so the item is laid over the slot with the pointer past its middle. */
  dropPoint(pressedAt: Point, isHtml5: boolean): Point {
    const { position, source } = this;
    const slot = this.slot(isHtml5);
    const box = rectOf(slot);
    const [middle, grip, axis] = [middleOf(box), middleOf(source.rect), this.#axis];
    const size = { x: box.w, y: box.h };
    const offset = { x: clamp(pressedAt.x - grip.x, box.w * 0.45), y: clamp(pressedAt.y - grip.y, box.h * 0.45) };
    if (isHtml5) offset.x = offset.y = 0;
    const byPosition = position && (position === "after" ? 1 : -1);
    const forward = (slot === this.other && byPosition) || (this.isInOneList ? Math.sign(this.#goal - this.#from) : 0);
    const isMirrored = axis === "x" && getComputedStyle(this.list).direction === "rtl";
    const direction = isMirrored ? -forward : forward;
    if (direction !== 0) {
      const wanted = offset[axis] * direction + size[axis] * (position ? AT_EDGE : PAST_MIDDLE);
      offset[axis] = direction * clamp(Math.max(2, wanted), size[axis] * 0.45);
    }
    return { x: Math.round(middle.x + offset.x), y: Math.round(middle.y + offset.y) };
  }

  /** How the pointer must move on: after a list that has shifted, or towards the goal where the gap has opened elsewhere. */
  nextMove(pointer: Point): Point | undefined {
    if (!isLive(this.list)) return undefined;
    const [was, now] = [this.#listAt, rectOf(this.list)];
    this.#listAt = now;
    if (Math.hypot(now.x - was.x, now.y - was.y) >= 2) return { x: now.x - was.x, y: now.y - was.y };
    const box = rectOf(this.other);
    const along = (share: number): Point => (this.#axis === "x" ? { x: share * box.w, y: 0 } : { x: 0, y: share * box.h });
    if (!this.isInOneList) {
      const probe = childrenOf(this.list).length === this.#childCount ? this.#probes.shift() : undefined;
      return probe === undefined ? undefined : along(probe);
    }
    const slid = this.#items.flatMap((item, index) =>
      index !== this.#from && slideOf(item) !== this.source.slides[index] ? [index] : [],
    );
    const order = [...childrenOf(this.list)].filter((child) => this.#items.includes(child));
    const isReordered = order.some((item, index) => item !== this.#items[index]);
    this.hasMadeRoom ||= slid.length > 0;
    if (isReordered) return this.#moveToGoal(order, pointer);
    if (slid.length === 0) return undefined;
    const gap = this.#from + slid.reduce((sum, index) => sum + Math.sign(index - this.#from), 0);
    return gap === this.#goal ? undefined : along(Math.sign(this.#goal - gap) * 0.3);
  }

  /** A list that moves the item as the pointer passes may have moved it one too far. */
  #moveToGoal(order: Element[], pointer: Point): Point | undefined {
    const [at, slot] = [order.indexOf(this.source.element), order[this.#goal]];
    if (at < 0 || at === this.#goal || !slot) return undefined;
    const [box, axis] = [rectOf(slot), this.#axis];
    const point = middleOf(box);
    point[axis] += Math.sign(this.#goal - at) * (axis === "x" ? box.w : box.h) * PAST_MIDDLE;
    return { x: point.x - pointer.x, y: point.y - pointer.y };
  }

  /** Whether the list has put the item elsewhere than wanted, and is still sliding the others into place. */
  get isSliding(): boolean {
    const at = itemsIn(this.list, this.source.kind).indexOf(this.source.element);
    return at !== this.#from && at !== this.#goal && this.#items.some((item) => item.getAnimations().length > 0);
  }

  /** Where the item is now. The page may have redrawn it, or put its text in another node. */
  get outcome(): "placed" | "misplaced" | "unmoved" | "unknown" {
    const { source, position } = this;
    const items = isLive(this.list) ? itemsIn(this.list, source.kind) : [];
    const indexOf = (element: Element, text: string | undefined): number => {
      if (items.includes(element) && textOf(element) === text) return items.indexOf(element);
      const alike = items.filter((item) => textOf(item) === text);
      return alike.length === 1 ? items.indexOf(alike[0] as Element) : items.indexOf(element);
    };
    const at = indexOf(source.element, source.text);
    const to = indexOf(this.other, this.#texts[this.#items.indexOf(this.other)]);
    if (!this.isInOneList && (at < 0 || items.length <= this.#items.length)) {
      const isAtHome = isLive(source.element) && parentOf(source.element) === source.list;
      if (!isAtHome) return "unknown";
      return itemsIn(source.list, source.kind).indexOf(source.element) === source.siblings.indexOf(source.element)
        ? "unmoved"
        : "misplaced";
    }
    if (at < 0 || to < 0) return "unknown";
    if (position ? at - to === (position === "after" ? 1 : -1) : !this.isInOneList || at === this.#goal) return "placed";
    if (at === this.#from) return "unmoved";
    // A list that always drops before its target has put the item next to it, by a rule of its own.
    return !position && !this.hasMadeRoom && Math.abs(at - to) === 1 ? "unknown" : "misplaced";
  }
}
