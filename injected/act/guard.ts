// Checks the real events as they arrive, and cancels those that are about to land on the wrong element.
import type { MatchLevel, Point, Rect } from "../../rpc/shapes.js";
import { listeningOf } from "../aria/clickable.js";
import { roleOf } from "../aria/roles.js";
import { isDisabled } from "../aria/states.js";
import { elementAt, holds, isVisible, rectOf, surfaceOf } from "../dom/layout.js";
import { attr, closest, is, isElement, isLive } from "../dom/nodes.js";
import { endPass, nextFrames } from "../dom/pass.js";
import { sketch } from "../dom/selector.js";
import { Obstacle } from "../obstacle.js";
import { lookUp } from "../refs/table.js";
import { report } from "../report.js";
import type { Gesture, GuardOptions, Verdict } from "../wire.js";
import { coverDiagnostics, reaches } from "./reach.js";
import { titleOf } from "./readiness.js";

const MOUSE_EVENTS = ["pointerdown", "mousedown", "pointerup", "mouseup", "click", "auxclick", "dblclick", "contextmenu"];
const EVENTS = {
  click: MOUSE_EVENTS,
  tap: [...MOUSE_EVENTS, "touchstart", "touchend"],
  grab: [...MOUSE_EVENTS, "dragstart"],
  hover: ["pointerover", "pointermove"],
};
const CHECKED_EVENTS = /^(pointer|mouse)/;
/** In case the gateway goes away with a guard armed. */
const BACKSTOP_MS = 60_000;

interface Mark {
  element: Element;
  surface: Element;
  ref: number;
  byRef: boolean;
  points: Point[];
  minMatch?: MatchLevel;
}

let marked: { mark: WeakRef<Mark>; rect: Rect } | undefined;
const marks = new WeakMap<Element, Mark>();

/** Names the target for a guard that is armed later, once the parent frames have agreed on a point. */
export function mark(target: Mark): void {
  marks.set(target.element, target);
  marked = { mark: new WeakRef(target), rect: rectOf(target.surface) };
}

function receiverOf(event: Event, point: Point): Element | undefined {
  const node = event.composedPath()[0] as Node;
  return node !== (window as unknown) && isElement(node) ? elementAt(point, node) : undefined;
}

// Adding or removing a pointer listener makes the page draw a frame, so they are added once and stay.
const listenedFor = new Set<Gesture>();
const toGuard = (event: Event): void => guard?.see(event);

class Guard {
  outcome: Verdict["outcome"] = "unseen";
  miss: Obstacle | undefined;
  #releases = 0;
  #armedUntil = performance.now() + BACKSTOP_MS;

  /** With no target it is a shield: the press is meant for a child frame, so any that arrives here is a miss. */
  constructor(
    readonly options: GuardOptions,
    private target?: Mark,
    private readonly aimedAt?: Rect,
  ) {
    if (listenedFor.has(options.gesture)) return;
    listenedFor.add(options.gesture);
    for (const type of EVENTS[options.gesture]) addEventListener(type, toGuard, { capture: true, passive: false });
  }

  stop(): void {
    this.#armedUntil = 0;
    this.target = undefined;
  }

