import { lookup } from "node:dns/promises";
import { isIP } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../../rpc/errors.js";
import { type Address, isDebuggingPort } from "./address.js";
import type { BrowserSource } from "./source.js";
import { HttpRefusal, socketTransport, type Transport } from "./transport.js";

const SHORTEST_PAUSE_MS = 1000;

/** A browser's socket path changes when it restarts, so it is asked for on every connection. */
async function discover({ url: address, headers }: Address, timeoutMs: number): Promise<string> {
  const url = new URL(address);
  url.pathname = `${url.pathname.replace(/\/(json(\/version)?\/?)?$/, "")}/json/version`;
  const response = await fetch(url, { headers, signal: AbortSignal.timeout(timeoutMs) });
  const version = (await response.json().catch(() => undefined)) as { webSocketDebuggerUrl?: string } | undefined;
  if (!response.ok) throw new HttpRefusal(response.status, response.headers.get("retry-after"));
  if (!version?.webSocketDebuggerUrl) throw new Error(`it answered ${response.status}, but not as a DevTools endpoint`);
  // Behind a proxy or a port mapping, the browser does not know the address that reaches it.
  const { pathname, search } = new URL(version.webSocketDebuggerUrl);
  return `${address.protocol === "https:" ? "wss" : "ws"}://${address.host}${pathname}${search || address.search}`;
}

async function dial(address: Address, timeoutMs: number): Promise<Transport> {
  const { url, headers } = address;
  try {
    return await socketTransport(
      url.protocol.startsWith("ws") ? url.href : await discover(address, timeoutMs),
      timeoutMs,
      headers,
    );
  } catch (error) {
    // Against DNS rebinding, Chromium answers 500 to any Host that is a name, such as a Compose service's.
    const isName = /^(http|ws):$/.test(url.protocol) && !isIP(url.hostname.replace(/^\[|\]$/g, ""));
    if (!(error instanceof HttpRefusal && error.status === 500 && isName)) throw error;
    const { address: ip, family } = await lookup(url.hostname, { verbatim: false });
    return dial({ url: Object.assign(new URL(url), { hostname: family === 6 ? `[${ip}]` : ip }), headers }, timeoutMs);
  }
}

function adviceFor(error: unknown, cause: string): string {
  if (/timed? ?out/i.test(cause)) return "If it is slow to start, raise --connect-timeout-ms.";
  const status = error instanceof HttpRefusal ? error.status : undefined;
  if (status === 401 || status === 403) return "Check the key in its address, or in --cdp-header.";
  if (status === 429 || status === 503) return "It is busy; try again later.";
  return "Start it with --remote-debugging-port and a --user-data-dir of its own. For your everyday Chrome, use --user-browser.";
}

export function remoteBrowser(address: Address, timeoutMs: number): BrowserSource {
  const name = `${address.url.protocol}//${address.url.host}`;
  /** What the service last asked for, with Retry-After. */
  let notBefore = 0;
  return {
    name,
    launched: false,
    costly: !isDebuggingPort(address),
    async open() {
      for (const deadline = Date.now() + timeoutMs; notBefore < deadline; ) {
        if (notBefore > Date.now()) await sleep(notBefore - Date.now());
        try {
          return await dial(address, Math.max(1, deadline - Date.now()));
        } catch (error) {
          if (error instanceof HttpRefusal && error.retryAfterMs !== undefined) {
            notBefore = Date.now() + Math.max(error.retryAfterMs, SHORTEST_PAUSE_MS);
            continue;
          }
          // Deno's messages quote the URL that failed.
          const cause = messageOf((error as Error).cause ?? error).replace(/\w+:\/\/\S+/g, name) || "connection refused";
          throw new Error(`Cannot reach a browser at ${name} (--cdp): ${cause}. ${adviceFor(error, cause)}`, { cause: error });
        }
      }
      const seconds = Math.ceil((notBefore - Date.now()) / 1000);
      throw new Error(`The browser service at ${name} (--cdp) asks to be left alone for ${seconds} more seconds (Retry-After).`);
    },
  };
}
