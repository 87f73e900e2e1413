// How an MCP tool is made from a method. It takes the everyday part of the params, since a model pays for the list in every turn.
import type { CallToolResult, Tool } from "@modelcontextprotocol/server";
import { messageOf } from "../../rpc/errors.js";
import type { ActionResult } from "../../rpc/methods/acting.js";
import { METHODS, type MethodName } from "../../rpc/methods/index.js";
import { paramsOf } from "../../rpc/openrpc.js";
import { ARRIVAL_CHARS, resultText } from "../text/results.js";
import type { Workspace } from "./workspace.js";

export type Values = Record<string, unknown>;
export type Run = (args: Values, workspace: Workspace, signal: AbortSignal) => Promise<string | CallToolResult["content"]>;

export interface McpTool {
  listing: Tool;
  run: Run;
}

/** Their names say it all. */
const UNDESCRIBED =
  /^(ref|selector|find|x|y|url|value|text|cursor|checked|accept|button|fullPage|expression|filter|role|timeoutMs)$/;

/** Clients that run unattended decline a tool that may destroy something, which is what no annotation means. */
const READS = /^(snapshot|find|read|table|screenshot|console|network|secrets|more)$/;
const HARMLESS = /^(navigate|hover|scroll|resize|download|pdf|help)$/;
const annotationsOf = (name: string): Tool["annotations"] =>
  READS.test(name) ? { readOnlyHint: true } : { readOnlyHint: false, destructiveHint: !HARMLESS.test(name) };

export function tool(
  name: string,
  description: string,
  properties: Record<string, object>,
  required: string[],
  run: Run,
): McpTool {
  return {
    listing: {
      name,
      description,
      inputSchema: { type: "object", properties, required: required.length > 0 ? required : undefined } as Tool["inputSchema"],
      annotations: annotationsOf(name),
    },
    run,
  };
}

function propertiesOf(method: MethodName, names: string): Record<string, object> {
  const params = paramsOf(method).filter(({ name }) => names.split(" ").includes(name));
  return Object.fromEntries(
    params.map(({ name, description, schema: { type, enum: choices, items } }) => [
      name,
      { type, enum: choices, items, description: UNDESCRIBED.test(name) ? undefined : description },
    ]),
  );
}

export async function pageText(workspace: Workspace, signal: AbortSignal): Promise<string> {
  return resultText(
    "page.snapshot",
    await workspace.onTab("page.snapshot", { maxChars: ARRIVAL_CHARS, inlineCompounds: true }, signal),
  );
}

const AFTER_WRITE_MS = 5000;

/** What the page made of a write that has just been let go. */
export async function pageAfterWrite(workspace: Workspace, signal: AbortSignal): Promise<string> {
  await workspace.onTab("page.wait", { networkIdle: true, timeoutMs: AFTER_WRITE_MS }, signal).catch(messageOf);
  const diff = workspace.onTab("page.snapshot", { diff: true, brief: true, maxChars: ARRIVAL_CHARS }, signal);
  return diff.then((result) => resultText("page.snapshot", result), messageOf);
}

/** Follows a popup, and goes back when it closes, so that the model need not ask. */
export async function actionText(
  method: MethodName,
  result: ActionResult,
  workspace: Workspace,
  signal: AbortSignal,
): Promise<string> {
  const text = resultText(method, result);
  const { popup, closed } = result.effects;
  if (!popup && !closed) return text;
  const { tabs } = await workspace.call("tab.list", { session: workspace.session });
  workspace.tab = (tabs.find(({ tab }) => tab === popup?.tab) ?? tabs.at(-1))?.tab;
  const page = await pageText(workspace, signal).catch((error: Error) => error.message);
  return `${text}\nThe current tab is now ${workspace.tab}.\n${page}`;
}

export function callMethod(method: MethodName): Run {
  const { entries } = METHODS[method].params;
  const settles = "settle" in entries;
  const always = {
    ...(settles && { settle: true }),
    ...("brief" in entries && { brief: true }),
    ...("inlineCompounds" in entries && { inlineCompounds: true }),
    ...(method === "page.wait" && { diff: true }),
  };
  return async (args, workspace, signal) => {
    const result = await workspace.onTab(method, { ...args, ...always }, signal);
    return settles ? actionText(method, result as ActionResult, workspace, signal) : resultText(method, result);
  };
}

export function derived(name: string, method: MethodName, params: string, run: Run = callMethod(method)): McpTool {
  const required = paramsOf(method).filter((param) => param.required && params.split(" ").includes(param.name));
  return tool(
    name,
    METHODS[method].description,
    propertiesOf(method, params),
    required.map((param) => param.name),
    run,
  );
}
