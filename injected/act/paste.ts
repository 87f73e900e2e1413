// CDP has no paste that carries its own content, so the content is first copied to the browser's clipboard.
import { focusedElement } from "../dom/nodes.js";
import type { ClipboardContent, PasteOutcome } from "../wire.js";
import { type PageAction, StepState } from "./action.js";

const comparable = (text: string): string => text.replace(/\s/g, "");

/** Cancels a paste of anything but its own text, since another session may copy something in between. */
export class Paste extends StepState {
  readonly kind = "paste";
  #event: ClipboardEvent | undefined;
  readonly #stop = new AbortController();
  #isSpoiled = false;
  #awaitsInput = false;

  constructor(action: PageAction, text: string) {
    super(action);
    const check = (event: Event, pasted: string): void => {
      this.#isSpoiled ||= comparable(pasted) !== comparable(text);
      // Empty text is copied as a space, since copying nothing leaves the clipboard as it was.
      if (!this.#isSpoiled && text !== "") return;
      event.preventDefault();
      event.stopImmediatePropagation();
    };
    const onPaste = (event: ClipboardEvent): void => {
      if (!event.isTrusted) return;
      this.#event = event;
      this.#awaitsInput = !!focusedElement()?.matches(":read-write");
      check(event, event.clipboardData?.getData("text/plain") ?? "");
    };
    // The browser reads the clipboard again to insert it, and inserts nothing if it has changed.
    const onInput = (event: InputEvent): void => {
      if (event.inputType === "insertFromPaste") this.#awaitsInput = false;
    };
    const options = { capture: true, signal: AbortSignal.any([action.signal, this.#stop.signal]) };
    addEventListener("paste", onPaste, options);
    addEventListener("beforeinput", onInput, options);
  }

  end(): PasteOutcome {
    this.#stop.abort();
    if (!this.#event) return "unseen";
    return this.#isSpoiled || (this.#awaitsInput && !this.#event.defaultPrevented) ? "spoiled" : "pasted";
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
