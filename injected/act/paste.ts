// CDP has no paste that carries its own content, so the content is first copied to the browser's clipboard.
import type { ClipboardContent, PasteOutcome } from "../wire.js";
import { type PageAction, StepState } from "./action.js";

const comparable = (text: string): string => text.replace(/\s/g, "");

/** Cancels a paste of anything but its own text, since another session may copy something in between. */
export class Paste extends StepState {
  readonly kind = "paste";
  outcome: PasteOutcome = "unseen";

  constructor(action: PageAction, text: string) {
    super(action);
    const check = (event: ClipboardEvent): void => {
      if (!event.isTrusted || this.outcome !== "unseen") return;
      this.outcome = comparable(event.clipboardData?.getData("text/plain") ?? "") === comparable(text) ? "pasted" : "spoiled";
      // Empty text is copied as a space, since copying nothing leaves the clipboard as it was.
      if (this.outcome === "pasted" && text !== "") return;
      event.preventDefault();
      event.stopImmediatePropagation();
    };
    addEventListener("paste", check, { capture: true, signal: action.signal });
  }
}

export function loadClipboard(action: PageAction, channel: string, { text, html }: ClipboardContent): Paste | undefined {
  let isLoaded = false;
  const load = (event: ClipboardEvent): void => {
    event.clipboardData?.setData("text/plain", text || " ");
    if (html) event.clipboardData?.setData("text/html", html);
    event.preventDefault();
    event.stopImmediatePropagation();
    isLoaded = true;
  };
  const announce = (detail: boolean): unknown => performance.dispatchEvent(new CustomEvent(`${channel} copying`, { detail }));
  addEventListener("copy", load, true);
  announce(true);
  document.execCommand("copy");
  announce(false);
  removeEventListener("copy", load, true);
  return isLoaded ? new Paste(action, text) : undefined;
}
