// Whether a page looks different where its text does not: a class, a style, a node with no text, or a drawing.
import { area, intersect, rectOf, viewportRect } from "../dom/layout.js";
import { attr, isElement, isLive, parentOf, tagOf } from "../dom/nodes.js";

const MAX_NOTED = 500;
const MAX_CANVASES = 4;
const SAMPLE_SIDE = 256;

/** A small copy of what a canvas shows. One that holds another origin's picture cannot be read. */
function sample(canvas: HTMLCanvasElement): string | undefined {
  const pen = new OffscreenCanvas(SAMPLE_SIDE, SAMPLE_SIDE).getContext("2d", { willReadFrequently: true });
  if (!pen) return undefined;
  try {
    pen.imageSmoothingQuality = "high";
    pen.drawImage(canvas, 0, 0, SAMPLE_SIDE, SAMPLE_SIDE);
    const pixels = new Uint32Array(pen.getImageData(0, 0, SAMPLE_SIDE, SAMPLE_SIDE).data.buffer);
    return String(pixels.reduce((hash, pixel) => (Math.imul(hash, 31) + pixel) | 0, 0));
  } catch {
    return undefined;
  }
}

const isDrawn = (element: Element | undefined): boolean => !!element && Element.prototype.checkVisibility.call(element);

export class VisualChanges {
  /** Each attribute's value before it first changed, so that one that is put back does not count. */
  readonly #attributes = new Map<Element, Map<string, string | null>>();
  readonly #added = new Set<Node>();
  #removedAny = false;
  readonly #canvases = [...document.getElementsByTagName("canvas")]
    .map((canvas) => ({ canvas, shown: area(intersect(rectOf(canvas), viewportRect())) }))
    .filter(({ shown }) => shown > 0)
    .sort((a, b) => b.shown - a.shown)
    .slice(0, MAX_CANVASES)
    .map(({ canvas }) => ({ canvas, before: sample(canvas) }));

  note(mutations: MutationRecord[]): void {
    for (const { target, attributeName: name, oldValue, addedNodes, removedNodes } of mutations) {
      if (!isElement(target) || this.#attributes.size + this.#added.size > MAX_NOTED) continue;
      if (name && name !== "tabindex") {
        const before = this.#attributes.get(target) ?? new Map<string, string | null>();
        if (!before.has(name)) this.#attributes.set(target, before.set(name, oldValue));
      }
      for (const node of addedNodes) this.#added.add(node);
      for (const node of removedNodes)
        if (!this.#added.delete(node) && isElement(node) && tagOf(target) !== "head") this.#removedAny = true;
    }
  }

  any(): boolean {
    const differs = ([element, before]: [Element, Map<string, string | null>]): boolean =>
      [...before].some(
        ([name, value]) =>
          (attr(element, name) ?? "") !== (value ?? "") ||
          (name !== "class" && name !== "style" && attr(element, name) !== value),
      ) &&
      (isDrawn(element) || (isDrawn(parentOf(element)) && ["class", "style", "hidden"].some((name) => before.has(name))));
    return (
      this.#removedAny ||
      [...this.#added].some((node) => isElement(node) && isLive(node) && (isDrawn(node) || tagOf(node) === "style")) ||
      [...this.#attributes].some(differs) ||
      this.#canvases.some(({ canvas, before }) => sample(canvas) !== before)
    );
  }
}
