// A flow leaves the gateway redacted like any result, so where the page showed a secret it has the secret's mark.
import { mapTexts } from "../lib/map-texts.js";
import { fitsText, WILDCARD } from "../lib/pattern.js";
import type { Flow, Locator } from "../rpc/flow.js";

type Redact = (text: string) => string;

const MARKS = /\[secret ([^\]]+)\]/g;

/** A secret is not sent into a page to be compared. There any text fits its mark, and `showsSecrets` then decides. */
export const withAnyForSecrets = <T extends Locator>(target: T): T => mapTexts(target, (text) => text.replace(MARKS, WILDCARD));

export function textsWithSecrets({ name, record = [], details = [], shows = [], href = "", value = "" }: Locator): string[] {
  return [name, ...record, ...details, ...shows, href, value].filter((text) => text.match(MARKS));
}

export const showsSecrets = (wanted: string[], shown: string[], redact: Redact): boolean =>
  wanted.every((each) => shown.some((text) => fitsText(each, redact(text))));

/** Makes each step that typed a whole secret enter it by name. Returns a warning for each place that cannot be mended so. */
export function keepSecretsByName({ steps, variables = {}, startUrl }: Flow, redact: Redact): string[] {
  const holdsSecret = (data: unknown): boolean => JSON.stringify(mapTexts(data, redact)) !== JSON.stringify(data);
  const warnings = holdsSecret(startUrl) ? ["The start URL holds a secret, which a flow cannot keep."] : [];
  for (const [name, variable] of Object.entries(variables)) {
    if (!holdsSecret(variable.default)) continue;
    variables[name] = { type: "password" };
    warnings.push(`The text of the variable ${JSON.stringify(name)} holds a secret, so it has no default.`);
  }
  for (const [index, step] of steps.entries()) {
    const { value, text = value, ...rest } = step.params ?? {};
    const [[mark, secret] = []] = typeof text === "string" && holdsSecret(text) ? redact(text).matchAll(MARKS) : [];
    if (mark === redact(String(text)) && /^input\.(fill|type)$/.test(step.method)) step.params = { ...rest, secret };
    else if (holdsSecret(step.params))
      warnings.push(`Step ${index} will not replay as it was: it holds a secret among other text.`);
  }
  return warnings;
}
