// Whether an element can take an action: visible, enabled, still, and of the right sort.

import type { ProtocolErrorKind } from "../../rpc/errors.js";
import type { HintPart } from "../../rpc/hint.js";
import { isInteractive } from "../aria/clickable.js";
import { nameOf } from "../aria/names.js";
import { frontOf, isWidget, roleOf, TEXT_ROLES } from "../aria/roles.js";
import { isDisabled, isReadOnly } from "../aria/states.js";
import { checkedState, toggleState } from "../aria/values.js";
import { area, editContextOf, editorAround, isVisible, rectOf, rounded, whyHidden } from "../dom/layout.js";
import { attr, closest, contains, cut, inputType, is, matches, nextElementOf, rootOf, within } from "../dom/nodes.js";
import { shortSelector } from "../dom/selector.js";
import { Obstacle } from "../obstacle.js";
import type { Purpose } from "../wire.js";
import type { PageAction } from "./action.js";

export function subjectOf(element: Element): string {
  const name = cut(nameOf(element), 60);
  return name ? `The ${roleOf(element) || "element"} ${JSON.stringify(name)}` : `The element ${shortSelector(element)}`;
}

export function notReady(kind: ProtocolErrorKind, element: Element, problem: string, reason: string): Obstacle {
  return new Obstacle(kind, `${subjectOf(element)} ${problem}: ${reason}.`, () => ({
    targetRect: rounded(rectOf(element)),
    reason,
  }));
}

export function requireVisible(element: Element): void {
  const reason = whyHidden(element);
  if (reason) throw notReady("ELEMENT_HIDDEN", element, "is hidden", reason).transient();
}

export function requireEnabled(element: Element): void {
  const control = is(element, "label") ? (element.control ?? element) : element;
  if (isDisabled(control) || closest(control, (each) => matches(each, "button:disabled"))) {
    throw notReady("ELEMENT_DISABLED", element, "cannot be used", "it is disabled").transient();
  }
}

const NO_GEOMETRY =
  /^(offset|computedOffset|easing|composite|opacity|filter|fill|stroke.*|visibility)$|olor$|hadow$|^background|^outline/;

function animatesGeometry(animation: Animation, element: Element): boolean {
  const effect = animation.effect as KeyframeEffect | null;
  if (animation.playState !== "running" || !effect?.target || effect.pseudoElement) return false;
  const properties = effect
    .getKeyframes()
    .flatMap(Object.keys)
    .filter((name) => !NO_GEOMETRY.test(name));
  // Another element's transform cannot move this one, but its size can.
  return contains(effect.target, element)
    ? properties.length > 0
    : properties.some((name) => /height|width|margin|padding/i.test(name));
}

/** Undefined where nothing is animating the element, so that most actions wait for no frame. */
export function whenStill(action: PageAction, element: Element): Promise<void> | undefined {
  const roots = new Set<DocumentOrShadowRoot>([document, rootOf(element)]);
  const running = [...roots].flatMap((root) => root.getAnimations()).filter((animation) => animatesGeometry(animation, element));
  return running.length > 0 ? confirmStill(action, element) : undefined;
}

async function confirmStill(action: PageAction, element: Element): Promise<void> {
  // An animation that has only just been made starts on the next frame.
  await action.frames(1);
  const before = rectOf(element);
  await action.frames(2);
  const after = rectOf(element);
  const drift = Math.hypot(after.x + after.w / 2 - before.x - before.w / 2, after.y + after.h / 2 - before.y - before.h / 2);
  if (drift > 0.5) throw notReady("ELEMENT_MOVING", element, "is still moving", "an animation is running").transient();
}

export const isContentEditable = (element: Element): boolean => (element as HTMLElement).isContentEditable === true;

/** A control that has a number but takes no text. */
export const isStepped = (element: Element): boolean =>
  (/^(slider|spinbutton)$/.test(roleOf(element)) ||
    (roleOf(element) === "separator" && attr(element, "aria-valuenow") !== null)) &&
  !is(element, "input") &&
  !isContentEditable(element);

export const isFillable = (element: Element): boolean =>
  is(element, "input")
    ? !/^(checkbox|radio|file|button|submit|reset|image|hidden)$/.test(element.type)
    : is(element, "textarea") ||
      is(element, "select") ||
      isContentEditable(element) ||
      !!editContextOf(element) ||
      isStepped(element);

