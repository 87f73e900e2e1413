import type { Point } from "../../rpc/shapes.js";
import { isInteractive } from "../aria/clickable.js";
import { isWidget, roleOf, TEXT_ROLES } from "../aria/roles.js";
import { frameIdOf, frameMatrix, mapped, ownerOfFrame } from "../dom/frames.js";
import {
  area,
  boxesOf,
  clipOf,
  clips,
  elementAt,
  holds,
  intersect,
  isVisible,
  metric,
  rectOf,
  styleOf,
  surfaceOf,
  viewportRect,
} from "../dom/layout.js";
import { attr, childrenOf, closest, contains, focusedElement, isLive, parentOf, textContentOf } from "../dom/nodes.js";
import { isInert } from "../dom/query.js";
import { shortSelector } from "../dom/selector.js";
import { pickerControl, takesFromPicker } from "../forms/pickable.js";
import { Obstacle } from "../obstacle.js";
import { describe } from "../refs/describe.js";
import { resolve } from "../refs/target.js";
import type { Aim, AimOptions, Alignment, PageApi, PageTarget } from "../wire.js";
import type { PageAction } from "./action.js";
import { Guard } from "./guard.js";
import { centreOf, coverDiagnostics, coverHint, isBehindModal, pointsOn, reaches, shownBoxes } from "./reach.js";
import {
  controlFor,
  isStepped,
  notReady,
  requireEnabled,
  requireVisible,
  requireWritable,
  subjectOf,
  whenStill,
} from "./readiness.js";
import { rememberScroll, scrollAround, scrollIntoView } from "./scrolling.js";
import { Target } from "./target.js";

/** Where to scroll an element to, and then on by what share of its scroller's height. */
type Placement = [alignment: Alignment, offset?: number];

/** A sticky header or footer covers an edge of the viewport, so one of these alignments leaves the element clear of it. */
const AT_EDGES: Placement[] = [["center"], ["end"], ["start"]];
/** Bars at both edges may leave a gap that is off the centre. */
const OFF_CENTRE = [-0.17, 0.17, -0.33, 0.33].map((offset): Placement => ["center", offset]);
const POINTS_OFFERED = 12;

/** Whether what covers a field is its own wrapper's placeholder or styling, which blocks the pointer but not the keys. */
function isDecoration(found: Element, field: Element): boolean {
  const wrapper = parentOf(parentOf(field) ?? field) ?? field;
  const snug = (element: Element): boolean => rectOf(element).h <= rectOf(field).h * 3 + 20;
  return (
    [parentOf(field) ?? field, wrapper].some(
      (each) => each !== document.body && each !== document.documentElement && snug(each) && contains(each, found),
    ) && snug(found)
  );
}

function obscured(surface: Element, point: Point): Obstacle {
  const found = elementAt(point);
  const cover = found && !contains(found, surface) ? `is covered by ${shortSelector(found)}` : undefined;
  const ignoresPointer = styleOf(surface).pointerEvents === "none" && !cover ? "has pointer-events: none" : undefined;
  const cause = isInert(surface)
    ? `is inert${cover ? `, and ${cover}` : ""}`
    : (ignoresPointer ?? `is covered by ${found ? shortSelector(found) : "something"}`);
  const unblock =
    isInert(surface) || ignoresPointer
      ? "The page has switched it off. Finish or close what the page is showing instead."
      : undefined;
  return new Obstacle("ELEMENT_OBSCURED", `${subjectOf(surface)} ${cause}.`, () => coverDiagnostics(surface, point, found))
    .withHint(() => coverHint(surface, found) ?? unblock)
    .transient();
}

export function unreachable(surface: Element): Obstacle {
  const box = shownBoxes(surface)[0];
  if (box) return obscured(surface, centreOf(box));
  const collapsed = closest(surface, (each) => clips(each) && metric(each, "clientHeight") * metric(each, "clientWidth") === 0);
  if (collapsed) return notReady("ELEMENT_HIDDEN", surface, "is hidden", "it is in a collapsed section").transient();
  return notReady("OUTSIDE_VIEWPORT", surface, "cannot be reached", "no scrolling brings it on screen")
    .withHint("Open the menu, drawer or slide that it belongs to.")
    .transient();
}

