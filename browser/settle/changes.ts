// What a client last saw of a tab, and how the page differs from that.

import type { Findings } from "../../injected/wire.js";
import type { Call } from "../../rpc/call.js";
import { briefDiff } from "../snapshot/brief.js";
import { fullDiff, withNewOptions } from "../snapshot/diff.js";
import type { ShownTexts } from "../snapshot/memory.js";
import { nextPage } from "../snapshot/next-page.js";
import { renderUpTo } from "../snapshot/render.js";
import { takeSnapshot, type View } from "../snapshot/snapshot.js";
import { flatten, isElement } from "../snapshot/tree.js";
import type { Tab } from "../tab/tab.js";

const MAX_CHANGES = 20_000;
const MAX_FLASHED = 5;

export const look = (tab: Tab, call: Call): Promise<View> => takeSnapshot(tab, call, { forChanges: true });

/** The page as it is now, with no walk where it cannot have changed since the last look. */
export async function lookAgain(tab: Tab, call: Call, last: View | undefined): Promise<View> {
  const { main, size } = tab.frames;
  const isSame = size === 1 && last?.document === main.documents && last.stamp === (await main.world.call(call, "stamp"));
  return last && isSame ? last : look(tab, call);
}

const keyOf = (tab: Tab, call: Call): string => JSON.stringify(["view", tab.id, call.client]);

export function remember(tab: Tab, call: Call, shown: ShownTexts, view: View | undefined): void {
  if (view !== lastLook(tab, call, shown)) shown.advance(keyOf(tab, call), view);
}

export const lastLook = (tab: Tab, call: Call, shown: ShownTexts): View | undefined => shown.baseline(keyOf(tab, call));

/** For the client to be shown. After a navigation every old line has gone, and listing them would only cost tokens. */
export function changesBetween(before: View | undefined, after: View, brief: boolean | undefined): string {
  const old = before?.document === after.document ? before.nodes : [];
  const isNextPage = brief && before?.isKnown && before.document !== after.document;
  after.isKnown = before?.document !== after.document || before.isKnown;
  const lines = isNextPage ? nextPage(before.nodes, after.nodes) : (brief ? briefDiff : fullDiff)(old, after.nodes);
  return renderUpTo(withNewOptions(lines, old), MAX_CHANGES);
}

/** The flashes that are news: not on the page before or after, and not a count on its way up. */
export function flashedTexts(flashes: Findings["flashes"], views: (View | undefined)[]): string[] {
  const lines = flashes.length > 0 ? views.flatMap((view) => flatten(view?.nodes ?? [])) : [];
  const shown = lines.flatMap((node) => (isElement(node) ? [node.name, ...Object.values(node.states ?? {})] : node));
  const isShown = (part: string): boolean => shown.some((text) => typeof text === "string" && text.includes(part));
  const texts = flashes.flatMap(({ text, parts }) => {
    const news = parts.filter((part) => !isShown(part)).join(" ");
    // A mark that passed through a larger part of the page is told without all the rest.
    return news ? [news.length * 4 < text.length ? news : text] : [];
  });
  const latest = [...new Map(texts.map((text) => [text.replace(/\p{Nd}+/gu, ""), text])).values()];
  return latest.filter((text) => !latest.some((other) => other !== text && other.includes(text))).slice(-MAX_FLASHED);
}
