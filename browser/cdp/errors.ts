import { type ErrorKind, TabwireError } from "../../rpc/errors.js";

export type Fault = "stale-session" | "detached" | "disconnected" | "context-gone" | "unsupported" | "too-large" | "refused";

const KINDS: Partial<Record<Fault, ErrorKind>> = {
  disconnected: "BROWSER_LOST",
  unsupported: "UNSUPPORTED",
  "context-gone": "PAGE_NAVIGATED",
  "too-large": "LIMIT_EXCEEDED",
};

export class CdpError extends TabwireError {
  constructor(
    readonly fault: Fault,
    message: string,
    /** False only where it is certain that the command never reached the page. */
    readonly mayHaveArrived: boolean = true,
  ) {
    super(KINDS[fault] ?? "CDP_ERROR", message);
  }
}

export const hasFault = (error: unknown, ...faults: Fault[]): error is CdpError =>
  error instanceof CdpError && faults.includes(error.fault);

/** The command may work on a new CDP session. */
export const lostSession = (error: unknown): error is CdpError => hasFault(error, "disconnected", "detached", "stale-session");

const CONTEXT_GONE =
  /Cannot find context|context was destroyed|navigated or closed|uniqueContextId not found|Could not find object|No frame (for|with) given id|Frame with the given id was not found|Not attached to an active page|Cannot find default execution context/i;

/** The one place that reads a browser's error texts. */
export function fromProtocol(
  method: string,
  { code, message = "", data }: { code?: number; message?: string; data?: unknown },
): CdpError {
  if (message === "TargetAlreadyLoaded") return new CdpError("unsupported", "Lightpanda holds one tab in a session.", false);
  if (code === -32601 || /not ?(implemented|supported)|is not available/i.test(message)) {
    return new CdpError("unsupported", `This browser does not support ${method}.`, false);
  }
  const text = `${method}: ${message}${typeof data === "string" ? ` (${data})` : ""}`;
  if (code === -32001 || /Session with given id not found|No session with given id/i.test(message)) {
    return new CdpError("stale-session", text, false);
  }
  return CONTEXT_GONE.test(message)
    ? new CdpError("context-gone", `The page navigated during the call (${text}).`)
    : new CdpError("refused", text);
}

/** For a command that the work can do without. */
export function unlessUnsupported(error: unknown): undefined {
  if (hasFault(error, "unsupported")) return undefined;
  throw error;
}

/** For a read of a document that may have been replaced by now. */
export function unlessNavigated(error: unknown): undefined {
  if (hasFault(error, "context-gone", "detached")) return undefined;
  throw error;
}

/** For clean-up and set-up whose target may be gone by now. */
export const ignore = (): undefined => undefined;
