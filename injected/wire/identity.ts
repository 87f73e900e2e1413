import type { Locator } from "../../rpc/flow.js";
import type { Point } from "../../rpc/shapes.js";
import type { PageTarget } from "./request.js";

/** What an action is aimed at: an element, a point, or whatever has the focus. */
export type Subject = PageTarget | Point | "focus";

export interface Identified {
  /** With no record, which is made from `records`. */
  locator: Locator;
  /** The names of its records, innermost first. One that is not `needed` is still of use where a variable is in it. */
  records: { kind: string; texts: string[]; needed: boolean }[];
  /** The same for the same node. */
  node: number;
  rowTexts: string[];
  ambiguous: boolean;
  /** A click anywhere on it does the same. */
  isControl: boolean;
  offset?: Point;
  isPassword: boolean;
  /** Its document has a password field. */
  hasPasswords: boolean;
}
