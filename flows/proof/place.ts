// Puts the mark `commits`, and the proofs, on a new flow's steps.
import type { Flow, Step } from "../../rpc/flow.js";
import { isInput, presses } from "../commit.js";
import { namedIn } from "../compose-records.js";
import type { Taken } from "../steps.js";
import { stepText } from "../text.js";
import { earlierProof, lastProof, type Variables } from "./choose.js";

const isOrigin = (text: string): boolean => /^https?:\/\/[^/?#]+\/?$/.test(text);

/** The first step that a variable reaches, other than the site's address. It is -1 where the start has one, or no step has. */
function firstVaried({ startUrl, steps }: Pick<Flow, "startUrl" | "steps">, { texts }: Variables): number {
  const isVaried = (part: unknown): boolean => namedIn(JSON.stringify(part ?? "")).some((name) => !isOrigin(texts[name] ?? ""));
  return isVaried(startUrl) ? -1 : steps.findIndex(({ target, to, params, dialog }) => isVaried([target, to, params, dialog]));
}

const onlyFollowsLink = ({ target, effects, outcome }: Taken): boolean =>
  target?.locator.role === "link" && effects.has("navigated") && !outcome?.wrote && !outcome?.messaged;

/**
 * Returns what to tell of the mark. A choice that submits its form counts as a press. A link may do a job too, as with
 * /pay?invoice=7, but not while the flow is still the same for every row.
 */
export function markCommit(flow: Pick<Flow, "startUrl" | "steps">, taken: Taken[], variables: Variables): string[] {
  const { steps } = flow;
  const varied = firstVaried(flow, variables);
  const index = taken.findIndex(
    (step, at) =>
      step.outcome?.sent &&
      (presses(step) || (isInput(step) && step.effects.has("navigated"))) &&
      !(at < varied && onlyFollowsLink(step)),
  );
  const step = steps[index];
  if (!step) return [];
  step.commits = true;
  for (const [at, earlier] of steps.slice(0, index).entries())
    if (presses(earlier) && !taken[at]?.outcome?.sent) earlier.sendsNothing = true;
  return [
    `Step ${index} (${stepText(step)}) is marked "commits", as the first press that may have saved. A row of --data that stops after it is not run again. If only a later step saves, move the mark there.`,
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
