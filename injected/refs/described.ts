// A `find` target: the element that has a role and a name as a snapshot prints them, in a record that shows some texts.
import type { FindTarget } from "../../rpc/shapes.js";
import { shownRole } from "../aria/clickable.js";
import { lookForGeneratedText } from "../aria/generated.js";
import { nameOf } from "../aria/names.js";
import { roleOf } from "../aria/roles.js";
import { isModal } from "../aria/states.js";
import { closest, contains, cut, fold } from "../dom/nodes.js";
import { perPass } from "../dom/pass.js";
import { blockingDialog, everywhere } from "../dom/query.js";
import { isInShownRow, isShown } from "../identity/find.js";
import { isInRecordsWith, wordsOfAnotherRow } from "../identity/record-words.js";
import { Obstacle } from "../obstacle.js";
import { isPutAway } from "../read/entry.js";
import { actionableItems, outline } from "../read/outline.js";
import { wordingOf } from "../read/wording.js";
import { isUnseen } from "../sight/controls.js";
import type { PageApi } from "../wire.js";
import { best, recordTextOf, similarity, suggest } from "./describe.js";

const MAX_LISTED = 10;

/** The controls that a snapshot lists. Its line for one may have a shorter name than the element has, or a hint. */
const controlsOf = perPass((root: Element) => new Map(actionableItems(outline(root)).map((item) => [item.element, item])));

function namesOf(element: Element): string[] {
  const item = controlsOf(document.documentElement).get(element);
  const printed = item && wordingOf(item, false);
  return [nameOf(element), printed?.name, printed?.states.hint].filter((name) => typeof name === "string");
}

function withRole(written: string | undefined): Element[] {
  const controls = controlsOf(document.documentElement);
  const role = written && fold(written);
  if (role === "clickable") return [...controls.values()].filter((item) => item.role === role).map((item) => item.element);
  const has = (element: Element): boolean => {
    const own = roleOf(element);
    if (role) return own === role || controls.get(element)?.role === role || (role === "canvas" && shownRole(element) === role);
    return controls.has(element) || !/^(generic|none|presentation|)$/.test(own);
  };
  return everywhere("*").filter(has);
}

/** A cell has the name of the link in it, and a button that of its picture. With no role given, they are one thing. */
function withoutEchoes(elements: Element[]): Element[] {
  const controls = controlsOf(document.documentElement);
  const isEchoOf = (element: Element, other: Element): boolean =>
    other !== element &&
    (controls.has(other) === controls.has(element)
      ? contains(element, other)
      : controls.has(other) && (contains(element, other) || contains(other, element)));
  return elements.filter((element) => !elements.some((other) => isEchoOf(element, other)));
}

/** What a modal dialog covers is no rival to what is in it. A list that opens from the dialog may stand after it, and is one. */
function withoutCovered(elements: Element[]): Element[] {
  const modalAround = (element: Element): Element | undefined =>
    closest(element, (each) => roleOf(each).endsWith("dialog") && isModal(each));
  const native = blockingDialog();
  if (native)
    return elements.some((each) => contains(native, each)) ? elements.filter((each) => contains(native, each)) : elements;
  const [modal, ...others] = new Set(elements.flatMap((element) => modalAround(element) ?? []));
  if (!modal || others.length > 0) return elements;
  const isCovered = (element: Element): boolean => modal.compareDocumentPosition(element) === Node.DOCUMENT_POSITION_PRECEDING;
  return elements.filter((element) => !isCovered(element));
}

const isClosedDialog = (element: Element): boolean => roleOf(element).endsWith("dialog") && isPutAway(element);

function named({ role, name }: FindTarget): Element[] {
  const wanted = name === undefined ? undefined : fold(name);
  return withRole(role).filter((element) => wanted === undefined || namesOf(element).some((each) => fold(each) === wanted));
}

function elementsDescribed(find: FindTarget): Element[] {
  if (!document.documentElement) return [];
  lookForGeneratedText();
  const texts = [find.record ?? []].flat();
  const all = named(find).filter((element) => texts.length === 0 || isInRecordsWith(element, texts));
  const seen = all.filter((element) => isShown(element) && !isUnseen(element) && !closest(element, isClosedDialog));
  // A row's buttons may show only under the pointer, which an action brings there.
  const fitting = seen.length === 0 && texts.length > 0 ? all.filter(isInShownRow) : withoutCovered(seen);
  return find.role === undefined ? withoutEchoes(fitting) : fitting;
}

export const described: PageApi["described"] = (find, limit) => {
  const elements = elementsDescribed(find);
  return { total: elements.length, candidates: elements.slice(0, limit).map(suggest) };
};

function descriptionText({ role = "element", name, record }: FindTarget): string {
  const quoted = (text: string): string => JSON.stringify(cut(text, 80));
  const texts = [record ?? []].flat().map(quoted).join(" and ");
  return [cut(role, 40), name !== undefined && quoted(name), texts && `in a record with ${texts}`].filter(Boolean).join(" ");
}

/** Best first: the right name in the nearest record, and then the nearest name, of any role. */
function nearestTo(find: FindTarget): Element[] {
  if (!document.documentElement) return [];
  const record = [find.record ?? []].flat().join(" ");
  const ofRole = new Set(withRole(find.role));
  const score = (element: Element): number =>
    Math.max(...namesOf(element).map((name) => (find.name === undefined ? 0 : similarity(find.name, name)))) +
    (find.role && ofRole.has(element) ? 0.3 : 0) +
    (record ? similarity(record, recordTextOf(element) ?? "") / 2 : 0);
  const controls = [...controlsOf(document.documentElement).keys()];
  return best([...new Set([...(find.role ? ofRole : []), ...controls])], score, 0.3);
}

export function byDescription(find: FindTarget): Element {
  const elements = elementsDescribed(find);
  const [only] = elements;
  const what = descriptionText(find);
  if (only && elements.length === 1) {
    const words = wordsOfAnotherRow(only, [find.record ?? []].flat());
    if (words === undefined) return only;
    const message = `There is no visible ${what}: ${JSON.stringify(cut(words, 80))} stands above the nearest one, and not in its row.`;
    throw new Obstacle("ELEMENT_NOT_FOUND", message, () => ({ similarElements: [suggest(only)] })).transient();
  }
  if (!only) {
    const similar = (): Record<string, unknown> => ({ similarElements: nearestTo(find).map(suggest) });
    throw new Obstacle("ELEMENT_NOT_FOUND", `There is no visible ${what}.`, similar).transient();
  }
  throw new Obstacle("AMBIGUOUS_TARGET", `${elements.length} elements fit: ${what}.`, () => ({
    candidates: elements.slice(0, MAX_LISTED).map(suggest),
  })).withHint("Pick one of the candidates by its ref, or give a text of its row or dialog as the record.");
}
