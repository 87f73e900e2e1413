// Work is the action's if it descends from the input, and background only if it is shown to have been going on before.
// All else is doubt, which is waited for like the action's own, and reported if it outlasts the cap.
import type { Findings, Rest } from "../../injected/wire.js";
import type { Call } from "../../rpc/call.js";
import type { Happenings } from "../../rpc/errors.js";
import { ignore, unlessNavigated } from "../cdp/errors.js";
import { inEachFrame } from "../frames/discover.js";
import type { Frame, World } from "../frames/frame.js";
import { ActionPages, SELF } from "../frames/steps.js";
import { WORLD_NAME } from "../frames/world.js";
import type { ShownTexts } from "../snapshot/memory.js";
import type { View } from "../snapshot/snapshot.js";
import { type Arrival, arrive } from "../tab/navigation.js";
import type { Tab } from "../tab/tab.js";
import { changesBetween, flashedTexts, lastLook, look, lookAgain, remember } from "./changes.js";
import type { EffectsWatch } from "./effects.js";

const CAP_MS = 5000;
const FRAME_ANSWER_MS = 200;
/** An action that has shown nothing may have queued its request behind a running one, which is given this long to end. */
const QUEUE_MS = 300;
const MAX_PENDING = 20;
const MAX_PENDING_URL = 120;

/** `page.network` has the whole address. */
function shortened(url: string): string {
  const kept = url.length > MAX_PENDING_URL ? url.slice(0, MAX_PENDING_URL - 1).replace(/\?.*/s, "?") : url;
  return kept === url ? url : `${kept}…`;
}

/** No snapshot can be taken under a dialog, so its answer's changes count from before the action that opened it. */
const beforeDialog = new WeakMap<Tab, View>();

/** Waits for the work that an action began, and says what it changed. */
export class Settling {
  #before: View | undefined;
  #after: View | undefined;
  #meanwhile: string | undefined;
  #frame: Frame;
  #isWatching = false;
  #isFollowing = false;
  #handledAt: number | undefined;
  /** How things stood just before the input. */
  #beforeInput: { activity: number; document: number } | undefined;
  /** Child frames that did not answer when the input went in. They are not waited for. */
  readonly #silent = new Set<World>();
  readonly #releaseNetwork: () => void;

  constructor(
    private readonly tab: Tab,
    private readonly call: Call,
    private readonly pages: ActionPages,
    private readonly reader: { shown: ShownTexts; brief?: boolean },
  ) {
    this.#frame = tab.frames.main;
    this.#releaseNetwork = tab.network.hold();
  }

