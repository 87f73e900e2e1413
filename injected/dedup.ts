import type { Rect } from "../rpc/shapes.js";
import { nameOf } from "./aria/names.js";
import { FIELD_ROLES, isWidget, roleOf } from "./aria/roles.js";
import { area, displayOf, intersect, isFrame, rectOf, surfaceOf } from "./dom/layout.js";
import { attr, childrenOf, tagOf } from "./dom/nodes.js";
import { perPass } from "./dom/pass.js";
import { styleProbe } from "./dom/probes.js";
import { TEST_ID_ATTRIBUTES } from "./dom/selector.js";

/** The share of a child's box that must lie inside a propagator for the child to fold into it. */
const PASSIVE_SHARE = 0.95;
const INTERACTIVE_SHARE = 0.99;

const PROPAGATOR_ROLES = new Set(["button", "link", "menuitem", "tab", "option"]);
const DISTINCTIVE_ATTRIBUTES = ["aria-label", "id", "name", ...TEST_ID_ATTRIBUTES];

/** An element whose children's clicks are its own. */
export const isPropagator = (element: Element): boolean =>
  PROPAGATOR_ROLES.has(roleOf(element)) || tagOf(element) === "a" || tagOf(element) === "button";

export function isDistinctive(element: Element): boolean {
  const tag = tagOf(element);
  if (/^(input|select|textarea)$/.test(tag) || FIELD_ROLES.has(roleOf(element))) return true;
  if (tag === "a" && attr(element, "href") !== null) return true;
  return (tag === "button" && nameOf(element) !== "") || DISTINCTIVE_ATTRIBUTES.some((name) => attr(element, name));
}

const boxOf = perPass((element: Element): Rect => rectOf(element));

const isInFlow = styleProbe((style) => style.position === "static");

function shareInside(child: Element, propagator: Element): number {
  // In-flow inline content cannot leave its parent's lines, which spares most of the measuring.
  if (displayOf(child) === "inline" && isInFlow(child)) return 1;
  const box = rectOf(child);
  return area(box) === 0 ? 1 : area(intersect(box, boxOf(propagator))) / area(box);
}

export function foldsInto(child: Element, propagator: Element, interactive: boolean): boolean {
  if (interactive && surfaceOf(propagator) === child) return true;
  if (!interactive) return shareInside(child, propagator) >= PASSIVE_SHARE;
  return !isDistinctive(child) && shareInside(child, propagator) >= INTERACTIVE_SHARE;
}

/** A bare shape that makes up most of a clickable, such as the box of a diagram's node. The two are one control. */
export function isBodyOf(child: Element, clickable: Element): boolean {
  if (childrenOf(child).length > 0 || isWidget(child) || isFrame(child) || tagOf(child) === "canvas") return false;
  return nameOf(child) === "" && area(rectOf(child)) >= area(boxOf(clickable)) * 0.35 && area(rectOf(child)) > 0;
}
