import type { Call } from "../../rpc/call.js";
import type { Policy } from "../../rpc/define.js";
import type { SharedTab } from "../sharing/shared-tab.js";

/**
 * The tabs that a script has to itself. It gives up its turn after each step, so that others can read. A lease keeps them from
 * acting, and its own client's later calls wait, as they would behind any call.
 */
export class Holds {
  /** Where its steps queue, since its client's own lane is paused. */
  readonly lane = Symbol("script");
  readonly #resumes = new Map<SharedTab, () => void>();
  readonly #releases = new Map<SharedTab, () => void>();

  constructor(
    private readonly client: string,
    private readonly script: Call,
  ) {}

  /** Runs work in a turn of the script's. A tab is held from the first step that changes it. */
  inTurn<T>(shared: SharedTab, call: Call, policy: Policy, work: () => Promise<T>): Promise<T> {
    const { client } = this;
    const held = (): Promise<T> => {
      call.throwIfAborted();
      if (policy.changes && !policy.leases) this.#take(shared);
      return work();
    };
    return shared.takeTurn(client, call, policy, held, this.#resumes.has(shared) ? this.lane : client);
  }

  /** The lease is taken again where it has ended, as it does for a person's help. */
  #take(shared: SharedTab): void {
    const { lease, queue } = shared;
    lease.require(this.client);
    if (!lease.isHeld) this.#releases.set(shared, lease.hold(this.client, this.script.remainingMs));
    if (!this.#resumes.has(shared)) this.#resumes.set(shared, queue.pause(this.client));
  }

  release(): void {
    for (const end of [...this.#releases.values(), ...this.#resumes.values()]) end();
  }
}
