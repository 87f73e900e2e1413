import type { DropPosition, Point } from "../../rpc/shapes.js";
import { rectOf, surfaceOf } from "../dom/layout.js";
import { attr, closest, contains, isLive, parentOf, textContentOf } from "../dom/nodes.js";
import { endPass } from "../dom/pass.js";
import { Obstacle } from "../obstacle.js";
import { lookUp, refOf } from "../refs/table.js";
import { resolve } from "../refs/target.js";
import type { PageTarget } from "../wire.js";
import { type PageAction, StepState } from "./action.js";
import { mostlyShown, unreachable } from "./aim.js";
import { centreOf, pointsOn, reaches, shownBoxes } from "./reach.js";
import { requireVisible } from "./readiness.js";
import { scrollIntoView } from "./scrolling.js";
import { type Item, itemsAround, Sorting } from "./sorting.js";
import { Target } from "./target.js";

const SLIDE_MS = 500;

/** The words of the item that the element is, or is the handle of. */
const textAround = (element: Element): string =>
  textContentOf(closest(element, (each) => /[\p{L}\p{N}]/u.test(textContentOf(each))) ?? element);

/** Follows a drag in one document: its HTML5 events, and where the dragged item and its goal stand. */
export class DragWatch extends StepState {
  readonly kind = "drag";
  /** The element that got the drop and its ancestors, as they were then. */
  readonly droppedOn: Element[] = [];
  /** What was pressed, and its ancestors, before the page saw the press. */
  pressed: Item[] = [];
  /** What a slider or a divider that was pressed said then. */
  valueAtPress: string | null = null;
  pressedAt: Point | undefined;
  sorting: Sorting | undefined;
  position: DropPosition | undefined;
  isDraggable = false;
  readonly goalText: string | undefined;
  #pointer: Point = { x: 0, y: 0 };
  #hasStarted = false;
  #movedUnpressed = false;

  constructor(action: PageAction, source?: PageTarget, goal?: Target) {
    super(action);
    this.goalText = goal && textAround(goal.node);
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
      endPass();
      const inner = event.composedPath()[0] as Element;
      const named = source?.ref === undefined ? undefined : lookUp(source.ref, source.client).element;
      const element = named && contains(named, inner) ? named : inner;
      this.pressed = itemsAround(element);
      this.valueAtPress = attr(element, "aria-valuenow");
      this.isDraggable = !!closest(inner, (each) => (each as HTMLElement).draggable);
      endPass();
    };
    const moved = (event: MouseEvent): void => {
      this.#pointer = { x: event.clientX, y: event.clientY };
      if (event.isTrusted && this.pressedAt && event.buttons === 0) this.#movedUnpressed = true;
    };
    const started = (): void => {
      this.#hasStarted = true;
    };
    addEventListener("pointerdown", pressed, options);
    addEventListener("pointermove", moved, { ...options, once: false });
    addEventListener(
      "dragover",
      ({ clientX: x, clientY: y }) => {
        this.#pointer = { x, y };
      },
      { ...options, once: false },
    );
    addEventListener("dragstart", started, options);
    addEventListener("drop", dropped, options);
  }

  /** A move with no button down came after the press, and the browser has started no HTML5 drag. */
  get pressWasUndone(): boolean {
    return this.#movedUnpressed && !this.#hasStarted;
  }

  async shift(): Promise<Point> {
    await this.action.frames(2);
    if (this.sorting?.isInOneList && this.sorting.isSliding) {
      await this.action.until(SLIDE_MS, () => !this.sorting?.isSliding);
      await this.action.frames(2);
    }
    return this.sorting?.nextMove(this.#pointer) ?? { x: 0, y: 0 };
  }
}

/** A drop beside something that is no item of the dragged one's kind goes this far from its middle, as a share of its height. */
const BESIDE = 0.35;

/** The target was hit-tested before the drag. Now the dragged thing or a shield may cover all of it, which is no fault. */
export function aimDrop(
  drag: DragWatch,
  goal: Target | PageTarget,
  position: DropPosition | undefined,
  isHtml5: boolean,
): { target: Target; point: Point; scrolled: boolean } {
  const { action, pressed, pressedAt } = drag;
  const written = goal instanceof Target ? goal.written : goal;
  // A target that was checked before the press stands, though the drag itself adds a ghost or a gap to its surroundings.
  const stands = goal instanceof Target && isLive(goal.node) && drag.goalText === textAround(goal.node);
  const surface = surfaceOf(
    stands ? goal.node : resolve(goal instanceof Target ? { ref: goal.ref, client: written.client } : goal, action).element,
  );
  requireVisible(surface);
  const scrolled = !mostlyShown(surface) || shownBoxes(surface).length === 0;
  if (scrolled) scrollIntoView(surface, "center");
  const box = shownBoxes(surface)[0];
  if (!box) throw unreachable(surface);
  const target = new Target(action, surface, refOf(surface), written);
  const maySort = position !== "inside" && !(surface instanceof SVGElement);
  const sorting = maySort ? Sorting.between(pressed, surface, position) : undefined;
  Object.assign(drag, { sorting, position });
  if (sorting && pressedAt && (position || sorting.isInOneList) && rectOf(sorting.other).h < innerHeight / 2)
    return { target, point: sorting.dropPoint(pressedAt, isHtml5), scrolled };
  const point = pointsOn(surface, (found) => reaches(found, surface), 1)[0] ?? centreOf(box);
  if (position && position !== "inside")
    point.y = centreOf(box).y + Math.round(box.h * (position === "after" ? BESIDE : -BESIDE));
  return { target, point, scrolled };
}

/** In a browser with windows, the machine's own mouse can come between the press and the move that would start an HTML5 drag. */
export function requirePressHeld({ isDraggable, pressWasUndone }: DragWatch): void {
  if (!pressWasUndone || !isDraggable) return;
  throw new Obstacle("CLICK_MISSED", "The drag did not start: another mouse moved over the page after the press.").withHint(
    "Keep the mouse off the browser's window, and drag again.",
  );
}
