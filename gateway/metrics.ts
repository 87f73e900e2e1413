import { Counter, Gauge, Histogram, Registry } from "prom-client";

export interface Gauges {
  connections: number;
  sessions: number;
  tabs: number;
  browsers_connected: number;
}

const COUNTING_BATCH = 200;

const GAUGE_HELP = {
  connections: "Open WebSocket connections.",
  sessions: "Open sessions.",
  tabs: "Open tabs.",
  browsers_connected: "Browsers that the gateway is connected to.",
};

/** One tenant's metrics. */
export class Metrics {
  readonly #ended: { method: string; outcome: string; ms: number }[] = [];
  readonly #registry = new Registry();
  readonly #calls: Counter<"method" | "outcome">;
  readonly #seconds: Histogram<"method">;
  readonly #refusals: Counter<"reason">;

  /** With `showsProcess`, it also has what is of the whole gateway. */
  constructor(gauges: () => Gauges, showsProcess: boolean) {
    const registers = [this.#registry];
    this.#calls = new Counter({
      name: "tabwire_calls_total",
      help: "Calls, by outcome: ok or an error kind.",
      labelNames: ["method", "outcome"],
      registers,
    });
    this.#seconds = new Histogram({
      name: "tabwire_call_duration_seconds",
      help: "Time to answer a call, the queue included.",
      labelNames: ["method"],
      buckets: [0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10, 30],
      registers,
    });
    this.#refusals = new Counter({
      name: "tabwire_refusals_total",
      help: "Connections refused or dropped.",
      labelNames: ["reason"],
      registers,
    });
    const gauge = (name: string, help: string, read: () => number): Gauge =>
      new Gauge({
        name: `tabwire_${name}`,
        help,
        registers,
        collect() {
          this.set(read());
        },
      });
    for (const [name, help] of Object.entries(GAUGE_HELP)) gauge(name, help, () => gauges()[name as keyof Gauges]);
    if (!showsProcess) return;
    gauge("resident_memory_bytes", "The gateway's resident memory.", () => process.memoryUsage().rss);
    gauge("heap_used_bytes", "The gateway's JavaScript heap in use.", () => process.memoryUsage().heapUsed);
  }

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

  async text(): Promise<{ body: string; type: string }> {
    this.#count();
    return { body: await this.#registry.metrics(), type: this.#registry.contentType };
  }

  refused(reason: string): void {
    this.#refusals.inc({ reason });
  }
}
