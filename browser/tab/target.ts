import type { PageTarget } from "../../injected/wire.js";
import type { Call } from "../../rpc/call.js";
import { isKind } from "../../rpc/errors.js";
import type { Target } from "../../rpc/shapes.js";
import type { World } from "../frames/frame.js";
import { TransientObstacle } from "../frames/world.js";
import type { Tab } from "./tab.js";

const POLL_MS = 30;

export interface Located {
  world: World;
  target: PageTarget;
}

/** The document that a ref or selector belongs to, and the target as that document knows it. */
export async function locate(tab: Tab, call: Call, { ref, selector, nth, frame, minMatch }: Target): Promise<Located> {
  const { client } = call;
  if (ref === undefined) return { world: tab.frames.named(frame).world, target: { selector, nth, client } };
  const local = tab.refs.toLocal(ref);
  if (local) return { world: local.world, target: { ref: local.ref, minMatch, client } };
  const owner = [...tab.owner.tabs].find((other) => other.refs.toLocal(ref));
  const hint = owner && [{ give: "tab", value: owner.id }, "."];
  const history = ref < tab.owner.refCounter.next ? "is from a page or frame that has since gone" : "was never issued";
  const message = `Ref ${ref} ${owner ? `belongs to the tab ${owner.id}` : history}.`;
  return tab.frames.main.world.call(call, "refuse", "STALE_REF", message, { candidates: [] }).catch((error: unknown) => {
    throw hint && isKind(error, "STALE_REF") ? error.with({ hint }) : error;
  });
}

/** Tries until `waitMs` is up while the obstacle is one that may pass. The last try explains it. */
export async function retrying<T>(call: Call, waitMs: number, attempt: (explain: boolean) => Promise<T>): Promise<T> {
  // Leaves time for the last try, so that the caller hears of the obstacle and not of a timeout.
  const deadline = performance.now() + Math.min(waitMs, call.remainingMs * 0.8);
  for (;;) {
    const isLast = performance.now() >= deadline;
    try {
      return await attempt(isLast);
    } catch (error) {
      if (isLast || !(error instanceof TransientObstacle)) throw error;
      await call.sleep(Math.min(POLL_MS, Math.max(0, deadline - performance.now())));
    }
  }
}
