import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse, STATUS_CODES } from "node:http";
import type { AddressInfo } from "node:net";
import type { Duplex } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { WebSocketServer } from "ws";
import { messageOf } from "../../rpc/errors.js";
import { admitDriver } from "../drivers/admit.js";
import type { Pool } from "../tenants/pool.js";
import type { Caller } from "../tenants/tenant.js";
import type { Access, Refusal } from "./access.js";
import { Connection, type Edge } from "./connection.js";
import { NOT_HERE, type Placement } from "./placement.js";
import { closeWithGrant } from "./revocation.js";
import { type Routes, respond } from "./routes.js";

const MAX_NAME = 200;
const GOING_AWAY = 1001;
const GOODBYE_MS = 1000;

const urlOf = ({ url = "/" }: IncomingMessage): URL => new URL(`http://gateway/${url.replace(/^\/+/, "")}`);

/** The HTTP and WebSocket listener. */
export class Server {
  readonly connections = new Set<Connection>();
  #posts = 0;
  #clients = 0;
  #lastClientAt = Date.now();
  #heartbeat: ReturnType<typeof setInterval> | undefined;
  readonly #http = createServer((request, response) => this.#serve(request, response));
  readonly #sockets: WebSocketServer;

  constructor(
    private readonly edge: Edge,
    private readonly access: Access,
    private readonly pool: Pool,
    private readonly routes: Routes,
    private readonly isHealthy: () => boolean,
    private readonly placement: Placement,
  ) {
    this.#sockets = new WebSocketServer({
      noServer: true,
      perMessageDeflate: false,
      clientTracking: false,
      maxPayload: edge.limits.maxMessageBytes,
    });
    this.#http.on("upgrade", (request, stream, head) => this.#upgrade(request, stream, head));
  }

  /** Returns the port. */
  async listen(port: number, host: string): Promise<number> {
    try {
      await once(this.#http.listen({ port, host, backlog: 2048 }), "listening");
    } catch (error) {
      const inUse = (error as NodeJS.ErrnoException).code === "EADDRINUSE";
      throw new Error(
        inUse
          ? `Port ${port} on ${host} is already in use. Pass another with --port.`
          : `Cannot listen on ${host}:${port}: ${messageOf(error)}`,
      );
    }
    this.#http.on("error", (error) => this.edge.observer.fault("The listener failed", error));
    this.#heartbeat = setInterval(() => {
      for (const connection of this.connections) connection.heartbeat();
    }, this.edge.limits.heartbeatMs);
    return (this.#http.address() as AddressInfo).port;
  }

  #screen(request: IncomingMessage, url: URL): { caller: Caller; client: string | undefined } | Refusal {
    const caller = this.access.identify(request, url);
    if ("status" in caller) return caller;
    const client = url.searchParams.get("client") || undefined;
    if (client && client.length > MAX_NAME)
      return { status: 400, reason: "name", message: `A client's name may have ${MAX_NAME} characters.` };
    // These answer at once and hold nothing, and an operator needs them most when the gateway is full.
    if (request.method === "GET" && /^\/(metrics)?$/.test(url.pathname)) return { caller, client };
    const refusal = this.#refusalOf(caller, url);
    const placed = this.placement.answer(request, url, caller.tenant, !refusal);
    if (placed && "status" in placed) return placed;
    return refusal ?? { caller: { ...caller, placed }, client };
  }

  /** Why there can be no more connections of this caller's, if there cannot. */
  #refusalOf({ token, tenant }: Caller, url: URL): Refusal | undefined {
    const { maxConnections } = this.edge.limits;
    if (this.edge.pipeline.draining && /^\/(rpc|cdp)$/.test(url.pathname))
      return { status: 503, reason: "draining", message: "The gateway is shutting down." };
    if (token.connections >= token.maxConnections)
      return {
        status: 503,
        reason: "full",
        message: `This token may have ${token.maxConnections} connections (maxConnections).`,
      };
    if (this.pool.hasRoomFor(tenant.name)) return undefined;
    return {
      status: 503,
      reason: "full",
      message: `There may be ${maxConnections} connections (maxConnections), for all tenants together.`,
    };
  }

  /** A WebSocket and a running HTTP request each count as one connection. */
  #count({ token, tenant }: Caller, change: 1 | -1): void {
    token.connections += change;
    this.pool.count(tenant.name, change);
    this.#clients += change;
    this.#lastClientAt = Date.now();
  }

  /** How long it has had no client. */
  get idleMs(): number {
    return this.#clients > 0 ? 0 : Date.now() - this.#lastClientAt;
  }

  #upgrade(request: IncomingMessage, stream: Duplex, head: Buffer): void {
    stream.on("error", () => stream.destroy());
    const url = urlOf(request);
    let verdict = this.#screen(request, url);
    if ("caller" in verdict) closeWithGrant(verdict.caller.token, stream);
    if ("caller" in verdict && request.method !== "GET")
      verdict = { status: 405, reason: "method", message: "A WebSocket is opened with GET.", headers: { Allow: "GET" } };
    if ("caller" in verdict && url.pathname === "/cdp") verdict = admitDriver(verdict, url, this.edge);
    else if ("caller" in verdict && url.pathname !== "/rpc")
      verdict = { status: 404, reason: "path", message: "The WebSocket is at /rpc, and that for other drivers at /cdp." };
    if ("status" in verdict) {
      const { status, reason, message } = verdict;
      if (status !== NOT_HERE) this.edge.observer.refused(reason);
      const own = Object.entries(verdict.headers ?? {}).map(([name, value]) => `${name}: ${value}\r\n`);
      const headers = `${own.join("")}Connection: close\r\nContent-Type: text/plain\r\nContent-Length: ${Buffer.byteLength(message) + 1}`;
      stream.end(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\n${headers}\r\n\r\n${message}\n`, () => stream.destroy());
      return;
    }
    const identity = verdict;
    this.#sockets.handleUpgrade(request, stream, head, (socket) => {
      const connection = new Connection(socket, stream, identity, this.edge);
      this.connections.add(connection);
      this.#count(identity.caller, 1);
      socket.on("close", () => {
        this.connections.delete(connection);
        this.#count(identity.caller, -1);
      });
    });
  }

  #serve(request: IncomingMessage, response: ServerResponse): void {
    const url = urlOf(request);
    if (url.pathname === "/healthz") {
      const healthy = this.isHealthy();
      respond(response, healthy ? 200 : 503, JSON.stringify({ status: healthy ? "ok" : "unavailable" }), "application/json");
      return;
    }
    const { origin, host = "" } = request.headers;
    if (origin && this.access.allowsOrigin(origin, host)) {
      response
        .setHeader("access-control-allow-origin", origin)
        .setHeader(
          "access-control-allow-headers",
          request.headers["access-control-request-headers"] ?? "authorization, content-type",
        );
      if (request.method === "OPTIONS") {
        respond(response, 204);
        return;
      }
    }
    const verdict = this.#screen(request, url);
    if ("caller" in verdict) closeWithGrant(verdict.caller.token, response);
    const route = this.routes.get(`${request.method} ${url.pathname}`);
    if ("status" in verdict) {
      if (verdict.status !== NOT_HERE) this.edge.observer.refused(verdict.reason);
      for (const [name, value] of Object.entries(verdict.headers ?? {})) response.setHeader(name, value);
      respond(response, verdict.status, `${verdict.message}\n`);
    } else if (!route) {
      const known = [...this.routes.keys()];
      const allowed = known.flatMap((each) => (each.endsWith(` ${url.pathname}`) ? each.split(" ", 1) : [])).join(", ");
      if (allowed) response.setHeader("Allow", allowed);
      respond(response, allowed ? 405 : 404, `The routes are ${known.join(", ")} and GET /healthz.\n`);
    } else {
      this.#posts++;
      this.#count(verdict.caller, 1);
      route({ request, response, url, ...verdict }, this.edge)
        .catch(() => response.destroy())
        .finally(() => {
          this.#posts--;
          this.#count(verdict.caller, -1);
        });
    }
  }

  async close(): Promise<void> {
    clearInterval(this.#heartbeat);
    this.#http.close();
    for (const connection of this.connections) connection.close(GOING_AWAY, "The gateway is shutting down.");
    for (let waited = 0; this.connections.size + this.#posts > 0 && waited < GOODBYE_MS; waited += 10) await sleep(10);
    for (const connection of this.connections) connection.terminate();
    this.#http.closeAllConnections();
  }
}
