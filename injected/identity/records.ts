// Finds, by structure alone, the records that an element belongs to.
import { roleOf } from "../aria/roles.js";
import { childrenOf, closest, contains, nextSiblingOf, parentOf, previousSiblingOf, tagOf } from "../dom/nodes.js";
import { perPass } from "../dom/pass.js";
import { type Piece, type RecordKind, type RecordPrint, textOf } from "./fingerprint.js";
import { holderOf, isRowByRole, keysOf, piecesOf } from "./pieces.js";
import { isRepeated, nameOfRow, type Place, readRecord, readRow, run } from "./readers.js";

const MAX_HOPS = 60;
const MAX_RUN = 8;
const MAX_BOX_HOPS = 3;
const MAX_BOX_PIECES = 12;

/** The page's heading says nothing of what is in these. */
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

export function standingOf(row: Element): NonNullable<RecordPrint["standing"]> {
  const [parent, name] = [parentOf(row), visibleName(row)];
  const siblings = parent && siblingsByName(parent);
  if (name === "" || (siblings?.get(name)?.length ?? 0) > 1) return "shared";
  return (siblings?.size ?? 0) > 1 ? "unique" : "alone";
}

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

/** The tags that repeat among the branches, and on which sides their labels are, where labels lie between them. */
const layoutOf = perPass((branches: Set<Node>): { tags: Map<string, Node[]>; sides?: [boolean, boolean] } => {
  const nodes = [...branches];
  const hasText = (node: Node | undefined, step: (node: Node) => Node | null): boolean =>
    !!node && run(node, step, 1, (each) => branches.has(each)).length > 0;
  const [before, after] = [hasText(nodes[0], previousSiblingOf), hasText(nodes.at(-1), nextSiblingOf)];
  const isLabelled = nodes.slice(0, -1).some((node) => hasText(node, nextSiblingOf));
  return { tags: Map.groupBy(nodes, tagOf), sides: isLabelled ? [before || !after, after || !before] : undefined };
});

export interface Traits {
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
    private readonly traits: Traits,
  ) {
    this.#branches = traits.lookAlikes.length > 1 ? branchesOf(traits.lookAlikes) : undefined;
    this.#needsHeading = this.#needsLandmark = !traits.isLink;
    this.#needsBox = !traits.isLink && !traits.isField;
    this.#needsMonth = /^\p{Nd}{1,2}$/u.test(traits.label);
  }

  /** Whether the piece is only the element's own text. A chip's text, which its button's label repeats, still names the chip. */
  #isOwn(piece: Piece): boolean {
    const holder = holderOf(piece);
    return this.traits.label.includes(piece.text) && (this.traits.isField || !holder || contains(this.element, holder));
  }

  #add(kind: RecordKind, hops: number, place: Place, span?: RecordPrint["span"]): Piece[] {
    const pieces = readRecord({ kind, span }, place);
    const standing = kind === "row" ? standingOf(place.root) : undefined;
    if (pieces.length > 0 || /^(form|dialog|landmark)$/.test(kind)) this.records.push({ kind, hops, pieces, standing, span });
    return pieces;
  }

  /** The children of this ancestor's parent that hold look-alikes, where this is the first place that they part. */
  #forkAt(root: Element): Set<Node> | undefined {
    const parent = parentOf(root);
    const fork = this.#hasForked || !parent ? undefined : this.#branches?.get(parent);
    if (!fork || fork.size < 2) return undefined;
    this.#hasForked = true;
    this.#needsBox = false;
    return (layoutOf(fork).tags.get(tagOf(root))?.length ?? 0) > 1 ? fork : undefined;
  }

  #addRow(hops: number, place: Place): void {
    const names = (piece: Piece): boolean =>
      piece.kind !== "control" && piece.kind !== "address" && (hops === 0 || !this.#isOwn(piece));
    if (!this.#add("row", hops, place).some(names)) return;
    this.#inRow = true;
    this.#needsBox = this.#needsLandmark = false;
  }

  /** A small box with text is a card, even when it is the only one. So is a pane further up that opens with a heading. */
  #addBox(hops: number, place: Place): void {
    const pieces = piecesOf(place.root, "box");
    const own = pieces.filter((piece) => !this.#isOwn(piece));
    if (own.length === 0) return;
    this.#needsBox = false;
    if (pieces.length <= MAX_BOX_PIECES && (hops <= MAX_BOX_HOPS || own[0]?.kind === "heading")) this.#add("box", hops, place);
  }

  #addBeside(hops: number, place: Place, fork: Set<Node>): void {
    const { sides } = layoutOf(fork);
    const count = (step: (node: Node) => Node | null): number => run(place.root, step, MAX_RUN, (node) => fork.has(node)).length;
    if (sides) this.#add("beside", hops, place, [sides[0] ? count(previousSiblingOf) : 0, sides[1] ? count(nextSiblingOf) : 0]);
  }

  visit(hops: number, place: Place): void {
    const { root } = place;
    const role = roleOf(root);
    const isBody = root === document.body;
    const kind = isBody ? undefined : kindOf(root);
    const fork = isBody ? undefined : this.#forkAt(root);
    const isRow = kind === "row" || (kind === "repeated" && !this.traits.isField);
    if (hops === 0) {
      if (isRow && readRow(root).filter((piece) => piece.kind !== "address").length > 1) this.#addRow(hops, place);
    } else if (fork || (isRow && !this.#inRow)) this.#addRow(hops, place);
    else if (kind === "form" || kind === "dialog") {
      this.#add(this.#inRow ? "outer" : kind, hops, place);
      this.#needsBox = false;
    } else if (kind) this.#add(kind === "opener" ? kind : "outer", hops, place);
    else if (this.#needsBox && !isBody && !LANDMARK_ROLES.test(role)) this.#addBox(hops, place);
    if (fork && tagOf(root) === "td") this.#add("column", hops, place);
    if (fork && (!this.#inRow || standingOf(root) === "shared")) this.#addBeside(hops, place, fork);
    if (hops === 0) return;
    if (this.#needsMonth && hops <= MAX_RUN) this.#needsMonth = this.#add("month", hops, place).length === 0;
    if (this.#needsHeading) this.#add("heading", hops, place);
    if (APART_ROLES.test(role)) this.#needsHeading = this.#needsBox = false;
    if (this.#needsLandmark && (isBody || LANDMARK_ROLES.test(role))) {
      this.#add("landmark", hops, place);
      this.#needsLandmark = this.#needsBox = false;
    }
  }
}

export function recordsOf(element: Element, traits: Traits): RecordPrint[] {
  const finder = new Finder(element, traits);
  let [root, child]: [Element | undefined, Element] = [element, element];
  for (let hops = 0; root && root !== document.documentElement && hops <= MAX_HOPS; hops++) {
    finder.visit(hops, { root, child });
    [root, child] = [parentOf(root), root];
  }
  return finder.records;
}
