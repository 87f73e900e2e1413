// Which points really reach an element, and what is in the way where none does.
import type { Hint } from "../../rpc/hint.js";
import type { Point, Rect } from "../../rpc/shapes.js";
import { clickSign, listeningOf } from "../aria/clickable.js";
import { nameOf } from "../aria/names.js";
import { isEditingHost, isWidget, roleOf } from "../aria/roles.js";
import { isBodyOf, isDistinctive, isPropagator } from "../dedup.js";
import { frameOf } from "../dom/field-box.js";
import {
  area,
  boxesOf,
  clipOf,
  editorAround,
  elementAt,
  intersect,
  isFrame,
  isVisible,
  rectOf,
  rounded,
  strokeBoxes,
  styleOf,
  textRects,
  viewportRect,
} from "../dom/layout.js";
import {
  attr,
  childrenOf,
  closest,
  contains,
  is,
  isElement,
  isText,
  parentOf,
  renderedChildren,
  tagOf,
  within,
} from "../dom/nodes.js";
import { blockingDialog, everywhere, isInert, labelsOf } from "../dom/query.js";
import { selectorOf, shortSelector } from "../dom/selector.js";
import { visibleText } from "../dom/walk.js";
import { actionableItems, outline } from "../read/outline.js";
import { suggest } from "../refs/describe.js";

/** An editor's paragraph, or the part that bears all of a control's own words: its label, or its chosen value. */
function isPartOf(inner: Element, target: Element): boolean {
  if (isEditingHost(target)) return (inner as HTMLElement).isContentEditable;
  if (!listeningOf(inner) && nameOf(inner) !== "" && nameOf(inner) === nameOf(target)) return true;
  const words = isWidget(target) && visibleText(target, (each) => /^(group|listbox|menu)$/.test(roleOf(each)));
  return !!words && visibleText(inner) === words;
}

/** A dropdown's input lies under its chosen value. The whole frame opens it, but for the buttons in there. */
function isInFrameOf(found: Element, field: Element): boolean {
  const frame = is(field, "input") && (roleOf(field) === "combobox" || field.readOnly) ? frameOf(field) : undefined;
  if (!frame || !contains(frame, found) || area(rectOf(found)) > area(rectOf(frame))) return false;
  const isButton = (each: Element): boolean => isWidget(each) || (clickSign(each) !== undefined && visibleText(each) === "");
  return contains(closest(found, (each) => contains(each, field) || isButton(each)) ?? found, field);
}

/** A control inside the target that would take the click for itself. */
function takesOwnClicks(inner: Element, target: Element): boolean {
  if (is(target, "label") && target.control === inner) return false;
  const interactive = isWidget(inner) || isFrame(inner) || clickSign(inner) !== undefined;
  if (!interactive) return false;
  if (!isWidget(inner) && !isFrame(inner) && isPartOf(inner, target)) return false;
  if (isBodyOf(inner, target) || (roleOf(target) === "combobox" && /^(textbox|searchbox)$/.test(roleOf(inner)))) return false;
  const fillsTarget = area(rectOf(inner)) >= 0.9 * area(rectOf(target));
  if (!isPropagator(target)) return !fillsTarget || isWidget(target) || is(target, "label");
  return isDistinctive(inner) || (!fillsTarget && (isWidget(inner) || attr(inner, "onclick") !== null));
}

/** Whether a press on `found` is a press on `target`. */
export function reaches(found: Element | undefined, target: Element): boolean {
  if (!found) return false;
  if (found === target) return true;
  const editor = editorAround(target);
  if (editor) return contains(editor, found);
  const labels: Element[] = /^(input|select|textarea|button)$/.test(tagOf(target)) ? labelsOf(target) : [];
  const receiver = closest(found, (each) => each === target || labels.includes(each));
  if (receiver) return closest(found, (each) => each === receiver || takesOwnClicks(each, receiver)) === receiver;
  if (is(target, "label")) return found === target.control;
  if (isInFrameOf(found, target)) return true;
  // The icon inside a button often lets the pointer through to the button.
  return styleOf(target).pointerEvents === "none" && !isWidget(target) && found === closest(target, isPropagator);
}

const MAX_PARTS = 8;
const SPREAD = [0.5, 0.25, 0.75, 0.08, 0.92];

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

/** A star of a rating whose first half is drawn apart, and gives half a point less. */
export function isInHalves(element: Element): boolean {
  const isHalf = (child: Element): boolean =>
    styleOf(child).position === "absolute" && Math.abs(rectOf(child).w * 2 - rectOf(element).w) < 2;
  return attr(element, "role") === "radio" && [...childrenOf(element)].some(isHalf);
}

