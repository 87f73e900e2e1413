import { randomBytes } from "node:crypto";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { messageOf } from "../../rpc/errors.js";
import { invalidParams } from "../../rpc/validate.js";
import { readUploads, saveDownload } from "../files.js";
import { cutText, resultText } from "../text/results.js";
import { fillForm } from "./fill-form.js";
import { FLOW_TOOLS } from "./flow-tools.js";
import type { Folder } from "./folder.js";
import { callMethod, derived, type McpTool, pageAfterWrite, pageText, type Run, tool } from "./tool.js";
import { loaderIn, type Workspace } from "./workspace.js";

/** Model APIs refuse a larger picture. */
const MAX_IMAGE_SIDE = 2000;
const TARGET = "ref selector";
const DESCRIBED = `${TARGET} find`;

const navigate: Run = async ({ url }, workspace, signal) => {
  const method = url === "back" || url === "forward" || url === "reload" ? (`page.${url}` as const) : "page.navigate";
  const result = await workspace.onTab(method, { url: method === "page.navigate" ? url : undefined, settle: true }, signal);
  if (result.download) return resultText(method, result);
  return `${(result.status ?? 0) >= 400 ? `Status ${result.status}\n` : ""}${await pageText(workspace, signal)}`;
};

const tabs: Run = async ({ open, use, close }, workspace, signal) => {
  const { session } = workspace;
  await workspace.join(open === undefined ? undefined : "url");
  if (close !== undefined) await workspace.call("tab.close", { tab: close as string, force: true });
  if (close === workspace.tab) workspace.tab = undefined;
  if (open !== undefined) workspace.tab = (await workspace.call("tab.open", { session, url: open }, signal)).tab;
  const list = await workspace.call("tab.list", { session });
  if (!list.tabs.some(({ tab }) => tab === workspace.tab)) workspace.tab = undefined;
  if (use !== undefined && !list.tabs.some(({ tab }) => tab === use))
    throw invalidParams(`There is no such tab. The tabs are:\n${resultText("tab.list", list)}`);
  if (use !== undefined) workspace.tab = use as string;
  const text = `${resultText("tab.list", list)}\nThe current tab is ${await workspace.currentTab()}.`;
  return (open ?? use) ? `${text}\n${await pageText(workspace, signal)}` : text;
};

const screenshot: Run = async (args, workspace, signal) => {
  const params = { ...args, format: "jpeg", maxSide: MAX_IMAGE_SIDE };
  const picture = await workspace.onTab("page.screenshot", params, signal);
  const { data, mimeType, width, height, scale } = picture;
  const note = `Shrunk to ${width}x${height}, at scale ${scale.toPrecision(3)}: divide by that for CSS pixels. For detail, scroll or give a ref.`;
  const notes = [scale < 1 && note, cutText(picture)].filter(Boolean).join("\n");
  return [{ type: "image", data, mimeType }, ...(notes ? [{ type: "text" as const, text: notes }] : [])];
};

const resize: Run = async (viewport, workspace, signal) => {
  await workspace.currentTab();
  await workspace.call("session.configure", { session: workspace.session, viewport }, signal);
  return resultText("page.snapshot", await workspace.onTab("page.snapshot", { diff: true, brief: true }, signal));
};

/** The address holds the token, and a client may show progress to its model. */
function announceWait({ liveView, progress }: Workspace): void {
  progress.emit(`Waiting for a person in the live view.${liveView ? " Its address is in this server's log." : ""}`);
  if (liveView) console.error(`Waiting for you at ${liveView}`);
}

const help: Run = async ({ message }, workspace, signal) => {
  const tab = await workspace.currentTab();
  const { tabs } = await workspace.call("tab.list", { session: workspace.session }, signal);
  announceWait(workspace);
  const result = await workspace.onTab("tab.help", { message }, signal);
  if (result.closed) workspace.tab = tabs.find((each) => each.tab === tab)?.opener;
  const unseen =
    "The user may not know of the live view. Its address is in this server's log; or they can start it with --headed.";
  return `${resultText("tab.help", result)}\n${result.by ? await pageText(workspace, signal).catch(messageOf) : workspace.liveView ? unseen : ""}`.trim();
};

const pdf: Run = async (_, workspace, signal) => {
  const bytes = Buffer.from((await workspace.onTab("page.pdf", {}, signal)).data, "base64");
  const file = join(await (workspace.folder as Folder).path(), `page-${randomBytes(4).toString("hex")}.pdf`);
  await writeFile(file, bytes, { flag: "wx" });
  return `Saved ${file} (${bytes.length} bytes)`;
};

const upload: Run = async ({ paths, ...target }, workspace, signal) => {
  if (!Array.isArray(paths)) throw invalidParams('Give "paths": a list of files.');
  const files = await readUploads(await Promise.all(paths.map((path) => (workspace.folder as Folder).fileAt(String(path)))));
  return callMethod("input.upload")({ ...target, files }, workspace, signal);
};

const download: Run = async (args, workspace) => {
  const [id, folder] = [String(args.download), await (workspace.folder as Folder).path()];
  const { file, size } = await saveDownload(
    await workspace.client(),
    id,
    (name) => join(folder, `${id.slice(0, 8)}-${name}`),
    true,
  );
  return `Saved ${file} (${size} bytes)`;
};

