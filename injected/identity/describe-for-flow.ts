// What the gateway asks of a page for a flow: to describe the element of a recorded action, and to find it again.

import { WILDCARD } from "../../lib/pattern.js";
import type { Locator } from "../../rpc/flow.js";
import type { Point } from "../../rpc/shapes.js";
import { isInteractive, shownRole } from "../aria/clickable.js";
import { nameOf } from "../aria/names.js";
import { isPassword, takesSecret } from "../aria/password.js";
import { isWidget } from "../aria/roles.js";
import { causeOfChange } from "../changes/mutations.js";
import { ownerOfFrame } from "../dom/frames.js";
import { elementAt, rectOf, surfaceOf } from "../dom/layout.js";
import { attr, closest, cut, focusedElement, parentOf } from "../dom/nodes.js";
import { everywhere } from "../dom/query.js";
import { best, recordTextOf, similarity, suggest } from "../refs/describe.js";
import { resolve } from "../refs/target.js";
import type { Identified, PageApi, SavedText, Subject } from "../wire.js";
import { elementsFitting, isShown, withRole } from "./find.js";
import { isRow, type Piece, type RecordPrint } from "./fingerprint.js";
import { cameWithEdit } from "./history/actions.js";
import { holderOf } from "./read/pieces.js";
import { rootOf } from "./read/record-text.js";
import { isInOtherRows, nearestRow } from "./read/records.js";
import { withMeasuresAs, withNumbersAs } from "./rules/numbers.js";
import {
  classesOf,
  columnOf,
  descriptionOf,
  gainsOver,
  isIncidental,
  judgeSaved,
  MARK_NAMES,
  MARKS,
  MAX_CONTROL_HEIGHT,
  plain,
} from "./saved.js";

const nodeIds = new WeakMap<Element, number>();

function controlAt(point: Point): Element | undefined {
  const element = elementAt(point);
  const control = closest(element, isInteractive);
  if (control && (isWidget(control) || rectOf(control).h <= MAX_CONTROL_HEIGHT)) return control;
  // A nameless shape, such as a line of a diagram's grid, stands for its whole drawing.
  return element instanceof SVGElement && !nameOf(element) ? (element.ownerSVGElement ?? element) : element;
}

function elementOf(subject: Subject): Element | undefined {
  if (subject === "focus") return focusedElement() === document.body ? undefined : focusedElement();
  return "x" in subject ? controlAt(subject) : resolve(subject, { onSuccess() {} }).element;
}

function savedText(element: Element, record: RecordPrint, piece: Piece, inName: boolean): SavedText {
  const [root, text] = [rootOf(element, record), plain(piece.text)];
  const isTicking = !(inName && isRow(record)) && /clock|ticker/.test(causeOfChange(holderOf(piece), performance.now()) ?? "");
  const source = cameWithEdit(root, record.kind, piece.text) ? "edit" : piece.kind === "value" && !inName ? "field" : undefined;
  const measured = withMeasuresAs(text, WILDCARD);
  return {
    // The numbers of a text that has been seen to tick will differ in any replay.
    text: isTicking ? withNumbersAs(text, WILDCARD) : text,
    inName,
    column: columnOf(piece),
    isCommon: isRow(record) && isInOtherRows(root, piece.text),
    derived: source && { source, pattern: source === "edit" && measured !== text ? measured : WILDCARD },
  };
}

