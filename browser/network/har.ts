import type { Call } from "../../rpc/call.js";
import { VERSION } from "../../rpc/product.js";
import { ignore } from "../cdp/errors.js";
import type { BrowserContext } from "../context.js";
import { type Body, receivedBytes, sentBody } from "./bodies.js";
import { LEFT_OUT } from "./kept-headers.js";
import type { Exchange } from "./log.js";
import { maskedHeaders } from "./masking.js";

/** A page under a dialog answers nothing. */
const BODY_MS = 2000;
const UNKNOWN_SIZES = { headersSize: -1, bodySize: -1, cookies: [] };

const pairs = (entries: Iterable<[string, string]>): { name: string; value: string }[] =>
  [...entries].map(([name, value]) => ({ name, value }));
/** The browser joins a repeated header's values with line breaks. A reader that sends one of those on, or an ellipsis as a name, is refused. */
const headerList = (headers: Record<string, string>): ReturnType<typeof pairs> =>
  Object.entries(headers).flatMap(([name, values]) =>
    name === LEFT_OUT ? [] : values.split("\n").map((value) => ({ name, value })),
  );

/** HAR 1.2 has `encoding` only for a response. Playwright reads it on a request too. */
const contentOf = (body: Body | undefined): object => ({ text: body?.body, encoding: body?.base64 ? "base64" : undefined });

function entryOf({ entry, request, response, startedAt, endedAt }: Exchange, sent?: Body, received?: Body): object {
  const time = Math.round((endedAt ?? startedAt) - startedAt);
  const httpVersion = response?.protocol?.toUpperCase() ?? "";
  const [asked, answered] = [maskedHeaders(request.headers), maskedHeaders(response?.headers)];
  return {
    startedDateTime: new Date(entry.time).toISOString(),
    time,
    request: {
      method: entry.method,
      // As it was sent, even where a strict reader of URIs would escape more: a replay compares it letter by letter.
      url: request.url,
      httpVersion,
      headers: headerList(asked),
      queryString: pairs(URL.canParse(request.url) ? new URL(request.url).searchParams : []),
      postData: sent && { mimeType: asked["content-type"] ?? "", ...contentOf(sent) },
      ...UNKNOWN_SIZES,
    },
    response: {
      status: entry.status ?? 0,
      statusText: response?.statusText ?? "",
      httpVersion,
      headers: headerList(answered),
      content: {
        size: received ? Buffer.byteLength(received.body, received.base64 ? "base64" : "utf8") : -1,
        mimeType: response?.mimeType ?? "x-unknown",
        ...contentOf(received),
      },
      redirectURL: answered.location ?? "",
      _error: entry.error,
      ...UNKNOWN_SIZES,
    },
    cache: {},
    timings: { send: 0, wait: time, receive: 0 },
    _resourceType: entry.type,
  };
}

export async function exportHar(context: BrowserContext, call: Call, withBodies: boolean): Promise<Record<string, unknown>> {
  const { secrets, limits } = context.settings;
  const exchanges = [...context.tabs].flatMap((tab) => tab.network.exchanges).sort((a, b) => a.entry.time - b.entry.time);
  let room = withBodies ? limits.maxResultBytes / 2 : 0;
  const entries: object[] = [];
  for (const exchange of exchanges) {
    const reading =
      room > 0 && Promise.all([sentBody(exchange, secrets.redact), receivedBytes(exchange, secrets.redact).catch(ignore)]);
    const [sent, received] = (reading && (await call.within(BODY_MS, reading))) || [];
    room -= (sent?.body.length ?? 0) + (received?.body.length ?? 0);
    entries.push(room < 0 ? entryOf(exchange) : entryOf(exchange, sent, received));
  }
  const comment = room < 0 ? "The later bodies were left out, to keep within maxResultBytes." : undefined;
  return { version: "1.2", creator: { name: "Tabwire", version: VERSION }, entries, comment };
}
