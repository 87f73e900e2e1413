import { type Logger, pino } from "pino";
import { messageOf } from "../rpc/errors.js";
import type { Audit } from "./audit.js";
import { GatewayMetrics } from "./metrics.js";

export type CloseReason = "client" | "idle" | "failed to open" | "tenant removed" | "shutdown";

/** The log. It is never given results or tokens, nor any param but a session's name. */
export class Observer {
  readonly log: Logger;
  readonly metrics = new GatewayMetrics();

  /** `gateway` gives the audit log, and keeps secrets out of an error's text. */
  constructor(
    level: string,
    private readonly gateway: { audit(): Audit | undefined; redact(text: string): string },
  ) {
    this.log = pino({ level, base: undefined }, process.stderr);
  }

  refused(reason: string): void {
    this.metrics.refused(reason);
    this.gateway.audit()?.write({ method: "connect", outcome: `refused: ${reason}` });
    this.log.info({ reason }, "refused a connection");
  }

  /** Returns the function that logs its closing. */
  sessionOpened(tenant: string, name: string, epoch: string): (reason: CloseReason) => void {
    const [place, openedAt] = [{ tenant, session: name, epoch }, performance.now()];
    this.log.info(place, "opened a session");
    return (reason) => this.log.info({ ...place, reason, ms: Math.round(performance.now() - openedAt) }, "closed a session");
  }

  fault(message: string, error: unknown): void {
    this.log.error({ cause: this.gateway.redact((error instanceof Error && error.stack) || messageOf(error)) }, message);
  }
}
