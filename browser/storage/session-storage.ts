// sessionStorage belongs to a tab, and goes with it. So it is followed as it changes, and each new tab starts with a copy.
import type { Protocol } from "devtools-protocol";
import type { Items } from "../../rpc/storage-state.js";
import type { CdpSession } from "../cdp/connection.js";
import { ignore } from "../cdp/errors.js";
import { originOf } from "../network/url-policy.js";

export const STORAGE_WORLD = "tabwire-storage";
const MAX_CHARS = 16_000_000;

/** A popup starts with its opener's items, which are newer. */
const seedScript = (origin: string, items: Map<string, string>): string =>
  `if (origin === ${JSON.stringify(origin)} && sessionStorage.length === 0)
    for (const [name, value] of ${JSON.stringify([...items])}) Storage.prototype.setItem.call(sessionStorage, name, value)`;

export class SessionStorage {
  /** Rises with each change. */
  version = 0;
  /** Origins with an item that there was no room for. */
  readonly overflowed = new Set<string>();
  readonly #origins = new Map<string, Map<string, string>>();
  #chars = 0;
  #isFollowed = false;

  /** For a profile. It must be called before the first tab opens. */
  follow(): void {
    this.#isFollowed = true;
  }

  get origins(): string[] {
    return [...this.#origins.keys()];
  }

  itemsOf(origin: string): Items {
    return [...(this.#origins.get(origin) ?? [])].map(([name, value]) => ({ name, value }));
  }

  /** With no value, it removes the item. */
  set(origin: string, name: string, value?: string): void {
    const items = this.#origins.get(origin) ?? new Map<string, string>();
    const old = items.get(name);
    if (old === value) return;
    this.version++;
    if (items.delete(name)) this.#chars -= name.length + (old as string).length;
    if (value !== undefined && this.#chars + name.length + value.length > MAX_CHARS) this.overflowed.add(origin);
    else if (value !== undefined) {
      items.set(name, value);
      this.#chars += name.length + value.length;
    }
    if (items.size > 0) this.#origins.set(origin, items);
    else this.#origins.delete(origin);
  }

  /** For a tab's own CDP session, before its page runs. */
  watch(session: CdpSession): Promise<unknown>[] {
    if (!this.#isFollowed && this.#origins.size === 0) return [];
    const seeds = new Map(
      [...this.#origins].map(([origin, items]) => [
        origin,
        session.send("Page.addScriptToEvaluateOnNewDocument", { source: seedScript(origin, items), worldName: STORAGE_WORLD }),
      ]),
    );
    // Given a second time, the items would undo a logout.
    const stopSeeding = (origin = ""): void => {
      seeds
        .get(origin)
        ?.then((script) => session.send("Page.removeScriptToEvaluateOnNewDocument", script))
        .catch(ignore);
      seeds.delete(origin);
    };
    const changed = (
      { isLocalStorage, storageKey, securityOrigin }: Protocol.DOMStorage.StorageId,
      change: (origin: string) => void,
    ): void => {
      const origin = isLocalStorage ? undefined : originOf(securityOrigin ?? storageKey ?? "");
      stopSeeding(origin);
      if (origin) change(origin);
    };
    session.on("Page.frameNavigated", ({ frame }) => stopSeeding(originOf(frame.url)));
    for (const event of ["DOMStorage.domStorageItemAdded", "DOMStorage.domStorageItemUpdated"] as const)
      session.on(event, ({ storageId, key, newValue }) => changed(storageId, (origin) => this.set(origin, key, newValue)));
    session.on("DOMStorage.domStorageItemRemoved", ({ storageId, key }) => changed(storageId, (origin) => this.set(origin, key)));
    session.on("DOMStorage.domStorageItemsCleared", ({ storageId }) =>
      changed(storageId, (origin) => {
        for (const { name } of this.itemsOf(origin)) this.set(origin, name);
      }),
    );
    return [...seeds.values(), session.send("DOMStorage.enable")];
  }
}
