import type { InputSent } from "./errors.js";
import type { Hint } from "./hint.js";
import type { Hit } from "./shapes.js";

/** Input that has left the gateway. It counts as "maybe" sent until one of these says what became of it. */
export interface Delivery {
  arrived(): void;
  neverArrived(): void;
}

/** How far a call has got: what an error must tell the caller, and what decides whether a retry is safe. */
export class Progress {
  /** What the call is waiting for, so that a timeout can name it. */
  waitingFor = "the browser to answer";
  /** Asked at a timeout, for a cause that is known only then. */
  timeoutCause: (() => { message: string; hint: Hint } | undefined) | undefined;
  /** How far a `tab.run` has got. */
  unit: { step: number; results: unknown[] } | undefined;
  /** The element that the call was first aimed at. */
  target: Hit | undefined;
  #arrived = false;
  #uncertain = 0;

  /** Input that a step sends also counts for `whole`, the `tab.run` that it is a part of. */
  constructor(private readonly whole?: Progress) {}

  get inputSent(): InputSent {
    return this.#arrived ? "yes" : this.#uncertain > 0 ? "maybe" : "no";
  }

  sending(): Delivery {
    const inWhole = this.whole?.sending();
    this.#uncertain++;
    return {
      arrived: () => {
        this.#arrived = true;
        inWhole?.arrived();
      },
      neverArrived: () => {
        this.#uncertain--;
        inWhole?.neverArrived();
      },
    };
  }
}
