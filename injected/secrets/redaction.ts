// The document's text as a client is shown it. Were a caller's text compared with any other, whether it is found would give a
// secret away a letter at a time. The gateway says what to hide (browser/frames/hiding.ts), and until then all is as it is.
import { keep } from "../../lib/keep.js";
import { fold } from "../../lib/redaction/fold.js";
import { markOf, Redactor } from "../../lib/redaction/redactor.js";
import type { PageApi } from "../wire.js";

const MAX_VARIANTS = 1000;

let redactor: Redactor | undefined;
/** The names of the secrets that are known whole, by their folded values. */
const values = new Map<string, string>();
/** A number for each other text that is redacted. */
const variants = new Map<string, number>();
let lastVariant = 0;

export const hidesSecrets = (): boolean => !!redactor;

export const hide: PageApi["hide"] = (meantFor, secrets) => {
  if (meantFor !== origin) return;
  redactor ??= new Redactor();
  for (const { name, value, isWhole } of secrets) {
    redactor.add(name, value);
    if (isWhole) values.set(fold(value, false), name);
  }
};

export const redacted = (text: string): string => redactor?.text(text) ?? text;

/**
 * For both sides of a comparison. Redaction also takes what is nearly a secret, such as ann@example.org for ann@example.com,
 * so such a text gets a mark of its own, lest one be acted on for the other.
 */
export const redactedApart = (text: string): string =>
  redactor?.replacing(text, (name, found) => {
    const spelling = fold(found, false);
    const whole = values.get(spelling);
    if (whole !== undefined) return markOf(whole);
    return markOf(`${name} ${keep(variants, spelling, variants.get(spelling) ?? ++lastVariant, MAX_VARIANTS)}`);
  }) ?? text;

/** For a search that needs each character to stay in its place. */
export const blanked = (text: string): string => redactor?.replacing(text, (_, found) => "\0".repeat(found.length)) ?? text;
