// Before a walk, asks the probes again wherever their answers may have changed.
import { current, type Facts, factsOf, isUnchangedSince, snapshotTime } from "../dom/facts.js";
import { clips, displayOf, metric, styleOf } from "../dom/layout.js";
import { closest, is, isElement, parentOf, renderedElements } from "../dom/nodes.js";
import { askAgain, keepStyleAnswers } from "../dom/probes.js";
import { isInline } from "../dom/walk.js";
import { notePartialSnapshot, type Restyled, takeRestyled } from "./restyled.js";

/** A slot's children change with no mutation of the slot. */
function childFactsOf(facts: Facts): Facts[] {
  const { element } = facts;
  const children = facts.childFacts ?? renderedElements(element).map(factsOf);
  if (!facts.childFacts && !is(element, "slot")) facts.childFacts = children;
  return children;
}

const lastSlots = new WeakMap<Element, Element>();

/** What falls to another slot inherits from there, though neither it nor the slot was mutated. */
function addReslotted(slot: Element, children: Facts[], into: Set<Node>): void {
  for (const { element } of children) {
    if (lastSlots.get(element) !== slot) into.add(element);
    lastSlots.set(element, slot);
  }
}

/** How far an element that clips its content is scrolled, and how much it holds. Empty for any other. */
const scrollingOf = (element: Element): string =>
  clips(element)
    ? (["scrollTop", "scrollLeft", "scrollHeight", "scrollWidth"] as const).map((name) => metric(element, name)).join()
    : "";

/** In screens. */
const NEAR = 2;

/**
 * - `restyled`: anything may differ.
 * - `moved`: a box that clips it has moved, or was scrolled.
 * - `open`: it may have moved. Each block is measured to find out.
 * - `framed`: the same, within a box that clips it or is fixed to the screen.
 * - `still`: it is in a block in which nothing has changed, and which has not moved. An `open` block may also have been
 *   pushed down the page, as by a message above it, since the page has no bottom edge that could cut it off.
 * - `far`: it is far from the screen.
 */
type Zone = "restyled" | "moved" | "open" | "framed" | "still" | "far";

class Reprobing {
  readonly #screen = innerHeight;
  readonly #scrolled = scrollY;
  /** The elements that hold a restyled one. */
  readonly #holders = new Set<Node>();

  constructor(private readonly restyled: Restyled | undefined) {
    for (const element of restyled?.elements ?? []) {
      const start = isElement(element) ? parentOf(element) : undefined;
      for (let above = start; above && !this.#holders.has(above); above = parentOf(above)) this.#holders.add(above);
    }
  }

  #zoneOf(facts: Facts, outer: Zone, hasChanged: boolean): Zone {
    const { element, box: before } = facts;
    const { restyled } = this;
    if (!restyled || outer === "restyled" || restyled.elements.has(element)) {
      facts.box = undefined;
      return "restyled";
    }
    const scrolling = outer === "far" || !restyled.isComplete ? "" : scrollingOf(element);
    if (outer === "still" && !scrolling) return outer;
    facts.box = undefined;
    if (outer === "far" || (!scrolling && isInline(element))) return outer;
    const { x, top, bottom, width, height } = Element.prototype.getBoundingClientRect.call(element);
    if (height > 0 && (top > this.#screen * (NEAR + 1) || bottom < -this.#screen * NEAR)) return "far";
    if (!restyled.isComplete) return "open";
    facts.box = { shape: `${x} ${width} ${height} ${scrolling}`, top: top + this.#scrolled };
    if (outer === "moved") return outer;
    const isFramed = (): boolean => outer === "framed" || styleOf(element).position === "fixed";
    const drop = facts.box.shape === before?.shape ? facts.box.top - before.top : -1;
    const hasStayed = drop === 0 || (drop > 0 && !isFramed());
    if (hasStayed && !hasChanged && height > 0) return "still";
    if (scrolling) return hasStayed ? "framed" : "moved";
    return isFramed() ? "framed" : "open";
  }

  run(root: Element): void {
    const { restyled } = this;
    const stack = [factsOf(root)];
    const zones: Zone[] = [restyled && !closest(root, (each) => restyled.elements.has(each)) ? "open" : "restyled"];
    for (let facts = stack.pop(); facts; facts = stack.pop()) {
      const { element } = current(facts);
      const outer = zones.pop() as Zone;
      if (facts.answered === 0) continue;
      const isMutated = !isUnchangedSince(snapshotTime - 1, facts.mark);
      const wasProbed = facts.probedAt === snapshotTime - 1;
      if (!wasProbed) facts.box = undefined;
      if (restyled?.isComplete && wasProbed && outer !== "restyled" && !isMutated && !restyled.elements.has(element))
        keepStyleAnswers(facts);
      const hasChanged = isMutated || this.#holders.has(element);
      const zone = this.#zoneOf(facts, outer, hasChanged);
      askAgain(facts, !hasChanged && (zone === "far" || zone === "still") ? zone : undefined);
      facts.probedAt = snapshotTime;
      const children = displayOf(element) !== "none" ? childFactsOf(facts) : [];
      if (restyled && facts.tag === "slot") addReslotted(element, children, restyled.elements);
      for (let index = children.length - 1; index >= 0; index--) {
        stack.push(children[index] as Facts);
        zones.push(zone);
      }
    }
  }
}

/** Asks again all that was ever asked under the root and may differ now, and marks what does. Only a snapshot has any use for that. */
export function probeAgain(root: Element): void {
  if (snapshotTime === 0) return;
  // What was restyled is told only once, so only a snapshot of the whole page may ask.
  new Reprobing(root === document.body ? takeRestyled() : notePartialSnapshot()).run(root);
}
