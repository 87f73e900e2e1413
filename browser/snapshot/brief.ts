// The short form of a diff: `+` is new or changed, `~` is a part as it now is, and `-` has gone.
import type { TreeNode } from "../../injected/wire.js";
import { type Edit, editsBetween, goneIn, newIn, textKeyOf, wholeKeyOf } from "./edits.js";
import { type Line, lineText } from "./render.js";
import { titleOf } from "./titles.js";
import { childrenOf, flatten, isCard, isElement, isRecord, isSameLine, refsIn, roleOf, textOf } from "./tree.js";

/** More siblings than this that went together get one line between them. */
const MAX_GONE_IN_A_ROW = 2;
const MAX_OPTIONS = 25;
/** More records than this that changed places in one list are a new order, and are not printed again. */
const MAX_MOVED_SHOWN = 3;
/** Titles take a comparison with each sibling, so a list in which more than this changed gets its records whole. */
const MAX_TITLED = 200;
/** A part whose differences take more than this share of its whole text is shown whole. */
const REWRITE_SHARE = 0.9;
/** A diff this short is never given up for the whole page. */
const MAX_LINES_AS_THEY_ARE = 10;

const isSpareOption = (node: TreeNode): boolean =>
  isElement(node) && node.role === "option" && !node.states?.selected && !node.states?.checked;

/** The nodes as they are now. `select` takes an option by its label, so a long list is cut. */
export function briefLines(nodes: TreeNode[], depth: number): Line[] {
  const options = nodes.filter(isSpareOption);
  const left = new Set(options.length > MAX_OPTIONS + 5 ? options.slice(MAX_OPTIONS) : []);
  const lines = nodes.flatMap((node): Line[] => {
    if (left.has(node)) return [];
    return isCard(node) ? briefLines(childrenOf(node), depth) : [{ depth, node }, ...briefLines(childrenOf(node), depth + 1)];
  });
  return left.size > 0 ? [...lines, { depth, summary: { kind: "options", count: left.size } }] : lines;
}

const lengthOf = (lines: Line[]): number => lines.reduce((length, line) => length + lineText(line).length + 1, 0);

/** Where some edits are: among which nodes, in which named part, and in which records. */
interface Context {
  siblings: TreeNode[];
  name: string;
  within: string[];
}

/** What shows that a node in one place is the node that went from another: its text, or for a record its first ref too. */
const marksOf = (node: TreeNode): (string | number)[] => [textKeyOf(node), ...(isRecord(node) ? refsIn([node]).slice(0, 1) : [])];

/** The list that a node is in, by the heading above it or else by the part round it. */
function listOf(node: TreeNode, { siblings, name, within }: Context): string[] {
  const heading = siblings.slice(0, Math.max(0, siblings.indexOf(node))).findLast((each) => roleOf(each) === "heading");
  const list = heading ? textOf(heading) : name;
  return list ? [list] : within;
}

class Brief {
  readonly #gone: Set<string | number>;
  readonly #new: Set<string | number>;
  readonly #unchanged: Set<string>;
  #refs: Set<number> | undefined;

  constructor(
    private readonly after: TreeNode[],
    edits: Edit[],
  ) {
    const gone = goneIn(edits);
    this.#gone = new Set(gone.flatMap(marksOf));
    this.#new = new Set(newIn(edits).flatMap(marksOf));
    this.#unchanged = new Set(gone.filter(isRecord).map(wholeKeyOf));
  }

  /** A node that only moved or changed has not gone. */
  #isStillThere(node: TreeNode): boolean {
    if (isRecord(node)) return marksOf(node).some((mark) => this.#new.has(mark));
    if (!isElement(node) || node.ref === undefined) return false;
    this.#refs ??= new Set(refsIn(this.after));
    return this.#refs.has(node.ref);
  }

  #hasMoved = (node: TreeNode): boolean => isRecord(node) && marksOf(node).some((mark) => this.#gone.has(mark));

  /** A list's records are summed up apart from what went with them, which may be a message. */
  #goneLines(all: TreeNode[], within: string[] | undefined): Line[] {
    const nodes = all.filter((node) => !this.#isStillThere(node));
    const groups = [nodes.filter(isRecord), nodes.filter((node) => !isRecord(node))].flatMap((alike) =>
      alike.length > MAX_GONE_IN_A_ROW ? [alike] : alike.map((node) => [node]),
    );
    return groups.map((group) => ({
      mark: "-",
      depth: 0,
      summary: { kind: "gone", node: group[0] as TreeNode, lines: flatten(group).length, hasSiblings: group.length > 1 },
      within,
    }));
  }

