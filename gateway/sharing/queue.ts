import type { Call } from "../../rpc/call.js";

/** A client's name, or a script's own mark. */
export type Lane = string | symbol;

/** One call at a time on a tab. Each client's calls keep their order, and clients take turns. */
export class TabQueue {
  #busy = false;
  readonly #tasks: (() => void)[] = [];
  readonly #lanes = new Map<Lane, Set<() => void>>();
  readonly #paused = new Set<Lane>();

  /** Undefined where the turn is free now. Whoever gets the turn must `leave`. */
  enter(client: Lane, call: Call): Promise<void> | undefined {
    if (!this.#busy && !this.#paused.has(client)) {
      this.#busy = true;
      return undefined;
    }
    const { progress } = call;
    const { waitingFor } = progress;
    progress.waitingFor = "its turn behind other calls on the tab";
    const lane = this.#lanes.get(client) ?? new Set();
    this.#lanes.set(client, lane);
    return new Promise((resolve, reject) => {
      const start = (): void => {
        stopListening();
        progress.waitingFor = waitingFor;
        resolve();
      };
      lane.add(start);
      const stopListening = call.onAbort((reason) => {
        lane.delete(start);
        if (lane.size === 0) this.#lanes.delete(client);
        reject(reason);
      });
    });
  }

  /** The client's calls wait, while those of others pass, until the returned function is called. */
  pause(client: string): () => void {
    this.#paused.add(client);
    return () => {
      this.#paused.delete(client);
      if (this.#busy) return;
      this.#busy = true;
      this.leave();
    };
  }

  /** Runs a short task between two calls, ahead of all that wait. */
  between(task: () => void): void {
    if (this.#busy) this.#tasks.push(task);
    else task();
  }

  #firstInLine(): [Lane, Set<() => void>] | undefined {
    for (const entry of this.#lanes) if (!this.#paused.has(entry[0])) return entry;
    return undefined;
  }

  leave(): void {
    for (const task of this.#tasks.splice(0)) task();
    const [client, lane] = this.#firstInLine() ?? [];
    const start = lane?.values().next().value;
    if (client === undefined || !lane || !start) {
      this.#busy = false;
      return;
    }
    lane.delete(start);
    // To the back of the line.
    this.#lanes.delete(client);
    if (lane.size > 0) this.#lanes.set(client, lane);
    start();
  }
}
