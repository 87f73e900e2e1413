// A session's cookies and storage as they were last read. Each part is kept as JSON, so that a change shows at a glance.
import { quoted } from "../../rpc/errors.js";
import type { Cookie, Reading, StorageState } from "../../rpc/storage-state.js";
import type { Part } from "./origins.js";
import type { SessionStorage } from "./session-storage.js";

const NOTHING = "[]";
const MAX_CHARS: Record<Part, number> = { localStorage: 32_000_000, indexedDB: 64_000_000 };

export class StorageCopy {
  #cookies: string;
  readonly #parts: Record<Part, Map<string, string>> = { localStorage: new Map(), indexedDB: new Map() };
  #version = 0;

  constructor(
    { cookies, origins }: StorageState,
    private readonly sessionStorage: SessionStorage,
  ) {
    this.#cookies = JSON.stringify(cookies);
    for (const { origin, localStorage, sessionStorage: items = [], indexedDB = [] } of origins) {
      this.#put("localStorage", origin, JSON.stringify(localStorage));
      this.#put("indexedDB", origin, JSON.stringify(indexedDB));
      for (const { name, value } of items) sessionStorage.set(origin, name, value);
    }
  }

  /** Rises with each change. */
  get version(): number {
    return this.#version + this.sessionStorage.version;
  }

  setCookies(cookies: Cookie[]): void {
    const json = JSON.stringify(cookies);
    if (json !== this.#cookies) this.#version++;
    this.#cookies = json;
  }

  /** How many characters this origin's part may have. */
  roomFor(part: Part, origin: string): number {
    return [...this.#parts[part]].reduce((room, [other, json]) => room - (other === origin ? 0 : json.length), MAX_CHARS[part]);
  }

  #put(part: Part, origin: string, json: string): void {
    if (json === (this.#parts[part].get(origin) ?? NOTHING)) return;
    this.#version++;
    if (json === NOTHING) this.#parts[part].delete(origin);
    else this.#parts[part].set(origin, json);
  }

  /** Returns what could not be kept. An older copy of that is dropped, since it could bring back a login that has ended. */
  set(part: Part, { origin, json, tooLarge, incomplete }: Reading): string | undefined {
    const limit = `a profile holds ${MAX_CHARS[part]} characters of that`;
    const fits = json === NOTHING || json.length <= this.roomFor(part, origin);
    this.#put(part, origin, fits ? json : NOTHING);
    const named = (names: string[]): string => `IndexedDB ${names.slice(0, 5).map(quoted).join(", ")} of ${origin}`;
    const losses = [
      !fits && `The ${part} of ${origin} was left out: ${limit}.`,
      tooLarge.length > 0 && `The ${named(tooLarge)} was left out: ${limit}.`,
      incomplete.length > 0 && `Records with a Blob or a CryptoKey in the ${named(incomplete)} were left out.`,
    ];
    return losses.filter(Boolean).join(" ") || undefined;
  }

  /** A storage state, as JSON. */
  get text(): string {
    const { localStorage, indexedDB } = this.#parts;
    const origins = [...new Set([...localStorage.keys(), ...indexedDB.keys(), ...this.sessionStorage.origins])].map((origin) => {
      const items = this.sessionStorage.itemsOf(origin);
      const fields = [
        `"origin":${JSON.stringify(origin)}`,
        `"localStorage":${localStorage.get(origin) ?? NOTHING}`,
        items.length > 0 && `"sessionStorage":${JSON.stringify(items)}`,
        `"indexedDB":${indexedDB.get(origin) ?? NOTHING}`,
      ];
      return `{${fields.filter(Boolean).join()}}`;
    });
    return `{"cookies":${this.#cookies},"origins":[${origins.join()}]}\n`;
  }
}
