import { AggregatorRegistry, Counter, Histogram, Registry } from "prom-client";

/** One metric with its samples, as prom-client gives it and takes it back. */
export interface Family {
  values: { labels: object }[];
}

export interface Exposition {
  body: string;
  type: string;
}

const COUNTING_BATCH = 200;

/** A value that is not known has no sample, which is not the same as 0. */
export function gaugeFamily(name: string, help: string, value: number | undefined): Family {
  const values = value === undefined ? [] : [{ value, labels: {} }];
  return { name: `tabwire_${name}`, help, type: "gauge", aggregator: "sum", values } as Family;
}

export const labelled = (families: Family[], more: Record<string, string>): Family[] =>
  families.map((family) => ({
    ...family,
    values: family.values.map((sample) => ({ ...sample, labels: { ...sample.labels, ...more } })),
  }));

/** Families of one name are joined, since the format lets a name come only once. */
export async function exposition(groups: Family[][]): Promise<Exposition> {
  const registry = AggregatorRegistry.aggregate(groups);
  return { body: await registry.metrics(), type: registry.contentType };
}

/** What belongs to no tenant. */
export class GatewayMetrics {
  readonly #registry = new Registry();
  readonly #refusals = new Counter({
    name: "tabwire_refusals_total",
    help: "Connections refused or dropped.",
    labelNames: ["reason"],
    registers: [this.#registry],
  });

  refused(reason: string): void {
    this.#refusals.inc({ reason });
  }

  async families(): Promise<Family[]> {
    const { rss, heapUsed } = process.memoryUsage();
    return [
      ...(await this.#registry.getMetricsAsJSON()),
      gaugeFamily("resident_memory_bytes", "The gateway's resident memory.", rss),
      gaugeFamily("heap_used_bytes", "The gateway's JavaScript heap in use.", heapUsed),
    ];
  }
}

/** One tenant's calls. */
export class CallMetrics {
  readonly #ended: { method: string; outcome: string; ms: number }[] = [];
  readonly #registry = new Registry();
  readonly #calls = new Counter({
    name: "tabwire_calls_total",
    help: "Calls, by outcome: ok or an error kind.",
    labelNames: ["method", "outcome"],
    registers: [this.#registry],
  });
  readonly #seconds = new Histogram({
    name: "tabwire_call_duration_seconds",
    help: "Time to answer a call, the queue included.",
    labelNames: ["method"],
    buckets: [0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10, 30],
    registers: [this.#registry],
  });

  /** Counted in batches, off the way of the reply. */
  callEnded(method: string, kind: string | undefined, ms: number): void {
    const outcome = kind ?? "ok";
    if (this.#ended.push({ method, outcome, ms }) >= COUNTING_BATCH) this.#count();
  }

  #count(): void {
    for (const { method, outcome, ms } of this.#ended.splice(0)) {
      this.#calls.inc({ method, outcome });
      this.#seconds.observe({ method }, ms / 1000);
    }
  }

  families(): Promise<Family[]> {
    this.#count();
    return this.#registry.getMetricsAsJSON();
  }
}
