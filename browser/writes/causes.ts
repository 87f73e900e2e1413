// Which call a write followed. The browser does not say, so this goes by time: the call is running, or has only just ended.
import type { Call } from "../../rpc/call.js";
import type { HitInRecord } from "../../rpc/shapes.js";
import type { GatedTab } from "./gated-tab.js";

const AFTERMATH_MS = 2000;

export interface Cause {
  readonly tab: GatedTab;
  readonly client: string;
  readonly isAdmin: boolean;
  /** The name of its token. */
  readonly token: string;
  hit?: HitInRecord;
  endedAt?: number;
}

const isRecent = (cause: Cause | undefined): cause is Cause =>
  !!cause && (cause.endedAt === undefined || performance.now() - cause.endedAt < AFTERMATH_MS);

export class Causes {
  readonly #byTab = new WeakMap<GatedTab, Cause>();
  #latest: Cause | undefined;

  constructor(private readonly tabs: ReadonlySet<GatedTab>) {}

  /** Returns the function to call when the call has ended. */
  begin(tab: GatedTab, { client = "", rights }: Call, token: string): () => void {
    // "Delete" and then "OK" in a dialog are one deed, and it is the first that names the record.
    const hit = tab.dialog ? this.#byTab.get(tab)?.hit : undefined;
    const cause: Cause = { tab, client, isAdmin: !!rights?.isAdmin, token, hit };
    this.#byTab.set(tab, cause);
    this.#latest = cause;
    return () => {
      cause.endedAt = performance.now();
    };
  }

  /** However long ago. For a popup in which nobody has acted it is its opener's, and with no tab the session's. */
  last(tab: GatedTab | undefined): Cause | undefined {
    if (!tab) return this.#latest;
    const opener = [...this.tabs].find(({ id }) => id === tab.opener);
    return this.#byTab.get(tab) ?? (opener && this.last(opener));
  }

  of(tab: GatedTab | undefined): Cause | undefined {
    const cause = this.last(tab);
    return isRecent(cause) ? cause : undefined;
  }
}
