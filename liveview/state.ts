// All that the view knows. The page is drawn from this alone, and input goes only where this says.
import type { Client, Result } from "../client/browser.js";
import type { Role } from "../rpc/define.js";
import { messageOf } from "../rpc/errors.js";
import type { Picker } from "../rpc/shapes.js";
import { Signal } from "../rpc/signal.js";

const NOTICE_MS = 8000;

export type TabInfo = Result<"tab.list">["tabs"][number] & { session: string };
export type HeldWrite = Result<"approval.list">["approvals"][number] & { session: string };

/** One lease, over a tab and the popups that it has opened since. With no id yet, it has only been asked for. */
export interface Hold {
  tabs: Set<string>;
  leaseId?: string;
}

interface State {
  /** None while the gateway is out of reach. */
  client?: Client;
  wasConnected: boolean;
  /** Why the gateway, which is there, does not let the view in. */
  refusal?: string;
  role: Role;
  sessions: Result<"session.list">["sessions"];
  tabs: TabInfo[];
  shown?: TabInfo;
  /** Of every session, oldest first. */
  approvals: HeldWrite[];
  chosenApproval?: string;
  hold?: Hold;
  /** The viewport of the shown tab, once its picture has come. */
  size?: { width: number; height: number };
  mark?: { x: number; y: number; ok: boolean };
  picker?: Picker;
  /** The load that the person asked for, until the server answers. */
  loading?: { url?: string; stop: AbortController };
  /** The person has closed the prompt for the shown page's HTTP login. */
  isLoginDismissed?: boolean;
  notice?: string;
}

export const query = new URLSearchParams(location.search);
export const me: string = query.get("client") ?? `viewer-${Math.random().toString(36).slice(2, 6)}`;

const current: State = { wasConnected: false, role: "observer", sessions: [], tabs: [], approvals: [] };
export const state: Readonly<State> = current;
export const changed = new Signal();

export function update(changes: Partial<State>): void {
  Object.assign(current, changes);
  changed.emit();
}

let noticeTimer: ReturnType<typeof setTimeout> | undefined;

/** A lasting notice stays until the person does something about it. */
export function tell(news: unknown, { lasting = false } = {}): void {
  clearTimeout(noticeTimer);
  update({ notice: news === undefined ? undefined : messageOf(news) });
  if (!lasting) noticeTimer = setTimeout(() => update({ notice: undefined }), NOTICE_MS);
}

/** Tabs of one session that have the same name are told apart by their ids. */
export function nameOf({ tab, session, title, url }: TabInfo): string {
  const name = title || url;
  const isShared = state.tabs.some(
    (other) => other.tab !== tab && other.session === session && (other.title || other.url) === name,
  );
  return isShared ? `${name} (${tab})` : name;
}

export const inControl = (): boolean => !!state.client && !!state.hold?.leaseId && state.hold.tabs.has(state.shown?.tab ?? "");
