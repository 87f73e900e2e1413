import { type Listening, PRESS_EVENTS } from "../../lib/listening.js";
import { styleOf } from "../dom/layout.js";
import { attr, attributeNamesOf, closest, hasAttrs, is, parentOf, tagOf, textContentOf, within } from "../dom/nodes.js";
import { perPass } from "../dom/pass.js";
import { always, markPath, probe, styleProbe } from "../dom/probes.js";
import { colourOf } from "../sight/colour.js";
import { GROUP_ROLES, isEditingHost, isWidget, roleOf } from "./roles.js";

const listeners = new WeakMap<Element, Listening>();

/** An isolated world cannot see listeners. It is told by the watcher in the page's own world, or else by CDP. */
export function noteListening(element: Element, listening: Listening | undefined): void {
  markPath(element);
  if (listening) listeners.set(element, listening);
  else listeners.delete(element);
}

const PRESS_ATTRIBUTES = new Set(PRESS_EVENTS.map((type) => `on${type}`));
const isPressAttribute = (name: string): boolean => PRESS_ATTRIBUTES.has(name);

/** What the element itself listens for, as far as is known. */
export function listeningOf(element: Element): Listening | undefined {
  const known = listeners.get(element);
  if (!attributeNamesOf(element).some(isPressAttribute)) return known;
  return attr(element, "onclick") !== null ? "click" : (known ?? "press");
}

const POINTER_CURSORS = new Set(["pointer", "grab", "move"]);

export const hasPointerCursor = styleProbe((style) => POINTER_CURSORS.has(style.cursor));

/** All that `clickSign` asks of an element's parent. */
export const signsFrom = (parent: Element): number => (hasPointerCursor(parent) ? 1 : 0) + (listeningOf(parent) ? 2 : 0);

const isBlank = (element: Element): boolean => !textContentOf(element).trim() && within(element, "img, svg, i").length === 0;

const MAX_ITEM_DEPTH = 5;
const kindOf = (element: Element): string => `${tagOf(element)} ${attr(element, "class")?.trim().split(/\s+/)[0]}`;
const tabStopsIn = perPass((list: Element): Set<string> => new Set(within(list, "[tabindex='0']").map(kindOf)));

/** In a list with a roving tabindex, one item is the tab stop and the others of its kind have -1. */
function isRovingItem(element: Element): boolean {
  let list = parentOf(element);
  for (let hops = 0; list && hops < MAX_ITEM_DEPTH; hops++, list = parentOf(list)) {
    const isList = /^(list|listbox|tree|toolbar|menu|menubar|group|feed)$/.test(roleOf(list));
    if (isList || (hops === 0 && within(list, ":scope > [tabindex='-1']").length > 1))
      return tabStopsIn(list).has(kindOf(element));
  }
  return false;
}

/** Such as a calendar's button with the role `gridcell`, or a row of an outline, which opens and is chosen. */
function takesInputDespiteRole(element: Element): boolean {
  if (is(element, "button") || (is(element, "a") && attr(element, "href") !== null) || isEditingHost(element)) return true;
  const role = roleOf(element);
  if (role === "row" && attr(element, "aria-level") !== null) return true;
  return (role === "row" || role === "gridcell") && attr(element, "aria-expanded") !== null;
}

const MIN_LINK_BLUE = 60;

/** Where a whole row has the pointer's cursor, only its looks tell of a part that takes its own clicks. */
const looksLikeLink = probe((style, element) => {
  const parent = parentOf(element) as Element;
  if (!style.display.startsWith("inline") || closest(parent, (each) => isWidget(each) || /^(a|label)$/.test(tagOf(each))))
    return false;
  const [red, , blue] = colourOf(style.color);
  const isBlue = blue - red > MIN_LINK_BLUE && style.color !== styleOf(parent).color && colourOf(style.backgroundColor)[3] === 0;
  const text = textContentOf(element).trim();
  const isPart = (): boolean =>
    text !== textContentOf(closest(parent, (each) => !hasPointerCursor(parentOf(each) ?? each)) ?? element).trim();
  return (isBlue || style.textDecorationLine === "underline") && /[\p{L}\p{N}]/u.test(text) && isPart();
}, always);

const DELEGATING_TAGS = /^(ul|ol|dl|table|tbody|thead|form|nav|main|dialog|fieldset)$/;

/**
 * How sure it is that an element with no widget role reacts to a click. A listener or a tab stop is a weak sign,
 * since a container may only be delegating for what is inside it.
 */
export function clickSign(element: Element, parent: Element | undefined = parentOf(element)): "strong" | "weak" | undefined {
  if (!parent || tagOf(element) === "body" || (is(element, "label") && element.control)) return undefined;
  if (roleOf(element) === "separator" && attr(element, "aria-valuenow") === null) return undefined;
  if (hasPointerCursor(element) && !hasPointerCursor(parent)) return "strong";
  const tag = tagOf(element);
  if (tag === "li" && listeningOf(parent)) return isBlank(element) ? undefined : "weak";
  let signed = !!listeningOf(element);
  if (hasAttrs(element)) {
    if (attr(element, "role") !== null && takesInputDespiteRole(element)) return "strong";
    if (tagOf(parent) !== "a" && hasPointerCursor(element) && looksLikeLink(element)) return "strong";
    if (attr(element, "draggable") === "true" || attr(element, "controls") !== null) return "strong";
    signed ||= Number.parseInt(attr(element, "tabindex") ?? "", 10) >= 0;
    signed ||= attr(element, "tabindex") === "-1" && isRovingItem(element);
  }
  if (!signed || DELEGATING_TAGS.test(tag)) return undefined;
  const role = roleOf(element);
  // An application's root listens for everything within it.
  const isRoot = parent === document.body && attr(element, "id") !== null && within(element, "button, a[href], input").length > 0;
  return isRoot || (GROUP_ROLES.has(role) && role !== "article") ? undefined : "weak";
}

export const isInteractive = (element: Element): boolean => isWidget(element) || clickSign(element) !== undefined;

/** The role as results show it. */
export function shownRole(element: Element): string {
  const role = roleOf(element);
  if (isWidget(element) || (role && role !== "generic" && attr(element, "role"))) return role;
  if (is(element, "canvas")) return "canvas";
  return clickSign(element) ? "clickable" : role || "generic";
}
