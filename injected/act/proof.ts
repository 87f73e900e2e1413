// The ending that every verb which sets something shares: the control is read back, and only what it shows is proof.
import { isVisible, surfaceOf } from "../dom/layout.js";
import { isLive } from "../dom/nodes.js";
import { Obstacle } from "../obstacle.js";
import type { Conclusion } from "../wire.js";
import type { PageAction } from "./action.js";
import { subjectOf } from "./readiness.js";
import type { Target } from "./target.js";

/** One look at a control: it shows the outcome, it shows the opposite (an obstacle), or it shows neither. */
export type Reading<T> = Conclusion<T> | Obstacle;

export const proven = <T>(facts: T): Reading<T> => ({ facts, isProven: true });
export const unproven = <T>(facts: T): Reading<T> => ({ facts, isProven: false });

/** How to tell whether a control keeps what it was seen to take. */
export interface Keeping {
  /** Left out where `state` itself knows when the control has gone. */
  target?: Target;
  /** What it shows, in any form that can be compared. Undefined where it has gone. */
  state(): string | undefined;
  /** Its state before the input. Empty where it held nothing, since a form that has submitted itself is cleared too. */
  before: string;
}

function secondReading<T>(read: () => Reading<T>, { target, state, before }: Keeping): () => Conclusion | undefined {
  const isShown = (): boolean => !!target && isVisible(surfaceOf(target.element));
  const [proof, wasShown] = [state(), isShown()];
  return () => {
    if (target && (!isLive(target.element) || (wasShown && !isShown()))) return undefined;
    const now = state();
    if (now === undefined || now === proof || target?.wasRecycled) return undefined;
    if (now === before && before !== "") {
      const problem = "showed the change, and then the page put it back as it was.";
      throw new Obstacle("INVALID_VALUE", `${target ? subjectOf(target.element) : "The item"} ${problem}`)
        .withHint("The page saw the change, and may have refused it. Read what happened before you try again.")
        .afterInput();
    }
    const reading = now === before ? undefined : read();
    const isKept = reading && !(reading instanceof Obstacle) && reading.isProven;
    return isKept ? (reading as Conclusion) : { facts: {}, isProven: false };
  };
}

/**
 * Reads until there is proof or the time is up. The last reading stands. With `keeping`, a proof is put to the test once
 * more when the page has settled, so `read` must then change nothing.
 */
export async function readBack<T>(
  action: PageAction,
  waitMs: number,
  read: () => Reading<T>,
  keeping?: Keeping,
): Promise<Conclusion<T>> {
  let reading: Reading<T> | undefined;
  await action.until(waitMs, () => {
    reading = read();
    return !(reading instanceof Obstacle) && reading.isProven;
  });
  if (!(reading instanceof Obstacle)) {
    action.readAgain = keeping ? secondReading(read, keeping) : undefined;
    return reading as Conclusion<T>;
  }
  reading.finalise();
  throw reading.afterInput();
}
