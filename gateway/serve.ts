import { randomBytes } from "node:crypto";
import { join, resolve } from "node:path";
import type { BrowserSource } from "../browser/cdp/source.js";
import { operatorsProxyIn } from "../browser/network/proxy.js";
import { UrlPolicy } from "../browser/network/url-policy.js";
import type { BrowserSettings } from "../browser/settings.js";
import type { Upstream } from "../browser/upstream.js";
import { homeFolder } from "../lib/home.js";
import { messageOf } from "../rpc/errors.js";
import { limitsFrom } from "../rpc/limits.js";
import type { Result } from "../rpc/methods/index.js";
import { DEFAULT_HOST, DEFAULT_PORT, VERSION } from "../rpc/product.js";
import { Admission } from "./admission.js";
import { ruleFromOptions } from "./approvals/binding.js";
import { Audit } from "./audit.js";
import { Access } from "./edge/access.js";
import { ROUTES, type Routes } from "./edge/routes.js";
import { Server } from "./edge/server.js";
import { Observer } from "./observer.js";
import type { Gateway, ServeOptions } from "./options.js";
import { Pipeline } from "./pipeline.js";
import { readSecrets } from "./secrets/secrets.js";
import type { Session } from "./sharing/session.js";
import { browsersFrom } from "./tenants/browsers.js";
import { Pool } from "./tenants/pool.js";
import { type Caller, type Commons, DEFAULT_TENANT, Tenant } from "./tenants/tenant.js";
import { readTokens, type TokenEntry } from "./tenants/tokens.js";

const RUNTIME = process.versions.deno ? `deno ${process.versions.deno}` : `node ${process.versions.node}`;

function tokensOf({ agentToken, observerToken, tokens }: ServeOptions, adminToken: string): TokenEntry[] {
  const flags = [
    ["admin", adminToken],
    ["agent", agentToken],
    ["observer", observerToken],
  ] as const;
  const own = flags.flatMap(([role, token]) =>
    token === undefined ? [] : [{ token: token.trim(), role, tenant: DEFAULT_TENANT }],
  );
  return [...own, ...(tokens === undefined ? [] : readTokens(tokens))];
}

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
  const token = options.token?.trim() ?? randomBytes(32).toString("base64url");
  const limits = limitsFrom(options);
  const secrets = options.secrets === undefined ? [] : readSecrets(options.secrets);
  const entries = tokensOf(options, token);
  const bound = ruleFromOptions(options);
  const observer: Observer = new Observer(logLevel, {
    audit: () => audit,
    metrics: () => tenantNamed(DEFAULT_TENANT).metrics,
    redact: (text) => [...tenants.values()].reduce((left, tenant) => tenant.secrets.redactor.text(left), text),
  });
  const warn = (message: string, error?: unknown): void => (error ? observer.fault(message, error) : observer.log.warn(message));
  const audit = options.audit === undefined ? undefined : new Audit(options.audit, warn);
  const policy = new UrlPolicy(options);
  const settings: BrowserSettings = { limits, policy, operatorsProxy: operatorsProxyIn(options.browserArg), warn };
  const names = [...new Set(entries.map(({ tenant }) => tenant))];
  const stray = secrets.find(({ tenant }) => !names.includes(tenant));
  if (stray) throw new Error(`In ${options.secrets}, ${stray.name}.tenant names a tenant that has no token.`);
  const [sessionPool, allSessions] = [new Pool(limits.maxSessions, names), new Set<Session>()];
  const admission = new Admission(limits, sessionPool, allSessions);
  const commons: Commons = {
    tenantCount: names.length,
    sessionPool,
    admission,
    policy,
    limits,
    allSessions,
    profilesDir: resolve(options.profilesDir ?? join(homeFolder(), "profiles")),
    secrets,
    audit,
  };
  const newBrowsers = browsersFrom(sources, settings, names.length > 1);
  const maxSessionsOf = (name: string): number | undefined =>
    entries.find((entry) => entry.tenant === name && entry.maxSessions)?.maxSessions;
  const tenants = new Map(names.map((name) => [name, new Tenant(name, commons, newBrowsers(), maxSessionsOf(name))]));
  const tenantNamed = (name: string): Tenant => tenants.get(name) as Tenant;
  // The gateway starts only if a browser does. The other tenants' wait until they are needed.
  const upstreams = tenantNamed(DEFAULT_TENANT).browsers.all;
  const tokens = entries.map(
    ({ token: text, role, tenant, name = `${tenant} ${role}`, maxConnections, writes, allowWrites }): [string, Caller] => [
      text,
      {
        role,
        tenant: tenantNamed(tenant),
        token: { name, maxConnections: maxConnections ?? Number.POSITIVE_INFINITY, connections: 0 },
        guardsSecrets: !!options.guardSecrets,
        writeRule: { writes: writes ?? bound.writes, allowWrites: allowWrites ?? bound.allowWrites },
      },
    ],
  );
  const access = new Access({ host, allowOrigin, allowHost, tokens });
  const status = ({ tenant, role }: Caller): Result<"gateway.status"> => ({
    version: VERSION,
    runtime: RUNTIME,
    role,
    upstreams: tenant.browsers.all.map((upstream) => {
      const { source, connected, product, pid } = upstream;
      const sessions = [...tenant.sessions.byName.values()].filter(({ context }) => context.upstream === upstream).length;
      return { name: source.name, connected, product, pid, sessions };
    }),
    counts: tenant.counts,
    draining: admission.isDraining || undefined,
    limits,
  });
  const pipeline = new Pipeline(status, limits, observer);
  const isHealthy = (): boolean =>
    upstreams.some((upstream) => upstream.available) && !pipeline.draining && !admission.isDraining;
  const server = new Server(
    { pipeline, limits, observer },
    access,
    new Pool(limits.maxConnections, names),
    new Map([...ROUTES, ...routes]),
    isHealthy,
  );

  const shutDown = async (): Promise<void> => {
    await pipeline.drain();
    await server.close();
    await Promise.all([...tenants.values()].map(({ sessions }) => sessions.closeAll()));
    await Promise.all(
      [...new Set([...tenants.values()].flatMap(({ browsers }) => browsers.all))].map((upstream) => upstream.close()),
    );
    await audit?.close();
  };
  let closing: Promise<void> | undefined;
  try {
    const url = `ws://${host.includes(":") ? `[${host}]` : host}:${await server.listen(port, host)}/rpc`;
    await connect(upstreams, observer);
    observer.log.info({ url, runtime: RUNTIME, browsers: upstreams.map((upstream) => upstream.product) }, "ready");
    return { url, token, drained: admission.drained, close: () => (closing ??= shutDown()) };
  } catch (error) {
    await shutDown();
    throw error;
  }
}
