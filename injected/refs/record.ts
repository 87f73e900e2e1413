// Which records (rows, cards, forms, dialogs) an element belongs to, and whether it still does.
import { roleOf } from "../aria/roles.js";
import {
  attr,
  childrenOf,
  closest,
  inherited,
  nextElementOf,
  nextSiblingOf,
  parentOf,
  previousElementOf,
  previousSiblingOf,
  tagOf,
  within,
} from "../dom/nodes.js";
import { perPass } from "../dom/pass.js";
import {
  isHeading,
  majorPieces,
  type Reading,
  readCaption,
  readColumn,
  readDialog,
  readForm,
  readMenu,
  readMonth,
  readNeighbours,
  readRow,
  readTitle,
  rowIndexOf,
  run,
} from "./readings.js";
import { FIELD_MARK, keysOf } from "./record-text.js";

const MAX_HOPS = 60;
const MAX_RUN = 8;
const DIALOG_CLASS = /(^|\s|(?<!has|no|with|show)[_-])(modal|dialog)(\s|$)/i;

/**
 * One record, as found `hops` ancestors above the element. It is checked by reading the same ancestor the same way,
 * so the answer does not shift as look-alikes come and go.
 */
export interface Scope extends Reading {
  hops: number;
  read: (root: Element) => Reading;
  /** Only the full text told it from its siblings, so none of it may change. */
  strict: boolean;
  /** It can change with no mutation in its root: it has fields, or is one part of a row with pinned columns. */
  unwatched: boolean;
}

const shapeOf = perPass((element: Element): string => {
  const children = Array.prototype.slice.call(childrenOf(element), 0, 6) as Element[];
  return `${tagOf(element)}.${attr(element, "class")?.split(" ", 1)}>${children.map(tagOf)}`;
});

type Kind = "row" | "repeated" | "card" | "form" | "dialog" | "menu" | undefined;

const kindOf = perPass((element: Element): Kind => {
  const role = roleOf(element);
  if (/^(row|listitem|article|treeitem)$/.test(role) || /^(tr|li)$/.test(tagOf(element))) return "row";
  if (role === "form" || tagOf(element) === "fieldset") return "form";
  if (role === "menu") return "menu";
  const classes = attr(element, "class") ?? "";
  if (role.endsWith("dialog") || (DIALOG_CLASS.test(classes) && element !== document.body)) return "dialog";
  if (!/^(div|section|p|label|a|details)$|-/.test(tagOf(element))) return undefined;
  const repeats = (sibling: Element | null): boolean => !!sibling && shapeOf(sibling) === shapeOf(element);
  if (childrenOf(element).length > 1 && (repeats(previousElementOf(element)) || repeats(nextElementOf(element))))
    return "repeated";
  return /(^|[\s_-])(card|item|tile|record|entry)([\s_-]|$)/i.test(classes) || keysOf(element).length > 0 ? "card" : undefined;
});

const changesUnseen = perPass(
  (row: Element): boolean => rowIndexOf(row) !== null || within(row, "input, textarea, select").length > 0,
);

const keyCountsUnder = perPass((parent: Element): Map<string, number> => {
  const counts = new Map<string, number>();
  for (const child of childrenOf(parent)) {
    const key = readRow(child).key.join("\n");
    counts.set(key, (counts.get(key) ?? 0) + 1);
  }
  return counts;
});

const keySharedWithSibling = perPass((row: Element): boolean => {
  const parent = parentOf(row);
  return !!parent && (keyCountsUnder(parent).get(readRow(row).key.join("\n")) ?? 0) > 1;
});

/** For each ancestor of some look-alikes, its children that lead to one. */
const branchesOf = perPass((lookAlikes: Element[]): Map<Element, Set<Node>> => {
  const branches = new Map<Element, Set<Node>>();
  for (const start of lookAlikes) {
    for (let child = start, parent = parentOf(start); parent; child = parent, parent = parentOf(parent)) {
      const known = branches.get(parent);
      if (known) {
        known.add(child);
        break;
      }
      branches.set(parent, new Set([child]));
    }
  }
  return branches;
});

/** Which sides of their elements a flat list's labels may be on, and the tags that repeat in it. */
const layoutOf = perPass((branches: Set<Node>): { before: boolean; after: boolean; tags: Map<string, number> } => {
  const nodes = [...branches];
  const tags = new Map<string, number>();
  for (const node of nodes) tags.set(tagOf(node), (tags.get(tagOf(node)) ?? 0) + 1);
  const hasText = (node: Node | undefined, step: (node: Node) => Node | null): boolean => !!node && run(node, step, 1).length > 0;
  return { before: hasText(nodes[0], previousSiblingOf), after: hasText(nodes.at(-1), nextSiblingOf), tags };
});

/** The kinds of record around the element. A move to another kind is a move to another record. */
export function settingOf(element: Element): string {
  const parent = parentOf(element);
  return parent ? settingWithin(parent) : "";
}

const settingWithin = inherited("", (element, above: string): string => {
  const kind = kindOf(element);
  return (kind === "row" || kind === "form" || kind === "dialog") && above.length < MAX_HOPS ? above + kind[0] : above;
});

export const nearestRecord = (element: Element): Element | undefined =>
  closest(parentOf(element), (each) => /^(row|repeated|card)$/.test(kindOf(each) ?? ""));

