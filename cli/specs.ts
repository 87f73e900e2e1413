// How methods read as commands. A method that is not listed here still gets one, named after it, with options only.
import { writeFile } from "node:fs/promises";
import { extname } from "node:path";
import { isMethod, METHODS, type MethodName, type Result } from "../rpc/methods/index.js";
import type { Target } from "../rpc/shapes.js";
import { readUploads, saveCsv } from "./files.js";
import { parseJson } from "./flags.js";
import { resultText } from "./text/results.js";

type Values = Record<string, unknown>;

export interface Spec {
  method: MethodName;
  name?: string;
  description?: string;
  /** Each argument is a param's name; or `target` for a ref, a selector or `x,y`; or `file`, which `save` gets. */
  args?: string;
  fixed?: Values;
  /** Params that are sent where the result is printed as text. */
  forReader?: Values;
  /** It needs no target. */
  entersAtFocus?: boolean;
  /** The page is printed after it. */
  showsPage?: boolean;
  /** Params that get no option. */
  without?: string[];
  /** Throws where a call succeeded without doing what the command was for. */
  verify?(result: never, params: Values): void;
  /** Turns arguments that are not plain strings into params. */
  prepare?(values: Values): Values | Promise<Values>;
  save?(result: never, file: string): Promise<void>;
}

export function parseTarget(written: string): Target {
  const text = written.trim();
  const ref = /^(?:@|\[)?(\d+)\]?$/.exec(text)?.[1];
  const [, x, y] = /^(-?[\d.]+)\s*,\s*(-?[\d.]+)$/.exec(text) ?? [];
  if (ref) return { ref: Number(ref) };
  // No selector starts so. It lets each end of a drag be any target.
  if (text.startsWith("{")) return parseJson(text) as Target;
  return x && y ? { x: Number(x), y: Number(y) } : { selector: written };
}

const saveData = (result: { data: string }, file: string): Promise<void> => writeFile(file, result.data, "base64");
const IMAGE_FORMATS: Record<string, string | undefined> = { ".jpg": "jpeg", ".jpeg": "jpeg", ".webp": "webp" };

/** Both arguments are optional, and a lone file name would read as a selector. */
function tableArguments(values: Values): Values {
  const isFile = values.file === undefined && /\.csv$/i.test(String(values.selector));
  return isFile ? { ...values, selector: undefined, file: values.selector } : values;
}

/** The diff that is printed would be taken too early unless the last action settles. */
function runArguments(values: Values): Values {
  const steps = parseJson(String(values.steps));
  const settles = (method: string): boolean => isMethod(method) && "settle" in METHODS[method].params.entries;
  const last = values.summary && Array.isArray(steps) ? steps.findLast((step) => settles(String(step?.method))) : undefined;
  if (last) last.params = { settle: true, ...last.params };
  return { ...values, steps };
}

function parseAnswer({ accept, ...values }: Values): Values {
  if (!/^(accept|dismiss)$/.test(String(accept))) throw new Error('The answer must be "accept" or "dismiss".');
  return { ...values, accept: accept === "accept" };
}

function requireCreated({ session, created, warnings = [] }: Result<"session.open">): void {
  if (created || warnings.length === 0) return;
  throw new Error(`${warnings.join(" ")} Close "${session}" first, name another with --session, or use "tabwire configure".`);
}

function requireHelped(result: Result<"tab.help">): void {
  if (!result.helped) throw new Error(resultText("tab.help", result));
}

function requireSent(result: Result<"approval.wait">): void {
  if (!result.allowed) throw new Error(resultText("approval.wait", result));
}

const saveJson = (value: object, file: string): Promise<void> =>
  writeFile(file, `${JSON.stringify(value, null, 2)}\n`, { mode: 0o600 });

