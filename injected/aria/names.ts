import { factsOf } from "../dom/facts.js";
import { displayOf, hasVisibility, isScrollable, styleOf } from "../dom/layout.js";
import { Memo } from "../dom/memo.js";
import {
  attr,
  childrenOf,
  contains,
  cut,
  hasAttrs,
  is,
  isElement,
  isText,
  referencedBy,
  renderedChildren,
  squash,
  tagOf,
  textContentOf,
  within,
} from "../dom/nodes.js";
import { labelsOf } from "../dom/query.js";
import { noteVolatileRead, volatileReads } from "../dom/volatile.js";
import { isRendered, shownChildren } from "../dom/walk.js";
import { raisedMark } from "../sight/raised.js";
import { withGeneratedText } from "./generated.js";
import { CONTENT_NAMED_ROLES, frontOf, GROUP_ROLES, roleOf, VALUE_ROLES, WIDGET_ROLES } from "./roles.js";
import { fieldValue } from "./values.js";

const MAX_NAME = 300;
const MAX_DEPTH = 60;
const LABELLED_TAGS = /^(input|select|textarea|button|meter|progress|output)$/;
const CAPTION_TAGS: Record<string, string | undefined> = { fieldset: "legend", table: "caption", svg: "title" };

/** One name computation: the element being named, and how the walk got here. */
interface Naming {
  subject: Element;
  /** Within what aria-labelledby names, where a further aria-labelledby is not followed. */
  inReference: boolean;
  includeHidden: boolean;
  /** Leaves out what hovering tends to add: generated text, tooltips and nested controls. */
  atRest?: boolean;
  /** A field within a label gives its value, as in "Repeat every [3] days". */
  withValues?: boolean;
  entersCollapsed?: boolean;
}

const names = new Memo<string>();

/** The accessible name. An element that ARIA leaves nameless goes by its text, unless it is a container. */
export function nameOf(element: Element): string {
  const kept = names.recall(element);
  if (kept !== undefined) return kept;
  const facts = factsOf(element);
  if (facts.name === undefined) {
    const reads = volatileReads();
    facts.name = computeName(element);
    if (names.canKeep(reads)) names.keep(element, facts.name);
  } else noteVolatileRead();
  return facts.name;
}

const holdsField = (source: Element, subject: Element): boolean =>
  within(source, "input, select, textarea, [role]").some((each) => each !== subject && VALUE_ROLES.has(roleOf(each)));

/** With the values of the fields in its label. `nameOf` leaves those out, or refs would go stale as the fields are filled. */
export function nameWithValues(element: Element): string {
  const labels = LABELLED_TAGS.test(tagOf(element)) && !is(element, "button") ? labelsOf(element) : [];
  const hasField = [...labels, ...referencedBy(element, "aria-labelledby")].some((source) => holdsField(source, element));
  return hasField ? computeName(element, true) : nameOf(element);
}

function computeName(element: Element, withValues = false): string {
  const naming = { subject: element, inReference: false, includeHidden: false, withValues };
  const by = (way: Naming): string =>
    authoredName(element, way, 0) || (takesContent(element) ? squash(contentOf(element, way, 0)) : "");
  // A closed submenu is no part of its item's name, but text that is clipped to nothing names what has no other.
  const name = by(naming) || (WIDGET_ROLES.has(roleOf(element)) ? by({ ...naming, entersCollapsed: true }) : "");
  return cut(
    name || squash(attr(element, "title") || attr(element, "placeholder") || attr(element, "aria-placeholder") || ""),
    MAX_NAME,
  ).replace(/\p{Cs}/gu, "");
}

/** The name that an element under the pointer would have without it. */
export const restingNameOf = (element: Element): string =>
  cut(squash(contentOf(element, { subject: element, inReference: false, includeHidden: false, atRest: true }, 0)), MAX_NAME);

function takesContent(element: Element): boolean {
  const role = roleOf(element);
  if (CONTENT_NAMED_ROLES.has(role)) return true;
  if (WIDGET_ROLES.has(role) || GROUP_ROLES.has(role) || /^(list|img|progressbar|meter)$/.test(role)) return false;
  return element !== document.body && element !== document.documentElement && !isScrollable(element);
}

