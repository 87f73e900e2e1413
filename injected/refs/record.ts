// Which records (rows, cards, forms, dialogs) an element belongs to, and whether it still does.
import { roleOf } from "../aria/roles.js";
import {
  attr,
  childrenOf,
  cut,
  isElement,
  isText,
  nextElementOf,
  nextSiblingOf,
  parentOf,
  previousElementOf,
  previousSiblingOf,
  squash,
  tagOf,
  textContentOf,
  within,
} from "../dom/nodes.js";
import { perPass } from "../dom/pass.js";
import { withoutQuantities } from "./numbers.js";
import { identityOf, keysOf, type Piece, piecesOf } from "./record-text.js";

const MAX_HOPS = 60;
const MAX_RUN = 8;

interface Reading {
  /** What names the record: its text without quantities and feedback. */
  key: string[];
  /** All of its text. */
  full: string;
}

/**
 * One record, as found `hops` ancestors above the element. It is checked by reading the same ancestor the same way,
 * so the answer does not shift as look-alikes come and go.
 */
export interface Scope extends Reading {
  hops: number;
  read: (root: Element) => Reading;
  /** Only the full text told it from its siblings, so none of it may change. */
  strict: boolean;
}

const reading = (key: string[]): Reading => ({ key, full: key.join("\n") });
const majorPieces = (root: Element): Piece[] => piecesOf(root).filter((piece) => !piece.minor);
const isHeading = (element: Element): boolean => /^(h[1-6]|legend)$/.test(tagOf(element)) || attr(element, "role") === "heading";

const readRow = perPass((root: Element): Reading => {
  const keys = keysOf(root);
  return {
    key: [...keys, ...identityOf(majorPieces(root))],
    full: [...keys, ...piecesOf(root).map((piece) => piece.text)].join("\n"),
  };
});

const readTitle = perPass((root: Element): Reading => reading([...keysOf(root), ...identityOf(majorPieces(root).slice(0, 1))]));

const readCaption = perPass((root: Element): Reading => {
  const pieces = majorPieces(root).filter((piece) => piece.leading && /\p{L}|\d{3}/u.test(piece.text));
  return reading(pieces.slice(0, 1).map(({ text }) => withoutQuantities(text, /^\d+$/.test(text))));
});

/** A form's messages come and go, so it goes by what stands above its fields, its headings and its hidden ids. */
const readForm = perPass((root: Element): Reading => {
  const pieces = majorPieces(root).filter((piece) => piece.leading || isHeading(piece.parent) || piece.text.startsWith("@"));
  const names = [attr(root, "aria-label"), attr(root, "action")].flatMap((name) => name || []);
  return reading([...keysOf(root), ...names, ...identityOf(pieces)]);
});

const readDialog = perPass((root: Element): Reading => {
  const hasFields = within(root, "input:not([type=hidden]), select, textarea").length > 0;
  return hasFields ? readForm(root) : reading([attr(root, "aria-label") ?? "", ...readRow(root).key]);
});

/** For rows with no element of their own, as in a CSS grid: the text of the nodes on each side. */
function readNeighbours(before: number, after: number): (root: Element) => Reading {
  return (root) => {
    const texts = [...run(root, previousSiblingOf, before).reverse(), ...run(root, nextSiblingOf, after)].map(shortText);
    const hasName = texts.some((text) => /\p{L}/u.test(text));
    return reading(hasName ? texts.map((text) => withoutQuantities(text, true)) : texts);
  };
}

const shortText = (node: Node): string => cut(squash(textContentOf(node).slice(0, 400)), 80);

/** The siblings with text in one direction, up to a count or to the first that `stop` picks. */
function run(start: Node, step: (node: Node) => Node | null, count: number, stop?: (node: Node) => boolean): Node[] {
  const nodes: Node[] = [];
  for (let node = step(start); node && nodes.length < count && !stop?.(node); node = step(node)) {
    if ((isText(node) || (isElement(node) && !/^(script|style|button)$/.test(tagOf(node)))) && shortText(node)) nodes.push(node);
  }
  return nodes;
}

