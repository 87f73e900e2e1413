// A user's browser unloads tabs to save memory. Such a tab is still listed, but has no renderer, so no command to its page is answered.
import type { Call } from "../../rpc/call.js";
import { quoted, TabwireError, withoutLogin } from "../../rpc/errors.js";
import type { Signal } from "../../rpc/signal.js";
import type { CdpSession } from "../cdp/connection.js";
import { ignore } from "../cdp/errors.js";
import type { FrameTree } from "../frames/tree.js";
import type { TabSettings } from "../settings.js";
import { showOnceIfNeeded } from "./first-showing.js";
import { emulateFocus } from "./setup.js";

/** The browser itself answers, at once. */
const ANSWER_MS = 1000;

export class Discard {
  /** The page that the tab had, while it is discarded. */
  entry: { id: number; url: string } | undefined;
  /** The calls that loaded it again. */
  readonly wakers = new WeakSet<Call>();
  /** No call has used a page in it since it was discarded. */
  isUnused = false;
  #checking: Promise<void> | undefined;
  #lacksRenderer = false;

  constructor(private readonly onFound: () => void) {}

  watch(session: CdpSession): void {
    // It is discarded while we are attached. A crash is told otherwise.
    session.on("Inspector.detached", () => this.check(session));
    for (const event of ["Inspector.targetReloadedAfterCrash", "Page.frameNavigated"] as const)
      session.on(event, () => {
        this.#lacksRenderer = false;
        if (this.entry) this.woke(session);
      });
    this.check(session);
  }

  /** Chromium answers `Inspector.enable` on a tab with no renderer by telling of a crash first. Nothing else tells, and this wakes no tab. */
  check(session: CdpSession): Promise<void> {
    const ask = async (): Promise<void> => {
      this.#lacksRenderer = false;
      await session.send("Inspector.enable").catch(ignore);
      const history = this.#lacksRenderer ? await session.send("Page.getNavigationHistory") : undefined;
      this.entry = this.#lacksRenderer ? history?.entries[history.currentIndex] : undefined;
      this.isUnused ||= !!this.entry;
      if (this.entry) this.onFound();
      emulateFocus(session, !this.entry).catch(ignore);
    };
    const checking = ask()
      .catch(ignore)
      .finally(() => {
        if (this.#checking === checking) this.#checking = undefined;
      });
    this.#checking = checking;
    return checking;
  }

  woke(session: CdpSession): void {
    this.entry = undefined;
    emulateFocus(session, true).catch(ignore);
  }

  /** For each word of a crash. True where it is only the answer to `check`. */
  explainsCrash(): boolean {
    this.#lacksRenderer = !!this.#checking;
    return this.#lacksRenderer;
  }

  get url(): string | undefined {
    return this.entry && withoutLogin(this.entry.url);
  }

  /** Asks again where it was discarded, since the user may have come back to it, and must not lose what they have typed since. */
  async holds(session: CdpSession, call: Call): Promise<boolean> {
    if (this.#checking || this.entry) await call.within(ANSWER_MS, this.#checking ?? this.check(session));
    return !!this.entry;
  }
}

interface Sleeper {
  readonly cdp: CdpSession;
  readonly discard: Discard;
  readonly frames: FrameTree;
  readonly settings: TabSettings;
  readonly changed: Signal;
  readonly ready: Promise<void>;
  readonly url: string;
}

/** Loads the page again where it is, behind the user's foreground tab. */
export async function wake(tab: Sleeper, call: Call): Promise<void> {
  const { cdp, discard, frames, settings } = tab;
  const { entry } = discard;
  if (!entry) return;
  if (!settings.policy.permits(entry.url))
    throw settings.policy.refusal(`The tab was on ${quoted(tab.url)}, which may not be opened.`);
  if (call.rights?.mayChange === false) {
    throw new TabwireError("FORBIDDEN", "The browser has discarded this tab's page, and this client may not load it again.", {
      hint: "It can be read once the user, or a client that may act on it, has used it.",
    });
  }
  const { waitingFor } = call.progress;
  call.progress.waitingFor = "the page, which the browser had discarded, to load again";
  const { documents } = frames.main;
  // Each restores the page with its history and, unlike a reload, posts no form again. Chromium heeds the first where it has
  // replaced the tab's contents, and the second where it has emptied them.
  await call.race(cdp.send("Page.navigateToHistoryEntry", { entryId: entry.id }));
  emulateFocus(cdp, true).catch(ignore);
  const isUnderWay = (): boolean => !!frames.main.navigation || frames.main.documents > documents;
  // Neither may work for one that had crashed before the gateway came.
  if (!(await tab.changed.until(call, isUnderWay, ANSWER_MS)) && (await discard.holds(cdp, call)))
    await call.race(cdp.send("Page.navigate", { url: entry.url }));
  await call.race(cdp.send("Page.getFrameTree"));
  await call.race(tab.ready);
  discard.woke(cdp);
  discard.wakers.add(call);
  await tab.changed.until(call, () => !frames.main.navigation && frames.main.hasReached("domcontentloaded"));
  call.progress.waitingFor = waitingFor;
}

/** For the first call on its next page, whether `wake` or a navigation loaded that. */
export async function makeUsable({ cdp, discard, frames }: Sleeper, call: Call): Promise<void> {
  if (call.rights?.mayChange === false) return;
  await call.race(frames.main.world.isolatedContext().then((contextId) => showOnceIfNeeded(cdp, contextId)));
  // Until a new page has been drawn, the browser drops its input.
  await call.within(ANSWER_MS, frames.main.world.call(call, "frames", 2).catch(ignore));
  discard.isUnused = false;
}

/** What the caller meant to act on was on the old page. */
export const reloadedError = (): TabwireError =>
  new TabwireError(
    "STALE_REF",
    "The browser had discarded this tab's page. It has been loaded again, and nothing else was done.",
    {
      hint: ["Its earlier refs are stale. Look at it with ", { method: "page.snapshot" }, ", and try again."],
      diagnostics: { candidates: [] },
    },
  );
