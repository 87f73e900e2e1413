// What a caller is told of the gateway, as gateway.status and as metrics. The gateway's own admin is told of every tenant, and
// anyone else only of their own.
import type { Limits } from "../rpc/limits.js";
import type { Result } from "../rpc/methods/index.js";
import { VERSION } from "../rpc/product.js";
import { memoryOfGroups } from "./memory/browser-memory.js";
import type { MemoryGuard } from "./memory/guard.js";
import { type Exposition, exposition, type Family, type GatewayMetrics, gaugeFamily, labelled } from "./metrics.js";
import type { Caller, Tenant } from "./tenants/tenant.js";
import type { Tenants } from "./tenants/tenants.js";

export const RUNTIME = process.versions.deno ? `deno ${process.versions.deno}` : `node ${process.versions.node}`;
/** Measuring takes a few milliseconds for each browser process, and any token may ask. */
const MEASUREMENT_LASTS_MS = 5000;

const seesAllTenants = ({ tenant, role }: Caller): boolean => tenant.isDefault && role === "admin";
const pidsOf = ({ browsers }: Tenant): number[] => browsers.all.flatMap(({ pid }) => pid ?? []);

export interface StatusSources {
  tenants: Tenants;
  limits: Limits;
  memory: MemoryGuard;
  metrics: GatewayMetrics;
  /** With no file of tokens there can be only one tenant, and a label would tell nothing. */
  labelsTenants: boolean;
}

export class Status {
  #measurement: { pids: number[]; at: number; bytes: Promise<Map<number, number>> } | undefined;

  constructor(private readonly sources: StatusSources) {}

  /** Undefined where a browser of the tenant's is running that cannot be measured, such as one given with --cdp. */
  async #browserMemoryOf(tenant: Tenant): Promise<number | undefined> {
    const own = pidsOf(tenant);
    if (own.length < tenant.browsers.all.filter(({ connected }) => connected).length) return undefined;
    if (own.length === 0) return 0;
    let last = this.#measurement;
    if (!last || Date.now() - last.at > MEASUREMENT_LASTS_MS || own.some((pid) => !last?.pids.includes(pid))) {
      const pids = this.sources.tenants.all.flatMap(pidsOf);
      last = this.#measurement = { pids, at: Date.now(), bytes: memoryOfGroups(pids) };
    }
    const bytes = await last.bytes;
    return own.some((pid) => bytes.has(pid)) ? own.reduce((sum, pid) => sum + (bytes.get(pid) ?? 0), 0) : undefined;
  }

  async of(caller: Caller): Promise<Result<"gateway.status">> {
    const { tenant, role } = caller;
    const { tenants, limits, memory } = this.sources;
    const own = {
      version: VERSION,
      runtime: RUNTIME,
      role,
      upstreams: tenant.browsers.all.map((upstream) => {
        const { source, connected, product, pid } = upstream;
        const sessions = [...tenant.sessions.byName.values()].filter(({ context }) => context.upstream === upstream).length;
        return { name: source.name, connected, product, pid, sessions };
      }),
      counts: tenant.counts,
      draining: tenant.admission.isDraining || undefined,
    };
    if (!seesAllTenants(caller)) return { ...own, limits };
    const rows = tenants.all.map(async (each) => ({
      tenant: each.name,
      ...each.counts,
      browsers: each.browsersConnected,
      browserMemoryBytes: await this.#browserMemoryOf(each),
    }));
    return { ...own, tenants: await Promise.all(rows), memory: memory.state, limits };
  }

  async #familiesOf(tenant: Tenant): Promise<Family[]> {
    const { connections, sessions, tabs } = tenant.counts;
    return [
      ...(await tenant.metrics.families()),
      gaugeFamily("connections", "Open WebSocket connections.", connections),
      gaugeFamily("sessions", "Open sessions.", sessions),
      gaugeFamily("tabs", "Open tabs.", tabs),
      gaugeFamily("browsers_connected", "Browsers that the gateway is connected to.", tenant.browsersConnected),
      gaugeFamily("browser_memory_bytes", "The proportional set size of launched browsers.", await this.#browserMemoryOf(tenant)),
    ];
  }

  async metricsFor(caller: Caller): Promise<Exposition> {
    const { tenants, memory, metrics, labelsTenants } = this.sources;
    const whole = caller.tenant.isDefault ? await metrics.families() : [];
    if (!seesAllTenants(caller)) return exposition([await this.#familiesOf(caller.tenant), whole]);
    const byTenant = tenants.all.map(async (tenant) => {
      const families = await this.#familiesOf(tenant);
      return labelsTenants ? labelled(families, { tenant: tenant.name }) : families;
    });
    const { availableBytes, minFreeBytes } = memory.state ?? {};
    return exposition([
      ...(await Promise.all(byTenant)),
      whole,
      [
        gaugeFamily("memory_available_bytes", "Memory left on the machine or in the cgroup, cache included.", availableBytes),
        gaugeFamily("memory_min_free_bytes", "The available memory below which new sessions are refused.", minFreeBytes),
      ],
    ]);
  }
}
