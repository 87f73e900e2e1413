import { createHash } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import { Peer } from "../peer.js";
import type { Caller } from "../tenants/tenant.js";
import type { Edge } from "./connection.js";

/** Filled in by the build, from liveview/. */
declare const LIVE_VIEW_HTML: string;
declare const LIVE_VIEW_SCRIPT: string;

export interface Visit {
  request: IncomingMessage;
  response: ServerResponse;
  url: URL;
  caller: Caller;
  client: string | undefined;
}

export function respond(response: ServerResponse, status: number, body = "", type = "text/plain; charset=utf-8"): void {
  response
    .writeHead(status, { "content-type": type, "cache-control": "no-store", "x-content-type-options": "nosniff" })
    .end(body);
}

async function readBody(request: IncomingMessage, maxBytes: number): Promise<string | undefined> {
  if (Number(request.headers["content-length"]) > maxBytes) return undefined;
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request.iterator({ destroyOnReturn: false })) {
    size += chunk.length;
    if (size > maxBytes) return undefined;
    chunks.push(chunk);
  }
  return new TextDecoder().decode(Buffer.concat(chunks));
}

/** Undefined where the message is too large, and has been refused. */
export async function readMessage({ request, response }: Visit, maxBytes: number): Promise<string | undefined> {
  const body = await readBody(request, maxBytes);
  if (body !== undefined) return body;
  // The rest is read and thrown away, or the client would see a reset and not this answer.
  request.resume();
  respond(response, 413, `A message may hold ${maxBytes} bytes (maxMessageBytes).\n`);
  return undefined;
}

async function postRpc(visit: Visit, { pipeline, limits }: Edge): Promise<void> {
  const { response, caller, client } = visit;
  const body = await readMessage(visit, limits.maxMessageBytes);
  if (body === undefined) return;
  const peer = new Peer(caller, client, undefined);
  response.on("close", () => peer.disconnect());
  const reply = await pipeline.receiverFor(peer)(body);
  peer.disconnect();
  respond(response, reply === undefined ? 204 : 200, reply, "application/json");
}

async function metrics({ response, caller }: Visit, { status }: Edge): Promise<void> {
  const { body, type } = await status.metricsFor(caller);
  respond(response, 200, body, type);
}

async function liveView({ response }: Visit): Promise<void> {
  const script = LIVE_VIEW_SCRIPT;
  const hash = createHash("sha256").update(script).digest("base64");
  const sources = `script-src 'sha256-${hash}'; style-src 'unsafe-inline'; img-src data:; connect-src 'self'`;
  response.setHeader("content-security-policy", `default-src 'none'; ${sources}; frame-ancestors 'none'`);
  response.setHeader("referrer-policy", "no-referrer");
  respond(response, 200, `${LIVE_VIEW_HTML}<script type="module">${script}</script>`, "text/html; charset=utf-8");
}

/** By method and path. Each needs a token. */
export type Routes = Map<string, (visit: Visit, edge: Edge) => Promise<void>>;

export const ROUTES: Routes = new Map([
  ["POST /rpc", postRpc],
  ["GET /metrics", metrics],
  ["GET /", liveView],
]);
