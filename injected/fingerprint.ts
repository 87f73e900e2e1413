import { nameOf, restingNameOf } from "./aria/names.js";
import { isWidget, roleOf } from "./aria/roles.js";
import { attr, closest, focusedElement, inputType, matches, tagOf, within } from "./dom/nodes.js";
import { perPass } from "./dom/pass.js";
import {
  elementsByTag,
  FIELD_TAGS,
  idPattern,
  idsOf,
  isCounterFree,
  isUnique,
  lookAlikesOf,
  plainLabel,
} from "./refs/look-alikes.js";
import { withoutCounters, withoutQuantities } from "./refs/numbers.js";
import { type Heading, headingOf } from "./refs/readings.js";
import { isInRow, type Scope, scopesOf, settingOf, stillIn } from "./refs/record.js";
import { keysOf } from "./refs/record-text.js";

interface Place {
  /** The path, ids in the query, and a fragment that is a route. */
  route: string;
  query: string;
  language: string | null;
}

/** What an element was when its ref was issued. Value and state are no part of it. */
export interface Fingerprint {
  tag: string;
  role: string;
  /** Input type, radio value and record keys: never free to drift. */
  marks: string;
  label: string;
  /** Where the pointer was on it, and may have added to its label: its text, and its name without that. */
  hovered: { text: string; name: string } | undefined;
  href: string | null;
  /** Its id, test id and name, whether or not they were unique. */
  ids: string[];
  /** Those that were unique and not generated. */
  strongIds: string[];
  /** For an element with no label, what its icon looked like. */
  icon: string;
  /** No other element's label differed from this one's only by a counter. */
  counterFree: boolean;
  scopes: Scope[];
  setting: string;
  heading: Heading;
  place: Place;
  /** Another element had the same fingerprint, so only this very node can be trusted. */
  twinned: boolean;
}

const ID_PARAMS = /(?<=[?&])(\w*(_id|Id)|id)=[^&]*/g;

function marksOf(element: Element): string {
  const type = inputType(element);
  const value = type === "radio" || type === "checkbox" || tagOf(element) === "button" ? attr(element, "value") : "";
  // A "show password" button changes the type, not the field.
  return `${type === "password" ? "text" : type} ${value ?? ""} ${keysOf(element)}`;
}

/** Of classes only those that name a picture count, since others follow the element's state. */
function iconOf(element: Element): string {
  const parts = [element, ...within(element, "i, span, img, svg, use, path").slice(0, 4)];
  const pictureOf = (part: Element): string | undefined =>
    attr(part, "d") ??
    attr(part, "src") ??
    attr(part, "href") ??
    attr(part, "class")
      ?.match(/\S*icon\S*|\b(fa|bi|mdi|lucide)-\S+/gi)
      ?.join();
  return parts.map(pictureOf).join("").slice(0, 300);
}

const contextOf = perPass((element: Element): Pick<Fingerprint, "strongIds" | "scopes" | "heading" | "setting"> => {
  const strongIds = idsOf(element).filter(isUnique);
  const traits = {
    labelledField: FIELD_TAGS.test(tagOf(element)) && plainLabel(element) !== "",
    strongId: strongIds.length > 0,
    dayNumber: /^[1-3]?\d$/.test(plainLabel(element)),
  };
  return {
    strongIds,
    scopes: scopesOf(element, lookAlikesOf(element), traits),
    heading: headingOf(element),
    setting: settingOf(element),
  };
});

const identityOf = perPass((element: Element): string => {
  const { strongIds, scopes, heading, setting } = contextOf(element);
  const records = scopes.map((scope) => (scope.strict ? scope.full : scope.key.join("\n")));
  return JSON.stringify([
    marksOf(element),
    strongIds,
    heading.text,
    setting,
    records,
    plainLabel(element) ? "" : iconOf(element),
  ]);
});

const byIdentity = perPass((lookAlikes: Element[]): Map<string, Element[]> => Map.groupBy(lookAlikes, identityOf));

/** The elements that no fingerprint could tell from this one, itself included. */
export function twinsOf(element: Element): Element[] {
  const lookAlikes = lookAlikesOf(element);
  return lookAlikes.length > 1 ? (byIdentity(lookAlikes).get(identityOf(element)) ?? []) : lookAlikes;
}

