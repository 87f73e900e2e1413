// Results and errors as text for a person or a model. The CLI and the MCP server share it.

import { compoundText } from "../rpc/compound-text.js";
import type { Happenings, TabwireError } from "../rpc/errors.js";
import { hintText, type Wording } from "../rpc/hint.js";
import { type ActionResult, actionResult } from "../rpc/methods/acting.js";
import { METHODS, type MethodName, type Result } from "../rpc/methods/index.js";
import type { Compound, Download, Hit, Suggestion } from "../rpc/shapes.js";
import { approvalText, outcomeText, writesLines } from "./approval-text.js";

const json = (value: unknown): string => JSON.stringify(value);
const lines = (...parts: (string | false | undefined)[]): string => parts.filter(Boolean).join("\n");
const refLine = ({ ref, role, name }: Hit): string => `[${ref}] ${role} ${json(name)}`;
const more = (cursor: string | undefined): string | undefined => cursor && `(cut; continue with cursor ${cursor})`;

function snapshotText({ url, title, text, cursor, noBaseline }: Result<"page.snapshot">): string {
  return lines(
    `Page ${json(title)} ${url}`,
    noBaseline && "(no earlier snapshot to compare with, so all of it is listed)",
    text || "(nothing to show)",
    more(cursor),
  );
}

/** Says only what is known: text that did not change is not a page that did not. */
function happeningsText({ changes, flashed, visual, settled, pending }: Happenings, hasEffects: boolean): string {
  const unchanged = visual
    ? "The text did not change, but the page looks different (a screenshot would show how)."
    : "The text did not change.";
  const running = pending?.map(({ method, url }) => `${method} ${url}`).join(", ");
  return lines(
    changes === "" ? !hasEffects && unchanged : changes,
    flashed && `Shown for a moment: ${flashed.map(json).join(", ")}`,
    settled === false &&
      (running ? `Still running: ${running}. Do not repeat the action; wait for its outcome.` : "The page was still busy."),
  );
}

const meanwhileText = (meanwhile: string | undefined): string | undefined =>
  meanwhile && `Before this action, the page had changed:\n${meanwhile}\nThen:`;

const downloadText = ({ download, filename }: Download): string => `Download ${download} started: ${json(filename)}`;

function actionText(result: ActionResult): string {
  const { hit, matchLevel, drift, effects, changes, meanwhile } = result;
  const isInChanges = (value: unknown): boolean =>
    !!changes && [value].flat().every((each) => changes.includes(`value=${json(each)}`));
  const facts = Object.entries(result)
    .filter(([key, value]) => value !== undefined && !(key in actionResult) && !isInChanges(value))
    .map(([key, value]) => `${key}=${json(value)}`);
  const { navigated, dialog, popup, downloads = [], closed } = effects;
  const change = drift ? `: ${json(drift.from)} became ${json(drift.to)}` : "";
  return lines(
    meanwhileText(meanwhile),
    [
      result.unconfirmed ? "unconfirmed" : "ok",
      hit && refLine(hit),
      ...facts,
      matchLevel && matchLevel !== "exact" && `(ref ${matchLevel}${change})`,
    ]
      .filter(Boolean)
      .join(" "),
    result.unconfirmed && "The input arrived, but the page shows no proof that it took it. Look before you go on.",
    navigated &&
      `Navigated to ${navigated.url}${navigated.error ? `, which failed: ${navigated.error}${navigated.error.includes("BLOCKED_BY_CLIENT") ? " (the URL policy or a route forbids it)" : ""}` : ""}`,
    dialog && `A dialog is open (${dialog.type}, id ${dialog.dialog}): ${json(dialog.message)}. Answer it before anything else.`,
    popup && `A popup opened as the tab ${popup.tab}`,
    ...downloads.map(downloadText),
    closed && "The tab closed.",
    ...writesLines(effects),
    happeningsText(result, Object.keys(effects).length > 0),
    changes === "" && !result.visual && hit?.role === "canvas" && "A canvas may have changed all the same; take a screenshot.",
  );
}

function arrivalText({ url, title, status, download, settled, hint }: Result<"page.navigate">): string {
  return download
    ? downloadText(download)
    : `Page ${json(title)} ${url}${status ? ` (${status})` : ""}${settled === false ? ", still busy" : ""}${hint ? `\nHint: ${hint}` : ""}`;
}

export function rowCountText({ rows, total, complete, pager }: Result<"page.table">): string {
  if (complete) return `(${rows.length} rows)`;
  if (pager !== undefined)
    return `(${rows.length} of ${total ?? "an unknown number of"} rows; one page of several. Its pager says ${json(pager)}.)`;
  return `(${rows.length} of ${total ?? "an unknown number of"} rows; not all of the table. Use scroll or a higher maxRows.)`;
}

