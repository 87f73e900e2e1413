import { EffectsWatch } from "../browser/settle/effects.js";
import type { Tab } from "../browser/tab/tab.js";
import { popupLoaded } from "../browser/tab/wait.js";
import { fitsText } from "../lib/pattern.js";
import { type Call, withDeadline } from "../rpc/call.js";
import { type Happenings, isKind, quoted, TabwireError } from "../rpc/errors.js";
import type { Effect, FlowTarget, Step } from "../rpc/flow.js";
import { METHODS, type MethodName, type ParsedParams } from "../rpc/methods/index.js";
import type { Effects, Target } from "../rpc/shapes.js";
import { Unit } from "../rpc/unit.js";
import type { Request } from "../rpc/validate.js";
import { asTyped } from "./as-typed.js";
import { commitStep, isInput, presses } from "./commit.js";
import { EarlyCommit } from "./early-commit.js";
import { Expander } from "./expand.js";
import { awaitTarget } from "./find-target.js";
import { popupsOf } from "./popups.js";
import { ProofCheck } from "./proof/check.js";
import { badFlow, readFlow } from "./read.js";

const POLL_MS = 25;
/** With a `waitMs` of 0, a wait must still have time to look. */
const MIN_WAIT_MS = 500;
const MAX_REDRAWS = 3;
const MISSING: Record<Effect, string> = {
  navigated: "the page did not navigate",
  popup: "no popup opened",
  download: "no download started",
  dialog: "no dialog opened",
};

type Aims = { target?: Target; to?: Target; dialog?: string };

/** Stands in for a target while the flow is checked. */
const standIn = (target: FlowTarget | undefined): Target | undefined =>
  target && (target.focused ? {} : target.offset ? { x: 0, y: 0 } : { ref: 1 });

/** The step's own tab comes first. A popup or a download may also come from any other tab of the flow. */
function effectsOf([own, ...others]: EffectsWatch[]): Effects {
  const elsewhere = others.map((watch) => watch.effects());
  const { download, downloads } = elsewhere.find((each) => each.download) ?? {};
  return { popup: elsewhere.find((each) => each.popup)?.popup, download, downloads, ...own?.effects() };
}

/** What a replay needs of the gateway, in the tab whose turn it has. */
export interface ReplayHost {
  readonly tab: Tab;
  /** Checks a step's params, and the caller's right to it. */
  parse(method: MethodName, params: object): Request;
  run(request: Request, call: Call): Promise<unknown>;
  /** Takes a turn in a popup. Undefined where the session does not have it yet. */
  inPopup<T>(popup: Tab, call: Call, work: (host: ReplayHost) => Promise<T>): Promise<T> | undefined;
  redacted<T>(data: T): T;
  willEnterPassword(password: string): void;
  stepBegins(step: number): void;
}

class Replay {
  readonly #root: Tab;
  readonly #proof: ProofCheck;
  /** Whether the step that is running, or a wait that follows it, has a proof. */
  #awaitsProof = false;
  readonly #typed: string[] = [];

  constructor(
    private readonly host: ReplayHost,
    private readonly waitMs: number,
    private readonly early: EarlyCommit,
  ) {
    this.#root = host.tab;
    this.#proof = new ProofCheck(host.tab);
  }

  request({ method, params }: Step, tab: Tab, { target, to, dialog }: Aims): Request {
    const { entries } = METHODS[method as MethodName].params;
    const options = { settle: true, brief: true, waitMs: this.waitMs };
    const known = Object.entries(options).filter(([name]) => name in entries && method !== "page.wait");
    const aims = method === "input.drag" ? { from: target, to } : { ...target, ...(dialog && { dialog }) };
    return this.host.parse(method as MethodName, {
      ...Object.fromEntries(known),
      ...params,
      ...aims,
      tab: tab.id,
    });
  }

