// The short form of a diff. It goes by the snapshot's tree, where the full form goes by its lines.
import { diffArrays } from "diff";

const MAX_EDITS = 1000;
const MAX_GONE_LINE = 70;
/** More siblings than this that went together get one line between them. */
const MAX_GONE_IN_A_ROW = 2;
const MAX_OPTIONS = 25;
/** A part whose differences take more than this share of its whole text is shown whole. */
const REWRITE_SHARE = 0.7;
const REF = /^\[(\d+)\] /;
const ROW = /^(row|listitem)$/;

interface Part {
  line: string;
  children: Part[];
  /** The part's lines, indented from its own. */
  text: string;
  size: number;
}

function parse(snapshot: string): Part[] {
  const top: Part = { line: "", children: [], text: "", size: 0 };
  const open = [{ part: top, depth: -1 }];
  const close = (): void => {
    const { part } = open.pop() as { part: Part };
    part.text = [part.line, ...part.children.map(({ text }) => ` ${text.replaceAll("\n", "\n ")}`)].join("\n");
    part.size = part.children.reduce((size, child) => size + child.size, 1);
  };
  for (const indented of snapshot ? snapshot.split("\n") : []) {
    const line = indented.replace(/^ +/, "");
    const depth = indented.length - line.length;
    while ((open.at(-1)?.depth as number) >= depth) close();
    const part = { line, children: [], text: line, size: 1 };
    open.at(-1)?.part.children.push(part);
    open.push({ part, depth });
  }
  while (open.length > 1) close();
  return top.children;
}

const refOf = (line: string): string | undefined => REF.exec(line)?.[1];

/** What makes two lines the same thing, whatever became of its ref and states: its role and name. */
const headOf = ({ line }: Part): string => /^(?:\[\d+\] )?([\w-]+ "(?:\\.|[^"\\])*")/.exec(line)?.[1] ?? line;

/** Pairs up equal items in order. Where too much differs for that to be quick, none are paired. */
function align(old: Part[], now: Part[], keyOf: (part: Part) => string): { old: Part[]; now: Part[]; same: boolean }[] {
  const changes = diffArrays(old.map(keyOf), now.map(keyOf), { maxEditLength: MAX_EDITS });
  if (!changes) return [{ old, now, same: false }];
  const hunks: { old: Part[]; now: Part[]; same: boolean }[] = [];
  let [from, to] = [0, 0];
  for (const { added, removed, count } of changes) {
    const same = !added && !removed;
    if (hunks.at(-1)?.same !== same) hunks.push({ old: [], now: [], same });
    const hunk = hunks.at(-1) as (typeof hunks)[number];
    if (!added) hunk.old = hunk.old.concat(old.slice(from, from + count));
    if (!removed) hunk.now = hunk.now.concat(now.slice(to, to + count));
    from += added ? 0 : count;
    to += removed ? 0 : count;
  }
  return hunks;
}

/** A part's lines as they are now. `select` takes an option by its label, so a long list is cut. */
function linesOf(parts: Part[], indent: string): string[] {
  const isOption = (part: Part): boolean => /^\[\d+\] option /.test(part.line) && !/ (selected|checked)$/.test(part.line);
  const options = parts.filter(isOption);
  const left = new Set(options.length > MAX_OPTIONS + 5 ? options.slice(MAX_OPTIONS) : []);
  const lines = parts
    .filter((part) => !left.has(part))
    .flatMap((part) => [indent + part.line, ...linesOf(part.children, `${indent} `)]);
  return left.size > 0 ? [...lines, `${indent}(and ${left.size} more options)`] : lines;
}

const lengthOf = (lines: string[]): number => lines.reduce((length, line) => length + line.length + 1, 0);

class Differ {
  /** The refs on the page now. One that only moved or changed has not gone. */
  readonly #refs: Set<string | undefined>;

  constructor(after: string) {
    this.#refs = new Set([...after.matchAll(/^ *\[(\d+)\] /gm)].map((line) => line[1]));
  }

  #gone(all: Part[], moved: Set<string>): string[] {
    const parts = all.filter((part) => !moved.has(part.text) && !this.#refs.has(refOf(part.line)));
    const title = (part: Part): string => {
      const head = refOf(part.line) ? `${REF.exec(part.line)?.[0]}${headOf(part)}` : part.line;
      const named = part.children[0] && !head.includes('"') ? `${head}: ${part.children[0].line}` : head;
      return named.length > MAX_GONE_LINE ? `${named.slice(0, MAX_GONE_LINE).toWellFormed()}…` : named;
    };
    const [first] = parts;
    if (!first || parts.length <= MAX_GONE_IN_A_ROW)
      return parts.map((part) => `- ${title(part)}${part.size > 1 ? ` (${part.size} lines)` : ""}`);
    return [`- ${title(first)} (and ${parts.reduce((size, part) => size + part.size, -1)} more lines)`];
  }

  #changed(old: Part, now: Part): string[] {
    const inner = this.between(old.children, now.children);
    const whole = [`~ ${now.line}`, ...linesOf(now.children, " ")];
    // Text that changed in a row means little without the row.
    const needsRow = ROW.test(now.line) && inner.some((line) => !/^[+~] +\[\d+\] /.test(line));
    if (now.children.length > 0 && inner.length > 0 && (needsRow || lengthOf(inner) > REWRITE_SHARE * lengthOf(whole)))
      return whole;
    return old.line === now.line ? inner : [`+ ${now.line}`, ...inner];
  }

  between(old: Part[], now: Part[]): string[] {
    const hunks = align(old, now, (part) => part.text).filter((hunk) => !hunk.same);
    const moved = new Set(hunks.flatMap((hunk) => hunk.now.map((part) => part.text)));
    return hunks
      .flatMap((hunk) => align(hunk.old, hunk.now, headOf))
      .flatMap((hunk) => {
        if (hunk.same) return hunk.now.flatMap((part, index) => this.#changed(hunk.old[index] as Part, part));
        return [
          ...this.#gone(hunk.old, moved),
          ...linesOf(hunk.now, "").map((line) => (line.startsWith(" ") ? line : `+ ${line}`)),
        ];
      });
  }
}

/** `+` is new or changed, `~` is a part as it now is, and `-` has gone. Indented lines belong to the line above them. */
export function briefDiff(before: string, after: string): string {
  if (before === after) return "";
  const now = parse(after);
  const lines = new Differ(after).between(parse(before), now);
  const whole = ["~ page", ...linesOf(now, "")];
  const isRewritten = lines.length === 0 || (lines.length > 10 && lengthOf(lines) > lengthOf(whole));
  return (isRewritten ? whole : lines).join("\n");
}
