import { define } from "./define.js";

/**
 * Lightpanda has no layout. It gives each node a row of this height, in document order, and a point belongs to the last
 * element whose box holds it. So the first row of an element's box is the one place where no other element can be.
 */
const ROW = 5;
/** Its rows run far down and to the right. All of them are taken to be on screen, so that nothing needs scrolling to. */
const SCREEN = 1e7;
const FRAME_SIZE = [300, 150];

/** A person's click on one of these lands on what it holds, which may be where the page listens. */
const FILLED_BY_CONTENT = "a, button, [role]:not([role$=dialog], [role=presentation], [role=none])";

/** Goes down for as long as an element holds one that is shown, and nothing else. */
function innermostOf(element: Element): Element {
  const [only, another] = [...element.childNodes].filter(
    (node) => node instanceof Element || (node instanceof Text && node.data.trim()),
  );
  const takesPointer = only instanceof HTMLElement && !another && only.checkVisibility({ visibilityProperty: true });
  return takesPointer && getComputedStyle(only).pointerEvents !== "none" ? innermostOf(only) : element;
}

export function standInForLayout(): void {
  const { getBoundingClientRect } = Element.prototype;
  function boxOf(element: Element): DOMRect {
    const { x, y, width, height } = getBoundingClientRect.call(element);
    // The snapshot gives a frame's address only where the frame is large enough to matter.
    if (element instanceof HTMLIFrameElement && width > 0) return new DOMRect(x, y, ...FRAME_SIZE);
    const inner = Element.prototype.matches.call(element, FILLED_BY_CONTENT) ? innermostOf(element) : element;
    return inner === element ? new DOMRect(x, y, width, Math.min(height, ROW)) : boxOf(inner);
  }
  define(Element.prototype, {
    getBoundingClientRect(this: Element) {
      return boxOf(this);
    },
    getClientRects(this: Element) {
      return [boxOf(this)].filter(({ width, height }) => width + height > 0);
    },
  });
  // A text's own box would cost a walk of the document, and say no more than that its element is shown.
  define(Range.prototype, { getBoundingClientRect: () => new DOMRect(0, 0, ROW, ROW) });
  define(window, { innerWidth: SCREEN, innerHeight: SCREEN, tabwireLacksLayout: true });

  /** Lightpanda's input goes into shadow roots, but only the document can be asked what is at a point. */
  function innermostAt(root: ShadowRoot, x: number, y: number): Element | null {
    const isThere = (element: Element): boolean => {
      const { left, top, right, bottom } = getBoundingClientRect.call(element);
      return x >= left && x <= right && y >= top && y <= bottom && getComputedStyle(element).pointerEvents !== "none";
    };
    return [...root.querySelectorAll("*")].findLast(isThere) ?? null;
  }
  define(ShadowRoot.prototype, {
    elementFromPoint(this: ShadowRoot, x: number, y: number) {
      return innermostAt(this, x, y);
    },
    elementsFromPoint: () => [],
  });
}