/** It says that it is a field, and makes way for one when it gets the focus. */
export const isPlaceholder = (element: Element): boolean =>
  roleOf(element) === "textbox" && !isFillable(element) && !isReadOnly(element) && (element as HTMLElement).tabIndex >= 0;

const isChooser = (element: Element): boolean =>
  /^(combobox|listbox)$/.test(roleOf(element)) || /^(listbox|true|menu)$/.test(attr(element, "aria-haspopup") ?? "");

const MAX_FIELD_HEIGHT = 200;

/** Whether a click may open a popup. A button or a link that gives no sign of one does something else, and is not tried. */
export function mayOpenPopup(element: Element): boolean {
  if (isChooser(element) || matches(element, "[aria-haspopup]:not([aria-haspopup=false]), [aria-expanded], [popovertarget]"))
    return true;
  if (is(element, "input")) return /^(text|search)$/.test(element.type);
  if (!isWidget(element)) {
    // A box with several things to click is a group of controls, and one that is within a control is only a part.
    const parts = within(element, "*").filter(
      (part) => isInteractive(part) && isVisible(part) && nameOf(part).length > 1 && !is(part, "input"),
    );
    const isWhole = !is(element, "label") && !isWidget(closest(element, isInteractive) ?? element);
    return isWhole && rectOf(element).h <= MAX_FIELD_HEIGHT && (parts.length <= 1 || isInteractive(element));
  }
  const next = nextElementOf(element);
  const hidesList =
    !!next && !next.checkVisibility({ opacityProperty: true, visibilityProperty: true }) && within(next, "*").length > 1;
  return /^(button|link)$/.test(roleOf(element)) && hidesList;
}

const FITS = {
  fill: [(element: Element) => isFillable(element) || isPlaceholder(element), "it is no text field or compound control"],
  select: [mayOpenPopup, "it is no dropdown or list"],
  check: [(element: Element) => toggleState(element) !== undefined, "it is no checkbox, radio button or switch"],
} as const;

function betterMethod(element: Element): HintPart[] {
  if (checkedState(element) !== undefined) return [{ method: "input.check" }];
  if (inputType(element) === "file") return [{ method: "input.upload" }];
  if (isChooser(element)) return [{ method: "input.select" }];
  return isFillable(element) ? [{ method: "input.fill" }] : [{ method: "input.click" }, ", or pick the field itself"];
}

/** The control that takes the action: the element, the one it labels, or the one that an ARIA wrapper holds. */
export function controlFor(element: Element, purpose: Purpose): Element {
  if (purpose === "pointer" || purpose === "look" || purpose === "open") return element;
  const label = closest(element, (each) => is(each, "label") || isFillable(each) || checkedState(each) !== undefined);
  let control = label && is(label, "label") && label.control ? label.control : element;
  control = frontOf(control) ?? control;
  if (purpose === "select" && !isChooser(control)) {
    const [inner, another] = within(control, "select, [role=combobox], [aria-haspopup]").filter(isVisible);
    if (inner && !another) control = inner;
  }
  if (purpose !== "select" && (isStepped(control) || (!isFillable(control) && TEXT_ROLES.has(roleOf(control))))) {
    const [inner, another] = within(control, "input, textarea").filter(isFillable);
    if (inner && !another) control = inner;
  }
  if (purpose === "fill" && !isFillable(control)) {
    const [field, another] = within(control, "textarea, [role=textbox]").filter(editorAround);
    if (field && !another && area(rectOf(control)) < area(rectOf(editorAround(field) ?? field)) * 1.5) control = field;
  }
  if (purpose !== "keys" && !FITS[purpose][0](control)) {
    throw notReady("NOT_EDITABLE", control, "cannot take this", FITS[purpose][1]).withHint([
      "Use ",
      ...betterMethod(control),
      ".",
    ]);
  }
  return control;
}

/** To keep autofill away, some fields are read-only only until they get the focus. */
export const staysReadOnly = (element: Element): boolean =>
  isReadOnly(element) && !/readonly/i.test(attr(element, "onfocus") ?? "");

export function requireWritable(element: Element): void {
  if (!staysReadOnly(element)) return;
  throw notReady("NOT_EDITABLE", element, "cannot be changed", "it is read-only")
    .withHint("Click it: it may open a picker, or become editable.")
    .transient();
}
