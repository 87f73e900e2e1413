// Whether a gateway is running on this machine, and where.
import { get } from "node:http";
import { gatewayUrl } from "../../client/client.js";
import { readSaved } from "../../client/saved.js";
import { DEFAULT_PORT } from "../../rpc/product.js";

const PROBE_MS = 2000;

/** The port that `tabwire serve` would take. Kubernetes sets the variable to a URL, for a service of this name. */
export function localPort(): number {
  const written = process.env.TABWIRE_PORT?.trim() ?? "";
  return /^\d+$/.test(written) && Number(written) <= 65535 ? Number(written) : DEFAULT_PORT;
}

/** It asks with no token, since the port may be another program's by now. */
function probe(url: URL): Promise<"gateway" | "silent" | "none"> {
  return new Promise((resolve) => {
    const signal = AbortSignal.timeout(PROBE_MS);
    const request = get(`http://${url.host}/healthz`, { agent: false, signal }, ({ headers }) => {
      // Many servers have this route. One that also answers with these very headers is taken for a gateway.
      const marks = [headers["content-type"], headers["cache-control"], headers["x-content-type-options"]];
      resolve(marks.join() === "application/json,no-store,nosniff" ? "gateway" : "none");
      request.destroy();
    });
    request.on("error", () => resolve(signal.aborted ? "silent" : "none"));
  });
}

/** The saved address, unless its gateway has gone. One that is silent may only be busy, and must not be replaced. */
export async function savedGateway(): Promise<string | undefined> {
  const saved = readSaved("url");
  if (!saved) return undefined;
  const url = gatewayUrl(saved, {});
  return url.protocol === "wss:" || (await probe(url)) !== "none" ? saved : undefined;
}

/** A gateway that was given its token saves no address, so its port is tried too. */
export async function localGateway(): Promise<string | undefined> {
  const saved = await savedGateway();
  if (saved || localPort() === 0) return saved;
  const url = `ws://127.0.0.1:${localPort()}/rpc`;
  return (await probe(new URL(url))) === "gateway" ? url : undefined;
}
