// The full form of a diff: every line that came or went.
import type { TreeNode } from "../../injected/wire.js";
import { align, type Hunk, trimmed } from "./align.js";
import { type Line, linesOf, lineText } from "./render.js";
import { isElement, isSameLine, listsIn, optionsOf } from "./tree.js";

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

export function fullDiff(before: TreeNode[], after: TreeNode[]): Line[] {
  const isSame = (a: Line, b: Line): boolean => a.depth === b.depth && isSameLine(a.node ?? "", b.node ?? "");
  const [old, now] = before === after ? [[], []] : trimmed(linesOf(before), linesOf(after), isSame);
  return (align(old, now, keyOf) ?? unordered(old, now))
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
