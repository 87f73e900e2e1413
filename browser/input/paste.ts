import { setTimeout as sleep } from "node:timers/promises";
import type { ClipboardContent, PasteOutcome } from "../../injected/wire.js";
import { TabwireError } from "../../rpc/errors.js";
import type { CdpConnection } from "../cdp/connection.js";
import { ignore, unlessNavigated } from "../cdp/errors.js";
import { type PageSteps, SELF } from "../frames/steps.js";
import { WORLD_NAME } from "../frames/world.js";
import type { Action } from "./action.js";

const MAX_TRIES = 4;
/** A page that hangs must not keep other sessions from pasting. */
const MAX_TURN_MS = 1000;

const lastPastes = new WeakMap<CdpConnection, Promise<unknown>>();

/** All sessions in a browser paste through its one clipboard, so they take turns. */
function inTurn<T>({ tab, call }: Action, work: () => Promise<T>): Promise<T> {
  const turn = lastPastes.get(tab.cdp.connection) ?? Promise.resolve();
  const done = call.race(turn).then(work);
  const ended = turn.then(() => Promise.race([done.catch(ignore), sleep(MAX_TURN_MS, undefined, { ref: false })]));
  lastPastes.set(tab.cdp.connection, ended);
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
    const outcome = await inTurn(action, async (): Promise<PasteOutcome | undefined> => {
      const paste = await page.asUser("loadClipboard", SELF, WORLD_NAME, content);
      await action.send(() => (paste ? tab.keyboard.pasting(keys) : [tab.cdp.send("Input.insertText", { text: content.text })]));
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
