import type { Protocol } from "devtools-protocol";
import { TabwireError } from "../../rpc/errors.js";
import type { ProxyOptions } from "../../rpc/methods/environment.js";
import { invalidParams } from "../../rpc/validate.js";
import type { UrlPolicy } from "./url-policy.js";

/** The proxy in a launched browser's arguments. */
export type OperatorsProxy = Pick<ProxyOptions, "server" | "bypass"> & {
  /** It is a script or a list of rules, which only Chromium can follow. */
  hasRules: boolean;
};

export function operatorsProxyIn(args: string[] = []): OperatorsProxy | undefined {
  const argument = (name: string): string | undefined =>
    args.findLast((arg) => new RegExp(`^--?proxy-${name}=`).test(arg))?.replace(/^[^=]*=/, "");
  const [server, script] = [argument("server"), argument("pac-url")];
  if (server === undefined && script === undefined) return undefined;
  return {
    server: server ?? "",
    bypass: argument("bypass-list"),
    hasRules: script !== undefined || /[=;,]|^direct:/.test(server ?? ""),
  };
}

/** Throws where a URL policy could not be kept. */
export function requireOneProxy(proxy: OperatorsProxy | undefined): void {
  if (!proxy?.hasRules) return;
  throw new TabwireError(
    "UNSUPPORTED",
    "A URL policy cannot go with a PAC script or a list of proxies, nor can a rule for writes. Give --proxy-server one address.",
    {
      hint: "The gateway's operator sets this with --browser-arg.",
    },
  );
}

/** One server and no more: Chromium would also take a list of rules. A login in its address becomes the proxy's own. */
export function checkedProxy(
  proxy: ProxyOptions,
  { policy, operatorsProxy }: { policy: UrlPolicy; operatorsProxy?: OperatorsProxy },
): ProxyOptions {
  const written = proxy.server.trim();
  const full = written.includes("://") ? written : `http://${written}`;
  const url = URL.canParse(full) ? new URL(full) : undefined;
  if (!url || !/^(https?|socks[45]):$/.test(url.protocol) || !/^[\w.:[\]-]+$/.test(url.host))
    throw invalidParams('Param "proxy.server" must be one address, such as http://host:3128 or socks5://host:1080.');
  const username = proxy.username ?? (decodeURIComponent(url.username) || undefined);
  if (username && url.protocol.startsWith("socks"))
    throw invalidParams("Chromium cannot log in to a SOCKS proxy. Use an HTTP one.");
  if (operatorsProxy)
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

export const bypassedHosts = ({ bypass = "" }: ProxyOptions): string[] =>
  bypass
    .split(/[\s,;]+/)
    .filter(Boolean)
    .map((host) => host.replace(/^\./, "*."));

export function proxyTerms(proxy: ProxyOptions | undefined): Protocol.Target.CreateBrowserContextRequest {
  // Chromium would otherwise go round the proxy for loopback addresses.
  return proxy ? { proxyServer: proxy.server, proxyBypassList: ["<-loopback>", ...bypassedHosts(proxy)].join(";") } : {};
}
