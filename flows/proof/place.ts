// Puts the mark `commits`, and the proofs, on a new flow's steps.
import type { Step } from "../../rpc/flow.js";
import { isInput, presses } from "../commit.js";
import { namedIn } from "../compose-records.js";
import type { Taken } from "../steps.js";
import { stepText } from "../text.js";
import { earlierProof, lastProof, type Variables } from "./choose.js";

/** Returns what to tell of the mark. A choice that submits its form counts as a press. */
export function markCommit(steps: Step[], taken: Taken[]): string[] {
  const index = taken.findIndex(
    (step) => step.outcome?.sent && (presses(step) || (isInput(step) && step.effects.has("navigated"))),
  );
  const step = steps[index];
  if (!step) return [];
  step.commits = true;
  return [
    `Step ${index} (${stepText(step)}) is marked "commits", as the first press that sent something. A row of --data that stops after it is not run again. If only a later step saves, move the mark there.`,
  ];
}

export function addProofs(steps: Step[], taken: Taken[], variables: Variables): void {
  const last = taken.findLastIndex((step) => presses(step) || (isInput(step) && step.outcome?.sent));
  const lastPress = taken.findLastIndex(presses);
  let hasEntered = false;
  for (const [index, step] of steps.entries()) {
    const { outcome } = taken[index] as Taken;
    const entered = isInput(step) ? Object.values(step.params ?? {}).flat() : [];
    hasEntered ||= entered.some((text) => namedIn(String(text)).some((name) => name in variables.texts));
    const submits = presses(step) && !!outcome?.sent && hasEntered;
    if (submits) hasEntered = false;
    if (!outcome) continue;
    const proof =
      index === last || index === lastPress
        ? lastProof(outcome, variables)
        : submits
          ? earlierProof(outcome, variables)
          : undefined;
    // The waits that follow an action are a part of what it led to.
    let end = index;
    while (steps[end + 1]?.method === "page.wait") end++;
    (steps[end] as Step).proof = proof;
  }
}
