// Contents that replace a discarded tab's are no part of a real window until the tab is shown. Until then they have no size, and
// take no input, whatever is emulated.
import type { Protocol } from "devtools-protocol";
import type { CdpSession } from "../cdp/connection.js";
import { ignore } from "../cdp/errors.js";

/** The tab that is in front in the page's window, where the browser tells. */
async function frontTab(root: CdpSession, page: CdpSession): Promise<string | undefined> {
  const { windowId } = await page.send("Browser.getWindowForTarget", {});
  const { targetInfos } = await root.send("Target.getTargets", { filter: [{ type: "tab" }] });
  const isActive = (info: Protocol.Target.TargetInfo): boolean => !!Reflect.get(info, "embedderData")?.tabActive;
  for (const { targetId } of targetInfos.filter(isActive))
    if ((await root.send("Browser.getWindowForTarget", { targetId })).windowId === windowId) return targetId;
  return undefined;
}

/** Shows such a tab for a moment, and gives the user theirs back. Any other is left alone. */
export async function showOnceIfNeeded(page: CdpSession, contextId: number): Promise<void> {
  const root = page.parent;
  const { result } = await page.send("Runtime.evaluate", { expression: "outerWidth", contextId });
  if (!root || result.value !== 0) return;
  const targetId = await frontTab(root, page).catch(ignore);
  await page.send("Page.bringToFront");
  if (targetId) await root.send("Target.activateTarget", { targetId });
}
