import { isPassword } from "../aria/states.js";
import { compoundOf } from "../compound.js";
import { Obstacle } from "../obstacle.js";
import { titleOf } from "./readiness.js";

export function invalidValue(element: Element, reason: string, actual?: string): Obstacle {
  return new Obstacle("INVALID_VALUE", `${titleOf(element)} keeps its earlier value: ${reason}.`, () => ({
    compound: compoundOf(element),
    actual: isPassword(element) ? undefined : actual,
    reason,
  }));
}

export function announceChange(element: Element): void {
  element.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  element.dispatchEvent(new Event("change", { bubbles: true }));
}

/** The text without case and the separators that masks add or remove. */
const skeleton = (text: string): string => text.toLowerCase().replace(/[\s\-–().,/+_:'’\u200b]/g, "");

/** The amounts that a formatted text may stand for, with a point or a comma as its decimal mark. */
function amountsIn(text: string): number[] {
  const digits = text.replace(/[^\d.,-]/g, "");
  return [digits.replaceAll(",", ""), digits.replaceAll(".", "").replace(",", ".")].map(Number);
}

/** Whether the field holds all that was put in, in its own format, as a phone or currency mask does. */
export function isReformatting(wanted: string, actual: string, before: string): boolean {
  const [want, have] = [skeleton(wanted), skeleton(actual)];
  if (want === "") return have === "" && (wanted.trim() === "" || actual.includes(wanted.trim()));
  // A lost sign or decimal point changes the number, though every digit is there.
  if (/^-?\d*\.\d+$|^-\d+$/.test(wanted.trim())) return /\d/.test(actual) && amountsIn(actual).includes(Number(wanted));
  if (want === have) return true;
  if (/^\d+$/.test(wanted.trim()) && /\d/.test(actual) && amountsIn(actual).includes(Number(wanted))) return true;
  // A mask may add a country code or a unit. A field that did not change has added nothing.
  const added = have.replace(want, "");
  return actual !== before && have.includes(want) && added.length <= 4 && (want.length >= 7 || !/\d/.test(added));
}
