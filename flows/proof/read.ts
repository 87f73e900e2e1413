import { unlessNavigated } from "../../browser/cdp/errors.js";
import { readMarkdown, takeSnapshot, type View } from "../../browser/snapshot/snapshot.js";
import type { Tab } from "../../browser/tab/tab.js";
import { type Call, withDeadline } from "../../rpc/call.js";
import { isKind } from "../../rpc/errors.js";
import { popupsOf } from "../popups.js";
import { type Line, linesOf, type PageLines } from "./lines.js";

async function linesIn(tab: Tab, call: Call): Promise<Line[]> {
  for (;;) {
    if (tab.dialog) return [{ kind: "announcement", text: tab.settings.secrets.redact(tab.dialog.message) }];
    if (tab.closed) return [];
    // Under a call of its own, since a dialog or a close aborts the one that is reading.
    const read = (part: Call): Promise<View> =>
      tab.perform(part, { role: "agent" }, () => takeSnapshot(tab, part, { forChanges: true }));
    const view = await withDeadline(undefined, read, call).catch((error: unknown) =>
      isKind(error, "DIALOG_OPEN", "TAB_NOT_FOUND", "PAGE_NAVIGATED") ? undefined : unlessNavigated(error),
    );
    if (view) return linesOf(view.nodes);
    await call.sleep(25);
  }
}

/** What the tab and its popups say. */
export async function readLines(root: Tab, call: Call): Promise<PageLines> {
  // A popup may close at any moment.
  const inPopups = popupsOf(root).map((popup) => linesIn(popup, call).catch((): Line[] => []));
  const lines = (await Promise.all([linesIn(root, call), ...inPopups])).flat();
  return { path: root.settings.secrets.redact(URL.canParse(root.url) ? new URL(root.url).pathname : ""), lines };
}

/** A snapshot does not tell a plain list's items from paragraphs, and Markdown does. */
export async function withListsAsData(root: Tab, call: Call, page: PageLines): Promise<PageLines> {
  if (root.dialog) return page;
  const { text: markdown } = await root.perform(call, { role: "agent" }, () => readMarkdown(root, call, {}));
  const letters = (text: string): string => text.replace(/[^\p{L}\p{N}]/gu, "");
  const lists = markdown.match(/(?:^ *(?:-|\d+\.) .*\n*){2,}/gm) ?? [];
  const items = new Set(lists.flatMap((list) => list.split("\n").map((item) => letters(item.replace(/^ *\d+\. /, "")))));
  const marked = (line: Line, index: number): Line =>
    line.kind === "prose" && items.has(letters(line.text)) ? { ...line, kind: "data", record: -1 - index } : line;
  return { ...page, lines: page.lines.map(marked) };
}
