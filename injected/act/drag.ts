import type { Point } from "../../rpc/shapes.js";
import { elementAt, rectOf, surfaceOf } from "../dom/layout.js";
import { attr, childrenOf, closest, contains, isLive, parentOf, previousElementOf, tagOf } from "../dom/nodes.js";
import { Obstacle } from "../obstacle.js";
import { refOf } from "../refs/table.js";
import { resolve } from "../refs/target.js";
import type { PageTarget } from "../wire.js";
import { type PageAction, StepState } from "./action.js";
import { mostlyShown, unreachable } from "./aim.js";
import { centreOf, coverDiagnostics, pointsOn, reaches, shownBoxes } from "./reach.js";
import { requireVisible, subjectOf } from "./readiness.js";
import { scrollIntoView } from "./scrolling.js";
import { Target } from "./target.js";

/** Where an item stands in its list. */
interface Standing {
  item: Element;
  list: Element | undefined;
  previous: Element | null;
  listSize: number;
}

const sizeOf = (list: Element | undefined): number => (list ? childrenOf(list).length : 0);
const standingOf = (item: Element): Standing => ({
  item,
  list: parentOf(item),
  previous: previousElementOf(item),
  listSize: sizeOf(parentOf(item)),
});

/** A drag from one list's item to another of its kind. */
interface Goal {
  source: Standing;
  /** The item's own list has made a placeholder for it. */
  isSortable: boolean;
  list: Element;
  listSize: number;
  at: Point;
  /** Moves still to try where the list makes no room. Together they lead back to the start. */
  probes: Point[];
}

/** Follows a drag in one document: its HTML5 events, and where the dragged item and its goal stand. */
export class DragWatch extends StepState {
  readonly kind = "drag";
  /** The element that got the drop and its ancestors, as they were then. */
  readonly droppedOn: Element[] = [];
  /** What was pressed, and its ancestors, before the page saw the press. */
  readonly pressed: Standing[] = [];
  pressedAt: Point | undefined;
  goal: Goal | undefined;
  #hasStarted = false;
  #movedUnpressed = false;

  constructor(action: PageAction) {
    super(action);
    const options = { capture: true, once: true, signal: action.signal };
    const dropped = (event: Event): void => {
      for (let each = event.composedPath()[0] as Element | undefined; each; each = parentOf(each)) this.droppedOn.push(each);
    };
    // A drag that is given up is released where it began, which the browser would take for a click.
    const clicked = (event: MouseEvent): void => {
      if (!event.isTrusted) return;
      event.preventDefault();
      event.stopImmediatePropagation();
    };
    addEventListener("click", clicked, { capture: true, signal: action.signal });
    const pressed = (event: MouseEvent): void => {
      this.pressedAt = { x: event.clientX, y: event.clientY };
      for (const each of event.composedPath()) if (each instanceof Element) this.pressed.push(standingOf(each));
    };
    const moved = (event: MouseEvent): void => {
      if (event.isTrusted && this.pressedAt && event.buttons === 0) this.#movedUnpressed = true;
    };
    const started = (): void => {
      this.#hasStarted = true;
    };
    addEventListener("pointerdown", pressed, options);
    addEventListener("pointermove", moved, { ...options, once: false });
    addEventListener("dragstart", started, options);
    addEventListener("drop", dropped, options);
  }

  /** A move with no button down came after the press, and the browser has started no HTML5 drag. */
  get pressWasUndone(): boolean {
    return this.#movedUnpressed && !this.#hasStarted;
  }

  /** How to move on: after the list, which shifts when an item leaves one above it, or about it until it makes room. */
  async shift(): Promise<Point> {
    await this.action.frames(2);
    const { goal } = this;
    const stay = { x: 0, y: 0 };
    if (!goal || !isLive(goal.list)) return stay;
    const [was, now] = [goal.at, rectOf(goal.list)];
    goal.at = now;
    if (Math.hypot(now.x - was.x, now.y - was.y) >= 2) return { x: now.x - was.x, y: now.y - was.y };
    return (sizeOf(goal.list) === goal.listSize && goal.probes.shift()) || stay;
  }
}

const firstClass = (element: Element): string | undefined => attr(element, "class")?.trim().split(/\s+/)[0];

