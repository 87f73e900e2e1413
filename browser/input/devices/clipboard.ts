import { randomBytes } from "node:crypto";
import type { ClipboardContent } from "../../../injected/wire.js";
import type { CdpSession } from "../../cdp/connection.js";
import { ignore } from "../../cdp/errors.js";
import { WORLD_NAME } from "../../frames/world.js";

/** The script in the page's own world takes this binding and deletes it, before the page can see it. */
export const CLIPBOARD_BINDING = `tabwire${randomBytes(8).toString("hex")}`;

const ANSWER = "(name, detail) => { performance.dispatchEvent(new CustomEvent(name, { detail })) }";

/** What a session's pages and clients last copied. */
export class SessionClipboard {
  #content: ClipboardContent = { text: "" };
  #isFromClient = false;

  /** With `isShared` the tabs are the user's own, and go on using the system's clipboard. */
  constructor(
    readonly isShared: boolean,
    private readonly redact: (text: string) => string,
    /** Whether the session has the permission clipboard-read. */
    private readonly isReadGranted: () => boolean,
  ) {}

  get text(): string {
    return this.#content.text;
  }

  /** What must be put on the browser's clipboard before a paste key. */
  get forPasteKey(): ClipboardContent | undefined {
    return this.isShared && !this.#isFromClient ? undefined : this.#content;
  }

  write(text: string): void {
    this.#content = { text };
    this.#isFromClient = true;
  }

  watch(session: CdpSession): Promise<unknown> {
    session.on("Runtime.bindingCalled", ({ name, payload, executionContextId }) => {
      if (name !== CLIPBOARD_BINDING) return;
      if (payload === "r" || payload === "p") {
        const answer = payload === "r" ? this.#content : this.isReadGranted();
        const given = [{ value: `${WORLD_NAME} clipboard ${payload}` }, { value: answer }];
        session
          .send("Runtime.callFunctionOn", { executionContextId, functionDeclaration: ANSWER, arguments: given })
          .catch(ignore);
        return;
      }
      // A page's own Copy button must not carry a secret to another site either.
      const copied = this.redact(payload.slice(1));
      this.#content = payload[0] === "h" ? { text: this.text, html: copied } : { text: copied };
      this.#isFromClient = false;
    });
    return session.send("Runtime.addBinding", { name: CLIPBOARD_BINDING });
  }
}
