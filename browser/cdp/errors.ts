import type { Call } from "../../rpc/call.js";
import { TabwireError } from "../../rpc/errors.js";

export type Fault = "stale-session" | "detached" | "disconnected" | "context-gone" | "unsupported" | "refused";

const KINDS = { disconnected: "BROWSER_LOST", unsupported: "UNSUPPORTED" } as const;

export class CdpError extends TabwireError {
  constructor(
    readonly fault: Fault,
    message: string,
    /** False only where it is certain that the command never reached the page. */
    readonly mayHaveArrived: boolean = true,
  ) {
    super(fault === "disconnected" || fault === "unsupported" ? KINDS[fault] : "CDP_ERROR", message);
  }
}

export const hasFault = (error: unknown, ...faults: Fault[]): error is CdpError =>
  error instanceof CdpError && faults.includes(error.fault);

const CONTEXT_GONE =
  /Cannot find context|context was destroyed|navigated or closed|uniqueContextId not found|Could not find object|No frame (for|with) given id|Frame with the given id was not found|Not attached to an active page|Cannot find default execution context/i;

/** The one place that reads Chromium's error texts. */
export function fromProtocol(
  method: string,
  { code, message = "", data }: { code?: number; message?: string; data?: unknown },
): CdpError {
  if (code === -32601 || /not (implemented|supported)|is not available/i.test(message)) {
    return new CdpError("unsupported", `This browser does not support ${method}.`, false);
  }
  const text = `${method}: ${message}${typeof data === "string" ? ` (${data})` : ""}`;
  if (code === -32001 || /Session with given id not found|No session with given id/i.test(message)) {
    return new CdpError("stale-session", text, false);
  }
  return new CdpError(CONTEXT_GONE.test(message) ? "context-gone" : "refused", text);
}

/** For a command that the work can do without. */
export function unlessUnsupported(error: unknown): undefined {
  if (hasFault(error, "unsupported")) return undefined;
  throw error;
}

/** For clean-up and set-up whose target may be gone by now. */
export const ignore = (): undefined => undefined;

/** Sends commands that change something, and records on the call whether they arrived, so that none is ever resent. */
export async function deliver<T>(call: Call, send: () => Promise<T>[]): Promise<T[]> {
  call.throwIfAborted();
  const { progress } = call;
  const before = progress.inputSent;
  if (before === "no") progress.inputSent = "maybe";
  const outcomes = await call.race(Promise.allSettled(send()));
  const values: T[] = [];
  const errors: unknown[] = [];
  for (const outcome of outcomes) {
    if (outcome.status === "fulfilled") values.push(outcome.value);
    else errors.push(outcome.reason);
  }
  if (errors.length === 0) {
    progress.inputSent = "yes";
    return values;
  }
  if (values.length === 0 && errors.every((error) => error instanceof CdpError && !error.mayHaveArrived))
    progress.inputSent = before;
  throw errors[0];
}

export async function deliverOne<T>(call: Call, send: () => Promise<T>): Promise<T> {
  return (await deliver(call, () => [send()]))[0] as T;
}
