// A request to the page script, and its reply.
import type { Listening } from "../../lib/listening.js";
import type { ProtocolErrorKind } from "../../rpc/errors.js";
import type { Hint } from "../../rpc/hint.js";
import type { FindTarget, MatchLevel, RefMatch } from "../../rpc/shapes.js";

export interface PageTarget {
  ref?: number;
  selector?: string;
  find?: FindTarget;
  nth?: number;
  minMatch?: MatchLevel;
  client?: string;
}

export interface ObstacleReport {
  kind: ProtocolErrorKind;
  message: string;
  /** It may clear if the caller waits. Its diagnostics are then worked out only on request. */
  transient: boolean;
  hint?: Hint;
  inputSent?: "yes";
  diagnostics?: Record<string, unknown>;
}

export interface PageRequest {
  method: string;
  /** Where the gateway can take the reply through the binding. */
  id?: number;
  /** The id of an earlier reply that the gateway has kept, so that this one may come as a patch to it. */
  base?: number;
  args: unknown[];
  /** Without it, a transient obstacle comes with no diagnostics, which are costly. */
  explain: boolean;
  /** For a step: the id of its action. */
  action?: number;
  /** The page takes it for a person's doing, which copying needs. */
  userGesture?: boolean;
  /** No selector is refused to an admin. */
  isAdmin?: boolean;
}

export type Reply<T> = { value: T } | { obstacle: ObstacleReport };
export type Matched<T> = T & { match?: RefMatch };

/** What the document's own watcher knows in full, so that CDP need not be asked. */
export interface Watched {
  listeners: boolean;
  /** Each shadow root that is made from now on. Closed ones that the parser made must still be looked for once. */
  roots: boolean;
}

/** Nodes that only CDP can find, handed to the page's isolated world. */
export type Adoption = { listening: Listening | null } | "closedRoots" | { chooserOf: number } | { frame: string };
