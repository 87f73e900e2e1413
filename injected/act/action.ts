// An action's life in the page. All that its steps keep belongs to one object, so nothing passes from one action to the next.

import { noteInput } from "../changes/mutations.js";
import { nextFrames, nextTask } from "../dom/pass.js";
import { watchRecords } from "../identity/history/actions.js";
import { Obstacle } from "../obstacle.js";
import type { Watch } from "../settle/watch.js";
import type { Conclusion, StateKind } from "../wire.js";

const over = (): Obstacle => new Obstacle("CANCELLED", "The action has ended.");

export class PageAction {
  /** Sees each pointer event before the page does. */
  interceptor: ((event: Event) => void) | undefined;
  /** Sees a click after the page has. */
  afterListeners: ((event: Event) => unknown) | undefined;
  /** The node that the gateway last handed over for this action. */
  adopted: Element | undefined;
  /** Its text is a secret, which must reach no other document. */
  entersSecret = false;
  /** It chooses options, and their hidden values do not count. */
  choosesByLabel = false;
  /** Set where the action settles. */
  watch: Watch | undefined;
  /** Set by a read-back. It gives nothing where the proof stands, and throws where the page has undone the change. */
  readAgain: (() => Conclusion | undefined) | undefined;
  readonly #states: object[] = [this];
  #abort: AbortController | undefined;
  #hasEnded = false;
  readonly #onSuccess: (() => void)[] = [];
  #noteEffects: ((mayComeLate?: boolean) => void) | undefined;

  constructor(readonly id: number) {}

  /** For listeners that must go when the action ends. */
  get signal(): AbortSignal {
    // Most actions need none, and aborting one is slow.
    this.#abort ??= new AbortController();
    if (this.#hasEnded) this.#abort.abort();
    return this.#abort.signal;
  }

  /** Returns the handle by which a later step names the state. The action's own is 0. */
  keep(state: object): number {
    return this.#states.push(state) - 1;
  }

  /** Turns a handle among a step's arguments into its state. */
  revive(argument: unknown): unknown {
    const isHandle = typeof argument === "object" && argument !== null && "handle" in argument;
    return isHandle ? this.#states[argument.handle as number] : argument;
  }

  /** Every wait in a step goes through these, so that a step of an action that has ended goes no further. */
  async frames(count: number): Promise<void> {
    await nextFrames(count);
    if (this.#hasEnded) throw over();
  }

  async task(): Promise<void> {
    await nextTask();
    if (this.#hasEnded) throw over();
  }

  /** Whether the condition came to hold in time. It is asked at once, and then after each frame. */
  async until(ms: number, condition: () => unknown): Promise<boolean> {
    const deadline = performance.now() + ms;
    while (!condition()) {
      if (performance.now() >= deadline) return false;
      await this.frames(1);
    }
    return true;
  }

  onSuccess(then: () => void): void {
    this.#onSuccess.push(then);
  }

  /** Call just before input reaches the element, so that what then changes round it counts as this client's doing. */
  willInput(element: Element, client: string | undefined, types: boolean): void {
    this.noteEffects();
    noteInput(true);
    this.#noteEffects = watchRecords(element, client, types);
  }

  /** Records what has changed since `willInput`. */
  noteEffects(): void {
    if (this.#noteEffects) noteInput();
    this.#noteEffects?.(!this.watch);
    this.#noteEffects = undefined;
  }

  end(succeeded: boolean): void {
    this.#hasEnded = true;
    this.#abort?.abort();
    this.noteEffects();
    if (succeeded) for (const then of this.#onSuccess) then();
  }
}

/** Something that one step leaves for a later one. In a reply it is written as its handle. */
export abstract class StepState {
  abstract readonly kind: StateKind;
  readonly #handle: number;

  constructor(readonly action: PageAction) {
    this.#handle = action.keep(this);
  }

  toJSON(): { handle: number; kind: StateKind } {
    return { handle: this.#handle, kind: this.kind };
  }
}

/** Actions on a tab never interleave, and their ids rise. */
let running: PageAction | undefined;
let endedUpTo = 0;

export const runningAction = (): PageAction | undefined => running;

export function endAction(id: number, succeeded = false): void {
  endedUpTo = Math.max(endedUpTo, id);
  if (!running || running.id > id) return;
  running.end(succeeded);
  running = undefined;
}

/** The action that a step names. A newer id ends the one before, and a step that comes late is refused. */
export function actionNamed(id: number): PageAction {
  if (id <= endedUpTo) throw over();
  endAction(id - 1);
  running ??= new PageAction(id);
  return running;
}
