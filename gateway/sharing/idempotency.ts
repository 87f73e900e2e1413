import { createHash } from "node:crypto";
import type { Call } from "../../rpc/call.js";
import { TabwireError, type WireError } from "../../rpc/errors.js";
import { type CommonParams, invalidParams } from "../../rpc/validate.js";
import { KeyLedger } from "./key-ledger.js";

const SWEEP_MS = 10_000;

type Outcome = { result: unknown } | { error: WireError };

/** The connection that a call came on. */
interface Sender {
  readonly name: string | undefined;
  readonly gone: boolean;
}

interface Running {
  digest: number;
  outcome: Promise<unknown>;
  call: Call;
  sender: Sender;
}

function digestOf(method: string, { timeoutMs: _ignored, ...params }: CommonParams): number {
  const sorted = (_: string, value: unknown): unknown =>
    value && typeof value === "object" && !Array.isArray(value)
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
      : value;
  return createHash("sha256")
    .update(JSON.stringify([method, params], sorted))
    .digest()
    .readUIntBE(0, 6);
}

function join(first: Running, call: Call, sender: Sender): Promise<unknown> {
  // The first call may send input at any time.
  call.progress.sending();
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
  /** By the session's epoch. A ledger outlasts its session, for the repeat of the call that closed the last tab. */
  readonly #ledgers = new Map<string | undefined, KeyLedger>();
  #sweeper: ReturnType<typeof setTimeout> | undefined;

  constructor(private readonly maxKeys: number) {}

  /** `start` runs only for a key that is new. */
  async once(
    { epoch, key }: { epoch?: string; key: string },
    { name, params }: { name: string; params: CommonParams },
    call: Call,
    sender: Sender,
    start: () => Promise<unknown>,
  ): Promise<unknown> {
    const digest = digestOf(name, params);
    const id = `${epoch}\0${key}`;
    const ledger = this.#ledgers.get(epoch);
    const running = this.#running.get(id);
    const knownDigest = running?.digest ?? ledger?.digestOf(key);
    if ((knownDigest ?? digest) !== digest) throw invalidParams('This "idempotencyKey" was used for a call with other params.');
    if (running) return join(running, call, sender);
    if (knownDigest !== undefined) return replay(ledger?.outcomeOf(key));
    if (ledger && ledger.size >= this.maxKeys) {
      throw new TabwireError("LIMIT_EXCEEDED", `The session has used ${this.maxKeys} idempotency keys in 5 minutes (maxKeys).`, {
        retryable: true,
        hint: "The call did not run. Wait for older keys to expire, or send it with no key.",
      });
    }
    const outcome = start();
    this.#running.set(id, { digest, outcome, call, sender });
    try {
      const result = await outcome;
      this.#store(epoch, key, digest, { result });
      return result;
    } catch (error) {
      if ((params.keepFailure || call.progress.inputSent !== "no") && error instanceof TabwireError)
        this.#store(epoch, key, digest, { error: error.toJSON() });
      throw error;
    } finally {
      this.#running.delete(id);
    }
  }

  #store(epoch: string | undefined, key: string, digest: number, outcome: Outcome): void {
    const ledger = this.#ledgers.get(epoch) ?? new KeyLedger();
    this.#ledgers.set(epoch, ledger);
    ledger.add(key, digest, JSON.stringify(outcome));
    this.#sweeper ??= setTimeout(() => this.#sweep(), SWEEP_MS).unref();
  }

  #sweep(): void {
    for (const [epoch, ledger] of this.#ledgers) {
      ledger.expire();
      if (ledger.size === 0) this.#ledgers.delete(epoch);
    }
    this.#sweeper = this.#ledgers.size > 0 ? setTimeout(() => this.#sweep(), SWEEP_MS).unref() : undefined;
  }
}

function replay(json: string | undefined): unknown {
  if (json === undefined) {
    throw new TabwireError("NOT_FOUND", "The call with this idempotencyKey has run, but its outcome is no longer kept.", {
      hint: "Look at the page to see what it did.",
      inputSent: "maybe",
    });
  }
  const outcome: Outcome = JSON.parse(json);
  if ("result" in outcome) return outcome.result;
  throw new TabwireError(outcome.error.data.kind, outcome.error.message, outcome.error.data);
}
