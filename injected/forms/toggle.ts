// Checkboxes, radio buttons, switches and toggle buttons.

import { activate } from "../act/keyboard-only.js";
import { proven, type Reading, readBack, unproven } from "../act/proof.js";
import { centreOf, isInHalves } from "../act/reach.js";
import { subjectOf } from "../act/readiness.js";
import type { Routine } from "../act/routine.js";
import type { Target } from "../act/target.js";
import { roleOf } from "../aria/roles.js";
import { toggleState } from "../aria/values.js";
import { elementAt } from "../dom/layout.js";
import { attr, closest, is, isLive, parentOf, within } from "../dom/nodes.js";
import { drawnChecked } from "../drawn/toggle.js";
import { Obstacle } from "../obstacle.js";
import type { Conclusion } from "../wire.js";
import { invalidValue } from "./values.js";

/** A box with three states is at most two clicks from any of them. */
const MAX_CLICKS = 2;

/** A rating marks every star up to the chosen one, so only the last that is marked is the choice. */
function isBelowChoice(star: Element): boolean {
  const [place, size] = [Number(attr(star, "aria-posinset")), Number(attr(star, "aria-setsize"))];
  const group = closest(parentOf(star), (each) => within(each, "[role=radio]").length > 1);
  const stars = attr(star, "role") === "radio" && group ? within(group, "[role=radio]") : [];
  const isOneSet = !!group && (roleOf(group) === "radiogroup" || (place > 0 && size === stars.length));
  return isOneSet && stars.slice(0, stars.indexOf(star) + 2).filter((each) => toggleState(each)).length > stars.indexOf(star) + 1;
}

function stateOf(element: Element): boolean | "mixed" | undefined {
  const state = toggleState(element);
  return state === true && isBelowChoice(element) ? false : state;
}

export async function* check(
  target: Target,
  checked: boolean,
  { waitMs, byKey }: { waitMs: number; byKey: boolean },
): Routine<Conclusion<{ checked?: boolean }>> {
  const { action, node } = target;
  const first = stateOf(node);
  if (first !== checked && !checked && roleOf(node).endsWith("radio"))
    throw invalidValue(node, "a radio button cannot be unchecked").withHint("Check another button of its group.");
  let click: Event | undefined;
  addEventListener(
    "click",
    (event) => {
      click = event;
    },
    { capture: true, signal: action.signal },
  );

  function read(): Reading<{ checked?: boolean }> {
    const { element } = target;
    // A switch that is redrawn with a new label is no copy of its old self, but it is in its place.
    const successor = isLive(element)
      ? undefined
      : closest(elementAt(centreOf(target.rect)), (each) => roleOf(each) === roleOf(element));
    const actual = stateOf(element);
    if (actual === checked || (successor && stateOf(successor) === checked)) return proven({ checked });
    // A done task often leaves its list, and its nodes go on to show the next one. The browser undoes a tick that is cancelled.
    const wasCancelled = is(node, "input") && !!click?.defaultPrevented;
    if ((target.wasRecycled || (!isLive(element) && !successor)) && !wasCancelled) return unproven({});
    // A drawn knob is between its ends while it slides.
    if (actual === undefined) return unproven({});
    const left = actual === "mixed" ? actual : actual ? "checked" : "unchecked";
    return new Obstacle("INVALID_VALUE", `${subjectOf(element)} was clicked, but the page left it ${left}.`, () => ({
      actual,
    })).withHint("Take a snapshot to see why the page refused.");
  }

  // With no click, a state that is only drawn is a guess that nothing has put to the test.
  if (first === checked && drawnChecked(node) !== undefined) return { facts: { checked }, isProven: false };

  // A marked star may be only half given. A click makes it whole, or clears it if it was.
  let isUncertain = checked && isInHalves(node);
  let waitLeft = waitMs;
  for (
    let clicks = 0;
    clicks < MAX_CLICKS && (clicks === 0 ? isUncertain || first !== checked : read() instanceof Obstacle);
    clicks++
  ) {
    const before = stateOf(target.element);
    if (byKey) yield* activate(target);
    else yield { click: { ref: target.ref }, purpose: "check" };
    if (isUncertain) await action.frames(2);
    isUncertain = false;
    const hasAnswered = await action.until(waitMs, () => {
      const state = stateOf(target.element);
      return state !== undefined && (!(read() instanceof Obstacle) || state !== before);
    });
    if (!hasAnswered) waitLeft = 0;
    if (!hasAnswered || !isLive(target.element)) break;
  }
  return readBack(action, waitLeft, read, { target, state: () => stateOf(target.element)?.toString(), before: String(first) });
}
