import { isRow, leadsSomewhere } from "../fingerprint.js";
import { hasOwnName, keepsStrongId, type Rule } from "./change.js";
import { replacesNumber } from "./numbers.js";

/** Some words stay, and others give way to new ones. */
function replacesObject(from: string, to: string): boolean {
  const [was, now] = [new Set(from.split(" ")), new Set(to.split(" "))];
  const kept = [...was].filter((word) => now.has(word)).length;
  return kept > 0 && kept < was.size && kept < now.size;
}

/** A row's key, a button's id or a link's address is the application's word that it is still the same one. */
export const applicationSaysSo: Rule = ({ kind, from, to, record, inName }, evidence) => {
  const { was, now, changes } = evidence;
  if (record) {
    // A row's number in its list changes when a row above it goes.
    const isRowNumber = kind === "text" && /^\d{1,4}\.? \d{1,4}\.?$/.test(`${from} ${to}`);
    const key = isRow(record) && (!inName || isRowNumber) && now.keyOf(record);
    // A key that may be a position lets "Queued" become "Running", but not one invoice number become another.
    const keepsNumbers = (): boolean => !changes.some((each) => each.record === record && replacesNumber(each.from, each.to));
    return key === "strong" || (key === "weak" && hasOwnName(record, now) && keepsNumbers());
  }
  if (kind === "route" || !now.isSameNode) return false;
  // Among look-alikes, an id such as delete-17 may be all that says which record it is.
  if (kind === "id") return !was.hasLookAlike;
  // An id says which button it is, but not that "Pay $10" and "Pay $9,000", or "Delete Ann" and "Delete Bo", do the same.
  if (keepsStrongId(evidence)) return kind !== "label" || !(replacesNumber(from, to) || replacesObject(from, to));
  return was.href === now.href && leadsSomewhere(now.href) && was.records.length === 0;
};
