import type { Rect } from "../../rpc/shapes.js";
import { runningAction } from "../act/action.js";
import { jsonString } from "../aria/states.js";
import { tick } from "../changes/mutations.js";
import { frameIdOf, frameMatrix, mapped } from "../dom/frames.js";
import { intersect, rectOf, surfaceOf, viewportRect } from "../dom/layout.js";
import { attr, cut, focusedElement, squash } from "../dom/nodes.js";
import { blockingDialog } from "../dom/query.js";
import { type Reader, refOf } from "../refs/table.js";
import { resolve } from "../refs/target.js";
import type { FrameSlot, Matched, SnapshotOptions, SnapshotPart } from "../wire.js";
import { entryOf, isActionable } from "./entry.js";
import { type Entry, type Item, outline } from "./outline.js";
import { stamp } from "./stamp.js";

const MAX_INDENT = 16;
const INDENTS = Array.from({ length: MAX_INDENT + 1 }, (_, depth) => " ".repeat(depth));
const IMITATES_REF = /^[^\p{L}\p{N}[]*(?=\[\d+\](?: |$))|(?=\[\d+\] [\w-]+ ")/gu;

/** A backslash goes before any bracket that could be read as the start of a ref line. */
const defused = (text: string): string => (text.includes("[") ? text.replace(IMITATES_REF, "$&\\") : text);

export function frameSlot(owner: Element, depth: number, clip?: Rect): FrameSlot {
  const name = squash(attr(owner, "aria-label") || attr(owner, "title") || attr(owner, "name") || "");
  const slot: FrameSlot = { frame: frameIdOf(owner), label: name ? `iframe ${jsonString(cut(name, 100))}` : "iframe", depth };
  if (!clip) return slot;
  const { x, y, w, h } = intersect(rectOf(owner), clip);
  const inward = frameMatrix(owner).inverse();
  const [from, to] = [mapped(inward, { x, y }), mapped(inward, { x: x + w, y: y + h })];
  return {
    ...slot,
    clip: { x: Math.min(from.x, to.x), y: Math.min(from.y, to.y), w: Math.abs(to.x - from.x), h: Math.abs(to.y - from.y) },
  };
}

class Renderer {
  readonly parts: SnapshotPart["parts"] = [];
  readonly compounds: SnapshotPart["compounds"] = [];
  modal: string | undefined;
  #lines: string[] = [];
  readonly #reader: Reader;
  readonly #focused: Element | undefined;

  constructor(private readonly options: SnapshotOptions) {
    this.#reader = { client: options.client, time: tick(), seesOnlyChanges: options.forChanges };
    this.#focused = options.forChanges ? undefined : focusedElement();
  }

  finish(): void {
    if (this.#lines.length > 0) this.parts.push(this.#lines.join("\n"));
    this.#lines = [];
  }

  render(top: Item): void {
    const { interactive = false } = this.options;
    const [stack, depths]: [Item["children"], number[]] = [[top], [Math.min(this.options.depth, MAX_INDENT)]];
    for (let item = stack.pop(); item !== undefined; item = stack.pop()) {
      const depth = depths.pop() as number;
      if (typeof item === "string") {
        if (!interactive) this.#lines.push(INDENTS[depth] + defused(item.toWellFormed()));
      } else if (item.kind === "frame") {
        this.finish();
        this.parts.push(frameSlot(item.element, depth, item.clip));
      } else {
        const entry = entryOf(item, interactive);
        const { line, children } = entry;
        if (line) this.#lines.push(INDENTS[depth] + (isActionable(item) ? this.#withRef(item.element, entry) : line));
        this.modal = entry.modal ?? this.modal;
        for (let index = children.length - 1; index >= 0; index--) {
          stack.push(children[index] as Item | string);
          depths.push(line && depth < MAX_INDENT ? depth + 1 : depth);
        }
      }
    }
  }

  #withRef(element: Element, { line, compound }: Entry): string {
    const ref = refOf(element, this.#reader);
    if (compound) this.compounds.push({ ref, compound });
    return `[${ref}] ${line}${element === this.#focused ? " focused" : ""}`;
  }
}

/** Behind a native modal dialog everything is inert, so the dialog is all there is. */
export const readableRoot = (): Element | null => blockingDialog() ?? document.body ?? document.documentElement;

export function snapshot(options: SnapshotOptions): Matched<SnapshotPart> {
  // The action's effects so far decide which of its client's refs still work.
  if (options.forChanges) runningAction()?.noteEffects();
  const target = options.target && resolve(options.target);
  const root = target ? surfaceOf(target.element) : readableRoot();
  const renderer = new Renderer(options);
  if (root)
    renderer.render(outline(root, options.viewport ? intersect(viewportRect(), options.clip ?? viewportRect()) : undefined));
  renderer.finish();
  const { parts, compounds, modal } = renderer;
  // Such a dialog is usually last in the page, where a budget would cut it off.
  if (modal && !target && !blockingDialog())
    parts.unshift(`${" ".repeat(options.depth)}(covered by modal ${modal}, listed below)`);
  return { title: document.title, stamp: stamp(), parts, compounds, match: target?.match };
}
