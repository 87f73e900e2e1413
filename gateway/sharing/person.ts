// A person sees the page a moment late, and types on without looking. Their input must not outlive the page it was for.
import type { Tab } from "../../browser/tab/tab.js";
import type { Call } from "../../rpc/call.js";
import { TabwireError } from "../../rpc/errors.js";
import type { ParsedParams } from "../../rpc/methods/index.js";
import type { Request } from "../../rpc/validate.js";

/** Keys that are closer than this belong to one text. */
const PAUSE_MS = 1000;

const refusal = (message: string): TabwireError => new TabwireError("PAGE_NAVIGATED", message, { retryable: false });

/** One for each session, since a text may run on from a tab into its popup. */
export class PersonGuard {
  #typing: { tab: Tab; documents: number; at: number } | undefined;

  #requireSameText(tab: Tab, { name, params }: Request): void {
    const [last, now] = [this.#typing, { tab, documents: tab.frames.main.documents, at: performance.now() }];
    if (name === "input.pointer") {
      if ((params as ParsedParams<typeof name>).events.some(({ type }) => type === "down")) this.#typing = undefined;
      return;
    }
    if (last && now.at - last.at < PAUSE_MS && (last.tab !== tab || last.documents !== now.documents)) {
      last.at = now.at;
      throw refusal("The page changed while you were typing, so the rest was not sent. Pause or click, and go on.");
    }
    this.#typing = now;
  }

  /** Call when the input arrives. It is aborted if the page starts to go before it has been sent. */
  async pass(tab: Tab, call: Call, request: Request, run: () => Promise<unknown>): Promise<unknown> {
    const { main } = tab.frames;
    const { documents } = main;
    const check = (): void => {
      if (call.progress.inputSent !== "no" || (!main.navigation && main.documents === documents)) return;
      call.abort(refusal("A page is loading, so your input is not being sent."));
      // This may have been the release of a button.
      tab.cleanup.start(() => tab.mouse.release(() => true));
    };
    this.#requireSameText(tab, request);
    check();
    call.throwIfAborted();
    const stopChecking = tab.changed.on(check);
    return run().finally(stopChecking);
  }
}
