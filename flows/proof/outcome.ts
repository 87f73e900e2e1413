// While recording: what each action sent, and what the page said after it, up to the next action.
import type { Tab } from "../../browser/tab/tab.js";
import { type Call, withDeadline } from "../../rpc/call.js";
import { type Traffic, trafficFromNow } from "../traffic.js";
import { beyond, type Line, type PageLines } from "./lines.js";
import { readLines, withListsAsData } from "./read.js";
import { gistOf } from "./wording.js";

const READ_MS = 5000;
const MAX_LINES = 300;

export interface Outcome extends Traffic {
  /** Lines in new words; and lines in which only a number is new. */
  came: Line[];
  renumbered: Line[];
  /** Lines that came and went again, as a toast does. */
  passed: Line[];
  went: Line[];
  stayed?: Line;
  /** Where the tab came to, if that is another path. */
  path?: string;
}

/** A recording must not fail where the page cannot be read. The step then has no proof. */
const tolerantly = <T>(call: Call, read: (part: Call) => Promise<T>): Promise<T | undefined> =>
  withDeadline(Math.min(READ_MS, call.remainingMs / 2), read, call).catch(() => undefined);

export const tryReading = (root: Tab, call: Call): Promise<PageLines | undefined> =>
  tolerantly(call, (part) => readLines(root, part));

export const lastReading = (root: Tab, call: Call): Promise<PageLines | undefined> =>
  tolerantly(call, async (part) => withListsAsData(root, part, await readLines(root, part)));

/** Made just before an action's input. */
export class OutcomeWatch {
  /** What has been sent so far. Ask before the next action's input. */
  readonly traffic: () => Traffic;
  #between: Line[] = [];

  constructor(
    root: Tab,
    readonly before: PageLines | undefined,
  ) {
    this.traffic = trafficFromNow(root);
  }

  saw(page: PageLines | undefined): void {
    if (page && this.before) this.#between = beyond(page.lines, this.before.lines, gistOf).slice(0, MAX_LINES);
  }

  outcome(traffic: Traffic, after: PageLines | undefined): Outcome {
    const { before } = this;
    if (!before || !after) return { ...traffic, came: [], renumbered: [], passed: [], went: [] };
    const came = beyond(after.lines, before.lines, gistOf);
    const changed = new Set(beyond(after.lines, before.lines));
    // Of a long list, a proof can use only the row with a variable, but of the rest it can use any line.
    const bounded = (lines: Line[]): Line[] => [
      ...lines.filter(({ kind }) => kind !== "data").slice(0, MAX_LINES),
      ...lines.filter(({ kind }) => kind === "data").slice(0, MAX_LINES),
    ];
    const gists = new Set(came.map(({ text }) => gistOf(text)));
    return {
      ...traffic,
      came: bounded([...changed].filter(({ text }) => gists.has(gistOf(text)))),
      renumbered: bounded([...changed].filter(({ text }) => !gists.has(gistOf(text)))),
      passed: beyond(this.#between, after.lines, gistOf),
      went: bounded(beyond(before.lines, after.lines)),
      stayed: after.lines.find((line) => line.kind === "heading" && !changed.has(line)),
      path: after.path === before.path ? undefined : after.path,
    };
  }
}
