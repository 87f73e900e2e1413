import type { Rect } from "../../rpc/shapes.js";
import { runningAction } from "../act/action.js";
import { hintOf } from "../aria/hint.js";
import { nameOf } from "../aria/names.js";
import { WIDGET_ROLES } from "../aria/roles.js";
import { isModal, jsonString, sortOf, statesOf } from "../aria/states.js";
import { compoundOf } from "../compound.js";
import { frameIdOf, frameMatrix, mapped } from "../dom/frames.js";
import { area, intersect, isScrollable, rectOf, styleOf, surfaceOf, viewportRect } from "../dom/layout.js";
import { attr, cut, focusedElement, squash } from "../dom/nodes.js";
import { blockingDialog } from "../dom/query.js";
import { tick } from "../identity/changes.js";
import { type Reader, refOf } from "../refs/table.js";
import { resolve } from "../refs/target.js";
import type { FrameSlot, Matched, SnapshotOptions, SnapshotPart } from "../wire.js";
import { type Item, MAX_CLICKABLE_NAME, outline } from "./outline.js";
import { stamp } from "./stamp.js";
import { rowCounts } from "./table.js";

const MAX_INDENT = 16;
const IMITATES_REF = /^[^\p{L}\p{N}[]*(?=\[\d+\](?: |$))|(?=\[\d+\] [\w-]+ ")/gu;

/** A backslash goes before any bracket that could be read as the start of a ref line. */
const defused = (text: string): string => (text.includes("[") ? text.replace(IMITATES_REF, "$&\\") : text);
const compact = (text: string): string => text.replace(/[\s\p{Cs}]/gu, "");

/** The item's text, where its name does not already give it. */
function textBeyondName({ ownText }: Item, name: string): string {
  if (ownText === name) return "";
  const text = squash(ownText);
  return name.includes(text) || compact(name).includes(compact(text)) ? "" : text;
}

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

/** A closed drawer or dialog often stays in the page, off screen or faded out. */
function isPutAway(dialog: Element): boolean {
  const { opacity, pointerEvents } = styleOf(dialog);
  const box = rectOf(dialog);
  const isOff = area(box) > 0 && area(intersect(box, { ...viewportRect(), y: box.y, h: box.h })) === 0;
  return (isOff || (opacity === "0" && pointerEvents === "none")) && dialog.getAnimations().length === 0;
}

function sizeOf(grid: Element): string {
  const counts = attr(grid, "aria-rowcount") === null ? undefined : rowCounts(grid);
  return counts && counts.drawn < counts.total ? ` (${counts.drawn} of ${counts.total} rows)` : "";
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

  #line(depth: number, text: string): void {
    this.#lines.push(" ".repeat(Math.min(depth, MAX_INDENT)) + text);
  }

  #text(depth: number, text: string): void {
    if (text && !this.options.interactive) this.#line(depth, defused(text.toWellFormed()));
  }

  render(top: Item): void {
    const stack: [Item | string, number][] = [[top, this.options.depth]];
    for (let next = stack.pop(); next; next = stack.pop()) {
      const [item, depth] = next;
      if (typeof item === "string") this.#text(depth, item);
      else {
        const inner = this.#item(item, depth) ? depth + 1 : depth;
        for (let index = item.children.length - 1; index >= 0; index--)
          stack.push([item.children[index] as Item | string, inner]);
      }
    }
  }

  /** True where the item got a line, so that its children are indented. */
  #item(item: Item, depth: number): boolean {
    const { element, kind, role, children } = item;
    if (kind === "frame") {
      this.finish();
      this.parts.push(frameSlot(element, Math.min(depth, MAX_INDENT), item.clip));
      return false;
    }
    if (kind === "control" || kind === "scroller") return this.#actionable(item, depth);
    const modal = role.endsWith("dialog") && isModal(element) && !isPutAway(element);
    if (this.options.interactive && !modal) return false;
    // A row's line is only worth its tokens where it ties controls to their text.
    if (kind === "row" && (!role || item.controls === 0 || children.length < 2) && !sortOf(element)) return false;
    const sort = sortOf(element);
    const name = kind === "row" && !sort ? "" : nameOf(element);
    if (kind === "group" && !modal && (children.length === 0 || (role === "group" && !name))) return false;
    const line = [role, name && jsonString(name), sort].filter(Boolean).join(" ");
    if (modal) this.modal = line;
    this.#line(
      depth,
      line + (modal ? " modal" : role === "progressbar" || role === "meter" ? statesOf(element) : sizeOf(element)),
    );
    if (kind === "label") this.#text(depth + 1, textBeyondName(item, name));
    // A legend or caption is already in the name.
    else if (children[0] === name) children.shift();
    return true;
  }

  #actionable(item: Item, depth: number): boolean {
    const { element, kind } = item;
    const ref = refOf(element, this.#reader);
    let name = nameOf(element);
    if (kind === "control" && !WIDGET_ROLES.has(item.role)) {
      const hasKeptLines =
        !this.options.interactive && item.children.some((child) => typeof child === "string" && child.startsWith("| "));
      name = hasKeptLines ? "" : cut(name, MAX_CLICKABLE_NAME);
      const whole = compact(name);
      item.children = item.children.filter((child) => typeof child !== "string" || !whole.includes(compact(child)));
    }
    let states = kind === "control" ? statesOf(element) : "";
    if (item.role.endsWith("dialog") && isModal(element)) states += " modal";
    if (kind === "scroller" || (item.role === "listbox" && isScrollable(element))) states += " scrollable";
    states += sizeOf(element);
    const hint = nameOf(element) === "" && kind === "control" && hintOf(element);
    if (hint) states = ` hint=${jsonString(hint)}${states}`;
    if (element === this.#focused) states += " focused";
    this.#line(depth, `[${ref}] ${item.role || "generic"} ${jsonString(name)}${states}`);
    this.#text(depth + 1, textBeyondName(item, name));
    const compound = item.role === "link" ? undefined : compoundOf(element);
    if (compound) this.compounds.push({ ref, compound });
    return true;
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
