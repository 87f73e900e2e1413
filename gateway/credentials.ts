// The tokens and secrets that the operator gives, and the files that they are read from again as those change.
import { randomBytes } from "node:crypto";
import { WatchedFile } from "../lib/watched-file.js";
import type { Observer } from "./observer.js";
import type { ServeOptions } from "./options.js";
import { parseSecrets, type SecretEntry } from "./secrets/secrets.js";
import type { Keyring } from "./tenants/keyring.js";
import { DEFAULT_TENANT } from "./tenants/tenant.js";
import type { Tenants } from "./tenants/tenants.js";
import { isToken, parseTokens, type TokenEntry } from "./tenants/tokens.js";

const SHORTEST_NEW_TOKEN = 8;

const watched = (path: string | undefined): WatchedFile | undefined => (path === undefined ? undefined : new WatchedFile(path));

/** A bare token has no syntax to show that it was cut off, and a stump of a few letters could be guessed. */
const looksCutOff = (token: string, last: string): boolean =>
  token.length < last.length && (token.length < SHORTEST_NEW_TOKEN || last.startsWith(token));

export class Credentials {
  adminToken: string;
  #listed: TokenEntry[];
  #secrets: SecretEntry[];
  readonly #files: Record<"admin" | "tokens" | "secrets", WatchedFile | undefined>;

  /** Throws where any is bad: only a gateway that is running has a last good one to keep. */
  constructor(private readonly options: ServeOptions) {
    if (options.token !== undefined && options.tokenFile !== undefined) throw new Error("Give token or tokenFile, not both.");
    this.#files = { admin: watched(options.tokenFile), tokens: watched(options.tokens), secrets: watched(options.secrets) };
    const { admin, tokens, secrets } = this.#files;
    this.adminToken = (admin?.firstText ?? options.token)?.trim() ?? randomBytes(32).toString("base64url");
    this.#secrets = secrets ? parseSecrets(secrets.firstText, secrets.path) : [];
    this.#listed = tokens ? parseTokens(tokens.firstText, tokens.path) : [];
    const [stray] = this.#strays();
    if (stray) throw new Error(`In ${options.secrets}, ${stray.name}.tenant names a tenant that has no token.`);
  }

  #strays(): SecretEntry[] {
    return this.#secrets.filter(
      ({ tenant }) => tenant !== DEFAULT_TENANT && !this.#listed.some((each) => each.tenant === tenant),
    );
  }

  #allTokens(adminToken: string, listed: TokenEntry[]): TokenEntry[] {
    const flags = [
      ["admin", adminToken],
      ["agent", this.options.agentToken],
      ["observer", this.options.observerToken],
    ] as const;
    const own = flags.flatMap(([role, token]) =>
      token === undefined ? [] : [{ token: token.trim(), role, tenant: DEFAULT_TENANT }],
    );
    const bad = own.find(({ token }) => !isToken(token));
    if (bad) throw new Error(`The ${bad.role} token must be one line of printable ASCII, with no spaces, and not empty.`);
    const all = [...own, ...listed];
    if (new Set(all.map(({ token }) => token)).size < all.length)
      throw new Error("The admin, agent and observer tokens must differ, from each other and from those in --tokens.");
    return all;
  }

  /** Puts them in force now, and again at each change until `close`. */
  enforce(keyring: Keyring, tenants: Tenants, { log }: Observer): void {
    const useTokens = (adminToken: string, listed: TokenEntry[]): object => {
      const ended = keyring.replace(this.#allTokens(adminToken, listed));
      [this.adminToken, this.#listed] = [adminToken, listed];
      return ended;
    };
    const follow = (file: WatchedFile | undefined, use: (text: string, path: string) => object): void =>
      file?.watch({
        take: (text) => {
          log.info({ file: file.path, ...use(text, file.path) }, "reloaded a file");
          // No reason to refuse the file: a tenant's tokens must go when they are revoked, whatever the secrets say.
          const count = this.#strays().length;
          if (count > 0) log.warn({ file: this.options.secrets, count }, "some secrets name a tenant that has no token");
        },
        refused: (problem) => log.warn({ file: file.path, problem }, "kept the last good version of a file"),
      });

    tenants.giveSecrets(this.#secrets);
    useTokens(this.adminToken, this.#listed);
    follow(this.#files.admin, (text, path) => {
      if (looksCutOff(text.trim(), this.adminToken))
        throw new Error(
          `${path} looks cut off: it holds the start of the token in force, or under ${SHORTEST_NEW_TOKEN} characters.`,
        );
      return useTokens(text.trim(), this.#listed);
    });
    follow(this.#files.tokens, (text, path) => useTokens(this.adminToken, parseTokens(text, path, { hidesNames: true })));
    follow(this.#files.secrets, (text, path) => {
      this.#secrets = parseSecrets(text, path, { hidesNames: true });
      tenants.giveSecrets(this.#secrets);
      return {};
    });
  }

  close(): void {
    for (const file of Object.values(this.#files)) file?.close();
  }
}
