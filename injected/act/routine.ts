// Work that needs real input more than once, written as a generator: it yields the input, and the gateway sends it and resumes.
import type { InputOutcome, InputRequest, Progress } from "../wire.js";
import { type PageAction, StepState } from "./action.js";

export type Routine<T = void> = AsyncGenerator<InputRequest, T, InputOutcome>;

/** Thrown at a `yield` whose input failed. The gateway has the error itself, and throws that unless the routine goes on. */
export class InputFailed {}

export class RunningRoutine<T = unknown> extends StepState {
  readonly kind = "routine";

  constructor(
    action: PageAction,
    private readonly routine: Routine<T>,
  ) {
    super(action);
  }

  async resume(outcome: InputOutcome = "sent"): Promise<Progress<RunningRoutine, T>> {
    try {
      const next = await (outcome === "failed" ? this.routine.throw(new InputFailed()) : this.routine.next(outcome));
      return next.done ? { result: next.value } : { routine: this, input: next.value };
    } catch (error) {
      if (error instanceof InputFailed) return { failed: true };
      throw error;
    }
  }
}
