// A page tells CDP of a request before the request comes to the gate. Nothing is enforced by that, but it tells an action that
// a write is still on its way, and says which tab a socket is from.
import { LRUCache } from "lru-cache";
import { withDeadline } from "../../rpc/call.js";
import { Signal } from "../../rpc/signal.js";
import type { CdpSession } from "../cdp/connection.js";
import { ignore } from "../cdp/errors.js";
import type { WriteGate } from "./gate.js";
import type { GatedTab } from "./gated-tab.js";
import { isWriteMethod } from "./write.js";

const REMEMBERED = { max: 1000 };
const SOCKET_NEWS_MS = 500;

interface Opening {
  origin: string;
  tab?: GatedTab;
  networkId?: string;
}

const addressOf = ({ hostname, port, protocol }: URL): string => `${hostname}:${port || (protocol === "wss:" ? 443 : 80)}`;

export class Announcements {
  readonly changed = new Signal();
  /** How many writes have been announced. */
  count = 0;
  /** By network id, the writes that have yet to come to the gate. */
  readonly #coming = new LRUCache<string, { tab: GatedTab | undefined; number: number }>(REMEMBERED);
  readonly #arrived = new LRUCache<string, true>(REMEMBERED);
  readonly #sockets = new LRUCache<string, Opening>(REMEMBERED);

  constructor(private readonly gate: WriteGate) {
    gate.arrived.on(({ stopped: { networkId } }) => {
      if (networkId === undefined) return;
      this.#arrived.set(networkId, true);
      this.#forget(networkId);
    });
  }

  #forget(networkId: string): void {
    if (this.#coming.delete(networkId)) this.changed.emit();
  }

  #expect(networkId: string, tab: GatedTab | undefined): void {
    if (!this.#arrived.has(networkId)) this.#coming.set(networkId, { tab, number: ++this.count });
  }

  watch(session: CdpSession, tab?: GatedTab): void {
    session.on("Network.requestWillBeSent", ({ requestId, request }) => {
      if (isWriteMethod(request.method)) this.#expect(requestId, tab);
    });
    session.on("Network.webSocketCreated", ({ requestId, url }) => {
      if (!URL.canParse(url)) return;
      const { origin } = new URL(url);
      if (!this.gate.pendingSocket(origin)) this.#expect(requestId, tab);
      this.#sockets.set(requestId, { origin, tab, networkId: requestId });
      this.changed.emit();
    });
    // A mock, a service worker or a failure may keep it from ever coming.
    for (const event of ["responseReceived", "loadingFailed", "webSocketWillSendHandshakeRequest", "webSocketClosed"] as const)
      session.on(`Network.${event}`, ({ requestId }) => {
        this.#forget(requestId);
        this.#sockets.delete(requestId);
      });
    for (const event of ["Network.loadingFailed", "Page.frameNavigated"] as const)
      session.on(event, () => this.gate.dropAbandoned());
    if (!tab) session.send("Network.enable", {}).catch(ignore);
  }

  /** Whether a write that the tab announced after the count stood at `since` is still on its way. */
  isComing(tab: GatedTab, since: number): boolean {
    return [...this.#coming.values()].some((each) => (each.tab ?? tab) === tab && each.number > since);
  }

  /** The socket that a connection to "host:port" is for. Where none is announced, the port decides the scheme. */
  async socketTo(address: string): Promise<Opening> {
    const fitting = (): Opening[] => [...this.#sockets.values()].filter(({ origin }) => addressOf(new URL(origin)) === address);
    await withDeadline(SOCKET_NEWS_MS, (call) => this.changed.until(call, () => fitting().length > 0)).catch(ignore);
    const all = fitting();
    const oldest = all.at(-1);
    if (!oldest) return { origin: new URL(`${address.endsWith(":443") ? "wss" : "ws"}://${address}`).origin };
    this.#sockets.delete(oldest.networkId ?? "");
    // Where two tabs dial one address at once, it is not known whose connection this is.
    return all.every(({ tab }) => tab === oldest.tab) ? oldest : { ...oldest, tab: undefined };
  }
}
