// The proxy through which one browser context reaches the network: the session's own, or the gateway's in front of that.
import type { ProxyOptions } from "../../rpc/methods/environment.js";
import type { TabSettings } from "../settings.js";
import type { Writes } from "../writes/writes.js";
import type { PolicyProxy } from "./policy-proxy.js";
import { requireOneProxy } from "./proxy.js";

export class ContextProxy {
  #forAll: PolicyProxy | undefined;
  #forSockets: PolicyProxy | undefined;

  constructor(private readonly given: ProxyOptions | undefined) {}

  /** Puts the gateway's proxy in front, to keep the URL policy and to hold sockets for approval. */
  async enforce(settings: TabSettings, sockets: Writes["sockets"] | undefined): Promise<void> {
    requireOneProxy(settings.operatorsProxy);
    // Loaded at its first use, since most gateways start sooner without it.
    const { PolicyProxy } = await import("./policy-proxy.js");
    const proxy = new PolicyProxy(settings, this.given);
    await proxy.listen();
    this.#forAll = proxy;
    this.#forSockets = sockets && new PolicyProxy(settings, this.given, sockets.admits.bind(sockets));
    await this.#forSockets?.listen();
  }

  /** What the browser is to be given. */
  get options(): ProxyOptions | undefined {
    const [all, sockets] = [this.#forAll, this.#forSockets].map((each) => each && `http://127.0.0.1:${each.port}`);
    // For a WebSocket, and for nothing else, Chromium prefers the entry named "socks".
    return all ? { server: sockets ? `http=${all};https=${all};socks=${sockets}` : all } : this.given;
  }

  explain(url: string, errorText: string): string {
    return this.#forAll?.explain(url, errorText) ?? errorText;
  }

  async close(): Promise<void> {
    await Promise.all([this.#forAll?.close(true), this.#forSockets?.close(true)]);
  }
}
