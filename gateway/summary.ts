import { ignore } from "../browser/cdp/errors.js";
import { changesBetween, lastLook, look, remember } from "../browser/settle/changes.js";
import type { View } from "../browser/snapshot/snapshot.js";
import { type Call, withDeadline } from "../rpc/call.js";
import { READ } from "../rpc/define.js";
import { TabwireError } from "../rpc/errors.js";
import type { Result } from "../rpc/methods/index.js";
import { type StepOutcome, stepOutcome } from "../rpc/methods/units.js";
import type { Request } from "../rpc/validate.js";
import type { SharedTab } from "./sharing/shared-tab.js";

const LOOK_MS = 5000;

type Look = () => Promise<string | undefined>;

/** What a unit did, for a reader who pays for each character: how each step ended, and one diff for them all. */
export class Summary {
  readonly steps: StepOutcome[] = [];
  readonly #before: View | undefined;

  constructor(
    private readonly shared: SharedTab,
    private readonly call: Call,
    private readonly brief: boolean | undefined,
  ) {
    this.#before = lastLook(shared.tab, call, shared.session.shown);
    call.progress.soFar.steps = this.steps;
  }

  async note({ name: method, policy }: Request, { progress }: Call, step: Promise<unknown>): Promise<unknown> {
    try {
      const result = (await step) as Partial<Result<"page.navigate">>;
      const kept = policy.action ? Object.entries(result).filter(([key]) => key in stepOutcome.entries) : [];
      const { download } = policy.action ? result : {};
      this.steps.push({
        method,
        // The result of a fill or a select does not say which field it was.
        hit: progress.target,
        ...Object.fromEntries(kept.filter(([, value]) => value !== undefined)),
        ...(download && { effects: { download, downloads: [download] } }),
      });
      return result;
    } catch (error) {
      this.steps.push({ method, error: error instanceof TabwireError ? error.kind : "INTERNAL_ERROR" });
      throw error;
    }
  }

  /** Undefined where the page cannot be read, as under a dialog. The steps have run, so that must not fail the call. */
  #changes(): Promise<string | undefined> {
    const { tab, session } = this.shared;
    const diff = async (call: Call): Promise<string> => {
      const now = await tab.perform(call, READ, () => look(tab, call));
      remember(tab, call, session.shown, now);
      return session.secrets.redact(changesBetween(this.#before, now, this.brief));
    };
    return withDeadline(Math.min(LOOK_MS, this.call.remainingMs * 0.8), diff, this.call).catch(ignore);
  }

  /** Adds itself to the unit's result or error. */
  async addTo(unit: Promise<object>, inTurn: (look: Look) => ReturnType<Look>): Promise<object> {
    const changes: Look = () => inTurn(() => this.#changes());
    try {
      return { ...(await unit), steps: this.steps, changes: await changes() };
    } catch (error) {
      if (!(error instanceof TabwireError) || this.call.reason || this.steps.length === 0) throw error;
      throw error.with({ meanwhile: undefined, changes: (await changes()) || undefined });
    }
  }
}
