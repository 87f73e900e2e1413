// The MCP tools. Each takes the everyday part of a method's params, since a model pays for the list in every turn.
import { join } from "node:path";
import type { CallToolResult, Tool } from "@modelcontextprotocol/sdk/types.js";
import { isKind, TabwireError } from "../../rpc/errors.js";
import type { ActionResult } from "../../rpc/methods/acting.js";
import { METHODS, type MethodName } from "../../rpc/methods/index.js";
import { paramsOf } from "../../rpc/openrpc.js";
import { invalidParams } from "../../rpc/validate.js";
import { readUploads, saveDownload } from "../files.js";
import { callingFunctions } from "../specs.js";
import { resultText } from "../text.js";
import type { Workspace } from "./workspace.js";

type Values = Record<string, unknown>;
type Run = (args: Values, workspace: Workspace, signal: AbortSignal) => Promise<string | CallToolResult["content"]>;

export interface McpTool {
  listing: Tool;
  run: Run;
}

const ARRIVAL_CHARS = 12_000;
const TARGET = "ref selector";
/** Their names say it all. */
const UNDESCRIBED = /^(ref|selector|x|y|url|value|text|cursor|checked|accept|button|fullPage|filter|role|timeoutMs)$/;
const strings = { type: "array", items: { type: "string" } };

