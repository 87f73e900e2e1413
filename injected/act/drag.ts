import { elementAt, surfaceOf } from "../dom/layout.js";
import { contains } from "../dom/nodes.js";
import { Obstacle } from "../obstacle.js";
import { resolve } from "../refs/target.js";
import type { PageApi } from "../wire.js";
import { mostlyShown, unreachable } from "./aim.js";
import { heldElement, hold } from "./held.js";
import { centreOf, coverDiagnostics, pointsOn, reaches, shownBoxes } from "./reach.js";
import { requireVisible, titleOf } from "./readiness.js";
import { scrollIntoView } from "./scrolling.js";

let start: Event | undefined;
let dropped = false;
let watching = new AbortController();

export function watchDrag(): void {
  watching.abort();
  watching = new AbortController();
  start = undefined;
  dropped = false;
  const see = (event: Event): void => {
    if (event.type === "drop") dropped = contains(heldElement(), event.composedPath()[0] as Element);
    else start = event;
  };
  for (const type of ["dragstart", "drop"]) addEventListener(type, see, { capture: true, once: true, signal: watching.signal });
}

export function dragState(): { started: boolean } {
  const started = !!start && !start.defaultPrevented;
  start = undefined;
  return { started };
}

/** The target was hit-tested before the drag. Now the dragged thing or a shield may cover all of it, which is no fault. */
export const aimDrop: PageApi["aimDrop"] = (target) => {
  const surface = surfaceOf(resolve(target).element);
  requireVisible(surface);
  hold(surface);
  const scrolled = !mostlyShown(surface) || shownBoxes(surface).length === 0;
  if (scrolled) scrollIntoView(surface, "center");
  const box = shownBoxes(surface)[0];
  if (!box) throw unreachable(surface);
  const [clear] = pointsOn(surface, (found) => reaches(found, surface), 1);
  return { point: clear ?? centreOf(box), scrolled };
};

/** In HTML5 drag and drop, a target that does not want the drop gets none. */
export function confirmDrop(): void {
  if (dropped) return;
  const surface = heldElement();
  const point = centreOf(shownBoxes(surface)[0] ?? { x: 0, y: 0, w: 0, h: 0 });
  throw new Obstacle("CLICK_MISSED", `${titleOf(surface)} did not accept the drop.`, () =>
    coverDiagnostics(surface, point, elementAt(point)),
  )
    .advise("Drop on the element that takes drops. Take a snapshot first: the page saw the drag.")
    .mayPass();
}
