import { randomBytes } from "node:crypto";
import { remoteBrowser } from "../browser/cdp/remote.js";
import { requireBrowser } from "../browser/launch/find.js";
import { launchedBrowser } from "../browser/launch/launch.js";
import type { BrowserSettings } from "../browser/settings.js";
import { Upstream } from "../browser/upstream.js";
import { UrlPolicy } from "../browser/url-policy.js";
import { messageOf } from "../rpc/errors.js";
import { limitsFrom } from "../rpc/limits.js";
import type { Result } from "../rpc/methods/index.js";
import { DEFAULT_HOST, DEFAULT_PORT, VERSION } from "../rpc/product.js";
import { Access } from "./edge/access.js";
import { Server } from "./edge/server.js";
import { Observer } from "./observer.js";
import type { Gateway, ServeOptions } from "./options.js";
import { Pipeline } from "./pipeline.js";
import { Sessions } from "./sharing/sessions.js";

const RUNTIME = process.versions.deno ? `deno ${process.versions.deno}` : `node ${process.versions.node}`;

async function upstreamsFor(
  { cdp = [], browser, browserArg = [], headed = false }: ServeOptions,
  settings: BrowserSettings,
): Promise<Upstream[]> {
  const sources =
    cdp.length > 0
      ? cdp.map(remoteBrowser)
      : [launchedBrowser({ path: await requireBrowser(browser, headed), headed, extraArgs: browserArg })];
  return sources.map((source) => new Upstream(source, settings));
}

/** One live browser is enough to start; the others are tried again in the background. */
async function connect(upstreams: Upstream[], observer: Observer): Promise<void> {
  const outcomes = await Promise.allSettled(upstreams.map((upstream) => upstream.root()));
  const problems = outcomes.flatMap((outcome) => (outcome.status === "rejected" ? [messageOf(outcome.reason)] : []));
  if (problems.length === upstreams.length) throw new Error(problems.join("\n"));
  for (const problem of problems) observer.log.warn(problem);
}

/** Starts a gateway in this process. It resolves once a browser is connected and the port is open. */
export async function serve(options: ServeOptions = {}): Promise<Gateway> {
  const { port = DEFAULT_PORT, host = DEFAULT_HOST, allowOrigin = [], allowHost = [], logLevel = "info" } = options;
  const token = options.token?.trim() ?? randomBytes(32).toString("base64url");
  const limits = limitsFrom(options);
  const access = new Access({
    host,
    allowOrigin,
    allowHost,
    tokens: { admin: token, agent: options.agentToken, observer: options.observerToken },
  });
  const counts = (): Result<"gateway.status">["counts"] => ({
    connections: server.connections.size,
    sessions: sessions.byName.size,
    tabs: sessions.tabs.size,
  });
  const live = (): number => upstreams.filter((upstream) => upstream.connected).length;
  const observer = new Observer(logLevel, () => ({ ...counts(), browsers_connected: live() }));
  const warn = (message: string, error?: unknown): void => (error ? observer.fault(message, error) : observer.log.warn(message));
  const upstreams = await upstreamsFor(options, { limits, policy: new UrlPolicy(options), warn });
  const sessions = new Sessions(upstreams, limits);
  const status = (): Result<"gateway.status"> => ({
    version: VERSION,
    runtime: RUNTIME,
    upstreams: upstreams.map((upstream) => {
      const { source, connected, product, pid } = upstream;
      return { name: source.name, connected, product, pid, sessions: sessions.loadOf(upstream) };
    }),
    counts: counts(),
    limits,
  });
  const pipeline = new Pipeline({ sessions, status }, limits, observer);
  const server: Server = new Server({ pipeline, limits, observer }, access, () => live() > 0 && !pipeline.draining);

  const shutDown = async (): Promise<void> => {
    await pipeline.drain();
    await server.close();
    await sessions.closeAll();
    await Promise.all(upstreams.map((upstream) => upstream.close()));
  };
  let closing: Promise<void> | undefined;
  try {
    const url = `ws://${host.includes(":") ? `[${host}]` : host}:${await server.listen(port, host)}/rpc`;
    await connect(upstreams, observer);
    observer.log.info({ url, runtime: RUNTIME, browsers: upstreams.map((upstream) => upstream.product) }, "ready");
    return { url, token, close: () => (closing ??= shutDown()) };
  } catch (error) {
    await shutDown();
    throw error;
  }
}
