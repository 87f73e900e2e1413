import { Call } from "../../rpc/call.js";
import { type Happenings, TabwireError } from "../../rpc/errors.js";
import type { ActionOptions, ActionResult } from "../../rpc/methods/acting.js";
import type { RefMatch } from "../../rpc/shapes.js";
import { deliver } from "../cdp/deliver.js";
import { CdpError, hasFault, ignore } from "../cdp/errors.js";
import type { Frame, World } from "../frames/frame.js";
import { ActionPages, type PageSteps } from "../frames/steps.js";
import { EffectsWatch } from "../settle/effects.js";
import { Settling } from "../settle/settle.js";
import type { ShownTexts } from "../snapshot/memory.js";
import type { Tab } from "../tab/tab.js";
import type { WritesWatch } from "../writes/watch.js";

/** Who acts on which tab. */
export interface Actor {
  tab: Tab;
  call: Call;
  client: string;
  shown: ShownTexts;
  /** Awaited once, when the element is in view and nothing has been sent yet. */
  beforeFirstInput?(): Promise<void>;
}

export type ElementActionOptions = ActionOptions & { waitMs?: number };

type Outcome<T> = ActionResult & ([T] extends [undefined] ? unknown : Partial<NonNullable<T>>);
type Burst = () => Promise<unknown>[];

export interface Sending {
  /** More input must follow before the action has done its job. */
  partial?: boolean;
  /** For guarded input: whether the page has said that it reached its element. */
  landed?(): boolean;
}

const CLOSE_MS = 1000;

/** One action in progress. */
export class Action {
  readonly pages: ActionPages;
  readonly settling: Settling | undefined;
  readonly writes: WritesWatch | undefined;
  /** What is known so far. It is the result if a dialog or a close cuts the action short. */
  readonly result: Partial<ActionResult> = {};
  readonly waitMs: number;
  #frame: Frame | undefined;
  #lastSending: Sending | undefined;
  #finished = false;
  #pageAnswered = false;
  #watch: EffectsWatch | undefined;
  #acks: Promise<unknown>[] = [];
  #undo: (() => Promise<unknown>) | undefined;
  #readAgain: (() => Promise<unknown>) | undefined;
  #beforeFirstInput: Actor["beforeFirstInput"];

  constructor(
    readonly tab: Tab,
    readonly call: Call,
    readonly client: string,
    readonly options: ElementActionOptions,
    { shown, beforeFirstInput }: Pick<Actor, "shown" | "beforeFirstInput">,
  ) {
    this.#beforeFirstInput = beforeFirstInput;
    this.pages = new ActionPages(call);
    this.settling = options.settle ? new Settling(tab, call, this.pages, { shown, brief: options.brief }) : undefined;
    this.writes = tab.owner.writes?.watchAction(tab, call);
    this.waitMs = options.waitMs ?? 0;
  }

  /** The frame that takes the input, where that is known. */
  get frame(): Frame | undefined {
    return this.#frame;
  }

  /** The result gives the weakest match of the refs that the client named. */
  matched(match: RefMatch = {}): void {
    const rank = ({ matchLevel }: RefMatch): number => ["exact", "stable", "reidentified"].indexOf(matchLevel ?? "");
    if (rank(match) > rank(this.result)) Object.assign(this.result, match);
  }

  aimedInto(frame: Frame): void {
    this.#frame = frame;
  }

  /** Effects count from the first input, not from the wait for the element. */
  get watch(): EffectsWatch {
    this.#watch ??= new EffectsWatch(this.tab, !!this.tab.dialog);
    return this.#watch;
  }

  /** Whether the action has done its job, should a dialog or a close cut it short now. */
  get accomplished(): boolean {
    const last = this.#lastSending;
    return this.#finished || (!!last && !last.partial && (last.landed?.() ?? this.call.progress.inputSent !== "no"));
  }

  /** A step of a unit waits out a held form. Any other action ends there, whichever frame or popup the form is for. */
  obstruction(): TabwireError | undefined {
    const obstruction = this.tab.obstruction() ?? (this.accomplished ? this.writes?.obstruction() : undefined);
    return obstruction?.kind === "APPROVAL_PENDING" && this.call.awaitsApprovals ? undefined : obstruction;
  }

  /** The action's steps in a document. */
  in(world: World): PageSteps {
    return this.pages.in(world);
  }

  #beforeInput(): Promise<void> | undefined {
    const { settling, tab } = this;
    const first = this.#beforeFirstInput;
    this.#beforeFirstInput = undefined;
    if (first) return first().then(() => this.#beforeInput());
    if (this.writes?.hasBegun === false)
      return this.writes.begin(this.call.progress.target ?? this.result.hit).then(() => this.#beforeInput());
    this.#pageAnswered = false;
    this.watch.moreInput();
    return settling && !tab.dialog ? settling.watch(this.frame) : undefined;
  }

  /** Sends a burst of input, and collects every ack. */
  async send(burst: Burst, sending: Sending = {}): Promise<void> {
    await this.#beforeInput();
    this.call.progress.waitingFor = "the page to handle the input";
    await deliver(this.call, () => {
      this.#lastSending = sending;
      this.#acks = burst();
      return this.#acks;
    });
  }

  /** For a step in which the page script either refuses with an obstacle, or makes the change where `changed` says so. */
  async change<T>(make: () => Promise<T>, changed: (outcome: T) => boolean = () => true): Promise<T> {
    await this.#beforeInput();
    const delivery = this.call.progress.sending();
    const earlier = this.#lastSending;
    this.#lastSending = {};
    try {
      const outcome = await make();
      if (changed(outcome)) delivery.arrived();
      else {
        delivery.neverArrived();
        this.#lastSending = earlier;
      }
      return outcome;
    } catch (error) {
      const refused = error instanceof CdpError ? !error.mayHaveArrived : error instanceof TabwireError && !this.call.reason;
      if (refused && (error as TabwireError).data.inputSent === "yes") delivery.arrived();
      else if (refused) delivery.neverArrived();
      throw error;
    }
  }

  /** The top page has answered a step since the last input, so any navigation that the input began is already known. */
  pageAnswered(): void {
    this.#pageAnswered = true;
  }

  /** Sets what must be sent if the action ends early, such as the release of a button that it holds. It may run twice. */
  onFailure(undo: () => Promise<unknown>): void {
    this.#undo = undo;
  }

  /** Reads something for the result: now, and again once the page has settled. */
  readBack<T>(read: () => Promise<T>): Promise<T> {
    this.afterSettling(read);
    return read();
  }

  /** Sets a last reading, whose fields go into the result. Its error is the action's. */
  afterSettling(read: () => Promise<unknown>): void {
    this.#readAgain = read;
  }

  #withWrites<T>(wait: () => Promise<T>): Promise<T> {
    return this.writes?.alongWith(wait) ?? wait();
  }

