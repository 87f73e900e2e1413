// What lies over the whole page: a dialog that is only drawn as one, and what a modal has shut out.
import { roleOf } from "../aria/roles.js";
import { editorHolding } from "../dom/editor-text.js";
import { area, elementAt, intersect, rectOf, styleOf, viewportRect } from "../dom/layout.js";
import { attr, closest, contains, hasAttrs, parentOf, within } from "../dom/nodes.js";
import { perPass } from "../dom/pass.js";
import { markPath, probe } from "../dom/probes.js";
import { colourOf } from "../sight/colour.js";

const INSET = 24;
const fillsScreen = (element: Element): boolean => area(intersect(rectOf(element), viewportRect())) > area(viewportRect()) * 0.9;
const isFixed = (element: Element): boolean => styleOf(element).position === "fixed";

/** The page shows through it, dimmed or blurred. */
function dims(element: Element): boolean {
  const { backgroundColor, opacity, backdropFilter, position } = styleOf(element);
  const alpha = colourOf(backgroundColor)[3] * Number(opacity);
  return (
    /^(fixed|absolute)$/.test(position) && ((alpha > 0.05 && alpha < 0.98) || backdropFilter !== "none") && fillsScreen(element)
  );
}

/** The panel that stands on a dimmed page: in the middle, near the top, or at an edge as a drawer does. */
function panelOnBackdrop(): Element | undefined {
  const { w, h } = viewportRect();
  const [right, bottom] = [w - INSET, h - INSET];
  const spots = [
    [w / 2, h / 2],
    [w / 2, h / 4],
    [w / 2, h / 8],
    [right, h / 2],
    [INSET, h / 2],
    [w / 2, bottom],
  ] as const;
  const backdrop = document.elementsFromPoint(w / 2, h / 2).find(dims);
  if (!backdrop) return undefined;
  for (const [x, y] of spots) {
    const stack = document.elementsFromPoint(x, y);
    const isOnTop = stack.indexOf(backdrop) > 0 && !fillsScreen(stack[0] as Element);
    const panel = isOnTop && closest(stack[0], (each) => fillsScreen(parentOf(each) ?? each) || parentOf(each) === document.body);
    // A picture that is tinted behind a page's own content is no backdrop: it covers no text.
    if (panel && closest(panel, (each) => /^(fixed|absolute)$/.test(styleOf(each).position)) && coversContent(backdrop, panel))
      return panel;
  }
  return undefined;
}

function coversContent(backdrop: Element, panel: Element): boolean {
  const length = (element: Element | null): number => (element as HTMLElement | null)?.textContent?.trim().length ?? 0;
  return length(document.body) > length(contains(backdrop, panel) ? backdrop : panel);
}

const SAYS_WHAT_IT_IS = "dialog, [role=dialog], [role=alertdialog], [aria-modal=true]";

let lastDialog: WeakRef<Element> | undefined;

/** The panel that acts as a modal dialog with no role to say so. Call it before a walk, which must not reuse the block. */
export function findDrawnDialog(): Element | undefined {
  const panel = panelOnBackdrop();
  const isPlain = panel && !panel.closest(SAYS_WHAT_IT_IS) && within(panel, SAYS_WHAT_IT_IS).length === 0;
  const dialog = isPlain && !/^(menu|listbox)$/.test(roleOf(panel)) ? panel : undefined;
  const before = lastDialog?.deref();
  if (dialog !== before) for (const each of [before, dialog]) if (each) markPath(each);
  lastDialog = dialog && new WeakRef(dialog);
  return dialog;
}

const hasLayerOnTop = perPass((_: Document): boolean => {
  const { w, h } = viewportRect();
  return document.elementsFromPoint(w / 2, h / 2).some((each) => fillsScreen(each) && closest(each, isFixed));
});

const isCoveredOrRepeated = probe((_, element) => {
  if (editorHolding(element)) return true;
  if (!hasLayerOnTop(document)) return false;
  const { x, y, w, h } = intersect(rectOf(element), viewportRect());
  const onTop = elementAt(w * h > 0 ? { x: x + w / 2, y: y + h / 2 } : { x: innerWidth / 2, y: innerHeight / 2 });
  const layer = closest(onTop, isFixed);
  return !!onTop && !!layer && !contains(layer, element) && !contains(element, onTop);
});

export const isMuted = (element: Element): boolean =>
  hasAttrs(element) && (attr(element, "aria-hidden") === "true" || attr(element, "inert") !== null);

/**
 * Text that is hidden from screen readers is still read, since a person sees it. The exceptions are the page behind a modal,
 * and an editor's lines, which its value gives.
 */
export const isShutOut = (element: Element): boolean => isMuted(element) && isCoveredOrRepeated(element);
