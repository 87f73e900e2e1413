// Tells the work that an input began from the polling and heartbeats that were going on anyway, for timers and requests alike.

/** Work that keeps repeating is waited for this long, and from then on counts as a loop. */
export const LOOP_AFTER_MS = 1000;
const MAX_PAUSE_MS = 1500;
const MAX_SIGNATURES = 500;

/** Occurrences of the same work, one after another. */
export interface Run {
  readonly since: number;
  count: number;
  lastStart: number;
  /** When one last began or ended. */
  lastSeen: number;
  open: number;
}

export const newRun = (now: number): Run => ({ since: now, count: 1, lastStart: now, lastSeen: now, open: 1 });

export class Loops {
  inputAt = 0;
  readonly #runs = new Map<string, Run>();

  /** The signature says what the work is: a timer's code and delay, or a request's address and call stack. */
  begin(signature: string, now: number): Run {
    const last = this.#runs.get(signature);
    const isRecent = last && (last.open > 0 || now - last.lastSeen < MAX_PAUSE_MS);
    // The same work after another input is that input's, unless it has been looping by itself.
    if (isRecent && (last.lastSeen >= this.inputAt || last.lastStart - last.since > LOOP_AFTER_MS)) {
      return Object.assign(last, { count: last.count + 1, open: last.open + 1, lastStart: now, lastSeen: now });
    }
    const run = newRun(now);
    this.#runs.delete(signature);
    if (this.#runs.set(signature, run).size > MAX_SIGNATURES) this.#runs.delete(this.#runs.keys().next().value as string);
    return run;
  }

  end(run: Run, now: number): void {
    run.open--;
    run.lastSeen = now;
  }
}
