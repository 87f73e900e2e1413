// A tenant's secrets: what they are, where they may be typed, and how they are kept out of what the gateway sends.
import { LRUCache } from "lru-cache";
import { Secret as Seed, TOTP, URI } from "otpauth";
import * as v from "valibot";
import { domainFrom, hostOf, isAmong } from "../../browser/network/url-policy.js";
import { checked, parseJsonText } from "../../lib/json-file.js";
import { MIN_LENGTH } from "../../lib/redaction/matcher.js";
import { Redactor } from "../../lib/redaction/redactor.js";
import { quoted, TabwireError } from "../../rpc/errors.js";

function isDomain(text: string): boolean {
  try {
    return domainFrom(text.trim()) !== "";
  } catch {
    return false;
  }
}

/** A seed as sites show it, in groups or in lower case, or the otpauth:// address from their QR code. */
function generatorFor(written: string): TOTP | undefined {
  const seed = written.replace(/[\s=-]/g, "");
  try {
    if (/^\s*otpauth:\/\/totp/i.test(written)) return URI.parse(written.trim()) as TOTP;
    return seed.length >= 8 ? new TOTP({ secret: Seed.fromBase32(seed.toUpperCase()) }) : undefined;
  } catch {
    return undefined;
  }
}

const entry = v.pipe(
  v.strictObject({
    value: v.optional(v.pipe(v.string(), v.minLength(MIN_LENGTH), v.maxLength(10_000))),
    totp: v.optional(
      v.pipe(
        v.string(),
        v.check((seed) => !!generatorFor(seed), "is no base32 seed"),
      ),
    ),
    domains: v.pipe(v.array(v.pipe(v.string(), v.check(isDomain, "is not a domain such as example.com"))), v.minLength(1)),
    tenant: v.optional(v.pipe(v.string(), v.trim()), "default"),
  }),
  v.check(({ value, totp }) => (value === undefined) !== (totp === undefined), 'needs one of "value" and "totp"'),
);
const file = v.pipe(
  v.unknown(),
  v.check((all) => !Array.isArray(all), "must be an object of secrets by name"),
  v.record(v.string(), entry),
);

export type SecretEntry = v.InferOutput<typeof entry> & { name: string };

export function parseSecrets(text: string, path: string, { hidesNames = false } = {}): SecretEntry[] {
  const all = checked(file, parseJsonText(text, path), path, hidesNames ? Object.keys(entry.entries) : undefined);
  return Object.entries(all).map(([name, secret]) => ({ ...secret, name }));
}

/** Names by value. Each makes every text slower to redact, so there is a bound. */
const formerValues = (): LRUCache<string, string> =>
  new LRUCache({ max: 250, maxSize: 250_000, sizeCalculation: (_, value) => value.length });

export class Secrets {
  readonly redactor = new Redactor();
  #secrets = new Map<string, { value?: string; totp?: TOTP; domains: string[] }>();
  /** The name of each value or seed in force. */
  #current = new Map<string, string>();
  /** A page, a log or a profile may still hold a value that has been replaced. */
  readonly #replaced = formerValues();
  /** Those that went into a page are kept apart too, so that the rotation of unused ones cannot push them out. */
  readonly #entered = formerValues();

  replace(entries: SecretEntry[]): void {
    const current = new Map(entries.map(({ name, value, totp }) => [value ?? totp ?? "", name]));
    for (const [value, name] of this.#current) if (!current.has(value)) this.#replaced.set(value, name);
    this.#current = current;
    this.redactor.forgetValues();
    const former = new Map([...this.#replaced, ...this.#entered].filter(([value]) => !current.has(value)));
    for (const { name, value, totp } of entries) this.redactor.add(name, value ?? totp ?? "");
    for (const [value, name] of former) this.redactor.add(name, value);
    this.#secrets = new Map(
      entries.map(({ name, value, totp, domains }) => [
        name,
        {
          value,
          totp: totp === undefined ? undefined : generatorFor(totp),
          domains: domains.map((domain) => domainFrom(domain.trim())),
        },
      ]),
    );
  }

  list(): { name: string; domains: string[] }[] {
    return [...this.#secrets].map(([name, { domains }]) => ({ name, domains }));
  }

  valuesFor(origin: string): { name: string; value: string }[] {
    const host = /^https?:/.test(origin) ? hostOf(new URL(origin)) : "";
    return [...this.#secrets].flatMap(([name, { value, domains }]) => (value && isAmong(host, domains) ? { name, value } : []));
  }

  reveal(name: string, origin: string): string {
    const secret = this.#secrets.get(name);
    if (!secret) {
      const known = [...this.#secrets.keys()].join(", ");
      const hint = known ? `The secrets are: ${known}.` : "The gateway's operator gives secrets with --secrets.";
      throw new TabwireError("NOT_FOUND", `There is no secret ${quoted(name)}.`, { hint });
    }
    const host = /^https?:/.test(origin) ? hostOf(new URL(origin)) : "";
    if (!isAmong(host, secret.domains)) {
      const message = `The secret ${quoted(name)} is for ${secret.domains.join(", ")}, and this field's frame is on ${host || "no domain"}.`;
      throw new TabwireError("FORBIDDEN", message, { hint: "Check that this is the site that you meant to log in to." });
    }
    if (secret.value !== undefined) this.#entered.set(secret.value, name);
    if (!secret.totp) return secret.value as string;
    const code = secret.totp.generate();
    this.redactor.addCode(name, code);
    return code;
  }
}
