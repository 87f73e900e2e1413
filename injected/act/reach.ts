// Which points really reach an element, and what is in the way where none does.
import type { Point, Rect } from "../../rpc/shapes.js";
import { clickSign, listeningOf } from "../aria/clickable.js";
import { nameOf } from "../aria/names.js";
import { isWidget, roleOf } from "../aria/roles.js";
import { isDistinctive, isPropagator } from "../dedup.js";
import {
  area,
  boxesOf,
  clipOf,
  elementAt,
  intersect,
  isFrame,
  isVisible,
  rectOf,
  rounded,
  styleOf,
  viewportRect,
} from "../dom/layout.js";
import { attr, closest, contains, is, parentOf, tagOf } from "../dom/nodes.js";
import { blockingDialog, everywhere, labelsOf } from "../dom/query.js";
import { selectorOf, shortSelector } from "../dom/selector.js";
import { actionableItems, outline } from "../read/outline.js";
import { suggest } from "../refs/describe.js";

/** A control inside the target that would take the click for itself. */
function takesOwnClicks(inner: Element, target: Element): boolean {
  if (is(target, "label") && target.control === inner) return false;
  const interactive = isWidget(inner) || isFrame(inner) || clickSign(inner) !== undefined;
  if (!interactive) return false;
  // A part with only a cursor of its own, that bears the control's whole name, is the control's face.
  if (!isWidget(inner) && !listeningOf(inner) && nameOf(inner) !== "" && nameOf(inner) === nameOf(target)) return false;
  const fillsTarget = area(rectOf(inner)) >= 0.9 * area(rectOf(target));
  if (!isPropagator(target)) return !fillsTarget || isWidget(target) || is(target, "label");
  return isDistinctive(inner) || (!fillsTarget && (isWidget(inner) || attr(inner, "onclick") !== null));
}

/** Whether a press on `found` is a press on `target`. */
export function reaches(found: Element | undefined, target: Element): boolean {
  if (!found) return false;
  if (found === target) return true;
  const labels: Element[] = /^(input|select|textarea|button)$/.test(tagOf(target)) ? labelsOf(target) : [];
  const receiver = closest(found, (each) => each === target || labels.includes(each));
  if (receiver) return closest(found, (each) => each === receiver || takesOwnClicks(each, receiver)) === receiver;
  if (is(target, "label")) return found === target.control;
  // The icon inside a button often lets the pointer through to the button.
  return styleOf(target).pointerEvents === "none" && !isWidget(target) && found === closest(target, isPropagator);
}

const SPREAD = [0.5, 0.25, 0.75, 0.08, 0.92, 0.01];

function spot(box: Rect, across: number, down: number): Point {
  const along = (start: number, size: number, share: number): number =>
    size < 3
      ? start + size / 2
      : Math.min(Math.max(Math.round(start + size * share), Math.ceil(start)), Math.floor(start + size) - 1);
  return { x: along(box.x, box.w, across), y: along(box.y, box.h, down) };
}

export const centreOf = (box: Rect): Point => spot(box, 0.5, 0.5);

/** The element's boxes as far as they are on screen. */
export function shownBoxes(element: Element, clip: Rect = clipOf(element)): Rect[] {
  return boxesOf(element)
    .map((box) => intersect(box, clip))
    .filter((box) => area(box) > 0)
    .slice(0, 8);
}

/** Up to `wanted` points that `accepts` what is at them, the centres first. */
export function pointsOn(surface: Element, accepts: (found: Element | undefined) => boolean, wanted: number): Point[] {
  const first = shownBoxes(surface, viewportRect())[0];
  if (!first) return [];
  if (wanted === 1 && accepts(elementAt(centreOf(first)))) return [centreOf(first)];
  const points: Point[] = [];
  const boxes = shownBoxes(surface);
  for (const down of SPREAD) {
    for (const across of SPREAD) {
      for (const box of boxes) {
        const point = spot(box, across, down);
        if (accepts(elementAt(point)) && points.push(point) === wanted) return points;
      }
    }
  }
  return points;
}

const DISMISSING =
  /close|dismiss|cancel|accept|agree|reject|decline|got it|no,? thanks|not now|later|skip|continue|^ok|^[×✕✖x]$/i;

/** The buttons of whatever covers the target: its dialog's, or those of the layer that it belongs to. */
function dismissersOf(blocker: Element, target: Element): Element[] {
  const outsideTarget = (element: Element): boolean => !contains(element, target);
  let layer = blocker;
  for (let above = parentOf(blocker); above && outsideTarget(above); above = parentOf(above)) layer = above;
  const floating = closest(blocker, (each) => each === layer || /fixed|sticky/.test(styleOf(each).position)) ?? layer;
  const buttonsIn = (root: Element): Element[] =>
    actionableItems(outline(root))
      .filter((item) => /^(button|link|clickable)$/.test(item.role) && item.element !== target)
      .map((item) => item.element);
  // A backdrop is often the sibling of its dialog, not its parent.
  const dialogs = everywhere("dialog[open], [role=dialog], [role=alertdialog], [aria-modal=true]").filter(isVisible);
  const beside = [...(parentOf(floating)?.children ?? [])].filter((each) => /fixed|absolute/.test(styleOf(each).position));
  const layers = [blockingDialog(), floating, layer, ...dialogs, ...beside].filter(
    (each) => each && outsideTarget(each),
  ) as Element[];
  const own = (root: Element): Element[] => buttonsIn(root).filter((button) => button !== blocker || isWidget(button));
  const buttons = layers.map(own).find((found) => found.length > 0) ?? [];
  const rank = (button: Element): number => (DISMISSING.test(nameOf(button)) ? 0 : 2) + (roleOf(button) === "link" ? 1 : 0);
  return buttons.sort((a, b) => rank(a) - rank(b)).slice(0, 6);
}

export function coverDiagnostics(target: Element, point: Point, found: Element | undefined): Record<string, unknown> {
  return {
    targetSelector: selectorOf(target) ?? shortSelector(target),
    targetRect: rounded(rectOf(target)),
    clickedPoint: point,
    actualElementAtPoint: found ? shortSelector(found) : "nothing",
    dismiss: found && !contains(found, target) ? dismissersOf(found, target).map(suggest) : [],
  };
}
