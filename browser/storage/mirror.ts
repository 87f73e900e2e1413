// Keeps a copy of a session's cookies and storage, from which a profile is saved and a new browser is refilled.
// Whatever does not reach the file is a loss, and every loss is told.
import { type Call, waitAtMost, withDeadline } from "../../rpc/call.js";
import { messageOf } from "../../rpc/errors.js";
import { Signal } from "../../rpc/signal.js";
import type { StorageState } from "../../rpc/storage-state.js";
import { ignore } from "../cdp/errors.js";
import type { BrowserContext } from "../context.js";
import type { Frame } from "../frames/frame.js";
import { originOf } from "../network/url-policy.js";
import { StorageCopy } from "./copy.js";
import { type FrameHandle, type Part, readPart, visiting } from "./origins.js";
import { loadStorage, readCookies, titleOf } from "./state.js";

const POLL_MS = 700;
const TIMEOUT_MS = 30_000;
/** A page that is busy must not keep the cookies from being saved. */
const PAGE_ANSWER_MS = 600;
/** For each of the two ways to read, when the session closes. */
const LAST_READ_MS = 5000;
const MAX_LOSSES = 100;
const PARTS: Part[] = ["localStorage", "indexedDB"];

const keyOf = (part: Part, origin: string): string => `${part} of ${origin}`;

export class StorageMirror {
  /** Fires with each new loss, which the session's clients are told of too. */
  readonly lost = new Signal<string>();
  readonly #copy: StorageCopy;
  /** By origin, the parts that may have been written since they were last read. */
  readonly #stale = new Map<string, Set<Part>>();
  /** Reads of open pages that are running, or resting after a long run. */
  readonly #reading = new Map<string, Promise<unknown>>();
  /** What the file lacks now, by what it is about. */
  readonly #losses = new Map<string, string>();
  /** The browser context that the copy has been loaded into. A new one is empty, and must not be copied. */
  #loadedInto: { id: string | undefined } | undefined;
  #savedVersion: number | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #syncing: Promise<unknown> = Promise.resolve();
  #stopped = false;

  constructor(
    private readonly context: BrowserContext,
    saved: StorageState,
    private readonly save: (text: string) => Promise<void>,
  ) {
    context.sessionStorage.follow();
    this.#copy = new StorageCopy(saved, context.sessionStorage);
    context.originUsed.on((origin) => this.#markStale(origin));
    context.refillWith(() => withDeadline(TIMEOUT_MS, (call) => this.load(call)));
  }

  get #isCurrent(): boolean {
    return this.context.upstream.connected && !!this.#loadedInto && this.#loadedInto.id === this.context.id;
  }

  /** Returns a warning for each cookie that the browser would not take back. */
  async load(call: Call): Promise<string[]> {
    const { context } = this;
    const { id } = context;
    const { cookies, origins }: StorageState = JSON.parse(this.#copy.text);
    const warnings = await loadStorage(context, call, {
      cookies: cookies.filter(({ expires = -1 }) => expires === -1 || expires * 1000 > Date.now()),
      origins: origins.filter(({ origin }) => context.settings.policy.permits(origin)),
    });
    this.#stale.clear();
    this.#loadedInto = { id };
    this.#schedule();
    return warnings;
  }

  #markStale(origin: string): void {
    if (this.context.settings.policy.permits(origin)) this.#stale.set(origin, new Set(PARTS));
  }

