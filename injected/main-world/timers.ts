// Follows the page's timers. It must be in place before the page's scripts, which may keep a reference to setTimeout.
import { LOOP_AFTER_MS, Loops, newRun, type Run } from "../../lib/loops.js";
import type { TimerQuestion } from "../wire.js";
import { type Callback, replace } from "./replace.js";

/** A longer timer is no part of an action's work. */
const SHORT_MS = 1000;
/** A few pauses in a row are still one piece of work. */
const SEQUENCE = { count: 3, ms: 2000 };
const MAX_CHAIN = 12;
/** A frame that is off screen draws nothing, so its animation frames never come. */
const OVERDUE_MS = 250;
/** After a timer, an `await` that it resolves goes on within this many microtasks. */
const CONTINUATION_HOPS = 8;

interface Timer {
  run: Run;
  due: number;
  /** How many timers in a row, each set by the one before, led to it. */
  chain: number;
  isAwaited: boolean;
}

export function watchTimers(channel: string): void {
  // The page may replace any of these later.
  const [now, hop] = [performance.now.bind(performance), queueMicrotask.bind(window)];
  const { apply } = Reflect;
  const [{ toString: sourceOf }, { preventDefault }] = [Function.prototype, Event.prototype];
  const loops = new Loops();
  const pending = new Set<Timer>();
  let running: Timer | undefined;

  const isOwn = (timer: Timer): boolean => timer.run.since >= loops.inputAt;

  function begin(callback: Callback, delay: number, repeats: boolean): Timer {
    const at = now();
    const isInInput =
      !!window.event?.isTrusted && /^(key|mouse(down|up)|pointer(down|up)|click|input|change|submit)/.test(window.event.type);
    const run = isInInput ? newRun(at) : loops.begin(`${delay} ${(apply(sourceOf, callback, []) as string).slice(0, 200)}`, at);
    const [due, chain] = [at + delay, run.count > 1 ? (running?.chain ?? 0) : (running?.chain ?? 0) + 1];
    const isEarly =
      due <= run.since + LOOP_AFTER_MS || (!repeats && run.count <= SEQUENCE.count && due <= run.since + SEQUENCE.ms);
    const isSetByLoop = !isInInput && !!running && !(isOwn(running) && running.isAwaited);
    const timer = { run, due, chain, isAwaited: isEarly && delay <= SHORT_MS && chain <= MAX_CHAIN && !isSetByLoop };
    if (timer.isAwaited) pending.add(timer);
    return timer;
  }

  function end(timer: Timer): void {
    pending.delete(timer);
    loops.end(timer.run, now());
  }

  function leave(timer: Timer, hops: number): void {
    if (running !== timer) return;
    if (hops === 0) running = undefined;
    else hop(() => leave(timer, hops - 1));
  }

  /** Wraps the functions that set and clear one family of timers, which share their ids. */
  function follow(owner: object, setters: Record<string, (argument: unknown) => number>, clearers: string[]): void {
    const timers = new Map<unknown, Timer>();
    for (const [name, delayOf] of Object.entries(setters)) {
      replace(owner, name, (real, self, args) => {
        const [callback, argument] = args;
        if (typeof callback !== "function") return apply(real, self, args);
        const [delay, repeats] = [Math.max(0, delayOf(argument) || 0), name === "setInterval"];
        let timer: Timer;
        args[0] = function (this: unknown, ...given: unknown[]): unknown {
          running = timer;
          if (repeats) {
            timer.due = now() + delay;
            timer.isAwaited &&= pending.has(timer);
            if (timer.due > timer.run.since + LOOP_AFTER_MS) pending.delete(timer);
          } else if (timers.delete(id)) end(timer);
          try {
            return apply(callback, this, given);
          } finally {
            leave(timer, CONTINUATION_HOPS);
          }
        };
        const id = apply(real, self, args);
        timer = begin(callback as Callback, delay, repeats);
        timers.set(id, timer);
        return id;
      });
    }
    for (const name of clearers) {
      replace(owner, name, (real, self, args) => {
        const timer = timers.get(args[0]);
        if (timer && timers.delete(args[0])) end(timer);
        return apply(real, self, args);
      });
    }
  }

  const milliseconds = (delay: unknown): number => (typeof delay === "number" || typeof delay === "string" ? Number(delay) : 0);
  follow(window, { setTimeout: milliseconds, setInterval: milliseconds }, ["clearTimeout", "clearInterval"]);
  follow(window, { requestAnimationFrame: () => 16 }, ["cancelAnimationFrame"]);
  follow(window, { requestIdleCallback: () => 50 }, ["cancelIdleCallback"]);
  const scheduler = (window as { scheduler?: object }).scheduler;
  if (scheduler)
    follow(Object.getPrototypeOf(scheduler), { postTask: (options) => milliseconds((options as { delay?: number })?.delay) }, []);

  const answers: Record<TimerQuestion, () => boolean> = {
    installed: () => true,
    input() {
      loops.inputAt = now();
      pending.clear();
      return true;
    },
    pending: () => [...pending].some((timer) => isOwn(timer) && now() < timer.due + OVERDUE_MS),
    inOldLoop: () => !!running && (!isOwn(running) || (!running.isAwaited && loops.inputAt === 0)),
    inNewLoop: () => !!running && !running.isAwaited && isOwn(running),
  };
  for (const [question, answer] of Object.entries(answers))
    performance.addEventListener(`${channel} ${question}`, (event) => answer() && apply(preventDefault, event, []));
}
