// A document's last snapshot reply, which the page may give its next one as a patch to.
import { LRUCache } from "lru-cache";
import { isPatch, isWorthKeeping, MAX_PATCHED_CHARS, type Patch, patched } from "../../lib/patch.js";

/** A reply is not yet redacted, so it is not kept for long. */
const KEEP_MS = 5 * 60_000;

/** By the id of the request, for all documents. One whose reply has been dropped sends its next one whole. */
const replies = new LRUCache<number, string>({
  maxSize: 4 * MAX_PATCHED_CHARS,
  sizeCalculation: (json) => json.length,
  ttl: KEEP_MS,
  ttlAutopurge: true,
});

export interface KeptReply {
  id: number;
  json: string;
}

export class LastReply {
  #id = 0;

  get(): KeptReply | undefined {
    const json = replies.get(this.#id);
    return json === undefined ? undefined : { id: this.#id, json };
  }

  /** Makes what was sent whole, and keeps that. `base` is the reply that the request named. */
  take(id: number, sent: string, base: KeptReply | undefined): string {
    const json = base && isPatch(sent) ? patched(base.json, JSON.parse(sent) as Patch) : sent;
    this.forget();
    this.#id = id;
    if (isWorthKeeping(json)) replies.set(id, json);
    return json;
  }

  forget(): void {
    replies.delete(this.#id);
  }
}
