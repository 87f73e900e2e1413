// What shows that a drag did what it was for.
import type { Point, Rect } from "../../rpc/shapes.js";
import { elementAt, holds, rectOf } from "../dom/layout.js";
import { attr, contains, isLive } from "../dom/nodes.js";
import { Obstacle } from "../obstacle.js";
import type { Conclusion } from "../wire.js";
import type { DragWatch } from "./drag.js";
import { proven, type Reading, readBack, unproven } from "./proof.js";
import { centreOf, coverDiagnostics, shownBoxes } from "./reach.js";
import { subjectOf } from "./readiness.js";
import type { Target } from "./target.js";

/** How long a page that is no list gets to show the drop. */
const DROP_MS = 200;
/** A thing may snap to a grid, and so end up near the point that it was dragged to. */
const SNAP_PX = 12;

function missed(surface: Element, problem: string): Obstacle {
  const point = centreOf(shownBoxes(surface)[0] ?? { x: 0, y: 0, w: 0, h: 0 });
  return new Obstacle("CLICK_MISSED", `${subjectOf(surface)} ${problem}.`, () =>
    coverDiagnostics(surface, point, elementAt(point)),
  ).withHint("Drop on the element that takes drops. Take a snapshot first: the page saw the drag.");
}

/** A thing that was not taken may still be gliding back to where it was. */
const isAtRest = (element: Element): boolean => isLive(element) && element.getAnimations().length === 0;

export async function confirmDrop(drag: DragWatch, target: Target, isHtml5: boolean, waitMs: number): Promise<Conclusion> {
  const { action, droppedOn, sorting, position, pressed } = drag;
  const isBeside = position === "before" || position === "after";
  function read(): Reading<object> {
    const surface = target.element;
    const outcome = sorting?.outcome;
    if (outcome === "placed") return proven({});
    if (outcome === "misplaced")
      return missed(
        surface,
        `was not reached: the item ${sorting?.isInOneList ? "landed elsewhere in the list" : "moved to another place"}`,
      );
    // In HTML5 drag and drop, a target that does not want the drop gets none.
    const wasAccepted = [target.node, surface, sorting?.other].some((each) => each && droppedOn.includes(each));
    if (outcome === "unmoved" && (isBeside || (sorting?.hasMadeRoom && !wasAccepted)))
      return missed(surface, "was not reached: the item is where it was");
    if (isHtml5 && !wasAccepted && outcome !== "unknown") return missed(surface, "did not accept the drop");
    if (isBeside) return unproven({});
    const hasArrived = ({ element, rect }: { element: Element; rect: Rect }): boolean =>
      isAtRest(element) &&
      !contains(element, surface) &&
      !holds(target.rect, centreOf(rect)) &&
      (contains(surface, element) || holds(rectOf(surface), centreOf(rectOf(element))));
    return (wasAccepted && outcome !== "unknown") || (!sorting && pressed.slice(0, 1).some(hasArrived))
      ? proven({})
      : unproven({});
  }
  await action.frames(1);
  const state = (): string | undefined => (sorting?.outcome === "unknown" ? undefined : sorting?.outcome);
  return readBack(action, sorting && (isBeside || !isHtml5) ? waitMs : DROP_MS, read, { state, before: "unmoved" });
}

export async function confirmMove({ action, pressed, droppedOn, valueAtPress }: DragWatch, by: Point): Promise<Conclusion> {
  const [first] = pressed;
  await action.frames(1);
  return readBack(action, first ? DROP_MS : 0, () => {
    if (droppedOn.length > 0) return proven({});
    if (!first || !isAtRest(first.element)) return unproven({});
    const [was, now] = [first.rect, rectOf(first.element)];
    const moved = { x: now.x - was.x, y: now.y - was.y };
    const hasFollowed = Math.hypot(moved.x, moved.y) >= 1 && Math.hypot(moved.x - by.x, moved.y - by.y) <= SNAP_PX;
    return hasFollowed || attr(first.element, "aria-valuenow") !== valueAtPress ? proven({}) : unproven({});
  });
}
