import { createHash } from "node:crypto";
import { LRUCache } from "lru-cache";
import type { Call } from "../../rpc/call.js";
import { TabwireError, type WireError } from "../../rpc/errors.js";
import { type CommonParams, invalidParams } from "../../rpc/validate.js";

const KEPT_MS = 5 * 60_000;
const MAX_OUTCOMES = 50_000;
const MAX_CHARS = 16_000_000;
/** Longer outcomes are kept apart, so that they can push out each other but not the keys. */
const SHORT_CHARS = 1000;

type Outcome = { result: unknown } | { error: WireError };

/** The connection that a call came on. */
interface Sender {
  readonly name: string | undefined;
  readonly gone: boolean;
}

interface Running {
  digest: string;
  outcome: Promise<unknown>;
  call: Call;
  sender: Sender;
}

function digestOf(method: string, { timeoutMs: _ignored, ...params }: CommonParams): string {
  const sorted = (_: string, value: unknown): unknown =>
    value && typeof value === "object" && !Array.isArray(value)
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
      : value;
  return createHash("sha256")
    .update(JSON.stringify([method, params], sorted))
    .digest("base64");
}

function join(first: Running, call: Call, sender: Sender): Promise<unknown> {
  call.progress.inputSent = "maybe";
  call.progress.waitingFor = "the first call with this idempotencyKey";
  // A client that has come back can cancel its call only through the repeat.
  call.onAbort((reason) => {
    const isOwner = first.sender.gone || (sender.name !== undefined && sender.name === first.sender.name);
    if (reason.kind === "CANCELLED" && isOwner && sender !== first.sender) first.call.abort(reason);
  });
  return first.outcome;
}

/** Lets a retry join the first call, or get its outcome, so that the page sees the input once. */
export class Idempotency {
  readonly #running = new Map<string, Running>();
  readonly #stored = new LRUCache<string, { digest: string; json?: string }>({
    max: MAX_OUTCOMES,
    maxSize: MAX_CHARS,
    sizeCalculation: ({ json = "" }, key) => json.length + key.length,
    ttl: KEPT_MS,
  });
  readonly #long = new LRUCache<string, string>({ maxSize: MAX_CHARS, sizeCalculation: (json) => json.length, ttl: KEPT_MS });

  /** `start` runs only for a key that is new. */
  async once(
    key: string,
    { name, params }: { name: string; params: CommonParams },
    call: Call,
    sender: Sender,
    start: () => Promise<unknown>,
  ): Promise<unknown> {
    const digest = digestOf(name, params);
    const known = this.#running.get(key) ?? this.#stored.get(key);
    if (known && known.digest !== digest) throw invalidParams('This "idempotencyKey" was used for a call with other params.');
    if (known) return "outcome" in known ? join(known, call, sender) : replay(known.json ?? this.#long.get(key));
    const outcome = start();
    this.#running.set(key, { digest, outcome, call, sender });
    try {
      const result = await outcome;
      this.#store(key, digest, { result });
      return result;
    } catch (error) {
      if ((params.keepFailure || call.progress.inputSent !== "no") && error instanceof TabwireError)
        this.#store(key, digest, { error: error.toJSON() });
      throw error;
    } finally {
      this.#running.delete(key);
    }
  }

  #store(key: string, digest: string, outcome: Outcome): void {
    const json = JSON.stringify(outcome);
    const isShort = json.length <= SHORT_CHARS;
    this.#stored.set(key, { digest, json: isShort ? json : undefined });
    if (!isShort) this.#long.set(key, json);
  }
}

function replay(json: string | undefined): unknown {
  if (json === undefined) {
    throw new TabwireError("NOT_FOUND", "The call with this idempotencyKey has run, but its long outcome is no longer kept.", {
      hint: "Look at the page to see what it did.",
      inputSent: "maybe",
    });
  }
  const outcome: Outcome = JSON.parse(json);
  if ("result" in outcome) return outcome.result;
  throw new TabwireError(outcome.error.data.kind, outcome.error.message, outcome.error.data);
}
