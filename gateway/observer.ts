import { type Logger, pino } from "pino";
import { messageOf } from "../rpc/errors.js";
import type { Audit } from "./audit.js";
import type { Metrics } from "./metrics.js";

/** The log. It is never given params, results or tokens. */
export class Observer {
  readonly log: Logger;

  /** `gateway` gives the metrics that count refusals, and keeps secrets out of an error's text. */
  constructor(
    level: string,
    private readonly gateway: { metrics(): Metrics; audit(): Audit | undefined; redact(text: string): string },
  ) {
    this.log = pino({ level, base: undefined }, process.stderr);
  }

  refused(reason: string): void {
    this.gateway.metrics().refused(reason);
    this.gateway.audit()?.write({ method: "connect", outcome: `refused: ${reason}` });
    this.log.info({ reason }, "refused a connection");
  }

  fault(message: string, error: unknown): void {
    this.log.error({ cause: this.gateway.redact((error instanceof Error && error.stack) || messageOf(error)) }, message);
  }
}
