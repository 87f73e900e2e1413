// Checks the real events as they arrive, and cancels those that are about to land on the wrong element.
import type { Point, Rect } from "../../rpc/shapes.js";
import { isDisabled } from "../aria/states.js";
import { elementAt, rectOf, surfaceOf } from "../dom/layout.js";
import { listenForGood } from "../dom/listeners.js";
import { closest, isElement, isLive } from "../dom/nodes.js";
import { endPass } from "../dom/pass.js";
import { shortSelector } from "../dom/selector.js";
import { isInRecordsWith } from "../identity/record-words.js";
import { Obstacle } from "../obstacle.js";
import { lookUp } from "../refs/table.js";
import { driftText } from "../refs/target.js";
import { report } from "../report.js";
import type { GuardOptions, GuardReport } from "../wire.js";
import { endAction, type PageAction, runningAction, StepState } from "./action.js";
import { mayHaveDefaultAction } from "./default-action.js";
import { coverDiagnostics } from "./reach.js";
import { subjectOf } from "./readiness.js";
import { type AtPress, type GestureTarget, isOn, judgeRelease, notePress, refusedChange } from "./release.js";
import type { Target } from "./target.js";

const MOUSE_EVENTS = ["pointerdown", "mousedown", "pointerup", "mouseup", "click", "auxclick", "dblclick", "contextmenu"];
const EVENTS = {
  click: MOUSE_EVENTS,
  tap: [...MOUSE_EVENTS, "touchstart", "touchend"],
  grab: [...MOUSE_EVENTS, "dragstart"],
  hover: ["pointerover", "pointermove"],
};
const CHECKED_EVENTS = /^(pointer|mouse|click|contextmenu)/;
/** In case the gateway goes away with a guard armed. */
const BACKSTOP_MS = 60_000;

function receiverOf(event: Event, point: Point): Element | undefined {
  const node = event.composedPath()[0] as Node;
  return node !== (window as unknown) && isElement(node) ? elementAt(point, node) : undefined;
}

const toGuard = (event: Event): void => runningAction()?.interceptor?.(event);
const toGuardAtTop = (event: Event): unknown => runningAction()?.afterListeners?.(event);

export class Guard extends StepState {
  readonly kind = "guard";
  private target: GestureTarget | undefined;
  private readonly aimedAt: Rect | undefined;
  outcome: GuardReport["outcome"] = "unseen";
  miss: Obstacle | undefined;
  #releases = 0;
  /** What a click landed on, while it is on its way through the page's listeners. */
  #bubblingFrom: Element | undefined;
  #atPress: AtPress = { state: "" };
  /** Where the last release was, while the click that should follow it has not come. */
  #clickDueAt: Point | undefined;
  #armedUntil = performance.now() + BACKSTOP_MS;

  /** With no target it is a shield: the press is meant for a child frame, so any that arrives here is a miss. */
  constructor(
    action: PageAction,
    readonly options: GuardOptions,
    aimed?: Target,
  ) {
    super(action);
    this.target = aimed && {
      element: aimed.node,
      surface: surfaceOf(aimed.node),
      ref: aimed.ref,
      written: aimed.written,
      points: aimed.points,
    };
    this.aimedAt = aimed?.rect;
    action.interceptor = (event) => this.see(event);
    // Adding or removing a pointer listener makes the page draw a frame, so they stay.
    for (const type of EVENTS[options.gesture]) listenForGood(type, toGuard);
  }

  stop(): void {
    this.#armedUntil = 0;
    this.target = undefined;
    this.#atPress = { state: "" };
  }

