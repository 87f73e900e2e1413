import type { ProtocolErrorKind } from "../rpc/errors.js";
import type { Hint } from "../rpc/hint.js";
import type { ObstacleReport } from "./wire.js";

type Diagnose = () => Record<string, unknown>;

/** A function where working it out is costly. */
type LazyHint = Hint | (() => Hint | undefined) | undefined;

/** A kind's usual hint says to pick from its list, which would mislead where that is empty. */
function hintForEmptyList({ similarElements, available }: Record<string, unknown>): string | undefined {
  if (Array.isArray(similarElements) && similarElements.length === 0) return "Take a snapshot to see what is on the page.";
  if (Array.isArray(available) && available.length === 0)
    return "It shows no options. Click it or type in it, and look at what appears.";
  return undefined;
}

/** Why a step cannot go ahead. The gateway turns it into the error of the same kind. */
export class Obstacle {
  isTransient = false;
  #hint: LazyHint;
  inputSent: "yes" | undefined;

  constructor(
    readonly kind: ProtocolErrorKind,
    readonly message: string,
    private diagnose: Diagnose = () => ({}),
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

  /** Fixes the diagnostics as they are now. Waiting longer will not help. */
  finalise(): void {
    const diagnostics = this.diagnose();
    this.diagnose = () => diagnostics;
    this.isTransient = false;
  }

  withHint(hint: LazyHint): this {
    this.#hint = hint;
    return this;
  }

  report(explain: boolean): ObstacleReport {
    const { kind, message, isTransient: transient, inputSent } = this;
    if (transient && !explain) return { kind, message, transient };
    const place = { viewport: { width: innerWidth, height: innerHeight }, scrollPosition: { x: scrollX, y: scrollY } };
    const diagnostics: Record<string, unknown> = { ...this.diagnose(), ...place };
    const hint = (typeof this.#hint === "function" ? this.#hint() : this.#hint) ?? hintForEmptyList(diagnostics);
    return { kind, message, transient, hint, inputSent, diagnostics };
  }
}
