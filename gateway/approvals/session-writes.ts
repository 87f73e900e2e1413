// A session's rule for writes as its clients meet it: who may act under it, who may change it, and what waits.

import type { Tab } from "../../browser/tab/tab.js";
import type { Approval } from "../../browser/writes/approval.js";
import type { WriteGate } from "../../browser/writes/gate.js";
import { covers } from "../../browser/writes/patterns.js";
import { clipped } from "../../lib/ring.js";
import type { Call } from "../../rpc/call.js";
import type { Policy } from "../../rpc/define.js";
import { TabwireError } from "../../rpc/errors.js";
import type { Result } from "../../rpc/methods/index.js";
import type { Request } from "../../rpc/validate.js";
import type { WritePattern, WriteRule } from "../../rpc/writes.js";
import type { SessionSecrets } from "../secrets/session-secrets.js";
import type { Lease } from "../sharing/lease.js";
import { bindingOf, isLooser, isLooserMode, NO_RULE, type Writer } from "./binding.js";

const MAX_URL = 100_000;
const NOT_READY = 'The session was opened with writes "allow", so it cannot hold or deny any.';
const OPEN_ANOTHER = ["Close it or name another, and ", { give: "writes", to: "session.open" }, "."];

export class SessionWrites {
  /** Patterns that came later are an admin's grants to this session, and lock no agent out of it. */
  readonly #atOpening: WritePattern[];

  constructor(
    readonly gate: WriteGate | undefined,
    private readonly secrets: SessionSecrets,
  ) {
    this.#atOpening = this.rule.allowWrites;
  }

  get rule(): WriteRule {
    return this.gate?.rule ?? NO_RULE;
  }

  /** False where the caller's token is bound to a tighter rule. It is then no more than an observer here. */
  letsAct(caller: Writer): boolean {
    const bound = bindingOf(caller);
    if (bound.writes === "allow") return true;
    const { writes, allowWrites } = this.rule;
    return !isLooser(
      { writes, allowWrites: this.#atOpening.filter((each) => allowWrites.some((kept) => covers(kept, each))) },
      bound,
    );
  }

  /** Every call on the session passes here before it runs. */
  admit(caller: Writer, { name, policy }: Request): void {
    if (policy.role !== "observer" && !this.letsAct(caller)) {
      const message = `This token is bound to writes "${bindingOf(caller).writes}", so it cannot use ${name} in a looser session.`;
      throw new TabwireError("FORBIDDEN", message, {
        hint: ["Open a session of your own with ", { method: "session.open" }, "."],
      });
    }
    if (!this.gate || caller.role === "admin") return;
    if (name === "session.storageState" && this.rule.writes !== "allow")
      throw new TabwireError(
        "FORBIDDEN",
        "With this session's cookies, one could write from elsewhere. Only an admin may read them.",
        {
          hint: ["To keep a login, ", { give: "profile", to: "session.open" }, "."],
        },
      );
    if (policy.injects || policy.intercepts) this.gate.hasAgentsCode = true;
  }

  /** Notes a call on a tab as the cause of the writes that follow. Returns the function to call at its end. */
  follow({ tab, lease }: { tab: Tab; lease: Lease }, call: Call, policy: Policy, token: string): (() => void) | undefined {
    if (!this.gate || !policy.changes) return undefined;
    // A client's name is taken on trust, so an agent could give that of the admin whose writes pass unasked.
    if (lease.isAdminsControl && lease.holder === call.client && !call.rights?.isAdmin)
      throw new TabwireError("TAB_LEASED", "An admin of the same name has taken control of the tab.");
    // Of the calls that need no page, only a dialog's answer does anything in it.
    return policy.pageless && !policy.action ? undefined : this.gate.causes.begin(tab, call, token);
  }

  /** A client that asks for a rule must not be handed a session without it. */
  requireAsTight({ writes }: Partial<WriteRule>): void {
    if (!writes || !isLooserMode(this.rule.writes, writes)) return;
    throw new TabwireError("UNSUPPORTED", `The session is open already, with writes "${this.rule.writes}".`, {
      hint: this.gate ? ["To tighten it, ", { give: "writes", to: "session.configure" }, "."] : OPEN_ANOTHER,
    });
  }

  async change(caller: Writer, client: string, asked: Partial<WriteRule>): Promise<void> {
    const rule = { writes: asked.writes ?? this.rule.writes, allowWrites: asked.allowWrites ?? this.rule.allowWrites };
    if (!this.gate) {
      if (rule.writes !== "allow") throw new TabwireError("UNSUPPORTED", NOT_READY, { hint: OPEN_ANOTHER });
      return;
    }
    // Under "allow" a pattern does nothing, but it would once an admin had tightened the rule again.
    const now = this.rule.writes === "allow" ? "ask" : this.rule.writes;
    const adds = isLooser({ ...rule, writes: now }, { ...this.rule, writes: now });
    if (caller.role !== "admin" && (adds || isLooserMode(rule.writes, this.rule.writes)))
      throw new TabwireError("FORBIDDEN", "Only an admin may loosen a session's writes, or add to its allowWrites.");
    await this.gate.setRule(rule, client);
  }

  async list(): Promise<Result<"approval.list">> {
    await this.gate?.dropAbandoned();
    const describe = ({
      id,
      stopped: { write },
      tab,
      by,
      hit,
      expiresAt,
    }: Approval): Result<"approval.list">["approvals"][number] => ({
      approval: id,
      tab: tab?.id,
      ...write,
      ...(write.url.length > MAX_URL && { url: clipped(write.url, MAX_URL), truncated: true }),
      body: write.body && this.secrets.withoutPasswordValues(write.body),
      by,
      hit,
      expiresAt,
    });
    return { approvals: [...(this.gate?.pending ?? [])].filter(({ isOpen }) => isOpen).map(describe), ...this.rule };
  }
}
