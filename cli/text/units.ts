import { METHODS, type MethodName, type Result } from "../../rpc/methods/index.js";
import type { StepOutcome, UnitSummary } from "../../rpc/methods/units.js";
import { effectsText, happeningsText, matchText } from "./actions.js";
import { json, lines } from "./parts.js";

/** With more plain steps than twice this, those in the middle are only counted. */
const END_STEPS = 15;

export function stepLine({ method, error, hit, url, status, effects = {}, ...rest }: StepOutcome): {
  text: string;
  isPlain: boolean;
} {
  const notes = lines(
    rest.matchLevel && rest.matchLevel !== "exact" && matchText(rest),
    effects.dialog && `A dialog opened (${effects.dialog.type}): ${json(effects.dialog.message)}`,
    effectsText({ ...effects, dialog: undefined }),
    happeningsText(rest, true),
  );
  const head = [error ?? (rest.unconfirmed ? "unconfirmed" : "ok"), method.split(".")[1], hit && `${hit.role} ${json(hit.name)}`];
  const isRefused = (status ?? 0) >= 400;
  const text = [...head, url, isRefused && `(${status})`, notes && `- ${notes.replaceAll("\n", "; ")}`].filter(Boolean).join(" ");
  const { navigated, ...others } = effects;
  const isNotable = error || rest.unconfirmed || rest.settled === false || rest.drift || navigated?.error || isRefused;
  return { text, isPlain: !isNotable && !Object.values(others).some(Boolean) };
}

/** A line for each step that acted or failed. What a script read is its own business. */
export function scriptStepsText(steps: StepOutcome[] = []): string {
  const all = steps.filter(({ method, error }) => error ?? METHODS[method as MethodName]?.policy.action).map(stepLine);
  const middle = new Set(all.filter(({ isPlain }) => isPlain).slice(END_STEPS, -END_STEPS));
  const [first] = middle;
  return lines(...all.map((step) => (step === first ? `(${middle.size} more steps were ok)` : !middle.has(step) && step.text)));
}

export function unitEndText({ steps = [], changes }: UnitSummary): string | undefined {
  const last = steps.findLast(({ method }) => METHODS[method as MethodName]?.policy.action);
  if (changes === undefined && last?.effects?.dialog) return "The dialog is still open. Answer it before anything else.";
  return changes === "" && last ? "The text is as it was." : changes;
}

/** Each line is marked, so that a page's text in a log cannot pass for a step's outcome. */
export const logsText = (logs: string[] = []): string => lines(...logs.map((text) => text.replace(/^/gm, "log: ")));

export function scriptText(result: Result<"tab.script">): string {
  const { steps, logs, value } = result;
  // As where the source only defines a function.
  if (steps?.length === 0 && logs.length === 0 && value === null) return "The script took no step, and returned nothing.";
  // The diff comes last, since MCP cuts a long result.
  return lines(scriptStepsText(steps), logsText(logs), value !== null && `Returned: ${json(value)}`, unitEndText(result)) || "ok";
}
