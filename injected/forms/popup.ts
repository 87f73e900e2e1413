// What a control opens. Many popups have no role and no tie to their control, so they are known by having just appeared.
import { pointsOn, reaches } from "../act/reach.js";
import { InputFailed, type Routine } from "../act/routine.js";
import type { Target } from "../act/target.js";
import { roleOf } from "../aria/roles.js";
import { frameOf } from "../dom/field-box.js";
import { area, elementAt, rectOf, styleOf, surfaceOf } from "../dom/layout.js";
import { closest, contains, focusedElement, isElement, renderedChildren, textContentOf, within } from "../dom/nodes.js";
import { perPass } from "../dom/pass.js";
import { refOf } from "../refs/table.js";

/** How long a popup takes to open or close. A busy page draws few frames in that time, so it also gets a count of them. */
const TOGGLE_MS = 300;
const TOGGLE_FRAMES = 8;
const MAX_ANIMATION_MS = 700;
/** The widest gap between a control and the popup that hangs from it. */
const GAP_PX = 16;
const WAYS_TO_CLOSE = ["escape", "click", "blur"] as const;

export function isShown(element: Element): boolean {
  if (!element.checkVisibility?.({ opacityProperty: true, visibilityProperty: true })) return false;
  const box = rectOf(element);
  return area(box) > 1 && box.x + box.w + scrollX > 0;
}

/** Visits what is displayed, from the top. It goes no deeper where `visit` returns true. */
function visitShown(visit: (element: Element) => boolean): void {
  const stack: Element[] = [document.documentElement];
  for (let element = stack.pop(); element; element = stack.pop()) {
    if (isShown(element) ? visit(element) : styleOf(element).display === "none") continue;
    stack.push(...renderedChildren(element).filter(isElement).reverse());
  }
}

const hasContent = (element: Element): boolean => !!textContentOf(element).trim() || within(element, "input, button").length > 0;

export class Popup {
  #before: Set<Element> | undefined;
  readonly #appeared = perPass((before: Set<Element>): Element[] => {
    const roots: Element[] = [];
    visitShown((element) => {
      const isNew = !before.has(element) && !contains(element, this.target.element);
      if (isNew && hasContent(element)) roots.push(element);
      return isNew;
    });
    return roots;
  });

  constructor(private readonly target: Target) {}

  /** Call before the input that opens it. A layer that hangs from the control already counts too, if `isOurs`. */
  willOpen(isOurs: (layer: Element) => boolean): void {
    if (this.#before) return;
    const { element } = this.target;
    const box = rectOf(frameOf(element) ?? surfaceOf(element));
    const layers = [box.y + box.h + GAP_PX, box.y - GAP_PX].map((y) =>
      this.#layerOf(elementAt({ x: box.x + Math.min(box.w / 2, 2 * GAP_PX), y })),
    );
    const open = layers.find((layer) => layer && isOurs(layer));
    const before = new Set<Element>();
    visitShown((each) => each === open || !before.add(each));
    this.#before = before;
  }

  /** The outermost positioned box round the element that leaves the control out. */
  #layerOf(element: Element | undefined): Element | undefined {
    let layer: Element | undefined;
    closest(element, (each) => {
      if (contains(each, this.target.element)) return true;
      if (/absolute|fixed/.test(styleOf(each).position)) layer = each;
      return false;
    });
    return layer;
  }

  floats(element: Element): boolean {
    return !!this.#layerOf(element);
  }

  /** All that has appeared since `willOpen`, each part by its outermost element. */
  get appeared(): Element[] {
    return this.#before ? this.#appeared(this.#before) : [];
  }

  /** Whether the pointer can reach the control. Some popups lay a sheet over the page. */
  get leavesControlClear(): boolean {
    const surface = surfaceOf(this.target.element);
    return pointsOn(surface, (found) => reaches(found, surface) || reaches(found, this.target.element), 1).length > 0;
  }

  /** Waits as long as opening or closing takes, until the condition holds. */
  async until(condition: () => unknown): Promise<boolean> {
    const { action } = this.target;
    let frames = 0;
    const start = performance.now();
    await action.until(
      TOGGLE_MS * TOGGLE_FRAMES,
      () => condition() || (++frames > TOGGLE_FRAMES && performance.now() - start > TOGGLE_MS),
    );
    return !!condition();
  }

  /** Waits for what is sliding or fading in these parts. */
  async whenStill(parts: () => Element[]): Promise<void> {
    const { action } = this.target;
    const isRunning = (animation: Animation): boolean => {
      const effect = animation.effect as KeyframeEffect | null;
      const moving = effect?.target;
      if (!moving || animation.playState !== "running" || Number(effect.getComputedTiming().endTime) > MAX_ANIMATION_MS)
        return false;
      // Within a popup, a ripple or a change of colour moves nothing that is to be clicked.
      const slides = hasContent(moving) && "transform" in (effect.getKeyframes()[0] ?? {});
      return parts().some((part) => contains(moving, part) || (slides && contains(part, moving)));
    };
    await action.frames(1);
    await action.until(MAX_ANIMATION_MS, () => !document.getAnimations().some(isRunning));
  }

  async *clickControl(partial?: boolean): Routine {
    yield { click: { ref: refOf(this.target.element) }, purpose: "open", partial };
  }

  /** Escape comes last in a dialog, since it may close the dialog too; and last where it would undo what was entered. */
  async *close(parts: () => Element[], isShut: () => boolean, escapeUndoes = false): Routine {
    const control = this.target.element;
    const isInDialog = !!closest(control, (each) => roleOf(each).endsWith("dialog"));
    const isClear = this.leavesControlClear;
    for (const way of (isInDialog || escapeUndoes) && isClear ? WAYS_TO_CLOSE.toReversed() : WAYS_TO_CLOSE) {
      const focused = focusedElement() as HTMLElement | undefined;
      const hasFocus = !!focused && [control, ...parts()].some((each) => contains(each, focused));
      if (isShut()) return;
      const isPossible = { blur: !!focused && contains(control, focused), click: isClear, escape: hasFocus || !isInDialog };
      if (!isPossible[way]) continue;
      try {
        if (way === "blur") focused?.blur();
        else if (way === "click") yield* this.clickControl();
        else yield { press: ["Escape"] };
      } catch (error) {
        if (!(error instanceof InputFailed)) throw error;
      }
      if (await this.until(isShut)) return;
      await this.whenStill(parts);
    }
  }
}
