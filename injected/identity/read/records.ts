// Finds, by structure alone, the records that an element belongs to.
import { roleOf } from "../../aria/roles.js";
import { childrenOf, closest, contains, nextSiblingOf, parentOf, previousSiblingOf, tagOf } from "../../dom/nodes.js";
import { perPass } from "../../dom/pass.js";
import { type Piece, type RecordKind, type RecordPrint, textOf } from "../fingerprint.js";
import { holderOf, isRowByRole, keysOf, piecesOf } from "./pieces.js";
import { type Ancestor, isRepeated, nameOfRow, readRecord, readRow, siblingsWithText } from "./record-text.js";

const MAX_HOPS = 60;
const MAX_RUN = 8;
const MAX_BOX_HOPS = 3;
const MAX_BOX_PIECES = 12;

/** A heading outside one of these is about the page, and not about what is inside it. */
const APART_ROLES = /^(navigation|banner|contentinfo|complementary|main|search|tablist|menu|menubar|listbox|dialog|alertdialog)$/;
const LANDMARK_ROLES =
  /^(navigation|banner|contentinfo|complementary|main|search|tablist|menu|menubar|toolbar|dialog|alertdialog)$/;

const kindOf = perPass((element: Element): RecordKind | "repeated" | undefined => {
  const role = roleOf(element);
  if (isRowByRole(element)) return "row";
  if (role === "form" || role === "alert" || tagOf(element) === "fieldset") return "form";
  if (role === "menu") return "opener";
  if (role.endsWith("dialog")) return "dialog";
  return isRepeated(element) ? "repeated" : keysOf(element).length > 0 ? "outer" : undefined;
});

export const nearestRow = (element: Element): Element | undefined =>
  closest(parentOf(element), (each) => /^(row|repeated|outer)$/.test(kindOf(each) ?? ""));

/** Keys are left out, since one that is only a position would make every row unique. */
const visibleName = (row: Element): string => textOf(nameOfRow(row).filter((piece) => piece.kind !== "key"));

const siblingsByName = perPass((parent: Element): Map<string, Element[]> => Map.groupBy([...childrenOf(parent)], visibleName));

export function namingOf(row: Element): NonNullable<RecordPrint["naming"]> {
  const [parent, name] = [parentOf(row), visibleName(row)];
  const siblings = parent && siblingsByName(parent);
  if (name === "" || (siblings?.get(name)?.length ?? 0) > 1) return "shared";
  return (siblings?.size ?? 0) > 1 ? "unique" : "alone";
}

const keyTextOf = (row: Element): string => textOf(readRow(row).filter(({ kind }) => kind === "key"));
const keysUnder = perPass((parent: Element): string[] => [...childrenOf(parent)].map(keyTextOf).filter(Boolean));

/** An attribute that rows share, such as data-qa-id="order-row", is no key. One that counts up from row to row may be a position. */
export function keyStrengthOf(row: Element): "strong" | "weak" | undefined {
  const [key, keys] = [keyTextOf(row), keysUnder(parentOf(row) ?? row)];
  if (!key || keys.indexOf(key) !== keys.lastIndexOf(key)) return undefined;
  // With no sibling to differ from, only a number past the first positions suggests a key.
  if (keys.length < 2) return /[2-9]|\d\d/.test(key) ? "weak" : undefined;
  const stepped = (step: number): string => key.replace(/\d+(?!.*\d)/s, (number) => String(Number(number) + step));
  return key.length <= 3 || keys.includes(stepped(1)) || keys.includes(stepped(-1)) ? "weak" : "strong";
}

export const isInOtherRows = (row: Element, label: string): boolean =>
  [...childrenOf(parentOf(row) ?? row)].some((other) => other !== row && readRow(other).some(({ text }) => text === label));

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

/** The branches by tag. In a flat list such as `Ash [Remove] Elm [Remove]`, also whether the texts stand before or after them. */
const layoutOf = perPass((branches: Set<Node>): { tags: Map<string, Node[]>; sides?: [boolean, boolean] } => {
  const nodes = [...branches];
  const hasText = (node: Node | undefined, step: (node: Node) => Node | null): boolean =>
    !!node && siblingsWithText(node, step, 1, (each) => branches.has(each)).length > 0;
  const [before, after] = [hasText(nodes[0], previousSiblingOf), hasText(nodes.at(-1), nextSiblingOf)];
  const isLabelled = nodes.slice(0, -1).some((node) => hasText(node, nextSiblingOf));
  return { tags: Map.groupBy(nodes, tagOf), sides: isLabelled ? [before || !after, after || !before] : undefined };
});

export interface Clues {
  lookAlikes: Element[];
  label: string;
  isField: boolean;
  /** A link with a real address needs no heading to say what it is about. */
  isLink: boolean;
}

class Finder {
  readonly records: RecordPrint[] = [];
  readonly #branches: Map<Element, Set<Node>> | undefined;
  #hasForked = false;
  #inRow = false;
  #needsBox: boolean;
  #needsHeading: boolean;
  #needsLandmark: boolean;
  #needsMonth: boolean;