const shapeOf = perPass((element: Element): string => {
  const children = Array.prototype.slice.call(childrenOf(element), 0, 6) as Element[];
  return `${tagOf(element)}.${attr(element, "class")?.split(" ", 1)}>${children.map(tagOf)}`;
});

type Kind = "row" | "repeated" | "card" | "form" | "dialog" | undefined;

const kindOf = perPass((element: Element): Kind => {
  const role = roleOf(element);
  if (/^(row|listitem|article|treeitem)$/.test(role) || /^(tr|li)$/.test(tagOf(element))) return "row";
  if (role === "form" || tagOf(element) === "fieldset") return "form";
  const classes = attr(element, "class") ?? "";
  if (role.endsWith("dialog") || /(^|[\s_-])(modal|dialog)(\s|$)/i.test(classes)) return "dialog";
  if (!/^(div|section|p|label|a|details)$|-/.test(tagOf(element))) return undefined;
  const repeats = (sibling: Element | null): boolean => !!sibling && shapeOf(sibling) === shapeOf(element);
  if (childrenOf(element).length > 1 && (repeats(previousElementOf(element)) || repeats(nextElementOf(element))))
    return "repeated";
  return /(^|[\s_-])(card|item|tile|record|entry)([\s_-]|$)/i.test(classes) || keysOf(element).length > 0 ? "card" : undefined;
});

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
  let setting = "";
  for (let above = parentOf(element), hops = 1; above && hops <= MAX_HOPS; above = parentOf(above), hops++) {
    const kind = kindOf(above);
    if (kind === "row" || kind === "form" || kind === "dialog") setting += kind[0];
  }
  return setting;
}

export function scopesOf(
  element: Element,
  lookAlikes: Element[],
  traits: { labelledField: boolean; strongId: boolean },
): Scope[] {
  const scopes: Scope[] = [];
  const add = (root: Element, hops: number, read: Scope["read"]): boolean => {
    const { key, full } = read(root);
    // A row with no name may still differ from the others in a field's value.
    const strict = read === readRow && (key.length === 0 || keySharedWithSibling(root));
    if (full) scopes.push({ hops, read, key, full, strict });
    return key.length > 0;
  };
  const branches = lookAlikes.length > 1 ? branchesOf(lookAlikes) : undefined;
  let inRow = false;
  let forked = false;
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
    else if (kind) add(root, hops, readTitle);
    else if (hops > 0 && hops <= 3 && scopes.every(({ read }) => read === readCaption) && isCaptioned(root, traits.strongId))
      add(root, hops, readCaption);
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
    const was = labels ? scope.key.filter((text) => !labels[0].includes(text)) : scope.key;
    const is = labels ? now.key.filter((text) => !labels[1].includes(text)) : now.key;
    if (!(sameNode ? isSubsequence(was, is) : was.join("\n") === is.join("\n"))) return false;
  }
  return true;
}

function isSubsequence(part: string[], whole: string[]): boolean {
  let found = 0;
  for (const text of whole) if (text === part[found]) found++;
  return found === part.length;
}

const headingsUnder = perPass((parent: Element): Map<Element, string> => {
  const headings = new Map<Element, string>();
  let latest = "";
  for (const child of childrenOf(parent)) {
    if (latest) headings.set(child, latest);
    const first = /^(div|header|hgroup)$/.test(tagOf(child)) ? childrenOf(child)[0] : undefined;
    const heading = isHeading(child) ? child : first && isHeading(first) ? first : undefined;
    if (heading) latest = withoutQuantities(shortText(heading), true);
  }
  return headings;
});

/** The nearest heading above the element in reading order. */
export function headingOf(element: Element): string {
  for (let child = element, parent = parentOf(element), hops = 0; parent && hops < MAX_HOPS; hops++) {
    const heading = headingsUnder(parent).get(child);
    if (heading) return heading;
    child = parent;
    parent = parentOf(parent);
  }
  return "";
}