  #movedLines(node: TreeNode, context: Context): Line[] {
    const earlier = context.siblings.slice(0, Math.max(0, context.siblings.indexOf(node)));
    const previous = earlier.findLast((each) => isRecord(each) || roleOf(each) === "heading");
    const after = previous && isRecord(previous) ? titleOf(previous, context.siblings) : undefined;
    return [{ mark: "~", depth: 0, summary: { kind: "moved", after }, within: listOf(node, context) }, ...briefLines([node], 1)];
  }

  /** Of the lines that came together, the first says where they are. */
  #newLines(nodes: TreeNode[], within: string[]): Line[] {
    const [first, ...rest] = briefLines(nodes, 0).map((line): Line => (line.depth > 0 ? line : { ...line, mark: "+" }));
    const isTitle = (title: string): boolean => textOf(first?.node ?? "").startsWith(title.replace(/…$/, ""));
    return first ? [{ ...first, within: within.filter((title) => !isTitle(title)) }, ...rest] : [];
  }

  #changedLines({ old, node, inner }: Extract<Edit, { kind: "changed" }>, context: Context, isTitled: boolean): Line[] {
    const title = isRecord(node) && isTitled ? titleOf(node, context.siblings) : "";
    const children = childrenOf(node);
    const within = title ? [...context.within, title].slice(-2) : context.within;
    const lines = this.lines(inner, {
      siblings: children,
      name: textOf(node) || (isRecord(node) ? "" : (listOf(node, context).at(-1) ?? "")),
      within,
    });
    const mustBeWhole = isRecord(node) && !isTitled;
    // Writing out a long part is spared where its first lines alone outweigh the changes.
    const mayBeShorter = (): boolean =>
      lengthOf(lines) > REWRITE_SHARE * lengthOf(briefLines(flatten(children).slice(0, 20).map(leafOf), 1));
    if (lines.length > 0 && children.length > 0 && (mustBeWhole || mayBeShorter())) {
      const head = isCard(node) ? { summary: { kind: "record", title } as const } : { node };
      const whole: Line[] = [{ mark: "~", depth: 0, ...head, within: context.within }, ...briefLines(children, 1)];
      if (mustBeWhole || lengthOf(lines) > REWRITE_SHARE * lengthOf(whole)) return whole;
    }
    return isSameLine(old, node) ? lines : [{ mark: "+", depth: 0, node, within: context.within }, ...lines];
  }

  /** The titles of a list's records, if they only changed places and each title means one record. */
  #newOrder(edits: Edit[], { siblings }: Context): string[] | undefined {
    const moved = edits.filter(
      (edit) => edit.kind === "new" && isRecord(edit.node) && this.#unchanged.has(wholeKeyOf(edit.node)),
    );
    const records = moved.length > MAX_MOVED_SHOWN ? siblings.filter(isRecord) : [];
    const titles = records.length > MAX_TITLED ? [] : records.map((record) => titleOf(record, records));
    return titles.length > 0 && new Set(titles).size === titles.length ? titles : undefined;
  }

  lines(edits: Edit[], context: Context): Line[] {
    const { within } = context;
    const titles = this.#newOrder(edits, context);
    const isTitled = edits.length <= MAX_TITLED;
    const isFresh = (edit: Edit | undefined): edit is Extract<Edit, { kind: "new" }> =>
      edit?.kind === "new" && !(this.#hasMoved(edit.node) && isTitled);
    let fresh: TreeNode[] = [];
    const lines = edits.flatMap((edit, index): Line[] => {
      const next = edits[index + 1];
      if (edit.kind === "gone") return this.#goneLines(edit.nodes, isFresh(next) ? undefined : within);
      if (edit.kind === "changed") return this.#changedLines(edit, context, isTitled);
      const { node } = edit;
      if (!isFresh(edit)) return titles && this.#unchanged.has(wholeKeyOf(node)) ? [] : this.#movedLines(node, context);
      fresh.push(node);
      if (isFresh(next)) return [];
      const nodes = fresh;
      fresh = [];
      const [first = node] = nodes;
      const cameFromElsewhere = within.length === 0 && this.#gone.has(textKeyOf(first));
      return this.#newLines(nodes, cameFromElsewhere ? listOf(first, context) : within);
    });
    return titles ? [...lines, { mark: "~", depth: 0, summary: { kind: "order", titles }, within }] : lines;
  }
}

const leafOf = (node: TreeNode): TreeNode => (isElement(node) ? { ...node, children: undefined } : node);

export const WHOLE_PAGE: Line = { mark: "~", depth: 0, summary: { kind: "page" } };

export function briefDiff(before: TreeNode[], after: TreeNode[]): Line[] {
  const edits = before === after ? [] : editsBetween(before, after);
  const lines = new Brief(after, edits).lines(edits, { siblings: after, name: "", within: [] });
  if (lines.length <= MAX_LINES_AS_THEY_ARE) return lines;
  const whole = [WHOLE_PAGE, ...briefLines(after, 0)];
  return lines.length * 4 > whole.length && lengthOf(lines) > lengthOf(whole) ? whole : lines;
}
