import { Call } from "./call.js";
import { TabwireError } from "./errors.js";

/** The steps of one call. An error tells how far they got. */
export class Unit {
  step = 0;
  readonly results: unknown[] = [];
  #bytes = 0;

  constructor(
    private readonly call: Call,
    private readonly maxResultBytes: number,
  ) {
    call.progress.unit = this;
  }

  check<T>(step: number, work: () => T): T {
    this.step = step;
    return work();
  }

  async run(step: number, timeoutMs: number | undefined, work: (stepCall: Call) => Promise<unknown>): Promise<void> {
    const { call, maxResultBytes } = this;
    const stepCall = new Call(timeoutMs ?? call.remainingMs, call);
    this.step = step;
    try {
      const result = await work(stepCall);
      this.#bytes += Buffer.byteLength(JSON.stringify(result));
      if (this.#bytes > maxResultBytes) {
        const message = `This step ran, but with its result the reply would be over ${maxResultBytes} bytes (maxResultBytes).`;
        throw new TabwireError("LIMIT_EXCEEDED", message, { hint: "Send the steps that follow in another call." });
      }
      this.results.push(result);
    } catch (error) {
      // A retry would repeat the steps before this one, so their input counts too.
      throw error instanceof TabwireError ? error.with({ inputSent: call.progress.inputSent }) : error;
    } finally {
      stepCall.end();
    }
  }
}
