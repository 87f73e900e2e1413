// Brings the opening of each WebSocket to the gate. `Fetch` never sees one, so they have a proxy of their own, which learns
// only a host and a port.
import type { Duplex } from "node:stream";
import type { Announcements } from "./announcements.js";
import type { WriteGate } from "./gate.js";
import type { GatedTab } from "./gated-tab.js";
import { SOCKET } from "./write.js";

export class SocketStop {
  /** The origins that an admin has allowed. A page that reconnects is not asked about again. */
  readonly #approved = new Set<string>();
  readonly #open = new Map<Duplex, string>();

  constructor(
    private readonly gate: WriteGate,
    private readonly announcements: Announcements,
  ) {
    gate.ended.on(({ state, stopped }) => {
      if (state === "allowed" && stopped.write.method === SOCKET) this.#approved.add(stopped.write.url);
    });
    let { writes, allowWrites } = gate.rule;
    gate.ruleChanged.on(() => {
      const isTighter =
        (gate.rule.writes !== writes && gate.rule.writes !== "allow") ||
        allowWrites.some((each) => !gate.rule.allowWrites.includes(each));
      ({ writes, allowWrites } = gate.rule);
      if (isTighter) this.#closeUnlessAllowed();
    });
  }

  #closeUnlessAllowed(): void {
    this.#approved.clear();
    for (const [socket, url] of this.#open) if (this.gate.byRule({ method: SOCKET, url }) !== "allow") socket.destroy();
  }

  #ask(url: string, tab: GatedTab | undefined, networkId: string | undefined): Promise<boolean> {
    const same = this.gate.pendingSocket(url);
    if (same) return same.outcome.then((state) => state === "allowed");
    return new Promise((resolve) => {
      const release = async (allow: boolean): Promise<boolean> => {
        resolve(allow);
        return true;
      };
      // The browser soon gives up on a proxy that is silent. The answer still holds for the page's next try.
      this.gate.admit({ write: { method: SOCKET, url }, tab, networkId, release, isThere: async () => !tab?.closed });
    });
  }

  /** Whether the browser's connection to that "host:port" may go on. */
  async admits(address: string, socket: Duplex): Promise<boolean> {
    const { origin, tab, networkId } = await this.announcements.socketTo(address);
    const isAllowed = this.#approved.has(origin) || (await this.#ask(origin, tab, networkId));
    if (!isAllowed || socket.destroyed) return false;
    this.#open.set(socket, origin);
    socket.once("close", () => this.#open.delete(socket));
    return true;
  }
}
