// Finds the live elements that could be the one meant: by a ref whose node is gone, by a flow's target, or by `find`.
import { WILDCARD } from "../../lib/pattern.js";
import type { Locator } from "../../rpc/flow.js";
import { shownRole } from "../aria/clickable.js";
import { lookForGeneratedText } from "../aria/generated.js";
import { nameOf } from "../aria/names.js";
import { roleOf } from "../aria/roles.js";
import { isVisible, surfaceOf } from "../dom/layout.js";
import { closest, contains, isElement, parentOf } from "../dom/nodes.js";
import { perPass } from "../dom/pass.js";
import { everywhere, isInert } from "../dom/query.js";
import { shownChildren } from "../dom/walk.js";
import { compare, type Question } from "./compare.js";
import { type Fingerprint, isRow } from "./fingerprint.js";
import type { Verdict } from "./judge.js";
import { fingerprintOf, marksOf, pageOf } from "./read/element.js";
import { elementsByTag, idsOf } from "./read/look-alikes.js";
import { rootOf } from "./read/record-text.js";
import { descriptionOf, judgeSaved, plain } from "./saved.js";

const isInRecord = ({ records }: Fingerprint): boolean =>
  records.some(({ kind }) => /^(row|beside|box|heading|title)$/.test(kind));

/** The verdict on an element as a redrawn copy of the original. Undefined where it is none. */
export function asCopy(question: Question, element: Element): Verdict | undefined {
  const { print } = question;
  if (roleOf(element) !== print.role || marksOf(element) !== print.marks) return undefined;
  // The same row on another path may be another list's. A landmark's text is compared, and a menu's link leads where it did.
  const isSamePath = print.route.split("?")[0] === pageOf(document).route.split("?")[0];
  const isMenuLink = /^(#?\/|https?:)/.test(print.href ?? "");
  if (!isSamePath && !isMenuLink && !print.records.some(({ kind }) => kind === "landmark")) return undefined;
  const verdict = print.strongIds.every((id) => idsOf(element).includes(id)) ? compare(question, element, false) : undefined;
  // An element in a row or under a heading is no copy of one that was in none.
  return verdict?.level === "stale" || (verdict && !isInRecord(print) && isInRecord(fingerprintOf(element)))
    ? undefined
    : verdict;
}

export const copiesOf = (question: Question): { element: Element; verdict: Verdict }[] =>
  elementsByTag(question.print.tag).flatMap((element) => {
    const verdict = asCopy(question, element);
    return verdict ? [{ element, verdict }] : [];
  });

/** In a box that clips it away, such as a closed pane. */
function isFoldedAway(element: Element): boolean {
  const hides = (box: Element): boolean => !shownChildren(box).some((child) => isElement(child) && contains(child, element));
  return !!closest(parentOf(element), hides);
}

export const isShown = (element: Element): boolean =>
  isVisible(surfaceOf(element)) && !isInert(element) && !isFoldedAway(surfaceOf(element));

export const withRole = perPass((role: string): Element[] => everywhere("*").filter((element) => shownRole(element) === role));

/** A page may draw the same control either way, even within one list. */
const KINDRED_ROLES: Record<string, string | undefined> = { button: "clickable", clickable: "button" };

function fits(saved: Locator, element: Element): boolean {
  // Reading records is slow, and every name that an element goes by is a part of its label.
  const label = nameOf(element);
  const mayFit = label.length > 200 || saved.name.split(WILDCARD).every((part) => plain(label).includes(part));
  return mayFit && judgeSaved(saved, element).level !== "stale";
}

function shownRowOf(element: Element): Element | undefined {
  const record = descriptionOf(element).print.records.find(isRow);
  const row = record && rootOf(element, record);
  return row && isShown(row) ? row : undefined;
}

export const isInShownRow = (element: Element): boolean => !!shownRowOf(element);

/** A row's buttons may show only under the pointer, so a hidden one counts where its row is shown and has no other. */
export function elementsFitting(saved: Locator): Element[] {
  lookForGeneratedText();
  const fittingAs = (role: string): Element[] => withRole(role).filter((element) => fits(saved, element));
  const exact = fittingAs(saved.role);
  const all =
    exact.length > 0 || !Object.hasOwn(KINDRED_ROLES, saved.role) ? exact : fittingAs(KINDRED_ROLES[saved.role] as string);
  const shown = all.filter(isShown);
  const inShownRows = all.filter((element) => {
    const row = shownRowOf(element);
    return row && !shown.some((each) => contains(row, each));
  });
  return saved.hidden && shown.length + inShownRows.length === 0 ? all : [...shown, ...inShownRows];
}
