import { clips, displayOf, editorAround, hasVisibility, isVisible, metric, styleOf } from "./layout.js";
import { attr, ELEMENT, is, isElement, renderedChildren, squash, TEXT, tagOf, typeOf } from "./nodes.js";
import { perPass } from "./pass.js";
import { probe, styleProbe } from "./probes.js";
import { noteVolatileRead } from "./volatile.js";

export interface Visitor<State> {
  /** Returns the state for the element's children, or undefined to pass over them. */
  enter(element: Element, parent: State, visible: boolean, above: Element | undefined): State | undefined;
  text(node: Text, state: State, holder: Element): void;
  leave?(element: Element, state: State, parent: State): void;
  /** Also visits what is in a box that clips it to nothing. */
  entersCollapsed?: boolean;
}

const NEVER_RENDERED = new Set(["noscript", "script", "style", "title", "desc", "defs", "metadata", "symbol", "datalist"]);
const OPAQUE = new Set(["select", "textarea", "iframe", "video", "audio", "canvas", "progress", "meter"]);

export function isInline(element: Element): boolean {
  const display = displayOf(element);
  return display.startsWith("inline") || display === "contents" || display.startsWith("ruby");
}

const skipsContent = styleProbe((style) => style.contentVisibility === "hidden");
const hasNoRoom = probe((_, element) => metric(element, "clientHeight") === 0 || metric(element, "clientWidth") === 0);

/** A closed accordion, or the empty box round a positioned application: it clips its content to nothing. */
const isCollapsed = (element: Element): boolean => clips(element) && hasNoRoom(element);

/** What is positioned outside a box is not clipped by it. */
function escapingFrom(box: Element): Element[] {
  const escaping: Element[] = [];
  const stack: [Element, boolean][] = [[box, false]];
  for (let next = stack.pop(); next; next = stack.pop()) {
    const [element, isContained] = next;
    const { position } = styleOf(element);
    if (element !== box && (position === "fixed" || (position === "absolute" && !isContained))) escaping.push(element);
    else {
      const children = renderedChildren(element).filter(isElement).filter(isRendered);
      for (const child of children.reverse()) stack.push([child, isContained || position !== "static"]);
    }
  }
  return escaping;
}

const placeInGrid = (node: Node): string | null =>
  isElement(node) ? (attr(node, "aria-colindex") ?? attr(node, "aria-rowindex")) : null;

/** A grid that reuses its nodes places them by style, and gives their order in ARIA's indexes. */
function inDrawnOrder(children: readonly Node[]): readonly Node[] {
  const first = children.length > 1 ? children.find(isElement) : undefined;
  if (!first || placeInGrid(first) === null) return children;
  const placed = children.filter((child) => placeInGrid(child) !== null);
  const rank = (node: Node, name: string): number => Number(attr(node as Element, name));
  placed.sort(
    (a, b) => rank(a, "aria-rowindex") - rank(b, "aria-rowindex") || rank(a, "aria-colindex") - rank(b, "aria-colindex"),
  );
  return children.map((child) => (placeInGrid(child) === null ? child : (placed.shift() as Node)));
}

export function shownChildren(element: Element, entersCollapsed = false): readonly Node[] {
  const tag = tagOf(element);
  if (OPAQUE.has(tag)) return [];
  const children = renderedChildren(element);
  if (tag === "details" && attr(element, "open") === null)
    return children.filter((child) => isElement(child) && is(child, "summary"));
  if (children.length === 0 || displayOf(element) === "inline") return children;
  // Probes are not asked again within what is not displayed.
  if (displayOf(element) === "none") noteVolatileRead();
  if (skipsContent(element)) return [];
  if (entersCollapsed || !isCollapsed(element)) return inDrawnOrder(children);
  const [only] = children;
  return children.length === 1 && only && isElement(only) && editorAround(only) ? children : escapingFrom(element);
}

/** An area's box is worked out from its image's, which is slow. */
const isAreaShown = perPass(isVisible);

export const isRendered = (element: Element): boolean =>
  is(element, "area") ? isAreaShown(element) : !NEVER_RENDERED.has(tagOf(element)) && displayOf(element) !== "none";

/** Visits what is rendered, in reading order. It keeps its own stack, since a DOM can be deeper than the call stack. */
export function walk<State>(root: Element, initial: State, visitor: Visitor<State>): void {
  type Level = { element: Element | undefined; children: readonly Node[]; next: number; state: State; visible: boolean };
  const stack: Level[] = [];
  let level: Level | undefined = { element: undefined, children: [root], next: 0, state: initial, visible: true };
  while (level) {
    const node: Node | undefined = level.children[level.next++];
    const element = node as Element;
    if (!node) {
      const parent = stack.pop();
      if (parent && level.element) visitor.leave?.(level.element, level.state, parent.state);
      level = parent;
      continue;
    }
    const type = typeOf(node);
    if (type === TEXT) {
      if (level.visible) visitor.text(node as Text, level.state, level.element as Element);
    } else if (type === ELEMENT && isRendered(element)) {
      const visible: boolean = hasVisibility(element);
      const state = visitor.enter(element, level.state, visible, level.element);
      if (state === undefined) continue;
      stack.push(level);
      level = { element, children: shownChildren(element, visitor.entersCollapsed), next: 0, state, visible };
    }
  }
}

/** The text that is laid out in the element, a line for each block. `seenText` leaves out what no person can see of it. */
export function visibleText(root: Element, isLeftOut?: (element: Element) => boolean): string {
  const lines: string[] = [];
  let line = "";
  let keepSpaces = false;
  const breakLine = (): void => {
    if (line.trim()) lines.push(keepSpaces ? line.trimEnd() : squash(line));
    line = "";
    keepSpaces = false;
  };
  const boundary = (element: Element): void => {
    if (displayOf(element) === "table-cell") line += " ";
    else if (!isInline(element) || is(element, "br")) breakLine();
  };
  walk(root, root, {
    enter(element) {
      if (element !== root && isLeftOut?.(element)) return undefined;
      boundary(element);
      return element;
    },
    text(node, parent) {
      line += node.data;
      keepSpaces ||= node.data.includes("\n") && styleOf(parent).whiteSpace.startsWith("pre");
    },
    leave: boundary,
  });
  breakLine();
  return lines.join("\n");
}
