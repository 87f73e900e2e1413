// Controls that are drawn too small for any pointer, and are meant for the keyboard and screen readers.
import type { Hit } from "../../rpc/shapes.js";
import { isWidget, roleOf } from "../aria/roles.js";
import { isDisabled } from "../aria/states.js";
import { clips, elementAt, isVisible, rectOf, styleOf, surfaceOf } from "../dom/layout.js";
import { closest, contains, is, isLive, matches, parentOf } from "../dom/nodes.js";
import { blockingDialog } from "../dom/query.js";
import { sendTo, takeFocus } from "../forms/focus.js";
import { describe } from "../refs/describe.js";
import { resolve } from "../refs/target.js";
import type { Matched, PageTarget, Purpose } from "../wire.js";
import type { PageAction } from "./action.js";
import { centreOf, isBehindModal, shownBoxes } from "./reach.js";
import { controlFor } from "./readiness.js";
import type { Routine } from "./routine.js";
import { Target } from "./target.js";

function isKeyboardOnly(element: Element): boolean {
  const { w, h } = rectOf(element);
  const isTiny = w <= 2 || h <= 2 || styleOf(element).clip !== "auto";
  const takesFocus = (element as HTMLElement).tabIndex >= 0 && element.checkVisibility({ visibilityProperty: true });
  const isCollapsed = closest(parentOf(element), (each) => clips(each) && rectOf(each).h === 0);
  if (!isTiny || !takesFocus || isCollapsed || !isWidget(element) || isDisabled(element)) return false;
  // What is drawn in its place, or else round it, must be in plain sight. A cover that stops a person stops the keys too.
  const drawn =
    closest(surfaceOf(element), (each) => isVisible(each) && rectOf(each).w > 2 && rectOf(each).h > 2) ??
    document.documentElement;
  const [box] = shownBoxes(drawn);
  const found = box && elementAt(centreOf(box));
  const isOwn = !!found && (contains(drawn, found) || contains(found, drawn));
  // The halves of a star are labels that lie over each other.
  const isNeighbour = is(drawn, "label") && !!closest(found, (each) => is(each, "label") && parentOf(each) === parentOf(drawn));
  const isPage = drawn === document.body || drawn === document.documentElement;
  if (isPage) return !blockingDialog() && !isBehindModal(element, undefined);
  return !!found && (isOwn || isNeighbour) && !isBehindModal(element, undefined);
}

export function keyboardOnly(action: PageAction, written: PageTarget, purpose: Purpose): Matched<{ target?: Target; hit?: Hit }> {
  const { element: named, match } = resolve(written, action);
  const element = controlFor(named, purpose);
  if (!isKeyboardOnly(element)) return {};
  const hit = describe(element);
  return { target: new Target(action, element, hit.ref, written), hit, match };
}

/** Presses the key that works the control. One that heeds no key gets the click that a screen reader would send. */
export async function* activate(target: Target): Routine {
  const { action, element } = target;
  takeFocus(element);
  target.willEdit(false);
  let hasReacted = false;
  const note = (): void => {
    hasReacted = true;
  };
  const observer = new MutationObserver(note);
  action.signal.addEventListener("abort", () => observer.disconnect());
  let key: Event | undefined;
  const options = { capture: true, once: true, signal: action.signal };
  addEventListener("click", note, options);
  addEventListener(
    "keydown",
    (event) => {
      key = event;
      observer.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
    },
    options,
  );
  yield* sendTo(action, element, { press: [/checkbox|radio|switch/.test(roleOf(element)) ? "Space" : "Enter"] });
  if (is(element, "input") || matches(element, "button, a[href], summary")) return;
  await action.frames(2);
  if (!hasReacted && !key?.defaultPrevented && isLive(element)) (element as HTMLElement).click?.();
}
