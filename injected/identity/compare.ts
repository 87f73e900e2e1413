// Puts a live element before the judge, with the history of its page.
import { restingNameOf } from "../aria/names.js";
import { roleOf } from "../aria/roles.js";
import { causeOfChange } from "../changes/mutations.js";
import { matches } from "../dom/nodes.js";
import type { Appearance, Fingerprint, RecordPrint } from "./fingerprint.js";
import { ownChanges } from "./history/actions.js";
import { keptTextWithRoute } from "./history/routes.js";
import { judge, type Verdict } from "./judge.js";
import { appearanceOf, marksOf, pageOf } from "./read/element.js";
import { hasNumberedRival, idsOf, plainLabel } from "./read/look-alikes.js";
import { holderOf } from "./read/pieces.js";
import { ancestorOf, readRecord, rootOf } from "./read/record-text.js";
import { isInOtherRows, keyStrengthOf, namingOf } from "./read/records.js";
import type { Observation } from "./rules/change.js";

/** A fingerprint, when it was taken, and the client that asks about it. */
export interface Question {
  print: Fingerprint;
  issuedAt: number;
  client?: string;
}

/** What the pointer adds to a label, such as a tooltip, is a state and not a change. */
function appearanceAtRest(print: Fingerprint, element: Element): Appearance {
  const appearance = appearanceOf(element);
  if (appearance.label === print.label) return appearance;
  // A box that takes clicks is named with the labels of the controls in it, which a page may fill in on hover.
  const hasOwnText = /^\p{L}.{0,98}$/u.test(print.ownText ?? "") && print.ownText === plainLabel(element);
  if (hasOwnText && matches(element, ":hover")) return { ...appearance, label: print.label };
  const isHovered = matches(element, ":hover") && appearance.label.includes(print.label);
  const [was, now] = [print.restingLabel ?? print.label, isHovered ? restingNameOf(element) : appearance.label];
  return was !== "" && was === now ? { ...appearance, label: print.label } : appearance;
}

export function observe({ print, issuedAt, client }: Question, element: Element, isSameNode: boolean): Observation {
  const root = (record?: RecordPrint): Element => (record ? rootOf(element, record) : element);
  return {
    ...appearanceAtRest(print, element),
    ids: idsOf(element),
    ...pageOf(document),
    isSameNode,
    read(record) {
      const ancestor = ancestorOf(element, record.hops);
      return ancestor && readRecord(record, ancestor);
    },
    causeOf: (piece) => causeOfChange(holderOf(piece), issuedAt),
    sharesName: (row) => namingOf(root(row)) === "shared",
    keyOf: (row) => keyStrengthOf(root(row)),
    isInOtherRows: (row, label) => isInOtherRows(root(row), label),
    hasNumberedRival: () => hasNumberedRival(element),
    ownChanges: (record) => ownChanges(element, root(record), record?.kind ?? "self", client, issuedAt),
    keptTextWithRoute: (landmark) => keptTextWithRoute(root(landmark), print.route),
  };
}

export function compare(question: Question, element: Element, isSameNode = true): Verdict {
  const { print } = question;
  const [role, marks] = [roleOf(element), marksOf(element)];
  const verdict = judge(print, observe(question, element, isSameNode));
  if (verdict.level === "stale" || (role === print.role && marks === print.marks)) return verdict;
  const [from, to] = role === print.role ? [print.marks.trim(), marks.trim()] : [print.role, role];
  return { level: "stale", rule: "sameKind", drift: { from, to } };
}
