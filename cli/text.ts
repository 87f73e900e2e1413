// Results and errors as text for a person or a model. The CLI and the MCP server share it.

import { compoundText } from "../rpc/compound-text.js";
import type { Happenings, TabwireError } from "../rpc/errors.js";
import { hintText, type Wording } from "../rpc/hint.js";
import { type ActionResult, actionResult } from "../rpc/methods/acting.js";
import { METHODS, type MethodName, type Result } from "../rpc/methods/index.js";
import type { StepOutcome, UnitSummary } from "../rpc/methods/units.js";
import type { Compound, Download, Effects, Hit, RefMatch, Suggestion } from "../rpc/shapes.js";
import { approvalText, outcomeText, writesLines } from "./approval-text.js";

const json = (value: unknown): string => JSON.stringify(value);
const lines = (...parts: (string | false | undefined)[]): string => parts.filter(Boolean).join("\n");
const refLine = ({ ref, role, name }: Hit): string => `[${ref}] ${role} ${json(name)}`;
const more = (cursor: string | undefined): string | undefined => cursor && `(cut; continue with cursor ${cursor})`;

/** How much of a page is printed on arriving there. */
export const ARRIVAL_CHARS = 12_000;

export const snapshotBodyText = ({ text, cursor }: Result<"page.snapshot">): string =>
  lines(text || "(nothing to show)", more(cursor));

const snapshotText = (snapshot: Result<"page.snapshot">): string =>
  lines(
    `Page ${json(snapshot.title)} ${snapshot.url}`,
    snapshot.noBaseline && "(no earlier snapshot to compare with, so all of it is listed)",
    snapshotBodyText(snapshot),
  );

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
      (running
        ? `Still running: ${running}. Do not repeat the action; wait for its outcome.`
        : "The page was still busy. Look again before you repeat the action."),
  );
}

const meanwhileText = (meanwhile: string | undefined): string | undefined =>
  meanwhile && `Before this action, the page had changed:\n${meanwhile}\nThen:`;

const downloadText = ({ download, filename }: Download): string => `Download ${download} started: ${json(filename)}`;

function effectsText(effects: Effects): string {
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

const matchText = ({ matchLevel, drift }: RefMatch): string =>
  `(ref ${matchLevel}${drift ? `: ${json(drift.from)} became ${json(drift.to)}` : ""})`;

function actionText(result: ActionResult): string {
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

/** With more plain steps than twice this, those in the middle are only counted. */
const END_STEPS = 15;

function stepLine({ method, error, hit, url, status, effects = {}, ...rest }: StepOutcome): { text: string; isPlain: boolean } {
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
function scriptStepsText(steps: StepOutcome[] = []): string {
  const all = steps.filter(({ method, error }) => error ?? METHODS[method as MethodName]?.policy.action).map(stepLine);
  const middle = new Set(all.filter(({ isPlain }) => isPlain).slice(END_STEPS, -END_STEPS));
  const [first] = middle;
  return lines(...all.map((step) => (step === first ? `(${middle.size} more steps were ok)` : !middle.has(step) && step.text)));
}

/** A line for each action, and what each read gave. */
function runStepsText(steps: StepOutcome[], results: unknown[]): string {
  const textOf = (step: StepOutcome, index: number): string => {
    const method = step.method as MethodName;
    return METHODS[method].policy.action ? stepLine(step).text : resultText(method, results[index] as object);
  };
  return lines(...steps.slice(0, results.length).map(textOf));
}

function unitEndText({ steps = [], changes }: UnitSummary): string | undefined {
  const last = steps.findLast(({ method }) => METHODS[method as MethodName]?.policy.action);
  if (changes === undefined && last?.effects?.dialog) return "The dialog is still open. Answer it before anything else.";
  return changes === "" && last ? "The text is as it was." : changes;
}

/** Each line is marked, so that a page's text in a log cannot pass for a step's outcome. */
const logsText = (logs: string[] = []): string => lines(...logs.map((text) => text.replace(/^/gm, "log: ")));

function scriptText(result: Result<"tab.script">): string {
  const { steps, logs, value } = result;
  // As where the source only defines a function.
  if (steps?.length === 0 && logs.length === 0 && value === null) return "The script took no step, and returned nothing.";
  // The diff comes last, since MCP cuts a long result.
  return lines(scriptStepsText(steps), logsText(logs), value !== null && `Returned: ${json(value)}`, unitEndText(result)) || "ok";
}

function helpText({ helped, by, closed }: Result<"tab.help">): string {
  if (!helped) return by ? `${by} still has control. Ask again to go on waiting.` : "Nobody came in time.";
  return closed ? `The popup closed while ${by} had control. Its opener shows what came of it.` : `${by} handed the tab back.`;
}

const RENDERERS: { [M in MethodName]?: (result: Result<M>) => string } = {
  "page.navigate": arrivalText,
  "page.back": arrivalText,
  "page.forward": arrivalText,
  "page.reload": arrivalText,
  "page.authenticate": arrivalText,
  "page.snapshot": snapshotText,
  "page.read": ({ markdown, cursor }) => lines(markdown || "(nothing to show)", more(cursor)),
  "tab.help": helpText,
  "approval.list": ({ approvals }) => listed(approvals.map(approvalText), "No write waits for an answer."),
  "approval.wait": outcomeText,
  "gateway.drain": ({ sessions }) => `Draining. Sessions left: ${sessions}.`,
  "approval.answer": outcomeText,
  "page.table": tableText,
  "tab.run": (result) => lines(runStepsText(result.steps ?? [], result.results), unitEndText(result)) || "ok",
  "tab.script": scriptText,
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
      tabs.map(({ tab, title, url, opener, leasedBy, dialog, crashed, discarded }) =>
        [
          tab,
          json(title),
          url,
          crashed && "(crashed)",
          discarded && "(discarded; loads again when used)",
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

const RELOADED = "(the browser had discarded this page, so it was loaded again; earlier refs are stale)";

export function resultText(method: MethodName, result: object): string {
  const render = RENDERERS[method] as ((result: object) => string) | undefined;
  if (render) return lines("reloaded" in result && RELOADED, render(result));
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
