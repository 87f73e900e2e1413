import { compoundText } from "../../rpc/compound-text.js";
import type { TabwireError } from "../../rpc/errors.js";
import { hintText, type Wording } from "../../rpc/hint.js";
import type { StepOutcome } from "../../rpc/methods/units.js";
import type { Compound, Hit, Suggestion } from "../../rpc/shapes.js";
import { happeningsText, meanwhileText } from "./actions.js";
import { writesLines } from "./approvals.js";
import { json, lines, refLine } from "./parts.js";
import { runStepsText } from "./results.js";
import { logsText, scriptStepsText } from "./units.js";

const LISTS = {
  similarElements: "Similar elements",
  candidates: "Candidates",
  dismiss: "Buttons of what covers it",
  available: "Available",
};

function suggestionText(item: Partial<Suggestion> & { label?: string; value?: string; group?: string }): string {
  if (item.label !== undefined) {
    return [
      item.ref && `[${item.ref}]`,
      json(item.label),
      item.value !== item.label && `value=${json(item.value)}`,
      item.group && `in ${json(item.group)}`,
    ]
      .filter(Boolean)
      .join(" ");
  }
  const shortSelector = item.selector && !item.selector.includes(" > ") && item.selector;
  return [refLine(item as Hit), item.record && `in ${json(item.record)}`, shortSelector].filter(Boolean).join(" ");
}

/** An error without its hint. */
export function failureText({ kind, message, data }: TabwireError): string {
  const { inputSent, step, line, results, diagnostics = {} } = data;
  const steps = data.steps as StepOutcome[] | undefined;
  const place = line !== undefined ? ` at line ${line}` : step !== undefined ? ` at step ${step}` : "";
  const { compound, actual, movedBy } = diagnostics;
  const control = compound && compoundText(compound as Compound);
  const lists = Object.entries(LISTS).map(([key, title]) => {
    const items = diagnostics[key];
    return Array.isArray(items) && items.length > 0 && lines(`${title}:`, ...items.map((item) => `  ${suggestionText(item)}`));
  });
  return lines(
    meanwhileText(data.meanwhile),
    steps && results ? runStepsText(steps, results) : scriptStepsText(steps),
    logsText(data.logs),
    `${kind}${place}: ${message}`,
    ...lists,
    !!control && `The control: ${control}`,
    actual !== undefined && `The page made it: ${json(actual)}`,
    !!movedBy && `It moved by ${json(movedBy)}.`,
    inputSent && inputSent !== "no" && (inputSent === "yes" ? "Input was sent." : "Input may have been sent."),
    ...(kind === "APPROVAL_PENDING" || kind === "WRITE_DENIED" ? [] : writesLines(diagnostics)),
    happeningsText(data, false),
  );
}

export const errorText = (error: TabwireError, wording?: Wording): string =>
  `${failureText(error)}\nHint: ${hintText(error.hintParts, wording)}`;
