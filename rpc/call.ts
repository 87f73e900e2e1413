import type { HiddenText } from "../lib/redaction/hidden-text.js";
import { TabwireError } from "./errors.js";
import { Progress } from "./progress.js";

/** The secrets and passwords that a caller must not be able to search for. */
export interface HiddenSecrets {
  /** Differs once there are others. */
  revision(): string;
  /** Those that may be entered on the origin, or were. */
  meantFor(origin: string): HiddenText[];
  /** The parts of these texts that are redacted, as the texts spell them. */
  shownIn(texts: string[]): HiddenText[];
}

export interface Rights {
  /** False for an observer, and while another client has leased the tab. */
  mayChange: boolean;
  isAdmin: boolean;
  /** Only an admin may see a picture of a page that shows a secret. */
  maySeeSecrets: boolean;
  /** Throws where the caller's script may not run on that origin. Undefined where it may run on any. */
  admitScript?(origin: string): void;
  /** Undefined where nothing is hidden from the caller, or the call has no text that could be a guess. */
  hidden?: HiddenSecrets;
}

/** One request's deadline, cancellation and record of input sent. Everything a call waits on goes through it. */
export class Call {
  reason: TabwireError | undefined;
  /** The client that asked, once the call has its turn on a tab. */
  client: string | undefined;
  /** What its caller may do there. */
  rights: Rights | undefined;
  /** It is a step of a unit, so it waits for the answer to a held write where a lone action would return. */
  awaitsApprovals = false;
  /** Its caller chose its deadline, so `pause` leaves that alone. */
  isFirm = false;
  readonly progress: Progress;
  readonly #whole: Call | undefined;
  #deadline: number;
  #pauses = 0;
  #pausedAt = 0;
  #ended = false;
  #timer: ReturnType<typeof setTimeout> | undefined;
  readonly #abortListeners = new Set<(reason: TabwireError) => void>();
  readonly #leaveParent: (() => void) | undefined;

  /** With no timeout it is a part of its parent: it shares deadline and progress, and can be aborted alone. */
  constructor(
    private readonly timeoutMs: number | undefined,
    private readonly parent?: Call,
  ) {
    const whole = timeoutMs === undefined ? parent : undefined;
    this.client = parent?.client;
    this.rights = parent?.rights;
    this.awaitsApprovals = !!parent?.awaitsApprovals;
    this.#whole = whole;
    this.#deadline = performance.now() + (timeoutMs ?? 0);
    this.progress = whole?.progress ?? new Progress(parent?.progress);
    if (!whole) this.#timer = setTimeout(() => this.#timeOut(timeoutMs), timeoutMs);
    this.#leaveParent = parent?.onAbort((reason) => this.abort(reason));
  }

  #timeOut(afterMs: number | undefined): void {
    const cause = this.progress.timeoutCause?.();
    const message = `Timed out after ${afterMs} ms waiting for ${this.progress.waitingFor}.`;
    this.abort(new TabwireError("TIMEOUT", cause ? `${message} ${cause.message}` : message, { hint: cause?.hint }));
  }

  get remainingMs(): number {
    return this.#whole?.remainingMs ?? Math.max(0, this.#deadline - (this.#pauses > 0 ? this.#pausedAt : performance.now()));
  }

  /** Stops its clock and its parents' while it waits for a person. Returns the function that starts them again. */
  pause(waitingFor: string): () => void {
    this.progress.waitingFor = waitingFor;
    const resumeParent = this.parent?.pause(waitingFor);
    if (this.#whole || this.isFirm) return () => resumeParent?.();
    if (this.#pauses++ === 0) this.#pausedAt = performance.now();
    clearTimeout(this.#timer);
    return () => {
      resumeParent?.();
      if (--this.#pauses > 0 || this.#ended) return;
      this.#deadline += performance.now() - this.#pausedAt;
      this.#timer = setTimeout(() => this.#timeOut(this.timeoutMs), this.remainingMs);
    };
  }

  abort(reason: TabwireError): void {
    if (this.reason) return;
    this.reason = reason;
    for (const listener of this.#abortListeners) listener(reason);
    this.end();
  }

  end(): void {
    this.#ended = true;
    clearTimeout(this.#timer);
    this.#leaveParent?.();
  }

  throwIfAborted(): void {
    if (this.reason) throw this.reason;
  }

  /** Returns the function that removes the listener. */
  onAbort(listener: (reason: TabwireError) => void): () => void {
    if (this.reason) listener(this.reason);
    else this.#abortListeners.add(listener);
    return () => this.#abortListeners.delete(listener);
  }

  race<T>(work: Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      const stopListening = this.onAbort(reject);
      work.then(resolve, reject).then(stopListening);
    });
  }

  async sleep(ms: number): Promise<void> {
    await this.within(ms, new Promise<never>(() => {}));
  }

  /** The work's result, or undefined if it takes longer than `ms`. */
  async within<T>(ms: number, work: Promise<T>): Promise<T | undefined> {
    let timer: ReturnType<typeof setTimeout> | undefined;
    const lapse = new Promise<undefined>((resolve) => {
      timer = setTimeout(() => resolve(undefined), ms);
    });
    try {
      return await this.race(Promise.race([work, lapse]));
    } finally {
      clearTimeout(timer);
    }
  }
}

/** Runs work under a call of its own. */
export async function withDeadline<T>(
  timeoutMs: number | undefined,
  work: (call: Call) => Promise<T>,
  parent?: Call,
): Promise<T> {
  const call = new Call(timeoutMs, parent);
  try {
    return await call.race(work(call));
  } finally {
    call.end();
  }
}

/** Resolves once the work has ended, well or badly, or after `ms`. For waits that belong to no call. */
export async function waitAtMost(ms: number, work: Promise<unknown>): Promise<void> {
  await Promise.allSettled([withDeadline(ms, () => work)]);
}
