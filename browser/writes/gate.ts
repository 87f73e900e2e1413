// The one place that decides whether a write leaves a session. Requests come here from requests.ts, and sockets from sockets.ts.
import { TabwireError } from "../../rpc/errors.js";
import type { EventBody } from "../../rpc/events.js";
import type { Hint } from "../../rpc/hint.js";
import { Signal } from "../../rpc/signal.js";
import { MAX_WRITE_PATTERNS, type WriteRule } from "../../rpc/writes.js";
import { Approval, type Stopped, summaryOf } from "./approval.js";
import { type Cause, Causes } from "./causes.js";
import type { GatedTab } from "./gated-tab.js";
import { covers, patternFor, permits } from "./patterns.js";
import { SOCKET, type Write } from "./write.js";

const MAX_PENDING = 100;
/** The browser does not say when a page gives up a request that is paused. */
const CHECK_MS = 1000;

type Decision = "allow" | "ask" | "deny";

/** A write has come to the gate, or its approval has ended. */
export interface Passage {
  stopped: Stopped;
  cause: Cause | undefined;
  decision: Decision;
  approval?: Approval;
}

interface GateOwner {
  readonly tabs: ReadonlySet<GatedTab>;
  readonly events: Signal<EventBody>;
}

export class WriteGate {
  readonly causes: Causes;
  readonly pending = new Set<Approval>();
  readonly arrived = new Signal<Passage>();
  readonly ended = new Signal<Approval>();
  readonly ruleChanged = new Signal();
  /** Whether an admin has taken control of the tab, as a person. */
  isControlled: (tab: GatedTab) => boolean = () => false;
  /** An agent's code has run in the session, and may lie in wait for a person to take control. */
  hasAgentsCode = false;
  #rule: WriteRule;
  #checking: ReturnType<typeof setInterval> | undefined;
  #closed = false;

  constructor(
    rule: WriteRule,
    private readonly owner: GateOwner,
    private readonly patienceMs: number,
  ) {
    this.#rule = rule;
    this.causes = new Causes(owner.tabs);
  }

  get rule(): WriteRule {
    return this.#rule;
  }

  /** What is held is judged again by the new rule. */
  async setRule(rule: WriteRule, by: string): Promise<void> {
    if (rule.allowWrites.length > MAX_WRITE_PATTERNS)
      throw new TabwireError("LIMIT_EXCEEDED", `A session's allowWrites may hold ${MAX_WRITE_PATTERNS} patterns.`);
    this.#rule = rule;
    this.ruleChanged.emit();
    const judgeAgain = (approval: Approval): Promise<unknown> | undefined => {
      const decision = this.byRule(approval.stopped.write);
      return decision === "ask" ? undefined : approval.end(decision === "allow" ? "allowed" : "denied", by);
    };
    await Promise.all([...this.pending].map(judgeAgain));
  }

  /** Lets such writes as this one pass from now on. */
  async remember(write: Write, by: string): Promise<void> {
    const [{ writes, allowWrites }, pattern] = [this.#rule, patternFor(write)];
    if (!allowWrites.some((each) => covers(each, pattern)))
      await this.setRule({ writes, allowWrites: [...allowWrites, pattern] }, by);
  }

  byRule(write: Write): Decision {
    return this.#rule.allowWrites.some((pattern) => permits(pattern, write)) ? "allow" : this.#rule.writes;
  }

  /** A worker serves every tab, so its write is a person's only while they have them all. */
  #isPersons(tab: GatedTab | undefined): boolean {
    const tabs = tab ? [tab] : [...this.owner.tabs];
    return tabs.length > 0 && tabs.every(this.isControlled) && !!this.causes.last(tab)?.isAdmin;
  }

  #decide({ write, tab }: Stopped): Decision {
    let decision = this.byRule(write);
    if (decision !== "allow" && this.#isPersons(tab)) decision = this.hasAgentsCode ? "ask" : "allow";
    return decision === "ask" && (this.#closed || this.pending.size >= MAX_PENDING) ? "deny" : decision;
  }

  /** Takes over a write that has been stopped, and sees to it that it is sent or failed. */
  admit(stopped: Stopped): void {
    const [decision, cause] = [this.#decide(stopped), this.causes.of(stopped.tab)];
    const approval = decision === "ask" ? this.#hold(stopped, cause) : undefined;
    if (!approval) stopped.release(decision === "allow");
    this.arrived.emit({ stopped, cause, decision, approval });
    if (approval) this.#announce(approval);
    else if (decision === "deny") this.#announceDenied(stopped, cause);
  }

  #hold(stopped: Stopped, cause: Cause | undefined): Approval {
    const approval: Approval = new Approval(stopped, cause, this.patienceMs, () => {
      this.pending.delete(approval);
      if (this.pending.size === 0) this.#stopChecking();
      this.ended.emit(approval);
      this.#announce(approval);
    });
    this.pending.add(approval);
    this.#checking ??= setInterval(() => this.dropAbandoned(), CHECK_MS);
    return approval;
  }

  #stopChecking(): void {
    clearInterval(this.#checking);
    this.#checking = undefined;
  }

  #announce({ tab, by, hit, state, summary, stopped, answeredBy }: Approval): void {
    this.owner.events.emit({ type: "approval", tab: tab?.id, by, data: { ...summary, state, hit, answeredBy } });
    for (const each of this.owner.tabs) {
      if (state === "pending" && stopped.navigates === each.frames.main.id) each.interrupt();
      else each.changed.emit();
    }
  }

  #announceDenied({ tab, write }: Stopped, cause: Cause | undefined): void {
    const data = { ...summaryOf(write), hit: cause?.hit };
    this.owner.events.emit({ type: "write.denied", tab: (tab ?? cause?.tab)?.id, by: cause?.client, data });
  }

  async dropAbandoned(): Promise<void> {
    const check = async (approval: Approval): Promise<unknown> => (await approval.stopped.isThere()) || approval.end("withdrawn");
    await Promise.all([...this.pending].map(check));
  }

  /** While a form's navigation is held, the browser holds back every command to its page. */
  obstruction(tab: GatedTab): TabwireError | undefined {
    const { id, navigation } = tab.frames.main;
    const held = navigation && [...this.pending].findLast((each) => each.isOpen && each.stopped.navigates === id);
    return held ? waitingFor(held) : undefined;
  }

  /** Why a call on the tab may have timed out: a script that awaits its request, or a page that a synchronous one has stopped. */
  timeoutCause(tab: GatedTab): { message: string; hint: Hint } | undefined {
    const held = [...this.pending].findLast((approval) => approval.tab === tab);
    return held && { message: `The tab has a write that waits for approval ${held.id}.`, hint: waitingFor(held).hintParts };
  }

  holds(networkId: string): boolean {
    return [...this.pending].some(({ isOpen, stopped }) => isOpen && stopped.networkId === networkId);
  }

  pendingSocket(origin: string): Approval | undefined {
    return [...this.pending].find(({ isOpen, stopped: { write } }) => isOpen && write.method === SOCKET && write.url === origin);
  }

  async withdrawAll(): Promise<void> {
    await Promise.all([...this.pending].map((approval) => approval.end("withdrawn")));
  }

  /** Nothing is held from now on. What a page sends as it closes is denied, unless the rule lets it pass. */
  close(): Promise<void> {
    this.#closed = true;
    return this.withdrawAll();
  }
}

export function waitingFor({ summary }: Approval): TabwireError {
  const { approval, method, url } = summary;
  return new TabwireError("APPROVAL_PENDING", `The page is held until an admin answers approval ${approval}: ${method} ${url}`, {
    diagnostics: { approvals: [summary] },
  });
}
