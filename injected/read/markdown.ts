// Markdown from the rendered tree. Converters that take HTML see neither shadow roots nor what CSS hides.
import { withoutLogin } from "../../rpc/errors.js";
import { lookForGeneratedText } from "../aria/generated.js";
import { fieldValue } from "../aria/values.js";
import { displayOf, isFrame } from "../dom/layout.js";
import { childrenOf, is, parentOf, squash, tagOf } from "../dom/nodes.js";
import { isInline } from "../dom/walk.js";
import { isShutOut } from "../drawn/overlay.js";
import { resolve } from "../refs/target.js";
import { isUnseen } from "../sight/controls.js";
import { keepsFor, readText, seenText, type TextVisitor } from "../sight/reader.js";
import { hasInk, sightOf } from "../sight/sight.js";
import type { Matched, PageTarget, SightOptions, TreeElement, TreeNode } from "../wire.js";
import { frameNode, isEmbed } from "./frame.js";
import { readableRoot } from "./snapshot.js";
import { columnsOf, spansIn } from "./spans.js";
import { isTable, TableReader } from "./table.js";

interface Block {
  text: string;
  /** For a table, its rows so far; for a row, its cells; for a list, a count of its items. */
  rows: string[][];
  items: number;
  /** In code, whose text is kept as it is. */
  isCode: boolean;
  /** Of the table that it is in. */
  spans: Map<Element, Element[]> | undefined;
}

const FRAME_MARK = "\0";
const EMPHASIS = new Map(Object.entries({ b: "**", strong: "**", i: "*", em: "*" }));

