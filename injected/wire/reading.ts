import type { Compound, Rect } from "../../rpc/shapes.js";
import type { PageTarget } from "./request.js";

/** Where a child frame's text goes. */
export interface FrameSlot {
  frame: string | undefined;
  label: string;
  depth: number;
  clip?: Rect;
}

export interface SnapshotOptions {
  target?: PageTarget;
  interactive?: boolean;
  viewport?: boolean;
  clip?: Rect;
  client?: string;
  /** Only its difference from another will be shown. */
  forChanges?: boolean;
  depth: number;
}

export interface SnapshotPart {
  title: string;
  stamp: string;
  parts: (string | FrameSlot)[];
  compounds: { ref: number; compound: Compound }[];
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
}
