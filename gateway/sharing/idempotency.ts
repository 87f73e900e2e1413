import { createHash } from "node:crypto";
import { LRUCache } from "lru-cache";
import type { Call } from "../../rpc/call.js";
import { TabwireError, type WireError } from "../../rpc/errors.js";
import { type CommonParams, invalidParams } from "../../rpc/validate.js";

const KEPT_MS = 5 * 60_000;
const MAX_OUTCOMES = 50_000;
const MAX_CHARS = 24_000_000;

type Outcome = { result: unknown } | { error: WireError };

function digestOf(method: string, { timeoutMs: _ignored, ...params }: CommonParams): string {
  const sorted = (_: string, value: unknown): unknown =>
    value && typeof value === "object" && !Array.isArray(value)
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
      : value;
  return createHash("sha256")
    .update(JSON.stringify([method, params], sorted))
    .digest("base64");
}

/** Lets a retry join the first call, or get its outcome, so that the page sees the input once. */
export class Idempotency {
  readonly #running = new Map<string, { digest: string; outcome: Promise<unknown> }>();
  readonly #stored = new LRUCache<string, { digest: string; json: string }>({
    max: MAX_OUTCOMES,
    maxSize: MAX_CHARS,
    sizeCalculation: ({ json }) => Math.min(MAX_CHARS / 10, json.length + 300),
    ttl: KEPT_MS,
  });

  /** `start` runs only for a key that is new. */
  async once(key: string, method: string, params: CommonParams, call: Call, start: () => Promise<unknown>): Promise<unknown> {
    const digest = digestOf(method, params);
    const known = this.#running.get(key) ?? this.#stored.get(key);
    if (known && known.digest !== digest) throw invalidParams('This "idempotencyKey" was used for a call with other params.');
    if (known && "outcome" in known) {
      call.progress.inputSent = "maybe";
      call.progress.waitingFor = "the first call with this idempotencyKey";
      return known.outcome;
    }
    if (known) {
      const outcome: Outcome = JSON.parse(known.json);
      if ("result" in outcome) return outcome.result;
      throw new TabwireError(outcome.error.data.kind, outcome.error.message, outcome.error.data);
    }
    const store = (outcome: Outcome): unknown => this.#stored.set(key, { digest, json: JSON.stringify(outcome) });
    const outcome = start();
    this.#running.set(key, { digest, outcome });
    try {
      const result = await outcome;
      store({ result });
      return result;
    } catch (error) {
      if (call.progress.inputSent !== "no" && error instanceof TabwireError) store({ error: error.toJSON() });
      throw error;
    } finally {
      this.#running.delete(key);
    }
  }
}
