// Takes an element's fingerprint, and puts a live element before the rules.
import { nameOf, restingNameOf } from "../aria/names.js";
import { FIELD_ROLES, roleOf, TEXT_ROLES } from "../aria/roles.js";
import { causeOfChange, markOf } from "../changes/mutations.js";
import { isUnchangedSince, type Mark } from "../dom/facts.js";
import { attr, inherited, inputType, matches, parentOf, tagOf } from "../dom/nodes.js";
import { perPass } from "../dom/pass.js";
import { volatileReads } from "../dom/volatile.js";
import { follow, ownChanges, ownFaceChanges } from "./causes.js";
import { faceOf } from "./face.js";
import { type Face, type Fingerprint, leadsSomewhere, type RecordPrint, textOf } from "./fingerprint.js";
import { elementsByTag, hasNumberedRival, idsOf, isStrongId, lookAlikesOf, plainLabel } from "./look-alikes.js";
import { holderOf, isRowByRole, keysOf } from "./pieces.js";
import { partsOfRow, placeAbove, readRecord } from "./readers.js";
import { recordsOf, standingOf } from "./records.js";
import { canBeRecycled, judge, type Sighting, showsAnotherRow, type Verdict } from "./rules.js";

/** The kinds of record round an element. A move into a dialog, say, is a move to another record. */
const settingWithin = inherited("", (element, above: string): string => {
  const role = roleOf(element);
  return above.length < 60
    ? above + (isRowByRole(element) ? "r" : role === "form" ? "f" : role.endsWith("dialog") ? "d" : "")
    : above;
});

function marksOf(element: Element): string {
  const type = inputType(element);
  const value = type === "radio" || type === "checkbox" || tagOf(element) === "button" ? attr(element, "value") : "";
  const parent = parentOf(element);
  // A "show password" button changes the type, not the field.
  return [type === "password" ? "text" : type, value, textOf(keysOf(element)), parent && settingWithin(parent)].join(" ");
}

const pageOf = perPass(
  ({ location, documentElement }: Document): Pick<Fingerprint, "route" | "language"> => ({
    route: location.pathname + location.search + (/^#[/!]/.test(location.hash) ? location.hash : ""),
    language: attr(documentElement, "lang"),
  }),
);

export const contextOf = perPass((element: Element): Pick<Fingerprint, "strongIds" | "records" | "isField"> => {
  const label = plainLabel(element);
  const isField = FIELD_ROLES.has(roleOf(element)) && (label !== "" || TEXT_ROLES.has(roleOf(element)));
  const traits = { lookAlikes: lookAlikesOf(element), label, isField, isLink: leadsSomewhere(attr(element, "href")) };
  return { strongIds: idsOf(element).filter(isStrongId), records: recordsOf(element, traits), isField };
});

const textOfRecord = perPass(textOf);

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
  const context = contextOf(element);
  for (const { kind, hops } of context.records) follow(placeAbove(element, hops)?.root ?? element, kind);
  return {
    tag: tagOf(element),
    role: roleOf(element),
    marks: marksOf(element),
    ...faceOf(element),
    restingLabel: matches(element, ":hover") ? restingNameOf(element) : undefined,
    ids: idsOf(element),
    ...context,
    hasLookAlike: lookAlikesOf(element).length > 1,
    hasNumberedRival: hasNumberedRival(element),
    twinned: twinsOf(element).length > 1,
    ...pageOf(document),
  };
}

/** Who asks about a fingerprint, and what is known of the time since it was taken. */
export interface Inquiry {
  print: Fingerprint;
  issuedAt: number;
  client?: string;
}

/** What the pointer adds to a label, such as a tooltip, is a state and not a change. */
function faceAtRest(print: Fingerprint, element: Element): Face {
  const face = faceOf(element);
  if (face.label === print.label) return face;
  const isHovered = matches(element, ":hover") && face.label.includes(print.label);
  const [was, now] = [print.restingLabel ?? print.label, isHovered ? restingNameOf(element) : face.label];
  return was !== "" && was === now ? { ...face, label: print.label } : face;
}

function sight({ print, issuedAt, client }: Inquiry, element: Element, isSameNode: boolean): Sighting {
  const rootOf = (record: RecordPrint): Element => placeAbove(element, record.hops)?.root ?? element;
  return {
    ...faceAtRest(print, element),
    ids: idsOf(element),
    ...pageOf(document),
    isSameNode,
    read(record) {
      const place = placeAbove(element, record.hops);
      return place && readRecord(record, place);
    },
    sharesName: (row) => standingOf(rootOf(row)) === "shared",
    hasNumberedRival: () => hasNumberedRival(element),
    ownFaceChanges: () => ownFaceChanges(element, client, issuedAt),
    ownChanges: (record) => ownChanges(element, rootOf(record), record.kind, client, issuedAt),
    causeOf: (piece) => causeOfChange(holderOf(piece), issuedAt),
  };
}

