// What one session has to do with secrets: where they were entered, where an agent's code has run, and which passwords
// were typed. A script can send a secret on in a form that redaction cannot find, so the two never share an origin.

import { hostOf, isAmong } from "../../browser/network/url-policy.js";
import type { KnownSecret, SecretEdit, SecretSource } from "../../browser/settings.js";
import { MIN_LENGTH } from "../../lib/redaction/matcher.js";
import { markOf, Redactor, readsAsWord, TYPED } from "../../lib/redaction/redactor.js";
import { quoted, TabwireError } from "../../rpc/errors.js";
import type { StorageState } from "../../rpc/storage-state.js";
import type { Secrets } from "./secrets.js";

const MAX_PASSWORDS = 50;
const MAX_PASSWORD_LENGTH = 200;
/** Past this many origins with scripts, every origin counts as one. */
const MAX_ORIGINS = 1000;
const EVERYWHERE = "an initScript, a mocked response, a proxy or ignoreHTTPSErrors";

const refusal = (message: string, purpose: string): TabwireError =>
  new TabwireError("FORBIDDEN", message, {
    hint: [`For ${purpose}, open another session with `, { method: "session.open" }, "."],
  });

export class SessionSecrets implements SecretSource {
  /** Who last sent input, and so typed any password that a page now reports. */
  typist = "";
  /** By origin, the values that were entered there. An origin whose stored data holds a secret is here too. */
  readonly #entered = new Map<string, Set<string>>();
  /** The domains of stored cookies that hold a secret. */
  readonly #cookieDomains: string[] = [];
  readonly #scripted = new Set<string>();
  #isScriptedEverywhere = false;
  readonly #passwords = new Map<string, { origin: string; typist: string }>();
  #redactor: Redactor | undefined;
  #codes: string[] = [];
  #codeRedactor: Redactor | undefined;

  constructor(readonly tenant: Secrets) {}

  /** For the tenant's secrets, and the passwords that were typed in this session. */
  get redactor(): Redactor {
    this.#redactor ??= this.redactorFor(undefined);
    return this.#redactor;
  }

  /** Leaves in the passwords that this typist typed, and so knows. */
  redactorFor(reader: string | undefined): Redactor {
    const hidden = this.passwordsUnknownTo(reader);
    if (hidden.length === 0) return this.tenant.redactor;
    const redactor = new Redactor(this.tenant.redactor);
    for (const { value } of hidden) redactor.addPassword(value);
    return redactor;
  }