export const cutText = ({ cut = [] }: Result<"page.screenshot">): string =>
  cut
    .map(
      ({ ref, shown, height }) =>
        `[${ref}] scrolls by itself, and only ${shown} of its ${height} pixels show. Scroll it for the rest.`,
    )
    .join("\n");

function tableText(table: Result<"page.table">): string {
  const line = (cells: string[]): string => cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ");
  return lines(line(table.columns), table.rows.map(line).join("\n"), rowCountText(table));
}

const valueText = ({ value }: { value?: unknown }): string =>
  typeof value === "string" ? value : JSON.stringify(value, null, 1);
const listed = (rows: string[], none: string): string => rows.join("\n") || none;

const RENDERERS: { [M in MethodName]?: (result: Result<M>) => string } = {
  "page.navigate": arrivalText,
  "page.back": arrivalText,
  "page.forward": arrivalText,
  "page.reload": arrivalText,
  "page.snapshot": snapshotText,
  "page.read": ({ markdown, cursor }) => lines(markdown || "(nothing to show)", more(cursor)),
  "tab.help": ({ helped, by }) =>
    helped ? `${by} handed the tab back.` : by ? `${by} still has control. Ask again to go on waiting.` : "Nobody came in time.",
  "approval.list": ({ approvals }) => listed(approvals.map(approvalText), "No write waits for an answer."),
  "approval.wait": outcomeText,
  "approval.answer": outcomeText,
  "page.table": tableText,
  "clipboard.read": ({ text }) => text,
  "page.wait": ({ changes, unseen }) => lines(unseen ? "ok, but no person can see that text" : "ok", changes),
  "page.get": valueText,
  "page.evaluate": valueText,
  "page.find": ({ total, matches }) =>
    lines(
      ...matches.map((match) =>
        [
          refLine(match),
          match.record && `in ${json(match.record)}`,
          match.href,
          match.compound && compoundText(match.compound),
          !match.visible && "hidden",
          match.unseen && "unseen",
        ]
          .filter(Boolean)
          .join(" "),
      ),
      total === 0 ? "No match." : total > matches.length && `(${total - matches.length} more)`,
    ),
  "page.frames": ({ frames }) =>
    listed(
      frames.map(({ frame, url, parent }) => `${frame} ${url}${parent ? ` (in ${parent})` : ""}`),
      "",
    ),
  "page.console": ({ entries }) =>
    listed(
      entries.map(({ seq, level, text }) => `${seq} ${level} ${text}`),
      "No entries.",
    ),
  "page.network": ({ entries }) =>
    listed(
      entries.map(({ request, method, url, status, error }) => `${request} ${method} ${url} ${status ?? error ?? "pending"}`),
      "No requests.",
    ),
  "tab.list": ({ tabs }) =>
    listed(
      tabs.map(({ tab, title, url, opener, leasedBy, dialog, crashed }) =>
        [
          tab,
          json(title),
          url,
          crashed && "(crashed)",
          opener && `(popup of ${opener})`,
          leasedBy && `(leased by ${leasedBy})`,
          dialog && `(dialog ${dialog.dialog} is open)`,
        ]
          .filter(Boolean)
          .join(" "),
      ),
      "No tabs.",
    ),
  "session.list": ({ sessions }) =>
    listed(
      sessions.map(
        ({ session, tabs, clients }) => `${session}  tabs: ${tabs.join(" ") || "none"}  clients: ${clients.join(" ") || "none"}`,
      ),
      "No sessions.",
    ),
};

export function resultText(method: MethodName, result: object): string {
  const render = RENDERERS[method] as ((result: object) => string) | undefined;
  if (render) return render(result);
  if (METHODS[method].policy.action) return actionText(result as ActionResult);
  return Object.keys(result).length === 0 ? "ok" : JSON.stringify(result, null, 2);
}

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
  const { inputSent, step, diagnostics = {} } = data;
  const { compound, actual, movedBy } = diagnostics;
  const control = compound && compoundText(compound as Compound);
  const lists = Object.entries(LISTS).map(([key, title]) => {
    const items = diagnostics[key];
    return Array.isArray(items) && items.length > 0 && lines(`${title}:`, ...items.map((item) => `  ${suggestionText(item)}`));
  });
  return lines(
    meanwhileText(data.meanwhile),
    `${kind}${step === undefined ? "" : ` at step ${step}`}: ${message}`,
    ...lists,
    !!control && `The control: ${control}`,
    actual !== undefined && `The page made it: ${json(actual)}`,
    !!movedBy && `It moved by ${json(movedBy)}.`,
    inputSent && inputSent !== "no" && (inputSent === "yes" ? "Input was sent." : "Input may have been sent."),
    happeningsText(data, false),
  );
}

export const errorText = (error: TabwireError, wording?: Wording): string =>
  `${failureText(error)}\nHint: ${hintText(error.hintParts, wording)}`;
