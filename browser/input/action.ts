import { Call } from "../../rpc/call.js";
import { TabwireError } from "../../rpc/errors.js";
import type { ActionOptions, ActionResult } from "../../rpc/methods/acting.js";
import { CdpError, deliver, hasFault } from "../cdp/errors.js";
import type { Frame } from "../tab/frames.js";
import type { Tab } from "../tab/tab.js";
import { EffectsWatch } from "./effects.js";
import { Settling } from "./settle.js";

/** Who acts on which tab. */
export interface Actor {
  tab: Tab;
  call: Call;
  client: string;
}

export type ElementActionOptions = ActionOptions & { waitMs?: number };

type Outcome<T> = ActionResult & ([T] extends [undefined] ? unknown : Partial<NonNullable<T>>);

/** One action in progress. */
export class Action {
  /** What is known so far. It is the result if a dialog or a close cuts the action short. */
  readonly result: Partial<ActionResult> = {};
  /** The frame that takes the input, where that is known. */
  frame: Frame | undefined;
  /** Whether the action has done its job, should it be cut short now. */
  accomplished = (): boolean => this.call.progress.inputSent !== "no";
  /** The page has answered since the last input, so what that input began is already known. */
  handled = false;
  readonly waitMs: number;
  #watch: EffectsWatch | undefined;

  constructor(
    readonly tab: Tab,
    readonly call: Call,
    readonly client: string,
    readonly options: ElementActionOptions,
    readonly settling: Settling | undefined,
  ) {
    this.waitMs = options.waitMs ?? 0;
  }

  /** Effects count from the first input, not from the wait for the element. */
  get watch(): EffectsWatch {
    this.#watch ??= new EffectsWatch(this.tab, !!this.tab.dialog);
    return this.#watch;
  }

  #beforeInput(): Promise<void> | undefined {
    const { settling, tab, call } = this;
    this.handled = false;
    this.watch.moreInput();
    return settling && !tab.dialog ? call.race(settling.watch(call, this.frame ?? tab.frames.main)) : undefined;
  }

  /** Sends a burst of input, and collects every ack. */
  async send(burst: () => Promise<unknown>[]): Promise<void> {
    await this.#beforeInput();
    this.call.progress.waitingFor = "the page to handle the input";
    await deliver(this.call, burst);
  }

  /** For a change made by the page script, which either refuses with an obstacle or makes it. */
  async change<T>(make: () => Promise<T>): Promise<T> {
    await this.#beforeInput();
    const { progress } = this.call;
    const before = progress.inputSent;
    if (before === "no") progress.inputSent = "maybe";
    try {
      const made = await make();
      progress.inputSent = "yes";
      return made;
    } catch (error) {
      const refused = error instanceof CdpError ? !error.mayHaveArrived : error instanceof TabwireError && !this.call.reason;
      if (refused) progress.inputSent = (error as TabwireError).data.inputSent ?? before;
      throw error;
    }
  }

  /** For a read-back. Where the input made the page navigate there is nothing left to read, and nothing was refused. */
  async confirm<T>(read: () => Promise<T>): Promise<T | undefined> {
    return read().catch((error: unknown) => {
      if (!hasFault(error, "context-gone", "detached")) throw error;
      return undefined;
    });
  }

  stop(): void {
    this.#watch?.stop();
    this.settling?.stop();
  }
}

async function carryOut<T>(action: Action, body: () => Promise<T>): Promise<void> {
  const { tab, call, options, settling, result } = action;
  if (settling) await settling.begin(call);
  try {
    Object.assign(result, await body());
  } catch (error) {
    // Input that closes its own tab is never acknowledged.
    if (hasFault(error, "detached", "stale-session") && call.progress.inputSent !== "no")
      await tab.changed.until(call, () => tab.closed, 1000);
    throw error;
  }
  action.accomplished = () => true;
  const { waitUntil } = options;
  const follow = (): Promise<void> =>
    action.watch.finished(call, waitUntil === "none" ? "domcontentloaded" : waitUntil, action.frame);
  if (call.progress.inputSent !== "no" && (waitUntil !== "none" || settling)) {
    if (!action.handled) await action.watch.roundTrip(call, action.frame);
    await follow();
  }
  if (!settling) return;
  if (!(await settling.wait(call, follow))) result.settled = false;
  result.changes = await settling.changes(call, () => action.watch.newDocument);
}

/** Runs an action's body, waits for what it set off, and reports its effects. */
export async function act<P extends ElementActionOptions, T extends object | undefined>(
  { tab, call, client }: Actor,
  options: P,
  body: (action: Action, params: P) => Promise<T>,
): Promise<Outcome<T>> {
  const part = new Call(undefined, call);
  const action = new Action(tab, part, client, options, options.settle ? new Settling(tab) : undefined);
  const { dialog: earlierDialog, dispatch } = tab;
  tab.expectInterruption(call);
  // While a dialog is open the page acknowledges nothing, so the action ends there.
  const stopListening = tab.changed.on(() => {
    const obstruction = tab.dialog && tab.dialog === earlierDialog && !tab.closed ? undefined : tab.obstruction();
    if (obstruction && !tab.crashed) part.abort(obstruction);
  });
  try {
    await part.race(carryOut(action, () => body(action, options))).catch((error: unknown) => {
      if (call.reason || error !== part.reason || !action.accomplished()) throw error;
    });
    action.result.dispatch = dispatch;
    action.result.effects = action.watch.effects();
    return action.result as Outcome<T>;
  } finally {
    stopListening();
    action.stop();
    part.end();
  }
}