/** How many ancestors up a change can bear on these scopes. Some read beside their root, and not only within it. */
export function reachOf(scopes: Scope[]): number {
  let reach = 0;
  for (const { hops, read } of scopes) {
    const isWithin = read === readRow || read === readTitle || read === readCaption || read === readForm || read === readDialog;
    reach = Math.max(reach, isWithin ? hops : read === readMenu ? MAX_HOPS : hops + (read === readColumn ? 3 : 1));
  }
  return reach;
}

export const isInRow = (scopes: Scope[]): boolean => scopes.some(({ read }) => read === readRow);

export function scopesOf(
  element: Element,
  lookAlikes: Element[],
  traits: { labelledField: boolean; strongId: boolean; dayNumber: boolean },
): Scope[] {
  const scopes: Scope[] = [];
  const add = (root: Element, hops: number, read: Scope["read"]): boolean => {
    const { key, full, name } = read(root);
    // A row with no name may still differ from the others in a field's value.
    const strict = read === readRow && (key.length === 0 || keySharedWithSibling(root));
    if (full) scopes.push({ hops, read, key, full, name, strict, unwatched: read === readRow && changesUnseen(root) });
    return key.length > 0;
  };
  const branches = lookAlikes.length > 1 ? branchesOf(lookAlikes) : undefined;
  let inRow = false;
  let forked = false;
  let needsMonth = traits.dayNumber;
  let root: Element | undefined = element;
  for (let hops = 0; root && root !== document.body && hops <= MAX_HOPS; hops++, root = parentOf(root)) {
    const kind = hops > 0 ? kindOf(root) : undefined;
    const parent = parentOf(root);
    const fork: Set<Node> | undefined = forked || !parent ? undefined : branches?.get(parent);
    const isBranch = !!fork && fork.size > 1 && (layoutOf(fork).tags.get(tagOf(root)) ?? 0) > 1;
    forked ||= !!fork && fork.size > 1;
    if (hops > 0 && (isBranch || (!inRow && (kind === "row" || (kind === "repeated" && !traits.labelledField))))) {
      inRow = add(root, hops, readRow) || inRow;
    } else if (kind === "form") add(root, hops, readForm);
    else if (kind === "dialog") add(root, hops, inRow ? readTitle : readDialog);
    else if (kind === "menu") add(root, hops, readMenu);
    else if (kind) add(root, hops, readTitle);
    else if (hops > 0 && hops <= 3 && scopes.every(({ read }) => read === readCaption) && isCaptioned(root, traits.strongId))
      add(root, hops, readCaption);
    if (isBranch && tagOf(root) === "td") add(root, hops, readColumn);
    if (needsMonth && hops > 0 && hops <= MAX_RUN) needsMonth = !add(root, hops, readMonth);
    if (isBranch && (!inRow || keySharedWithSibling(root))) {
      const { before, after } = layoutOf(fork);
      const isFork = (node: Node): boolean => fork.has(node);
      const count = (step: (node: Node) => Node | null): number => run(root as Element, step, MAX_RUN, isFork).length;
      const read = readNeighbours(before || !after ? count(previousSiblingOf) : 0, after || !before ? count(nextSiblingOf) : 0);
      add(root, hops, read);
    }
  }
  return scopes;
}

/** A small box that opens with text is a card, even when it is the only one. */
function isCaptioned(root: Element, strongId: boolean): boolean {
  if (roleOf(root) === "main") return false;
  const pieces = majorPieces(root);
  // A list's first row is no caption of the others.
  if (closest(pieces[0]?.parent, (each) => each === root || kindOf(each) === "row") !== root) return false;
  return !!pieces[0] && (isHeading(pieces[0].parent) || (!strongId && pieces.length <= 5));
}

export interface Leniency {
  /** The very same node: its record may have gained text, such as a badge. */
  sameNode: boolean;
  /** The element's own label, old and new, where it drifted: its record's text drifted with it. */
  labels?: [string, string];
}

export function stillIn(element: Element, scopes: Scope[], { sameNode, labels }: Leniency): boolean {
  let root: Element | undefined = element;
  let hops = 0;
  for (const scope of scopes) {
    for (; root && hops < scope.hops; hops++) root = parentOf(root);
    if (!root) return false;
    const now = scope.read(root);
    if (now.full === scope.full) continue;
    if (scope.strict || (scope.read === readRow && keySharedWithSibling(root))) return false;
    // A field's value may name the row for its other controls, but is no part of the field's own fingerprint.
    const counts = (label: string | undefined) => (text: string) =>
      !label?.includes(text) && !(text.startsWith(FIELD_MARK) && /^(textbox|combobox|searchbox|listbox)$/.test(roleOf(element)));
    const [was, is] = [scope.key.filter(counts(labels?.[0])), now.key.filter(counts(labels?.[1]))];
    if (wasRenamed(scope, now, root) && !labels) return false;
    if (!(sameNode ? isSubsequence(was, is) : was.join("\n") === is.join("\n"))) return false;
  }
  return true;
}

/** A badge may come before a row's name. Another text in the name's own element is another record. */
function wasRenamed({ name: was }: Reading, { name: is }: Reading, row: Element): boolean {
  return !!was && !!is && was.text !== is.text && is.holder.deref() !== row && was.holder.deref() === is.holder.deref();
}

function isSubsequence(part: string[], whole: string[]): boolean {
  let found = 0;
  for (const text of whole) if (text === part[found]) found++;
  return found === part.length;
}
