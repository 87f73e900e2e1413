import type { Call } from "../../rpc/call.js";
import type { ParsedParams, Result } from "../../rpc/methods/index.js";
import { discover, inEachFrame } from "../frames/discover.js";
import { isShown, placedInTop } from "../frames/geometry.js";
import type { Tab } from "../tab/tab.js";
import { sightIn } from "./sight.js";

export async function find(
  tab: Tab,
  call: Call,
  { selector, text, role, frame, limit, unseen }: ParsedParams<"page.find">,
): Promise<Result<"page.find">> {
  const answering = await discover(tab, call, { listeners: true });
  const found = await inEachFrame(frame === undefined ? [...answering] : [tab.frames.named(frame)], async (each) => {
    const query = { selector, text, role, limit, client: call.client, ...(await sightIn(each, call, unseen)) };
    const { total, matches } = await each.world.call(call, "find", query);
    const shown = matches.length > 0 && (await isShown(each, call));
    return {
      total,
      matches: (await placedInTop(each, call, matches)).map((match) => ({ ...match, visible: match.visible && shown })),
    };
  });
  return {
    total: found.reduce((sum, { total }) => sum + total, 0),
    matches: found.flatMap(({ matches }) => matches).slice(0, limit),
  };
}
