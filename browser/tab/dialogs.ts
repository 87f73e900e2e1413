import { clipped } from "../../lib/ring.js";
import type { Dialog } from "../../rpc/shapes.js";
import type { CdpSession } from "../cdp/connection.js";

const MAX_TEXT = 10_000;

/** Ids rise across all tabs, so that an id sent to the wrong tab names no dialog there. */
let lastId = 0;

export interface DialogListener {
  opened(dialog: Dialog): void;
  closed(dialog: Dialog | undefined, accepted: boolean): void;
}

/** The alert, confirm, prompt or leave-page dialog that a tab has open. */
export class Dialogs {
  #open: { dialog: Dialog; defaultPrompt?: string; frameId?: string } | undefined;

  constructor(private readonly listener: DialogListener) {}

  get open(): Dialog | undefined {
    return this.#open?.dialog;
  }

  get defaultPrompt(): string | undefined {
    return this.#open?.defaultPrompt;
  }

  watch(session: CdpSession): void {
    this.forget();
    session.on("Page.javascriptDialogOpening", ({ type, message, defaultPrompt, frameId }) => {
      const dialog = { dialog: `d${++lastId}`, type, message: clipped(message, MAX_TEXT) };
      this.#open = { dialog, defaultPrompt, frameId };
      this.listener.opened(dialog);
    });
    session.on("Page.javascriptDialogClosed", ({ result }) => this.#closed(result));
  }

  #closed(accepted: boolean): void {
    const { open } = this;
    this.forget();
    this.listener.closed(open, accepted);
  }

  forget(): void {
    this.#open = undefined;
  }

  /** Chromium does not say that a removed frame's dialog has closed, and answering it would crash the browser. */
  frameRemoved(frameId: string): void {
    if (this.#open?.frameId === frameId) this.forget();
  }
}
