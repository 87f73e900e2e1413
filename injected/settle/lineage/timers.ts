// Follows the page's timers: whose each is, and whether it is worth waiting for.
import { keep } from "../../../lib/keep.js";
import { type Callback, replace } from "../../main-world/replace.js";
import { type Cause, type Causes, EARLIER, now } from "./causes.js";

/** A longer timer is not waited for, and nor is a loop that has got nowhere for this long. */
export const SHORT_MS = 1000;
/** A few pauses in a row are no loop yet, and may take twice as long. */
const FEW_ROUNDS = 3;
/** A still longer timer is a time-out or a reminder, and no sign of work. */
const LONG_MS = 10_000;
/** A frame that is off screen draws nothing, so its animation frames never come. */
const OVERDUE_MS = 250;
const SCHEDULING_MS = 20;
const MAX_LOOPS = 500;

/** Timers with the same code and about the same delay, one after another. */
interface Loop {
  readonly since: number;
  /** When it began, or the action's work last got somewhere. */
  activeAt: number;
  /** How many have been set since then. */
  rounds: number;
  lastSet: number;
  lastFired: number;
  /** It changes the DOM, as a spinner or a caret does. So it is not waiting for something. */
  draws?: boolean;
}

interface Timer {
  cause: Cause;
  readonly signature: string;
  readonly delay: number;
  readonly repeats: boolean;
  /** An input's own handler set it. */
  isDirect: boolean;
  loop: Loop;
  due: number;
}

const { apply } = Reflect;
const sourceOf = Function.prototype.toString;
const newLoop = (at: number): Loop => ({ since: at, activeAt: at, rounds: 0, lastSet: at, lastFired: -1 });

export class Timers {
  /** The pending timers that are not known to be background. */
  readonly #pending = new Set<Timer>();
  readonly #loops = new Map<string, Loop>();
  readonly #firing = new WeakMap<Cause, Loop>();
  #progressAt = 0;

  constructor(private readonly causes: Causes) {
    const milliseconds = (delay: unknown): number => (typeof delay === "number" || typeof delay === "string" ? Number(delay) : 0);
    this.#follow(window, { setTimeout: milliseconds, setInterval: milliseconds }, ["clearTimeout", "clearInterval"]);
    this.#follow(window, { requestAnimationFrame: () => 16 }, ["cancelAnimationFrame"]);
    this.#follow(window, { requestIdleCallback: () => 50 }, ["cancelIdleCallback"]);
    const { scheduler } = window as { scheduler?: object };
    const postTask = (options: unknown): number => milliseconds((options as { delay?: number })?.delay);
    if (scheduler) this.#follow(Object.getPrototypeOf(scheduler), { postTask }, []);
  }

  /** Where descent is not known, as behind a framework's scheduler, a loop is known by its having gone on by itself. */
  #loopOf(signature: string, isOrphan: boolean, at: number): Loop {
    const { inputAt } = this.causes;
    const key = `${isOrphan} ${signature}`;
    const last = this.#loops.get(key);
    const isRecent = last && at - Math.max(last.lastSet, last.lastFired) < 2 * SHORT_MS;
    // The input may have come between a round's timer and the task that sets the next.
    const wasBetweenRounds = (loop: Loop): boolean => loop.rounds > 1 && loop.lastFired >= inputAt - SCHEDULING_MS;
    const wentOn = (loop: Loop): boolean =>
      loop.lastFired >= inputAt || wasBetweenRounds(loop) || loop.lastSet - loop.since > SHORT_MS;
    if (isRecent && (last.since >= inputAt || (isOrphan && wentOn(last)))) return last;
    return keep(this.#loops, key, newLoop(at), MAX_LOOPS);
  }

