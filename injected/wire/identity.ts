import type { Locator } from "../../rpc/flow.js";
import type { Point } from "../../rpc/shapes.js";
import type { PageTarget } from "./request.js";

/** What an action is aimed at: an element, a point, or whatever has the focus. */
export type Subject = PageTarget | Point | "focus";

export interface Identified {
  locator: Locator;
  /** The locator's texts by record, innermost first. Those in `edited` came with an edit of a field, and other rows have those in `common`. */
  records: { kind: string; name: string[]; details: string[]; edited: string[]; common: string[] }[];
  /** The same for the same node. */
  node: number;
  ambiguous: boolean;
  /** A click anywhere on it does the same. */
  isControl: boolean;
  offset?: Point;
  isPassword: boolean;
  /** Its document has a password field. */
  hasPasswords: boolean;
}