  passwordsUnknownTo(reader: string | undefined): { value: string; origin: string }[] {
    return [...this.#passwords].flatMap(([value, { origin, typist }]) => (typist === reader ? [] : { value, origin }));
  }

  /** The tenant's secrets that `reveal` would let into a document of that origin, but for one-time codes. */
  enterableOn(origin: string): { name: string; value: string }[] {
    return this.#isScriptedEverywhere || this.#scripted.has(origin) ? [] : this.tenant.valuesFor(origin);
  }

  redact = (text: string): string => this.redactor.text(text);

  /** A very short password is not replaced in running text. In a request's body it is, where it is a field's whole value. */
  withoutPasswordValues(body: string): string {
    const short = [...this.#passwords.keys()].filter((password) => password.trim().length < MIN_LENGTH);
    const spellings = new Set(short.flatMap((each) => [each, new URLSearchParams({ "": each }).toString().slice(1)]));
    if (spellings.size === 0) return body;
    return body.replace(/(?<==|: ?"|\r\n\r\n)[^&"\r]{1,40}(?=[&"\r]|$)/g, (value) =>
      spellings.has(value) ? markOf(TYPED) : value,
    );
  }

  /** A password such as "admin" stands on many pages, and a picture of one does not say that it is the password. */
  showsSecret = (text: string): boolean =>
    this.tenant.redactor.finds(text) ||
    [...this.#passwords.keys()].some(
      (password) => password.length >= MIN_LENGTH && !readsAsWord(password) && text.includes(password),
    );

  get hasPasswords(): boolean {
    return this.#passwords.size > 0;
  }

  get hasEntered(): boolean {
    return this.#entered.size + this.#cookieDomains.length > 0;
  }

  reveal(name: string, origin: string): string {
    const value = this.tenant.reveal(name, origin);
    if (this.#isScriptedEverywhere || this.#scripted.has(origin)) {
      const cause = this.#isScriptedEverywhere ? `has set ${EVERYWHERE} in this session` : `has run a script on ${origin}`;
      throw refusal(`The secret ${quoted(name)} was not entered: an agent ${cause}, which could read it.`, "the secret");
    }
    this.#entered.set(origin, (this.#entered.get(origin) ?? new Set<string>()).add(value));
    return value;
  }

  /** Whoever may read a page may read a one-time code in it, but a trace is handed on to others. */
  redactForTrace = (text: string): string => {
    if (!this.#codeRedactor) {
      this.#codeRedactor = new Redactor();
      for (const code of this.#codes) this.#codeRedactor.addPassword(code);
    }
    return this.#codeRedactor.text(this.redact(text));
  };

  /** Whether `redactForTrace` has anything to look for. */
  get hidesAnything(): boolean {
    return !this.redactor.isEmpty || this.#codes.length > 0;
  }

  /** For a one-time code, or what a flow calls a password and may put elsewhere than in a password field. */
  keepOutOfTraces(value: string): void {
    this.#codes = [...new Set([...this.#codes, value.slice(0, MAX_PASSWORD_LENGTH)])].slice(-MAX_PASSWORDS);
    this.#codeRedactor = undefined;
  }

  edited({ origin, value, supersedes, isCode }: SecretEdit): void {
    if (isCode) {
      // Its first digits were only on the way to it.
      this.#codes = this.#codes.filter((earlier) => !value.startsWith(earlier));
      this.keepOutOfTraces(value);
      return;
    }
    const password = value.slice(0, MAX_PASSWORD_LENGTH);
    if (supersedes !== undefined) this.#passwords.delete(supersedes.slice(0, MAX_PASSWORD_LENGTH));
    if (password) this.#passwords.set(password, { origin, typist: this.#passwords.get(password)?.typist ?? this.typist });
    if (this.#passwords.size > MAX_PASSWORDS) this.#passwords.delete(this.#passwords.keys().next().value as string);
    this.#redactor = undefined;
  }

  knownOn(origin: string): KnownSecret[] {
    return [
      ...[...(this.#entered.get(origin) ?? [])].map((value) => ({ value, isPassword: false })),
      ...[...this.#passwords].flatMap(([value, typed]) => (typed.origin === origin ? [{ value, isPassword: true }] : [])),
    ];
  }

  /** A site may have stored a secret that an earlier session entered. */
  loading({ cookies, origins }: StorageState): void {
    const { redactor } = this.tenant;
    for (const { origin, ...stored } of origins)
      if (redactor.finds(Object.values(stored))) this.#entered.set(origin, this.#entered.get(origin) ?? new Set());
    for (const { name, value, domain = "" } of cookies)
      if (redactor.finds([name, value])) this.#cookieDomains.push(domain.replace(/^\./, ""));
    if (this.hasEntered && this.#isScriptedEverywhere)
      throw refusal(`The profile holds a secret, so an agent may not set ${EVERYWHERE}.`, "those");
  }

  /** Throws unless an agent's script may run on this origin. From then on, no secret is entered there. */
  admitScript = (origin: string): void => {
    if (this.#entered.has(origin) || (URL.canParse(origin) && isAmong(hostOf(new URL(origin)), this.#cookieDomains))) {
      throw new TabwireError("FORBIDDEN", `This session has a secret on ${origin}, so an agent may not run scripts there.`, {
        hint: ["Read the page with ", { method: "page.snapshot" }, " or ", { method: "page.read" }, "."],
      });
    }
    if (this.#scripted.size < MAX_ORIGINS) this.#scripted.add(origin);
    else this.#isScriptedEverywhere ||= !this.#scripted.has(origin);
  };

  /** The same, for what reaches every origin. A mock does: a page on any origin may load it as a script. */
  admitEverywhere(): void {
    if (this.hasEntered) throw refusal(`This session has a secret, so an agent may not set ${EVERYWHERE}.`, "those");
    this.#isScriptedEverywhere = true;
  }
}
