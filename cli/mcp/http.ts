// MCP's Streamable HTTP, at /mcp. Each client gets a connection back to the gateway under its own token,
// so that it may do what that token may, and at most what an agent may.
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler } from "@modelcontextprotocol/server";
import { LRUCache } from "lru-cache";
import { connect } from "../../client/node.js";
import { tokenOf } from "../../gateway/edge/access.js";
import { placeNamedBy } from "../../gateway/edge/placement.js";
import { readMessage, respond, type Visit } from "../../gateway/edge/routes.js";
import type { Tenant } from "../../gateway/tenants/tenant.js";
import type { Limits } from "../../rpc/limits.js";
import { mcpServer } from "./server.js";
import { Workspace } from "./workspace.js";

/** After this long with no call a client counts as gone, and its session starts to expire. */
const IDLE_MS = 30 * 60_000;
/** For a tool that was running when its token was revoked to hear what became of its call. */
const LAST_REPLIES_MS = 250;
const PARSE_ERROR = JSON.stringify({ jsonrpc: "2.0", id: null, error: { code: -32700, message: "Parse error" } });

/** What this file reads of a message. The SDK checks the rest. */
interface Message {
  id?: unknown;
  method?: unknown;
  params?: { requestId?: unknown };
}

interface Visitor {
  workspace: Workspace;
  /** Its running requests, each with the ids in it. */
  running: Map<AbortController, unknown[]>;
  stopListening(): void;
}

export class HttpMcp {
  /** Each tenant has a list of its own, so that one's clients cannot push another's out. */
  readonly #visitors = new Map<Tenant, LRUCache<string, Visitor>>();
  /** By all that a client is known by but its token. One whose token was rotated must not land in another tab unawares. */
  readonly #latest: LRUCache<string, Workspace>;

  constructor(private readonly limits: Limits) {
    this.#latest = new LRUCache({ max: limits.maxConnections, ttl: IDLE_MS, ttlAutopurge: true });
  }

  #visitorsOf(tenant: Tenant): LRUCache<string, Visitor> {
    const visitors =
      this.#visitors.get(tenant) ??
      new LRUCache<string, Visitor>({
        // An idle client keeps its connection, so half are left for the tenant's other clients.
        max: Math.ceil(this.limits.maxConnections / 2),
        ttl: IDLE_MS,
        ttlAutopurge: true,
        updateAgeOnGet: true,
        dispose: ({ workspace, stopListening }) => {
          stopListening();
          setTimeout(() => workspace.close(false), LAST_REPLIES_MS).unref();
        },
      });
    this.#visitors.set(tenant, visitors);
    return visitors;
  }

  /** No MCP session id is given out, so a client is known by its token and its URL, which a balancer can see too. */
  #visitorOf({ request, url, caller, client = "mcp" }: Visit): Visitor {
    caller.token.requireInForce();
    const [token, session] = [tokenOf(request, url), placeNamedBy(url)];
    const { localAddress = "", localPort } = request.socket;
    const own = `ws://${localAddress.includes(":") ? `[${localAddress}]` : localAddress}:${localPort}`;
    const role = caller.role === "observer" ? "observer" : "agent";
    const [visitors, key] = [this.#visitorsOf(caller.tenant), JSON.stringify([token, caller.role, session, client])];
    const visitor = visitors.get(key) ?? {
      workspace: new Workspace({
        session,
        name: client,
        mayHaveBegun: true,
        connect: () => connect({ url: own, token, role, client }),
        connectAsUser: () => connect({ url: own, token, role: caller.role, client }),
      }),
      running: new Map(),
      stopListening: caller.token.onEnd(() => this.#forget(caller.tenant, key)),
    };
    const place = JSON.stringify([caller.tenant.name, role, session, client]);
    const formerTab = this.#latest.get(place)?.tab;
    if (formerTab && caller.tenant.sessions.tabs.has(formerTab)) visitor.workspace.tab ??= formerTab;
    this.#latest.set(place, visitor.workspace);
    visitors.set(key, visitor);
    return visitor;
  }

  #forget(tenant: Tenant, key: string): void {
    const visitors = this.#visitors.get(tenant);
    visitors?.delete(key);
    if (visitors?.size === 0) this.#visitors.delete(tenant);
  }

  async answer(visit: Visit): Promise<void> {
    const { request, response } = visit;
    const body = await readMessage(visit, this.limits.maxMessageBytes);
    if (body === undefined) return;
    let parsed: unknown;
    try {
      parsed = JSON.parse(body);
    } catch {
      return respond(response, 400, PARSE_ERROR, "application/json");
    }
    const { workspace, running } = this.#visitorOf(visit);
    const messages = [parsed].flat().map((message): Message => message ?? {});
    // Clients of the 2025 revisions cancel with a request of its own, and leave the first one open.
    for (const { method, params } of messages)
      for (const [other, ids] of running)
        if (method === "notifications/cancelled" && ids.includes(params?.requestId)) other.abort();
    const stop = new AbortController();
    running.set(
      stop,
      messages.flatMap(({ id }) => id ?? []),
    );
    response.on("close", () => running.delete(stop));
    await toNodeHandler(createMcpHandler(() => mcpServer(workspace, this.limits.mcpReplyMs, stop.signal)))(
      request,
      response,
      parsed,
    );
  }

  close(): void {
    for (const visitors of this.#visitors.values()) visitors.clear();
  }
}
