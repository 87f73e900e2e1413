// Which tab is shown, as tabs open and close.
import type { Client } from "../client/browser.js";
import { isKind } from "../rpc/errors.js";
import { handBack } from "./control.js";
import { type HeldWrite, me, nameOf, query, state, type TabInfo, tell, update } from "./state.js";

/** The sessions that were open when the shown one closed. The view does not jump to those. */
let passedOver = new Set<string>();
let lastSession = query.get("session");

function show(tab: TabInfo | undefined): void {
  const isAnother = tab?.tab !== state.shown?.tab;
  if (!tab || !state.hold?.tabs.has(tab.tab)) handBack();
  lastSession = tab?.session ?? lastSession;
  update({ shown: tab, ...(isAnother && { size: undefined, mark: undefined, picker: undefined, isLoginDismissed: false }) });
}

/** The person's own choice. */
export function choose(id: string | undefined): void {
  const chosen = state.tabs.find(({ tab }) => tab === id);
  tell(undefined);
  if (chosen) show(chosen);
}

function firstChoice(tabs: TabInfo[], approvals: HeldWrite[]): TabInfo | undefined {
  const same = tabs.filter(({ session }) => session === lastSession);
  const open = same.length > 0 || query.has("session") ? same : tabs.filter(({ session }) => !passedOver.has(session));
  return open.find(({ tab, help }) => help || approvals.some((write) => write.tab === tab)) ?? open[0];
}

function successorOf(closed: TabInfo, tabs: TabInfo[]): TabInfo | undefined {
  const siblings = tabs.filter(({ session }) => session === closed.session);
  const next =
    siblings.find(({ tab }) => tab === closed.opener) ??
    siblings.findLast(({ tab }) => state.hold?.tabs.has(tab)) ??
    siblings.at(-1);
  if (!next) passedOver = new Set(tabs.map(({ session }) => session));
  tell(`“${nameOf(closed)}” has closed. ${next ? `Showing “${nameOf(next)}”.` : "Its session has no other tab."}`, {
    lasting: !next,
  });
  return next;
}

function nextShown(tabs: TabInfo[], earlier: TabInfo[], approvals: HeldWrite[]): TabInfo | undefined {
  const { shown } = state;
  if (!shown) return firstChoice(tabs, approvals);
  const popup = tabs.findLast(({ tab, opener }) => opener === shown.tab && !earlier.some((each) => each.tab === tab));
  if (popup) tell("A popup has opened, and is shown.");
  return popup ?? tabs.find(({ tab }) => tab === shown.tab) ?? successorOf(shown, tabs);
}

/** A list that cannot be had must not take the rest of the view with it. */
async function heldIn(client: Client, session: string): Promise<HeldWrite[]> {
  try {
    return (await client.call("approval.list", { session })).approvals.map((write) => ({ ...write, session }));
  } catch (error) {
    if (!isKind(error, "SESSION_NOT_FOUND", "DISCONNECTED")) tell(error);
    return [];
  }
}

async function list(client: Client): Promise<void> {
  const { sessions } = await client.call("session.list");
  const holding = Promise.all(sessions.filter(({ writes }) => writes).map(({ session }) => heldIn(client, session)));
  const lists = await Promise.all(
    sessions.map(async ({ session }) => {
      const { tabs } = await client.call("tab.list", { session }).catch((error: unknown) => {
        if (isKind(error, "SESSION_NOT_FOUND")) return { tabs: [] };
        throw error;
      });
      return tabs.map((tab) => ({ ...tab, session }));
    }),
  );
  const approvals = (await holding).flat().sort((a, b) => a.expiresAt - b.expiresAt);
  if (state.client !== client) return;
  const [tabs, earlier, held] = [lists.flat(), state.tabs, state.hold?.tabs];
  const openers = [...earlier, ...tabs].flatMap(({ tab, opener }) => (held?.has(tab) ? [opener] : []));
  for (const { tab, opener = "", leasedBy } of tabs)
    if (leasedBy === me && (held?.has(opener) || openers.includes(tab))) held?.add(tab);
  const next = nextShown(tabs, earlier, approvals);
  for (const id of held ?? []) if (!tabs.some(({ tab }) => tab === id)) held?.delete(id);
  if (!state.shown && next) tell(undefined);
  update({ sessions, tabs, approvals });
  show(next);
}

let running: Promise<void> | undefined;
let queued: Promise<void> | undefined;

/** One at a time, so that an older list never replaces a newer. */
export function refresh(client: Client): Promise<void> {
  if (running) {
    queued ??= running
      .catch(() => {})
      .then(() => {
        queued = undefined;
        return refresh(client);
      });
    return queued;
  }
  running = list(client).finally(() => {
    running = undefined;
  });
  return running;
}
