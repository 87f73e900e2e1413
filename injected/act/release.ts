// Whether a release completes a click on the element that was pressed. The press moves the focus, so much can change between the two.
import type { Point } from "../../rpc/shapes.js";
import { listeningOf } from "../aria/clickable.js";
import { roleOf, TEXT_ROLES } from "../aria/roles.js";
import { isDisabled } from "../aria/states.js";
import { elementAt, holds, isVisible, rectOf, surfaceOf } from "../dom/layout.js";
import { attr, closest, contains, focusedElement, is, isLive, parentOf, referencedBy, textContentOf } from "../dom/nodes.js";
import { shortSelector } from "../dom/selector.js";
import { lookUp, showsAnotherRecord } from "../refs/table.js";
import { driftText, meets } from "../refs/target.js";
import type { PageTarget } from "../wire.js";
import { reaches } from "./reach.js";

/** The target of a gesture. */
export interface GestureTarget {
  element: Element;
  surface: Element;
  ref: number;
  written: PageTarget;
  points: Point[];
}

const STATES = ["aria-expanded", "aria-selected", "aria-checked", "aria-pressed"];

const stateOf = (element: Element): string => STATES.map((name) => attr(element, name)).join();

/** A field's value, and the text round it, where a dropdown shows its choices. */
const choiceIn = (field: Element): string =>
  is(field, "input") ? `${field.value} ${textContentOf(parentOf(parentOf(field) ?? field) ?? field)}` : textContentOf(field);

/** How things stood before the page saw the press. */
export interface AtPress {
  state: string;
  focused?: Element;
  /** Set once the press has given the element the focus. */
  tookFocus?: boolean;
  /** The field that a suggestion would fill, or that a stepper would step. */
  field?: { element: Element; choice: string };
}

function fieldOf(element: Element): Element | undefined {
  if (roleOf(element) !== "option") return referencedBy(element, "aria-controls").find((each) => is(each, "input"));
  const focused = focusedElement();
  return closest(element, (each) => roleOf(each) === "combobox") ?? (focused && is(focused, "input") ? focused : undefined);
}

export function notePress(element: Element): AtPress {
  const field = fieldOf(element);
  const atPress: AtPress = {
    state: stateOf(element),
    focused: focusedElement(),
    field: field && { element: field, choice: choiceIn(field) },
  };
  // Only an element with a tabindex of its own can be a placeholder that waits for the focus.
  if (attr(element, "tabindex") !== null && element !== atPress.focused)
    element.addEventListener("focus", () => Object.assign(atPress, { tookFocus: true }), { once: true });
  return atPress;
}

export const isOn = ({ element, surface }: GestureTarget, found: Element | undefined): boolean =>
  reaches(found, surface) || reaches(found, element);

/** The change, if any, that the client's `minMatch` does not allow. */
export function refusedChange({ written: { ref, minMatch, client } }: GestureTarget): string | undefined {
  const now = ref !== undefined && minMatch && minMatch !== "reidentified" ? lookUp(ref, client) : undefined;
  if (!now || (now.element && meets(now.matchLevel, minMatch))) return undefined;
  return now.drift ? driftText(now.drift) : "the page redrew it";
}

/** Menus open, fields get the focus, and tabs and suggestions are picked, on the press alone. */
function pressDidTheWork({ element, ref }: GestureTarget, { state, field }: AtPress): boolean {
  if (field && choiceIn(field.element) !== field.choice) return true;
  if (/^(textbox|searchbox)$/.test(roleOf(element)) && element === focusedElement()) return true;
  const saysNoState = attr(element, "aria-haspopup") !== null && attr(element, "aria-expanded") === null;
  if (listeningOf(element) === "press" || is(element, "select") || saysNoState) return true;
  const now = isLive(element) ? element : (lookUp(ref).element ?? element);
  return stateOf(now) !== state;
}

const isEditor = (element: Element): boolean => TEXT_ROLES.has(roleOf(element)) || (element as HTMLElement).isContentEditable;

/** A placeholder goes on the press or on getting the focus. Its editor may get the focus only a moment later. */
function madeWayForEditor({ focused, tookFocus }: AtPress, hasGone: boolean, found: Element | undefined, point: Point): boolean {
  const editor = focusedElement();
  if (editor && editor !== focused && isEditor(editor)) return hasGone || holds(rectOf(surfaceOf(editor)), point);
  return hasGone && !!tookFocus && !!closest(found, isEditor);
}

/** What went wrong; or else whether the element is of a kind that does nothing until its click event comes. */
export function judgeRelease(
  target: GestureTarget,
  atPress: AtPress,
  found: Element | undefined,
  point: Point,
): string | { needsClick: boolean } {
  const { element, surface, ref } = target;
  const between = (what: string): string => `${what} between press and release`;
  if (listeningOf(element) !== "press" && showsAnotherRecord(ref, element)) return between("its row came to show another record");
  if (pressDidTheWork(target, atPress)) return { needsClick: false };
  const change = isLive(element) && refusedChange(target);
  if (change) return between(change);
  const needsClick = listeningOf(element) === "click" || /^(button|link)$/.test(roleOf(element));
  // An option may be picked on the release, and be gone before its click.
  const isOption = roleOf(element) === "option";
  // With pointer capture the event goes to the capturing element, wherever the pointer is.
  if (isOn(target, found) || isOn(target, elementAt(point)))
    return isDisabled(element) ? between("it became disabled") : { needsClick: needsClick && !isOption };
  const hasGone = !isLive(element) || !isVisible(surface);
  if (madeWayForEditor(atPress, hasGone && !isOption, found, point)) return { needsClick: false };
  if (!isLive(element) && lookUp(ref).element) return between("the page redrew it");
  if (hasGone) {
    const field = atPress.field?.element;
    const closedByBlur = isOption && field && is(field, "input") && field !== focusedElement();
    return needsClick || closedByBlur ? between("it went") : { needsClick };
  }
  const isInPlace = holds(rectOf(surface), point);
  const list = closest(found, (each) => /^(menu|listbox)$/.test(roleOf(each)));
  // The press opened a list over the element.
  if (isInPlace && list && !is(list, "select") && !contains(list, element)) return { needsClick: false };
  return between(isInPlace ? `${found ? shortSelector(found) : "something"} covered it` : "it moved");
}
