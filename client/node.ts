import { WebSocket } from "ws";
import { TabwireError } from "../rpc/errors.js";
import { addressOf } from "./address.js";
import { type Client, type ConnectOptions, createClient } from "./client.js";
import type { Dial } from "./link.js";

export * from "./exports.js";

const HANDSHAKE_MS = 10_000;
const MAX_REPLY_BYTES = 1024 * 1024 * 1024;

function refusal(url: URL, message: string): TabwireError {
  const status = /Unexpected server response: (\d+)/.exec(message)?.[1];
  if (status === "401") {
    return new TabwireError("FORBIDDEN", `The gateway at ${url.origin} refused the token.`, {
      hint: "Set TABWIRE_TOKEN to its token.",
    });
  }
  if (status === "403")
    return new TabwireError("FORBIDDEN", `The gateway at ${url.origin} refused this host name.`, { hint: "See --allow-host." });
  const said = `No gateway answered at ${url.origin} (${message || "connection refused"}).`;
  // Something listens there, so the usual advice to start a gateway would be wrong.
  if (status?.startsWith("5") || message.includes("handshake has timed out"))
    return new TabwireError("DISCONNECTED", said, {
      hint: "The gateway may be paused, restarting, or at its limit of connections. Its sessions may still be there: try again.",
    });
  return new TabwireError("DISCONNECTED", said);
}

/** Connects to the gateway given, or the one in TABWIRE_URL and TABWIRE_TOKEN, or else the saved local one. */
export async function connect(options: ConnectOptions = {}): Promise<Client> {
  const { url, token } = addressOf(options);
  const settings = {
    headers: { authorization: `Bearer ${token}` },
    perMessageDeflate: false,
    handshakeTimeout: HANDSHAKE_MS,
    maxPayload: MAX_REPLY_BYTES,
  };
  const dial: Dial = ({ onMessage, onBytes, onClose }) =>
    new Promise((resolve, reject) => {
      const socket = new WebSocket(url, settings);
      socket.on("error", (error) => reject(refusal(url, error.message)));
      socket.on("upgrade", (response) => socket.once("open", () => response.socket.on("data", onBytes)));
      socket.on("message", (data) => onMessage(data.toString()));
      socket.on("close", onClose);
      socket.on("open", () => resolve({ send: (text) => socket.send(text), close: () => socket.terminate() }));
    });
  return createClient(dial, options);
}
