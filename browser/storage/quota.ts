// Bounds what a session's pages store, which the browser holds in memory. Chromium has only a quota for each origin, so each
// open origin is given what the others have left.
import { waitAtMost } from "../../rpc/call.js";
import type { CdpSession } from "../cdp/connection.js";
import { ignore } from "../cdp/errors.js";
import type { Frame } from "../frames/frame.js";
import { originOf } from "../network/url-policy.js";

const REVIEW_MS = 2000;

export class StorageQuota {
  /** Bytes by origin, as last seen. */
  readonly #usage = new Map<string, number>();
  /** The origins that have been open since the last review. */
  readonly #active = new Set<string>();
  /** A quota lasts only as long as the CDP session that set it. */
  readonly #given = new WeakMap<CdpSession, Map<string, number>>();
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(
    private readonly maxBytes: number,
    private readonly openFrames: () => Frame[],
  ) {}

  /** For a frame that has a new document. */
  limit(frame: Frame): void {
    const origin = originOf(frame.url);
    if (!origin || frame.failed) return;
    this.#active.add(origin);
    let left = this.maxBytes;
    for (const [other, bytes] of this.#usage) if (other !== origin) left -= bytes;
    const quotaSize = Math.max(1, left);
    const given = this.#given.get(frame.cdp) ?? new Map<string, number>();
    if (given.get(origin) !== quotaSize) frame.cdp.send("Storage.overrideQuotaForOrigin", { origin, quotaSize }).catch(ignore);
    this.#given.set(frame.cdp, given.set(origin, quotaSize));
    // One origin alone has nobody to share with.
    if (this.#active.size > 1) this.#timer ??= setTimeout(() => this.#review(), REVIEW_MS).unref();
  }

  async #review(): Promise<void> {
    const cdp = this.openFrames()[0]?.cdp;
    const measure = async (origin: string): Promise<void> => {
      const found = await cdp?.send("Storage.getUsageAndQuota", { origin }).catch(ignore);
      if (!found) return;
      this.#active.delete(origin);
      if (found.usage > 0) this.#usage.set(origin, found.usage);
      else this.#usage.delete(origin);
    };
    await waitAtMost(REVIEW_MS, Promise.all([...this.#active].map(measure)));
    this.#timer = undefined;
    for (const frame of this.openFrames()) this.limit(frame);
  }
}
