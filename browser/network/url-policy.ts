import { quoted, TabwireError, withoutLogin } from "../../rpc/errors.js";
import { invalidParams } from "../../rpc/validate.js";
import type { CdpSession } from "../cdp/connection.js";
import { type Answer, Interceptor, type PausedRequest } from "./interceptor.js";

export interface UrlRules {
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
function parseUrl(written: string): URL {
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
  readonly #allowed: string[];
  readonly #blocked: string[];
  readonly #schemes: Set<string>;

  constructor(rules: UrlRules) {
    this.#allowed = listed(rules.allowDomain).map(domainFrom);
    this.#blocked = listed(rules.blockDomain).map(domainFrom);
    this.#schemes = new Set(
      ["http", "https", ...listed(rules.allowScheme)].map((name) => `${name.toLowerCase().replace(/:\/*$/, "")}:`),
    );
  }

  /** The URL to open for what a client wrote. Throws where the policy forbids it. */
  resolve(written: string): string {
    const url = parseUrl(written);
    if (url.protocol === "about:" && url.pathname === "blank") return url.href;
    if (!this.#schemes.has(url.protocol)) throw new TabwireError("URL_BLOCKED", `${url.protocol} URLs may not be opened.`);
    if (!this.permits(url.href)) throw new TabwireError("URL_BLOCKED", `The domain ${hostOf(url)} may not be opened.`);
    return url.href;
  }

  permits(href: string): boolean {
    const host = URL.canParse(href) && /^https?:/.test(href) ? hostOf(new URL(href)) : undefined;
    if (host === undefined) return true;
    return !isAmong(host, this.#blocked) && (this.#allowed.length === 0 || isAmong(host, this.#allowed));
  }

  /** Intercepting on the browser's own session also catches workers, and a popup's very first request. */
  async enforce(browser: CdpSession): Promise<void> {
    const answer = ({ request }: PausedRequest): Answer => (this.permits(request.url) ? undefined : { fail: "BlockedByClient" });
    await new Interceptor(browser, { answer }).switchTo(this.#allowed.length + this.#blocked.length > 0);
  }
}