  #follow(): Promise<void> {
    const { waitUntil } = this.options;
    return this.#withWrites(() =>
      this.watch.finished(this.call, waitUntil === "none" ? "domcontentloaded" : waitUntil, this.frame),
    );
  }

  async #settle(settling: Settling): Promise<Happenings> {
    const settled = await this.#withWrites(() => settling.wait(() => this.#follow()));
    return settling.report(settled, this.watch);
  }

  /** The page saw some input, so the caller must hear what that did. */
  async #withHappenings(error: unknown): Promise<unknown> {
    const { call, settling } = this;
    if (!settling || call.reason || call.progress.inputSent === "no" || !(error instanceof TabwireError)) return error;
    await this.#undo?.().catch(ignore);
    const happenings = await this.#settle(settling).catch(ignore);
    return happenings ? error.with(happenings) : error;
  }

  /** A tab that closes loses its document and its CDP session before it is known to have closed, which ends the action. */
  async #awaitClose(): Promise<void> {
    const { tab, call } = this;
    if (call.progress.inputSent !== "no") await tab.changed.until(call, () => tab.closed, CLOSE_MS);
  }

  async carryOut<T>(body: () => Promise<T>): Promise<void> {
    const { settling, result } = this;
    if (settling) result.meanwhile = await settling.begin();
    try {
      Object.assign(result, await body());
    } catch (error) {
      // Input that closes its own tab is never acknowledged.
      if (hasFault(error, "detached", "stale-session")) await this.#awaitClose();
      throw await this.#withHappenings(error);
    }
    this.#finished = true;
    try {
      await this.#awaitOutcome();
    } catch (error) {
      if (hasFault(error, "detached", "stale-session", "context-gone")) await this.#awaitClose();
      throw error;
    }
  }

  async #awaitOutcome(): Promise<void> {
    const { call, options, settling, result } = this;
    settling?.inputHandled();
    if (call.progress.inputSent !== "no" && (options.waitUntil !== "none" || settling)) {
      if (!this.#pageAnswered) await this.watch.roundTrip(call, this.frame);
      await this.#follow();
    }
    if (!settling) return;
    const happenings = await this.#settle(settling);
    const reading = await this.#readAgain?.().catch((error: unknown) => {
      throw error instanceof TabwireError ? error.with(happenings) : error;
    });
    Object.assign(result, happenings, reading);
  }

  /** Where the action ended early, input may still be on its way, and its guard stays up until that has been handled. */
  end(): void {
    this.settling?.stop();
    if (this.#finished) this.pages.end(true).catch(ignore);
    else if (!this.pages.isEmpty || this.#acks.length > 0) {
      this.tab.cleanup.start(async () => {
        await Promise.allSettled(this.#acks);
        await this.#undo?.();
        await this.pages.end(false);
      });
    }
  }
}

/** Runs an action's body, waits for what it set off, and reports its effects. */
export async function act<P extends ElementActionOptions, T extends object | undefined>(
  actor: Actor,
  options: P,
  body: (action: Action, params: P) => Promise<T>,
): Promise<Outcome<T>> {
  const { tab, call, client } = actor;
  const part = new Call(undefined, call);
  const action = new Action(tab, part, client, options, actor);
  const earlierDialog = tab.dialog;
  const { dispatch } = tab.state;
  tab.expectInterruption(call);
  // While a dialog is open the page acknowledges nothing, so the action ends there.
  const stopListening = tab.changed.on(() => {
    const obstruction = tab.dialog && tab.dialog === earlierDialog && !tab.closed ? undefined : action.obstruction();
    if (obstruction && !tab.state.crashed) part.abort(obstruction);
  });
  // At once, and not when the error has made its way out: by then the next call may have the tab.
  const stopEnding = part.onAbort(() => action.end());
  try {
    await part.race(action.carryOut(() => body(action, options))).catch((error: unknown) => {
      if (call.reason || error !== part.reason || !action.accomplished) throw error;
      // A dialog or a close ends the wait for the page, but not a step's wait for the answers to its writes.
      return action.writes?.answers(call);
    });
    action.settling?.delivered();
    action.result.dispatch = dispatch;
    action.result.effects = { ...action.watch.effects(), ...action.writes?.effects() };
    return action.result as Outcome<T>;
  } catch (error) {
    throw action.writes?.explain(error) ?? error;
  } finally {
    stopListening();
    stopEnding();
    if (!part.reason) action.end();
    action.watch.stop();
    action.writes?.stop();
    part.end();
  }
}