export const SPECS: Spec[] = [
  { method: "page.navigate", name: "open", args: "<url>", showsPage: true },
  { method: "page.back", showsPage: true },
  { method: "page.forward", showsPage: true },
  { method: "page.reload", showsPage: true },
  { method: "page.snapshot", args: "[target]", forReader: { inlineCompounds: true } },
  { method: "page.find", args: "[text]" },
  { method: "page.get", args: "[target] [what]", prepare: (values) => ({ what: "text", ...values }) },
  { method: "page.read", args: "[target]" },
  {
    method: "page.table",
    args: "[target] [file]",
    description: "Read a table or grid as rows. With a file that ends in .csv, save them as CSV.",
    prepare: tableArguments,
    save: saveCsv,
  },
  { method: "page.evaluate", name: "eval", args: "<expression>" },
  { method: "page.wait", args: "[text]", prepare: (values) => ({ diff: true, ...values }) },
  {
    method: "page.screenshot",
    args: "[target] <file>",
    prepare: (values) => ({ format: IMAGE_FORMATS[extname(String(values.file)).toLowerCase()], ...values }),
    save: saveData,
  },
  { method: "page.pdf", args: "<file>", save: saveData },
  { method: "page.console", args: "[filter]" },
  { method: "page.network", args: "[filter]" },
  { method: "page.response", args: "<request>" },
  { method: "page.request", args: "<request>" },
  { method: "input.click", args: "[target]" },
  { method: "input.tap", args: "[target]" },
  { method: "input.hover", args: "[target]" },
  { method: "input.fill", args: "[target] <value>" },
  { method: "input.type", args: "[target] <text>", entersAtFocus: true },
  { method: "input.paste", args: "[target] <text>", entersAtFocus: true },
  { method: "input.press", args: "[target] <key>", entersAtFocus: true },
  { method: "input.select", args: "[target] <options...>" },
  { method: "input.selectText", name: "select-text", args: "[target] <text>" },
  { method: "input.check", args: "[target]", fixed: { checked: true }, description: "Tick a checkbox, radio button or switch." },
  {
    method: "input.check",
    name: "uncheck",
    args: "[target]",
    fixed: { checked: false },
    description: "Clear a checkbox or switch.",
  },
  {
    method: "input.upload",
    args: "[target] <files...>",
    prepare: async (values) => ({ ...values, files: await readUploads(values.files as string[]) }),
  },
  { method: "input.scroll", args: "[target]" },
  {
    method: "input.drag",
    args: "<from> [to]",
    without: ["to"],
    prepare: ({ from, to, ...values }) => ({ ...values, from: parseTarget(String(from)), to: to && parseTarget(String(to)) }),
  },
  { method: "input.key", args: "<key> <action>" },
  {
    method: "dialog.answer",
    name: "dialog",
    args: "<accept> [text]",
    description: 'Answer the open dialog with "accept" or "dismiss".',
    prepare: parseAnswer,
  },
  { method: "session.open", without: ["name"], verify: requireCreated },
  { method: "session.list", name: "sessions" },
  { method: "session.close", name: "close" },
  {
    method: "session.storageState",
    name: "storage-state",
    args: "[file]",
    save: saveJson,
  },
  { method: "session.configure", name: "configure" },
  { method: "session.har", name: "har", args: "[file]", save: saveJson },
  { method: "network.route", name: "route", args: "<url>" },
  { method: "network.unroute", name: "unroute", args: "[route]" },
  { method: "profile.list", name: "profiles" },
  { method: "profile.delete", args: "<profile>" },
  { method: "approval.list", name: "approvals" },
  { method: "approval.wait", args: "<approval>", verify: requireSent },
  {
    method: "approval.answer",
    name: "approve",
    args: "<approval>",
    fixed: { allow: true },
    description: "Let a held write go. It needs an admin token.",
    verify: requireSent,
  },
  {
    method: "approval.answer",
    name: "deny",
    args: "<approval>",
    fixed: { allow: false },
    without: ["remember"],
    description: "Deny a held write. It needs an admin token.",
  },
  { method: "secret.list", name: "secrets" },
  { method: "clipboard.write", args: "<text>" },
  { method: "tab.list", name: "tabs" },
  { method: "tab.open", args: "[url]" },
  { method: "tab.wait", args: "<for>", description: 'Wait for "popup", or for this tab to be "closed".' },
  { method: "tab.help", name: "ask", args: "<message>", verify: requireHelped },
  { method: "tab.run", args: "<steps>", forReader: { summary: true }, prepare: runArguments },
  { method: "gateway.status", name: "status" },
  { method: "gateway.drain", name: "drain" },
  { method: "cdp.send", name: "cdp", args: "<method>" },
];

/** These have commands of their own making. */
export const CUSTOM_METHODS: MethodName[] = [
  "events.subscribe",
  "events.unsubscribe",
  "download.read",
  "recording.start",
  "recording.stop",
  "tab.replay",
  "tab.script",
  "session.trace",
];
