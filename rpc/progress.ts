import type { ErrorData, InputSent } from "./errors.js";
import type { Hint } from "./hint.js";
import type { Hit } from "./shapes.js";

/** Input that has left the gateway. It counts as "maybe" sent until one of these says what became of it. */
export interface Delivery {
  arrived(): void;
  neverArrived(): void;
}

class Tally {
  #arrived = false;
  #uncertain = 0;

  get sent(): InputSent {
    return this.#arrived ? "yes" : this.#uncertain > 0 ? "maybe" : "no";
  }

  add(): Delivery {
    this.#uncertain++;
    return {
      arrived: () => {
        this.#arrived = true;
      },
      neverArrived: () => {
        this.#uncertain--;
      },
    };
  }
}

/** How far a call has got: what an error must tell the caller, and what decides whether a retry is safe. */
export class Progress {
  /** What the call is waiting for, so that a timeout can name it. */
  waitingFor = "the browser to answer";
  /** Asked at a timeout, for a cause that is known only then. */
  timeoutCause: (() => { message: string; hint: Hint } | undefined) | undefined;
  /** How far a `tab.run` has got. */
  unit: { step: number; results: unknown[] } | undefined;
  /** What any error of the call carries, even a timeout. */
  readonly soFar: Pick<ErrorData, "line" | "logs" | "steps"> = {};
  /** The element that the call was first aimed at. */
  target: Hit | undefined;
  /** Whether the call presses a button or a key such as Enter (`isPress`). Undefined until it has its turn on a tab. */
  isPress: boolean | undefined;
  /** A flow's own word on whether this step may do the job. It overrules `isPress`. */
  commits: boolean | undefined;
  readonly #input = new Tally();
  readonly #committing = new Tally();

  /** Input that a step sends also counts for `whole`, the `tab.run` that it is a part of. */
  constructor(private readonly whole?: Progress) {}

  get inputSent(): InputSent {
    return this.#input.sent;
  }

  /** Whether input has been sent that may have done the job. While it is "no", the call can safely be made again. */
  get committed(): InputSent {
    return this.#committing.sent;
  }

  /** For a step that may have done the job though it sent no input. */
  commit(): void {
    this.#committing.add().arrived();
    this.whole?.commit();
  }

  sending(isPress: boolean | undefined = this.isPress): Delivery {
    const commits = this.commits ?? !!isPress;
    const counts = [this.#input.add(), commits ? this.#committing.add() : undefined, this.whole?.sending(commits)];
    return {
      arrived: () => {
        for (const count of counts) count?.arrived();
      },
      neverArrived: () => {
        for (const count of counts) count?.neverArrived();
      },
    };
  }
}
