// The URL policy at the network layer. A session's browser context is given this proxy, so every connection that it makes
// passes here: pages, workers, sockets and prefetch alike.
import type { LookupAddress } from "node:dns";
import { lookup } from "node:dns/promises";
import { Agent, type ClientRequest, type IncomingMessage } from "node:http";
import type { LookupFunction, Socket } from "node:net";
import { LRUCache } from "lru-cache";
import { type PrepareRequestFunctionOpts, type PrepareRequestFunctionResult, Server } from "proxy-chain";
import { withDeadline } from "../../rpc/call.js";
import type { ProxyOptions } from "../../rpc/methods/environment.js";
import type { BrowserSettings } from "../settings.js";
import { isLocalhost, isPrivate, withoutBrackets } from "./addresses.js";
import { onwardProxy } from "./onward.js";
import { hostOf } from "./url-policy.js";

const LOOKUP_MS = 15_000;
const MAX_CONNECTIONS = 1000;
/** As much as Chromium itself takes. */
const MAX_HEADER_BYTES = 256 * 1024;
const LOOPBACK_ADDRESSES = [
  { address: "127.0.0.1", family: 4 },
  { address: "::1", family: 6 },
];
/** All that the browser sees of a failure here. */
const PROXY_FAILURE = /ERR_(EMPTY_RESPONSE|TUNNEL_CONNECTION_FAILED|CONNECTION_(RESET|CLOSED))/;
/** Chromium's names for the same failures. */
const NET_ERRORS: Record<string, string | undefined> = {
  BLOCKED: "BLOCKED_BY_CLIENT",
  ENOTFOUND: "NAME_NOT_RESOLVED",
  EAI_AGAIN: "NAME_NOT_RESOLVED",
  ECONNREFUSED: "CONNECTION_REFUSED",
  ECONNRESET: "CONNECTION_RESET",
  ETIMEDOUT: "CONNECTION_TIMED_OUT",
};

const blocked = (): Error => Object.assign(new Error("The URL policy forbids this host."), { code: "BLOCKED" });
const targetOf = ({ method, url = "" }: IncomingMessage): string => (method === "CONNECT" ? `https://${url}` : url);

/** The connection is made to the addresses that were judged, and not to what a second lookup might say. */
const pinned =
  (addresses: LookupAddress[]): LookupFunction =>
  (_host, { all }, found) => {
    const [{ address, family }] = addresses as [LookupAddress];
    setImmediate(() => (all ? found(null, addresses) : found(null, address, family)));
  };

export class PolicyProxy extends Server {
  readonly #addresses = new LRUCache<string, LookupAddress[]>({ max: 500, ttl: 30_000 });
  /** By host and port, why the latest connection failed. */
  readonly #failures = new LRUCache<string, string>({ max: 500 });
  readonly #agents = new WeakMap<Socket, Agent>();

  constructor(
    private readonly settings: Pick<BrowserSettings, "policy" | "operatorsProxy">,
    private readonly sessionsProxy: ProxyOptions | undefined,
    /** Asked about each connection that the policy permits, before anything is dialled. */
    private readonly admits?: (address: string, socket: Socket) => Promise<boolean>,
  ) {
    super({ host: "127.0.0.1", port: 0 });
    this.prepareRequestFunction = (options) => this.#route(options);
    Object.assign(this.server, { maxConnections: MAX_CONNECTIONS, maxHeaderSize: MAX_HEADER_BYTES, requestTimeout: 0 });
  }

  async #resolve(host: string): Promise<LookupAddress[]> {
    if (isLocalhost(host)) return LOOPBACK_ADDRESSES;
    const addresses =
      this.#addresses.get(host) ?? (await withDeadline(LOOKUP_MS, () => lookup(withoutBrackets(host), { all: true })));
    this.#addresses.set(host, addresses, { noUpdateTTL: true });
    return addresses;
  }

  #requirePublic(addresses: LookupAddress[]): void {
    if (this.settings.policy.deniesPrivate && addresses.some(({ address }) => isPrivate(address))) throw blocked();
  }

  async #route({ request, isHttp }: PrepareRequestFunctionOpts): Promise<PrepareRequestFunctionResult> {
    const { policy, operatorsProxy } = this.settings;
    const target = new URL(targetOf(request));
    this.#failures.delete(target.host);
    if (!policy.permitsHost(hostOf(target))) throw blocked();
    if (this.admits && !(await this.admits(`${target.hostname}:${target.port || 443}`, request.socket))) throw blocked();
    const via = onwardProxy(target, this.sessionsProxy, operatorsProxy);
    const addresses = await this.#resolve(hostOf(via ?? target));
    // The operator's proxy may be on the private network, and so may reach it. A name that only it knows is left to it.
    if (!via || this.sessionsProxy) this.#requirePublic(addresses);
    else if (policy.deniesPrivate) this.#requirePublic(await this.#resolve(hostOf(target)).catch(() => []));
    // The SOCKS client takes no lookup function.
    const [{ address, family }] = addresses as [LookupAddress];
    if (via?.protocol.startsWith("socks")) via.hostname = family === 6 ? `[${address}]` : address;
    return {
      upstreamProxyUrl: via?.href,
      dnsLookup: pinned(addresses) as PrepareRequestFunctionResult["dnsLookup"],
      httpAgent: isHttp ? this.#agentFor(request, !!via) : undefined,
    };
  }

  /** The library answers a failed request with a made-up status, which a client would take for the site's. */
  #agentFor(source: IncomingMessage, isVia: boolean): Agent {
    const { socket } = source;
    const agent = this.#agents.get(socket) ?? new Agent({ keepAlive: true });
    if (!this.#agents.has(socket)) socket.once("close", () => agent.destroy());
    this.#agents.set(socket, agent);
    const addRequest = (request: ClientRequest, options: object): void => {
      Object.assign(request, { maxHeaderSize: MAX_HEADER_BYTES });
      request.prependListener("error", (error) => this.failRequest(source, isVia ? new Error(error.message) : error));
      Reflect.get(Agent.prototype, "addRequest").call(agent, request, options);
    };
    return Object.assign(agent, { addRequest });
  }

  /** Drops the connection, so that the request fails in the browser as it would have with no proxy. */
  override failRequest(request: IncomingMessage, { code = "" }: NodeJS.ErrnoException): void {
    const cause = NET_ERRORS[code] ?? (this.sessionsProxy ? "PROXY_CONNECTION_FAILED" : "CONNECTION_FAILED");
    if (URL.canParse(targetOf(request))) this.#failures.set(new URL(targetOf(request)).host, cause);
    request.socket.destroy();
  }

  /** The browser's error for a request, with the real cause in place of one that is only about this proxy. */
  explain(url: string, errorText: string): string {
    if (!PROXY_FAILURE.test(errorText) || !URL.canParse(url)) return errorText;
    const unknown = errorText.includes("TUNNEL") && !this.sessionsProxy ? "CONNECTION_FAILED" : undefined;
    const cause = this.#failures.get(new URL(url).host) ?? unknown;
    return cause ? `net::ERR_${cause}` : errorText;
  }
}