const drag: Run = ({ from, to, position, dx, dy }, workspace, signal) => {
  const offset = (dx ?? dy) === undefined ? undefined : { x: dx ?? 0, y: dy ?? 0 };
  return callMethod("input.drag")({ from: { ref: from }, to: to && { ref: to }, position, offset }, workspace, signal);
};

const script: Run = async ({ source }, workspace, signal) => {
  await workspace.currentTab(loaderIn(source));
  return resultText("tab.script", await workspace.onTab("tab.script", { source, summary: true, brief: true }, signal));
};

/** Lets the model wait for the answer to a held write. Nothing lets it give one. */
function withApproval({ listing, run }: McpTool): McpTool {
  const properties = { ...listing.inputSchema.properties, approval: { type: "string" } };
  const wait: Run = async ({ approval, ...args }, workspace, signal) => {
    if (approval === undefined) return run(args, workspace, signal);
    announceWait(workspace);
    const outcome = await workspace.call("approval.wait", { approval, timeoutMs: args.timeoutMs }, signal);
    return resultText("approval.wait", outcome) + (outcome.allowed ? `\n${await pageAfterWrite(workspace, signal)}` : "");
  };
  return { listing: { ...listing, inputSchema: { ...listing.inputSchema, properties } }, run: wait };
}

const ref = { type: "integer" };
const text = { type: "string" };
const strings = { type: "array", items: text };
const field = {
  type: "object",
  properties: { ref, value: { anyOf: [text, { type: "boolean" }, strings] }, secret: text },
  required: ["ref"],
};

export const TOOLS: McpTool[] = [
  tool("navigate", 'Load a URL, or "back", "forward" or "reload". Returns a snapshot.', { url: text }, ["url"], navigate),
  derived("snapshot", "page.snapshot", "interactive viewport ref cursor diff unseen"),
  derived("find", "page.find", "text role selector"),
  derived("read", "page.read", `${TARGET} cursor`),
  derived("table", "page.table", `${TARGET} maxRows scroll`),
  derived("screenshot", "page.screenshot", "ref fullPage annotate", screenshot),
  derived("click", "input.click", `${DESCRIBED} x y button count minMatch waitMs`),
  derived("fill", "input.fill", `${DESCRIBED} value secret`),
  tool(
    "fill_form",
    "Set many fields in one call, then click the ref in submit. A value is text, true or false for a checkbox, or a list of option labels.",
    { fields: { type: "array", items: field }, submit: ref },
    ["fields"],
    fillForm,
  ),
  derived("type", "input.type", `${TARGET} text secret`),
  derived("paste", "input.paste", "ref text"),
  derived("press", "input.press", "ref key"),
  derived("select", "input.select", `${DESCRIBED} options create`, ({ options, ...args }, ...rest) =>
    callMethod("input.select")({ ...args, options: [options].flat() }, ...rest),
  ),
  derived("select_text", "input.selectText", "ref text nth"),
  derived("check", "input.check", `${DESCRIBED} checked`, (args, ...rest) =>
    callMethod("input.check")({ checked: true, ...args }, ...rest),
  ),
  derived("hover", "input.hover", TARGET),
  derived("scroll", "input.scroll", "ref dx dy text"),
  tool(
    "drag",
    "Drag one ref onto another, or by dx and dy.",
    { from: ref, to: ref, position: { enum: ["before", "after", "inside"] }, dx: ref, dy: ref },
    ["from"],
    drag,
  ),
  derived("dialog", "dialog.answer", "accept text dialog"),
  withApproval(derived("wait", "page.wait", "text selector url expression networkIdle gone timeoutMs")),
  tool(
    "script",
    "Do many steps, or a loop, in one call. source is an async function's body, outside the page: " +
      'await tab.click({find: {role, name, record: "text in its row"}}), or {ref}. Likewise fill {value}, select {options}, ' +
      "check {checked}, press {key}, navigate {url}, wait {text}, answerDialog {accept}; (await tab.table()).rows. Return a value.",
    { source: text },
    ["source"],
    script,
  ),
  derived("evaluate", "page.evaluate", "expression"),
  tool(
    "tabs",
    "List the tabs. Or open a URL in a new one, use another, or close one.",
    { open: text, use: text, close: text },
    [],
    tabs,
  ),
  derived("console", "page.console", "filter"),
  derived("network", "page.network", "filter"),
  tool("resize", "Set the viewport's size.", { width: ref, height: ref }, ["width", "height"], resize),
  tool("secrets", "List the secrets that fill and type can enter by name.", {}, [], async (_, workspace) =>
    resultText("secret.list", await workspace.call("secret.list", {})),
  ),
  tool("help", "Ask a person to take over in the live view, and wait.", { message: text }, ["message"], help),
];

/** The server answers it itself where there is a call to wait for. */
export const MORE: McpTool = tool(
  "more",
  "Continue a result that was cut, or a call that is still running.",
  { cancel: { type: "boolean" } },
  [],
  async ({ cancel }, { pager }) => (cancel ? "No call is running." : pager.rest),
);

/** Offered only to a client that shares the server's disk. */
export const FILE_TOOLS: McpTool[] = [
  tool(
    "upload",
    "Give local files to a file input, a button that opens the chooser, or a drop zone.",
    { ref, selector: text, paths: strings },
    ["paths"],
    upload,
  ),
  tool("download", "Save a download that an action reported.", { download: text }, ["download"], download),
  tool("pdf", "Save the page as a PDF.", {}, [], pdf),
  ...FLOW_TOOLS,
];
