import type { ProtocolErrorKind } from "../rpc/errors.js";
import type { ObstacleReport } from "./wire.js";

type Diagnose = () => Record<string, unknown>;

/** Why a step cannot go ahead. The gateway turns it into the error of the same kind. */
export class Obstacle {
  isTransient = false;
  hint: string | undefined;
  inputSent: "yes" | undefined;

  constructor(
    readonly kind: ProtocolErrorKind,
    readonly message: string,
    private readonly diagnose: Diagnose = () => ({}),
  ) {}

  /** It may clear if the caller waits. */
  transient(): this {
    this.isTransient = true;
    return this;
  }

  /** The page has already seen the change, so a retry is not free. */
  afterInput(): this {
    this.inputSent = "yes";
    return this;
  }

  withHint(hint: string): this {
    this.hint = hint;
    return this;
  }

  report(explain: boolean): ObstacleReport {
    const { kind, message, isTransient: transient, hint, inputSent } = this;
    if (transient && !explain) return { kind, message, transient };
    const place = { viewport: { width: innerWidth, height: innerHeight }, scrollPosition: { x: scrollX, y: scrollY } };
    return { kind, message, transient, hint, inputSent, diagnostics: { ...this.diagnose(), ...place } };
  }
}
