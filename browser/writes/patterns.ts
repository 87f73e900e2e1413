// Which writes an `allowWrites` pattern lets through.
import { fitsText, WILDCARD } from "../../lib/pattern.js";
import type { WritePattern } from "../../rpc/writes.js";
import { urlFits } from "../network/routes.js";
import { SOCKET, type Write } from "./write.js";

const PARTS = /^(?:([\w*]+):\/\/)?([^/?#]*)([^?#]*)(\?[^#]*)?/;
const DEFAULT_PORTS: Record<string, string | undefined> = { http: ":80", ws: ":80", https: ":443", wss: ":443" };

/** A star in an address is no wildcard, also once the address has become a pattern. */
const literal = (text: string): string => text.replaceAll("*", "%2A");
const fits = (pattern: string, text: string): boolean => fitsText(pattern.replaceAll("*", WILDCARD), literal(text));
/** As the browser spells it: a space or an "ø" in a path is escaped. */
const escaped = (path: string): string => path.toWellFormed().replace(/[^\x21-\x7e]+/gu, encodeURIComponent);
/** The browser resolves "/../", but not "/..%2f" or "/..;/", which some servers read as the same. */
const HIDDEN_PARENT = /(?:\/|%2f|%5c)(?:\.|%2e){2}(?:\/|%2f|%5c|;|$)/i;

/** A star does not stand for a way out of the path that comes before it. */
const pathFits = (pattern: string, path: string): boolean =>
  fits(pattern, path) && (!HIDDEN_PARENT.test(path) || !pattern.includes("*") || /^\/?\*+$/.test(pattern));

/**
 * Each part of the address is matched alone and whole. A mere substring would not do: whoever chooses an address could
 * pass "/search" with "/delete?from=/search", and "*.example.com" with "evil.test/.example.com".
 */
function addressFits(pattern: string, url: URL, isSocket: boolean): boolean {
  const [, scheme, host = "", path = "", query] = PARTS.exec(pattern.trim()) ?? [];
  if (!isSocket && query !== undefined && !fits(escaped(query), url.search)) return false;
  // Such as "*/save", which names no host.
  if (!isSocket && !scheme && /^\*(?!\.)/.test(host)) return pathFits(escaped(host + path), url.origin + url.pathname);
  if (scheme && !fits(`${scheme.toLowerCase()}:`, url.protocol)) return false;
  const withPort = url.port ? url.host : url.host + DEFAULT_PORTS[url.protocol.slice(0, -1)];
  if (host && ![url.host, withPort].some((each) => fits(host.toLowerCase(), each))) return false;
  // Nothing more of a socket is known, so a pattern for one path must not open every socket.
  if (isSocket) return /^wss?$/i.test(scheme ?? "") || (host !== "" && /^\/?\**$/.test(path) && query === undefined);
  return pathFits(escaped(path || (host.endsWith("*") ? "*" : "/")), url.pathname);
}

const methodOf = ({ method }: WritePattern): string | undefined => method?.trim().toUpperCase();

export function permits(pattern: WritePattern, { method, url, body = "", truncated }: Write): boolean {
  return (
    (methodOf(pattern) ?? method.toUpperCase()) === method.toUpperCase() &&
    URL.canParse(url) &&
    addressFits(pattern.url, new URL(url), method === SOCKET) &&
    (pattern.body === undefined || (!truncated && urlFits(body, pattern.body)))
  );
}

/** The pattern for "such writes as this one". */
export const patternFor = ({ method, url }: Write): WritePattern => ({ url: literal(url), method });

/** Whether it is plain that all which `narrow` lets through, `wide` does too. */
export function covers(wide: WritePattern, narrow: WritePattern): boolean {
  return (
    ["*", narrow.url.trim()].includes(wide.url.trim()) &&
    [undefined, methodOf(narrow)].includes(methodOf(wide)) &&
    [undefined, narrow.body].includes(wide.body)
  );
}
