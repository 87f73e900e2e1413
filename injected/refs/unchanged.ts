// A snapshot's short cut: a ref that was exact at the last one still is, if the mutation observer saw no change round it.
// A ref that is used is always compared in full.
import { nameOf } from "../aria/names.js";
import { markOf } from "../changes/mutations.js";
import { isUnchangedSince, type Mark } from "../dom/facts.js";
import { parentOf } from "../dom/nodes.js";
import { perPass } from "../dom/pass.js";
import { volatileReads } from "../dom/volatile.js";
import type { Fingerprint, RecordPrint } from "../identity/fingerprint.js";
import { pageOf, textOfRecord } from "../identity/read/element.js";
import { ancestorOf, partsOfRow, readRecord } from "../identity/read/record-text.js";

/** The parts of the page that a fingerprint was read from. */
export interface Dependencies {
  /** Of the element, and of each record in which any change is a mutation. */
  marks: Mark[];
  /** The other records, which must be read again. */
  unmarked: RecordPrint[];
  isNameVolatile: boolean;
}

export function dependenciesOf(element: Element, { records }: Fingerprint): Dependencies {
  const reads = volatileReads();
  nameOf(element);
  const dependencies: Dependencies = { isNameVolatile: volatileReads() !== reads, marks: [markOf(element)], unmarked: [] };
  for (const record of records) {
    const { kind, hops, pieces } = record;
    if (kind === "landmark") continue;
    const root = ancestorOf(element, kind === "beside" ? hops + 1 : hops)?.root;
    const isMarkup = /^(row|outer|beside|heading|box)$/.test(kind) && !pieces.some((piece) => piece.kind === "value");
    if (root && isMarkup && partsOfRow(root).length === 1 && (!/^(row|box)$/.test(kind) || !hasFields(root)))
      dependencies.marks.push(markOf(root));
    else dependencies.unmarked.push(record);
  }
  return dependencies;
}

/** A field's value changes with no mutation. */
const hasFields = perPass((root: Element): boolean => !!Element.prototype.querySelector.call(root, "input, textarea, select"));

export function seemsUnchanged(print: Fingerprint, element: Element, dependencies: Dependencies, since: number): boolean {
  const { marks, unmarked, isNameVolatile } = dependencies;
  const changed = marks.findIndex((mark) => !isUnchangedSince(since, mark));
  if (changed === 0 || (isNameVolatile && nameOf(element) !== print.label) || pageOf(document).route !== print.route)
    return false;
  return (changed < 0 ? unmarked : print.records).every((record) => {
    if (record.kind === "landmark") return true;
    const ancestor = ancestorOf(element, record.hops);
    if (!ancestor) return false;
    const root = record.kind === "beside" ? parentOf(ancestor.root) : ancestor.root;
    if (root && !unmarked.includes(record) && isUnchangedSince(since, markOf(root))) return true;
    return textOfRecord(readRecord(record, ancestor)) === textOfRecord(record.pieces);
  });
}
