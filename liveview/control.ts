// Taking, keeping and handing back the lease, and the one way by which the person's input leaves.

import type { Tab } from "../client/browser.js";
import { isKind, type TabwireError } from "../rpc/errors.js";
import type { Picker } from "../rpc/shapes.js";
import { type Hold, inControl, state, tell, update } from "./state.js";

const RENEW_MS = 2000;
/** Short, so that keys which a dead connection has held up are refused when they arrive. */
const LEASE_MS = 8000;
/** A page in the background gets few timers, and on a phone none. */
const BACKGROUND_LEASE_MS = 10 * 60_000;

const terms = (): { ttlMs: number; person: true } => ({ ttlMs: document.hidden ? BACKGROUND_LEASE_MS : LEASE_MS, person: true });

function release({ tabs }: Hold, done: boolean): void {
  // The tab that help is wanted in goes last, since its release lets the agent go on.
  const wantsHelp = (id: string): number => (state.tabs.some(({ tab, help }) => tab === id && help) ? 1 : 0);
  for (const tab of [...tabs].sort((a, b) => wantsHelp(a) - wantsHelp(b)))
    state.client?.call("tab.release", { tab, done }).catch(() => {});
}

export async function take(): Promise<void> {
  const { client, shown, role } = state;
  if (!client || !shown || state.hold) return;
  const hold: Hold = { tabs: new Set([shown.tab]) };
  update({ hold });
  tell(undefined);
  try {
    // Only the admin token may take a lease from an agent.
    const { leaseId } = await client.call("tab.lease", {
      tab: shown.tab,
      ...terms(),
      force: role === "admin" || undefined,
      timeoutMs: 120_000,
    });
    if (state.hold === hold) update({ hold: Object.assign(hold, { leaseId }) });
  } catch (error) {
    if (state.hold === hold) lose(error);
  }
}

/** A lease that is still being asked for is released too, since the gateway keeps a client's calls in order. */
export function handBack({ done = false } = {}): void {
  stopLoading();
  if (state.hold) release(state.hold, done);
  update({ hold: undefined, picker: undefined });
}

export function lose(why: unknown): void {
  update({ hold: undefined, picker: undefined });
  tell(why, { lasting: true });
}

function loseTo(error: TabwireError, hold: Hold): void {
  if (state.hold !== hold) return;
  const holder = error.data.diagnostics?.holder;
  lose(holder ? `${holder} has taken control from you.` : "Your control has run out. Nothing that you typed since was sent.");
}

export function renew(): void {
  const { client, hold } = state;
  if (!client || !hold?.leaseId) return;
  for (const tab of hold.tabs) {
    client.call("tab.lease", { tab, leaseId: hold.leaseId, ...terms() }).catch((error: unknown) => {
      if (isKind(error, "TAB_LEASED", "NOT_FOUND")) loseTo(error, hold);
    });
  }
}

/** Sends to the tab that is shown, under the lease that is held, or else not at all. */
export async function send<T>(call: (tab: Tab, lease: { leaseId: string }) => Promise<T>): Promise<T | undefined> {
  const { client, shown, hold } = state;
  if (!inControl() || !client || !shown || !hold?.leaseId) return undefined;
  try {
    return await call(client.tab(shown.tab), { leaseId: hold.leaseId });
  } catch (error) {
    if (isKind(error, "TAB_LEASED", "NOT_FOUND")) renew();
    // These show in the view by themselves.
    else if (!isKind(error, "DISCONNECTED", "DIALOG_OPEN", "TAB_NOT_FOUND", "TAB_CRASHED", "CANCELLED")) tell(error);
    return undefined;
  }
}

/** For input that may open one of the browser's own pickers, which the picture does not show. */
export async function sendWithPickers(
  call: (tab: Tab, options: { leaseId: string; pickers: true }) => Promise<{ picker?: Picker }>,
): Promise<void> {
  const { shown } = state;
  const result = await send((tab, lease) => call(tab, { pickers: true, ...lease }));
  if (result?.picker && state.shown?.tab === shown?.tab) update({ picker: result.picker });
}

export const stopLoading = (): void => state.loading?.stop.abort();

/** A load keeps the tab's turn until the server answers, so each gives up the one before it. */
export async function load<T>(
  call: (tab: Tab, terms: { leaseId: string; waitUntil: "commit" }, options: { signal: AbortSignal }) => Promise<T>,
  url?: string,
): Promise<T | undefined> {
  if (!inControl()) return undefined;
  stopLoading();
  const loading = { url, stop: new AbortController() };
  update({ loading });
  const result = await send((tab, lease) => call(tab, { waitUntil: "commit", ...lease }, { signal: loading.stop.signal }));
  if (state.loading === loading) update({ loading: undefined });
  return result;
}

export const travel = (way: "back" | "forward" | "reload"): Promise<unknown> =>
  load((tab, terms, options) => tab[way](terms, options));

export const AT_ONCE = { waitUntil: "none" } as const;

export function keepControl(): void {
  setInterval(renew, RENEW_MS);
  document.addEventListener("visibilitychange", renew);
  addEventListener("pagehide", () => handBack());
}
