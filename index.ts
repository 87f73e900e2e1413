// The package's main export: the gateway, with MCP served beside its own routes.

import type { HttpMcp } from "./cli/mcp/http.js";
import type { Routes } from "./gateway/edge/routes.js";
import type { Gateway, ServeOptions } from "./gateway/options.js";
import { sourcesFor } from "./gateway/sources.js";

export type { Gateway, ServeOptions };

/** Starts a gateway in this process. It resolves once a browser is connected and the port is open. */
export async function serve(options: ServeOptions = {}): Promise<Gateway> {
  // Loaded at its first use, since most gateways start sooner without it.
  let mcp: Promise<HttpMcp> | undefined;
  const routes: Routes = new Map();
  routes.set("POST /mcp", async (visit, { limits }) => {
    mcp ??= import("./cli/mcp/http.js").then((module) => new module.HttpMcp(limits));
    await (await mcp).answer(visit);
  });
  const sources = await sourcesFor(options);
  const stopUnused = sources[0]?.startEarly?.();
  const gateway = await import("./gateway/serve.js")
    .then(({ startGateway }) => startGateway(options, sources, routes))
    .finally(stopUnused);
  const close = (): Promise<void> => gateway.close().finally(async () => (await mcp)?.close());
  gateway.drained.then(close);
  return { ...gateway, close };
}
