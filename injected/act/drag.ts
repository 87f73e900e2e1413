import type { Point } from "../../rpc/shapes.js";
import { elementAt, surfaceOf } from "../dom/layout.js";
import { parentOf } from "../dom/nodes.js";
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

/** Follows the events of an HTML5 drag. */
export class DragWatch extends StepState {
  readonly kind = "drag";
  /** The element that got the drop and its ancestors, as they were then. */
  readonly droppedOn: Element[] = [];
  #start: Event | undefined;

  constructor(action: PageAction) {
    super(action);
    const options = { capture: true, once: true, signal: action.signal };
    const started = (event: Event): void => {
      this.#start = event;
    };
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
    addEventListener("dragstart", started, options);
    addEventListener("drop", dropped, options);
  }

  get started(): boolean {
    return !!this.#start && !this.#start.defaultPrevented;
  }
}

/** The target was hit-tested before the drag. Now the dragged thing or a shield may cover all of it, which is no fault. */
export function aimDrop(action: PageAction, written: PageTarget): { target: Target; point: Point; scrolled: boolean } {
  const surface = surfaceOf(resolve(written, action).element);
  requireVisible(surface);
  const scrolled = !mostlyShown(surface) || shownBoxes(surface).length === 0;
  if (scrolled) scrollIntoView(surface, "center");
  const box = shownBoxes(surface)[0];
  if (!box) throw unreachable(surface);
  const [clear] = pointsOn(surface, (found) => reaches(found, surface), 1);
  return { target: new Target(action, surface, refOf(surface), written), point: clear ?? centreOf(box), scrolled };
}

/** In HTML5 drag and drop, a target that does not want the drop gets none. */
export function confirmDrop({ droppedOn }: DragWatch, target: Target): void {
  if (droppedOn.includes(target.node) || droppedOn.includes(target.element)) return;
  const surface = target.element;
  const point = centreOf(shownBoxes(surface)[0] ?? { x: 0, y: 0, w: 0, h: 0 });
  throw new Obstacle("CLICK_MISSED", `${subjectOf(surface)} did not accept the drop.`, () =>
    coverDiagnostics(surface, point, elementAt(point)),
  )
    .withHint("Drop on the element that takes drops. Take a snapshot first: the page saw the drag.")
    .transient();
}
