// Takes an element's fingerprint.
import { nameOf, restingNameOf } from "../../aria/names.js";
import { FIELD_ROLES, isWidget, roleOf, TEXT_ROLES } from "../../aria/roles.js";
import { isScrollable } from "../../dom/layout.js";
import { attr, inherited, inputType, matches, parentOf, tagOf } from "../../dom/nodes.js";
import { perPass } from "../../dom/pass.js";
import { type Appearance, type Fingerprint, leadsSomewhere, textOf } from "../fingerprint.js";
import { hasNumberedRival, iconOf, idsOf, isStrongId, lookAlikesOf, plainLabel } from "./look-alikes.js";
import { isRowByRole, keysOf } from "./pieces.js";
import { recordsOf } from "./records.js";

/** The picture in a control that has a state shows that state, and so says nothing of which control it is. */
const STATEFUL =
  "[aria-checked], [aria-pressed], [aria-expanded], [aria-selected], [contenteditable], [role=combobox], [role=textbox]";

export function appearanceOf(element: Element): Appearance {
  const label = nameOf(element);
  const hasIcon = !label && !matches(element, STATEFUL) && !isScrollable(element);
  return { label, icon: hasIcon ? iconOf(element) : "", href: attr(element, "href") };
}

/** A letter for each row, form and dialog round an element, so that a button in a dialog never stands in for one outside. */
const settingWithin = inherited("", (element, above: string): string => {
  const role = roleOf(element);
  return above.length < 60
    ? above + (isRowByRole(element) ? "r" : role === "form" ? "f" : role.endsWith("dialog") ? "d" : "")
    : above;
});

export function marksOf(element: Element): string {
  const type = inputType(element);
  const value = type === "radio" || type === "checkbox" || tagOf(element) === "button" ? attr(element, "value") : "";
  const parent = parentOf(element);
  // A "show password" button changes the type, not the field.
  return [type === "password" ? "text" : type, value, textOf(keysOf(element)), parent && settingWithin(parent)].join(" ");
}

export const pageOf = perPass(
  ({ location, documentElement }: Document): Pick<Fingerprint, "route" | "language"> => ({
    route: location.pathname + location.search + (/^#[/!]/.test(location.hash) ? location.hash : ""),
    // A document has no root between document.open() and the first write.
    language: documentElement && attr(documentElement, "lang"),
  }),
);

const contextOf = perPass((element: Element): Pick<Fingerprint, "strongIds" | "records" | "isField"> => {
  const label = plainLabel(element);
  const isField = FIELD_ROLES.has(roleOf(element)) && (label !== "" || TEXT_ROLES.has(roleOf(element)));
  const clues = { lookAlikes: lookAlikesOf(element), label, isField, isLink: leadsSomewhere(attr(element, "href")) };
  return { strongIds: idsOf(element).filter(isStrongId), records: recordsOf(element, clues), isField };
});

export const textOfRecord = perPass(textOf);

const identityOf = perPass((element: Element): string => {
  const { strongIds, records } = contextOf(element);
  const texts = records.filter(({ kind }) => kind !== "landmark").map(({ pieces }) => textOfRecord(pieces).slice(0, 2000));
  return [marksOf(element), strongIds, ...texts].join("\0");
});

const byIdentity = perPass((lookAlikes: Element[]): Map<string, Element[]> => Map.groupBy(lookAlikes, identityOf));

/** The elements that no fingerprint could tell from this one, itself included. */
export function twinsOf(element: Element): Element[] {
  const lookAlikes = lookAlikesOf(element);
  return lookAlikes.length > 1 ? (byIdentity(lookAlikes).get(identityOf(element)) ?? []) : lookAlikes;
}

export function fingerprintOf(element: Element): Fingerprint {
  return {
    tag: tagOf(element),
    role: roleOf(element),
    marks: marksOf(element),
    ...appearanceOf(element),
    restingLabel: matches(element, ":hover") ? restingNameOf(element) : undefined,
    ownText: isWidget(element) ? undefined : plainLabel(element),
    ids: idsOf(element),
    ...contextOf(element),
    hasLookAlike: lookAlikesOf(element).length > 1,
    hasNumberedRival: hasNumberedRival(element),
    hasTwin: twinsOf(element).length > 1,
    ...pageOf(document),
  };
}
