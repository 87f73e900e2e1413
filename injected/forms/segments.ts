// A date or time field that has a spin button for each part.
import type { PageAction } from "../act/action.js";
import type { Routine } from "../act/routine.js";
import { isVisible } from "../dom/layout.js";
import { attr, contains, is, parentOf, squash, textContentOf, within } from "../dom/nodes.js";
import { isTextControl, sendTo, takeFocus } from "./focus.js";
import { type Moment, UNITS, type Unit } from "./moments.js";

const MAX_HOPS = 4;
const ANSWER_MS = 250;

export interface Segment {
  element: Element;
  unit: Unit | "half";
}

const maxOf = (element: Element | undefined): number =>
  Number(element && (attr(element, "aria-valuemax") ?? attr(element, "max")));
const textOf = (element: Element): string => (is(element, "input") ? element.value : squash(textContentOf(element)));

/** Each part's unit goes by its greatest value and its neighbours, since its name may be in any language. */
export function segmentsIn(root: Element): Segment[] {
  const parts = within(root, "[role=spinbutton], input[type=number]").filter(isVisible);
  const segments: Segment[] = [];
  for (const [index, element] of parts.entries()) {
    const [max, last] = [maxOf(element), segments.at(-1)?.unit];
    const followsMinutes = last === "minute" || last === "second";
    let unit: Segment["unit"] | undefined;
    if (max === 59) unit = last === "minute" ? "second" : last === "hour" ? "minute" : undefined;
    else if (max >= 11 && max <= 24 && maxOf(parts[index + 1]) === 59) unit = "hour";
    else if (followsMinutes && !(max > 12) && maxOf(segments.findLast((each) => each.unit === "hour")?.element) <= 12)
      unit = "half";
    else if (max === 12) unit = "month";
    else if (max >= 28 && max <= 31) unit = "day";
    else if (max >= 1900) unit = "year";
    if (unit) segments.push({ element, unit });
  }
  return segments;
}

/** The parts of the field that the element is in, or is. */
export function segmentsAround(element: Element): Segment[] | undefined {
  let box: Element | undefined = element;
  for (let hops = 0; box && box !== document.body && hops <= MAX_HOPS; hops++, box = parentOf(box)) {
    const segments = segmentsIn(box);
    const isOther = (field: Element): boolean => isVisible(field) && !segments.some((each) => contains(each.element, field));
    if (within(box, "input:not([aria-hidden=true]), textarea").some(isOther)) return undefined;
    // A button that is not within the field's own group is some other control.
    const isOwn = hops === 0 || attr(box, "role") === "group" || segments.some((each) => contains(element, each.element));
    if (segments.length > 1) return isOwn ? segments : undefined;
  }
  return undefined;
}

/** Pairs each part with what it should show. Undefined where the field has no part for something that is given. */
export function planFor(segments: Segment[], moments: Moment[]): [Segment, string][] | undefined {
  const size = segments.length / moments.length;
  const plan: [Segment, string][] = [];
  for (const [index, moment] of moments.entries()) {
    const own = segments.slice(index * size, (index + 1) * size);
    const half = own.find(({ unit }) => unit === "half");
    // The year and the month go first, since they bound the day.
    for (const unit of UNITS) {
      const [segment, another] = own.filter((each) => each.unit === unit);
      const given = moment[unit] ?? (unit === "second" && moment.minute !== undefined && segment ? 0 : undefined);
      if (given === undefined || (unit === "second" && given === 0 && !segment)) continue;
      if (!segment || (another && moments.length > 1)) return undefined;
      plan.push([segment, String(unit === "hour" && half ? given % 12 || 12 : given).padStart(2, "0")]);
    }
    if (half && moment.hour !== undefined) plan.push([half, moment.hour < 12 ? "a" : "p"]);
  }
  return plan;
}

export function showsPart({ element, unit }: Segment, wanted: string): boolean {
  const text = textOf(element);
  if (unit === "half") return new RegExp(`^${wanted}\\.?\\s?m`, "i").test(text);
  return (
    Number(/\d+/.exec(text)?.[0] ?? (text && attr(element, "aria-valuenow") ? attr(element, "aria-valuenow") : Number.NaN)) ===
    Number(wanted)
  );
}

export const shownBy = (segments: Segment[]): string => segments.map(({ element }) => textOf(element)).join(" ");

export async function* typeSegments(action: PageAction, plan: [Segment, string][]): Routine {
  for (const [index, [segment, text]] of plan.entries()) {
    if (showsPart(segment, text)) continue;
    const { element } = segment;
    takeFocus(element);
    await action.frames(1);
    for (const [at, key] of [...text].entries()) {
      if (at === 0 && isTextControl(element)) element.select();
      // The field moves the focus on as soon as a part is complete, so each key is sent alone.
      yield* sendTo(action, element, { type: key, partial: index + 1 < plan.length || at + 1 < text.length });
    }
    await action.until(ANSWER_MS, () => showsPart(segment, text));
  }
}
