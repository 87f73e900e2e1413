// What a control's line calls it, and which of its text is left for the lines beneath. Each word is printed once.
import { textDrawnIn } from "../aria/caption.js";
import { hintOf, tooltipBeyond } from "../aria/hint.js";
import { nameOf, nameWithValues } from "../aria/names.js";
import { isPassword } from "../aria/password.js";
import { FIELD_ROLES, isEditingHost, roleOf, WIDGET_ROLES } from "../aria/roles.js";
import { attr, childrenOf, cut, fold, is, squash } from "../dom/nodes.js";
import { labelsOf } from "../dom/query.js";
import { addEmphasis } from "../drawn/emphasis.js";
import { hasWords, seenText } from "../sight/reader.js";
import { hasInk } from "../sight/sight.js";
import type { States } from "../wire.js";
import { MAX_SHOWN_TEXT } from "./classify.js";
import { contentOf, type Item, type Part, textItem } from "./item.js";

export interface Wording {
  name: string;
  /** Printed before the control's own states, and after them. */
  states: States;
  after: States;
  children: Part[];
}

const MAX_CLICKABLE_NAME = 80;
const WORDY = /[\p{L}\p{N}]/u;

const compact = (text: string): string => text.replace(/[\s\p{Cs}\p{Co}\u200b]/gu, "");

/** A name and a text may be spaced differently, or the name may leave out the text's symbols. */
const says = (name: string, text: string): boolean =>
  !WORDY.test(text) ||
  hasWords(name, text) ||
  compact(name) === compact(text) ||
  hasWords(name, text.replace(/^[^\p{L}\p{N}]+ |\s*[*:]+$| [^\p{L}\p{N}]+$|\p{Co}/gu, ""));

const hasOwnLabel = (element: Element): boolean => !!(attr(element, "aria-label") || attr(element, "aria-labelledby"));

/** A name that is made from the text also has what stands between its pieces, such as a picture's name or a link. */
const isIn = (name: string, text: string, element: Element): boolean =>
  says(name, text) || (!hasOwnLabel(element) && text.split(" ").every((word) => says(name, word)));

/** The lines for the item's own text, where `name` does not already give it. */
export function textBeyond(item: Item, name: string): Part[] {
  if (item.ownText === name && item.unseenText === "") return [];
  const [seen, unseen] = [item.ownText, item.unseenText].map(squash).map((text) => (isIn(name, text, item.element) ? "" : text));
  return [...(seen ? [seen] : []), ...(unseen ? [textItem(item, unseen, { unseen: true })] : [])];
}

/** The words that a person sees on a field: its label's, or those on its face. */
function wordsOnField(field: Element): string {
  if (is(field, "input") && /^(button|submit|reset)$/.test(field.type)) return field.value;
  return squash(
    labelsOf(field)
      .map((label) => seenText(label))
      .join(" "),
  );
}

function addFieldWords(field: Element, role: string, { name, states, after }: Wording): void {
  const words = wordsOnField(field);
  if (words.length <= MAX_SHOWN_TEXT && ![field, ...labelsOf(field)].every((source) => isIn(name, words, source)))
    states.text = words;
  if (isEditingHost(field) && !isPassword(field) && childrenOf(field).length > 0) addEmphasis(field, after);
  if (!(is(field, "input") || is(field, "textarea")) || field.value !== "") return;
  const choice = role === "combobox" && !states.text ? textDrawnIn(field) : undefined;
  if (choice && !says(name, choice)) states.text = choice;
  const placeholder = squash(field.placeholder);
  if (!says(name, placeholder)) after.placeholder = cut(placeholder, MAX_SHOWN_TEXT);
}

function widgetWording(item: Item): Wording {
  const { element, role } = item;
  const isField = FIELD_ROLES.has(role) || is(element, "input");
  const text = squash(item.ownText);
  let name = isField ? nameWithValues(element) : nameOf(element);
  // An icon beside its own words is named twice, and a long name is cut.
  if (
    text &&
    text !== name &&
    (fold(name) === fold(`${text} ${text}`) || (name.endsWith("…") && compact(text).startsWith(compact(name.slice(0, -1)))))
  )
    name = text;
  const beyond = textBeyond(item, name);
  const wording: Wording = { name, states: {}, after: {}, children: item.children };
  if (beyond[0] === text && text.length <= MAX_SHOWN_TEXT) wording.states.text = beyond.shift() as string;
  if (beyond.length > 0) wording.children = [...beyond, ...item.children];
  if (isField) addFieldWords(element, role, wording);
  return wording;
}

const isLine = (part: Part): part is string => typeof part === "string";
const isHeading = (part: Part): part is Item => !isLine(part) && part.role === "heading";
const hasUnseenText = (element: Element): boolean => seenText(element, (sight) => sight !== "seen") !== "";

/** Anything else that takes clicks goes by its text: all of it where that is short, and otherwise its first line. */
function clickableWording(item: Item, interactive: boolean): Wording {
  const { element } = item;
  const parts = contentOf(item);
  const whole = nameOf(element);
  const wording = (name: string, children: Part[], states: States = {}): Wording => ({ name, states, after: {}, children });
  if (!interactive && parts.some((part) => !isLine(part) && part.states?.preformatted)) return wording("", parts);
  const first = parts.findIndex((part) =>
    isLine(part) ? WORDY.test(part) : isHeading(part) && hasInk(part.ownText) && part.children.length === 0,
  );
  const rest = parts.filter((part) => !isLine(part) || !isIn(whole, part, element));
  const [only] = rest;
  if (hasOwnLabel(element))
    return rest.length === 1 && typeof only === "string" && only.length <= MAX_SHOWN_TEXT
      ? wording(whole, [], { text: only })
      : wording(whole, rest);
  if (first < 0) return wording(cut(whole, MAX_CLICKABLE_NAME), rest);
  // A row's cells keep their bars, and a heading is not said a second time.
  if (roleOf(element) !== "row" && !parts.some(isHeading)) {
    const short = hasUnseenText(element) ? seenText(element) : whole;
    const beneath = parts.filter((part) => !isLine(part) || !isIn(short, part, element));
    if (short.length <= MAX_CLICKABLE_NAME && !beneath.some(isLine)) return wording(short, beneath);
  }
  const title = parts[first] as Part;
  return wording(isLine(title) ? title : squash(title.ownText), parts.toSpliced(first, 1));
}

export function wordingOf(item: Item, interactive: boolean): Wording {
  const { element, kind, role, children } = item;
  if (kind !== "control") return { name: nameOf(element), states: {}, after: {}, children };
  const wording = WIDGET_ROLES.has(role) ? widgetWording(item) : clickableWording(item, interactive);
  const isNameless = wording.name === "" && nameOf(element) === "";
  const hint = isNameless ? hintOf(element) : undefined;
  if (hint && hint !== wording.states.text) wording.states = { hint, ...wording.states };
  const title = isNameless ? undefined : tooltipBeyond(element);
  if (title && !says(wording.name, title)) wording.after.title = title;
  return wording;
}
