// Checkboxes, radio buttons and switches.
import type { Point } from "../../rpc/shapes.js";
import { StepState } from "../act/action.js";
import { centreOf } from "../act/reach.js";
import { subjectOf } from "../act/readiness.js";
import type { Target } from "../act/target.js";
import { roleOf } from "../aria/roles.js";
import { checkedState } from "../aria/values.js";
import { elementAt } from "../dom/layout.js";
import { closest, is, isLive } from "../dom/nodes.js";
import { Obstacle } from "../obstacle.js";
import { invalidValue } from "./values.js";

export class Toggle extends StepState {
  readonly kind = "toggle";
  readonly at: Point;
  #click: Event | undefined;

  constructor(readonly target: Target) {
    super(target.action);
    this.at = centreOf(target.rect);
    const see = (event: Event): void => {
      this.#click = event;
    };
    addEventListener("click", see, { capture: true, signal: this.action.signal });
  }

  /** The browser undoes the tick of a native box whose click is cancelled. */
  get wasRefused(): boolean {
    return is(this.target.node, "input") && !!this.#click?.defaultPrevented;
  }
}

export function beginCheck(target: Target, checked: boolean): { toggle: Toggle; state: boolean | "mixed" | undefined } {
  const { element } = target;
  const state = checkedState(element);
  if (state !== checked && !checked && roleOf(element).endsWith("radio")) {
    throw invalidValue(element, "a radio button cannot be unchecked").withHint("Check another button of its group.");
  }
  return { toggle: new Toggle(target), state };
}

export function confirmChecked(toggle: Toggle, checked: boolean): void {
  const { target, at } = toggle;
  const { element } = target;
  const actual = checkedState(element);
  // A switch that is redrawn with a new label is no copy of its old self, but it is in its place.
  const successor = isLive(element) ? undefined : closest(elementAt(at), (each) => roleOf(each) === roleOf(element));
  // A done task often leaves its list, and its nodes go on to show the next one.
  if (actual === checked || (target.wasRecycled && !toggle.wasRefused) || (successor && checkedState(successor) === checked))
    return;
  const message = `${subjectOf(element)} was clicked, but the page left it ${actual ? "checked" : "unchecked"}.`;
  throw new Obstacle("INVALID_VALUE", message, () => ({ actual }))
    .withHint("Take a snapshot to see why the page refused.")
    .transient();
}