  #decide(outcome: Verdict["outcome"]): void {
    this.outcome = outcome;
    if (outcome === "hit") this.stop();
    report({ id: this.options.id, outcome });
  }

  see(event: Event): void {
    if (performance.now() > this.#armedUntil || !event.isTrusted || !EVENTS[this.options.gesture].includes(event.type)) return;
    if (!this.miss && CHECKED_EVENTS.test(event.type)) {
      endPass();
      this.#check(event as MouseEvent);
      endPass();
    }
    if (this.miss && this.options.gesture !== "hover") {
      event.preventDefault();
      event.stopImmediatePropagation();
    }
  }

  #check(event: MouseEvent): void {
    const { gesture, presses } = this.options;
    const point = { x: event.clientX, y: event.clientY };
    // After a scroll or a layout, the browser repeats a move at the pointer's old place.
    if (gesture === "hover" && !this.target?.points.some(({ x, y }) => Math.hypot(x - point.x, y - point.y) < 4)) return;
    if (event.type === "pointerdown" || gesture === "hover") {
      const found = receiverOf(event, point);
      const problem = this.#pressProblem(found);
      if (problem) this.#missed(problem, point, found);
      else this.#pressed();
    } else if (event.type === (gesture === "tap" ? "mouseup" : "pointerup") && this.target && this.outcome === "pressed") {
      const found = receiverOf(event, point);
      const problem = this.#releaseProblem(this.target, found, point);
      if (problem) this.#missed(problem, point, found);
      else if (++this.#releases === presses) this.#decide("hit");
    } else if (event.type === "mousedown" && this.outcome === "unseen") {
      // One of the page's own listeners stopped the pointer event before it got here.
      const found = receiverOf(event, point);
      const problem = this.#pressProblem(found);
      if (problem) this.#missed(problem, point, found);
      else this.#pressed();
    }
  }

  #pressed(): void {
    if (this.outcome === "unseen") this.#decide("pressed");
    if (this.options.gesture === "hover" || this.options.gesture === "grab") this.#decide("hit");
  }

  #pressProblem(found: Element | undefined): string | undefined {
    const { target } = this;
    const intruder = `${found ? sketch(found) : "something else"} was under the pointer`;
    if (!target) return intruder;
    // Hovering may have redrawn the element, or put another record in its row.
    if (this.outcome === "unseen" && (target.byRef || !isLive(target.element))) {
      const now = lookUp(target.ref);
      if (!now.element || (now.matchLevel === "reidentified" && target.minMatch && target.minMatch !== "reidentified")) {
        return "it changed as the pointer arrived";
      }
      if (now.element !== target.element) this.target = { ...target, element: now.element, surface: surfaceOf(now.element) };
    }
    const { element, surface } = this.target as Mark;
    if (this.options.gesture === "hover") return found && closest(found, (each) => each === surface) ? undefined : intruder;
    if (!reaches(found, surface) && !reaches(found, element)) return intruder;
    return isDisabled(element) ? "it became disabled" : undefined;
  }

  #releaseProblem({ element, surface, ref }: Mark, found: Element | undefined, point: Point): string | undefined {
    const isOnTarget = (each: Element | undefined): boolean => reaches(each, surface) || reaches(each, element);
    // With pointer capture the event goes to the capturing element, wherever the pointer is.
    if (isOnTarget(found) || isOnTarget(elementAt(point))) return undefined;
    // Menus open, and suggestions are picked, on the press alone. A plain button needs its click.
    const listening = listeningOf(element);
    if (
      listening === "press" ||
      (attr(element, "aria-haspopup") ?? attr(element, "aria-expanded")) !== null ||
      is(element, "select")
    )
      return undefined;
    if (!isLive(element) && lookUp(ref).element) return "the page redrew it between press and release";
    if (!isLive(element) || !isVisible(surface)) {
      return listening === "click" || /^(button|link)$/.test(roleOf(element)) ? "it went between press and release" : undefined;
    }
    if (closest(found, (each) => /^(menu|listbox)$/.test(roleOf(each)))) return undefined;
    const cause = holds(rectOf(surface), point) ? `${found ? sketch(found) : "something"} covered it` : "it moved";
    return `${cause} between press and release`;
  }

  #missed(problem: string, point: Point, found: Element | undefined): void {
    const surface = this.target?.surface ?? document.documentElement;
    const now = rectOf(surface);
    const movedBy = this.aimedAt &&
      isLive(surface) && { x: Math.round(now.x - this.aimedAt.x), y: Math.round(now.y - this.aimedAt.y) };
    const subject = this.target ? titleOf(surface) : "The element's frame";
    const consequence = this.options.gesture === "hover" ? "" : " The rest of the gesture was cancelled.";
    this.miss = new Obstacle("CLICK_MISSED", `${subject} was missed: ${problem}.${consequence}`, () => ({
      ...coverDiagnostics(surface, point, found),
      movedBy: movedBy && (movedBy.x || movedBy.y) ? movedBy : undefined,
    }));
    this.#decide("missed");
  }
}

let guard: Guard | undefined;

export function arm(options: GuardOptions): void {
  guard?.stop();
  guard = new Guard(options, marked?.mark.deref(), marked?.rect);
}

export function shield(options: GuardOptions): void {
  guard?.stop();
  guard = new Guard(options);
}

/** Ends the guard and throws its miss, if there was one. */
export async function disarm(id: number): Promise<Verdict["outcome"]> {
  const ending = guard;
  if (ending?.options.id !== id) return "unseen";
  // A tap becomes a click only after the touch has been acknowledged.
  for (let frames = 0; ending.options.gesture === "tap" && ending.outcome !== "hit" && frames < 3; frames++) await nextFrames(1);
  ending.stop();
  if (guard === ending) guard = undefined;
  if (ending.miss) throw ending.miss;
  return ending.outcome;
}
