// Follows what one document does from just before an action's input until it is at rest.

import { changesByItself } from "../changes/mutations.js";
import { isText, parentNodeOf } from "../dom/nodes.js";
import { endPass, nextFrames, pause } from "../dom/pass.js";
import { allRoots, seemedFlat } from "../dom/query.js";
import type { Findings, Rest, RestOptions, WorkQuestion } from "../wire.js";
import { Flashes } from "./flashes.js";
import { VisualChanges } from "./visual.js";
import { Writing } from "./writing.js";

/** Work that cannot be seen coming, such as a message or a database's answer, gets a frame and this long to show itself. */
const CALM_MS = 18;
/** An animation that runs for longer, in CSS or by a script that keeps setting styles, is a spinner. */
const SHORT_ANIMATION_MS = 1000;
const MAX_SOCKETS = 20;
const ONLY_PAINT = /olor$|hadow$|^background|^outline|^fill|^stroke/;
const PASSING_EVENTS = /^((mouse|pointer)(over|out|enter|leave|move)|focus|focusin|focusout|blur)$/;

export class Watch {
  readonly #since: number;
  readonly #observer = new MutationObserver((mutations) => this.#see(mutations));
  readonly #flashes = new Flashes();
  readonly #visual = new VisualChanges();
  readonly #firstStyledAt = new WeakMap<Node, number>();
  readonly #writing = new Writing();
  readonly #sockets = new Set<string>();
  #changed = false;
  #changedAt = 0;

  /** With `isNew`, the document itself came with the input, and all that it does counts. */
  constructor(
    private readonly channel: string,
    isNew: boolean,
    private readonly signal: AbortSignal,
  ) {
    this.#since = isNew ? 0 : performance.now();
    if (!isNew) this.#ask("input");
    for (const root of seemedFlat() ? [document] : allRoots())
      this.#observer.observe(root, { subtree: true, childList: true, attributeOldValue: true, characterDataOldValue: true });
    signal.addEventListener("abort", () => this.#observer.disconnect());
    const asked = (event: Event): unknown =>
      this.#sockets.size < MAX_SOCKETS && this.#sockets.add(String((event as CustomEvent).detail));
    performance.addEventListener(`${channel} asked`, asked, { signal });
  }

  #ask(question: WorkQuestion): boolean {
    return !performance.dispatchEvent(new Event(`${this.channel} ${question}`, { cancelable: true }));
  }

  /** An observer is called in the task that made the changes, so the event or timer that is running is their cause. */
  #see(all: MutationRecord[]): void {
    if (this.#ask("drawnByEarlierWork")) return;
    const now = performance.now();
    const mutations = this.#ask("inOwnWork")
      ? all
      : all.filter(({ target }) => !changesByItself(isText(target) ? parentNodeOf(target) : target));
    const content = mutations.filter(({ type }) => type !== "attributes");
    if (content.length > 0 && this.#ask("hasTimers") && this.#writing.goesOn(content, now)) this.#ask("progress");
    if (!this.#ask("inSpentLoop")) {
      for (const { type, target } of mutations) {
        if (type === "attributes" && !this.#firstStyledAt.has(target)) this.#firstStyledAt.set(target, now);
        this.#changed ||= type !== "attributes" || now - (this.#firstStyledAt.get(target) as number) < SHORT_ANIMATION_MS;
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
  async #rest({ capMs, onlyIfActive, sinceInputMs }: RestOptions): Promise<Rest["state"]> {
    const deadline = performance.now() + capMs;
    let wasActive = false;
    let calmSince = onlyIfActive ? 0 : performance.now() - sinceInputMs;
    for (let hasDrawn = onlyIfActive; !this.signal.aborted; ) {
      const now = performance.now();
      const isDue = this.#ask("isDue") || this.#isAnimating();
      if (isDue || this.#changed) {
        [hasDrawn, wasActive] = [false, true];
        calmSince = isDue ? now : Math.max(calmSince, this.#changedAt);
      }
      this.#changed = false;
      if (hasDrawn && now - calmSince >= CALM_MS) return wasActive ? "active" : "calm";
      if (now > deadline) break;
      await (hasDrawn ? pause(CALM_MS - (now - calmSince)) : nextFrames(1));
      // Observers of a frame's layout are told in a task that follows it.
      if (!hasDrawn) await pause(0);
      hasDrawn = true;
    }
    return "restless";
  }

  async rest(options: RestOptions): Promise<Rest> {
    return { state: await this.#rest(options), sockets: [...this.#sockets] };
  }

  findings(): Findings {
    return { flashes: this.#flashes.gone(), visual: this.#visual.any(), hasWorkLeft: this.#ask("isLeft") };
  }
}
