// Bundled on its own, and run in the page's own world before its scripts, for what an isolated world cannot see or replace.
// It leaves no global, and hears from the gateway through events on `performance` whose names start with the channel.
import { keepClipboard } from "./clipboard.js";
import { offerFilePicker } from "./file-picker.js";
import { watchTimers } from "./timers.js";

export function install(channel: string, bindingName: string, sharesClipboard: boolean): void {
  const binding: ((payload: string) => void) | undefined = Reflect.get(window, bindingName);
  Reflect.deleteProperty(window, bindingName);
  // After a reconnect this runs again in a document that already has it.
  if (!performance.dispatchEvent(new Event(`${channel} installed`, { cancelable: true }))) return;
  watchTimers(channel);
  offerFilePicker(channel);
  if (binding) keepClipboard(channel, binding, sharesClipboard);
}
