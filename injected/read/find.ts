import { withoutLogin } from "../../rpc/errors.js";
import type { Match } from "../../rpc/shapes.js";
import { isInteractive, shownRole } from "../aria/clickable.js";
import { lookForGeneratedText } from "../aria/generated.js";
import { nameOf } from "../aria/names.js";
import { isWidget, roleOf } from "../aria/roles.js";
import { compoundOf } from "../compound.js";
import { isVisible, rectOf, rounded, surfaceOf } from "../dom/layout.js";
import { attr, closest, fold, is, parentOf, textContentOf } from "../dom/nodes.js";
import { isInline, walk } from "../dom/walk.js";
import { describe, recordTextOf } from "../refs/describe.js";
import { redactedApart } from "../secrets/redaction.js";
import { selectForCaller } from "../secrets/selectors.js";
import { isUnseen } from "../sight/controls.js";
import { joined, keepsFor, piecesOf, readText, seenText, sightWithin, type TextVisitor } from "../sight/reader.js";
import { hasInk, type Sight } from "../sight/sight.js";
import type { FindQuery, ReadingApi, Showing, ShowsQuery, SightOptions } from "../wire.js";
import { actionableItems, outline } from "./outline.js";

/** Every rendered element in reading order, and those of them that are the innermost to hold the text. */
function survey(wanted: string | undefined, options: SightOptions): { rendered: Element[]; holders: Set<Element> } {
  const rendered: Element[] = [];
  const holders = new Set<Element>();
  const visitor: TextVisitor<{ text: string }> = {
    enter(element) {
      rendered.push(element);
      // The input of a styled checkbox may not be rendered itself.
      if (is(element, "label") && element.control && surfaceOf(element.control) === element) rendered.push(element.control);
      return { text: "" };
    },
    text(text, state) {
      state.text += text;
    },
    icon(name, state) {
      state.text += ` ${name} `;
    },
    leave(element, state, parent) {
      if (!wanted) return;
      if (fold(state.text).includes(wanted)) holders.add(element);
      else {
        // Only the ends can still be part of a match that spans elements.
        const keep = wanted.length * 4 + 200;
        // What a cut leaves of a secret would not be known for one.
        const whole = state.text.length > keep * 2 ? redactedApart(state.text) : state.text;
        const text = whole.length > keep * 2 ? `${whole.slice(0, keep)}\0${whole.slice(-keep)}` : whole;
        parent.text += isInline(element) ? text : ` ${text} `;
      }
    },
  };
  if (wanted) readText(document.documentElement, { text: "" }, visitor, options);
  else walk(document.documentElement, { text: "" }, { enter: visitor.enter, text() {} });
  return { rendered: [...new Set(rendered)], holders };
}

/** Text inside a control stands for the control. */
function controlAround(element: Element): Element {
  const control = closest(element, (each) => isWidget(each) || (is(each, "label") && each.control));
  if (control) return is(control, "label") && !isWidget(control) ? (control.control as Element) : control;
  const parent = parentOf(element);
  return !isInteractive(element) && parent && isInteractive(parent) ? parent : element;
}

function matching(query: FindQuery): Element[] {
  const { selector, text, role } = query;
  const wanted = text ? fold(text) : undefined;
  const wantedRole = role?.trim().toLowerCase();
  const hasRole = (element: Element): boolean => roleOf(element) === wantedRole || shownRole(element) === wantedRole;
  const isNamed = (element: Element): boolean => !wanted || fold(nameOf(element)).includes(wanted);
  // Unseen text still names a control. Anything else that has a name of its own has it from an attribute.
  const goesByName = (element: Element): boolean =>
    isInteractive(element) ||
    !hasInk(textContentOf(element)) ||
    attr(element, "aria-label") !== null ||
    attr(element, "aria-labelledby") !== null;
  const hasText = (element: Element): boolean =>
    !wanted || (isNamed(element) && goesByName(element)) || fold(seenText(element, keepsFor(query))).includes(wanted);
  if (selector) return selectForCaller(selector).filter((element) => (!wantedRole || hasRole(element)) && hasText(element));
  if (wantedRole === "clickable") {
    const items = actionableItems(outline(document.documentElement));
    return items
      .filter(
        (item) => (item.role === wantedRole || (item.role === "canvas" && isInteractive(item.element))) && hasText(item.element),
      )
      .map((item) => item.element);
  }
  const { rendered, holders } = survey(wantedRole ? undefined : wanted, query);
  if (wantedRole) return rendered.filter((element) => hasRole(element) && hasText(element));
  const found = new Set([...holders].map(controlAround));
  const named = (element: Element): boolean => isWidget(element) && isNamed(element);
  return rendered.filter((element) => found.has(element) || named(element));
}

/** A control that a person sees may have been found by words in it that no person does. */
const hasOnlyUnseen = (element: Element, text: string | undefined): boolean =>
  !!text &&
  fold(textContentOf(element)).includes(fold(text)) &&
  seenText(element) !== "" &&
  !fold(seenText(element)).includes(fold(text));

export function find(query: FindQuery): ReturnType<ReadingApi["find"]> {
  lookForGeneratedText();
  const elements = document.documentElement ? matching(query) : [];
  const matches = elements.slice(0, query.limit).map((element): Match & { unseen?: true } => {
    const surface = surfaceOf(element);
    return {
      ...describe(element, { client: query.client }),
      href:
        is(element, "a") && attr(element, "href") !== null && typeof element.href === "string"
          ? withoutLogin(element.href)
          : undefined,
      rect: rounded(rectOf(surface)),
      visible: isVisible(surface),
      unseen:
        (isVisible(surface) && (query.inUnseenFrame || isUnseen(element) || hasOnlyUnseen(element, query.text))) || undefined,
      compound: compoundOf(element),
      record: recordTextOf(element),
    };
  });
  return { total: elements.length, matches };
}

export function shows(query: ShowsQuery): Showing {
  const { selector, text = "" } = query;
  if (selector !== undefined) return selectForCaller(selector).some((element) => isVisible(surfaceOf(element)));
  const root = document.documentElement;
  if (!root) return false;
  lookForGeneratedText();
  // A message that is faded out has not been shown yet, or is gone.
  const keeps = (sight: Sight): boolean => query.unseen || (sight !== "unseen" && sight !== "faded");
  const pieces = piecesOf(root);
  const has = (test: (sight: Sight) => boolean): boolean =>
    fold(joined(pieces, (sight) => test(sightWithin(sight, query)))).includes(fold(text));
  return has((sight) => sight === "seen") || (has(keeps) && "unseen");
}
