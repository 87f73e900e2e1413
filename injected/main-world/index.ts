// Bundled on its own, and run in the page's own world before its scripts, for what an isolated world cannot see or replace.
// It leaves no global, and hears from the gateway through events on `performance` whose names start with the channel.

import { followWork } from "../settle/lineage/index.js";
import { keepClipboard } from "./clipboard.js";
import { watchListenersAndRoots } from "./discovery.js";
import { offerFilePicker } from "./file-picker.js";
import { declinePasskeyPrompts } from "./passkeys.js";
import { replace } from "./replace.js";
import { saveAsDownload } from "./save-picker.js";
import { watchStyleEdits } from "./style-edits.js";

/** A full browser would block the page behind a print preview that no client can see. `page.pdf` prints instead. */
function skipPrintPreview(): void {
  replace(window, "print", () => {
    for (const type of ["beforeprint", "afterprint"]) dispatchEvent(new Event(type));
  });
}

/** `isUsersOwn` is for the tabs of an attached browser, where a person still sees the browser's prompts and shares the clipboard. */
export function install(channel: string, bindingName: string, isUsersOwn: boolean): void {
  const binding: ((payload: string) => void) | undefined = Reflect.get(window, bindingName);
  Reflect.deleteProperty(window, bindingName);
  // After a reconnect this runs again in a document that already has it.
  if (!performance.dispatchEvent(new Event(`${channel} installed`, { cancelable: true }))) return;
  followWork(channel);
  offerFilePicker(channel);
  if (binding) keepClipboard(channel, binding, isUsersOwn);
  if (isUsersOwn) return;
  // In a user's browser, an extension works from a world of its own, where these would not see it.
  watchListenersAndRoots(channel);
  watchStyleEdits(channel);
  skipPrintPreview();
  saveAsDownload();
  declinePasskeyPrompts();
}
