import { isRow } from "../fingerprint.js";
import { type Change, hasOwnName, keepsStrongId, type Rule } from "./change.js";
import { isBracketedCount, isCounter, isTick, onlyNumbersDiffer } from "./numbers.js";

const movesByItself = ({ cause }: Change): boolean => cause === "clock" || cause === "ticker";

/** A count, a price or a time has moved on. */
export const numberTicked: Rule = (change, evidence) => {
  const { kind, from, to, record, inName, cause } = change;
  const { was, now, changes } = evidence;
  if (!record) {
    const hasId = keepsStrongId(evidence);
    const isCount = kind === "label" && was.href === now.href && isCounter(from, to, hasId);
    return isCount && (hasId || !(was.hasNumberedRival || now.hasNumberedRival()));
  }
  if (!isRow(record))
    return (kind === "heading" && isBracketedCount(from, to)) || (cause === "clock" && onlyNumbersDiffer(from, to));
  if (inName || cause === "input" || !hasOwnName(record, now)) return false;
  // A row whose time and sum both differ is more likely another row, unless each has been seen to move by itself.
  const replaced = changes.filter((each) => each.record === record && each.from && each.to && !movesByItself(each));
  return isTick(from, to, record.naming === "unique") && (movesByItself(change) || replaced.length === 1);
};