/** The items of lists that the drag goes from and to, where it is from one item to another of its kind. */
function itemsOf({ pressed }: DragWatch, surface: Element): { source: Standing; item: Element } | undefined {
  const widthOf = (element: Element): number => rectOf(element).w;
  for (const source of pressed.filter(({ item }) => !contains(item, surface))) {
    const isAlike = (each: Element): boolean =>
      tagOf(each) === tagOf(source.item) && firstClass(each) === firstClass(source.item) && !contains(each, source.item);
    const item = closest(surface, isAlike);
    // A part within the pressed item, such as its handle, has no siblings of its kind.
    const isItem = source.previous || source.listSize > 1 || tagOf(source.item) === "li";
    if (item && isItem && rectOf(item).h < rectOf(surface).h * 4 && widthOf(item) < widthOf(source.item) * 2)
      return { source, item };
  }
  return undefined;
}

/** A sortable list makes room once the pointer is past an item's middle. */
const PAST_MIDDLE = 0.15;

/** The target was hit-tested before the drag. Now the dragged thing or a shield may cover all of it, which is no fault. */
export function aimDrop(drag: DragWatch, written: PageTarget): { target: Target; point: Point; scrolled: boolean } {
  const { action, pressedAt } = drag;
  const surface = surfaceOf(resolve(written, action).element);
  requireVisible(surface);
  const scrolled = !mostlyShown(surface) || shownBoxes(surface).length === 0;
  if (scrolled) scrollIntoView(surface, "center");
  const box = shownBoxes(surface)[0];
  if (!box) throw unreachable(surface);
  const point = pointsOn(surface, (found) => reaches(found, surface), 1)[0] ?? centreOf(box);
  const items = surface instanceof SVGElement ? undefined : itemsOf(drag, surface);
  const list = items && parentOf(items.item);
  if (items && list) {
    const { source } = items;
    const isSortable = sizeOf(source.list) !== source.listSize;
    // Such a list may have measured its items before the lifted one made them move.
    const shares = isSortable && list !== source.list ? [0.4, 0.4, -1.2, 0.4] : [];
    const probes = shares.map((share) => ({ x: 0, y: share * box.h }));
    drag.goal = { source, isSortable, list, listSize: sizeOf(list), at: rectOf(list), probes };
  }
  if (items && pressedAt && list === items.source.list && point.x === centreOf(box).x && point.y === centreOf(box).y) {
    const [axis, size] = Math.abs(point.y - pressedAt.y) > box.h / 2 ? (["y", box.h] as const) : (["x", box.w] as const);
    point[axis] += Math.round(Math.sign(point[axis] - pressedAt[axis]) * size * PAST_MIDDLE);
  }
  return { target: new Target(action, surface, refOf(surface), written), point, scrolled };
}

/** In a browser with windows, the machine's own mouse can come between the press and the move that would start an HTML5 drag. */
export function requirePressHeld({ pressed, pressWasUndone }: DragWatch): void {
  if (!pressWasUndone || !pressed.some(({ item }) => item instanceof HTMLElement && item.draggable)) return;
  throw new Obstacle("CLICK_MISSED", "The drag did not start: another mouse moved over the page after the press.").withHint(
    "Keep the mouse off the browser's window, and drag again.",
  );
}

const DROP_MS = 200;

export async function confirmDrop({ action, droppedOn, goal }: DragWatch, target: Target, isHtml5: boolean): Promise<void> {
  const source = goal?.source;
  const hasMoved = (): boolean => !!source && isLive(source.item) && previousElementOf(source.item) !== source.previous;
  const isInList = (list: Element | undefined): boolean => !!source && isLive(source.item) && parentOf(source.item) === list;
  const isInWrongList = (): boolean =>
    !!goal &&
    goal.list !== source?.list &&
    isInList(source?.list) &&
    sizeOf(goal.list) === goal.listSize &&
    (hasMoved() || (goal.isSortable && !isHtml5));
  // In HTML5 drag and drop, a target that does not want the drop gets none. Some lists reorder during the drag all the same.
  const wasTaken = (): boolean =>
    !isHtml5 ||
    droppedOn.includes(target.node) ||
    droppedOn.includes(target.element) ||
    (isInList(goal?.list) && (hasMoved() || goal?.list !== source?.list));
  if (await action.until(DROP_MS, () => wasTaken() && !isInWrongList())) return;
  const surface = target.element;
  const point = centreOf(shownBoxes(surface)[0] ?? { x: 0, y: 0, w: 0, h: 0 });
  const problem = isInWrongList() ? "was not reached: the item is still in its own list" : "did not accept the drop";
  throw new Obstacle("CLICK_MISSED", `${subjectOf(surface)} ${problem}.`, () =>
    coverDiagnostics(surface, point, elementAt(point)),
  ).withHint("Drop on the element that takes drops. Take a snapshot first: the page saw the drag.");
}
