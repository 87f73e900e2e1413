// The story of a session: what its clients did, and what came of it.
import type { TabwireEvent } from "../client/browser.js";
import type { EventData } from "../rpc/events.js";
import { byId, make, setText } from "./dom.js";
import { changed, me, nameOf, state } from "./state.js";

const MAX_LINES = 200;

/** As it is told when it worked, and when it did not. */
const VERBS: Record<string, [string, string] | undefined> = {
  "input.click": ["clicked", "click"],
  "input.tap": ["tapped", "tap"],
  "input.hover": ["pointed at", "point at"],
  "input.fill": ["filled", "fill"],
  "input.type": ["typed in", "type in"],
  "input.paste": ["pasted into", "paste into"],
  "input.press": ["pressed a key in", "press a key in"],
  "input.select": ["chose in", "choose in"],
  "input.check": ["set", "set"],
  "input.upload": ["gave files to", "give files to"],
  "input.scroll": ["scrolled", "scroll"],
  "input.drag": ["dragged", "drag"],
};
const OTHER_FAILURES: Record<string, string | undefined> = {
  "dialog.answer": "answer the dialog",
  "page.navigate": "open the page",
  "page.authenticate": "log in",
};

function actionText({ method, ok, kind, message, hit }: EventData<"action">): string | undefined {
  const [done, doing] = VERBS[method] ?? [];
  const subject = hit ? `${hit.role}${hit.name && ` “${hit.name}”`}` : ok ? "the page" : "an element";
  if (ok) return done ? `${done} ${subject}` : method === "dialog.answer" ? "answered the dialog" : undefined;
  // The input was sent, and only its write was not.
  if (kind === "WRITE_DENIED" && done) return `${done} ${subject}. ${message ?? ""}`;
  return `could not ${doing ? `${doing} ${subject}` : (OTHER_FAILURES[method] ?? `do ${method}`)}: ${message ?? ""} (${kind})`;
}

function approvalText({ state: end, method, url, answeredBy }: EventData<"approval">): string {
  const request = `${method} ${url}`;
  if (end === "pending") return `waits for approval: ${request}`;
  if (end === "expired") return `Nobody answered, so it was not sent: ${request}`;
  if (end === "withdrawn") return `Withdrawn, and not sent: ${request}`;
  return answeredBy ? `${end} ${request}` : `${request} was ${end}`;
}

/** The end of an approval is the doing of whoever answered it. */
function subjectOf({ type, by, data }: TabwireEvent): string | undefined {
  if (type !== "approval" && type !== "write.denied") return by;
  if (type === "write.denied" || data.state === "pending") return by ?? "The page";
  return data.state === "allowed" || data.state === "denied" ? data.answeredBy : undefined;
}

const NEWS: Partial<Record<TabwireEvent["type"], string>> = {
  "tab.closed": "closed a tab",
  "tab.crashed": "A tab crashed.",
  "browser.lost": "The browser is out of reach.",
  "browser.restored": "The browser is back.",
};

const list = byId("feed");

/** A line calls its tab what the tab list calls it now. A tab that has closed keeps its last name. */
function nameTabs(): void {
  const names = new Map(state.tabs.map((tab) => [tab.tab, nameOf(tab)]));
  for (const label of list.querySelectorAll<HTMLElement>("[data-tab]"))
    setText(label, names.get(label.dataset.tab ?? "") ?? label.textContent);
}
changed.on(nameTabs);

export class Feed {
  /** For a tab that closed before the view could list it. */
  readonly #addresses = new Map<string | undefined, string>();
  readonly #holders = new Map<string | undefined, string | null>();
  #last = { line: "", count: 0 };

  #textOf({ type, tab, by, data }: TabwireEvent): string | undefined {
    if (type === "action") return by === me || /^input\.(pointer|key)$/.test(data.method) ? undefined : actionText(data);
    if (type === "navigated") return data.url === "about:blank" ? undefined : `went to ${data.url}`;
    if (type === "tab.opened") return `opened a ${data.opener ? "popup" : "tab"}`;
    if (type === "dialog") return `got a dialog: ${data.message || "Leave this page?"}`;
    if (type === "download") return `download ${data.state}: ${data.filename}`;
    if (type === "help") return `asks for help: ${data.message}`;
    if (type === "approval") return approvalText(data);
    if (type === "write.denied") return `was denied ${data.method} ${data.url}`;
    if (type === "warning") return data.message;
    if (type !== "lease") return NEWS[type];
    const isRenewal = this.#holders.get(tab) === data.holder;
    this.#holders.set(tab, data.holder);
    return isRenewal ? undefined : data.holder ? "took control" : "no longer has control";
  }

  #labelFor(id: string): HTMLElement {
    const open = state.tabs.find(({ tab }) => tab === id);
    const label = make("span", open ? nameOf(open) : (this.#addresses.get(id) ?? `Tab ${id}`));
    label.dataset.tab = id;
    return label;
  }

  add(event: TabwireEvent): void {
    const { type, tab, time, data } = event;
    const by = subjectOf(event);
    if (type === "navigated") this.#addresses.set(tab, data.url);
    const text = this.#textOf(event);
    if (!text) return;
    // The last session's lines stay until this one has any.
    if (this.#last.count === 0) list.replaceChildren();
    const line = `${tab} ${by} ${text}`;
    const count = line === this.#last.line ? this.#last.count + 1 : 1;
    this.#last = { line, count };
    const where = make("small", make("time", new Date(time).toLocaleTimeString()), ...(tab ? [" · ", this.#labelFor(tab)] : []));
    const item = make("li", where, make("b", by ?? ""), " ", text, count > 1 ? ` (${count} times)` : "");
    if (type === "action") item.className = data.ok ? "ok" : "failed";
    if (type === "approval" && data.state === "pending") item.className = "held";
    if (type === "tab.closed") this.#addresses.delete(tab);
    if (count > 1) list.firstElementChild?.remove();
    list.prepend(item);
    if (list.children.length > MAX_LINES) list.lastElementChild?.remove();
  }
}
