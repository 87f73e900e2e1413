import { join, resolve } from "node:path";
import { type BrowserSource, isOnThisMachine } from "../browser/cdp/source.js";
import { operatorsProxyIn } from "../browser/network/proxy.js";
import { UrlPolicy } from "../browser/network/url-policy.js";
import type { BrowserSettings } from "../browser/settings.js";
import type { Upstream } from "../browser/upstream.js";
import { homeFolder } from "../lib/home.js";
import { messageOf } from "../rpc/errors.js";
import { limitsFrom } from "../rpc/limits.js";
import { DEFAULT_HOST, DEFAULT_PORT } from "../rpc/product.js";
import { Admission } from "./admission.js";
import { ruleFromOptions } from "./approvals/binding.js";
import { Audit } from "./audit.js";
import { Credentials } from "./credentials.js";
import { Access } from "./edge/access.js";
import { Placement } from "./edge/placement.js";
import { ROUTES, type Routes } from "./edge/routes.js";
import { Server } from "./edge/server.js";
import { MemoryGuard } from "./memory/guard.js";
import { Observer } from "./observer.js";
import type { Gateway, ServeOptions } from "./options.js";
import { Pipeline } from "./pipeline.js";
import type { Session } from "./sharing/session.js";
import { RUNTIME, Status } from "./status.js";
import { browsersFrom } from "./tenants/browsers.js";
import { Keyring } from "./tenants/keyring.js";
import { Pool } from "./tenants/pool.js";
import type { Commons } from "./tenants/tenant.js";
import { Tenants } from "./tenants/tenants.js";

/** One live browser is enough to start; the others are tried again in the background. */
async function connect(upstreams: Upstream[], observer: Observer): Promise<void> {
  const outcomes = await Promise.allSettled(upstreams.map((upstream) => upstream.root()));
  const problems = outcomes.flatMap((outcome) => (outcome.status === "rejected" ? [messageOf(outcome.reason)] : []));
  if (problems.length === upstreams.length) throw new Error(problems.join("\n"));
  for (const problem of problems) observer.log.warn(problem);
}

/** `routes` are served beside the gateway's own, behind the same checks. */
export async function startGateway(options: ServeOptions, sources: BrowserSource[], routes: Routes): Promise<Gateway> {
  const { port = DEFAULT_PORT, host = DEFAULT_HOST, allowOrigin = [], allowHost = [], logLevel = "info" } = options;
  const limits = limitsFrom(options);
  const credentials = new Credentials(options);
  const bound = ruleFromOptions(options);
  const observer: Observer = new Observer(logLevel, {
    audit: () => audit,
    redact: (text) => tenants.redact(text),
  });
  const warn = (message: string, error?: unknown): void => (error ? observer.fault(message, error) : observer.log.warn(message));
  const audit = options.audit === undefined ? undefined : new Audit(options.audit, warn);
  const policy = new UrlPolicy(options);
  const [sessionPool, allSessions] = [new Pool(limits.maxSessions), new Set<Session>()];
  const memory = new MemoryGuard({
    minFreeBytes: options.minFreeMemoryBytes,
    hasLocalBrowsers: sources.some(isOnThisMachine),
    contexts: () => [...allSessions].map(({ context }) => context),
    warn,
  });
  const settings: BrowserSettings = {
    limits,
    policy,
    operatorsProxy: operatorsProxyIn(options.browserArg),
    tabRefusal: () => memory.refusalOf("tab"),
    warn,
  };
  const admission = new Admission(limits, sessionPool, allSessions, memory);
  const commons: Commons = {
    sessionPool,
    admission,
    policy,
    limits,
    allSessions,
    profilesDir: resolve(options.profilesDir ?? join(homeFolder(), "profiles")),
    observer,
    audit,
  };
  const tenants = new Tenants(commons, browsersFrom(sources, settings));
  const keyring = new Keyring(tenants, bound, !!options.guardSecrets);
  const access = new Access({ host, allowOrigin, allowHost, keyring });
  credentials.enforce(keyring, tenants, observer);
  // The gateway starts only if a browser does. The other tenants' wait until they are needed.
  const upstreams = tenants.default.browsers.all;
  const status = new Status({ tenants, limits, memory, metrics: observer.metrics, labelsTenants: options.tokens !== undefined });
  const pipeline = new Pipeline((caller) => status.of(caller), limits, observer);
  const isHealthy = (): boolean =>
    upstreams.some((upstream) => upstream.available) && !pipeline.draining && !admission.isDraining;
  const server = new Server(
    { pipeline, limits, observer, status },
    access,
    tenants.connectionPool,
    new Map([...ROUTES, ...routes]),
    isHealthy,
    new Placement(allSessions, isHealthy),
  );

  const shutDown = async (): Promise<void> => {
    await pipeline.drain();
    await server.close();
    credentials.close();
    await tenants.close();
    await audit?.close();
  };
  let closing: Promise<void> | undefined;
  try {
    const url = `ws://${host.includes(":") ? `[${host}]` : host}:${await server.listen(port, host)}/rpc`;
    await connect(upstreams, observer);
    observer.log.info({ url, runtime: RUNTIME, browsers: upstreams.map((upstream) => upstream.product) }, "ready");
    const idleMs = (): number => (commons.allSessions.size > 0 ? 0 : server.idleMs);
    return {
      url,
      idleMs,
      token: credentials.adminToken,
      drain: (deadlineMs) => admission.drain(deadlineMs),
      drained: admission.drained,
      close: () => (closing ??= shutDown()),
    };
  } catch (error) {
    await shutDown();
    throw error;
  }
}