/** All its records' texts, and then such marks as it takes to tell it from the elements that fit those too. */
function describe(element: Element): Pick<Identified, "locator" | "records" | "ambiguous"> {
  const { print, names, records: described } = descriptionOf(element);
  const records = described.map(({ record, name, details }) => {
    const pieces = [...name, ...details].filter((piece) => !isIncidental(element, record, piece));
    return { kind: record.kind, texts: pieces.map((piece) => savedText(element, record, piece, name.includes(piece))) };
  });
  const textsOf = (inName: boolean): string[] =>
    records.flatMap(({ texts }) => texts.flatMap((each) => (each.inName === inName ? each.text : [])));
  const locator: Locator = {
    role: shownRole(element),
    name: names[0] ?? "",
    record: textsOf(true),
    shows: textsOf(false),
    hidden: !isShown(element) || undefined,
  };
  if (!locator.name) locator.icon = MARKS.icon(element) || undefined;
  if (!locator.name && !locator.icon) locator.id = print.strongIds[0];
  let rivals = elementsFitting(locator).filter((each) => each !== element);
  const addIfItTells = (more: Partial<Locator>): void => {
    const left = rivals.filter((rival) => judgeSaved({ ...locator, ...more }, rival).level !== "stale");
    if (left.length < rivals.length) Object.assign(locator, more);
    rivals = left;
  };
  for (const name of MARK_NAMES) if (name === "value" || MARKS[name](element)) addIfItTells({ [name]: MARKS[name](element) });
  // Between the rows of one list, a class such as "first" or "active" would later pick another row.
  const isInSameList = (rival: Element): boolean => {
    const [own, other] = [nearestRow(element) ?? element, nearestRow(rival) ?? rival];
    return own !== other && parentOf(own) === parentOf(other) && (own !== element || !!locator.name);
  };
  for (const name of rivals.some(isInSameList) ? [] : classesOf(element).slice(0, locator.name ? 1 : undefined))
    addIfItTells({ classes: [...(locator.classes ?? []), name] });
  return { locator, records, ambiguous: rivals.length > 0 };
}

export const identify: PageApi["identify"] = (subject) => {
  const element = elementOf(subject);
  if (!element) return undefined;
  if (!nodeIds.has(element)) nodeIds.set(element, Math.random());
  const { x, y, h } = rectOf(surfaceOf(element));
  const isControl = isInteractive(element) && h <= MAX_CONTROL_HEIGHT && !/^(slider|canvas|range)$/.test(shownRole(element));
  return {
    ...describe(element),
    node: nodeIds.get(element) as number,
    isControl,
    offset: subject !== "focus" && "x" in subject ? { x: Math.round(subject.x - x), y: Math.round(subject.y - y) } : undefined,
    ...passwordsNear(element),
  };
};

const passwordsNear = (element: Element): Pick<Identified, "isPassword" | "hasPasswords"> => ({
  isPassword: takesSecret(element),
  hasPasswords: everywhere("input").some(isPassword),
});

export const pointOn: PageApi["pointOn"] = (target, offset) => {
  const { element } = resolve(target);
  const { x, y } = rectOf(surfaceOf(element));
  const point = { x: x + offset.x, y: y + offset.y };
  return controlAt(point) === element ? point : undefined;
};

export const describeFrame: PageApi["describeFrame"] = (frame) => {
  const owner = ownerOfFrame(frame);
  const records = owner ? descriptionOf(owner).records.filter(({ record }) => /^(row|outer|box)$/.test(record.kind)) : [];
  const title = plain((owner && (attr(owner, "aria-label") ?? attr(owner, "title"))) ?? "");
  return { title, record: records.flatMap(({ name }) => name.map(({ text }) => plain(text))) };
};

export const fitting: PageApi["fitting"] = (saved, limit) => {
  const elements = elementsFitting(saved);
  const listed = elements.slice(0, limit).map((element) => {
    const { names, texts } = descriptionOf(element);
    return {
      ...suggest(element),
      focused: element === focusedElement(),
      texts: [...names, ...texts, MARKS.href(element), MARKS.value(element)],
    };
  });
  return { total: elements.length, fitting: listed };
};

export const nearlyFitting: PageApi["nearlyFitting"] = (saved) => {
  const { role, name, record = [] } = saved;
  // Among elements of the right name, the one whose records lack the least comes first.
  const closeness = (element: Element): number => 1 + 1 / (1 + (judgeSaved(saved, element).drift?.from.length ?? 0) / 100);
  const score = (element: Element): number =>
    (nameOf(element) === name ? closeness(element) : similarity(name, nameOf(element))) +
    similarity(record.join(" "), recordTextOf(element) ?? "") / 2;
  const similar = best(withRole(role), score, 0.3);
  const elements = similar.length > 0 ? similar : best(withRole(role), score, 0);
  const [nearest] = elements;
  const { rule, drift } = nearest ? judgeSaved(saved, nearest) : {};
  const instead = (nearest ? gainsOver(saved, nearest) : []).map(({ to }) => to).join(" ");
  return { candidates: elements.map(suggest), rule, drift: drift && { from: cut(drift.from, 200), to: cut(instead, 200) } };
};
