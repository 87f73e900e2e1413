import { runningAction } from "../act/action.js";
import { tick } from "../changes/mutations.js";
import { intersect, surfaceOf, viewportRect } from "../dom/layout.js";
import { focusedElement } from "../dom/nodes.js";
import { blockingDialog } from "../dom/query.js";
import { noteLandmarks } from "../identity/history/routes.js";
import { type Reader, refOf } from "../refs/table.js";
import { resolve } from "../refs/target.js";
import type { Matched, SnapshotOptions, SnapshotPart, TreeElement, TreeNode } from "../wire.js";
import { entryOf } from "./entry.js";
import { frameNode } from "./frame.js";
import { type Item, isActionable } from "./item.js";
import { outline } from "./outline.js";
import { stamp } from "./stamp.js";

/** Deeper nodes become siblings, so that no code that follows the tree can run out of stack. */
const MAX_DEPTH = 48;

/** Whether a control's line already gives the text beside it, as a dropdown's gives its choice. */
const isTextOf = (control: TreeNode | undefined, text: TreeNode | undefined): boolean =>
  typeof control === "object" && typeof text === "string" && control.role === "combobox" && control.states?.text === text;

/** Turns the outline into plain data, and gives out the refs. */
class TreeBuilder {
  /** The last open modal dialog. */
  modal: TreeElement | undefined;
  readonly #reader: Reader;
  readonly #focused: Element | undefined;

  constructor(private readonly options: SnapshotOptions) {
    this.#reader = { client: options.client, time: tick(), seesOnlyChanges: options.forChanges };
    noteLandmarks(true);
    this.#focused = options.forChanges ? undefined : focusedElement();
  }

  build(top: Item): TreeNode[] {
    const { interactive = false } = this.options;
    const nodes: TreeNode[] = [];
    const stack = [{ items: [top] as Item["children"], next: 0, into: nodes, depth: 0 }];
    for (let level = stack.at(-1); level; level = stack.at(-1)) {
      const item = level.items[level.next++];
      if (item === undefined) stack.pop();
      else if (typeof item === "string") {
        if (!interactive && !isTextOf(level.into.at(-1), item)) level.into.push(item);
      } else if (item.kind === "frame") level.into.push(frameNode(item.element, item.clip));
      else {
        const { node: model, children } = entryOf(item, this.options);
        const inner = model && children.length > 0 && level.depth < MAX_DEPTH ? [] : undefined;
        if (isTextOf(model, level.into.at(-1))) level.into.pop();
        if (model) level.into.push(this.#nodeOf(item, model, inner));
        if (children.length > 0)
          stack.push({ items: children, next: 0, into: inner ?? level.into, depth: level.depth + (inner ? 1 : 0) });
      }
    }
    return nodes;
  }

  #nodeOf(item: Item, { role, name, states, rows, compound }: TreeElement, children: TreeNode[] | undefined): TreeElement {
    const ref = isActionable(item) ? refOf(item.element, this.#reader) : undefined;
    const isFocused = ref !== undefined && item.element === this.#focused;
    if (states?.modal && ref === undefined) this.modal = { role, name };
    return { role, name, ref, states: isFocused ? { ...states, focused: true } : states, rows, compound, children };
  }
}

/** Behind a native modal dialog everything is inert, so the dialog is all there is. */
export const readableRoot = (): Element | null => blockingDialog() ?? document.body ?? document.documentElement;

export function snapshot(options: SnapshotOptions): Matched<SnapshotPart> {
  // The action's effects so far decide which of its client's refs still work.
  if (options.forChanges) runningAction()?.noteEffects();
  const target = options.target && resolve(options.target);
  const root = target ? surfaceOf(target.element) : readableRoot();
  const builder = new TreeBuilder(options);
  const clip = options.viewport ? intersect(viewportRect(), options.clip ?? viewportRect()) : undefined;
  const nodes = root ? builder.build(outline(root, clip, options)) : [];
  // Such a dialog is usually last in the page, where a budget would cut it off.
  if (builder.modal && !target && !blockingDialog()) nodes.unshift({ ...builder.modal, covers: true });
  return { title: document.title, stamp: stamp(), nodes, match: target?.match };
}
