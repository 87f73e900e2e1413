import { ERROR_KINDS, messageOf, quoted, TabwireError, withoutLogin } from "../../rpc/errors.js";
import { invalidParams } from "../../rpc/validate.js";
import type { CdpSession } from "../cdp/connection.js";
import { isPrivate, LOOPBACK } from "./addresses.js";
import { type Answer, Interceptor, type PausedRequest } from "./interceptor.js";

export interface UrlRules {
  /** The address that the gateway is bound to. Off loopback, its clients are on other machines. */
  host?: string;
  allowPrivate?: boolean;
  allowDomain?: string[];
  blockDomain?: string[];
  allowScheme?: string[];
}

const listed = (values: string[] = []): string[] => values.flatMap((value) => value.split(/[\s,]+/)).filter(Boolean);
export const hostOf = (url: URL): string => url.hostname.replace(/\.+$/, "");
export const originOf = (url: string): string | undefined =>
  /^https?:/.test(url) && URL.canParse(url) ? new URL(url).origin : undefined;

export function domainFrom(written: string): string {
  const url = `http://${written.replace(/^\w+:\/\//, "").replace(/^\*?\./, "")}`;
  if (!URL.canParse(url) || url.includes("*")) throw new Error(`${quoted(written)} is not a domain. Write it as example.com.`);
  return hostOf(new URL(url));
}

/** A domain includes its subdomains. */
export const isAmong = (host: string, domains: string[]): boolean =>
  domains.some((domain) => host === domain || host.endsWith(`.${domain}`));

/** A URL as people type it: with no scheme, it is https unless it is plainly local. */
export function parseUrl(written: string): URL {
  const text = written.trim().replace(/^\/\//, "");
  const hasScheme =
    /^[a-z][a-z\d+.-]*:(?!\d+([/?#]|$))/i.test(text) && withoutLogin(text).startsWith(text.slice(0, text.indexOf(":") + 1));
  const host = /^[^/?#]*/.exec(withoutLogin(text))?.[0] ?? "";
  const isLocal = /(^|\.)localhost$|^[\d.]+$|^\[.*\]$|^[^.]+$|:(?!443$)\d+$/i.test(host);
  const full = hasScheme ? text : `${isLocal ? "http" : "https"}://${text}`;
  if (!host || /^\.+$/.test(host) || !URL.canParse(full))
    throw invalidParams(`Param "url" is not a full URL: ${quoted(written)}.`);
  return new URL(full);
}

export class UrlPolicy {
  readonly deniesPrivate: boolean;
  /** A host must be among the domains of every list: the gateway's, and the session's own. */
  readonly #allowLists: string[][];
  readonly #blocked: string[];
  readonly #schemes: Set<string>;

  constructor(
    private readonly rules: UrlRules,
    private readonly sessionDomains?: string[],
  ) {
    this.deniesPrivate = !rules.allowPrivate && rules.host !== undefined && !LOOPBACK.test(rules.host);
    this.#allowLists = [rules.allowDomain, sessionDomains]
      .map((list) => listed(list).map(domainFrom))
      .filter((list) => list.length > 0);
    this.#blocked = listed(rules.blockDomain).map(domainFrom);
    this.#schemes = new Set(
      ["http", "https", ...listed(rules.allowScheme)].map((name) => `${name.toLowerCase().replace(/:\/*$/, "")}:`),
    );
  }

  /** Whether there is any host that may not be reached. */
  get restricts(): boolean {
    return this.deniesPrivate || this.#allowLists.length + this.#blocked.length > 0;
  }

  get opensFiles(): boolean {
    return this.#schemes.has("file:");
  }

  get isNarrowed(): boolean {
    return this.sessionDomains !== undefined;
  }

  /** The policy of a session that was opened with `allowDomains`. */
  narrowed(domains: string[] | undefined): UrlPolicy {
    if (!domains) return this;
    try {
      if (listed(domains).length === 0) throw new Error("Name at least one domain.");
      return new UrlPolicy(this.rules, domains);
    } catch (error) {
      throw invalidParams(`In "allowDomains": ${messageOf(error)}`);
    }
  }

  /** The URL to open for what a client wrote. Throws where the policy forbids it. */
  resolve(written: string): string {
    if (/\[secret( |%20)/.test(written))
      throw new TabwireError("INVALID_PARAMS", "The URL has a secret's mark in it, so it is not the real address.", {
        hint: "Click the link instead.",
      });
    const url = parseUrl(written);
    if (url.protocol === "about:" && url.pathname === "blank") return url.href;
    if (!this.#schemes.has(url.protocol)) throw new TabwireError("URL_BLOCKED", `${url.protocol} URLs may not be opened.`);
    if (!this.permits(url.href)) throw this.refusal(`The domain ${hostOf(url)} may not be opened.`);
    return url.href;
  }

  /** Its hint names each rule that is in force. */
  refusal(message: string): TabwireError {
    const hint = [
      ERROR_KINDS.URL_BLOCKED[2],
      this.deniesPrivate && "Private and loopback addresses need --allow-private.",
      this.isNarrowed && "The session was also opened with allowDomains.",
    ];
    return new TabwireError("URL_BLOCKED", message, { hint: hint.filter(Boolean).join(" ") });
  }

  permits(href: string): boolean {
    const origin = this.restricts ? originOf(href.replace(/^blob:/, "")) : undefined;
    return origin === undefined || this.permitsHost(hostOf(new URL(origin)));
  }

  /** It goes by the name alone. What a name resolves to is judged by the session's `PolicyProxy`. */
  permitsHost(host: string): boolean {
    if (this.deniesPrivate && isPrivate(host)) return false;
    return !isAmong(host, this.#blocked) && this.#allowLists.every((domains) => isAmong(host, domains));
  }

  /**
   * Fails requests in the browser, so that a page and its log say why. For a browser that the gateway did not launch, this is
   * all there is. Intercepting on the browser's own session also catches workers, and a popup's very first request.
   */
  async enforce(browser: CdpSession): Promise<void> {
    const answer = ({ request }: PausedRequest): Answer => (this.permits(request.url) ? undefined : { fail: "BlockedByClient" });
    await new Interceptor(browser, { answer }).switchTo(this.restricts);
  }
}