export function mostlyShown(surface: Element): boolean {
  const box = rectOf(surface);
  return area(intersect(box, viewportRect())) >= Math.min(area(box), area(viewportRect())) / 2;
}

function findPoints(element: Element, surface: Element, options: AimOptions): { points: Point[]; scrolled: boolean } {
  const needsPointer = /^(pointer|check|open)$/.test(options.purpose);
  const accepts = (found: Element | undefined): boolean =>
    reaches(found, surface) ||
    reaches(found, element) ||
    (!needsPointer && !!found && (contains(surface, found) || (options.purpose !== "look" && isDecoration(found, surface))));
  const wanted = options.inFrame ? POINTS_OFFERED : 1;
  if (options.align) scrollIntoView(surface, options.align);
  const inPlace = pointsOn(surface, accepts, wanted);
  if (inPlace.length > 0 && (options.align || mostlyShown(surface))) return { points: inPlace, scrolled: !!options.align };
  const wasShown = area(intersect(rectOf(surface), clipOf(surface))) > 0;
  const scrollBack = rememberScroll(surface);
  for (const [alignment, offset] of options.inFrame ? AT_EDGES : [...AT_EDGES, ...OFF_CENTRE]) {
    scrollIntoView(surface, alignment);
    if (offset) scrollAround(surface, offset);
    const points = pointsOn(surface, accepts, wanted);
    if (points.length > 0) return { points, scrolled: true };
  }
  if (wasShown) scrollBack();
  else scrollIntoView(surface, "center");
  if (inPlace.length > 0) return { points: inPlace, scrolled: true };
  // A skip link comes on screen only once it has the focus.
  if (options.purpose === "keys" && !options.inFrame && shownBoxes(surface).length === 0)
    return { points: [{ x: 0, y: 0 }], scrolled: true };
  // Keys need the focus, and no clear way for the pointer.
  const [box] = options.purpose === "keys" ? shownBoxes(surface) : [];
  if (box && !isBehindModal(surface, elementAt(centreOf(box)))) return { points: [centreOf(box)], scrolled: true };
  throw unreachable(surface);
}

function requireAt(element: Element, surface: Element, point: Point): Point[] {
  const found = elementAt(point);
  if (reaches(found, surface) || reaches(found, element)) return [point];
  if (boxesOf(surface).some((box) => holds(box, point)) && found && !contains(surface, found)) throw obscured(surface, point);
  const message = `${subjectOf(surface)} is not at that point; ${found ? shortSelector(found) : "nothing"} is.`;
  throw new Obstacle("CLICK_MISSED", message, () => coverDiagnostics(surface, point, found)).withHint(
    "Click inside targetRect, or click the element by its ref.",
  );
}

/**
 * A grid that is scrolled sideways drops the cells that left the view and draws others. It is still the same row if
 * the cells that stayed say what they said. False where the element is in no row.
 */
async function columnsDrawn(action: PageAction, element: Element): Promise<boolean> {
  const row = closest(element, (each) => roleOf(each) === "row");
  if (!row) return false;
  const cells = [...childrenOf(row)].map((cell) => ({ cell, text: textContentOf(cell) }));
  await action.frames(2);
  if (isLive(element) && cells.every(({ cell, text }) => !isLive(cell) || textContentOf(cell) === text)) return true;
  throw notReady("ELEMENT_MOVING", element, "is still moving", "its row was redrawn as it was scrolled into view").transient();
}

