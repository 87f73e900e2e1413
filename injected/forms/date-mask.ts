// A date in a masked text field, which takes the digits in its own order whatever they were meant as.
import type { Routine } from "../act/routine.js";
import type { Target } from "../act/target.js";
import { attr } from "../dom/nodes.js";
import { Obstacle } from "../obstacle.js";
import { momentsOf } from "./moments.js";
import { fillField } from "./text-field.js";
import type { Filled } from "./values.js";

const PART = /dd|mm|yyyy|yy/gi;

/** The date in the form that the field's placeholder spells out, such as DD.MM.YYYY. */
function inOwnOrder(field: Element, written: string): string | undefined {
  const pattern = (attr(field, "placeholder") ?? attr(field, "aria-placeholder") ?? "").trim();
  const [{ year, month, day, hour } = {}, another] = momentsOf(written) ?? [];
  const units = (pattern.match(PART) ?? []).map((part) => part.charAt(0).toLowerCase());
  if (units.sort().join("") !== "dmy" || /[^\s./-]/.test(pattern.replace(PART, ""))) return undefined;
  if (!year || !month || !day || hour !== undefined || another) return undefined;
  return pattern.replace(PART, (part) =>
    String(/d/i.test(part) ? day : /m/i.test(part) ? month : year)
      .padStart(part.length, "0")
      .slice(-part.length),
  );
}

/** Enters the text as it is written, and in the field's own order if the field does not keep that. */
export async function* fillDate(target: Target, written: string, before: string): Routine<Filled> {
  // Read first, since a mask may change its placeholder as it is typed in.
  const reordered = inOwnOrder(target.element, written);
  try {
    return yield* fillField(target, written, before);
  } catch (error) {
    if (!(error instanceof Obstacle) || error.kind !== "INVALID_VALUE" || !reordered || reordered === written) throw error;
    return yield* fillField(target, reordered, before);
  }
}
