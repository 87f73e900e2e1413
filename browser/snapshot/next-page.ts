// A page after a navigation, in which each menu that the last page had too is one line.
import type { TreeNode } from "../../injected/wire.js";
import { briefDiff, briefLines, WHOLE_PAGE } from "./brief.js";
import { type Line, nodeText } from "./render.js";
import { childrenOf, flatten, isCard, isElement, refsIn, roleOf } from "./tree.js";

/** A shorter menu costs little more than the line that would stand for it, and its refs save a call. */
const MIN_FOLDED_LINES = 5;
/** ARIA's names for what surrounds the content on every page of a site. */
const SITE_ROLES = /^(navigation|banner|contentinfo|complementary|menubar|menu)$/;
const MENU_ITEM_ROLES = /^(link|menuitem|tab|treeitem)$/;
const MENU_PART_ROLES = /^(text|heading|img|listitem|button|clickable)$/;

/** Equal for a part of one page and the same part of another, whose refs differ. */
function keyOf(node: TreeNode): string {
  return isElement(node) ? `${nodeText({ ...node, ref: undefined })}(${childrenOf(node).map(keyOf).join("\n")})` : node;
}

/** Outside a landmark, a menu is known by being mostly links, with no field or table among them. */
function isMenu(lines: TreeNode[]): boolean {
  const roles = lines.map(roleOf).filter((role) => role !== "listitem");
  const items = roles.filter((role) => MENU_ITEM_ROLES.test(role));
  return items.length * 2 > roles.length && roles.every((role) => MENU_ITEM_ROLES.test(role) || MENU_PART_ROLES.test(role));
}

const withoutCards = (nodes: TreeNode[]): TreeNode[] =>
  nodes.flatMap((node) => (isCard(node) ? withoutCards(childrenOf(node)) : node));

function folded(known: Set<string>, nodes: TreeNode[], depth: number, isInSitePart: boolean): Line[] {
  const lines: Line[] = [];
  let run: TreeNode[] = [];
  const unfolded = (node: TreeNode): Line[] =>
    childrenOf(node).length < 2 || roleOf(node) === "listbox"
      ? briefLines([node], depth)
      : [{ depth, node }, ...folded(known, childrenOf(node), depth + 1, isInSitePart || SITE_ROLES.test(roleOf(node)))];
  const endRun = (): void => {
    const [all, [node = ""]] = [flatten(run), run];
    const folds = all.length >= MIN_FOLDED_LINES && (isInSitePart || SITE_ROLES.test(roleOf(node)) || isMenu(all));
    const summary = { kind: "repeated", node, lines: all.length, refs: refsIn(run) } as const;
    for (const line of folds ? [{ mark: "=", depth, summary } as const] : run.flatMap(unfolded)) lines.push(line);
    run = [];
  };
  for (const node of withoutCards(nodes)) {
    const isPlain = isInSitePart || MENU_ITEM_ROLES.test(roleOf(node)) || MENU_PART_ROLES.test(roleOf(node));
    const isKnown = known.has(keyOf(node));
    if (!isKnown || !isPlain) endRun();
    if (isKnown) run.push(node);
    else for (const line of unfolded(node)) lines.push(line);
    if (!isPlain) endRun();
  }
  endRun();
  return lines;
}

export function nextPage(before: TreeNode[], after: TreeNode[]): Line[] {
  const lines = folded(new Set(flatten(before).map(keyOf)), after, 0, false);
  return lines.some(({ mark }) => mark === "=") ? [WHOLE_PAGE, ...lines] : briefDiff([], after);
}
