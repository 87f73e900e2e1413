// Whether a release completes a click on the element that was pressed. The press moves the focus, so much can change between the two.
import type { MatchLevel, Point } from "../../rpc/shapes.js";
import { listeningOf } from "../aria/clickable.js";
import { roleOf } from "../aria/roles.js";
import { isDisabled } from "../aria/states.js";
import { elementAt, holds, isVisible, rectOf } from "../dom/layout.js";
import { attr, closest, focusedElement, is, isLive, parentOf, textContentOf } from "../dom/nodes.js";
import { sketch } from "../dom/selector.js";
import { lookUp, wasRecycled } from "../refs/table.js";
import { reaches } from "./reach.js";

/** The target of a gesture. */
export interface Mark {
  element: Element;
  surface: Element;
  ref: number;
  byRef: boolean;
  points: Point[];
  minMatch?: MatchLevel;
}

const STATES = ["aria-expanded", "aria-selected", "aria-checked", "aria-pressed"];

const stateOf = (element: Element): string => STATES.map((name) => attr(element, name)).join();
const choiceIn = (field: HTMLInputElement): string =>
  `${field.value} ${textContentOf(parentOf(parentOf(field) ?? field) ?? field)}`;

/** How things stood before the page saw the press. */
export interface AtPress {
  state: string;
  /** For a suggestion: the field that it would fill. */
  field?: { input: HTMLInputElement; choice: string };
}

export function notePress(element: Element): AtPress {
  const input = roleOf(element) === "option" ? focusedElement() : undefined;
  return { state: stateOf(element), field: input && is(input, "input") ? { input, choice: choiceIn(input) } : undefined };
}

export const isOn = ({ element, surface }: Mark, found: Element | undefined): boolean =>
  reaches(found, surface) || reaches(found, element);

/** Menus open, and tabs and suggestions are picked, on the press alone. */
function pressDidTheWork({ element, ref }: Mark, { state }: AtPress): boolean {
  const saysNoState = attr(element, "aria-haspopup") !== null && attr(element, "aria-expanded") === null;
  if (listeningOf(element) === "press" || is(element, "select") || saysNoState) return true;
  const now = isLive(element) ? element : (lookUp(ref).element ?? element);
  return stateOf(now) !== state;
}

/** What went wrong; or else whether the element is of a kind that does nothing until its click event comes. */
export function judgeRelease(
  target: Mark,
  atPress: AtPress,
  found: Element | undefined,
  point: Point,
): string | { needsClick: boolean } {
  const { element, surface, ref } = target;
  const between = (what: string): string => `${what} between press and release`;
  if (listeningOf(element) !== "press" && wasRecycled(ref, element)) return between("its row came to show another record");
  if (pressDidTheWork(target, atPress)) return { needsClick: false };
  const needsClick = listeningOf(element) === "click" || /^(button|link)$/.test(roleOf(element));
  // With pointer capture the event goes to the capturing element, wherever the pointer is.
  if (isOn(target, found) || isOn(target, elementAt(point)))
    return isDisabled(element) ? between("it became disabled") : { needsClick };
  if (!isLive(element) && lookUp(ref).element) return between("the page redrew it");
  if (!isLive(element) || !isVisible(surface)) {
    const { field } = atPress;
    const closedByBlur = field && field.input !== focusedElement() && choiceIn(field.input) === field.choice;
    return needsClick || closedByBlur ? between("it went") : { needsClick };
  }
  if (closest(found, (each) => /^(menu|listbox)$/.test(roleOf(each)))) return { needsClick: false };
  return between(holds(rectOf(surface), point) ? `${found ? sketch(found) : "something"} covered it` : "it moved");
}
