import { TabwireError } from "../rpc/errors.js";
import { DEFAULT_PORT } from "../rpc/product.js";
import { type Client, type ConnectOptions, createClient, gatewayUrl } from "./client.js";
import type { Dial } from "./link.js";

export * from "./exports.js";

const HANDSHAKE_MS = 10_000;

/** Connects from a web page, whose origin the gateway must allow. */
export async function connect(options: ConnectOptions = {}): Promise<Client> {
  const url = gatewayUrl(options.url ?? String(DEFAULT_PORT), options);
  if (options.token) url.searchParams.set("token", options.token.trim());
  const dial: Dial = ({ onMessage, onClose }) =>
    new Promise((resolve, reject) => {
      const socket = new WebSocket(url);
      const timer = setTimeout(() => socket.close(), HANDSHAKE_MS);
      socket.onmessage = ({ data }) => onMessage(data);
      socket.onclose = ({ code }) => {
        // A page is not told why a handshake failed.
        const hint = "Check that it is running, the token, and its --allow-origin.";
        reject(new TabwireError("DISCONNECTED", `Could not connect to ${url.origin}.`, { hint }));
        onClose(code);
      };
      socket.onopen = () => {
        clearTimeout(timer);
        resolve(socket);
      };
    });
  return createClient(dial, options);
}
