import type { Call } from "../../rpc/call.js";
import type { ParsedParams, Result } from "../../rpc/methods/index.js";
import { hasElement } from "../../rpc/shapes.js";
import { ignore } from "../cdp/errors.js";
import { discover } from "../frames/discover.js";
import type { World } from "../frames/frame.js";
import { ActionPages, SELF } from "../frames/steps.js";
import type { Tab } from "../tab/tab.js";
import { locate } from "../tab/target.js";

export async function readTable(tab: Tab, call: Call, params: ParsedParams<"page.table">): Promise<Result<"page.table">> {
  await discover(tab, call, { listeners: false });
  const located = hasElement(params) ? await locate(tab, call, params) : undefined;
  const world: World = located?.world ?? tab.frames.main.world;
  // It runs as an action does, so that a cancel stops the scrolling. It stops in time to return the rows that it has.
  const pages = new ActionPages(call);
  const options = { maxRows: params.maxRows, scrollMs: params.scroll ? call.remainingMs * 0.8 : undefined };
  try {
    const { match, ...table } = await pages.in(world).run("table", SELF, located?.target, options);
    return { ...table, ...match };
  } finally {
    pages.end(false).catch(ignore);
  }
}
