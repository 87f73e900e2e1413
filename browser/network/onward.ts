// Where a session's traffic goes after the URL policy has passed it: through the session's proxy, the operator's, or neither.
import { getProxyForUrl } from "proxy-from-env";
import { fitsText, WILDCARD } from "../../lib/pattern.js";
import type { ProxyOptions } from "../../rpc/methods/environment.js";
import { isLocalhost, LOOPBACK } from "./addresses.js";
import { bypassedHosts, type OperatorsProxy } from "./proxy.js";

function isBypassed({ hostname, host }: URL, proxy: ProxyOptions): boolean {
  return bypassedHosts(proxy)
    .map((pattern) => pattern.toLowerCase().replaceAll("*", WILDCARD))
    .some((pattern) => fitsText(pattern, hostname) || fitsText(pattern, host));
}

function urlOf({ server, username, password = "" }: ProxyOptions): URL {
  // With socks5, Chromium leaves names to the proxy. The "h" tells our own client to do the same.
  const url = new URL((server.includes("://") ? server : `http://${server}`).replace(/^socks5:/, "socks5h:"));
  if (username) Object.assign(url, { username: encodeURIComponent(username), password: encodeURIComponent(password) });
  return url;
}

/** It chooses as Chromium would have, had it not been sent to the gateway's own proxy. */
export function onwardProxy(
  target: URL,
  sessions: ProxyOptions | undefined,
  operators: OperatorsProxy | undefined,
): URL | undefined {
  if (sessions) return isBypassed(target, sessions) ? undefined : urlOf(sessions);
  const isLoopback = isLocalhost(target.hostname) || LOOPBACK.test(target.hostname);
  if (isLoopback && !operators?.bypass?.includes("<-loopback>")) return undefined;
  if (operators) return isBypassed(target, operators) ? undefined : urlOf(operators);
  const server = getProxyForUrl(target.href);
  return server ? urlOf({ server }) : undefined;
}
