import { countedIn, type Fingerprint, hasLetters, hasText, isPane, isRow, textOf } from "../fingerprint.js";
import type { Change, OwnChange, Rule } from "./change.js";
import { onlyMeasuresDiffer } from "./numbers.js";

/** "Select a seat", and under it the seat that is chosen. Where a pane's first words change, it shows another record. */
function isSummary(text: string, { records }: Fingerprint): boolean {
  const pieces = records.find(isPane)?.pieces ?? [];
  return !/[\p{L}\p{N}]/u.test(text) || hasText(pieces.slice(pieces.findIndex((piece) => hasLetters(piece.text)) + 1), text);
}

function mayCause({ by, before, after, actorLabels }: OwnChange, change: Change, was: Fingerprint): boolean {
  const { kind, from, to, record } = change;
  // With look-alikes and no row to tell them apart, the next item may have moved up into this node.
  if (!record) return !was.hasLookAlike || was.records.some(isRow);
  const keptName = textOf(countedIn(was, record, before).name) === textOf(countedIn(was, record, after).name);
  const isMeasure = kind !== "heading" && onlyMeasuresDiffer(from, to, false);
  // Delete moves the next row up into the same nodes, so no action explains a new name, or much among rows of one name.
  if (isRow(record))
    return keptName && (record.naming !== "shared" || (by === "edit" && (isMeasure || (kind === "address" && !from))));
  if (!isPane(record) && !/^(heading|outer)$/.test(record.kind)) return false;
  if (by === "editBeside") return isMeasure;
  if (by === "pick") return isMeasure || isSummary(from, was);
  if (by === "click") return isPane(record) && (keptName || (actorLabels.includes(from) && actorLabels.includes(to)));
  return by === "edit" || !was.hasLookAlike;
}

/** The asking client's own actions took the old text away and brought the new one, so it knows of the change. */
export const ownDoing: Rule = (change, { was, now }) => {
  const { from, to, record } = change;
  const actions = now.ownChanges(record).filter((action) => mayCause(action, change, was));
  const went = (): boolean => !from || actions.some(({ before, after }) => hasText(before, from) && !hasText(after, from));
  const came = (): boolean => !to || actions.some(({ before, after }) => hasText(after, to) && !hasText(before, to));
  return went() && came();
};
