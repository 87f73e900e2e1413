import type { ActionSteps, Handle } from "../../injected/wire.js";
import type { Call } from "../../rpc/call.js";
import type { World } from "./frame.js";

type Returned<M extends keyof ActionSteps> = Awaited<ReturnType<ActionSteps[M]>>;

/** An action's own object in the page, which its opening steps take. */
export const SELF: Handle<"action"> = { handle: 0, kind: "action" };

/** The way to one action's steps in one document. */
export class PageSteps {
  constructor(
    readonly world: World,
    private readonly call: Call,
    private readonly action: number,
  ) {}

  run<M extends keyof ActionSteps>(method: M, ...args: Parameters<ActionSteps[M]>): Promise<Returned<M>> {
    return this.attempt(true, method, ...args);
  }

  /** For a step that will be tried again unless `explain` is set, and so needs no diagnostics until then. */
  attempt<M extends keyof ActionSteps>(explain: boolean, method: M, ...args: Parameters<ActionSteps[M]>): Promise<Returned<M>> {
    return this.world.request(this.call, { method, args, explain, action: this.action }) as Promise<Returned<M>>;
  }

  asUser<M extends keyof ActionSteps>(method: M, ...args: Parameters<ActionSteps[M]>): Promise<Returned<M>> {
    const request = { method, args, explain: true, action: this.action, userGesture: true };
    return this.world.request(this.call, request) as Promise<Returned<M>>;
  }

  /** Stops any step that is still running there, and takes its guards down. Returns whether the window is closing. */
  async end(succeeded: boolean): Promise<boolean> {
    return !this.world.ended && (await this.world.tell("endAction", this.action, succeeded)) === true;
  }
}

let lastId = 0;

/** One action's objects, in each document that it has reached. */
export class ActionPages {
  readonly id = ++lastId;
  readonly #documents = new Map<World, PageSteps>();

  constructor(private readonly call: Call) {}

  get isEmpty(): boolean {
    return this.#documents.size === 0;
  }

  in(world: World): PageSteps {
    const steps = this.#documents.get(world) ?? new PageSteps(world, this.call, this.id);
    this.#documents.set(world, steps);
    return steps;
  }

  /** For a document in which the action has ended by itself. */
  endedThere({ world }: PageSteps): void {
    this.#documents.delete(world);
  }

  end(succeeded: boolean): Promise<boolean[]> {
    const documents = [...this.#documents.values()];
    this.#documents.clear();
    return Promise.all(documents.map((steps) => steps.end(succeeded)));
  }
}
