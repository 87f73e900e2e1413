// The short form of a diff. It goes by the snapshot's tree, where the full form goes by its lines.
import { diffArrays } from "diff";

const MAX_EDITS = 1000;
const MAX_GONE_LINE = 70;
/** More siblings than this that went together get one line between them. */
const MAX_GONE_IN_A_ROW = 2;
const MAX_OPTIONS = 25;
/** A part whose differences take more than this share of its whole text is shown whole. */
const REWRITE_SHARE = 0.7;
/** A diff this short is never given up for the whole page. */
const MAX_LINES_AS_THEY_ARE = 10;
const REF = /^\[(\d+)\] /;
const ROW = /^(row|listitem)$/;

function depthAt(text: string, start: number): number {
  let end = start;
  while (text[end] === " ") end++;
  return end - start;
}

/** Each line that is beneath no other, with the lines beneath it. */
function partsOf(text: string): Part[] {
  const parts: Part[] = [];
  for (let start = 0; start < text.length; ) {
    const depth = depthAt(text, start);
    let next = text.indexOf("\n", start) + 1;
    while (next > 0 && depthAt(text, next) > depth) next = text.indexOf("\n", next) + 1;
    next ||= text.length + 1;
    parts.push(new Part(text.slice(start + depth, next - 1)));
    start = next;
  }
  return parts;
}

/** A line and those beneath it. Most parts are the same in both snapshots, so one is taken apart only on demand. */
class Part {
  readonly line: string;
  #children: Part[] | undefined;

  constructor(readonly text: string) {
    const end = text.indexOf("\n");
    this.line = end < 0 ? text : text.slice(0, end);
  }

  get children(): Part[] {
    this.#children ??= partsOf(this.text.slice(this.line.length + 1));
    return this.#children;
  }

  get size(): number {
    return this.text.split("\n").length;
  }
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

/** Spares writing out a long part for a small change. Its whole form is no shorter than its first children's lines. */
const mayOutweigh = (lines: string[], { children }: Part): boolean =>
  lengthOf(lines) > REWRITE_SHARE * lengthOf(children.slice(0, MAX_OPTIONS).map((child) => child.line));

class Differ {
  /** The refs on the page now. One that only moved or changed has not gone. */
  #refs: Set<string | undefined> | undefined;

  constructor(private readonly after: string) {}

  #isStillThere({ line }: Part): boolean {
    if (!REF.test(line)) return false;
    this.#refs ??= new Set([...this.after.matchAll(/^ *\[(\d+)\] /gm)].map((found) => found[1]));
    return this.#refs.has(refOf(line));
  }

  #gone(all: Part[], moved: Set<string>): string[] {
    const parts = all.filter((part) => !moved.has(part.text) && !this.#isStillThere(part));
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
    // Text that changed in a row means little without the row.
    const needsRow = ROW.test(now.line) && inner.some((line) => !/^[+~] +\[\d+\] /.test(line));
    if (now.children.length > 0 && inner.length > 0 && (needsRow || mayOutweigh(inner, now))) {
      const whole = [`~ ${now.line}`, ...linesOf(now.children, " ")];
      if (needsRow || lengthOf(inner) > REWRITE_SHARE * lengthOf(whole)) return whole;
    }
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
  const now = partsOf(after);
  const lines = new Differ(after).between(partsOf(before), now);
  if (lines.length > 0 && lines.length <= MAX_LINES_AS_THEY_ARE) return lines.join("\n");
  const whole = ["~ page", ...linesOf(now, "")];
  return (lines.length === 0 || lengthOf(lines) > lengthOf(whole) ? whole : lines).join("\n");
}
