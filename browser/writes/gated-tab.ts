import type { Dialog } from "../../rpc/shapes.js";
import type { Signal } from "../../rpc/signal.js";
import type { World } from "../frames/frame.js";
import type { RefMap } from "../frames/refs.js";
import type { FrameTree } from "../frames/tree.js";

/** A tab, as far as its writes go. */
export interface GatedTab {
  readonly id: string;
  readonly opener: string | undefined;
  readonly closed: boolean;
  readonly dialog: Dialog | undefined;
  readonly changed: Signal;
  readonly frames: Pick<FrameTree, "main" | "has">;
  readonly refs: RefMap<World>;
  /** Ends the calls that cannot go on while the page is held. */
  interrupt(): void;
}
