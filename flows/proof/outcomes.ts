import type { Tab } from "../../browser/tab/tab.js";
import type { Call } from "../../rpc/call.js";
import { isPress } from "../../rpc/press.js";
import type { Request } from "../../rpc/validate.js";
import { presses } from "../commit.js";
import type { Taken } from "../steps.js";
import { lastReading, OutcomeWatch, tryReading } from "./outcome.js";

/** A recording may be stopped right after an action that did not settle. Its answer is given this long. */
const ANSWER_MS = { least: 200, most: 3000 };

/** Gives each action of a recording its outcome. */
export class Outcomes {
  #current: { step: Taken; watch: OutcomeWatch; isSettled: boolean; endedAt: number } | undefined;
  /** A person's click begins with a press, one call before it becomes a step. */
  #pressed: ((step: Taken | undefined) => Promise<void>) | undefined;
  readonly #releaseNetwork: () => void;

  constructor(private readonly root: Tab) {
    this.#releaseNetwork = root.network.hold();
  }

  /** Call before each call runs. What it returns is to be given the recording's last step, once the call has succeeded. */
  async before(
    tab: Tab,
    call: Call,
    { name, params }: Request,
    isStep: boolean,
  ): Promise<((step: Taken | undefined) => Promise<void>) | undefined> {
    const { root } = this;
    const [previous, pressed] = [this.#current, this.#pressed];
    const isPointer = name === "input.pointer" && isPress(name, params);
    if (!isStep && !isPointer) return undefined;
    if (name === "page.wait") return async () => previous?.watch.saw(await tryReading(root, call));
    this.#pressed = undefined;
    if (isPointer && isStep && pressed) return pressed;
    // Reading the page for each letter would slow a person's typing.
    const isLetter = name === "input.key" && (params as { key?: string }).key?.length === 1;
    const isUnread = !!tab.dialog || (isLetter && !(previous && presses(previous.step)));
    const page = isUnread ? undefined : await tryReading(root, call);
    const earlier = previous?.watch.outcome(previous.watch.traffic(), page);
    const watch = new OutcomeWatch(root, tab.dialog ? previous?.watch.before : page);
    const isSettled = !!(params as { settle?: boolean }).settle;
    const keep = async (step: Taken | undefined): Promise<void> => {
      // The second half of a double click, or more letters, are a part of the step before.
      if (!step || step === previous?.step) return;
      if (previous) previous.step.outcome = earlier;
      this.#current = { step, watch, isSettled, endedAt: performance.now() };
    };
    if (!isStep) {
      this.#pressed = keep;
      return undefined;
    }
    return async (step) => {
      await keep(step);
      if (isSettled && step && presses(step) && !tab.dialog) watch.saw(await tryReading(root, call));
    };
  }

  async conclude(call: Call): Promise<void> {
    const { root } = this;
    if (!this.#current) return;
    const { step, watch, isSettled, endedAt } = this.#current;
    const isAnswered = (): boolean => !root.network.busy() && !root.frames.main.navigation;
    const isDue = (): boolean => performance.now() - endedAt > (isAnswered() ? ANSWER_MS.least : ANSWER_MS.most);
    while (!isSettled && !isDue()) await call.sleep(50);
    const page = await lastReading(root, call);
    step.outcome = watch.outcome(watch.traffic(), page);
  }

  end(): void {
    this.#releaseNetwork();
  }
}
