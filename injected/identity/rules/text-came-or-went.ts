import { isPane, isRow, nameIn } from "../fingerprint.js";
import { hasOwnName, type Rule } from "./change.js";
import { replacesNumber } from "./numbers.js";

/** Badges, messages and a row's other buttons come and go. */
export const textCameOrWent: Rule = ({ kind, from, to, record, inName }, { was, now }) => {
  if (!record) return false;
  if (isRow(record)) {
    if (inName || kind !== "control") return !inName && !from && now.isSameNode && hasOwnName(record, now);
    // "Star" may become "Unstar" if other rows have it too. A label that only this row has may be what names it.
    const isCommand = (): boolean => now.isInOtherRows(record, from) || now.isInOtherRows(record, to);
    return !from || !to || (hasOwnName(record, now) && !replacesNumber(from, to) && isCommand());
  }
  if (!isPane(record)) return false;
  // In a form that had no text at all, the first message reads as its name.
  if (inName) return record.kind !== "dialog" && nameIn(record, record.pieces).length === 0;
  // Typing in a field commits to nothing, so the messages round it may change in any way.
  return was.isField || ((record.kind !== "dialog" || kind === "value") && now.isSameNode && (!from || !to));
};
