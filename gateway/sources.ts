// The browsers that the options name. It imports little, so that a browser can be starting while the rest loads.
import { parseAddress } from "../browser/cdp/address.js";
import type { BrowserSource } from "../browser/cdp/source.js";
import { requireBrowser } from "../browser/launch/find.js";
import { launchedBrowser, requireDisplay } from "../browser/launch/launch.js";
import { operatorsProxyIn, requireOneProxy } from "../browser/network/proxy.js";
import { UrlPolicy } from "../browser/network/url-policy.js";
import { limitsFrom } from "../rpc/limits.js";
import type { ServeOptions } from "./options.js";

export async function sourcesFor(options: ServeOptions): Promise<BrowserSource[]> {
  const { cdp = [], cdpHeader = [], userBrowser: own, browser, browserArg = [], headed = false } = options;
  if (!own && cdp.length === 0) {
    if (headed) requireDisplay(browserArg);
    const confined = new UrlPolicy(options).restricts;
    if (confined) requireOneProxy(operatorsProxyIn(browserArg));
    return [launchedBrowser({ path: await requireBrowser(browser, headed), headed, extraArgs: browserArg, confined })];
  }
  const [{ remoteBrowser }, { userBrowser }] = await Promise.all([
    import("../browser/cdp/remote.js"),
    import("../browser/launch/user-browser.js"),
  ]);
  return [
    ...(own ? [userBrowser(own === true ? undefined : own)] : []),
    ...cdp.map((written) => remoteBrowser(parseAddress(written, cdpHeader), limitsFrom(options).connectTimeoutMs)),
  ];
}