  #begin(callback: Callback, delay: number, repeats: boolean): Timer {
    const { causes } = this;
    const [at, cause, isDirect] = [now(), causes.current, causes.isInInput];
    const timer = { cause, signature: "", delay, repeats, isDirect, loop: newLoop(at), due: at + delay };
    if (causes.isEarlier(cause)) return timer;
    // A clock that corrects its drift never sets quite the same delay.
    timer.signature = `${Math.round(2 * Math.log2(delay + 1))} ${(apply(sourceOf, callback, []) as string).slice(0, 200)}`;
    // A poll that goes through a scheduler loses its descent in each round, also where it sets its timer on the answer.
    const isOrphan = !cause.isSure && !this.#firing.has(cause);
    if (!isDirect) timer.loop = this.#loopOf(timer.signature, isOrphan, at);
    this.#nextRound(timer.loop, at);
    if (timer.loop.since < causes.inputAt) timer.cause = EARLIER;
    else if (delay <= LONG_MS) this.#pending.add(timer);
    return timer;
  }

  #nextRound(loop: Loop, at: number): void {
    if (loop.activeAt < this.#progressAt) [loop.activeAt, loop.rounds] = [this.#progressAt, 0];
    loop.rounds++;
    loop.lastSet = at;
  }

  #isAwaited({ cause, loop, delay, repeats, due }: Timer): boolean {
    if (delay > SHORT_MS) return false;
    if (loop.lastSet < this.#progressAt) return true;
    const patience = !repeats && loop.rounds <= FEW_ROUNDS ? 2 * SHORT_MS : SHORT_MS;
    return !cause.isSpent && (loop.rounds <= 1 || due <= loop.activeAt + patience);
  }

  /** Returns the cause that its callback runs under. */
  #fire(timer: Timer): Cause {
    const { loop } = timer;
    const at = now();
    const cause = { ...timer.cause, isSpent: timer.delay <= SHORT_MS && !this.#isAwaited(timer) };
    this.#firing.set(cause, loop);
    loop.lastFired = at;
    if (timer.repeats) {
      timer.due = at + timer.delay;
      this.#nextRound(loop, at);
    } else this.#pending.delete(timer);
    return cause;
  }

  /** Wraps the functions that set and clear one family of timers, which share their ids. */
  #follow(owner: object, setters: Record<string, (argument: unknown) => number>, clearers: string[]): void {
    const timers = new Map<unknown, Timer>();
    for (const [name, delayOf] of Object.entries(setters)) {
      replace(owner, name, (real, self, args) => {
        const [callback, argument] = args;
        if (typeof callback !== "function") return apply(real, self, args);
        const run = (receiver: unknown, given: unknown[]): unknown => {
          if (!timer.repeats) timers.delete(id);
          return this.causes.within(this.#fire(timer), () => apply(callback, receiver, given));
        };
        args[0] = function (this: unknown, ...given: unknown[]): unknown {
          return run(this, given);
        };
        const id = apply(real, self, args);
        const timer = this.#begin(callback as Callback, Math.max(0, delayOf(argument) || 0), name === "setInterval");
        timers.set(id, timer);
        return id;
      });
    }
    for (const name of clearers) {
      replace(owner, name, (real, self, args) => {
        const timer = timers.get(args[0]);
        if (timer && timers.delete(args[0])) {
          this.#pending.delete(timer);
          // A debounce that is put off again and again has not gone round.
          timer.loop.rounds = Math.max(0, timer.loop.rounds - 1);
        }
        return apply(real, self, args);
      });
    }
  }

  /**
   * All that is pending becomes background, but for a short timer of an input that was not settled.
   * That has never gone round, and a debounce may well keep it for this input too.
   */
  noteInput(): void {
    const { inputAt } = this.causes;
    for (const timer of this.#pending) {
      if (!timer.isDirect || timer.repeats || timer.delay > SHORT_MS) this.#pending.delete(timer);
      else timer.cause = { inputAt, isSure: true };
    }
  }

  /** The action's work has got somewhere, so its loops are waited for afresh. A new document's loops are its own life. */
  noteProgress(): void {
    if (this.causes.inputAt > 0) this.#progressAt = now();
  }

  noteDrawing(cause: Cause): void {
    const loop = this.#firing.get(cause);
    if (loop) loop.draws = true;
  }

  #live(): Timer[] {
    const at = now();
    // Nothing tells of a task that was aborted.
    for (const timer of this.#pending) if (at > timer.due + LONG_MS && !timer.repeats) this.#pending.delete(timer);
    return [...this.#pending].filter(({ due }) => at < due + OVERDUE_MS);
  }

  get isDue(): boolean {
    return this.#live().some((timer) => this.#isAwaited(timer));
  }

  /** Some timer that is not waited for may yet bring the outcome. */
  get isLeft(): boolean {
    return this.#live().some(({ loop }) => !loop.draws);
  }

  get isAny(): boolean {
    return this.#pending.size > 0;
  }
}
