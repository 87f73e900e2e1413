import { setTimeout as sleep } from "node:timers/promises";
import type { ClipboardContent, PasteOutcome } from "../../injected/wire.js";
import type { Call } from "../../rpc/call.js";
import { TabwireError } from "../../rpc/errors.js";
import { ignore, unlessNavigated } from "../cdp/errors.js";
import { type PageSteps, SELF } from "../frames/steps.js";
import { WORLD_NAME } from "../frames/world.js";
import type { Action } from "./action.js";
import type { Key } from "./devices/keys.js";

const MAX_TRIES = 4;
/** A page that hangs must not keep other sessions from pasting. */
const MAX_TURN_MS = 1000;
const [CONTROL_OR_META, SHIFT] = [2 | 4, 8];

/** Whether the key pastes, with these modifiers down. */
export const isPasteKey = ({ code }: Key, modifiers: number): boolean =>
  (code === "KeyV" && (modifiers & CONTROL_OR_META) !== 0) || (code === "Insert" && modifiers === SHIFT);

let lastPaste: Promise<unknown> = Promise.resolve();

/** All sessions paste through their browser's one clipboard, so they take turns. */
function inTurn<T>(call: Call, work: () => Promise<T>): Promise<T> {
  const turn = lastPaste;
  const done = call.race(turn).then(work);
  lastPaste = turn.then(() => Promise.race([done.catch(ignore), sleep(MAX_TURN_MS, undefined, { ref: false })]));
  return done;
}

/** Sends the paste keys with this content on the clipboard. False where the page kept them from pasting. */
export async function pasteWith(
  action: Action,
  page: PageSteps,
  content: ClipboardContent,
  keys: () => Promise<unknown>[],
): Promise<boolean> {
  const { tab, call } = action;
  for (let tries = 0; tries < MAX_TRIES; tries++) {
    const outcome = await inTurn(call, async (): Promise<PasteOutcome | undefined> => {
      const paste = await page.asUser("loadClipboard", SELF, WORLD_NAME, content);
      await action.send(paste ? keys : () => [tab.cdp.send("Input.insertText", { text: content.text })]);
      return paste && page.run("pasteOutcome", paste).catch(unlessNavigated);
    });
    if (outcome !== "spoiled") return outcome !== "unseen";
    await call.sleep(Math.random() * 20 * 2 ** tries);
  }
  throw new TabwireError("LIMIT_EXCEEDED", "Nothing was pasted: other sessions kept the browser's clipboard busy.", {
    retryable: true,
    hint: "Try again.",
  });
}