function authoredName(element: Element, naming: Naming, depth: number): string {
  if (hasAttrs(element)) {
    if (!naming.inReference && attr(element, "aria-labelledby")) {
      // A dropdown that is labelled by its own content would be named by its value.
      const isOwnValue = (source: Element): boolean =>
        roleOf(element) === "combobox" && source !== element && contains(element, source);
      const name = joined(
        referencedBy(element, "aria-labelledby").filter((source) => !isOwnValue(source)),
        { ...naming, inReference: true },
        depth,
      );
      if (name) return name;
    }
    const label = squash(attr(element, "aria-label") ?? "");
    if (label) return label;
  }
  const tag = tagOf(element);
  if ((depth === 0 || (depth === 1 && naming.inReference)) && LABELLED_TAGS.test(tag)) {
    const name = joined(labelsOf(element), naming, depth);
    if (name) return name;
  }
  const backing = depth === 0 && attr(element, "role") === "combobox" && within(element, "select").find(frontOf);
  if (backing) return authoredName(backing, naming, 0);
  if (is(element, "input")) return squash(buttonText(element));
  if (tag === "img" || tag === "area") return squash(attr(element, "alt") ?? "").replace(/^(https?|data):\S+$/, "");
  if (is(element, "option")) return element.label;
  const captionTag = Object.hasOwn(CAPTION_TAGS, tag) ? CAPTION_TAGS[tag] : undefined;
  const caption = captionTag && [...childrenOf(element)].find((child) => tagOf(child) === captionTag);
  if (!caption) return "";
  return squash(tag === "svg" ? textContentOf(caption) : contentOf(caption, naming, depth + 1));
}

function buttonText(input: HTMLInputElement): string {
  if (input.type === "image") return input.alt || input.value || input.title || "Submit";
  if (input.type === "submit") return attr(input, "value") ?? "Submit";
  if (input.type === "reset") return attr(input, "value") ?? "Reset";
  return input.type === "button" ? input.value : "";
}

function joined(sources: Element[], naming: Naming, depth: number): string {
  const texts = sources.map((source) => {
    const includeHidden = !Element.prototype.checkVisibility.call(source, { visibilityProperty: true });
    return contributionOf(source, { ...naming, includeHidden }, depth + 1);
  });
  return squash(texts.join(" "));
}

function contributionOf(element: Element, naming: Naming, depth: number): string {
  const isField = VALUE_ROLES.has(roleOf(element));
  if (isField && element !== naming.subject)
    return naming.withValues || (naming.inReference && depth === 1) ? ` ${fieldValue(element) ?? ""} ` : "";
  if (isField) return authoredName(element, naming, depth);
  const authored = authoredName(element, naming, depth);
  if (authored) return ` ${authored} `;
  const content = contentOf(element, naming, depth);
  return content.trim() || !hasAttrs(element) ? content : (attr(element, "title") ?? content);
}

function contentOf(element: Element, naming: Naming, depth: number): string {
  if (depth > MAX_DEPTH) return textContentOf(element).slice(0, MAX_NAME);
  let text = "";
  const showsText = naming.includeHidden || depth === 0 || hasVisibility(element);
  for (const child of naming.includeHidden ? renderedChildren(element) : shownChildren(element, naming.entersCollapsed)) {
    if (text.length > MAX_NAME * 4 && squash(text).length > MAX_NAME) break;
    if (isText(child)) {
      if (showsText) text += child.data;
    } else if (isElement(child) && child !== naming.subject && isSpoken(child, naming)) {
      const inner = contributionOf(child, naming, depth + 1);
      text +=
        /^(inline|contents)$/.test(displayOf(child)) && !is(child, "br") ? raisedMark(text, child, inner) + inner : ` ${inner} `;
    }
  }
  return naming.atRest ? text : withGeneratedText(element, text);
}

function isSpoken(element: Element, naming: Naming): boolean {
  if (naming.includeHidden) return !/^(script|style)$/.test(tagOf(element));
  if (naming.atRest && (WIDGET_ROLES.has(roleOf(element)) || /absolute|fixed/.test(styleOf(element).position))) return false;
  // A tree item's name leaves out the items beneath it.
  return isRendered(element) && attr(element, "aria-hidden") !== "true" && !/^(group|menu)$/.test(attr(element, "role") ?? "");
}
