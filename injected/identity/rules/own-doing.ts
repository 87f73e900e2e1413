import { countedIn, type Fingerprint, hasLetters, hasText, isPane, isRow, textOf } from "../fingerprint.js";
import type { Change, Evidence, OwnChange, Rule } from "./change.js";
import { onlyMeasuresDiffer, onlyNumbersDiffer } from "./numbers.js";

/** "Select a seat", and under it the seat that is chosen. Where a pane's first words change, it shows another record. */
function isSummary(text: string, { records }: Fingerprint): boolean {
  const pieces = records.find(isPane)?.pieces ?? [];
  return !/[\p{L}\p{N}]/u.test(text) || hasText(pieces.slice(pieces.findIndex((piece) => hasLetters(piece.text)) + 1), text);
}

const isMonth = (text: string): boolean => /^\P{Nd}{0,20}(19|20)\d\d\P{Nd}{0,20}(\d\d?\P{Nd})?$/u.test(text);

/**
 * Approve may bring up the next request in the same card, so a click does not explain one name giving way to another. It
 * explains a message that comes, a pager's count, a calendar's month, or text that repeats the label of what was clicked.
 */
function staysOnRecord({ kind, from, to, record }: Change, { actorLabels }: OwnChange, changes: Change[]): boolean {
  if (!from || !to || (isMonth(from) && isMonth(to))) return true;
  const replaced = changes.filter((each) => each.record === record && each.from && each.to);
  if (replaced.every((each) => each.kind !== "heading" && onlyMeasuresDiffer(each.from, each.to, true))) return true;
  const isAlone = replaced.length === 1 && kind !== "heading";
  return isAlone && (onlyNumbersDiffer(from, to) || actorLabels.split("\n").some((label) => label && to.includes(label)));
}

function mayCause(action: OwnChange, change: Change, { was, changes }: Evidence): boolean {
  const { by, before, after, actorLabels } = action;
  const { kind, from, to, record } = change;
  // With look-alikes and no row to tell them apart, the next item may have moved up into this node.
  if (!record) return !was.hasLookAlike || was.records.some(isRow);
  const keptName = textOf(countedIn(was, record, before).name) === textOf(countedIn(was, record, after).name);
  const isMeasure = kind !== "heading" && onlyMeasuresDiffer(from, to, false);
  // Delete moves the next row up into the same nodes, so no action explains a new name, or much among rows of one name.
  if (isRow(record))
    return keptName && (record.naming !== "shared" || (by === "edit" && (isMeasure || (kind === "address" && !from))));
  if (!isPane(record) && !/^(heading|title|outer)$/.test(record.kind)) return false;
  if (by === "editBeside") return isMeasure;
  if (by === "pick") return isMeasure || isSummary(from, was);
  if (by === "edit") return true;
  if (isPane(record) && from && actorLabels.includes(from) && actorLabels.includes(to)) return true;
  const isAllowed = by === "itself" ? !was.hasLookAlike : isPane(record) && keptName;
  return isAllowed && staysOnRecord(change, action, changes);
}

/** The asking client's own actions took the old text away and brought the new one, so it knows of the change. */
export const ownDoing: Rule = (change, evidence) => {
  const { from, to, record } = change;
  const actions = evidence.now.ownChanges(record).filter((action) => mayCause(action, change, evidence));
  const went = (): boolean => !from || actions.some(({ before, after }) => hasText(before, from) && !hasText(after, from));
  const came = (): boolean => !to || actions.some(({ before, after }) => hasText(after, to) && !hasText(before, to));
  return went() && came();
};
