import type { Protocol } from "devtools-protocol";
import { TabwireError } from "../../rpc/errors.js";
import type { ProxyOptions } from "../../rpc/methods/environment.js";
import { invalidParams } from "../../rpc/validate.js";
import type { BrowserSettings } from "../settings.js";

/** One server and no more: Chromium would also take a list of rules. A login in its address becomes the proxy's own. */
export function checkedProxy(proxy: ProxyOptions, { policy, hasOwnProxy }: BrowserSettings): ProxyOptions {
  const written = proxy.server.trim();
  const full = written.includes("://") ? written : `http://${written}`;
  const url = URL.canParse(full) ? new URL(full) : undefined;
  if (!url || !/^(https?|socks[45]):$/.test(url.protocol) || !/^[\w.:[\]-]+$/.test(url.host))
    throw invalidParams('Param "proxy.server" must be one address, such as http://host:3128 or socks5://host:1080.');
  const username = proxy.username ?? (decodeURIComponent(url.username) || undefined);
  if (username && url.protocol.startsWith("socks"))
    throw invalidParams("Chromium cannot log in to a SOCKS proxy. Use an HTTP one.");
  if (hasOwnProxy)
    throw new TabwireError("FORBIDDEN", "The gateway's operator has set the browser's proxy.", { hint: "Leave proxy out." });
  if (!policy.permits(`http://${url.host}`))
    throw new TabwireError("URL_BLOCKED", `The proxy's host ${url.hostname} may not be used.`);
  return {
    ...proxy,
    server: `${url.protocol}//${url.host}`,
    username,
    password: proxy.password ?? decodeURIComponent(url.password),
  };
}

export function proxyTerms(proxy: ProxyOptions | undefined): Protocol.Target.CreateBrowserContextRequest {
  const bypassed = (proxy?.bypass ?? "")
    .split(/[\s,;]+/)
    .filter(Boolean)
    .map((host) => host.replace(/^\./, "*."));
  // Chromium would otherwise go round the proxy for loopback addresses.
  return proxy ? { proxyServer: proxy.server, proxyBypassList: ["<-loopback>", ...bypassed].join(";") } : {};
}
