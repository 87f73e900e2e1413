import type { BrowserContext } from "../../browser/context.js";
import { messageOf, TabwireError } from "../../rpc/errors.js";
import { type Headroom, readHeadroom } from "./headroom.js";

const MIB = 1024 * 1024;
/** What is set aside for a tab with an ordinary page, and for a browser that is starting, until readings show the real thing. */
const [TAB_BYTES, BROWSER_BYTES] = [64 * MIB, 128 * MIB];
/** The gateway's own part, where the browser is on another machine. */
const REMOTE_TAB_BYTES = 2 * MIB;
const DEFAULT_RESERVE = { share: 0.1, most: 1024 * MIB };
const READING_LASTS_MS = 250;

export interface MemoryState extends Headroom {
  minFreeBytes: number;
}

export interface MemoryGuardOptions {
  /** 0 refuses nothing. */
  minFreeBytes: number | undefined;
  hasLocalBrowsers: boolean;
  contexts(): BrowserContext[];
  warn(message: string): void;
}

const megabytes = (bytes: number): string => `${Math.round(bytes / MIB)} MiB`;

/** Says when memory is too short for more work, so that what is running is not killed for what has yet to start. */
export class MemoryGuard {
  #readings: Headroom[] = [];
  #readAt = Number.NEGATIVE_INFINITY;
  #hasWarned = false;

  constructor(private readonly options: MemoryGuardOptions) {}

  #read(): Headroom[] {
    if (performance.now() - this.#readAt < READING_LASTS_MS) return this.#readings;
    try {
      this.#readings = readHeadroom();
    } catch (error) {
      this.#readings = [];
      if (!this.#hasWarned) this.options.warn(`Free memory is unknown, so no session is refused for it. ${messageOf(error)}`);
      this.#hasWarned = true;
    }
    this.#readAt = performance.now();
    return this.#readings;
  }

  /** The bound that is nearest. */
  get state(): MemoryState | undefined {
    const { share, most } = DEFAULT_RESERVE;
    const spare = ({ availableBytes, minFreeBytes }: MemoryState): number => availableBytes - minFreeBytes;
    return this.#read()
      .map((each) => ({
        ...each,
        minFreeBytes: this.options.minFreeBytes ?? Math.min(Math.round(each.totalBytes * share), most),
      }))
      .sort((a, b) => spare(a) - spare(b))[0];
  }

  /** For one more tab, and for all that has been let in and has yet to grow. Without that, a burst would all see the same room. */
  #neededBytes(arriving: number): number {
    const contexts = this.options.contexts();
    const tabs = contexts.reduce((sum, context) => sum + context.growingTabs, 1 + arriving);
    const starting = new Set(contexts.map(({ upstream }) => upstream).filter((each) => each.source.launched && !each.connected));
    return tabs * (this.options.hasLocalBrowsers ? TAB_BYTES : REMOTE_TAB_BYTES) + starting.size * BROWSER_BYTES;
  }

  /**
   * Undefined where there is room. A tab may use half of the reserve, so that a session can finish its job. `arriving` counts
   * the sessions that a balancer has sent here, and that have yet to open.
   */
  refusalOf(what: "session" | "tab", arriving = 0): TabwireError | undefined {
    const state = this.options.minFreeBytes === 0 ? undefined : this.state;
    if (!state) return undefined;
    const [needed, reserve] = [this.#neededBytes(arriving), state.minFreeBytes / (what === "tab" ? 2 : 1)];
    if (state.availableBytes - needed >= reserve) return undefined;
    const place = state.of === "cgroup" ? "container or service" : "machine";
    return new TabwireError(
      "LIMIT_EXCEEDED",
      `There is too little memory for a new ${what}: the gateway's ${place} has ${megabytes(state.availableBytes)} available, ` +
        `what is opening needs ${megabytes(needed)}, and ${megabytes(reserve)} must stay free (minFreeMemoryBytes).`,
      { retryable: true, hint: "Close a session or a tab, or try again in a few seconds.", diagnostics: { reason: "memory" } },
    );
  }
}
