// Carries causes through what the page sends: requests, and messages to sockets and workers.
import { type Callback, replace } from "../../main-world/replace.js";
import type { RequestMark } from "../../wire.js";
import { type Cause, type Causes, now, runningEvent } from "./causes.js";
import { Operations } from "./operations.js";
import { SHORT_MS, type Timers } from "./timers.js";
import { finishUnreadBodies } from "./unread.js";

const { apply } = Reflect;
const { then } = Promise.prototype;
const { addEventListener: listen } = EventTarget.prototype;

/** CDP gives each request's call stack. So the name of the function that sends it tells the gateway its cause, at no cost. */
const senders: Record<RequestMark, (real: Callback, self: unknown, args: unknown[]) => unknown> = {
  sentByInput: (real, self, args) => apply(real, self, args),
  sentByEarlierWork: (real, self, args) => apply(real, self, args),
};

const { getOwnPropertyDescriptor } = Object;
/** A getter is not run, since the page could tell. */
const bodyOf = (options: unknown): unknown => (options ? getOwnPropertyDescriptor(options, "body")?.value : undefined);

export function followRequests(causes: Causes, timers: Timers): void {
  const noteProgress = (cause: Cause): unknown => causes.isEarlier(cause) || timers.noteProgress();

  const operations = new Operations();

  function send(real: Callback, self: unknown, args: unknown[], url: unknown, body: unknown): unknown {
    const cause = causes.current;
    noteProgress(cause);
    const standsOut = typeof body === "string" && operations.standsOut(typeof url === "string" ? url : "", body, causes.inputAt);
    // A queue sends the action's request when a poll's answer or an old timer lets it, and so under their cause.
    if (standsOut && causes.isEarlier(cause)) return senders.sentByInput(real, self, args);
    const isPagesOwnLoop = cause.isSpent && causes.inputAt === 0;
    if (causes.isEarlier(cause) || isPagesOwnLoop) return senders.sentByEarlierWork(real, self, args);
    return cause.isSure ? senders.sentByInput(real, self, args) : apply(real, self, args);
  }

  /** The page gets a new promise, since a handler on the real one would hide a rejection that the page does not handle. */
  function continued<T>(promise: unknown, onValue?: (value: T) => void): unknown {
    const cause = causes.current;
    const resume = (outcome: () => unknown): unknown => {
      noteProgress(cause);
      return causes.within(cause, outcome);
    };
    const fail = (error: unknown): never => {
      throw error;
    };
    const succeed = (value: T): unknown => {
      onValue?.(value);
      return resume(() => value);
    };
    return apply(then, promise, [succeed, (error: unknown) => resume(() => fail(error))]);
  }

  const finishIfUnread = finishUnreadBodies();
  replace(window, "fetch", (real, self, args) => continued(send(real, self, args, args[0], bodyOf(args[1])), finishIfUnread));
  for (const name of ["json", "text", "blob", "arrayBuffer"])
    replace(Response.prototype, name, (real, self, args) => continued(apply(real, self, args)));

  function answered(): void {
    noteProgress(causes.current);
  }
  const urls = new WeakMap<object, unknown>();
  replace(XMLHttpRequest.prototype, "open", (real, self, args) => {
    apply(real, self, args);
    urls.set(self as XMLHttpRequest, args[1]);
  });
  replace(XMLHttpRequest.prototype, "send", (real, self, args) => {
    const result = send(real, self, args, urls.get(self as XMLHttpRequest), args[0]);
    causes.handTo(self as XMLHttpRequest);
    apply(listen, self, ["load", answered]);
    return result;
  });
}

/** A message that only answers one, as a pong does, asks for nothing. */
const isAsking = (causes: Causes, target: unknown): boolean => {
  const [cause, event] = [causes.current, runningEvent()];
  return !causes.isEarlier(cause) && !cause.isSpent && !(event?.type === "message" && event.target === target);
};

/** The gateway sees a socket's frames, but not who sent them. */
export function followSockets(causes: Causes, onAsk: (url: string) => void): void {
  replace(WebSocket.prototype, "send", (real, self, args) => {
    const result = apply(real, self, args);
    if (isAsking(causes, self)) onAsk((self as WebSocket).url);
    return result;
  });
}

/** A message to a worker counts as a timer that its next message ends. */
export class Workers {
  /** Those that have not spoken since they were asked. One that never answers is waited for only once. */
  readonly #silent = new WeakSet<object>();
  readonly #waiting = new Map<unknown, number>();

  constructor(causes: Causes) {
    const answered = ({ target }: Event): void => {
      this.#silent.delete(target as Worker);
      this.#waiting.delete(target);
    };
    replace(Worker.prototype, "postMessage", (real, self, args) => {
      const result = apply(real, self, args);
      if (causes.inputAt === 0 || !isAsking(causes, self) || this.#silent.has(self as Worker)) return result;
      this.#silent.add(self as Worker);
      this.#waiting.set(self, now());
      for (const type of ["message", "error"]) apply(listen, self, [type, answered]);
      return result;
    });
  }

  noteInput(): void {
    this.#waiting.clear();
  }

  get isDue(): boolean {
    return [...this.#waiting.values()].some((at) => now() < at + SHORT_MS);
  }

  get isLeft(): boolean {
    return this.#waiting.size > 0;
  }
}