/** Finds the target, checks it, brings it into view, and picks points that reach it. */
export async function aim(
  action: PageAction,
  written: PageTarget,
  options: AimOptions,
): Promise<Aim & { target: Target; guard?: Guard }> {
  const { purpose } = options;
  action.noteEffects();
  let resolved = resolve(written, action);
  const waiting = whenStill(action, resolved.element);
  if (waiting) {
    await waiting;
    resolved = resolve(written, action);
  }
  const isPicked = purpose === "fill" && takesFromPicker(resolved.element, options.value);
  const element = isPicked ? pickerControl(resolved.element) : controlFor(resolved.element, purpose);
  const surface = surfaceOf(element);
  requireVisible(surface);
  if (purpose !== "look") requireEnabled(element);
  if (purpose === "fill" && !isPicked) requireWritable(element);
  const pick = (): { points: Point[]; scrolled: boolean } =>
    options.at
      ? { points: requireAt(element, surface, options.at), scrolled: false }
      : findPoints(element, surface, purpose === "fill" && isStepped(element) ? { ...options, purpose: "keys" } : options);
  const { x } = rectOf(surface);
  let { points, scrolled } = pick();
  if (scrolled && rectOf(surface).x !== x && (await columnsDrawn(action, element))) ({ points } = pick());
  const hit = describe(element);
  const target = new Target(action, element, hit.ref, written, points);
  const guard = options.guard && new Guard(action, options.guard, target);
  const runsLater = !!closest(element, (each) => /^\s*javascript:(?!\s*(void\W*0\W*|;)?$)/i.test(attr(each, "href") ?? ""));
  const focused = focusedElement();
  const leavesField =
    !!focused && focused !== element && purpose !== "open" && TEXT_ROLES.has(roleOf(focused)) && roleOf(element) !== "option";
  return { points, hit, match: resolved.match, scrolled, runsLater, leavesField, target, guard };
}

const MAX_ROW_HEIGHT = 400;

export function pointToReveal(action: PageAction, written: PageTarget): Point | undefined {
  const surface = surfaceOf(resolve(written, action).element);
  const isInPage = (each: Element): boolean => boxesOf(each).some(({ x, y, w, h }) => x + w + scrollX > 0 && y + h + scrollY > 0);
  const holder = closest(
    parentOf(surface),
    (each) => isVisible(each) && isInPage(each) && styleOf(each).pointerEvents !== "none",
  );
  if (!holder || holder === document.body || holder === document.documentElement || rectOf(holder).h > MAX_ROW_HEIGHT)
    return undefined;
  // What is in plain sight but covered is not brought out by the pointer.
  if (isVisible(surface) && isInPage(surface) && styleOf(surface).pointerEvents !== "none") return undefined;
  if (!mostlyShown(holder)) scrollIntoView(holder, "center");
  return pointsOn(holder, (found) => !!found && contains(holder, found), 1)[0];
}

/** For input that no guard saw. */
export function refuseUnseen(target: Target, message: string, known: object): never {
  const surface = surfaceOf(target.element);
  const point = centreOf(rectOf(surface));
  throw new Obstacle("CLICK_MISSED", message, () => ({ ...coverDiagnostics(surface, point, elementAt(point)), ...known }));
}

export const describePoint: PageApi["describePoint"] = (point) => {
  const found = elementAt(point);
  const frame = found && frameIdOf(found);
  if (found && frame) return { frame, inner: mapped(frameMatrix(found).inverse(), point) };
  return { hit: found && describe(closest(found, isWidget) ?? closest(found, isInteractive) ?? found) };
};

function requireOwner(frame: string): Element {
  const owner = ownerOfFrame(frame);
  if (!owner) throw new Obstacle("STALE_REF", "The element's frame left the page.", () => ({ candidates: [] }));
  return owner;
}

export function pointsOutOfFrame(frame: string, inner: Point[]): Point[] {
  const matrix = frameMatrix(requireOwner(frame));
  return inner.map((point) => mapped(matrix, point));
}

export function reachFrame(_: PageAction, frame: string, inner: Point[]): Point[] {
  const owner = requireOwner(frame);
  const points = pointsOutOfFrame(frame, inner);
  requireVisible(owner);
  const clear = points.filter((point) => elementAt(point) === owner);
  if (clear.length > 0) return clear;
  const onScreen = points.find((point) => holds(clipOf(owner), point));
  if (onScreen) throw obscured(owner, onScreen);
  throw notReady("OUTSIDE_VIEWPORT", owner, "cannot show the element", "no scrolling brings it on screen").transient();
}

export const pointIntoFrame: PageApi["pointIntoFrame"] = (frame, point) =>
  mapped(frameMatrix(requireOwner(frame)).inverse(), point);
