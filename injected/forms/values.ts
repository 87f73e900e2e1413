import { proven, type Reading, readBack } from "../act/proof.js";
import { subjectOf } from "../act/readiness.js";
import type { Target } from "../act/target.js";
import { isPassword } from "../aria/password.js";
import { compoundOf } from "../compound.js";
import { Obstacle } from "../obstacle.js";
import type { Conclusion } from "../wire.js";

export type Filled = Conclusion<{ value?: string }>;

export function invalidValue(element: Element, reason: string, actual?: string): Obstacle {
  return new Obstacle("INVALID_VALUE", `${subjectOf(element)} keeps its earlier value: ${reason}.`, () => ({
    compound: compoundOf(element),
    actual: isPassword(element) ? undefined : actual,
    reason,
  }));
}

export function leftChanged(element: Element, reason: string, actual: string): Obstacle {
  const message = `${subjectOf(element)} holds neither what was given nor its earlier value: ${reason}.`;
  return new Obstacle("INVALID_VALUE", message, () => ({ actual: isPassword(element) ? undefined : actual, reason }))
    .withHint("Look at it before you go on.")
    .afterInput();
}

export function announceChange(element: Element): void {
  element.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  element.dispatchEvent(new Event("change", { bubbles: true }));
}

/** Sets a control that takes no text, and reads it back once the page has had its say. */
export async function setInPage(target: Target, value: string): Promise<Conclusion<{ value: string }>> {
  const input = target.element as HTMLInputElement;
  const before = input.value;
  input.focus({ preventScroll: true });
  target.willEdit();
  // This world's setter bypasses the one that React puts on the node, so React sees a real change.
  input.value = value;
  announceChange(input);
  await target.action.task();
  // The page may have redrawn it.
  const current = (): HTMLInputElement => target.element as HTMLInputElement;
  const state = (): string => current().value;
  const actual = state();
  if (actual !== value && actual !== before) {
    current().value = before;
    announceChange(current());
  }
  const read = (): Reading<{ value: string }> =>
    actual === value && state() === value ? proven({ value }) : invalidValue(input, "the page rejected the value", actual);
  return readBack(target.action, 0, read, { target, state, before });
}

/** The amounts that a formatted text may stand for, with a point or a comma as its decimal mark. */
function amountsIn(text: string): number[] {
  const digits = text.replace(/[^\d.,-]/g, "");
  const grouped = (mark: string): string => digits.replace(new RegExp(`[${mark}](?=\\d{3}(?!\\d))`, "g"), "");
  return /\d/.test(digits) ? [grouped(","), grouped(".").replace(",", ".")].map(Number).filter(Number.isFinite) : [];
}

const hasDecimals = (text: string): boolean =>
  /^\D*(\d+|\d{1,3}([ ,.']\d{3})+)?[.,](\d\d?|\d{4,})\D*$/.test(text) && amountsIn(text).length > 0;

/** "2027-03-04" that has become "20/27/0304" has every digit, and is another date or none. */
function isRegroupedDate(wanted: string, actual: string): boolean {
  if (!/^\s*(\d{4}([./-])\d\d?\2\d\d?|\d\d?([./-])\d\d?\3\d{4})(?![\d./-])/.test(wanted)) return false;
  const [want = [], have = []] = [wanted, actual].map((text) => (text.match(/\d+/g) ?? []).map(Number).slice(0, 3));
  return have.length > 1 && want.join() !== have.join();
}

/** Whether the field holds all that was put in, in its own format, as a phone or currency mask does. */
export function isReformatting(wanted: string, actual: string, before: string): boolean {
  if (isRegroupedDate(wanted, actual)) return false;
  // Masks add and remove separators. Among words, most punctuation is content.
  const separators = /\p{L}/u.test(wanted) ? (wanted.includes("@") ? /\s/g : /[\s\-–\u200b]/g) : /[\s\-–().,/+_:'’\u200b]/g;
  const [want = "", have = "", old] = [wanted, actual, before].map((text) => text.toLowerCase().replace(separators, ""));
  if (want === "") return wanted.trim() === "" ? !/[\p{L}1-9]/u.test(actual) : actual.includes(wanted.trim());
  const isSameAmount = amountsIn(wanted).some((amount) => amountsIn(actual).includes(amount));
  // A sign or decimal mark that comes or goes changes the number, though every digit is there.
  const isAmount = !/\p{L}/u.test(wanted) && (hasDecimals(wanted) || hasDecimals(actual) || /^\s*-\d|^\d*\.\d+$/.test(wanted));
  if (isAmount) return isSameAmount;
  if (want === have || (/^\d+$/.test(wanted.trim()) && isSameAmount)) return true;
  // A mask may add a country code or a unit. A field that did not change has added nothing.
  const added = have.replace(want, "");
  const isLeftOver = added === old && /\d/.test(added) && !before.trim().startsWith("+");
  if (isLeftOver || (/\p{L}/u.test(want) && /\p{L}/u.test(added))) return false;
  return actual !== before && have.includes(want) && added.length <= 4 && (want.length >= 7 || !/\d/.test(added));
}