function tool(name: string, description: string, properties: Record<string, object>, required: string[], run: Run): McpTool {
  return {
    listing: {
      name,
      description,
      inputSchema: { type: "object", properties, required: required.length > 0 ? required : undefined },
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

async function pageText(workspace: Workspace, signal: AbortSignal): Promise<string> {
  return resultText("page.snapshot", await workspace.onTab("page.snapshot", { maxChars: ARRIVAL_CHARS }, signal));
}

/** Follows a popup, and goes back when it closes, so that the model need not ask. */
async function actionText(method: MethodName, result: ActionResult, workspace: Workspace, signal: AbortSignal): Promise<string> {
  const text = resultText(method, result);
  const { popup, closed } = result.effects;
  if (!popup && !closed) return text;
  const { tabs } = await (await workspace.client()).call("tab.list", { session: workspace.session });
  workspace.tab = (tabs.find(({ tab }) => tab === popup?.tab) ?? tabs.at(-1))?.tab;
  const page = await pageText(workspace, signal).catch((error: Error) => error.message);
  return `${text}\nThe current tab is now ${workspace.tab}.\n${page}`;
}

function callMethod(method: MethodName): Run {
  const { entries } = METHODS[method].params;
  const settles = "settle" in entries;
  const always = {
    ...(settles && { settle: true }),
    ...("brief" in entries && { brief: true }),
    ...(method === "page.wait" && { diff: true }),
  };
  return async (args, workspace, signal) => {
    const result = await workspace.onTab(method, { ...args, ...always }, signal);
    return settles ? actionText(method, result as ActionResult, workspace, signal) : resultText(method, result);
  };
}

function derived(name: string, method: MethodName, params: string, run: Run = callMethod(method)): McpTool {
  const required = paramsOf(method).filter((param) => param.required && params.split(" ").includes(param.name));
  return tool(
    name,
    METHODS[method].description,
    propertiesOf(method, params),
    required.map((param) => param.name),
    run,
  );
}

const navigate: Run = async ({ url }, workspace, signal) => {
  const method = url === "back" || url === "forward" || url === "reload" ? (`page.${url}` as const) : "page.navigate";
  const result = await workspace.onTab(method, { url: method === "page.navigate" ? url : undefined, settle: true }, signal);
  if (result.download) return resultText(method, result);
  return `${(result.status ?? 0) >= 400 ? `Status ${result.status}\n` : ""}${await pageText(workspace, signal)}`;
};

type Step = { method: MethodName; params: Values; mayBeText?: boolean };

/** A snapshot does not tell a native control from an ARIA one, so the page is asked which method fits. */
async function stepFor({ value, ...target }: Values, workspace: Workspace): Promise<Step> {
  const read = await workspace.onTab("page.get", { ...target, what: "attributes" }).catch(() => undefined);
  const { role, type } = (read?.value ?? {}) as Values;
  const kind = String(role ?? type);
  const checked = /checkbox|radio|switch/.test(kind) && /^(true|false)$/.test(String(value)) ? String(value) === "true" : value;
  if (typeof checked === "boolean") return { method: "input.check", params: { ...target, checked } };
  if (Array.isArray(value) || /combobox|listbox/.test(kind))
    return {
      method: "input.select",
      params: { ...target, options: [value].flat().map(String) },
      mayBeText: !Array.isArray(value),
    };
  return { method: "input.fill", params: { ...target, value: typeof value === "number" ? String(value) : value } };
}

/** A combobox may take free text, so one that has no such option is filled instead. */
async function runForm(steps: Step[], workspace: Workspace, signal: AbortSignal, done: unknown[] = []): Promise<unknown[]> {
  try {
    return [
      ...done,
      ...(
        await workspace.onTab(
          "tab.run",
          { steps: steps.slice(done.length).map(({ method, params }) => ({ method, params })) },
          signal,
        )
      ).results,
    ];
  } catch (error) {
    if (!(error instanceof TabwireError)) throw error;
    const results = [...done, ...(error.data.results ?? [])];
    const step = steps[results.length];
    const { options, ...params } = step?.params ?? {};
    if (step && error.kind === "OPTION_NOT_FOUND" && step.mayBeText && Array.isArray(options)) {
      steps[results.length] = { method: "input.fill", params: { ...params, value: options[0] } };
      return runForm(steps, workspace, signal, results).catch((second: unknown) => {
        throw isKind(second, "NOT_EDITABLE") ? error : second;
      });
    }
    const hint = results.length > 0 ? `The first ${results.length} fields were set. ${error.data.hint}` : error.data.hint;
    throw error.with({ hint, step: error.data.step === undefined ? undefined : results.length });
  }
}

const fillForm: Run = async ({ fields, submit }, workspace, signal) => {
  await workspace.currentTab();
  if (!Array.isArray(fields) || fields.length === 0) throw invalidParams('Give "fields": a list of {ref, value}.');
  const steps = await Promise.all(fields.map((field) => stepFor({ ...field }, workspace)));
  if (submit !== undefined) steps.push({ method: "input.click", params: { ref: submit } });
  Object.assign((steps.at(-1) as Step).params, { settle: true, brief: true });
  const results = await runForm(steps, workspace, signal);
  const earlier = steps.slice(0, -1).map(({ method }, index) => resultText(method, results[index] as object));
  return [...earlier, await actionText((steps.at(-1) as Step).method, results.at(-1) as ActionResult, workspace, signal)].join(
    "\n",
  );
};

const tabs: Run = async ({ open, use, close }, workspace, signal) => {
  const client = await workspace.client();
  const { session } = workspace;
  await workspace.currentTab();
  if (close !== undefined) await client.call("tab.close", { tab: close as string, force: true });
  if (close === workspace.tab) workspace.tab = undefined;
  if (open !== undefined) workspace.tab = (await client.call("tab.open", { session, url: open as string }, { signal })).tab;
  const list = await client.call("tab.list", { session });
  if (use !== undefined && !list.tabs.some(({ tab }) => tab === use))
    throw invalidParams(`There is no such tab. The tabs are:\n${resultText("tab.list", list)}`);
  if (use !== undefined) workspace.tab = use as string;
  const text = `${resultText("tab.list", list)}\nThe current tab is ${await workspace.currentTab()}.`;
  return (open ?? use) ? `${text}\n${await pageText(workspace, signal)}` : text;
};

const screenshot: Run = async (args, workspace, signal) => {
  const { data, mimeType } = await workspace.onTab("page.screenshot", { ...args, format: "jpeg" }, signal);
  return [{ type: "image", data, mimeType }];
};

const upload: Run = async ({ paths, ...target }, workspace, signal) => {
  if (!Array.isArray(paths)) throw invalidParams('Give "paths": a list of files.');
  const files = await readUploads(await Promise.all(paths.map((path) => workspace.fileAt(String(path)))));
  return callMethod("input.upload")({ ...target, files }, workspace, signal);
};

const download: Run = async (args, workspace) => {
  const id = String(args.download);
  const { file, size } = await saveDownload(
    await workspace.client(),
    id,
    (name) => join(workspace.folder, `${id.slice(0, 8)}-${name}`),
    true,
  );
  return `Saved ${file} (${size} bytes)`;
};

const drag: Run = ({ from, to }, workspace, signal) =>
  callMethod("input.drag")({ from: { ref: from }, to: { ref: to } }, workspace, signal);

const ref = { type: "integer" };
const text = { type: "string" };
const field = {
  type: "object",
  properties: { ref, value: { anyOf: [text, { type: "boolean" }, strings] } },
  required: ["ref", "value"],
};

export const TOOLS: McpTool[] = [
  tool("navigate", 'Load a URL, or "back", "forward" or "reload". Returns a snapshot.', { url: text }, ["url"], navigate),
  derived("snapshot", "page.snapshot", "interactive viewport ref cursor diff"),
  derived("find", "page.find", "text role selector"),
  derived("read", "page.read", `${TARGET} cursor`),
  derived("table", "page.table", `${TARGET} maxRows scroll`),
  derived("screenshot", "page.screenshot", "ref fullPage annotate", screenshot),
  derived("click", "input.click", `${TARGET} x y button count minMatch waitMs`),
  derived("fill", "input.fill", `${TARGET} value`),
  tool(
    "fill_form",
    "Set many fields in one call, then click the ref in submit. A value is text, true or false for a checkbox, or a list of option labels.",
    { fields: { type: "array", items: field }, submit: ref },
    ["fields"],
    fillForm,
  ),
  derived("type", "input.type", `${TARGET} text`),
  derived("paste", "input.paste", "ref text"),
  derived("press", "input.press", "ref key"),
  derived("select", "input.select", `${TARGET} options`, ({ options, ...args }, ...rest) =>
    callMethod("input.select")({ ...args, options: [options].flat() }, ...rest),
  ),
  derived("check", "input.check", `${TARGET} checked`, (args, ...rest) =>
    callMethod("input.check")({ checked: true, ...args }, ...rest),
  ),
  derived("hover", "input.hover", TARGET),
  derived("scroll", "input.scroll", "ref dx dy"),
  tool("drag", "Drag one ref onto another.", { from: ref, to: ref }, ["from", "to"], drag),
  tool(
    "upload",
    "Give local files to a file input, a button that opens the chooser, or a drop zone.",
    { ref, selector: text, paths: strings },
    ["paths"],
    upload,
  ),
  tool("download", "Save a download that an action reported.", { download: text }, ["download"], download),
  derived("dialog", "dialog.answer", "accept text dialog"),
  derived("wait", "page.wait", "text selector url expression networkIdle gone timeoutMs"),
  tool("evaluate", METHODS["page.evaluate"].description, { expression: text }, ["expression"], (args, ...rest) =>
    callMethod("page.evaluate")(callingFunctions(args), ...rest),
  ),
  tool(
    "tabs",
    "List the tabs. Or open a URL in a new one, use another, or close one.",
    { open: text, use: text, close: text },
    [],
    tabs,
  ),
  derived("console", "page.console", "filter"),
  derived("network", "page.network", "filter"),
];
