// Results as text for a person or a model. The CLI and the MCP server share this folder.
import { compoundText } from "../../rpc/compound-text.js";
import type { ActionResult } from "../../rpc/methods/acting.js";
import { METHODS, type MethodName, type Result } from "../../rpc/methods/index.js";
import type { StepOutcome } from "../../rpc/methods/units.js";
import { actionText, downloadText } from "./actions.js";
import { approvalText, outcomeText } from "./approvals.js";
import { json, lines, refLine } from "./parts.js";
import { scriptText, stepLine, unitEndText } from "./units.js";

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

/** A line for each action, and what each read gave. */
export function runStepsText(steps: StepOutcome[], results: unknown[]): string {
  const textOf = (step: StepOutcome, index: number): string => {
    const method = step.method as MethodName;
    return METHODS[method].policy.action ? stepLine(step).text : resultText(method, results[index] as object);
  };
  return lines(...steps.slice(0, results.length).map(textOf));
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
