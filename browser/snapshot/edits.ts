// Matches the nodes of two trees, and lists what came, went, changed and moved.
import type { TreeNode } from "../../injected/wire.js";
import { align, type Hunk, trimmed } from "./align.js";
import { nodeText } from "./render.js";
import { firstWordsOf } from "./titles.js";
import {
  childrenOf,
  headingsOver,
  isCard,
  isElement,
  isRecord,
  isSameTree,
  optionsOf,
  refsIn,
  roleOf,
  textOf,
  withoutCards,
} from "./tree.js";

export type Edit =
  | { kind: "gone"; nodes: TreeNode[] }
  | { kind: "new"; node: TreeNode }
  | { kind: "changed"; old: TreeNode; node: TreeNode; inner: Edit[] };

const keys = new WeakMap<object, string>();

/** Equal for two nodes that are the same with all that is in them. */
export function wholeKeyOf(node: TreeNode): string {
  if (!isElement(node)) return node;
  let key = keys.get(node);
  if (key === undefined) {
    key = `\0${nodeText(node)}${optionsOf(node) ?? ""}(${childrenOf(node).map(wholeKeyOf).join("\n")})`;
    keys.set(node, key);
  }
  return key;
}

const textKeys = new WeakMap<object, string>();

/** The same, but for their refs. */
export function textKeyOf(node: TreeNode): string {
  if (!isElement(node)) return node;
  if (!textKeys.has(node))
    textKeys.set(node, `\0${nodeText({ ...node, ref: undefined })}(${withoutCards(childrenOf(node)).map(textKeyOf).join("\n")})`);
  return textKeys.get(node) as string;
}

/** Equal for a node and what it has become, whatever its ref and states are. */
const nameKeyOf = (node: TreeNode): string => `${roleOf(node)} ${isRecord(node) ? firstWordsOf(node) : textOf(node)}`;

/** A record whose first words changed may still have its refs. */
const refKeyOf = (node: TreeNode): string => (isRecord(node) ? `${roleOf(node)} ${refsIn([node])[0]}` : nameKeyOf(node));

/**
 * A card is known by having siblings like it, so the last one of a list is only loose lines. The other tree's card is
 * taken apart to match them.
 */
function loosened(nodes: TreeNode[], others: TreeNode[]): TreeNode[] {
  if (!nodes.some(isCard)) return nodes;
  const loose = new Set(others.filter((node) => !isCard(node)).map(nameKeyOf));
  const cards = new Set(others.filter(isCard).map(nameKeyOf));
  const isLoose = (node: TreeNode): boolean => {
    const [first = ""] = childrenOf(node);
    return isCard(node) && !cards.has(nameKeyOf(node)) && (loose.has(nameKeyOf(first)) || isLoose(first));
  };
  return nodes.some(isLoose)
    ? loosened(
        nodes.flatMap((node) => (isLoose(node) ? childrenOf(node) : node)),
        others,
      )
    : nodes;
}

function refined(hunks: Hunk<TreeNode>[], keyOf: (node: TreeNode) => string): Hunk<TreeNode>[] {
  return hunks.flatMap((hunk) => (hunk.same ? hunk : (align(hunk.old, hunk.now, keyOf) ?? hunk)));
}

export function editsBetween(before: TreeNode[], after: TreeNode[]): Edit[] {
  const [old, now] = trimmed(before, after, isSameTree);
  const all = { old: loosened(old, now), now: loosened(now, old), same: false };
  // A card that passes a heading has moved, and the heading has not.
  const under = new Map(
    [all.old, all.now].flatMap((nodes) => headingsOver(nodes).map((heading, index) => [nodes[index], heading] as const)),
  );
  const different = refined([all], (node) => wholeKeyOf(node) + (isRecord(node) ? under.get(node) : "")).filter(
    (hunk) => !hunk.same,
  );
  return refined(refined(different, nameKeyOf), refKeyOf).flatMap((hunk): Edit[] => {
    if (!hunk.same) return [{ kind: "gone", nodes: hunk.old }, ...hunk.now.map((node): Edit => ({ kind: "new", node }))];
    return hunk.now.map((node, index) => {
      const was = hunk.old[index] as TreeNode;
      return { kind: "changed", old: was, node, inner: editsBetween(childrenOf(was), childrenOf(node)) };
    });
  });
}

/** What went from anywhere in the tree. */
export const goneIn = (edits: Edit[]): TreeNode[] =>
  edits.flatMap((edit) => (edit.kind === "gone" ? edit.nodes : edit.kind === "changed" ? goneIn(edit.inner) : []));

export const newIn = (edits: Edit[]): TreeNode[] =>
  edits.flatMap((edit) => (edit.kind === "new" ? [edit.node] : edit.kind === "changed" ? newIn(edit.inner) : []));
