// Reads what was sent and received, as far as the browser still holds it.
import { rereadAsUtf8 } from "../../lib/utf8.js";
import type { Call } from "../../rpc/call.js";
import { quoted, TabwireError } from "../../rpc/errors.js";
import type { Result } from "../../rpc/methods/index.js";
import { hasFault, ignore } from "../cdp/errors.js";
import type { Exchange, NetworkLog } from "./log.js";
import { maskedBody, maskedHeaders } from "./masking.js";

const missing = (request: string, why: string): TabwireError =>
  new TabwireError("NOT_FOUND", `The request ${quoted(request)} ${why}.`, {
    hint: [{ method: "page.network" }, " lists the current requests."],
  });

function find(log: NetworkLog, request: string): Exchange {
  const exchange = log.exchanges.find(({ entry }) => entry.request === request);
  if (!exchange) throw missing(request, "is unknown or has expired");
  return exchange;
}

export async function sentBody({ request, session, cdpId }: Exchange): Promise<string | undefined> {
  const sent = request.hasPostData
    ? await session.send("Network.getRequestPostData", { requestId: cdpId }).catch(ignore)
    : undefined;
  return sent && maskedBody(sent.base64Encoded ? Buffer.from(sent.postData, "base64").toString() : sent.postData);
}

/** `redact` also reaches text that comes as base64, as any type that the browser does not know does. */
export async function receivedBody(
  exchange: Exchange,
  redact: (text: string) => string,
): Promise<{ body: string; base64: boolean }> {
  if (exchange.redirected || exchange.entry.status === 204) return { body: "", base64: false };
  const { body, base64Encoded: base64 } = await exchange.session.send("Network.getResponseBody", { requestId: exchange.cdpId });
  if (!base64 && !exchange.response?.charset) return { body: rereadAsUtf8(body), base64 };
  const text = base64 ? Buffer.from(body, "base64").toString() : "";
  return { body: redact(text) === text ? body : Buffer.from(redact(text)).toString("base64"), base64 };
}

export async function readRequest(log: NetworkLog, id: string): Promise<Result<"page.request">> {
  const exchange = find(log, id);
  const { method, url } = exchange.entry;
  return { method, url, headers: maskedHeaders(exchange.request.headers), body: await sentBody(exchange) };
}

export async function readResponse(
  log: NetworkLog,
  call: Call,
  id: string,
  redact: (text: string) => string,
): Promise<Result<"page.response">> {
  const exchange = find(log, id);
  call.progress.waitingFor = "the response's last byte";
  await log.ended(call, exchange);
  const { status, error } = exchange.entry;
  if (status === undefined) throw missing(id, `got no response (${error ?? "it was abandoned"})`);
  const body = await receivedBody(exchange, redact).catch((failure: unknown) => {
    throw hasFault(failure, "unsupported") ? failure : missing(id, "has a body that the browser no longer holds");
  });
  return { status, headers: maskedHeaders(exchange.response?.headers), ...body };
}
