import type { Client } from "../../client/node.js";
import type { Variable } from "../../rpc/flow.js";
import type { Place } from "./place.js";

export type Values = [name: string, text: string][];

export interface Done {
  /** What a script returned. */
  value?: unknown;
  logs?: string[];
  /** The paths of its downloads. */
  saved?: string[];
  warnings?: string[];
}

/** What a batch runs for each row: a flow or a script. */
export interface Job {
  file: string;
  /** The values that the command line gives to every row, and the option that gives them. */
  given: Values;
  option: string;
  variables: Record<string, Variable>;
  /** It takes any column, and `variables` are only the names that it is seen to use. */
  takesAny?: boolean;
  /** All that can fail before the page is touched goes here. What it returns makes one call, whose error has `committed`. */
  prepare(client: Client, values: Values): Promise<(place: Place, signal: AbortSignal) => Promise<Done>>;
}
