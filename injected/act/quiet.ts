import { nextFrames } from "../dom/pass.js";
import { allRoots } from "../dom/query.js";

const isEndingSoon = (animation: Animation): boolean =>
  animation.playState === "running" && Number(animation.effect?.getComputedTiming().endTime) <= 1000;

/** Waits for two frames with no DOM change and no short animation. False where the page never rests. */
export async function quiet(capMs: number): Promise<boolean> {
  let changed = false;
  const observer = new MutationObserver(() => {
    changed = true;
  });
  for (const root of allRoots())
    observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
  const deadline = performance.now() + capMs;
  do {
    changed = false;
    await nextFrames(2);
    changed ||= document.getAnimations().some(isEndingSoon);
  } while (changed && performance.now() < deadline);
  observer.disconnect();
  return !changed;
}
