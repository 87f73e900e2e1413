// The one place where a snapshot or a diff becomes text. Nothing reads that text again.
import type { States, TreeElement, TreeNode } from "../../injected/wire.js";
import { compoundText } from "../../rpc/compound-text.js";
import type { Compound } from "../../rpc/shapes.js";
import { isElement } from "./tree.js";

const MAX_INDENT = 16;
const MAX_SUMMARY = 70;
const INDENTS = Array.from({ length: MAX_INDENT + 1 }, (_, depth) => " ".repeat(depth));
const IMITATES_REF = /^[^\p{L}\p{N}[]*(?=\[\d+\](?: |$))|(?=\[\d+\] [\w-]+ ")/gu;
/** What a name cannot hold as it is: JSON's own escapes, and line separators on which some readers split. */
const NEEDS_ESCAPE = /["\\\p{Cc}\p{Cs}\u2028\u2029]/u;

/** Lines that a diff does not print one by one. */
export type Summary =
  | { kind: "page" }
  | { kind: "options"; count: number }
  | { kind: "gone"; node: TreeNode; lines: number; hasSiblings: boolean }
  | { kind: "record"; title: string }
  | { kind: "moved"; after?: string }
  | { kind: "order"; titles: string[] }
  | { kind: "repeated"; node: TreeNode; lines: number; refs: number[] };

export type Line = {
  mark?: "+" | "-" | "~" | "=";
  depth: number;
  /** The titles of the records round it, outermost first. */
  within?: string[];
} & ({ node: TreeNode; withCompound?: boolean; summary?: undefined } | { summary: Summary; node?: undefined });

export interface Rendered {
  text: string;
  /** With where in the text each one's line starts. */
  compounds: { at: number; ref: number; compound: Compound }[];
}

const quote = (text: string): string =>
  NEEDS_ESCAPE.test(text)
    ? JSON.stringify(text).replace(/[\u0085\u2028\u2029]/g, (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`)
    : `"${text}"`;

/** A backslash goes before any bracket that could be read as the start of a ref line. */
const defused = (text: string): string => (text.includes("[") ? text.replace(IMITATES_REF, "$&\\") : text).toWellFormed();

const shortened = (text: string, length: number): string =>
  text.length > length ? `${text.slice(0, length).toWellFormed()}…` : text;

function headOf({ ref, role, name }: TreeElement): string {
  if (ref !== undefined) return `[${ref}] ${role} ${quote(name ?? "")}`;
  return name ? `${role} ${quote(name)}` : role;
}

function stateText(state: string, value: States[string]): string {
  if (typeof value === "object") return `${stateText(state, value.inferred)} inferred`;
  return value === true ? ` ${state}` : ` ${state}=${quote(value)}`;
}

function statesText({ states, rows }: TreeElement): string {
  let text = "";
  for (const state in states) {
    if (state !== "focused" && state !== "preformatted") text += stateText(state, states[state] as States[string]);
  }
  if (rows) text += ` (${rows.drawn} of ${rows.total} rows)`;
  return states?.focused ? `${text} focused` : text;
}

export function nodeText(node: TreeNode): string {
  if (!isElement(node)) return defused(node);
  // A snapshot's own indentation is its structure, so a bar marks where a line that has its own starts.
  if (node.role === "text") return defused(`${node.states?.preformatted ? "| " : ""}${node.name}`) + statesText(node);
  if (node.covers) return `(covered by modal ${headOf(node)}, listed below)`;
  return node.isSilent ? `${headOf(node)} (not answering)` : headOf(node) + statesText(node);
}

/** A part by its first line, and by the next too where the first has no name. */
function partText(node: TreeNode): string {
  if (!isElement(node) || node.role === "text" || node.covers) return nodeText(node);
  const [first] = node.children ?? [];
  if (first === undefined || node.name !== undefined) return headOf(node);
  return node.role === "record" ? partText(first) : `${headOf(node)}: ${partText(first)}`;
}

function summaryText(summary: Summary): string {
  switch (summary.kind) {
    case "page":
      return "page";
    case "options":
      return `(and ${summary.count} more options)`;
    case "gone": {
      const { node, lines, hasSiblings } = summary;
      const size = hasSiblings ? ` (and ${lines - 1} more lines)` : lines > 1 ? ` (${lines} lines)` : "";
      return shortened(partText(node), MAX_SUMMARY) + size;
    }
    case "record":
      return `card ${quote(summary.title)}`;
    case "moved":
      return summary.after === undefined ? "moved to the top" : `moved after ${quote(summary.after)}`;
    case "order":
      return `new order: ${summary.titles.map(quote).join(", ")}`;
    case "repeated": {
      const { node, lines, refs } = summary;
      const isRange = refs.length > 1 && refs.every((ref, index) => ref === (refs[0] as number) + index);
      const newRefs = refs.length === 0 ? "" : `, with new refs${isRange ? ` ${refs[0]} to ${refs.at(-1)}` : ""}`;
      return `${shortened(partText(node), MAX_SUMMARY)} (${lines} lines as on the last page${newRefs})`;
    }
  }
}

export function lineText({ mark, depth, node, summary, within, ...more }: Line): string {
  let text = INDENTS[Math.min(depth, MAX_INDENT)] + (summary ? summaryText(summary) : nodeText(node));
  if (isElement(node) && node.compound && "withCompound" in more && more.withCompound)
    text = `${text} ${compoundText(node.compound)}`.trimEnd();
  if (within?.length) text += ` (in ${quote(within.join(" / "))})`;
  return mark ? `${mark} ${text}` : text;
}

/** A line for each node. */
export function linesOf(nodes: TreeNode[], depth = 0, into: Line[] = []): Line[] {
  for (const node of nodes) {
    const hasLine = !isElement(node) || node.role !== "record";
    if (hasLine) into.push({ depth, node });
    if (isElement(node) && node.children) linesOf(node.children, hasLine ? depth + 1 : depth, into);
  }
  return into;
}

/** With `inlineCompounds`, each compound is described on its control's line. */
export function render(lines: Line[], inlineCompounds = false): Rendered {
  const compounds: Rendered["compounds"] = [];
  let text = "";
  for (const line of lines) {
    const { node, mark, depth } = line;
    if (text) text += "\n";
    const compound = isElement(node) && mark !== "-" ? node.compound : undefined;
    if (compound) compounds.push({ at: text.length, ref: (node as TreeElement).ref as number, compound });
    // Nearly every line of a snapshot is as plain as this.
    if (node !== undefined && !mark && !compound) text += INDENTS[Math.min(depth, MAX_INDENT)] + nodeText(node);
    else text += lineText(node !== undefined && inlineCompounds && compound ? { ...line, withCompound: true } : line);
  }
  return { text, compounds };
}

/** As many whole lines as fit. */
export function renderUpTo(lines: Line[], maxChars: number): string {
  const texts: string[] = [];
  let room = maxChars + 1;
  for (const line of lines) {
    const text = lineText(line);
    room -= text.length + 1;
    if (room < 0) return [...texts, "(cut here; take a snapshot for the rest)"].join("\n");
    texts.push(text);
  }
  return texts.join("\n");
}
