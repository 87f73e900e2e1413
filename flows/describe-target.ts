// Asks the page what an action is about to reach, in the terms of a flow.

import { discover } from "../browser/frames/discover.js";
import type { Frame } from "../browser/frames/frame.js";
import { frameAt } from "../browser/input/aim.js";
import { focusedFrames } from "../browser/input/typing.js";
import type { Tab } from "../browser/tab/tab.js";
import { locate, retrying } from "../browser/tab/target.js";
import type { Identified, Subject } from "../injected/wire.js";
import type { Call } from "../rpc/call.js";
import type { FlowTarget } from "../rpc/flow.js";
import { hasElement, type Target } from "../rpc/shapes.js";
import { describeFrame, framesFitting, pathOf } from "./find-target.js";

export type Described = Identified & Pick<FlowTarget, "frame" | "focused">;

async function subjectOf(tab: Tab, call: Call, target: Target): Promise<[Frame, Subject]> {
  if (target.x !== undefined) return frameAt(tab, call, { x: target.x, y: target.y ?? 0 });
  if (!hasElement(target)) return [(await focusedFrames({ tab, call })).at(-1) as Frame, "focus"];
  const located = await locate(tab, call, target);
  return [located.world.frame, located.target];
}

/** With no element and no point, it is what has the focus, if anything has. */
export function identify(tab: Tab, call: Call, target: Target, waitMs: number): Promise<Described | undefined> {
  return retrying(call, waitMs, async () => {
    const answering = await discover(tab, call, { listeners: true });
    const [frame, subject] = await subjectOf(tab, call, target);
    const identified = await frame.world.call(call, "identify", subject);
    const described: Described | undefined = identified && { ...identified, focused: subject === "focus" || undefined };
    if (!described || !frame.parent) return described;
    const isAlsoElsewhere = async (): Promise<boolean> =>
      (await framesFitting(tab, call, answering, { ...described.locator, frame: described.frame })).some(
        (each) => each.frame !== frame,
      );
    const around = await describeFrame(frame, call);
    described.frame = { title: around.title || undefined, record: around.record.length > 0 ? around.record : undefined };
    if (!(await isAlsoElsewhere())) return described;
    described.frame.path = pathOf(frame);
    return { ...described, ambiguous: described.ambiguous || (await isAlsoElsewhere()) };
  });
}
