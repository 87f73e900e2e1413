import { awaitTarget } from "../../browser/flows/match.js";
import type { Tab } from "../../browser/tab/tab.js";
import { popupLoaded } from "../../browser/tab/wait.js";
import { type Call, withDeadline } from "../../rpc/call.js";
import { isKind, quoted, TabwireError } from "../../rpc/errors.js";
import type { Effect, FlowTarget, Step } from "../../rpc/flow/format.js";
import { badFlow, readFlow } from "../../rpc/flow/read.js";
import { fitsText } from "../../rpc/flow/template.js";
import { METHODS, type MethodName, type ParsedParams } from "../../rpc/methods/index.js";
import type { Effects, Target } from "../../rpc/shapes.js";
import type { Request } from "../../rpc/validate.js";
import { parseRequest } from "../request.js";
import type { Session } from "../sharing/session.js";
import { inTurn, type TabCall, Unit } from "../tab-calls.js";
import { Expander } from "./expand.js";
import { popupsOf } from "./recording.js";

const POLL_MS = 25;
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

/** Returns what tells of the effects that have come since. */
function watchEffects(root: Tab, tab: Tab): () => Effects {
  const [{ urlChanges }, { dialog }, popups] = [tab.frames.main, tab, popupsOf(root)];
  const downloads = new Set([root, ...popups].map(({ state }) => state.lastDownload));
  return () => {
    const popup = popupsOf(root).find((each) => !popups.includes(each));
    return {
      navigated: tab.frames.main.urlChanges > urlChanges ? { url: tab.url } : undefined,
      popup: popup && { tab: popup.id },
      download: [root, ...popupsOf(root)].map(({ state }) => state.lastDownload).find((each) => each && !downloads.has(each)),
      dialog: tab.dialog === dialog ? undefined : tab.dialog,
    };
  };
}

class Replay {
  readonly #root: Tab;

  constructor(
    private readonly tabCall: TabCall,
    private readonly session: Session,
    private readonly waitMs: number,
  ) {
    this.#root = tabCall.shared.tab;
  }

  request({ method, params }: Step, tab: Tab, { target, to, dialog }: Aims): Request {
    const { entries } = METHODS[method as MethodName].params;
    const options = { settle: true, brief: true, waitMs: this.waitMs };
    const known = Object.entries(options).filter(([name]) => name in entries && method !== "page.wait");
    const aims = to ? { from: target, to } : { ...target, ...(dialog && { dialog }) };
    return parseRequest(this.tabCall.caller, method as MethodName, {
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
    if (dialog?.type === type && fitsText(message, dialog.message)) return dialog.dialog;
    const found = dialog ? `the open one is (${dialog.type}): ${quoted(dialog.message)}` : "none is open";
    throw new TabwireError("NO_DIALOG", `The step answers the ${type} ${quoted(message)}, and ${found}.`, {
      diagnostics: { dialog },
      candidates: [],
    });
  }

  async #act(tabCall: TabCall, call: Call, step: Step): Promise<unknown> {
    const { tab } = tabCall.shared;
    const find = (target: FlowTarget | undefined): Promise<Target> | undefined =>
      target && tab.perform(call, { role: "agent" }, () => awaitTarget(tab, call, target, this.waitMs));
    for (let redraws = 0; ; redraws++) {
      const aims = {
        target: await find(step.target),
        to: await find(step.to),
        dialog: step.dialog && (await this.#dialogFor(call, tab, step.dialog)),
      };
      const effectsSince = watchEffects(this.#root, tab);
      try {
        return await this.#withEffects(call, step, await inTurn(tabCall, this.request(step, tab, aims), call), effectsSince);
      } catch (error) {
        if (!isKind(error, "STALE_REF") || call.progress.inputSent !== "no" || redraws === MAX_REDRAWS) throw error;
      }
    }
  }

  async #withEffects(
    call: Call,
    { effects: expected = [] }: Step,
    given: unknown,
    effectsSince: () => Effects,
  ): Promise<unknown> {
    const result = given as { effects?: Effects; changes?: string };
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
      Object.assign(result.effects ?? {}, this.tabCall.caller.tenant.secrets.redactor.data({ [name]: effect }));
    }
    return result;
  }

  async run(call: Call, step: Step): Promise<unknown> {
    const { tabCall, session } = this;
    if (!step.popup) return this.#act(tabCall, call, step);
    const index = step.popup - 1;
    const shared = await this.#until(call, () => session.tabs.get(popupsOf(this.#root)[index]?.id ?? ""));
    if (!shared)
      throw new TabwireError("ELEMENT_NOT_FOUND", "The step is for a popup, and that is not open.", { candidates: [] });
    await popupLoaded(this.#root, shared.tab, call);
    return shared.takeTurn(tabCall.client, call, { changes: true }, () => this.#act({ ...tabCall, shared }, call, step));
  }
}

/** The steps of `tab.replay`, within its turn. All are checked before the first runs. */
export async function replay(
  tabCall: TabCall,
  session: Session,
  call: Call,
  params: ParsedParams<"tab.replay">,
): Promise<unknown[]> {
  const { tab } = tabCall.shared;
  const { from, variables = {}, waitMs } = params;
  const flow = readFlow(params.flow, "the flow");
  if (from > flow.steps.length)
    throw badFlow(`Param "from" is past the flow's ${flow.steps.length} steps.`, "Steps count from 0.");
  const [expander, player, unit] = [new Expander(flow, variables), new Replay(tabCall, session, waitMs), new Unit(call, tab)];
  const checked = (written: Step): Step => {
    const step = expander.step(written);
    const { params: parsed } = player.request(step, tab, { target: standIn(step.target), to: standIn(step.to) });
    if (step.method === "page.navigate") tab.settings.policy.resolve((parsed as ParsedParams<"page.navigate">).url);
    return step;
  };
  const steps = flow.steps.slice(from).map((step, index) => unit.check(from + index, () => checked(step)));
  for (const [name, value] of Object.entries(variables))
    if (flow.variables?.[name]?.type === "password") session.trace?.hide(String(value));
  const { startUrl } = flow;
  if (startUrl !== undefined && from === 0 && tab.url === "about:blank") {
    const arrival = unit.check(0, () => checked({ method: "page.navigate", params: { url: startUrl } }));
    await withDeadline(undefined, (part) => player.run(part, arrival), call);
  }
  for (const [offset, step] of steps.entries()) {
    const index = from + offset;
    session.events.publish({ type: "replay", tab: tab.id, by: tabCall.client, data: { step: index } });
    await unit.run(index, step.params?.timeoutMs as number | undefined, (stepCall) =>
      player.run(stepCall, step).catch((error: unknown) => {
        if (!(error instanceof TabwireError)) throw error;
        const { inputSent } = stepCall.progress;
        const hint = error.data.candidates ? `Do this step yourself, then replay with from ${index + 1}.` : error.data.hint;
        throw error.with({ hint, stepInputSent: inputSent });
      }),
    );
  }
  return unit.results;
}
