import { TabwireError } from "../rpc/errors.js";
import { DEFAULT_PORT } from "../rpc/product.js";
import { type ConnectOptions, gatewayUrl } from "./client.js";
import { readSaved } from "./saved.js";

/** The gateway and token that are given, or those in TABWIRE_URL and TABWIRE_TOKEN, or else the saved local ones. */
export function addressOf(options: ConnectOptions): { url: URL; token: string } {
  const url = gatewayUrl(options.url || process.env.TABWIRE_URL || readSaved("url") || String(DEFAULT_PORT), options);
  // The saved token is for a gateway on this machine, and is sent to no other.
  const isLocal = (): boolean =>
    /^(localhost|127\.[\d.]+|\[::1?\]|0\.0\.0\.0)$/.test(url.hostname) || readSaved("url")?.includes(`//${url.host}/`) === true;
  const token = (
    options.token ||
    url.searchParams.get("token") ||
    process.env.TABWIRE_TOKEN ||
    (isLocal() && readSaved("token")) ||
    ""
  ).trim();
  if (/[^\x20-\x7e]/.test(token))
    throw new TabwireError("FORBIDDEN", "The token must be one line of printable ASCII.", {
      hint: "Check TABWIRE_TOKEN or the token file.",
    });
  url.searchParams.delete("token");
  return { url, token };
}
