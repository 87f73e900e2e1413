import { randomUUID } from "node:crypto";
import type { Call } from "../../rpc/call.js";
import type { CdpSession } from "../cdp/connection.js";
import { ignore, unlessNavigated } from "../cdp/errors.js";
import type { Frame } from "../frames/frame.js";
import { diffLines } from "../snapshot/diff.js";
import { takeSnapshot } from "../snapshot/snapshot.js";
import { inPageWorld } from "../tab/evaluate.js";
import { type Arrival, arrive } from "../tab/navigation.js";
import type { Tab } from "../tab/tab.js";

/** Filled in by the build: an expression that evaluates to the exports of injected/timers.ts. */
declare const TIMERS_BUNDLE: string;

const CAP_MS = 5000;
/** A page that never stops changing, as one with a ticker, is not waited out. */
const DOM_CAP_MS = 600;
const MAX_CHANGES = 20_000;

/** No snapshot can be taken under a dialog, so its answer's changes count from before the action that opened it. */
const beforeDialog = new WeakMap<Tab, string>();

/** Waits for the work that an action began, and says what it changed. */
export class Settling {
  #before = "";
  #requestsBefore: number;
  #timers: { cdp: CdpSession; objectId?: string; objectGroup: string } | undefined;
  #frame: Frame;
  readonly #releaseNetwork: () => void;

  constructor(private readonly tab: Tab) {
    this.#frame = tab.frames.main;
    this.#requestsBefore = tab.network.seq;
    this.#releaseNetwork = tab.network.hold();
  }

  async begin(call: Call): Promise<void> {
    const { tab } = this;
    this.#before = tab.dialog ? (beforeDialog.get(tab) ?? "") : (await takeSnapshot(tab, call, { hideFocus: true })).text;
  }

  /** Call just before the input. */
  async watch(call: Call, frame: Frame): Promise<void> {
    if (this.#timers) return;
    const timers: { cdp: CdpSession; objectId?: string; objectGroup: string } = { cdp: frame.cdp, objectGroup: randomUUID() };
    this.#timers = timers;
    this.#frame = frame;
    this.#requestsBefore = this.tab.network.seq;
    const request = {
      expression: `${TIMERS_BUNDLE}.watchTimers()`,
      objectGroup: timers.objectGroup,
      ...inPageWorld(frame, call),
    };
    const { result, exceptionDetails } = await frame.cdp.send("Runtime.evaluate", request);
    if (!exceptionDetails) timers.objectId = result.objectId;
  }

  async #onTimers(method: "drained" | "stop"): Promise<boolean> {
    const { cdp, objectId } = this.#timers ?? {};
    if (!cdp || !objectId) return false;
    const functionDeclaration = "function (method) { return this[method]() }";
    const answer = cdp.send("Runtime.callFunctionOn", {
      objectId,
      functionDeclaration,
      arguments: [{ value: method }],
      awaitPromise: true,
    });
    return (await answer.catch(ignore))?.result.value === true;
  }

  /** False where the page was still busy at the cap. */
  async wait(call: Call, followNavigation: () => Promise<unknown>): Promise<boolean> {
    const { tab } = this;
    const deadline = performance.now() + Math.min(CAP_MS, call.remainingMs * 0.7);
    const left = (): number => Math.max(0, deadline - performance.now());
    const busy = (): boolean => tab.network.busy(this.#requestsBefore);
    let restlessRounds = 0;
    while (left() > 0 && restlessRounds < 2) {
      await tab.changed.until(call, () => !busy(), left());
      await call.within(left(), this.#onTimers("drained"));
      if (tab.frames.main.navigation || !tab.frames.main.hasReached("domcontentloaded")) await followNavigation();
      const { seq } = tab.network;
      const { world } = tab.frames.has(this.#frame.id) ? this.#frame : tab.frames.main;
      const quiet = await world.call(call, "quiet", Math.min(DOM_CAP_MS, left())).catch(unlessNavigated);
      const hadTimers = await call.within(left(), this.#onTimers("drained"));
      if (quiet === undefined || hadTimers !== false || busy() || seq !== tab.network.seq || tab.frames.main.navigation) continue;
      if (quiet) return true;
      restlessRounds++;
    }
    return false;
  }

  /** After a navigation every old line has gone, and listing them would only cost tokens. */
  async changes(call: Call, newDocument: () => boolean): Promise<string> {
    const read = (): Promise<{ text: string }> => takeSnapshot(this.tab, call, { hideFocus: true });
    const { text } = (await read().catch(unlessNavigated)) ?? (await read());
    const changes = diffLines(newDocument() ? "" : this.#before, text);
    if (changes.length <= MAX_CHANGES) return changes;
    return `${changes.slice(0, Math.max(0, changes.lastIndexOf("\n", MAX_CHANGES)))}\n(cut here; take a snapshot for the rest)`;
  }

  stop(): void {
    if (this.tab.dialog) beforeDialog.set(this.tab, this.#before);
    else beforeDialog.delete(this.tab);
    this.#releaseNetwork();
    this.#onTimers("stop");
    this.#timers?.cdp.send("Runtime.releaseObjectGroup", { objectGroup: this.#timers.objectGroup }).catch(ignore);
  }
}

/** A navigation; with `settle`, also the requests and DOM changes that the new page goes on to make. */
export async function arriving(tab: Tab, call: Call, settle: boolean | undefined, go: () => Promise<Arrival>): Promise<Arrival> {
  if (!settle) return go();
  const settling = new Settling(tab);
  try {
    const { download } = await go();
    const loaded = (): Promise<unknown> => tab.changed.until(call, () => !tab.frames.main.navigation, CAP_MS);
    const settled = await settling.wait(call, loaded);
    return { ...(await arrive(tab, call, "commit")), download, settled: settled ? undefined : false };
  } finally {
    settling.stop();
  }
}
