// What a page says, as a list of lines, and which of them have come or gone.
import type { TreeNode } from "../../injected/wire.js";

export interface Line {
  text: string;
  /** `data` is in a table or a list, and `invalid` is a field's own complaint. */
  kind: "announcement" | "invalid" | "heading" | "prose" | "data" | "control";
  /** The same for the lines of one row or card. */
  record?: number;
}

export interface PageLines {
  path: string;
  lines: Line[];
}

const MAX_TEXT = 300;
/** A message is often the only item of a list, so it takes a few to make the list data. */
const MIN_RECORDS = 3;

const hasRole = (node: TreeNode, roles: RegExp): boolean => typeof node !== "string" && roles.test(node.role);

export function linesOf(tree: TreeNode[]): Line[] {
  const lines: Line[] = [];
  let records = 0;
  const add = (text: string, place: Omit<Line, "text">): void => {
    const cells = place.kind === "announcement" ? [text] : text.split(" | ");
    const own = cells.length > 1 ? { kind: "data" as const, record: place.record ?? ++records } : place;
    for (const cell of cells) if (cell.trim()) lines.push({ ...own, text: cell.trim().slice(0, MAX_TEXT) });
  };
  const walk = (nodes: TreeNode[], outer: Omit<Line, "text">): void => {
    const isList = nodes.filter((node) => hasRole(node, /^(record|listitem|article|treeitem)$/)).length >= MIN_RECORDS;
    for (const node of nodes) {
      if (typeof node === "string") {
        add(node, outer);
        continue;
      }
      const { role, name = "", states = {}, children = [] } = node;
      const isRecord = role === "row" || (isList && hasRole(node, /^(record|listitem|article|treeitem)$/));
      let place = outer;
      if (/^(alert|status)$/.test(role)) place = { kind: "announcement" };
      else if (isRecord && outer.kind === "prose") place = { kind: "data", record: ++records };
      const isText = role === "text" || place.kind !== "prose";
      add(name, isText ? place : { kind: role === "heading" ? "heading" : "control" });
      if (typeof states.invalid === "string") add(`${name}: ${states.invalid}`, { kind: "invalid" });
      walk(children, place);
    }
  };
  walk(tree, { kind: "prose" });
  return lines;
}

/** Those of `lines` that are over and above `others`, where a line that stands twice counts twice. */
export function beyond(lines: Line[], others: Line[], keyOf = (text: string): string => text): Line[] {
  const counts = new Map<string, number>();
  for (const key of others.map(({ text }) => keyOf(text))) counts.set(key, (counts.get(key) ?? 0) + 1);
  return lines.filter(({ text }) => {
    const key = keyOf(text);
    const left = counts.get(key) ?? 0;
    counts.set(key, left - 1);
    return left <= 0;
  });
}

export const isWords = ({ kind }: Line): boolean => kind !== "data" && kind !== "control";
export const isSentence = ({ kind, text }: Line): boolean => kind === "prose" && /\p{L}.*[.!。！]$/u.test(text);
