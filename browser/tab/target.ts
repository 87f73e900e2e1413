import type { PageTarget } from "../../injected/wire.js";
import type { Call } from "../../rpc/call.js";
import { isKind, TabwireError } from "../../rpc/errors.js";
import type { FindTarget, Target } from "../../rpc/shapes.js";
import { discover, inEachFrame } from "../frames/discover.js";
import type { Frame, World } from "../frames/frame.js";
import { isShown, placedInTop } from "../frames/geometry.js";
import { TransientObstacle } from "../frames/world.js";
import { isUnseen } from "../snapshot/sight.js";
import type { Tab } from "./tab.js";

const POLL_MS = 30;
const MAX_LISTED = 5;

export interface Located {
  world: World;
  target: PageTarget;
}

/** The frame in which a description fits, since a snapshot does not say which frame a line is from. With none, the top one. */
async function frameFitting(tab: Tab, call: Call, find: FindTarget, only: string | undefined): Promise<Frame> {
  // Only a listener tells that an element with no role takes clicks.
  const frames = await discover(tab, call, { listeners: (find.role ?? "clickable").trim().toLowerCase() === "clickable" });
  if (only !== undefined || frames.size < 2) return tab.frames.named(only);
  const fittingIn = async (frame: Frame): Promise<Frame[]> =>
    (await frame.world.call(call, "described", find, 0)).total > 0 &&
    (await isShown(frame, call)) &&
    !(await isUnseen(frame, call))
      ? [frame]
      : [];
  const fitting = (await inEachFrame([...frames], fittingIn)).flat();
  if (fitting.length < 2) return fitting[0] ?? tab.frames.main;
  const candidates = await inEachFrame(fitting, async (frame) =>
    placedInTop(frame, call, (await frame.world.call(call, "described", find, MAX_LISTED)).candidates),
  );
  throw new TabwireError("AMBIGUOUS_TARGET", `The description fits elements in ${fitting.length} frames.`, {
    diagnostics: { candidates: candidates.flat() },
    hint: "Pick one of the candidates by its ref.",
  });
}

/** The document that a target belongs to, and the target as that document knows it. */
export async function locate(tab: Tab, call: Call, { ref, selector, find, nth, frame, minMatch }: Target): Promise<Located> {
  const { client } = call;
  if (find) return { world: (await frameFitting(tab, call, find, frame)).world, target: { find, client } };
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
