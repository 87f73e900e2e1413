import type { Compound, Match, Rect } from "../../rpc/shapes.js";
import type { Matched, PageTarget } from "./request.js";

/** In the order in which they are printed. A state such as `value` has a text, and one such as `checked` has none. */
export type States = Record<string, string | true | Inferred>;

/** A state that the page only draws. */
export interface Inferred {
  inferred: string | true;
}

/** A page as a snapshot reads it. A string is a line of the page's text. */
export type TreeNode = string | TreeElement;

export interface TreeElement {
  /**
   * ARIA's, or one of two that get no role printed: `record` holds the lines of one card in a list of cards, and `text` is
   * a line of text, in `name`, that has states.
   */
  role: string;
  name?: string;
  ref?: number;
  states?: States;
  /** For a grid that draws only some of its rows. */
  rows?: { drawn: number; total: number };
  compound?: Compound;
  /** It only announces the modal dialog of this role and name, which comes further down. */
  covers?: true;
  /** For a frame, whose content the gateway reads and puts in `children`. */
  slot?: FrameSlot;
  /** For a frame that did not answer. */
  isSilent?: true;
  children?: TreeNode[];
}

export interface FrameSlot {
  frame: string | undefined;
  /** The engine has given it no document. */
  isUnloaded?: true;
  /** The part of its viewport that shows. */
  clip?: Rect;
  /** No person can see the frame. */
  isUnseen?: true;
  /** What to say of it if it holds nothing to read, as a PDF's does. */
  address?: string;
}

export interface SightOptions {
  /** Keeps the text that no person can see. */
  unseen?: boolean;
  /** The document is in a frame that no person can see. */
  inUnseenFrame?: boolean;
}

export interface FindQuery extends SightOptions {
  selector?: string;
  text?: string;
  role?: string;
  limit: number;
  client?: string;
}

export interface ShowsQuery extends SightOptions {
  selector?: string;
  text?: string;
}

/** Falsy where it is not there. */
export type Showing = boolean | "unseen";

export interface SnapshotOptions extends SightOptions {
  target?: PageTarget;
  interactive?: boolean;
  viewport?: boolean;
  clip?: Rect;
  client?: string;
  /** Only its difference from another will be shown. */
  forChanges?: boolean;
}

export interface SnapshotPart {
  title: string;
  stamp: string;
  nodes: TreeNode[];
}

export type Box = { ref: number; rect: Rect };

export interface TableOptions {
  maxRows: number;
  /** How long it may scroll for more rows. */
  scrollMs?: number;
}

export interface Table {
  columns: string[];
  rows: string[][];
  total?: number;
  complete: boolean;
  pager?: string;
}

/** The calls that read the page's text. */
export interface ReadingApi {
  markdown(target?: PageTarget, options?: SightOptions): Matched<{ parts: TreeNode[] }>;
  find(query: FindQuery): { total: number; matches: (Match & { unseen?: true })[] };
  shows(query: ShowsQuery): Showing;
  /** Whether no person can see the frame, which is a child of this document. */
  hidesFrame(frame: string): boolean;
  /** The large regions that scroll by themselves, whose content a picture of the whole page leaves out. */
  innerScrollers(client?: string): { ref: number; shown: number; height: number }[];
}
