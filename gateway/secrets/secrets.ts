// A tenant's secrets: what they are, where they may be typed, and how they are kept out of what the gateway sends.
import { Secret as Seed, TOTP, URI } from "otpauth";
import * as v from "valibot";
import { domainFrom, hostOf, isAmong } from "../../browser/network/url-policy.js";
import { checked, readJson } from "../../lib/json-file.js";
import { quoted, TabwireError } from "../../rpc/errors.js";
import { MIN_LENGTH } from "./matcher.js";
import { Redactor } from "./redactor.js";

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

export const readSecrets = (path: string): SecretEntry[] =>
  Object.entries(checked(file, readJson(path), path)).map(([name, secret]) => ({ ...secret, name }));

export class Secrets {
  readonly redactor = new Redactor();
  readonly #secrets: Map<string, { value?: string; totp?: TOTP; domains: string[] }>;

  constructor(entries: SecretEntry[]) {
    this.#secrets = new Map(
      entries.map(({ name, value, totp, domains }) => {
        this.redactor.add(name, value ?? totp ?? "");
        return [
          name,
          {
            value,
            totp: totp === undefined ? undefined : generatorFor(totp),
            domains: domains.map((domain) => domainFrom(domain.trim())),
          },
        ];
      }),
    );
  }

  list(): { name: string; domains: string[] }[] {
    return [...this.#secrets].map(([name, { domains }]) => ({ name, domains }));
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
    if (!secret.totp) return secret.value as string;
    const code = secret.totp.generate();
    this.redactor.addCode(name, code);
    return code;
  }
}
