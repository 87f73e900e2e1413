// Questions about the tree that a snapshot reads.
import type { TreeElement, TreeNode } from "../../injected/wire.js";

const NO_NODES: TreeNode[] = [];

export const isElement = (node: TreeNode | undefined): node is TreeElement => typeof node === "object";
export const childrenOf = (node: TreeNode): TreeNode[] => (isElement(node) && node.children) || NO_NODES;
export const textOf = (node: TreeNode): string => (isElement(node) ? (node.name ?? "") : node);
export const roleOf = (node: TreeNode): string => (isElement(node) ? node.role : "text");

/** A card has no line of its own: it only holds its lines together. */
export const isCard = (node: TreeNode): boolean => roleOf(node) === "record";
export const isRecord = (node: TreeNode): boolean => /^(record|row|listitem|article)$/.test(roleOf(node));

/** The nodes that get a line, in reading order. */
export function flatten(nodes: TreeNode[], into: TreeNode[] = []): TreeNode[] {
  for (const node of nodes) {
    if (!isElement(node) || node.role !== "record") into.push(node);
    if (isElement(node) && node.children) flatten(node.children, into);
  }
  return into;
}

export const refsIn = (nodes: TreeNode[]): number[] => flatten(nodes).flatMap((node) => (isElement(node) && node.ref) || []);

/** About as many characters as the nodes take in memory. */
export const weightOf = (nodes: TreeNode[]): number =>
  nodes.reduce((sum, node) => {
    if (!isElement(node)) return sum + node.length + 10;
    const rest = node.states || node.compound ? JSON.stringify([node.states, node.compound]).length : 0;
    return sum + 40 + textOf(node).length + rest + weightOf(childrenOf(node));
  }, 0);

/** The focus moves with nearly every action, so it is no change. Parts without it are shared, not copied. */
export function withoutFocus(nodes: TreeNode[]): TreeNode[] {
  let result = nodes;
  nodes.forEach((node, index) => {
    if (!isElement(node)) return;
    const children = node.children && withoutFocus(node.children);
    if (children === node.children && !node.states?.focused) return;
    const { focused: _, ...states } = node.states ?? {};
    result = result.with(index, { ...node, states: Object.keys(states).length > 0 ? states : undefined, children });
  });
  return result;
}

/** A list's options, without which of them are chosen. That is its value. */
export const optionsOf = (node: TreeNode): string | undefined =>
  isElement(node)
    ? node.compound?.options?.map(({ label, disabled }) => `${label}${disabled ? "\0" : ""}`).join("\n")
    : undefined;

const isSameData = (a: unknown, b: unknown): boolean => a === b || JSON.stringify(a) === JSON.stringify(b);

/** Whether two nodes print the same line, and offer the same options. */
export function isSameLine(a: TreeNode, b: TreeNode): boolean {
  if (!isElement(a) || !isElement(b)) return a === b;
  const isSameHead = a.ref === b.ref && a.role === b.role && a.name === b.name && a.isSilent === b.isSilent;
  return isSameHead && isSameData(a.states, b.states) && isSameData(a.rows, b.rows) && optionsOf(a) === optionsOf(b);
}

export function isSameTree(a: TreeNode, b: TreeNode): boolean {
  if (a === b) return true;
  const [old, now] = [childrenOf(a), childrenOf(b)];
  return isSameLine(a, b) && old.length === now.length && old.every((node, index) => isSameTree(node, now[index] as TreeNode));
}

/** The options of each list, by its ref. */
export const listsIn = (nodes: TreeNode[]): Map<number | undefined, string | undefined> =>
  new Map(flatten(nodes).flatMap((node) => (isElement(node) && node.compound ? [[node.ref, optionsOf(node)] as const] : [])));

export const withoutCards = (nodes: TreeNode[]): TreeNode[] =>
  nodes.flatMap((node) => (isCard(node) ? withoutCards(childrenOf(node)) : node));

/** For each node, the text of the last heading before it. */
export function headingsOver(nodes: TreeNode[]): string[] {
  let heading = "";
  return nodes.map((node) => {
    const over = heading;
    if (roleOf(node) === "heading") heading = textOf(node);
    return over;
  });
}
