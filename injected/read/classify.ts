// Decides what an element is in the outline: a control, a group, a row, or only a wrapper round its content.
import type { Rect } from "../../rpc/shapes.js";
import { clickSign, listeningOf, shownRole } from "../aria/clickable.js";
import { nameOf } from "../aria/names.js";
import { CONTENT_NAMED_ROLES, frontOf, GROUP_ROLES, roleOf, VALUE_ROLES, WIDGET_ROLES } from "../aria/roles.js";
import { isReadOnly } from "../aria/states.js";
import { foldsInto, isBodyOf, isPropagator } from "../dedup.js";
import { frameIdOf } from "../dom/frames.js";
import { area, boxesOf, displayOf, isFrame, isScrollable, isVisible, rectOf, surfaceOf, viewportRect } from "../dom/layout.js";
import { attr, firstChildOf, is } from "../dom/nodes.js";
import { probe } from "../dom/probes.js";
import { isInert } from "../dom/query.js";
import { hasWords, iconName, seenText } from "../sight/reader.js";
import { sightOf } from "../sight/sight.js";
import { isEmbed } from "./frame.js";
import { contentOf, type Item } from "./item.js";

/** Where in the outline the walk is, and how it reads the text there. */
export interface WalkState {
  item: Item;
  /** The item that takes the text here for its own, in place of a line. */
  owner?: Item;
  propagator?: Element;
  clip?: Rect;
  /** A label's text is already its control's name. */
  silent?: boolean;
  keepsLines?: boolean;
  keepsSpaces?: boolean;
  /** In a short cell, whose wrappers must not break its row into lines. */
  inCell?: boolean;
  /** In what is hidden from screen readers. Its roles mean nothing, and only what a person can click is a control. */
  isMuted?: boolean;
}

/** Adds an item for the element to the place's own. */
export type Open = (element: Element, kind: Item["kind"], role: string, place: WalkState) => Item;

const MAX_NESTING = 40;
const MIN_CANVAS_AREA = 2500;

const takesPointer = probe(
  (style, element) => style.pointerEvents !== "none" && sightOf(element) === "seen" && !isInert(element),
);

function inLabel(label: Element, control: Element, place: WalkState, open: Open): WalkState {
  const surface = surfaceOf(control);
  if (surface === label && (!place.isMuted || takesPointer(label))) {
    open(control, "control", roleOf(control), place);
    place.item.controls++;
  }
  const name = isVisible(surface) ? nameOf(control) : "…";
  // A label that the name does not give is on its control's line, unless it is long.
  return name.endsWith("…") || (!hasWords(name, seenText(label)) && seenText(label).length > MAX_SHOWN_TEXT)
    ? place
    : { ...place, silent: true };
}

/** The most of a control's visible words that goes on its line, beside a name that differs. */
export const MAX_SHOWN_TEXT = 80;

function inWidget(element: Element, role: string, place: WalkState, open: Open): WalkState | undefined {
  if ((is(element, "input") && is(surfaceOf(element), "label")) || frontOf(element)) return undefined;
  const { clip, isMuted } = place;
  const item = open(element, "control", role, place);
  // A field's text is its value.
  if (VALUE_ROLES.has(role)) return { item, clip, isMuted, silent: true };
  const owner = CONTENT_NAMED_ROLES.has(role) ? item : undefined;
  return { item, clip, isMuted, owner, propagator: isPropagator(element) ? element : undefined };
}

function inStructure(element: Element, role: string, place: WalkState, open: Open): WalkState {
  const { clip, silent, keepsLines, keepsSpaces, isMuted } = place;
  const outside = place.propagator ? { item: place.item, clip, isMuted } : place;
  if (isMuted) return role === "row" ? { item: open(element, "row", role, place), clip, silent, isMuted } : outside;
  if (displayOf(element) !== "inline" && isScrollable(element))
    return { item: open(element, "scroller", role || "generic", place), clip, keepsLines, keepsSpaces };
  if (role === "" || place.item.nesting >= MAX_NESTING) return outside;
  // In a cell, a picture's name stays in its column.
  const isPicture = role === "img" && !place.inCell && nameOf(element) && (iconName(element) || sightOf(element) !== "seen");
  if (role === "heading" || role === "progressbar" || role === "meter" || isPicture) {
    const item = open(element, "label", role, place);
    return { item, clip, owner: item };
  }
  if (GROUP_ROLES.has(role)) return { item: open(element, "group", role, place), clip, silent };
  if (role === "row" || role === "listitem") return { item: open(element, "row", role, place), clip, silent };
  return outside;
}

/** Opens the element's item, if it is worth one. Returns the place of its children, or undefined to pass over them. */
export function classify(element: Element, place: WalkState, above: Element | undefined, open: Open): WalkState | undefined {
  if (is(element, "label") && element.control) return inLabel(element, element.control, place, open);
  if (isFrame(element) || frameIdOf(element) || isEmbed(element)) {
    if (area(rectOf(element)) > 1) open(element, "frame", "iframe", place).clip = place.clip;
    // An object shows its own content in place of a document that the browser cannot draw.
    return is(element, "object") ? place : undefined;
  }
  const role = roleOf(element);
  const hasWidgetRole = WIDGET_ROLES.has(role);
  const sign = hasWidgetRole ? undefined : clickSign(element, above);
  const interactive = hasWidgetRole || sign !== undefined || (is(element, "canvas") && area(rectOf(element)) >= MIN_CANVAS_AREA);
  if (place.isMuted && (place.propagator || (interactive && !takesPointer(element)))) return place;
  if (place.propagator && foldsInto(element, place.propagator, interactive)) return place;
  if (sign && firstChildOf(element) === null && boxesOf(element).length === 0) return place;
  // The value of a dropdown that takes no text.
  if (role === "textbox" && place.item.role === "combobox" && !is(element, "input") && isReadOnly(element)) return place;
  if (sign && place.item.kind === "control" && isBodyOf(element, place.item.element)) return place;
  if (hasWidgetRole) return inWidget(element, role, place, open);
  // Inside a label or a field, only a cursor of its own shows that something takes its own clicks.
  if (!interactive || (place.silent && !(sign === "strong" && listeningOf(element))))
    return inStructure(element, role, place, open);
  const { clip, keepsLines, keepsSpaces, isMuted } = place;
  const item = open(element, "control", isMuted && role === "img" ? "clickable" : shownRole(element), place);
  return {
    item,
    clip,
    keepsLines,
    keepsSpaces,
    isMuted,
    propagator: is(element, "a") || is(element, "button") ? element : undefined,
  };
}

/** Whether a seemingly clickable container is only there for the controls inside it. */
export function onlyDelegates(item: Item): boolean {
  // A row of an outline is chosen and opened as a whole.
  if ((attr(item.element, "aria-level") ?? attr(item.element, "aria-expanded")) !== null && /^(row|gridcell)$/.test(item.role))
    return false;
  const content = contentOf(item);
  const hasOwnContent = content.some((child) => typeof child === "string" || child.kind !== "control");
  if (item.controls > 0 && !hasOwnContent) return true;
  if (clickSign(item.element) === "strong" || is(item.element, "tr")) return false;
  const fillsPage = area(rectOf(item.element)) > area(viewportRect()) / 2 && content.length > 1;
  const limit = is(item.element, "li") && attr(item.element, "onclick") === null ? 1 : 4;
  return fillsPage || item.controls >= limit;
}
