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
import { framesFitting, frameTraits, pathOf } from "./find-target.js";

export type Sighted = Identified & Pick<FlowTarget, "frame" | "focused">;

async function subjectOf(tab: Tab, call: Call, target: Target): Promise<[Frame, Subject]> {
  if (target.x !== undefined) return frameAt(tab, call, { x: target.x, y: target.y ?? 0 });
  if (!hasElement(target)) return [(await focusedFrames({ tab, call })).at(-1) as Frame, "focus"];
  const located = await locate(tab, call, target);
  return [located.world.frame, located.target];
}

/** With no element and no point, it is what has the focus, if anything has. */
export function identify(tab: Tab, call: Call, target: Target, waitMs: number): Promise<Sighted | undefined> {
  return retrying(call, waitMs, async () => {
    const answering = await discover(tab, call, { listeners: true });
    const [frame, subject] = await subjectOf(tab, call, target);
    const identified = await frame.world.call(call, "identify", subject);
    const sighted: Sighted | undefined = identified && { ...identified, focused: subject === "focus" || undefined };
    if (!sighted || !frame.parent) return sighted;
    const record = sighted.records.flatMap(({ texts, needed }) => (needed ? texts : []));
    const isAlsoElsewhere = async (): Promise<boolean> =>
      (await framesFitting(call, answering, { ...sighted.locator, record, frame: sighted.frame })).some(
        (each) => each.frame !== frame,
      );
    const around = await frameTraits(frame, call);
    sighted.frame = { title: around.title || undefined, record: around.record.length > 0 ? around.record : undefined };
    if (!(await isAlsoElsewhere())) return sighted;
    sighted.frame.path = pathOf(frame);
    return { ...sighted, ambiguous: sighted.ambiguous || (await isAlsoElsewhere()) };
  });
}
