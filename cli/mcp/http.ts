// MCP's Streamable HTTP, at /mcp. Each client gets a connection back to the gateway under its own token,
// so that it may do exactly what that token may.
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler } from "@modelcontextprotocol/server";
import { LRUCache } from "lru-cache";
import { connect } from "../../client/node.js";
import { tokenOf } from "../../gateway/edge/access.js";
import { readMessage, respond, type Visit } from "../../gateway/edge/routes.js";
import type { Limits } from "../../rpc/limits.js";
import { mcpServer } from "./server.js";
import { Workspace } from "./workspace.js";

/** After this long with no call a client counts as gone, and its session starts to expire. */
const IDLE_MS = 30 * 60_000;
const PARSE_ERROR = JSON.stringify({ jsonrpc: "2.0", id: null, error: { code: -32700, message: "Parse error" } });

export class HttpMcp {
  readonly #workspaces: LRUCache<string, Workspace>;

  constructor(private readonly limits: Limits) {
    this.#workspaces = new LRUCache({
      max: limits.maxConnections,
      ttl: IDLE_MS,
      ttlAutopurge: true,
      updateAgeOnGet: true,
      dispose: (workspace) => workspace.close(false),
    });
  }

  /** The protocol has no sessions of its own, so a client is known by its token and its URL. */
  #workspaceOf({ request, url, client = "mcp" }: Visit): Workspace {
    const [token, session] = [tokenOf(request, url), url.searchParams.get("session") || client];
    const { localAddress = "", localPort } = request.socket;
    const own = `ws://${localAddress.includes(":") ? `[${localAddress}]` : localAddress}:${localPort}`;
    const key = JSON.stringify([token, session, client]);
    const workspace =
      this.#workspaces.get(key) ?? new Workspace({ session, connect: () => connect({ url: own, token, client }) });
    this.#workspaces.set(key, workspace);
    return workspace;
  }

  async answer(visit: Visit): Promise<void> {
    const { request, response } = visit;
    const body = await readMessage(visit, this.limits.maxMessageBytes);
    if (body === undefined) return;
    let message: unknown;
    try {
      message = JSON.parse(body);
    } catch {
      return respond(response, 400, PARSE_ERROR, "application/json");
    }
    await toNodeHandler(createMcpHandler(() => mcpServer(this.#workspaceOf(visit))))(request, response, message);
  }

  close(): void {
    this.#workspaces.clear();
  }
}
