// Reads what was sent and received, as far as the browser still holds it.
import { isAscii, isUtf8 } from "node:buffer";
import { asWindows1252, rereadAsUtf8 } from "../../lib/utf8.js";
import type { Call } from "../../rpc/call.js";
import { quoted, TabwireError } from "../../rpc/errors.js";
import type { Result } from "../../rpc/methods/index.js";
import { hasFault, ignore } from "../cdp/errors.js";
import type { Exchange, NetworkLog } from "./log.js";
import { maskedBody, maskedHeaders } from "./masking.js";

/** Browsers read all of these as windows-1252, and a text with no charset too. */
const WESTERN = /^(|iso-8859-1|latin1|windows-1252|us-ascii)$/i;

const missing = (request: string, why: string): TabwireError =>
  new TabwireError("NOT_FOUND", `The request ${quoted(request)} ${why}.`, {
    hint: [{ method: "page.network" }, " lists the current requests."],
  });

function find(log: NetworkLog, request: string): Exchange {
  const exchange = log.exchanges.find(({ entry }) => entry.request === request);
  if (!exchange) throw missing(request, "is unknown or has expired");
  return exchange;
}

export interface Body {
  body: string;
  base64: boolean;
}

type Redact = (text: string) => string;

/** Read as Latin-1, the other bytes stay whole. Only a secret that takes UTF-8 to recognise costs those that are no text. */
export function redactedBytes(bytes: Buffer, redact: Redact): Buffer {
  const asUtf8 = redact(bytes.toString());
  if (isAscii(bytes)) return Buffer.from(asUtf8);
  const asLatin1 = Buffer.from(redact(bytes.toString("latin1")), "latin1");
  return asUtf8 === bytes.toString() || asUtf8 === asLatin1.toString() ? asLatin1 : Buffer.from(asUtf8);
}

/** Nothing later looks into the base64, so it is redacted here. */
const binaryBody = (bytes: Buffer, redact: Redact): Body => ({
  body: redactedBytes(bytes, redact).toString("base64"),
  base64: true,
});

export async function sentBody({ request, session, cdpId }: Exchange, redact: Redact): Promise<Body | undefined> {
  const sent = request.hasPostData
    ? await session.send("Network.getRequestPostData", { requestId: cdpId }).catch(ignore)
    : undefined;
  if (!sent) return undefined;
  const bytes = Buffer.from(sent.postData, sent.base64Encoded ? "base64" : "utf8");
  if (isUtf8(bytes)) return { body: maskedBody(bytes.toString()), base64: false };
  return binaryBody(Buffer.from(maskedBody(bytes.toString("latin1")), "latin1"), redact);
}

/** Any type that the browser does not know comes as base64, text too. */
export async function receivedBody(exchange: Exchange, redact: Redact): Promise<Body> {
  if (exchange.redirected || exchange.entry.status === 204) return { body: "", base64: false };
  const { body, base64Encoded } = await exchange.session.send("Network.getResponseBody", { requestId: exchange.cdpId });
  if (base64Encoded) return binaryBody(Buffer.from(body, "base64"), redact);
  return { body: exchange.response?.charset ? body : rereadAsUtf8(body), base64: false };
}

/** For a replay, which sends a text as UTF-8 under its old header. Of all others, only windows-1252 can be turned back into bytes. */
export async function receivedBytes(exchange: Exchange, redact: Redact): Promise<Body> {
  const received = await receivedBody(exchange, redact);
  const { body, base64 } = received;
  const hasByteForEach = !base64 && body.length === exchange.size && Buffer.byteLength(body) > body.length;
  return hasByteForEach && WESTERN.test(exchange.response?.charset ?? "") ? binaryBody(asWindows1252(body), redact) : received;
}

export async function readRequest(log: NetworkLog, id: string, redact: Redact): Promise<Result<"page.request">> {
  const exchange = find(log, id);
  const { url, headers } = exchange.request;
  const sent = await sentBody(exchange, redact);
  return {
    method: exchange.entry.method,
    url,
    headers: maskedHeaders(headers),
    body: sent?.body,
    base64: sent?.base64 || undefined,
  };
}

export async function readResponse(log: NetworkLog, call: Call, id: string, redact: Redact): Promise<Result<"page.response">> {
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