  async #until<T>(call: Call, read: () => T | undefined): Promise<T | undefined> {
    const deadline = performance.now() + Math.min(this.waitMs, call.remainingMs * 0.8);
    while (!read() && performance.now() < deadline) await call.sleep(POLL_MS);
    return read();
  }

  async #dialogFor(call: Call, tab: Tab, { type, message }: NonNullable<Step["dialog"]>): Promise<string> {
    const dialog = await this.#until(call, () => tab.dialog);
    const asked = tab.settings.secrets.redact(dialog?.message ?? "");
    if (dialog?.type === type && [asked, asTyped(asked, this.#typed)].some((text) => fitsText(message, text)))
      return dialog.dialog;
    const found = dialog ? `the open one is (${dialog.type}): ${quoted(dialog.message)}` : "none is open";
    throw new TabwireError("NO_DIALOG", `The step answers the ${type} ${quoted(message)}, and ${found}.`, {
      diagnostics: { dialog },
      candidates: [],
    });
  }

  async #act(host: ReplayHost, call: Call, step: Step): Promise<unknown> {
    const { tab } = host;
    const find = (target: FlowTarget | undefined): Promise<Target> | undefined =>
      target && tab.perform(call, { role: "agent", waits: true }, () => awaitTarget(tab, call, target, this.waitMs));
    for (let redraws = 0; ; redraws++) {
      const aims = {
        target: await find(step.target),
        to: await find(step.to),
        dialog: step.dialog && (await this.#dialogFor(call, tab, step.dialog)),
      };
      if (!step.dialog && (presses(step) || (this.#awaitsProof && isInput(step)))) await this.#proof.begin(call);
      if (step.method !== "page.wait") this.early.end();
      if (step.sendsNothing) this.early.watch();
      const watches = [...new Set([tab, this.#root, ...popupsOf(this.#root)])].map((each) => new EffectsWatch(each, false));
      try {
        return await this.#withEffects(call, step, await host.run(this.request(step, tab, aims), call), () => effectsOf(watches));
      } catch (error) {
        if (!isKind(error, "STALE_REF") || call.progress.inputSent !== "no" || redraws === MAX_REDRAWS) throw error;
      } finally {
        for (const watch of watches) watch.stop();
      }
    }
  }

  async #withEffects(
    call: Call,
    { effects: expected = [], selected }: Step,
    given: unknown,
    effectsSince: () => Effects,
  ): Promise<unknown> {
    const result = given as { effects?: Effects; changes?: string; selected?: string[] };
    const [denied] = result.effects?.deniedWrites ?? [];
    // A row whose save was denied must not count as done.
    if (denied)
      throw new TabwireError("WRITE_DENIED", `The write ${denied.method} ${denied.url} was denied.`, { changes: result.changes });
    if (selected && result.selected && String(selected) !== String(result.selected)) {
      const message = `The step chose ${quoted(result.selected.join(", "))}, where it chose ${quoted(selected.join(", "))} when it was recorded.`;
      throw new TabwireError("EFFECT_MISSING", message, { changes: result.changes });
    }
    for (const name of expected) {
      const effect = result.effects?.[name] ?? (await this.#until(call, () => effectsSince()[name]));
      const failure = effect && "error" in effect && effect.error;
      if (!effect || failure)
        throw new TabwireError(
          "EFFECT_MISSING",
          `The step ran, but ${failure ? `the page failed with ${failure}` : MISSING[name]}, unlike when it was recorded.`,
          {
            changes: result.changes,
          },
        );
      const late = name === "download" ? { download: effect, downloads: effectsSince().downloads } : { [name]: effect };
      if (!result.effects?.[name]) Object.assign(result.effects ?? {}, this.host.redacted(late));
    }
    return result;
  }

  async run(call: Call, step: Step): Promise<unknown> {
    if (!step.popup) return this.#act(this.host, call, step);
    const index = step.popup - 1;
    const popup = await this.#until(call, () => popupsOf(this.#root)[index]);
    if (popup) await popupLoaded(this.#root, popup, call);
    const acting = popup && this.host.inPopup(popup, call, (host) => this.#act(host, call, step));
    if (!acting)
      throw new TabwireError("ELEMENT_NOT_FOUND", "The step is for a popup, and that is not open.", { candidates: [] });
    return acting;
  }

  /** A wait for the text of success is how a refused form shows, so it must not take all the time that the flow has. */
  #limitOf({ method, params = {} }: Step): number | undefined {
    const own = params.timeoutMs as number | undefined;
    return method !== "page.wait" || params.networkIdle ? own : Math.max(own ?? MIN_WAIT_MS, this.waitMs);
  }

  /** Runs the first of the steps, and checks its proof. */
  async prove(call: Call, steps: Step[]): Promise<unknown> {
    const step = steps[0] as Step;
    const end = steps.findIndex(({ method }, index) => index > 0 && method !== "page.wait");
    this.#awaitsProof = steps.slice(0, end < 0 ? undefined : end).some(({ proof }) => proof);
    try {
      const result = await withDeadline(this.#limitOf(step), (part) => this.run(part, step), call);
      const { flashed } = result as Happenings;
      if (/^input\.(fill|type|paste)$/.test(step.method))
        this.#typed.push(String(step.params?.value ?? step.params?.text).trim());
      if (step.proof) await this.#proof.require(call, step.proof, this.waitMs, flashed);
      else if (this.#awaitsProof) await this.#proof.look(call, flashed);
      return result;
    } catch (error) {
      const mayBeRefusal = isKind(error, "EFFECT_MISSING", "TIMEOUT", "ELEMENT_NOT_FOUND", "NO_DIALOG") && !call.reason;
      throw mayBeRefusal ? await this.#proof.explained(call, error) : error;
    }
  }
}

/** The steps of `tab.replay`, within its turn. All are checked before the first runs. */
export async function replay(host: ReplayHost, call: Call, params: ParsedParams<"tab.replay">): Promise<unknown[]> {
  const { tab } = host;
  const { from, variables = {}, waitMs } = params;
  const flow = readFlow(params.flow, "the flow");
  if (from > flow.steps.length)
    throw badFlow(`Param "from" is past the flow's ${flow.steps.length} steps.`, "Steps count from 0.");
  const early = new EarlyCommit(tab, call);
  const [expander, player, unit] = [
    new Expander(flow, variables),
    new Replay(host, waitMs, early),
    new Unit(call, tab.settings.limits.maxResultBytes),
  ];
  const checked = (written: Step): Step => {
    const step = expander.step(written);
    const { params: parsed } = player.request(step, tab, { target: standIn(step.target), to: standIn(step.to) });
    if (step.method === "page.navigate") tab.settings.policy.resolve((parsed as ParsedParams<"page.navigate">).url);
    return step;
  };
  const steps = flow.steps.slice(from).map((step, index) => unit.check(from + index, () => checked(step)));
  for (const [name, value] of Object.entries(variables))
    if (flow.variables?.[name]?.type === "password") host.willEnterPassword(String(value));
  const { startUrl } = flow;
  if (startUrl !== undefined && from === 0 && tab.url === "about:blank") {
    const arrival = unit.check(0, () => checked({ method: "page.navigate", params: { url: startUrl } }));
    await withDeadline(undefined, (part) => player.run(part, arrival), call);
  }
  const commit = commitStep(flow.steps);
  try {
    for (const offset of steps.keys()) {
      const index = from + offset;
      host.stepBegins(index);
      await unit.run(index, undefined, (stepCall) => {
        stepCall.progress.commits = index >= commit;
        return player.prove(stepCall, steps.slice(offset)).catch((error: unknown) => {
          if (!(error instanceof TabwireError)) throw error;
          const { inputSent } = stepCall.progress;
          const hint = error.data.candidates
            ? ["Do this step yourself, then replay, and ", { give: "from", value: index + 1 }, "."]
            : error.kind === "TIMEOUT" && steps[offset]?.method === "page.wait"
              ? ["If the page was only slow, ", { raise: "waitMs" }, "."]
              : error.hintParts;
          throw error.with({ hint, stepInputSent: inputSent });
        });
      });
      if (index === commit) call.progress.commit();
    }
  } finally {
    early.end();
  }
  return unit.results;
}
