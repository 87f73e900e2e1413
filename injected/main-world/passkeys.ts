// The browser's passkey prompt is a window that no client can see, and the tab takes no input while it is open.
import { replace } from "./replace.js";

/** Long enough for a virtual authenticator, which needs no prompt. */
const ANSWER_MS = 300;

/** Closes the prompt, and tells the page what it would hear if a person had cancelled it. */
export function declinePasskeyPrompts(): void {
  // An insecure page has no such interface.
  if (!("CredentialsContainer" in window)) return;
  for (const method of ["get", "create"]) {
    replace(CredentialsContainer.prototype, method, (real, self, args) => {
      const options = args[0] as CredentialRequestOptions | undefined;
      // A conditional request only offers passkeys among a field's suggestions.
      if (!options?.publicKey || options.mediation === "conditional") return Reflect.apply(real, self, args);
      const prompt = new AbortController();
      const cancelled = new DOMException("The operation either timed out or was not allowed.", "NotAllowedError");
      setTimeout(() => prompt.abort(cancelled), ANSWER_MS);
      const signal = options.signal ? AbortSignal.any([options.signal, prompt.signal]) : prompt.signal;
      return Reflect.apply(real, self, [{ ...options, signal }]);
    });
  }
}