  constructor(
    private readonly element: Element,
    private readonly clues: Clues,
  ) {
    this.#branches = clues.lookAlikes.length > 1 ? branchesOf(clues.lookAlikes) : undefined;
    this.#needsHeading = this.#needsLandmark = !clues.isLink;
    this.#needsBox = !clues.isLink && !clues.isField;
    this.#needsMonth = /^\p{Nd}{1,2}$/u.test(clues.label);
  }

  /** Whether the piece is the element's own text. In a chip `Elm [Remove Elm]`, "Elm" is outside the button, and so is not. */
  #isOwn(piece: Piece): boolean {
    const holder = holderOf(piece);
    return this.clues.label.includes(piece.text) && (this.clues.isField || !holder || contains(this.element, holder));
  }

  #add(kind: RecordKind, hops: number, ancestor: Ancestor, span?: RecordPrint["span"]): Piece[] {
    const pieces = readRecord({ kind, span }, ancestor);
    const naming = kind === "row" ? namingOf(ancestor.root) : undefined;
    if (pieces.length > 0 || /^(form|dialog|landmark)$/.test(kind)) this.records.push({ kind, hops, pieces, naming, span });
    return pieces;
  }

  /** Where look-alikes first branch off from this element, the branches are the rows of a list. Returns them at that level alone. */
  #forkAt(root: Element): Set<Node> | undefined {
    const parent = parentOf(root);
    const fork = this.#hasForked || !parent ? undefined : this.#branches?.get(parent);
    if (!fork || fork.size < 2) return undefined;
    this.#hasForked = true;
    this.#needsBox = false;
    return (layoutOf(fork).tags.get(tagOf(root))?.length ?? 0) > 1 ? fork : undefined;
  }

  #addRow(hops: number, ancestor: Ancestor): void {
    const names = (piece: Piece): boolean =>
      piece.kind !== "control" && piece.kind !== "address" && (hops === 0 || !this.#isOwn(piece));
    if (!this.#add("row", hops, ancestor).some(names)) return;
    this.#inRow = true;
    this.#needsBox = this.#needsLandmark = false;
  }

  /** A small box with text is a card, even when it is the only one. So is a pane further up that opens with a heading. */
  #addBox(hops: number, ancestor: Ancestor): void {
    const pieces = piecesOf(ancestor.root, "box");
    const own = pieces.filter((piece) => !this.#isOwn(piece));
    if (own.length === 0) return;
    this.#needsBox = false;
    if (pieces.length <= MAX_BOX_PIECES && (hops <= MAX_BOX_HOPS || own[0]?.kind === "heading")) this.#add("box", hops, ancestor);
  }

  #addBeside(hops: number, ancestor: Ancestor, fork: Set<Node>): void {
    const { sides } = layoutOf(fork);
    const count = (step: (node: Node) => Node | null): number =>
      siblingsWithText(ancestor.root, step, MAX_RUN, (node) => fork.has(node)).length;
    if (sides)
      this.#add("beside", hops, ancestor, [sides[0] ? count(previousSiblingOf) : 0, sides[1] ? count(nextSiblingOf) : 0]);
  }

  visit(hops: number, ancestor: Ancestor): void {
    const { root } = ancestor;
    const role = roleOf(root);
    const isBody = root === document.body;
    const kind = isBody ? undefined : kindOf(root);
    const fork = isBody ? undefined : this.#forkAt(root);
    const isRow = kind === "row" || (kind === "repeated" && !this.clues.isField);
    if (hops === 0) {
      if (isRow && readRow(root).filter((piece) => piece.kind !== "address").length > 1) this.#addRow(hops, ancestor);
    } else if (fork || (isRow && !this.#inRow)) this.#addRow(hops, ancestor);
    else if (kind === "form" || kind === "dialog") {
      this.#add(this.#inRow ? "outer" : kind, hops, ancestor);
      this.#needsBox = false;
    } else if (kind) this.#add(kind === "opener" ? kind : "outer", hops, ancestor);
    else if (this.#needsBox && !isBody && !LANDMARK_ROLES.test(role)) this.#addBox(hops, ancestor);
    if (fork && tagOf(root) === "td") this.#add("column", hops, ancestor);
    if (fork && (!this.#inRow || namingOf(root) === "shared")) this.#addBeside(hops, ancestor, fork);
    if (hops === 0) return;
    if (this.#needsMonth && hops <= MAX_RUN) this.#needsMonth = this.#add("month", hops, ancestor).length === 0;
    const isUntitled = this.#needsHeading && !this.clues.isField && this.records.every(({ kind }) => kind === "landmark");
    if (isUntitled && hops <= MAX_BOX_HOPS && !isBody) this.#add("title", hops, ancestor);
    if (this.#needsHeading) this.#add("heading", hops, ancestor);
    if (APART_ROLES.test(role)) this.#needsHeading = this.#needsBox = false;
    if (this.#needsLandmark && (isBody || LANDMARK_ROLES.test(role))) {
      this.#add("landmark", hops, ancestor);
      this.#needsLandmark = this.#needsBox = false;
    }
  }
}

export function recordsOf(element: Element, clues: Clues): RecordPrint[] {
  const finder = new Finder(element, clues);
  let [root, child]: [Element | undefined, Element] = [element, element];
  for (let hops = 0; root && root !== document.documentElement && hops <= MAX_HOPS; hops++) {
    finder.visit(hops, { root, child });
    [root, child] = [parentOf(root), root];
  }
  return finder.records;
}
