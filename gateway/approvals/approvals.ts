import { LRUCache } from "lru-cache";
import type { Approval } from "../../browser/writes/approval.js";
import type { WriteGate } from "../../browser/writes/gate.js";
import { quoted, TabwireError } from "../../rpc/errors.js";
import type { ParsedParams, Result } from "../../rpc/methods/index.js";
import type { ApprovalState } from "../../rpc/writes.js";

const outcomeOf = (state: ApprovalState): Result<"approval.wait"> => ({ allowed: state === "allowed", state });

/** One tenant's approvals by id, with the session of each. How one ended is known after its session has closed. */
export class Approvals<Session> {
  readonly #pending = new Map<string, { approval: Approval; gate: WriteGate; session: Session }>();
  readonly #ended = new LRUCache<string, ApprovalState>({ max: 10_000 });

  follow(gate: WriteGate, session: Session): void {
    gate.arrived.on(({ approval }) => approval && this.#pending.set(approval.id, { approval, gate, session }));
    gate.ended.on(({ id, state }) => {
      this.#pending.delete(id);
      this.#ended.set(id, state);
    });
  }

  sessionOf(id: string): Session | undefined {
    return this.#pending.get(id.trim())?.session;
  }

  async wait(id: string): Promise<Result<"approval.wait">> {
    const state = await (this.#pending.get(id.trim())?.approval.outcome ?? this.#ended.get(id.trim()));
    if (state) return outcomeOf(state);
    throw new TabwireError("NOT_FOUND", `There is no approval ${quoted(id)}.`, {
      hint: ["See what waits with ", { method: "approval.list" }, "."],
    });
  }

  async answer(
    { approval: id, allow, remember }: ParsedParams<"approval.answer">,
    client: string,
  ): Promise<Result<"approval.answer">> {
    const found = this.#pending.get(id.trim());
    if (!found?.approval.isOpen) {
      const { state } = await this.wait(id);
      throw new TabwireError("NOT_FOUND", `The approval ${quoted(id)} has ended: it was ${state}.`, {
        diagnostics: { state },
        hint: "There is nothing left to answer.",
      });
    }
    const { approval, gate } = found;
    if (remember) await gate.remember(approval.stopped.write, client);
    return outcomeOf(await approval.end(allow ? "allowed" : "denied", client));
  }
}
