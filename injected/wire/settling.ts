// How a document comes to rest after input.

/** How a document came to rest: with nothing to wait for, after some work, or not at all. */
export type Rest = "calm" | "active" | "restless";

export interface RestOptions {
  capMs: number;
  /** Wait only if something has already happened in the document. */
  onlyIfActive: boolean;
  /** How long ago the input was handled, where nothing has come from the network since. That time counts as calm. */
  sinceInputMs: number;
}

export interface Findings {
  /** Texts that were shown and no longer are, each with the text nodes that it was made of. */
  flashes: { text: string; parts: string[] }[];
  visual: boolean;
}

/** What the page script can ask the timers' watcher in the page's own world. */
export type TimerQuestion = "installed" | "input" | "pending" | "inOldLoop" | "inNewLoop";
