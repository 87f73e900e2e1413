// What a client last saw of a tab, and how the page differs from that.
import type { Findings } from "../../injected/wire.js";
import type { Call } from "../../rpc/call.js";
import { briefDiff } from "../snapshot/brief.js";
import { diffLines } from "../snapshot/diff.js";
import type { ShownTexts } from "../snapshot/memory.js";
import { takeSnapshot } from "../snapshot/snapshot.js";
import type { Tab } from "../tab/tab.js";

const MAX_CHANGES = 20_000;
const MAX_FLASHED = 5;

/** A whole snapshot with no mark of the focus, and which of the tab's documents it is of. */
export interface View {
  document: number;
  stamp?: string;
  text: string;
}

export async function look(tab: Tab, call: Call): Promise<View> {
  const { text, stamp } = await takeSnapshot(tab, call, { forChanges: true });
  return { document: tab.frames.main.documents, stamp, text };
}

/** The page as it is now, with no walk where it cannot have changed since the last look. */
export async function lookAgain(tab: Tab, call: Call, last: View | undefined): Promise<View> {
  const { main, size } = tab.frames;
  const isSame = size === 1 && last?.document === main.documents && last.stamp === (await main.world.call(call, "stamp"));
  return last && isSame ? last : look(tab, call);
}

export const viewOf = (tab: Tab, text: string, stamp: string | undefined): View => ({
  document: tab.frames.main.documents,
  stamp,
  text: text.includes(" focused") ? text.replace(/^( *\[\d+\] .*) focused$/gm, "$1") : text,
});

const keyOf = (tab: Tab, call: Call): string => JSON.stringify(["view", tab.id, call.client]);

export function remember(tab: Tab, call: Call, shown: ShownTexts, view: View | undefined): void {
  shown.advance(keyOf(tab, call), view && `${view.document} ${view.stamp} ${view.text}`);
}

export function lastLook(tab: Tab, call: Call, shown: ShownTexts): View | undefined {
  const kept = shown.baseline(keyOf(tab, call));
  const [head, document, stamp] = /^(\d+) (\S+) /.exec(kept ?? "") ?? [];
  return kept && head ? { document: Number(document), stamp, text: kept.slice(head.length) } : undefined;
}

/** After a navigation every old line has gone, and listing them would only cost tokens. */
export function changesBetween(before: View | undefined, after: View, brief: boolean | undefined): string {
  const changes = (brief ? briefDiff : diffLines)(before?.document === after.document ? before.text : "", after.text);
  if (changes.length <= MAX_CHANGES) return changes;
  return `${changes.slice(0, Math.max(0, changes.lastIndexOf("\n", MAX_CHANGES)))}\n(cut here; take a snapshot for the rest)`;
}

/** The flashes that are news: not on the page before or after, and not a count on its way up. */
export function flashedTexts(flashes: Findings["flashes"], views: (View | undefined)[]): string[] {
  const isShown = (part: string): boolean =>
    views.some((view) => view?.text.includes(part) || view?.text.includes(JSON.stringify(part).slice(1, -1)));
  const texts = flashes.flatMap(({ text, parts }) => {
    const news = parts.filter((part) => !isShown(part)).join(" ");
    // A mark that passed through a larger part of the page is told without all the rest.
    return news ? [news.length * 4 < text.length ? news : text] : [];
  });
  const latest = [...new Map(texts.map((text) => [text.replace(/\p{Nd}+/gu, ""), text])).values()];
  return latest.filter((text) => !latest.some((other) => other !== text && other.includes(text))).slice(-MAX_FLASHED);
}