/** Up to `wanted` points that `accepts` what is at them, the centres first. */
export function pointsOn(surface: Element, accepts: (found: Element | undefined) => boolean, wanted: number): Point[] {
  const first = shownBoxes(surface, viewportRect())[0];
  if (!first) return [];
  const best = isInHalves(surface) ? spot(first, styleOf(surface).direction === "rtl" ? 0.25 : 0.75, 0.5) : centreOf(first);
  if (wanted === 1 && accepts(elementAt(best))) return [best];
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
  const lines = surface instanceof SVGElement ? [surface, ...within(surface, "path, line, polyline").slice(0, 4)] : [];
  // A label that is nearly all link still has a word, a drawn box or a margin of its own.
  const parts = (is(surface, "label") ? renderedChildren(surface).slice(0, MAX_PARTS) : []).flatMap((child) =>
    isText(child) ? textRects(child) : isElement(child) ? boxesOf(child) : [],
  );
  const edges = boxes.flatMap((box) => [spot(box, 4 / box.w, 0.5), spot(box, 1 - 4 / box.w, 0.5)]);
  const more = [
    ...[...lines.flatMap(strokeBoxes), ...parts].filter((box) => area(box) > 0).map(centreOf),
    ...(is(surface, "label") ? edges : []),
  ];
  return [...points, ...more.filter((point) => accepts(elementAt(point)))].slice(0, wanted);
}

const MAX_OFFERED = 6;

const isFloating = (element: Element): boolean => /fixed|sticky|absolute/.test(styleOf(element).position);
const isPopupList = (element: Element): boolean => /^(listbox|menu|tree)$/.test(roleOf(element));

/** Whether the page means to keep a person from the element, as against something that merely lies over it. */
export function isBehindModal(element: Element, found: Element | undefined): boolean {
  const modals = everywhere("dialog:modal, [aria-modal=true]").filter(isVisible);
  const layer = closest(found, (each) => contains(each, element) || isFloating(each));
  const coversPage =
    !!layer && !contains(layer, element) && area(intersect(rectOf(layer), viewportRect())) > area(viewportRect()) / 2;
  return isInert(element) || coversPage || (modals.length > 0 && !modals.some((modal) => contains(modal, element)));
}

/** The buttons of the dialog or overlay that covers the target. Anything else that is in the way has none to offer. */
function buttonsOver(blocker: Element, target: Element): Element[] {
  const outsideTarget = (element: Element | undefined): element is Element => !!element && !contains(element, target);
  const floating = closest(
    blocker,
    (each) =>
      !outsideTarget(each) ||
      styleOf(each).position === "fixed" ||
      roleOf(each).endsWith("dialog") ||
      (isFloating(each) && area(rectOf(each)) > area(viewportRect()) / 2),
  );
  if (!outsideTarget(floating) && !blockingDialog()) return [];
  const buttonsIn = (root: Element): Element[] =>
    actionableItems(outline(root))
      .filter(
        ({ role, element }) =>
          /^(button|link|clickable)$/.test(role) && element !== target && (element !== blocker || isWidget(element)),
      )
      .map((item) => item.element);
  // A backdrop is often the sibling of its dialog, not its parent.
  const isBackdrop = !!floating && area(intersect(rectOf(floating), viewportRect())) > area(viewportRect()) / 2;
  const dialogs = everywhere("dialog[open], [role=dialog], [role=alertdialog], [aria-modal=true]").filter(isVisible);
  const beside = isBackdrop ? [...dialogs.reverse(), ...[...(parentOf(floating)?.children ?? [])].filter(isFloating)] : [];
  const buttons =
    [blockingDialog(), floating, ...beside]
      .filter(outsideTarget)
      .map(buttonsIn)
      .find((found) => found.length > 0) ?? [];
  return buttons.sort((a, b) => Number(roleOf(a) === "link") - Number(roleOf(b) === "link")).slice(0, MAX_OFFERED);
}

/** An open list or menu, or the invisible sheet that one lays over the page. */
function isUnderPopupList(blocker: Element, target: Element): boolean {
  if (closest(blocker, (each) => isPopupList(each) && !contains(each, target))) return true;
  const layer = closest(blocker, (each) => contains(parentOf(each) ?? each, target)) ?? blocker;
  const lists = within(layer, "[role=listbox], [role=menu]").filter(isVisible);
  return (
    isFloating(closest(blocker, isFloating) ?? blocker) &&
    lists.some((list) => !closest(list, (each) => roleOf(each).endsWith("dialog")))
  );
}

export function coverDiagnostics(target: Element, point: Point, found: Element | undefined): Record<string, unknown> {
  const isCover = found && !contains(found, target) && !isUnderPopupList(found, target);
  return {
    targetSelector: selectorOf(target) ?? shortSelector(target),
    targetRect: rounded(rectOf(target)),
    clickedPoint: point,
    actualElementAtPoint: found ? shortSelector(found) : "nothing",
    dismiss: isCover ? buttonsOver(found, target).map(suggest) : [],
  };
}

export function coverHint(target: Element, found: Element | undefined): Hint | undefined {
  if (!found || contains(found, target)) return undefined;
  if (isUnderPopupList(found, target))
    return ["A list or menu is open over it. Close that with Escape (", { method: "input.press" }, "), then try again."];
  if (buttonsOver(found, target).length === 0) return undefined;
  return "dismiss lists the buttons of what covers it. Not all of them merely close it, so choose by their names; then try again.";
}
