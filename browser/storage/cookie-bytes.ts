// A cookie is bytes, and CDP drops those that are not UTF-8, such as the ä of an old site's Latin-1. Only the event that
// shows a response's raw headers keeps them, so they are noted as they arrive.
import { isUtf8 } from "node:buffer";
import type { Protocol } from "devtools-protocol";
import { LRUCache } from "lru-cache";
import type { Cookie } from "../../rpc/storage-state.js";
import type { CdpSession } from "../cdp/connection.js";

const MAX_COOKIES = 500;
const MAX_BYTES = 5000;

/** Whether `part` is what could be left of `whole` with some bytes dropped. */
function isLeftOf(part: Buffer, whole: Buffer): boolean {
  let matched = 0;
  for (const byte of whole) if (byte === part[matched]) matched++;
  return matched === part.length;
}

export const hasLostBytes = ({ name, value, size }: Protocol.Network.Cookie): boolean => size > Buffer.byteLength(name + value);

export class CookieBytes {
  /** By their base64. */
  readonly #pairs = new LRUCache<string, Buffer>({ max: MAX_COOKIES });

  note(pair: Buffer): void {
    if (pair.length <= MAX_BYTES && !isUtf8(pair)) this.#pairs.set(pair.toString("base64"), pair);
  }

  watch(session: CdpSession): void {
    session.on("Network.responseReceivedExtraInfo", ({ headers }) => {
      const lines = Object.entries(headers).flatMap(([name, value]) =>
        name.toLowerCase() === "set-cookie" ? value.split("\n") : [],
      );
      for (const line of lines.filter((each) => /[\x80-\xff]/.test(each))) {
        const [name = "", ...value] = (line.split(";")[0] as string).split("=");
        const trimmed = [name, value.join("=")].map((part) => part.replace(/^[ \t]+|[ \t]+$/g, ""));
        this.note(Buffer.from(trimmed.join("="), "latin1"));
      }
    });
  }

  /** `name=value` in base64, where it was seen. */
  of({ name, value, size }: Protocol.Network.Cookie): string | undefined {
    const left = Buffer.from(`${name}=${value}`);
    return this.#pairs.find((pair) => pair.length === size + 1 && isLeftOf(left, pair))?.toString("base64");
  }
}

/** The header that sets a cookie with `_bytes`, in the form that Fetch takes for raw headers. */
export function setCookieHeader({
  _bytes = "",
  domain = "",
  path = "/",
  expires = -1,
  secure,
  httpOnly,
  sameSite,
  partitionKey,
}: Cookie): Buffer {
  const attributes = [
    `Path=${path}`,
    domain.startsWith(".") && `Domain=${domain}`,
    expires !== -1 && `Expires=${new Date(expires * 1000).toUTCString()}`,
    secure && "Secure",
    httpOnly && "HttpOnly",
    sameSite && `SameSite=${sameSite}`,
    partitionKey && "Partitioned",
  ];
  const pair = Buffer.from(_bytes, "base64").toString("latin1");
  // A line break or a zero would start another header.
  const line = [pair, ...attributes.filter(Boolean)].join("; ").replace(/[\r\n\0]/g, "");
  return Buffer.from(`Content-Type: text/html\0Set-Cookie: ${line}`, "latin1");
}
