// Follows what one document does from just before an action's input until it is at rest.

import { changesByItself } from "../changes/mutations.js";
import { isText, parentNodeOf } from "../dom/nodes.js";
import { endPass, nextFrames, pause } from "../dom/pass.js";
import { allRoots, seemedFlat } from "../dom/query.js";
import type { Findings, Rest, RestOptions, TimerQuestion } from "../wire.js";
import { Flashes } from "./flashes.js";
import { VisualChanges } from "./visual.js";

/** Work that cannot be seen coming, such as a message or a database's answer, gets a frame and this long to show itself. */
const CALM_MS = 18;
const SHORT_ANIMATION_MS = 1000;
/** A page that never stops changing is not waited out. */
const RESTLESS_AFTER_MS = 1500;
/** Text that a loop is still writing, as in a streamed answer, extends the wait by this much each time. */
const WRITING_MS = 250;
/** Styles that a script keeps setting, as for a spinner, count only for this long. */
const STYLING_MS = 1000;
const ONLY_PAINT = /olor$|hadow$|^background|^outline|^fill|^stroke/;
const PASSING_EVENTS = /^((mouse|pointer)(over|out|enter|leave|move)|focus|focusin|focusout|blur)$/;

export class Watch {
  readonly #since: number;
  readonly #observer = new MutationObserver((mutations) => this.#see(mutations));
  readonly #flashes = new Flashes();
  readonly #visual = new VisualChanges();
  readonly #firstStyledAt = new WeakMap<Node, number>();
  #changed = false;
  #changedAt = 0;
  #writingUntil = 0;

  /** With `isNew`, the document itself came with the input, and all that it does counts. */
  constructor(
    private readonly channel: string,
    isNew: boolean,
    private readonly signal: AbortSignal,
  ) {
    this.#since = isNew ? 0 : performance.now();
    if (!isNew) this.#ask("input");
    for (const root of seemedFlat() ? [document] : allRoots())
      this.#observer.observe(root, { subtree: true, childList: true, attributeOldValue: true, characterData: true });
    signal.addEventListener("abort", () => this.#observer.disconnect());
  }

  #ask(question: TimerQuestion): boolean {
    return !performance.dispatchEvent(new Event(`${this.channel} ${question}`, { cancelable: true }));
  }

  /** An observer is called in the task that made the changes, so the event or timer that is running is their cause. */
  #see(all: MutationRecord[]): void {
    if (this.#ask("inOldLoop")) return;
    const now = performance.now();
    const isLooping = this.#ask("inNewLoop");
    const mutations = all.filter(({ target }) => !changesByItself(isText(target) ? parentNodeOf(target) : target));
    for (const { type, target } of mutations) {
      if (type !== "attributes") {
        this.#changed = true;
        if (isLooping) this.#writingUntil = now + WRITING_MS;
      } else if (!isLooping) {
        if (!this.#firstStyledAt.has(target)) this.#firstStyledAt.set(target, now);
        this.#changed ||= now - (this.#firstStyledAt.get(target) as number) < STYLING_MS;
      }
    }
    if (this.#changed) this.#changedAt = now;
    if (!PASSING_EVENTS.test(window.event?.type ?? "")) this.#visual.note(mutations);
    this.#flashes.note(mutations);
    endPass();
  }

  #isAnimating(): boolean {
    return document.getAnimations().some((animation) => {
      const isShort =
        animation.playState === "running" && Number(animation.effect?.getComputedTiming().endTime) <= SHORT_ANIMATION_MS;
      const isOwn = animation.startTime === null || Number(animation.startTime) >= this.#since - 20;
      return isShort && isOwn && !ONLY_PAINT.test((animation as Partial<CSSTransition>).transitionProperty ?? "");
    });
  }

  /** Waits for frames in which nothing of the action's is due or happens. */
  async rest({ capMs, onlyIfActive, sinceInputMs }: RestOptions): Promise<Rest> {
    const deadline = performance.now() + capMs;
    let lastDueAt = performance.now();
    let wasActive = false;
    let calmSince = onlyIfActive ? 0 : performance.now() - sinceInputMs;
    for (let hasDrawn = onlyIfActive; !this.signal.aborted; ) {
      const now = performance.now();
      const isDue = this.#ask("pending") || this.#isAnimating();
      if (isDue) lastDueAt = now;
      if (isDue || this.#changed || now < this.#writingUntil) {
        [hasDrawn, wasActive] = [false, true];
        calmSince = isDue || now < this.#writingUntil ? now : Math.max(calmSince, this.#changedAt);
      }
      this.#changed = false;
      if (hasDrawn && now - calmSince >= CALM_MS) return wasActive ? "active" : "calm";
      if (now > deadline || now - lastDueAt > RESTLESS_AFTER_MS) break;
      await (hasDrawn ? pause(CALM_MS - (now - calmSince)) : nextFrames(1));
      // Observers of a frame's layout are told in a task that follows it.
      if (!hasDrawn) await pause(0);
      hasDrawn = true;
    }
    return "restless";
  }

  findings(): Findings {
    return { flashes: this.#flashes.gone(), visual: this.#visual.any() };
  }
}
