// The outline's nodes: what is worth a line in a snapshot, before it is named and given a ref.
import type { Rect } from "../../rpc/shapes.js";
import type { States, TreeElement } from "../wire.js";

export interface Item {
  element: Element;
  /** A `text` is a line of text that has states. */
  kind: "control" | "scroller" | "group" | "row" | "card" | "label" | "frame" | "text";
  role: string;
  children: Part[];
  /** The text inside it that a person sees, which its name may already give. */
  ownText: string;
  /** The same, of text that is kept though no person sees it. */
  unseenText: string;
  /** Controls anywhere inside it. */
  controls: number;
  nesting: number;
  /** States that the walk found, which the element alone does not tell. */
  states: States | undefined;
  clip?: Rect;
  entry: Entry | undefined;
}

/** A string is a line of text. */
export type Part = Item | string;

/** What a snapshot says of an item. */
export interface Entry {
  /** The kind of snapshot that it is for. */
  interactive: boolean;
  /** Without its ref and children. Undefined where the item is not worth a node, and its children then take its place. */
  node?: TreeElement;
  children: Part[];
}

export const newItem = (element: Element, kind: Item["kind"], role: string, nesting: number): Item => ({
  element,
  kind,
  role,
  children: [],
  ownText: "",
  unseenText: "",
  controls: 0,
  nesting,
  states: undefined,
  entry: undefined,
});

export const textItem = ({ element, nesting }: Item, ownText: string, states: States): Item => ({
  ...newItem(element, "text", "text", nesting),
  ownText,
  states,
});

export const isActionable = ({ kind }: Item): boolean => kind === "control" || kind === "scroller";

/** A row's line is only worth its tokens where it ties controls to their text. */
export const isPlainRow = ({ kind, role, controls, children }: Item): boolean =>
  kind === "row" && (!role || controls === 0 || children.length < 2);

/** Its children, with each card's in place of the card. */
export const contentOf = ({ children }: Item): Part[] =>
  children.flatMap((child) => (typeof child !== "string" && child.kind === "card" ? contentOf(child) : child));

/** A copy with more states on its first line. The part itself may be kept for the next snapshot, and stays as it is. */
export function withStates(part: Part, holder: Item, states: States): Part {
  if (typeof part === "string") return textItem(holder, part, states);
  const [first, ...rest] = part.children;
  if (first !== undefined && (part.kind === "card" || isPlainRow(part)))
    return { ...part, children: [withStates(first, part, states), ...rest], entry: undefined };
  return { ...part, states: { ...part.states, ...states }, entry: undefined };
}
