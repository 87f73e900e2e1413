// The ending that every verb which sets something shares: the control is read back, and only what it shows is proof.
import { Obstacle } from "../obstacle.js";
import type { Conclusion } from "../wire.js";
import type { PageAction } from "./action.js";

/** One look at a control: it shows the outcome, it shows the opposite (an obstacle), or it shows neither. */
export type Reading<T> = Conclusion<T> | Obstacle;

export const proven = <T>(facts: T): Reading<T> => ({ facts, isProven: true });
export const unproven = <T>(facts: T): Reading<T> => ({ facts, isProven: false });

/** Reads until there is proof or the time is up. The last reading stands. */
export async function readBack<T>(action: PageAction, waitMs: number, read: () => Reading<T>): Promise<Conclusion<T>> {
  let reading: Reading<T> | undefined;
  await action.until(waitMs, () => {
    reading = read();
    return !(reading instanceof Obstacle) && reading.isProven;
  });
  if (!(reading instanceof Obstacle)) return reading as Conclusion<T>;
  reading.finalise();
  throw reading.afterInput();
}
