import { isKind, TabwireError } from "../../rpc/errors.js";
import type { ActionResult } from "../../rpc/methods/acting.js";
import type { MethodName } from "../../rpc/methods/index.js";
import { invalidParams } from "../../rpc/validate.js";
import { resultText } from "../text/results.js";
import { actionText, type Run, type Values } from "./tool.js";
import type { Workspace } from "./workspace.js";

type Step = { method: MethodName; params: Values; mayBeText?: boolean };

/** A snapshot does not tell a native control from an ARIA one, so the page is asked which method fits. */
async function stepFor({ value, ...target }: Values, workspace: Workspace): Promise<Step> {
  if (target.secret !== undefined) return { method: "input.fill", params: { ...target, value } };
  const read = await workspace.onTab("page.get", { ...target, what: "attributes" }).catch(() => undefined);
  const { role, type } = (read?.value ?? {}) as Values;
  const kind = String(role ?? type);
  const checked = /checkbox|radio|switch/.test(kind) && /^(true|false)$/.test(String(value)) ? String(value) === "true" : value;
  if (typeof checked === "boolean") return { method: "input.check", params: { ...target, checked } };
  if (Array.isArray(value) || /combobox|listbox/.test(kind))
    return {
      method: "input.select",
      params: { ...target, options: [value].flat().map(String) },
      mayBeText: !Array.isArray(value),
    };
  return { method: "input.fill", params: { ...target, value: typeof value === "number" ? String(value) : value } };
}

/** A combobox may take free text, so one that has no such option is filled instead. */
async function runForm(steps: Step[], workspace: Workspace, signal: AbortSignal, done: unknown[] = []): Promise<unknown[]> {
  try {
    return [
      ...done,
      ...(
        await workspace.onTab(
          "tab.run",
          { steps: steps.slice(done.length).map(({ method, params }) => ({ method, params })) },
          signal,
        )
      ).results,
    ];
  } catch (error) {
    if (!(error instanceof TabwireError)) throw error;
    const results = [...done, ...(error.data.results ?? [])];
    const step = steps[results.length];
    const { options, ...params } = step?.params ?? {};
    if (step && error.kind === "OPTION_NOT_FOUND" && step.mayBeText && Array.isArray(options)) {
      steps[results.length] = { method: "input.fill", params: { ...params, value: options[0] } };
      return runForm(steps, workspace, signal, results).catch((second: unknown) => {
        throw isKind(second, "NOT_EDITABLE") ? error : second;
      });
    }
    const hint = results.length > 0 ? [`The first ${results.length} fields were set. `, ...error.hintParts] : error.hintParts;
    throw error.with({ hint, step: error.data.step === undefined ? undefined : results.length });
  }
}

export const fillForm: Run = async ({ fields, submit }, workspace, signal) => {
  await workspace.currentTab();
  if (!Array.isArray(fields) || fields.length === 0) throw invalidParams('Give "fields": a list of {ref, value}.');
  const steps = await Promise.all(fields.map((field) => stepFor({ ...field }, workspace)));
  if (submit !== undefined) steps.push({ method: "input.click", params: { ref: submit } });
  Object.assign((steps.at(-1) as Step).params, { settle: true, brief: true });
  const results = await runForm(steps, workspace, signal);
  const earlier = steps.slice(0, -1).map(({ method }, index) => resultText(method, results[index] as object));
  return [...earlier, await actionText((steps.at(-1) as Step).method, results.at(-1) as ActionResult, workspace, signal)].join(
    "\n",
  );
};
