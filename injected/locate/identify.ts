// Describes the element of an action that is being recorded, with no more than it takes to tell it from the others.
import type { Locator } from "../../rpc/flow.js";
import type { Point } from "../../rpc/shapes.js";
import { isInteractive, shownRole } from "../aria/clickable.js";
import { nameOf } from "../aria/names.js";
import { isPassword, takesSecret } from "../aria/password.js";
import { isWidget } from "../aria/roles.js";
import { ownerOfFrame } from "../dom/frames.js";
import { elementAt, rectOf, surfaceOf } from "../dom/layout.js";
import { attr, closest, focusedElement, parentOf } from "../dom/nodes.js";
import { everywhere } from "../dom/query.js";
import { lookAlikesOf } from "../identity/look-alikes.js";
import { resolve } from "../refs/target.js";
import type { Identified, PageApi, Subject } from "../wire.js";
import { elementsFitting, isShown } from "./match.js";
import { classesOf, isWordy, MARK_NAMES, MARKS, MAX_CONTROL_HEIGHT, plain, traitsOf } from "./traits.js";

const MAX_FELLOWS = 20;
const MAX_ALSO = 4;

const nodeIds = new WeakMap<Element, number>();

function controlAt(point: Point): Element | undefined {
  const element = elementAt(point);
  const control = closest(element, isInteractive);
  if (control && (isWidget(control) || rectOf(control).h <= MAX_CONTROL_HEIGHT)) return control;
  // A line of a grid is no more than a part of the drawing.
  return element instanceof SVGElement && !nameOf(element) ? (element.ownerSVGElement ?? element) : element;
}

function elementOf(subject: Subject): Element | undefined {
  if (subject === "focus") return focusedElement() === document.body ? undefined : focusedElement();
  return "x" in subject ? controlAt(subject) : resolve(subject, { onSuccess() {} }).element;
}

function identifyElement(element: Element): Pick<Identified, "locator" | "records" | "ambiguous"> {
  const { names, records: named, row } = traitsOf(element);
  const records = named.map(({ kind, texts, identifies }) => ({ kind, texts, needed: identifies }));
  const locator: Locator = { role: shownRole(element), name: names[0] ?? "", hidden: !isShown(element) || undefined };
  const others = (more?: Partial<Locator>): Element[] => {
    const record = records.flatMap(({ texts, needed }) => (needed ? texts : []));
    return elementsFitting({ ...locator, record, ...more }).filter((each) => each !== element);
  };
  const mark = (["icon", "id"] as const).find((each) => !locator.name && MARKS[each](element));
  if (mark) locator[mark] = MARKS[mark](element);
  const details = row?.texts.filter((text) => !named.some(({ texts }) => texts.includes(text)) && text !== locator.name);
  if (row?.sharesName && details?.length) locator.details = details;
  let rivals = others();
  const addIfItTells = (more: Partial<Locator>): void => {
    const left = rivals.length > 0 ? others(more) : rivals;
    if (left.length < rivals.length) Object.assign(locator, more);
    rivals = left;
  };
  for (const record of records.filter(({ needed }) => !needed && rivals.length > 0)) {
    record.needed = true;
    const left = others();
    record.needed = left.length < rivals.length;
    rivals = left;
  }
  addIfItTells({ details });
  for (const name of MARK_NAMES) if (name === "value" || MARKS[name](element)) addIfItTells({ [name]: MARKS[name](element) });
  // Between the rows of one list, a class may only say which is first or chosen.
  const isFellow = (rival: Element): boolean => {
    const [own, other] = [row?.element ?? element, traitsOf(rival).row?.element ?? rival];
    return own !== other && parentOf(own) === parentOf(other) && (!!row || !!locator.name);
  };
  for (const name of rivals.some(isFellow) ? [] : classesOf(element).slice(0, locator.name ? 1 : undefined))
    addIfItTells({ classes: [...(locator.classes ?? []), name] });
  const fellows = lookAlikesOf(element)
    .filter((each) => each !== element)
    .slice(0, MAX_FELLOWS);
  const isEveryRows = (text: string): boolean =>
    fellows.length > 0 && fellows.every((each) => traitsOf(each).row?.texts.includes(text));
  const also = locator.details ? [] : (details ?? []).filter((text) => isWordy(text) && !isEveryRows(text)).slice(0, MAX_ALSO);
  if (also.length > 0) locator.also = also;
  return { locator, records, ambiguous: rivals.length > 0 };
}

export const identify: PageApi["identify"] = (subject) => {
  const element = elementOf(subject);
  if (!element) return undefined;
  if (!nodeIds.has(element)) nodeIds.set(element, Math.random());
  const { x, y, h } = rectOf(surfaceOf(element));
  const isControl = isInteractive(element) && h <= MAX_CONTROL_HEIGHT && !/^(slider|canvas|range)$/.test(shownRole(element));
  return {
    ...identifyElement(element),
    node: nodeIds.get(element) as number,
    rowTexts: traitsOf(element).row?.texts ?? [],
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

export const frameTraits: PageApi["frameTraits"] = (frame) => {
  const owner = ownerOfFrame(frame);
  const records = owner
    ? traitsOf(owner).records.filter(({ kind, identifies }) => identifies && /^(row|outer|box)$/.test(kind))
    : [];
  const title = plain((owner && (attr(owner, "aria-label") ?? attr(owner, "title"))) ?? "");
  return { title, record: records.flatMap(({ texts }) => texts) };
};