/** What tells a snapshot that a fingerprint still holds. */
export interface Witnesses {
  /** Of the element, and of each record in which any change is a mutation. */
  marks: Mark[];
  /** The other records, which must be read again. */
  unmarked: RecordPrint[];
  isNameVolatile: boolean;
}

export function witnessesFor(element: Element, { records }: Fingerprint): Witnesses {
  const reads = volatileReads();
  nameOf(element);
  const witnesses: Witnesses = { isNameVolatile: volatileReads() !== reads, marks: [markOf(element)], unmarked: [] };
  for (const record of records) {
    const { kind, hops, pieces } = record;
    if (kind === "landmark") continue;
    const root = placeAbove(element, kind === "beside" ? hops + 1 : hops)?.root;
    const isMarkup = /^(row|outer|beside|heading|box)$/.test(kind) && !pieces.some((piece) => piece.kind === "value");
    if (root && isMarkup && partsOfRow(root).length === 1 && (kind !== "row" || !hasFields(root)))
      witnesses.marks.push(markOf(root));
    else witnesses.unmarked.push(record);
  }
  return witnesses;
}

/** A field's value changes with no mutation. */
const hasFields = perPass((root: Element): boolean => !!Element.prototype.querySelector.call(root, "input, textarea, select"));

/** A snapshot's short cut for a ref that was exact at the one before. A ref that is used is always compared in full. */
export function seemsUnchanged(print: Fingerprint, element: Element, witnesses: Witnesses, since: number): boolean {
  const { marks, unmarked, isNameVolatile } = witnesses;
  const changed = marks.findIndex((mark) => !isUnchangedSince(since, mark));
  if (changed === 0 || (isNameVolatile && nameOf(element) !== print.label) || pageOf(document).route !== print.route)
    return false;
  return (changed < 0 ? unmarked : print.records).every((record) => {
    if (record.kind === "landmark") return true;
    const place = placeAbove(element, record.hops);
    if (!place) return false;
    const root = record.kind === "beside" ? parentOf(place.root) : place.root;
    if (root && !unmarked.includes(record) && isUnchangedSince(since, markOf(root))) return true;
    return textOfRecord(readRecord(record, place)) === textOfRecord(record.pieces);
  });
}

/** How well the node that the ref was issued for still fits its fingerprint. */
export function compare(inquiry: Inquiry, element: Element): Verdict {
  const { print } = inquiry;
  const [role, marks] = [roleOf(element), marksOf(element)];
  const verdict = judge(print, sight(inquiry, element, true));
  if (verdict.level === "stale" || (role === print.role && marks === print.marks)) return verdict;
  const [from, to] = role === print.role ? [print.marks.trim(), marks.trim()] : [print.role, role];
  return { level: "stale", drift: { from, to } };
}

export const wasRecycled = (inquiry: Inquiry, element: Element): boolean =>
  inquiry.print.records.some(canBeRecycled) && showsAnotherRow(inquiry.print, sight(inquiry, element, true));

/** The live elements that could be a redrawn copy of the original. */
export function copiesOf(inquiry: Inquiry): { element: Element; verdict: Verdict }[] {
  const { print } = inquiry;
  const kinds = (records: RecordPrint[]): string =>
    records.flatMap(({ kind }) => (/^(row|beside|box|heading)$/.test(kind) ? [kind === "heading" ? "h" : "r"] : [])).join("");
  const isSameSort = (element: Element): boolean =>
    roleOf(element) === print.role &&
    print.strongIds.every((id) => idsOf(element).includes(id)) &&
    marksOf(element) === print.marks;
  // An element that belongs to a record, where the original belonged to none, sits somewhere else.
  const isPlacedAlike = (element: Element): boolean => kinds(print.records) !== "" || kinds(contextOf(element).records) === "";
  // A row is not tied to a route, but the same row on another path may be another list's.
  const isSamePage =
    print.route.split("?")[0] === pageOf(document).route.split("?")[0] || print.records.some(({ kind }) => kind === "landmark");
  return (isSamePage ? elementsByTag(print.tag) : []).filter(isSameSort).flatMap((element) => {
    const verdict = judge(print, sight(inquiry, element, false));
    return verdict.level !== "stale" && isPlacedAlike(element) ? [{ element, verdict }] : [];
  });
}
