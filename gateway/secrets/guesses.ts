// What a call's texts must not be compared with. Whether a search finds something is a result too, which redaction cannot hide.

import { fold } from "../../lib/redaction/fold.js";
import type { HiddenText } from "../../lib/redaction/hidden-text.js";
import { MIN_LENGTH } from "../../lib/redaction/matcher.js";
import { markOf, readsAsWord, TYPED } from "../../lib/redaction/redactor.js";
import type { HiddenSecrets } from "../../rpc/call.js";
import type { SessionSecrets } from "./session-secrets.js";

/** These params are never compared with a page's text, so a call with no other is spared the search for secrets. */
const INERT = new Set("tab frame leaseId idempotencyKey cursor minMatch waitUntil button what format key secret".split(" "));
/** As long as a secret may be. A longer run of redacted text is a secret many times over. */
const MAX_SPELLING = 10_000;

const hasText = (value: unknown): boolean =>
  typeof value === "string" ||
  (typeof value === "object" && value !== null && Object.entries(value).some(([key, each]) => !INERT.has(key) && hasText(each)));

export function hiddenFor(secrets: SessionSecrets, reader: string, params: object): HiddenSecrets | undefined {
  if (secrets.redactor.isEmpty || !hasText(params)) return undefined;
  if (secrets.tenant.redactor.isEmpty && secrets.passwordsUnknownTo(reader).length === 0) return undefined;
  // Hiding a password such as "admin" would hide the menu "Admin" too, and so tell what the password is.
  const passwords = (): { value: string; origin: string }[] =>
    secrets.passwordsUnknownTo(reader).filter(({ value }) => value.length >= MIN_LENGTH && !readsAsWord(value));
  return {
    revision: () => `${secrets.redactor.revision} ${reader}`,
    meantFor: (origin) =>
      [
        ...secrets.enterableOn(origin),
        ...passwords().flatMap((each) => (each.origin === origin ? { name: TYPED, value: each.value } : [])),
      ].map((each) => ({ ...each, isWhole: true })),
    shownIn(texts) {
      const unknown = new Set(passwords().map(({ value }) => value));
      const shown: HiddenText[] = [];
      const note = (name: string, found: string, value: string): string => {
        if (name !== TYPED || unknown.has(value) || secrets.tenant.redactor.finds(value))
          shown.push({ name, value: found.slice(0, MAX_SPELLING), isWhole: fold(found, false) === fold(value, false) });
        return markOf(name);
      };
      for (const text of texts) secrets.redactor.replacing(text, note);
      return shown;
    },
  };
}