  /** With no message, that loss has been made good. */
  #note(about: string, message?: string): void {
    if (message === undefined) this.#losses.delete(about);
    else if (!this.#losses.has(about) && this.#losses.size < MAX_LOSSES) {
      this.#losses.set(about, message);
      this.context.events.emit({ type: "warning", data: { message } });
      this.lost.emit(message);
    }
  }

  #schedule(): void {
    clearTimeout(this.#timer);
    if (!this.#stopped) this.#timer = setTimeout(() => this.#syncInTurn(), POLL_MS);
  }

  #syncInTurn(): Promise<unknown> {
    this.#syncing = this.#syncing.then(() => this.#sync()).finally(() => this.#schedule());
    return this.#syncing;
  }

  async #read(place: FrameHandle, origin: string, part: Part): Promise<void> {
    const loadedInto = this.#loadedInto;
    const reading = await readPart(place, part, this.#copy.roomFor(part, origin));
    // The frame may have moved on meanwhile.
    if (!this.#isCurrent || loadedInto !== this.#loadedInto || reading.origin !== origin) return;
    this.#note(keyOf(part, origin), this.#copy.set(part, reading));
    this.#stale.get(origin)?.delete(part);
  }

  /** In a browser with its own settings, a frame of another site has other storage under each top page. */
  async #isPartitioned({ parent, cdp, id }: Frame): Promise<boolean> {
    if (!parent || this.context.settings.launched) return false;
    return (await cdp.send("Storage.getStorageKeyForFrame", { frameId: id })).storageKey.includes("^");
  }

  async #readFrame(frame: Frame, origin: string, part: Part): Promise<void> {
    if (!(await this.#isPartitioned(frame))) return this.#read(frame, origin, part);
    if ((await readPart(frame, part, 0)).json === "[]") return;
    this.#note(
      `frame of ${origin}`,
      `What a frame of ${origin} stored was left out: this browser keeps it apart for each top page.`,
    );
  }

  /** A busy page answers after the round that asked. Its answer is kept all the same, and the next round saves it. */
  #readOpenPage(frame: Frame, origin: string, part: Part): Promise<unknown> {
    const key = keyOf(part, origin);
    if (this.#reading.has(key)) return Promise.resolve();
    const started = performance.now();
    const reading = withDeadline(TIMEOUT_MS, () => this.#readFrame(frame, origin, part)).catch(ignore);
    this.#reading.set(key, reading);
    // Reading a large database must not take all of its page's time.
    const rest = (): number => (part === "indexedDB" ? Math.min(TIMEOUT_MS, (performance.now() - started) * 3) : 0);
    reading.then(() => setTimeout(() => this.#reading.get(key) === reading && this.#reading.delete(key), rest()).unref());
    return reading;
  }

  /** One frame for each origin, a top one where there is one. A page under a dialog answers nothing. */
  #openOrigins(): Map<string, Frame> {
    const frames = [...this.context.tabs].flatMap((tab) => (tab.obstruction() ? [] : tab.frames.all()));
    return new Map(
      frames
        .sort((a, b) => Number(!a.parent) - Number(!b.parent))
        .flatMap((frame) => (frame.failed || !originOf(frame.url) ? [] : [[originOf(frame.url) as string, frame] as const])),
    );
  }

  async #readAll(): Promise<void> {
    const open = this.#openOrigins();
    const reads = [...open].flatMap(([origin, frame]) => PARTS.map((part) => this.#readOpenPage(frame, origin, part)));
    await waitAtMost(this.#stopped ? LAST_READ_MS : PAGE_ANSWER_MS, Promise.all(reads));
    const left = [...this.#stale].filter(([origin, parts]) => parts.size > 0 && (this.#stopped || !open.has(origin)));
    const visits = left.map(([origin, parts]) => ({ origin, parts: [...parts] }));
    const visitAll = (call: Call): Promise<unknown> =>
      visiting(this.context, call, visits, async (place, { origin, parts }) => {
        // One that takes all the time goes to the back, and cannot keep the others from ever being read.
        const waiting = this.#stale.get(origin);
        if (waiting && this.#stale.delete(origin)) this.#stale.set(origin, waiting);
        for (const part of parts) await this.#read(place, origin, part).catch(ignore);
      });
    await withDeadline(LAST_READ_MS, visitAll).catch(ignore);
    for (const [origin, parts] of this.#stale) if (parts.size === 0) this.#stale.delete(origin);
    // An open page can write until it goes, so its origin is read once more after that.
    if (!this.#stopped) for (const origin of open.keys()) this.#markStale(origin);
  }

  async #readCookies(): Promise<void> {
    const { cookies, damaged } = await withDeadline(LAST_READ_MS, () => readCookies(this.context));
    if (!this.#isCurrent) throw new Error("the browser was lost");
    this.#copy.setCookies(cookies);
    const [first] = damaged;
    this.#note("bytes", first && `${titleOf(first)} has bytes that are not UTF-8, and was saved without them.`);
  }

  async #sync(): Promise<void> {
    if (this.#isCurrent) {
      const [, cookies] = await Promise.allSettled([this.#readAll(), this.#readCookies()]);
      if (this.#stopped && cookies.status === "rejected")
        this.#note("cookies", `The latest cookies could not be read: ${messageOf(cookies.reason)}`);
    } else if (this.#stopped) this.#note("browser", "The browser was lost, so what changed just before that was not saved.");
    for (const origin of this.context.sessionStorage.overflowed)
      this.#note(`sessionStorage of ${origin}`, `Some sessionStorage of ${origin} was left out: the profile has no more room.`);
    const { version } = this.#copy;
    if (version === this.#savedVersion) return;
    try {
      await withDeadline(TIMEOUT_MS, () => this.save(this.#copy.text));
      this.#savedVersion = version;
      this.#note("file");
    } catch (error) {
      this.#note("file", `The profile could not be saved: ${messageOf(error)}`);
    }
  }

  /** Saves for the last time, and returns what the file lacks. */
  async stop(): Promise<string[]> {
    if (!this.#loadedInto) {
      this.#stopped = true;
      return [];
    }
    await this.#syncing;
    this.#stopped = true;
    clearTimeout(this.#timer);
    for (const tab of this.context.tabs) for (const { url, failed } of tab.frames.all()) if (!failed) this.context.visited(url);
    // A read that began earlier may not have the latest writes.
    this.#reading.clear();
    await this.#syncInTurn();
    for (const [origin, parts] of this.#isCurrent ? this.#stale : [])
      this.#note(
        `last of ${origin}`,
        `The ${[...parts].join(" and ")} of ${origin} could not be read in time, so an earlier copy was kept.`,
      );
    return [...this.#losses.values()];
  }
}
