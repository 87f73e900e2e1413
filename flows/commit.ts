// Which step of a flow may do its job, and whether anything proves that it did.
import type { Flow, Step } from "../rpc/flow.js";
import { isPress } from "../rpc/press.js";

export const isInput = ({ method }: Pick<Step, "method">): boolean => /^(input|dialog)\./.test(method);
export const presses = (step: Pick<Step, "method" | "params">): boolean => isInput(step) && isPress(step.method, step.params);

/** From this step on, the job may be done. With no mark and no press, a page may save what is typed, or act on an address. */
export function commitStep(steps: Step[]): number {
  const found = [steps.findIndex(({ commits }) => commits), steps.findIndex(presses), steps.findLastIndex(isInput)];
  return found.find((index) => index >= 0) ?? 0;
}

/** Whether a run that the page refuses can be told from one that it accepts. */
export function hasProof({ steps }: Flow): boolean {
  const last = steps.findLastIndex((step) => presses(step) && step.dialog?.type !== "alert");
  const proves = ({ method, params, proof, effects, dialog }: Step): boolean =>
    !!proof || !!effects?.includes("download") || dialog?.type === "alert" || (method === "page.wait" && !params?.networkIdle);
  return steps.slice(Math.max(0, last)).some(proves);
}

export const NO_PROOF =
  "This flow has no proof of success, so a run that the page refuses may count as done. End it with a wait for the text that proves it.";