const escaped = (text: string): string => text.replace(/[\s\0]+/g, " ").replace(/[\\`*[\]<]|(?<!\w)_|_(?!\w)/g, "\\$&");
const address = (url: string): string =>
  withoutLogin(url).replace(/[()\s]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);
const paragraph = (text: string): string => (text.trim() ? `\n\n${text.trim()}\n\n` : "");
const tightened = (text: string): string => text.trim().replace(/ *\n(?: *\n)+/g, "\n");

/** Marks go inside the spaces around a text, or they would not count as marks. */
const wrapped = (text: string, open: string, close: string): string =>
  text.trim() ? `${/^\s/.test(text) ? " " : ""}${open}${squash(text)}${close}${/\s$/.test(text) ? " " : ""}` : text;

function fenced(code: string, least: number, padding: string): string {
  const fence = "`".repeat((code.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length + 1), least));
  return fence + padding + code.replaceAll(FRAME_MARK, "") + padding + fence;
}

/** Markdown for an element whose children need no visit, or undefined for any other. */
function leaf(element: Element, options: SightOptions): string | undefined {
  if (isTable(element) && !is(element, "table")) return options.inUnseenFrame ? undefined : grid(element);
  const text = leafText(element);
  if (!text || !hasInk(text)) return text;
  if (is(element, "hr") || !(options.inUnseenFrame || isUnseen(element))) return text;
  return keepsFor(options)(sightOf(element)) ? markedUnseen(text) : "";
}

const markedUnseen = (text: string): string => wrapped(text, "(unseen: ", ")");

function leafText(element: Element): string | undefined {
  if (is(element, "br")) return "\n";
  if (is(element, "hr")) return paragraph("---");
  if (is(element, "img"))
    return element.alt ? `![${escaped(element.alt)}](${element.src.startsWith("data:") ? "" : address(element.src)})` : "";
  if (is(element, "input") && /^(checkbox|radio)$/.test(element.type)) return element.checked ? "[x] " : "[ ] ";
  return /^(input|select|textarea)$/.test(tagOf(element)) ? ` ${escaped(fieldValue(element) ?? "")} ` : undefined;
}

function table(rows: string[][]): string {
  const width = rows.reduce((widest, row) => Math.max(widest, row.length), 0);
  const line = (cells: string[]): string => `| ${Array.from({ length: width }, (_, index) => cells[index] ?? "").join(" | ")} |`;
  return rows.map((row, index) => (index === 0 ? `${line(row)}\n${line(Array(width).fill("---"))}` : line(row))).join("\n");
}

function grid(element: Element): string | undefined {
  const reader = new TableReader([element]);
  reader.read();
  const { columns, rows, total = 0 } = reader.result(Number.POSITIVE_INFINITY, true);
  if (rows.length === 0) return undefined;
  const lines = [columns, ...rows].map((row) => row.map((cell) => escaped(cell).replaceAll("|", "\\|")));
  return paragraph(table(lines)) + paragraph(total > rows.length ? `(${rows.length} of ${total} rows)` : "");
}

function container(element: Element, block: Block, parent: Block): string {
  const tag = tagOf(element);
  const { text } = block;
  if (parent.isCode) return isInline(element) || text.endsWith("\n") ? text : `${text}\n`;
  if (tag === "pre") return text.trim() && paragraph(fenced(text.replaceAll("\u00a0", " ").trimEnd(), 3, "\n"));
  if (tag === "code") return text.trim() && fenced(squash(text), 1, "");
  if (tag === "td" || tag === "th") {
    const cells = (cell: Element, content: string): string[] => [
      content.replaceAll("|", "\\|"),
      ...Array(columnsOf(cell) - 1).fill(""),
    ];
    const fromAbove = block.spans?.get(element)?.flatMap((cell) => cells(cell, escaped(seenText(cell)))) ?? [];
    parent.rows[0] ??= [];
    parent.rows[0].push(...fromAbove, ...cells(element, squash(text)));
    return "";
  }
  if (/^(tr|thead|tbody|tfoot)$/.test(tag)) {
    for (const row of block.rows) parent.rows.push(row);
    return "";
  }
  if (tag === "table") return paragraph(text) + paragraph(table(block.rows));
  if (/^h[1-6]$/.test(tag)) return text.trim() && paragraph(`${"#".repeat(Number(tag[1]))} ${squash(text)}`);
  if (is(element, "a") && typeof element.href === "string" && /^(https?|mailto|tel):/.test(element.href)) {
    return wrapped(text, "[", `](${address(element.href)})`);
  }
  if (tag === "li" && text.trim()) {
    const list = parentOf(element);
    const marker = list && is(list, "ol") ? `${list.start + parent.items++}. ` : "- ";
    return `${parent.text.endsWith("\n") ? "" : "\n"}${marker}${tightened(text).replaceAll("\n", `\n${" ".repeat(marker.length)}`)}\n`;
  }
  if (tag === "blockquote")
    return paragraph(
      text
        .trim()
        .replace(/\n{3,}/g, "\n\n")
        .replace(/^/gm, "> "),
    );
  const mark = EMPHASIS.get(tag);
  if (mark && childrenOf(element).length < 5) return wrapped(text, mark, mark);
  if (!isInline(element)) return paragraph(text);
  return /^(inline|contents)$/.test(displayOf(element)) ? text : `${text} `;
}

const blockFor = (element: Element, parent?: Block): Block => ({
  text: "",
  rows: [],
  items: 0,
  isCode: !!parent?.isCode || is(element, "pre") || is(element, "code"),
  spans: is(element, "table") ? spansIn(element) : parent?.spans,
});

export function markdown(pageTarget?: PageTarget, options: SightOptions = {}): Matched<{ parts: TreeNode[] }> {
  const target = pageTarget && resolve(pageTarget);
  const root = target?.element ?? readableRoot();
  if (!root) return { parts: [] };
  const frames: TreeElement[] = [];
  const top = blockFor(document.documentElement);
  const visitor: TextVisitor<Block> = {
    marksStruck: true,
    enter(element, parent, visible) {
      if (element !== root && isShutOut(element)) return undefined;
      if ((isFrame(element) || isEmbed(element)) && visible) {
        frames.push(frameNode(element));
        parent.text += paragraph(FRAME_MARK);
        if (!is(element, "object")) return undefined;
      }
      const text = visible ? leaf(element, options) : undefined;
      parent.text += text ?? "";
      return text === undefined ? blockFor(element, parent) : undefined;
    },
    text(raw, block, sight) {
      const plain = block.isCode ? raw.replaceAll(FRAME_MARK, "") : escaped(raw);
      const text = sight === "seen" ? plain : markedUnseen(plain);
      block.text += !block.isCode && text[0] === " " && /[ \n]/.test(block.text.slice(-1)) ? text.slice(1) : text;
    },
    icon(name, block) {
      if (!block.isCode) block.text += `![${escaped(name)}]()`;
    },
    leave(element, block, parent) {
      parent.text += container(element, block, parent);
    },
  };
  lookForGeneratedText();
  readText(root, top, visitor, options);
  const texts = (top.text + table(top.rows)).split(FRAME_MARK).map((text) => text.replace(/ *\n(?: *\n)+/g, "\n\n").trim());
  const parts = texts.flatMap((text, index) => [text, frames[index] ?? ""]).filter(Boolean);
  return { parts, match: target?.match };
}
