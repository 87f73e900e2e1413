import { diffArrays } from "diff";

/** The diff runs on the gateway's one thread, so a page that changed wholesale must not hold it. */
const MAX_EDITS = 1000;

const linesOf = (text: string): string[] => (text ? text.split("\n") : []);

/** The lines of `lines` that `others` lacks, counting repeats. */
function surplus(lines: string[], others: string[]): string[] {
  const available = new Map<string, number>();
  for (const line of others) available.set(line, (available.get(line) ?? 0) + 1);
  return lines.filter((line) => {
    const left = available.get(line) ?? 0;
    available.set(line, left - 1);
    return left <= 0;
  });
}

export function diffLines(before: string, after: string): string {
  if (before === after) return "";
  const [old, now] = [linesOf(before), linesOf(after)];
  const changes = diffArrays(old, now, { maxEditLength: MAX_EDITS }) ?? unordered(old, now);
  return changes
    .filter((change) => change.added || change.removed)
    .flatMap((change) => change.value.map((line) => `${change.added ? "+" : "-"} ${line}`))
    .join("\n");
}

function unordered(old: string[], now: string[]): { added: boolean; removed: boolean; value: string[] }[] {
  const [gone, come] = [surplus(old, now), surplus(now, old)];
  const onlyMoved = gone.length + come.length === 0;
  return [
    { added: false, removed: true, value: onlyMoved ? old : gone },
    { added: true, removed: false, value: onlyMoved ? now : come },
  ];
}
