import { withoutLogin } from "../../rpc/errors.js";
import type { Match } from "../../rpc/shapes.js";
import { isInteractive, shownRole } from "../aria/clickable.js";
import { lookForGeneratedText } from "../aria/generated.js";
import { nameOf } from "../aria/names.js";
import { isWidget, roleOf } from "../aria/roles.js";
import { compoundOf } from "../compound.js";
import { isVisible, rectOf, rounded, surfaceOf } from "../dom/layout.js";
import { attr, closest, fold, is, parentOf } from "../dom/nodes.js";
import { select } from "../dom/query.js";
import { isInline, visibleText, walk } from "../dom/walk.js";
import { describe, recordTextOf } from "../refs/describe.js";
import type { PageApi } from "../wire.js";
import { actionableItems, outline } from "./outline.js";

type Query = Parameters<PageApi["find"]>[0];

/** Every rendered element in reading order, and those of them that are the innermost to hold the text. */
function survey(wanted: string | undefined): { rendered: Element[]; holders: Set<Element> } {
  const rendered: Element[] = [];
  const holders = new Set<Element>();
  walk(
    document.documentElement,
    { text: "" },
    {
      enter(element) {
        rendered.push(element);
        // The input of a styled checkbox may not be rendered itself.
        if (is(element, "label") && element.control && surfaceOf(element.control) === element) rendered.push(element.control);
        return { text: "" };
      },
      text(node, state) {
        if (wanted) state.text += node.data;
      },
      leave(element, state, parent) {
        if (!wanted) return;
        if (fold(state.text).includes(wanted)) holders.add(element);
        else {
          // Only the ends can still be part of a match that spans elements.
          const keep = wanted.length * 4 + 200;
          const text = state.text.length > keep * 2 ? `${state.text.slice(0, keep)}\0${state.text.slice(-keep)}` : state.text;
          parent.text += isInline(element) ? text : ` ${text} `;
        }
      },
    },
  );
  return { rendered: [...new Set(rendered)], holders };
}

/** Text inside a control stands for the control. */
function controlAround(element: Element): Element {
  const control = closest(element, (each) => isWidget(each) || (is(each, "label") && each.control));
  if (control) return is(control, "label") && !isWidget(control) ? (control.control as Element) : control;
  const parent = parentOf(element);
  return !isInteractive(element) && parent && isInteractive(parent) ? parent : element;
}

function matching({ selector, text, role }: Query): Element[] {
  const wanted = text ? fold(text) : undefined;
  const wantedRole = role?.trim().toLowerCase();
  const hasRole = (element: Element): boolean => roleOf(element) === wantedRole || shownRole(element) === wantedRole;
  const isNamed = (element: Element): boolean => !wanted || fold(nameOf(element)).includes(wanted);
  const hasText = (element: Element): boolean => isNamed(element) || fold(visibleText(element)).includes(wanted ?? "");
  if (selector) return select(selector).filter((element) => (!wantedRole || hasRole(element)) && hasText(element));
  if (wantedRole === "clickable") {
    const items = actionableItems(outline(document.documentElement));
    return items
      .filter(
        (item) => (item.role === wantedRole || (item.role === "canvas" && isInteractive(item.element))) && hasText(item.element),
      )
      .map((item) => item.element);
  }
  const { rendered, holders } = survey(wantedRole ? undefined : wanted);
  if (wantedRole) return rendered.filter((element) => hasRole(element) && hasText(element));
  const found = new Set([...holders].map(controlAround));
  const named = (element: Element): boolean => (isWidget(element) || roleOf(element) === "img") && isNamed(element);
  return rendered.filter((element) => found.has(element) || named(element));
}

export function find(query: Query): { total: number; matches: Match[] } {
  lookForGeneratedText();
  const elements = document.documentElement ? matching(query) : [];
  const matches = elements.slice(0, query.limit).map((element): Match => {
    const surface = surfaceOf(element);
    return {
      ...describe(element, { client: query.client }),
      href:
        is(element, "a") && attr(element, "href") !== null && typeof element.href === "string"
          ? withoutLogin(element.href)
          : undefined,
      rect: rounded(rectOf(surface)),
      visible: isVisible(surface),
      compound: compoundOf(element),
      record: recordTextOf(element),
    };
  });
  return { total: elements.length, matches };
}

export function shows({ selector, text }: { selector?: string; text?: string }): boolean {
  if (selector !== undefined) return select(selector).some((element) => isVisible(surfaceOf(element)));
  return !!document.documentElement && fold(visibleText(document.documentElement)).includes(fold(text ?? ""));
}