  /** Returns what changed since the client last looked. */
  async begin(): Promise<string | undefined> {
    const { tab, call, reader } = this;
    const last = lastLook(tab, call, reader.shown);
    // A page under a dialog cannot be watched, but its requests can.
    if (tab.dialog) this.followTraffic();
    this.#before = tab.dialog ? (beforeDialog.get(tab) ?? last) : await lookAgain(tab, call, last);
    if (last && this.#before && !tab.dialog) this.#meanwhile = changesBetween(last, this.#before, reader.brief) || undefined;
    return this.#meanwhile;
  }

  followTraffic(): void {
    this.#isFollowing = true;
    this.tab.traffic.follow();
  }

  #frames(): Frame[] {
    return this.tab.frames.all().filter((frame) => !this.#silent.has(frame.world));
  }

  /** Call just before the input. */
  async watch(inputFrame: Frame | undefined): Promise<void> {
    if (this.#isWatching) return;
    this.#isWatching = true;
    this.#frame = inputFrame ?? this.#frame;
    await inEachFrame(this.#frames(), async (frame) => {
      const { world } = frame;
      const watching = this.pages
        .in(world)
        .run("watch", SELF, WORLD_NAME)
        .then(() => true);
      if (!frame.parent || frame === this.#frame) await watching;
      else if (!(await this.call.within(FRAME_ANSWER_MS, watching))) this.#silent.add(world);
    });
    // Only now, since what the page sent up to its answer was not the input's doing.
    this.followTraffic();
    this.#beforeInput = { activity: this.tab.traffic.activity, document: this.tab.frames.main.documents };
  }

  /** The frame that took the input is always given time to react. Another is waited for only if it has begun to. */
  async #rest(capMs: number, sinceInputMs: number): Promise<Rest["state"] | undefined> {
    const acting = this.tab.frames.has(this.#frame.id) ? this.#frame : this.tab.frames.main;
    const deadline = performance.now() + capMs;
    const rest = async ({ world }: Frame, onlyIfActive: boolean): Promise<Rest["state"] | undefined> => {
      const options = { capMs: Math.max(0, deadline - performance.now()), onlyIfActive, sinceInputMs };
      const resting = this.pages.in(world).run("rest", SELF, WORLD_NAME, options).catch(unlessNavigated);
      const answer = await this.call.within(options.capMs + FRAME_ANSWER_MS, resting);
      if (answer) this.tab.traffic.asked(answer.sockets);
      return answer?.state;
    };
    const own = await rest(acting, false);
    if (own === undefined || own === "restless") return own;
    const others = await inEachFrame(
      this.#frames().filter((frame) => frame !== acting),
      async (frame) => {
        const state = await rest(frame, true);
        if (state === undefined) this.#silent.add(frame.world);
        return state;
      },
    );
    return (["restless", "active"] as const).find((state) => others.includes(state)) ?? "calm";
  }

  inputHandled(): void {
    this.#handledAt = performance.now();
  }

  /** False where the page was still busy at the cap. */
  async wait(followNavigation: () => Promise<unknown>): Promise<boolean> {
    const { tab, call } = this;
    const deadline = performance.now() + Math.min(CAP_MS, call.remainingMs * 0.7);
    const left = (): number => Math.max(0, deadline - performance.now());
    const { traffic } = tab;
    // An action that needed no input has no share in what an earlier one left running.
    if (!this.#isFollowing) await this.watch(undefined);
    call.progress.waitingFor = "the page to settle";
    for (let isFirst = true; left() > 0; isFirst = false) {
      for (let ms = traffic.busyMs(); ms > 0 && left() > 0; ms = traffic.busyMs()) {
        const { activity } = traffic;
        await tab.changed.until(call, () => traffic.activity !== activity || traffic.busyMs() === 0, Math.min(ms, left()));
      }
      if (tab.frames.main.navigation || !tab.frames.main.hasReached("domcontentloaded")) await followNavigation();
      const { activity } = traffic;
      const wasQuiet = this.#beforeInput?.activity === activity && this.#beforeInput.document === tab.frames.main.documents;
      const rest = await this.#rest(left(), wasQuiet && this.#handledAt ? performance.now() - this.#handledAt : 0);
      this.#handledAt = undefined;
      if (traffic.busyMs() > 0 || tab.frames.main.navigation) continue;
      if (rest === "restless") return false;
      if (rest !== "calm" || activity !== traffic.activity) continue;
      const ahead = isFirst && wasQuiet ? traffic.earlierRequests() : [];
      const hasEnded = (): boolean => ahead.some(({ endedAt }) => endedAt !== undefined);
      if (ahead.length === 0 || !(await tab.changed.until(call, hasEnded, Math.min(QUEUE_MS, left())))) return true;
    }
    return false;
  }

  async report(settled: boolean, effects: EffectsWatch): Promise<Happenings> {
    const { tab, call, reader } = this;
    // Asked first, since the page goes on to fingerprint new refs after it has sent a snapshot.
    const finding = inEachFrame(
      this.#frames(),
      ({ world }): Promise<Findings | undefined> =>
        call.within(FRAME_ANSWER_MS * 5, this.pages.in(world).run("findings", SELF).catch(unlessNavigated)),
    );
    const looking = look(tab, call).catch(unlessNavigated);
    const [findings, seen] = await Promise.all([finding, looking]);
    const after = seen ?? (await look(tab, call));
    // Under a dialog that this client's action did not open, what the page showed before is not known.
    const before = this.#before ?? (effects.newDocument ? undefined : after);
    const changes = changesBetween(before, after, reader.brief);
    const flashed = flashedTexts(
      findings.flatMap((each) => each?.flashes ?? []),
      [before, after],
    );
    const running = tab.traffic.pending();
    // Work that is not waited for may yet bring the outcome, so it must not look as if nothing came of the input.
    const isSilent = changes === "" && Object.keys(effects.effects()).length === 0;
    const isOver = settled && !(isSilent && (running.length > 0 || findings.some((each) => each?.hasWorkLeft)));
    // A secret that was cut in two would no longer be found.
    const pending = (isOver ? [] : running.slice(0, MAX_PENDING)).map((each) => ({
      ...each,
      url: shortened(tab.settings.secrets.redact(each.url)),
    }));
    this.#after = after;
    this.delivered();
    return {
      meanwhile: this.#meanwhile,
      changes,
      flashed: flashed.length > 0 ? flashed : undefined,
      visual: (changes === "" && findings.some((each) => each?.visual)) || undefined,
      settled: isOver ? undefined : false,
      pending: pending.length > 0 ? pending : undefined,
    };
  }

  /** The client is getting its result, so the next `meanwhile` counts from here. */
  delivered(): void {
    const view = this.#after ?? this.#before;
    if (view) remember(this.tab, this.call, this.reader.shown, view);
  }

  stop(): void {
    if (this.tab.dialog && this.#before) beforeDialog.set(this.tab, this.#before);
    else beforeDialog.delete(this.tab);
    this.tab.traffic.stop();
    this.#releaseNetwork();
  }
}

/** A navigation; with `settle`, also the requests, timers and DOM changes that the new page goes on with. */
export async function arriving(
  { tab, call, shown }: { tab: Tab; call: Call; shown: ShownTexts },
  settle: boolean | undefined,
  go: () => Promise<Arrival>,
): Promise<Arrival> {
  const pages = new ActionPages(call);
  const settling = settle ? new Settling(tab, call, pages, { shown }) : undefined;
  settling?.followTraffic();
  try {
    const arrival = await go();
    // The client has seen nothing of this page, so there is nothing for it to have missed.
    if (!arrival.download) remember(tab, call, shown, undefined);
    if (!settling) return arrival;
    const settled = await settling.wait(() => tab.changed.until(call, () => !tab.frames.main.navigation, CAP_MS));
    return { ...(await arrive(tab, call, "commit")), download: arrival.download, settled: settled ? undefined : false };
  } finally {
    settling?.stop();
    pages.end(false).catch(ignore);
  }
}