const placeOf = perPass(
  ({ location, documentElement }: Document): Place => ({
    route: location.pathname + (location.search.match(ID_PARAMS) ?? "") + (/^#[/!]/.test(location.hash) ? location.hash : ""),
    query: location.search,
    language: attr(documentElement, "lang"),
  }),
);

export function fingerprintOf(element: Element): Fingerprint {
  const label = nameOf(element);
  const { strongIds, scopes, heading, setting } = contextOf(element);
  return {
    tag: tagOf(element),
    role: roleOf(element),
    marks: marksOf(element),
    label,
    hovered: matches(element, ":hover") ? { text: plainLabel(element), name: restingNameOf(element) } : undefined,
    href: attr(element, "href"),
    ids: idsOf(element),
    strongIds,
    icon: label ? "" : iconOf(element),
    counterFree: isCounterFree(element),
    scopes,
    setting,
    heading,
    place: placeOf(document),
    twinned: twinsOf(element).length > 1,
  };
}

function onlyCounterDrifted(print: Fingerprint, element: Element): boolean {
  // A clickable row is named by its own text, prices included.
  const blank = (label: string): string => (isWidget(element) ? withoutCounters(label) : withoutQuantities(label, true));
  return print.counterFree && blank(print.label) === blank(nameOf(element)) && isCounterFree(element);
}

const isSameSort = (print: Fingerprint, element: Element): boolean =>
  roleOf(element) === print.role && marksOf(element) === print.marks && settingOf(element) === print.setting;

/** A side pane is chrome until its own heading changes. */
const inSiteChrome = (element: Element, newHeading: boolean): boolean =>
  !!closest(
    element,
    (each) =>
      /^(navigation|banner|contentinfo|tablist)$/.test(roleOf(each)) ||
      (roleOf(each) === "complementary" && !(newHeading && headingOf(each).text !== headingOf(element).text)),
  );

/** An application that changes its route, or the heading of a pane, is showing another record on the same nodes. */
function pageMovedOn(print: Fingerprint, element: Element): boolean {
  const { route, query } = placeOf(document);
  const newHeading = print.heading.text !== headingOf(element).text;
  const movedOn = print.place.route !== route || (newHeading && (print.heading.inPane || print.place.query !== query));
  // These say for themselves where they lead or what they are about.
  return (
    movedOn &&
    !isInRow(print.scopes) &&
    !/^(?!#$|javascript:)./.test(print.href ?? "") &&
    !inSiteChrome(element, newHeading) &&
    element !== focusedField()
  );
}

function focusedField(): Element | undefined {
  const focused = focusedElement();
  return focused && roleOf(focused).match(/^(searchbox|combobox)$/) ? focused : undefined;
}

function onlyHoverDiffers({ label, hovered }: Fingerprint, element: Element): boolean {
  if (hovered) return hovered.name !== "" && hovered.name === nameOf(element) && hovered.text === plainLabel(element);
  return label !== "" && matches(element, ":hover") && nameOf(element).includes(label) && restingNameOf(element) === label;
}

/** Whether the node's row, form or dialog still shows the same record, whatever became of its own label. */
export function inSameRecord(print: Fingerprint, element: Element): boolean {
  const label = nameOf(element);
  return stillIn(element, print.scopes, { sameNode: true, labels: label === print.label ? undefined : [print.label, label] });
}

/** How well the node that the ref was issued for still fits its fingerprint. */
export function compare(print: Fingerprint, element: Element): "exact" | "stable" | undefined {
  if (!isSameSort(print, element)) return undefined;
  const ids = idsOf(element);
  const hasStrongId = print.strongIds.some((id) => ids.includes(id));
  // In another language every heading differs, and none of them means another record.
  if (hasStrongId && print.place.language !== placeOf(document).language && !isInRow(print.scopes)) return "stable";
  if (pageMovedOn(print, element)) return undefined;
  const label = nameOf(element);
  const sameLabel = label === print.label ? label !== "" || iconOf(element) === print.icon : onlyHoverDiffers(print, element);
  if (!inSameRecord(print, element)) return undefined;
  const unchanged = attr(element, "href") === print.href && print.ids.every((id) => ids.includes(id));
  if (sameLabel && unchanged) return "exact";
  if (hasStrongId) return "stable";
  return unchanged && label !== "" && onlyCounterDrifted(print, element) ? "stable" : undefined;
}

/** The live elements that could be a redrawn copy of the original. Nothing about them may differ but quantities. */
export function copiesOf(print: Fingerprint): Element[] {
  const { route, query } = placeOf(document);
  if (print.place.route !== route || (print.place.query !== query && !isInRow(print.scopes) && !print.href)) return [];
  return elementsByTag(print.tag).filter(
    (element) =>
      attr(element, "href") === print.href &&
      idsOf(element).map(idPattern).join() === print.ids.map(idPattern).join() &&
      print.strongIds.every((id) => idsOf(element).includes(id)) &&
      isSameSort(print, element) &&
      stillIn(element, print.scopes, { sameNode: false }) &&
      headingOf(element).text === print.heading.text &&
      (nameOf(element) === print.label || onlyCounterDrifted(print, element)) &&
      (print.label !== "" || print.strongIds.length > 0 || iconOf(element) === print.icon) &&
      // A copy that is named by more records than the original was sits somewhere else.
      (print.scopes.length > 0 || contextOf(element).scopes.length === 0),
  );
}
