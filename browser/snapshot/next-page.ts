// A page after a navigation, in which each long part that the last page had too is one line.

import type { TreeNode } from "../../injected/wire.js";
import { briefDiff, briefLines, WHOLE_PAGE } from "./brief.js";
import { textKeyOf } from "./edits.js";
import type { Line } from "./render.js";
import { childrenOf, flatten, isRecord, refsIn, roleOf, withoutCards } from "./tree.js";

/** A shorter part costs little more than the line that would stand for it, and its refs save a call. */
const MIN_MENU_LINES = 4;
const MIN_CONTENT_LINES = 8;
/** How many places of the last page are tried for a line that it had many times. */
const MAX_PLACES = 20;
/** ARIA's names for what surrounds the content on every page of a site. */
const MENU_ROLES = /^(navigation|banner|contentinfo|complementary|menubar|menu|toolbar|search)$/;
/** A form that comes back is there to be filled in again, and a message that comes again is news. The main part is opened up. */
const WANTED_ROLES = /^(main|textbox|combobox|spinbutton|listbox|checkbox|radio|date|file|alert|alertdialog|dialog|status)$/;

const isMenu = (node: TreeNode): boolean => MENU_ROLES.test(roleOf(node));

/** The fields in a list's rows or in a menu do not count. */
const isWanted = (node: TreeNode): boolean =>
  WANTED_ROLES.test(roleOf(node)) || (!isRecord(node) && !isMenu(node) && childrenOf(node).some(isWanted));

class LastPage {
  readonly #places = new Map<string, { siblings: TreeNode[]; index: number }[]>();

  constructor(nodes: TreeNode[]) {
    this.#add(nodes);
  }

  #add(nodes: TreeNode[]): void {
    const siblings = withoutCards(nodes);
    for (const [index, node] of siblings.entries()) {
      const places = this.#places.get(textKeyOf(node)) ?? [];
      if (places.length < MAX_PLACES) this.#places.set(textKeyOf(node), [...places, { siblings, index }]);
      this.#add(childrenOf(node));
    }
  }

  /** How many of the nodes, from `start` on, it had one after the other. */
  countRepeated(nodes: TreeNode[], start: number, isInMenu: boolean): number {
    const counts = (this.#places.get(textKeyOf(nodes[start] as TreeNode)) ?? []).map(({ siblings, index }) => {
      for (let count = 0; ; count++) {
        const [old, now] = [siblings[index + count], nodes[start + count]];
        if (old === undefined || now === undefined || textKeyOf(old) !== textKeyOf(now) || (!isInMenu && isWanted(now)))
          return count;
      }
    });
    return Math.max(0, ...counts);
  }
}

function folded(last: LastPage, all: TreeNode[], depth: number, isInMenu: boolean, into: Line[]): Line[] {
  const nodes = withoutCards(all);
  for (let index = 0; index < nodes.length; ) {
    const node = nodes[index] as TreeNode;
    const run = nodes.slice(index, index + last.countRepeated(nodes, index, isInMenu));
    const lines = flatten(run);
    const isLinks = lines.filter((line) => roleOf(line) === "link").length * 2 > lines.length;
    const folds = lines.length >= (isInMenu || isLinks || run.some(isMenu) ? MIN_MENU_LINES : MIN_CONTENT_LINES);
    if (folds) into.push({ mark: "=", depth, summary: { kind: "repeated", node, lines: lines.length, refs: refsIn(run) } });
    // A row that differs at all is printed whole, and a list of options is cut as in any diff.
    else if (roleOf(node) === "row" || roleOf(node) === "listbox") for (const line of briefLines([node], depth)) into.push(line);
    else {
      into.push({ depth, node });
      folded(last, childrenOf(node), depth + 1, isInMenu || isMenu(node), into);
    }
    index += folds ? run.length : 1;
  }
  return into;
}

export function nextPage(before: TreeNode[], after: TreeNode[]): Line[] {
  const lines = folded(new LastPage(before), after, 0, false, []);
  return lines.some(({ mark }) => mark === "=") ? [WHOLE_PAGE, ...lines] : briefDiff([], after);
}
