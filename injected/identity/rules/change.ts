// What the rules are given: one difference at a time, and all that is known of how it came about.
import type { Appearance, Fingerprint, Piece, RecordPrint } from "../fingerprint.js";

/** One text that came (`from` is empty), went (`to` is empty) or was replaced. */
export interface Change {
  kind: Piece["kind"] | keyof Appearance | "id" | "route";
  from: string;
  to: string;
  /** Undefined where it is of the element itself. */
  record?: RecordPrint;
  inName?: boolean;
  /** What was seen to change it: a clock, something else that keeps changing it, or input from any client. */
  cause?: "clock" | "ticker" | "input";
}

/** What an action of the asking client did to a record, or to the element's appearance. */
export interface OwnChange {
  /** A click on this very element, an edit in the record or next to it, a choice from a list or grid, or any other click. */
  by: "itself" | "edit" | "editBeside" | "pick" | "click";
  before: Piece[];
  after: Piece[];
  /** The labels, before and after, of the element that was acted on. */
  actorLabels: string;
}

/** The element as it is now. The functions are slow, and are asked only once something differs. */
export interface Observation extends Appearance, Pick<Fingerprint, "ids" | "route" | "language"> {
  /** False for a redrawn copy, and for a replay's candidate. */
  isSameNode: boolean;
  /** Undefined where that ancestor is missing. */
  read(record: RecordPrint): Piece[] | undefined;
  causeOf(piece: Piece): Change["cause"];
  sharesName(row: RecordPrint): boolean;
  /** A `weak` key differs from row to row too, but may be only the row's position. */
  keyOf(row: RecordPrint): "strong" | "weak" | undefined;
  /** Whether another row has a control of this label. */
  isInOtherRows(row: RecordPrint, label: string): boolean;
  hasNumberedRival(): boolean;
  ownChanges(record?: RecordPrint): OwnChange[];
  /** Whether the landmark reads as it last did before the route changed. */
  keptTextWithRoute(landmark: RecordPrint): boolean;
}

export interface Evidence {
  was: Fingerprint;
  now: Observation;
  /** Every difference between the two. */
  changes: Change[];
}

/** True where the page could have made the change and still show the same record. */
export type Rule = (change: Change, evidence: Evidence) => boolean;

export const keepsStrongId = ({ was, now }: Evidence): boolean => was.strongIds.some((id) => now.ids.includes(id));
export const hasOwnName = (row: RecordPrint, now: Observation): boolean => row.naming !== "shared" && !now.sharesName(row);
