// The tenants of a gateway, which come and go with their tokens.
import { getHeapStatistics } from "node:v8";
import type { Upstream } from "../../browser/upstream.js";
import type { SecretEntry } from "../secrets/secrets.js";
import type { Browsers } from "./browsers.js";
import { Pool } from "./pool.js";
import { type Commons, DEFAULT_TENANT, Tenant } from "./tenant.js";
import type { TokenEntry } from "./tokens.js";

/** A character may take two bytes, and an event is kept as data and as a message. So logs take a quarter of the heap at most. */
const LOG_CHARS_PER_HEAP_BYTE = 1 / 16;

export class Tenants {
  readonly connectionPool: Pool;
  readonly #byName = new Map<string, Tenant>();
  /** Those with no token left. They wait a while, for an operator who takes the old token out before putting the new one in. */
  readonly #leaving = new Map<Tenant, ReturnType<typeof setTimeout>>();
  readonly #closing = new Map<Tenant, Promise<unknown>>();
  #secrets: SecretEntry[] = [];

  constructor(
    private readonly commons: Commons,
    private readonly newBrowsers: (isOnDemand: boolean) => Browsers,
  ) {
    this.connectionPool = new Pool(commons.limits.maxConnections);
  }

  get all(): Tenant[] {
    return [...this.#byName.values()];
  }

  /** The gateway's own. It always has a token. */
  get default(): Tenant {
    return this.named(DEFAULT_TENANT);
  }

  named(name: string): Tenant {
    return this.#byName.get(name) as Tenant;
  }

  /** For a text that may hold any tenant's secret. */
  redact(text: string): string {
    return [...this.all, ...this.#closing.keys()].reduce((left, { secrets }) => secrets.redactor.text(left), text);
  }

  /** Adds the tenants that these tokens name, and lets the others go. */
  keep(tokens: TokenEntry[]): void {
    const names = new Set(tokens.map(({ tenant }) => tenant));
    const { maxSessions, tenantGraceMs } = this.commons.limits;
    for (const name of names) {
      const tenant = this.#byName.get(name) ?? this.#add(name, names.size > 1);
      tenant.maxSessions = tokens.find((token) => token.tenant === name && token.maxSessions)?.maxSessions ?? maxSessions;
      clearTimeout(this.#leaving.get(tenant));
      this.#leaving.delete(tenant);
    }
    for (const tenant of this.all) {
      if (names.has(tenant.name) || this.#leaving.has(tenant)) continue;
      const timer = setTimeout(() => this.#remove(tenant), tenantGraceMs);
      this.#leaving.set(tenant, timer);
    }
    this.#shareOut();
  }

  /** Those of a tenant that is not here are kept for when it comes. */
  giveSecrets(secrets: SecretEntry[]): void {
    this.#secrets = secrets;
    for (const tenant of this.all) this.#giveSecretsTo(tenant);
  }

  #giveSecretsTo({ name, secrets }: Tenant): void {
    secrets.replace(this.#secrets.filter(({ tenant }) => tenant === name));
  }

  #add(name: string, isOneOfMany: boolean): Tenant {
    const tenant = new Tenant(name, this.commons, this.newBrowsers(isOneOfMany));
    this.#giveSecretsTo(tenant);
    this.#byName.set(name, tenant);
    return tenant;
  }

  #shareOut(): void {
    const names = [...this.#byName.keys()];
    for (const pool of [this.connectionPool, this.commons.sessionPool]) pool.shareAmong(names);
    const logChars = (getHeapStatistics().heap_size_limit * LOG_CHARS_PER_HEAP_BYTE) / names.length;
    for (const { logBudget } of this.all) logBudget.resize(logChars);
  }

  #remove(tenant: Tenant): void {
    this.#leaving.delete(tenant);
    this.#byName.delete(tenant.name);
    this.#shareOut();
    const close = async (): Promise<void> => {
      await tenant.sessions.closeAll("tenant removed");
      // A browser that the gateway only connects to is every tenant's.
      await closeEach(tenant.browsers.all.filter((upstream) => !this.default.browsers.all.includes(upstream)));
      this.commons.observer.log.info({ tenant: tenant.name }, "removed a tenant");
    };
    const closing = close().catch((error: unknown) => this.commons.observer.fault("A tenant could not be closed", error));
    this.#closing.set(tenant, closing);
    closing.then(() => this.#closing.delete(tenant));
  }

  async close(): Promise<void> {
    for (const timer of this.#leaving.values()) clearTimeout(timer);
    await Promise.all([...this.all.map(({ sessions }) => sessions.closeAll("shutdown")), ...this.#closing.values()]);
    await closeEach(this.all.flatMap(({ browsers }) => browsers.all));
  }
}

const closeEach = (upstreams: Upstream[]): Promise<unknown> => Promise.all([...new Set(upstreams)].map((each) => each.close()));
