import type { Protocol } from "devtools-protocol";
import { withoutLogin } from "../../rpc/errors.js";

/** In place of a method, for the opening of a WebSocket. */
export const SOCKET = "WEBSOCKET";
const MAX_BODY_BYTES = 100_000;

/** A request that may change something. */
export interface Write {
  method: string;
  url: string;
  body?: string;
  contentType?: string;
  truncated?: true;
}

export const isWriteMethod = (method: string): boolean => !["GET", "HEAD", "OPTIONS"].includes(method);

export function writeFrom({ method, url, headers, hasPostData, postDataEntries = [] }: Protocol.Network.Request): Write {
  const contentType = Object.entries(headers).find(([name]) => name.toLowerCase() === "content-type")?.[1];
  const write = { method, url: withoutLogin(url), contentType };
  if (!hasPostData && postDataEntries.length === 0) return write;
  const bytes = Buffer.concat(postDataEntries.map((entry) => Buffer.from(entry.bytes ?? "", "base64")));
  // The browser leaves out what it has yet to read, such as a file or a stream.
  const isWhole = postDataEntries.length > 0 && postDataEntries.every((entry) => entry.bytes !== undefined);
  return {
    ...write,
    body: bytes.toString("utf8", 0, MAX_BODY_BYTES),
    truncated: isWhole && bytes.length <= MAX_BODY_BYTES ? undefined : true,
  };
}
