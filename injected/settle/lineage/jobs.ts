// Work that the browser does for the page on another thread, with no request or timer to show for it.
import { type Callback, replace } from "../../main-world/replace.js";
import type { Causes } from "./causes.js";

const { apply } = Reflect;
const { then } = Promise.prototype;
const { addEventListener: listen } = EventTarget.prototype;

const MAX_JOBS = 1000;
/** These return a promise. */
const PROMISING = {
  SubtleCrypto: ["encrypt", "decrypt", "sign", "verify", "digest", "generateKey", "deriveKey", "deriveBits"],
  Blob: ["text", "arrayBuffer", "bytes"],
  OffscreenCanvas: ["convertToBlob"],
};
/** These end with one of some events, on what they return or else on their receiver. */
const ANNOUNCING: [owner: string, methods: string[], ends: string[]][] = [
  ["IDBFactory", ["open", "deleteDatabase"], ["success", "error"]],
  ["IDBDatabase", ["transaction"], ["complete", "abort"]],
  ["FileReader", ["readAsText", "readAsDataURL", "readAsArrayBuffer"], ["loadend"]],
];

/** A job has an end, and so is waited for as a request is. */
export class Jobs {
  readonly #running = new Set<object>();

  constructor(causes: Causes) {
    const follow = (
      owner: string,
      names: string[],
      until: (end: () => void, result: unknown, self: unknown) => unknown,
    ): void => {
      const call = (real: Callback, self: unknown, args: unknown[]): unknown => {
        const [result, cause] = [apply(real, self, args), causes.current];
        if (causes.inputAt === 0 || causes.isEarlier(cause) || cause.isSpent || this.#running.size >= MAX_JOBS) return result;
        const job = {};
        this.#running.add(job);
        return until(() => this.#running.delete(job), result, self);
      };
      // Some are missing outside a secure context.
      for (const name of names) replace(Reflect.get(window, owner)?.prototype ?? {}, name, call);
    };
    for (const [owner, names] of Object.entries(PROMISING)) {
      follow(owner, names, (end, promise) => {
        const pass = (value: unknown): unknown => {
          end();
          return value;
        };
        const fail = (error: unknown): never => {
          throw pass(error);
        };
        return apply(then, promise, [pass, fail]);
      });
    }
    for (const [owner, names, ends] of ANNOUNCING) {
      follow(owner, names, (end, result, self) => {
        for (const type of ends) apply(listen, result ?? self, [type, end, { once: true }]);
        return result;
      });
    }
  }

  noteInput(): void {
    this.#running.clear();
  }

  get isDue(): boolean {
    return this.#running.size > 0;
  }
}
