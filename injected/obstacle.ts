import type { ProtocolErrorKind } from "../rpc/errors.js";
import type { ObstacleReport } from "./wire.js";

type Diagnose = () => Record<string, unknown>;

/** Why a step cannot go ahead. The gateway turns it into the error of the same kind. */
export class Obstacle {
  passing = false;
  hint: string | undefined;
  inputSent: "yes" | undefined;

  constructor(
    readonly kind: ProtocolErrorKind,
    readonly message: string,
    private readonly diagnose: Diagnose = () => ({}),
  ) {}

  mayPass(): this {
    this.passing = true;
    return this;
  }

  /** The page has already seen the change, so a retry is not free. */
  afterInput(): this {
    this.inputSent = "yes";
    return this;
  }

  advise(hint: string): this {
    this.hint = hint;
    return this;
  }

  report(explain: boolean): ObstacleReport {
    const { kind, message, passing, hint, inputSent } = this;
    if (passing && !explain) return { kind, message, passing };
    const place = { viewport: { width: innerWidth, height: innerHeight }, scrollPosition: { x: scrollX, y: scrollY } };
    return { kind, message, passing, hint, inputSent, diagnostics: { ...this.diagnose(), ...place } };
  }
}
