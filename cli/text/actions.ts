import type { Happenings } from "../../rpc/errors.js";
import { type ActionResult, actionResult } from "../../rpc/methods/acting.js";
import type { Download, Effects, RefMatch } from "../../rpc/shapes.js";
import { writesLines } from "./approvals.js";

import { json, lines, refLine } from "./parts.js";

/** Says only what is known: text that did not change is not a page that did not. */
export function happeningsText({ changes, flashed, visual, settled, pending }: Happenings, hasEffects: boolean): string {
  const unchanged = visual
    ? "The text did not change, but the page looks different (a screenshot would show how)."
    : "The text did not change.";
  const running = pending?.map(({ method, url }) => `${method} ${url}`).join(", ");
  return lines(
    changes === "" ? !hasEffects && unchanged : changes,
    flashed && `Shown for a moment: ${flashed.map(json).join(", ")}`,
    settled === false &&
      (running
        ? `Still running: ${running}. Do not repeat the action; wait for its outcome.`
        : "The page was still busy. Look again before you repeat the action."),
  );
}

export const meanwhileText = (meanwhile: string | undefined): string | undefined =>
  meanwhile && `Before this action, the page had changed:\n${meanwhile}\nThen:`;

export const downloadText = ({ download, filename }: Download): string => `Download ${download} started: ${json(filename)}`;

export function effectsText(effects: Effects): string {
  const { navigated, dialog, popup, downloads = [], closed } = effects;
  return lines(
    navigated &&
      `Navigated to ${navigated.url}${navigated.error ? `, which failed: ${navigated.error}${navigated.error.includes("BLOCKED_BY_CLIENT") ? " (the URL policy or a route forbids it)" : ""}` : ""}`,
    dialog && `A dialog is open (${dialog.type}, id ${dialog.dialog}): ${json(dialog.message)}. Answer it before anything else.`,
    popup && `A popup opened as the tab ${popup.tab}`,
    ...downloads.map(downloadText),
    closed && "The tab closed.",
    ...writesLines(effects),
  );
}

export const matchText = ({ matchLevel, drift }: RefMatch): string =>
  `(ref ${matchLevel}${drift ? `: ${json(drift.from)} became ${json(drift.to)}` : ""})`;

export function actionText(result: ActionResult): string {
  const { hit, matchLevel, effects, changes, meanwhile } = result;
  const isInChanges = (value: unknown): boolean =>
    !!changes && [value].flat().every((each) => changes.includes(`value=${json(each)}`));
  const facts = Object.entries(result)
    .filter(([key, value]) => value !== undefined && !(key in actionResult) && !isInChanges(value))
    .map(([key, value]) => `${key}=${json(value)}`);
  return lines(
    meanwhileText(meanwhile),
    [
      result.unconfirmed ? "unconfirmed" : "ok",
      hit && refLine(hit),
      ...facts,
      matchLevel && matchLevel !== "exact" && matchText(result),
    ]
      .filter(Boolean)
      .join(" "),
    result.unconfirmed && "The input arrived, but the page shows no proof that it took it. Look before you go on.",
    effectsText(effects),
    happeningsText(result, Object.keys(effects).length > 0),
    changes === "" && !result.visual && hit?.role === "canvas" && "A canvas may have changed all the same; take a screenshot.",
  );
}
