import type { Showing } from "../../injected/wire.js";
import type { Call } from "../../rpc/call.js";
import { quoted } from "../../rpc/errors.js";
import type { ParsedParams } from "../../rpc/methods/index.js";
import { hasFault } from "../cdp/errors.js";
import { discover, inEachFrame } from "../frames/discover.js";
import { shownUrlTest } from "../network/routes.js";
import { sightIn } from "../snapshot/sight.js";
import { holdsTrue } from "./evaluate.js";
import type { Tab } from "./tab.js";

type Condition = ParsedParams<"page.wait">;

const IDLE_MS = 500;
const POLL_MS = 25;

/** Undefined where it cannot be known yet. */
async function holds(
  tab: Tab,
  call: Call,
  { text, selector, url, expression, frame: name, unseen }: Condition,
): Promise<Showing | undefined> {
  const frame = tab.frames.named(name);
  if (url !== undefined) return shownUrlTest(frame.url, tab.settings.secrets.redact)(url);
  if (expression !== undefined) return holdsTrue(frame, call, expression);
  if (selector !== undefined) return frame.world.call(call, "shows", { selector });
  if (text === undefined) return !tab.network.busy() && performance.now() - tab.network.lastActivity >= IDLE_MS;
  const answering = await discover(tab, call, { listeners: false });
  const frames = name === undefined ? [...answering] : [frame];
  const found = await inEachFrame(frames, async (each) =>
    each.world.call(call, "shows", { text, ...(await sightIn(each, call, unseen)) }),
  );
  if (found.some(Boolean)) return found.includes(true) || "unseen";
  // A frame that is too busy to answer may still show the text.
  return name === undefined && answering.size < tab.frames.size ? undefined : false;
}

/** `beforePoll` throws where the caller may no longer ask. */
export async function waitFor(tab: Tab, call: Call, condition: Condition, beforePoll: () => void): Promise<{ unseen?: true }> {
  const { text, selector, url, expression, gone = false } = condition;
  const subject = text ?? selector ?? url ?? expression;
  call.progress.waitingFor = subject === undefined ? "the network to be idle" : `${quoted(subject)} to ${gone ? "go" : "hold"}`;
  const release = condition.networkIdle ? tab.network.hold() : undefined;
  try {
    for (;;) {
      beforePoll();
      const started = performance.now();
      const state = await holds(tab, call, condition).catch((error: unknown) => {
        if (!hasFault(error, "context-gone")) throw error;
      });
      if (state !== undefined && !!state !== gone) return state === "unseen" ? { unseen: true } : {};
      // On a large page, looking takes long; the page gets most of the time.
      await call.sleep(Math.min(500, Math.max(POLL_MS, (performance.now() - started) * 2)));
    }
  } finally {
    release?.();
  }
}

export async function waitForPopup(tab: Tab, call: Call): Promise<Tab> {
  const latest = (): Tab | undefined => [...tab.owner.tabs].findLast((each) => each.opener === tab.id);
  call.progress.waitingFor = "a popup";
  await tab.changed.until(call, () => latest() ?? tab.closed);
  const popup = latest();
  if (!popup) throw tab.obstruction();
  await popupLoaded(tab, popup, call);
  return popup;
}

const POPUP_LOAD_MS = 3000;

/** A popup starts blank; whoever is handed it expects its page. */
export async function popupLoaded(opener: Tab, popup: Tab, call: Call): Promise<void> {
  const { main } = popup.frames;
  const isOver = (): boolean =>
    popup.closed || !!popup.dialog || !!popup.owner.writes?.gate.obstruction(popup) || !!popup.state.lastDownload;
  const isBlank = (): boolean => main.url === "about:blank" && /^https?:/.test(opener.state.lastWindow?.url ?? "");
  const isLoaded = (): boolean => !isBlank() && !main.navigation && main.hasReached("domcontentloaded");
  await popup.changed.until(call, () => isOver() || isLoaded(), Math.min(POPUP_LOAD_MS, call.remainingMs / 2));
}
