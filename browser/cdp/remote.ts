import { messageOf, quoted } from "../../rpc/errors.js";
import { socketTransport, type Transport } from "./transport.js";

/** A way to reach a browser, used again after each loss. */
export interface BrowserSource {
  /** Safe to show: it holds no credentials. */
  name: string;
  launched: boolean;
  open(): Promise<Transport>;
}

const CONNECT_TIMEOUT_MS = 5000;

function parseAddress(written: string): URL {
  const text = written.trim();
  const full = /^:?\d+$/.test(text)
    ? `http://127.0.0.1:${text.replace(":", "")}`
    : text.includes("://")
      ? text
      : `http://${text}`;
  if (URL.canParse(full) && /^(http|ws)s?:/i.test(full)) return new URL(full);
  throw new Error(`--cdp ${quoted(written)} is not a ws://, wss:// or http:// URL, a host:port or a port.`);
}

/** A browser's socket path changes when it restarts, so it is asked for on every connection. */
async function discover(address: URL): Promise<string> {
  const url = new URL(address);
  url.pathname = `${url.pathname.replace(/\/(json(\/version)?\/?)?$/, "")}/json/version`;
  const response = await fetch(url, { signal: AbortSignal.timeout(CONNECT_TIMEOUT_MS) });
  const version = (await response.json().catch(() => undefined)) as { webSocketDebuggerUrl?: string } | undefined;
  if (!version?.webSocketDebuggerUrl) throw new Error(`it answered ${response.status}, but not as a DevTools endpoint`);
  // Behind a proxy or a port mapping, the browser does not know the address that reaches it.
  const { pathname, search } = new URL(version.webSocketDebuggerUrl);
  return `${address.protocol === "https:" ? "wss" : "ws"}://${address.host}${pathname}${search || address.search}`;
}

export function remoteBrowser(written: string): BrowserSource {
  const address = parseAddress(written);
  const name = `${address.protocol}//${address.host}`;
  const isSocket = address.protocol.startsWith("ws");
  return {
    name,
    launched: false,
    async open() {
      try {
        return await socketTransport(isSocket ? address.href : await discover(address), CONNECT_TIMEOUT_MS);
      } catch (error) {
        const cause = messageOf((error as Error).cause ?? error) || "connection refused";
        throw new Error(`Cannot reach a browser at ${name} (--cdp): ${cause}. Is it running with --remote-debugging-port?`);
      }
    },
  };
}
