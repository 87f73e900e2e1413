import type { Locator } from "../../rpc/flow.js";
import type { Point } from "../../rpc/shapes.js";
import type { PageTarget } from "./request.js";

/** What an action is aimed at: an element, a point, or whatever has the focus. */
export type Subject = PageTarget | Point | "focus";

export interface SavedText {
  text: string;
  inName: boolean;
  column?: number;
  /** Other rows have it too. */
  isCommon: boolean;
  /** It came with an edit, or is what a field held, so other values may make it anything that fits the pattern. */
  derived?: { source: "edit" | "field"; pattern: string };
}

export interface Identified {
  locator: Locator;
  /** The locator's texts by record, innermost first. */
  records: { kind: string; texts: SavedText[] }[];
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
