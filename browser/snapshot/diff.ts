// The full form of a diff: every line that came or went.
import type { TreeNode } from "../../injected/wire.js";
import { align, type Hunk, trimmed } from "./align.js";
import { type Line, linesOf, lineText } from "./render.js";
import { childrenOf, headingsOver, isCard, isElement, isRecord, isSameLine, isSameTree, listsIn, optionsOf } from "./tree.js";

/** `under` is the heading over a record, and undefined for a single line. */
type Block = { depth: number; node: TreeNode; under?: string };

const keyOf = (line: Line): string => lineText(line) + (optionsOf(line.node ?? "") ?? "");

/** The lines of `lines` that `others` lacks, counting repeats. */
function surplus(lines: Line[], others: Line[]): Line[] {
  const available = new Map<string, number>();
  for (const key of others.map(keyOf)) available.set(key, (available.get(key) ?? 0) + 1);
  return lines.filter((line) => {
    const left = available.get(keyOf(line)) ?? 0;
    available.set(keyOf(line), left - 1);
    return left <= 0;
  });
}

function unordered(old: Line[], now: Line[]): Hunk<Line>[] {
  const [gone, come] = [surplus(old, now), surplus(now, old)];
  return [gone.length + come.length === 0 ? { old, now, same: false } : { old: gone, now: come, same: false }];
}

/** Lines that stay or go together: a record's, or one by itself. A card that passes a heading has moved, and the heading has not. */
function blocksOf(nodes: TreeNode[], depth: number, into: Block[] = []): Block[] {
  const headings = headingsOver(nodes);
  for (const [index, node] of nodes.entries()) {
    const children = childrenOf(node);
    const isWhole = isRecord(node) && !children.some(isRecord);
    if (isWhole || !isCard(node)) into.push({ depth, node, under: isWhole ? headings[index] : undefined });
    if (!isWhole && children.length > 0) blocksOf(children, isCard(node) ? depth : depth + 1, into);
  }
  return into;
}

const linesIn = (blocks: Block[]): Line[] =>
  blocks.flatMap(({ depth, node, under }) => (under === undefined ? { depth, node } : linesOf([node], depth)));

export function fullDiff(before: TreeNode[], after: TreeNode[]): Line[] {
  const isSame = (a: Block, b: Block): boolean =>
    a.depth === b.depth && a.under === b.under && (a.under === undefined ? isSameLine : isSameTree)(a.node, b.node);
  const [old, now] = before === after ? [[], []] : trimmed(blocksOf(before, 0), blocksOf(after, 0), isSame);
  const blockKeyOf = (block: Block): string => `${block.under}\0${linesIn([block]).map(keyOf).join("\n")}`;
  return (align(old, now, blockKeyOf) ?? [{ old, now, same: false }])
    .filter((hunk) => !hunk.same)
    .flatMap((hunk) => align(linesIn(hunk.old), linesIn(hunk.now), keyOf) ?? unordered(linesIn(hunk.old), linesIn(hunk.now)))
    .filter((hunk) => !hunk.same)
    .flatMap((hunk) => [
      ...hunk.old.map((line): Line => ({ ...line, mark: "-" })),
      ...hunk.now.map((line): Line => ({ ...line, mark: "+" })),
    ]);
}

/** Shows the options of each list that is new or offers other ones than before. */
export function withNewOptions(lines: Line[], before: TreeNode[]): Line[] {
  let known: ReturnType<typeof listsIn> | undefined;
  return lines.map((line) => {
    if (!isElement(line.node) || !line.node.compound?.options || line.mark === "-") return line;
    known ??= listsIn(before);
    return known.get(line.node.ref) === optionsOf(line.node) ? line : { ...line, withCompound: true };
  });
}
