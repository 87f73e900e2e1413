// Keeps a copy of a session's cookies and storage, from which a profile is saved and a new browser is refilled.
import { type Call, withDeadline } from "../../rpc/call.js";
import type { OriginState, StorageState } from "../../rpc/shapes.js";
import { ignore } from "../cdp/errors.js";
import type { BrowserContext } from "../context.js";
import type { Frame } from "../frames/frame.js";
import { holdsAnything, readInFrame, readOrigins } from "./origins.js";
import { loadStorage, readCookies } from "./state.js";

const POLL_MS = 700;
const TIMEOUT_MS = 30_000;
/** A page that is busy or under a dialog must not keep the cookies from being saved. */
const PAGE_ANSWER_MS = 600;

const originOf = (url: string): string | undefined =>
  /^https?:/.test(url) && URL.canParse(url) ? new URL(url).origin : undefined;

export class StorageMirror {
  #cookies: StorageState["cookies"];
  readonly #origins: Map<string, OriginState>;
  /** Origins that may have been written since they were last read. */
  readonly #stale = new Set<string>();
  /** The browser context that the copy has been loaded into. A new one is empty, and must not be copied. */
  #loadedInto: { id: string | undefined } | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #syncing: Promise<unknown> = Promise.resolve();
  #stopped = false;
  /** Reads of open pages that are still running, by origin. */
  readonly #reading = new Map<string, Promise<unknown>>();

  constructor(
    private readonly context: BrowserContext,
    saved: StorageState,
    private readonly save: (state: StorageState) => Promise<void>,
  ) {
    this.#cookies = saved.cookies;
    this.#origins = new Map(saved.origins.map((state) => [state.origin, state]));
    context.originUsed.on((origin) => this.#stale.add(origin));
    context.refillWith(() => withDeadline(TIMEOUT_MS, (call) => this.load(call)));
  }

  get #state(): StorageState {
    return { cookies: this.#cookies, origins: [...this.#origins.values()].filter(holdsAnything) };
  }

  async load(call: Call): Promise<void> {
    const { context } = this;
    const { id } = context;
    const { cookies, origins } = this.#state;
    await loadStorage(context, call, {
      cookies,
      origins: origins.filter(({ origin }) => context.settings.policy.permits(origin)),
    });
    this.#stale.clear();
    this.#loadedInto = { id };
    this.#schedule(POLL_MS);
  }

  #schedule(ms: number): void {
    clearTimeout(this.#timer);
    if (!this.#stopped) this.#timer = setTimeout(() => this.#syncInTurn(), ms);
  }

  #syncInTurn(): Promise<unknown> {
    this.#syncing = this.#syncing.then(async () => {
      const started = performance.now();
      await withDeadline(TIMEOUT_MS, (call) => this.#sync(call)).catch(ignore);
      // Reading a large database must not take all of its page's time.
      const took = performance.now() - started;
      this.#schedule(Math.max(POLL_MS - took, took));
    });
    return this.#syncing;
  }

  /** A busy page answers after the round that asked. Its answer is kept all the same, and the next round saves it. */
  #readOpenPage(origin: string, frame: Frame, isCurrent: () => boolean): Promise<unknown> {
    const reading =
      this.#reading.get(origin) ??
      withDeadline(TIMEOUT_MS, () => readInFrame(frame))
        .then((state) => state && isCurrent() && originOf(state.origin) && this.#origins.set(state.origin, state), ignore)
        .finally(() => this.#reading.delete(origin));
    this.#reading.set(origin, reading);
    return reading;
  }

  async #sync(call: Call): Promise<void> {
    const { context } = this;
    const loadedInto = this.#loadedInto;
    const isCurrent = (): boolean => context.upstream.connected && !!loadedInto && loadedInto.id === context.id;
    if (!isCurrent()) return;
    const frames = [...context.tabs].flatMap((tab) => tab.frames.all());
    const tops = new Map(
      frames.flatMap((frame) =>
        frame.parent || frame.failed || !originOf(frame.url) ? [] : [[originOf(frame.url), frame] as const],
      ),
    );
    const left = [...this.#stale].filter((origin) => !tops.has(origin));
    const [cookies, , visited] = await Promise.all([
      readCookies(context),
      Promise.all(
        [...tops].map(([origin, frame]) =>
          call.within(PAGE_ANSWER_MS * (this.#stopped ? 5 : 1), this.#readOpenPage(origin as string, frame, isCurrent)),
        ),
      ),
      readOrigins(context, call, left, true).catch(ignore),
    ]);
    if (!isCurrent()) return;
    this.#cookies = cookies;
    for (const state of visited ?? []) if (state && originOf(state.origin)) this.#origins.set(state.origin, state);
    if (visited) for (const origin of left) this.#stale.delete(origin);
    // An open page can write until it goes, so its origin is read once more after that.
    for (const origin of tops.keys()) this.#stale.add(origin as string);
    await this.save(this.#state);
  }

  /** Saves for the last time. */
  async stop(): Promise<void> {
    this.#stopped = true;
    clearTimeout(this.#timer);
    for (const tab of this.context.tabs)
      for (const { url } of tab.frames.all()) if (originOf(url)) this.#stale.add(originOf(url) as string);
    // A read that began earlier may not have the latest writes.
    this.#reading.clear();
    await this.#syncInTurn();
  }
}
