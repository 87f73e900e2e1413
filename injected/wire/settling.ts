// How a document comes to rest after input.

export interface Rest {
  /** It came to rest with nothing to wait for, after some work, or not at all. */
  state: "calm" | "active" | "restless";
  /** The addresses of the WebSockets on which the action's work has sent. */
  sockets: string[];
}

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
  /** The action has left work that is not waited for: a long timer, an idle loop, or a worker that has not answered. */
  hasWorkLeft: boolean;
}

/** What the page script can ask, or tell, `settle/lineage/` in the page's own world. */
export type WorkQuestion =
  "installed" | "input" | "progress" | "drawnByEarlierWork" | "inSpentLoop" | "inOwnWork" | "hasTimers" | "isDue" | "isLeft";

/** The names of the functions, on a request's call stack, that say what it descends from. */
export type RequestMark = "sentByInput" | "sentByEarlierWork";
