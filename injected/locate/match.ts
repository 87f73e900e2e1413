// Finds the elements that a flow's target fits.

import { fitsInOrder, fitsText, WILDCARD } from "../../lib/pattern.js";
import type { Locator } from "../../rpc/flow.js";
import { shownRole } from "../aria/clickable.js";
import { lookForGeneratedText } from "../aria/generated.js";
import { nameOf } from "../aria/names.js";
import { isVisible, surfaceOf } from "../dom/layout.js";
import { closest, contains, focusedElement, isElement, parentOf, textContentOf } from "../dom/nodes.js";
import { perPass } from "../dom/pass.js";
import { everywhere, isInert } from "../dom/query.js";
import { shownChildren } from "../dom/walk.js";
import { best, recordTextOf, similarity, suggest } from "../refs/describe.js";
import type { PageApi } from "../wire.js";
import { classesOf, isWordy, MARK_NAMES, MARKS, type NamedRecord, plain, traitsOf } from "./traits.js";

const MAX_LISTED = 10;
/** A page may draw the same control either way, even within one list. */
const KINDRED_ROLES = new Map([
  ["button", "clickable"],
  ["clickable", "button"],
]);

/** In a box that clips it away, such as a closed pane. */
function isFoldedAway(element: Element): boolean {
  const hides = (box: Element): boolean => !shownChildren(box).some((child) => isElement(child) && contains(child, element));
  return !!closest(parentOf(element), hides);
}

export const isShown = (element: Element): boolean =>
  isVisible(surfaceOf(element)) && !isInert(element) && !isFoldedAway(surfaceOf(element));

const withRole = perPass((role: string): Element[] => everywhere("*").filter((element) => shownRole(element) === role));

const isAmong = (wanted: string[], found: string[]): boolean =>
  wanted.every((each) => found.some((text) => fitsText(each, text)));

const headingsIn = perPass((_: Document): string[] =>
  everywhere("h1, h2, h3, h4, h5, h6, [role=heading]")
    .filter(isVisible)
    .map((heading) => plain(textContentOf(heading))),
);

/** A row's first text may be only its status, and two sections may each have a row of one name. */
function isContradicted(element: Element, { name, record = [], details = [], also = [], under = [] }: Locator): boolean {
  const { records, row } = traitsOf(element);
  const [around, texts] = [records.flatMap((each) => each.texts), row?.texts ?? []];
  const hasNewWords = texts.some(
    (text) => isWordy(text) && ![name, ...record, ...details, ...also].some((known) => fitsText(known, text)),
  );
  const isElsewhere = (heading: string): boolean =>
    !isAmong([heading], [...around, ...texts]) && isAmong([heading], headingsIn(document));
  return (hasNewWords && !isAmong(also, texts)) || under.some(isElsewhere);
}

function fits(element: Element, locator: Locator): boolean {
  const { name, record = [], details = [], classes = [] } = locator;
  // Reading records is slow, and every name that an element has is a part of its label.
  if (!name.split(WILDCARD).every((part) => nameOf(element).length > 200 || plain(nameOf(element)).includes(part))) return false;
  const { names, records, row } = traitsOf(element);
  const isRecorded = ({ kind, texts }: NamedRecord): boolean =>
    record.some((text) => isAmong([text], texts)) || (kind === "row" && details.length > 0);
  return (
    isAmong([name], names) &&
    fitsInOrder(
      record,
      records.flatMap(({ texts }) => texts),
    ) &&
    records.filter(({ binds }) => binds).every(isRecorded) &&
    !isContradicted(element, locator) &&
    isAmong(details, row?.texts ?? []) &&
    MARK_NAMES.every((mark) => locator[mark] === undefined || fitsText(locator[mark] as string, MARKS[mark](element))) &&
    isAmong(classes, classesOf(element))
  );
}

/** A row's buttons may show only under the pointer, so a hidden one counts where its row is shown and has no other. */
export function elementsFitting(locator: Locator): Element[] {
  lookForGeneratedText();
  const fittingAs = (role = ""): Element[] => withRole(role).filter((element) => fits(element, locator));
  const exact = fittingAs(locator.role);
  const all = exact.length > 0 ? exact : fittingAs(KINDRED_ROLES.get(locator.role));
  const shown = all.filter(isShown);
  const inShownRows = all.filter((element) => {
    const row = traitsOf(element).row?.element;
    return row && isShown(row) && !shown.some((each) => contains(row, each));
  });
  return locator.hidden && shown.length + inShownRows.length === 0 ? all : [...shown, ...inShownRows];
}

export const fitting: PageApi["fitting"] = (locator) => {
  const elements = elementsFitting(locator);
  const fitting = elements
    .slice(0, MAX_LISTED)
    .map((element) => ({ ...suggest(element), focused: element === focusedElement() }));
  return { total: elements.length, fitting };
};

export const nearlyFitting: PageApi["nearlyFitting"] = ({ role, name, record = [] }) => {
  const score = (element: Element): number =>
    (nameOf(element) === name ? 1 : similarity(name, nameOf(element))) +
    similarity(record.join(" "), recordTextOf(element) ?? "") / 2;
  const similar = best(withRole(role), score, 0.3);
  return similar.length > 0 ? similar : best(withRole(role), score, 0);
};
