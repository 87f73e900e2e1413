import type { ClipboardContent } from "../../injected/wire.js";
import { TabwireError } from "../../rpc/errors.js";
import { unlessNavigated } from "../cdp/errors.js";
import { WORLD_NAME } from "../frames/world.js";
import type { Action } from "./action.js";
import type { Key } from "./devices/keys.js";
import { type PageSteps, SELF } from "./steps.js";

const MAX_TRIES = 8;
const [CONTROL_OR_META, SHIFT] = [2 | 4, 8];

/** Whether the key pastes, with these modifiers down. */
export const isPasteKey = ({ code }: Key, modifiers: number): boolean =>
  (code === "KeyV" && (modifiers & CONTROL_OR_META) !== 0) || (code === "Insert" && modifiers === SHIFT);

/** Sends the paste keys with this content on the clipboard. False where the page kept them from pasting. */
export async function pasteWith(
  action: Action,
  page: PageSteps,
  content: ClipboardContent,
  keys: () => Promise<unknown>[],
): Promise<boolean> {
  const { tab, call } = action;
  for (let tries = 0; tries < MAX_TRIES; tries++) {
    const paste = await page.asUser("loadClipboard", SELF, WORLD_NAME, content);
    if (!paste) {
      await action.send(() => [tab.cdp.send("Input.insertText", { text: content.text })]);
      return true;
    }
    await action.send(keys);
    const outcome = await page.run("pasteOutcome", paste).catch(unlessNavigated);
    if (outcome !== "spoiled") return outcome !== "unseen";
    await call.sleep(Math.random() * 20 * 2 ** tries);
  }
  throw new TabwireError("LIMIT_EXCEEDED", "Nothing was pasted: other sessions kept the browser's clipboard busy.", {
    retryable: true,
    hint: "Try again.",
  });
}