  #decide(outcome: GuardReport["outcome"]): void {
    this.outcome = outcome;
    if (outcome === "hit") this.stop();
    report({ id: this.options.id, outcome });
  }

  /** Where the browser does nothing of its own with the click, all that follows from it has begun once it has bubbled up. */
  #hitBy(click: MouseEvent, found: Element): void {
    if (!this.options.whenHandled || this.options.presses > 1 || mayHaveDefaultAction(found)) this.#decide("hit");
    else {
      this.outcome = "hit";
      this.stop();
      this.#bubblingFrom = found;
      // Added again each time, to come after the page's own listeners.
      removeEventListener("click", toGuardAtTop);
      addEventListener("click", toGuardAtTop);
      this.action.afterListeners = (event) => event === click && this.reportHandled();
    }
  }

  reportHandled(): void {
    const { id, whenHandled } = this.options;
    const found = this.#bubblingFrom;
    if (!found) return;
    this.#bubblingFrom = undefined;
    endPass();
    // A listener may have turned a form's "Next" into its submit button, and redrawn what is in it.
    const isHandled = isLive(found) && !mayHaveDefaultAction(found);
    if (isHandled && whenHandled === "end") endAction(this.action.id, true);
    endPass();
    report({ id, outcome: "hit", isClosing: isHandled ? window.closed : undefined });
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
    // One of the page's own listeners may have stopped the pointer event before it got here.
    const standsInForPointer = event.type === "mousedown" && this.outcome === "unseen";
    if (event.type === "pointerdown" || gesture === "hover" || standsInForPointer) {
      const found = receiverOf(event, point);
      const problem = this.#pressProblem(found);
      if (problem) this.#missed(problem, point, found);
      else this.#pressed();
    } else if (event.type === (gesture === "tap" ? "mouseup" : "pointerup") && this.target && this.outcome === "pressed") {
      const found = receiverOf(event, point);
      const verdict = judgeRelease(this.target, this.#atPress, found, point);
      if (typeof verdict === "string") this.#missed(verdict, point, found);
      else if (++this.#releases < presses) return;
      else if (verdict.needsClick && gesture === "click" && event.button === 0 && !event.ctrlKey) this.#clickDueAt = point;
      else this.#decide("hit");
    } else if (event.type === "contextmenu") {
      // Some systems send this at the press, and the menu is then under the pointer for the release.
      if (this.outcome === "pressed" && this.target && isOn(this.target, receiverOf(event, point))) this.#decide("hit");
    } else if (event.type === "click" && this.#clickDueAt && this.target) {
      const found = receiverOf(event, point);
      this.#clickDueAt = undefined;
      if (found && isOn(this.target, found)) this.#hitBy(event, found);
      else this.#missed(`${found ? shortSelector(found) : "something else"} took its click`, point, found);
    }
  }

  shiftSincePress(): Point {
    const { target, aimedAt } = this;
    const [point] = target?.points ?? [];
    const stay = { x: 0, y: 0 };
    if (!target || !aimedAt || !point || this.outcome !== "pressed" || isOn(target, elementAt(point))) return stay;
    const now = rectOf(target.surface);
    const shift = { x: now.x - aimedAt.x, y: now.y - aimedAt.y };
    return isOn(target, elementAt({ x: point.x + shift.x, y: point.y + shift.y })) ? shift : stay;
  }

  /** The browser sends no click where what was pressed has since been replaced. */
  requireClick(): void {
    const point = this.#clickDueAt;
    if (point) this.#missed("the page redrew or disabled it before its click", point, elementAt(point));
  }

  #pressed(): void {
    if (this.outcome === "unseen" && this.target && this.options.gesture !== "hover") {
      this.#atPress = notePress(this.target.element);
      this.action.willInput(this.target.element, this.target.written.client, false);
    }
    if (this.outcome === "unseen") this.#decide("pressed");
    if (this.options.gesture === "hover" || this.options.gesture === "grab") this.#decide("hit");
  }

  #pressProblem(found: Element | undefined): string | undefined {
    const { target } = this;
    const intruder = (): string => `${found ? shortSelector(found) : "something else"} was under the pointer`;
    if (!target) return intruder();
    // Hovering may have redrawn the element, or put another record in its row.
    if (this.outcome === "unseen" && (target.written.ref !== undefined || target.written.find || !isLive(target.element))) {
      const now = lookUp(target.ref, target.written.client);
      const change = now.element ? refusedChange(target) : now.drift ? driftText(now.drift) : "it changed";
      if (!now.element || change) return `${change} as the pointer arrived`;
      // A ref lets a number tick, but a description may have named that very number.
      const words = [target.written.find?.record ?? []].flat();
      if (!isInRecordsWith(now.element, words)) return "its record changed as the pointer arrived";
      if (now.element !== target.element) this.target = { ...target, element: now.element, surface: surfaceOf(now.element) };
    }
    const { element, surface } = this.target as GestureTarget;
    if (this.options.gesture === "hover") return found && closest(found, (each) => each === surface) ? undefined : intruder();
    if (!isOn(this.target as GestureTarget, found)) return intruder();
    return isDisabled(element) ? "it became disabled" : undefined;
  }

  #missed(problem: string, point: Point, found: Element | undefined): void {
    const surface = this.target?.surface ?? document.documentElement;
    const now = rectOf(surface);
    const movedBy = this.aimedAt &&
      isLive(surface) && { x: Math.round(now.x - this.aimedAt.x), y: Math.round(now.y - this.aimedAt.y) };
    const subject = this.target ? subjectOf(surface) : "The element's frame";
    const consequence = this.options.gesture === "hover" ? "" : " The rest of the gesture was cancelled.";
    this.miss = new Obstacle("CLICK_MISSED", `${subject} was missed: ${problem}.${consequence}`, () => ({
      ...coverDiagnostics(surface, point, found),
      movedBy: movedBy && (movedBy.x || movedBy.y) ? movedBy : undefined,
    }));
    this.#decide("missed");
  }
}

/** Ends the guard and throws its miss, if there was one. */
export async function disarm(guard: Guard): Promise<GuardReport["outcome"]> {
  // A tap becomes a click only after the touch has been acknowledged.
  for (let frames = 0; guard.options.gesture === "tap" && guard.outcome !== "hit" && frames < 3; frames++)
    await guard.action.frames(1);
  guard.requireClick();
  guard.stop();
  // One of the page's listeners stopped the click on its way up.
  guard.reportHandled();
  if (guard.miss) throw guard.miss;
  return guard.outcome;
}
