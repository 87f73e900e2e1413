import { connect, type EventStream, type TabwireEvent } from "../client/browser.js";
import { EVENT_TYPES } from "../rpc/events.js";
import { Control } from "./control.js";
import { addToFeed, byId, make, say } from "./page.js";

const REFRESH_MS = 1000;
const TYPES = EVENT_TYPES.filter((type) => type !== "console" && type !== "network");

const query = new URLSearchParams(location.search);
const me = query.get("client") ?? `viewer-${Math.random().toString(36).slice(2, 6)}`;
const connecting = connect({
  url: location.origin + location.pathname,
  token: query.get("token") ?? "",
  client: me,
  session: query.get("session") ?? undefined,
});
const client = await connecting.catch((error: unknown) => {
  say(error);
  throw error;
});
const control = new Control();
let watched:
  | { tab: string; stream?: EventStream; holder?: string | null; dialog?: string; point?: { x: number; y: number } }
  | undefined;
let listed = "";

function placeMarker(): void {
  const { point } = watched ?? {};
  const marker = byId("marker");
  marker.hidden = !point;
  if (!point) return;
  marker.style.left = `${(point.x / control.size.width) * 100}%`;
  marker.style.top = `${(point.y / control.size.height) * 100}%`;
}

function show(event: TabwireEvent, view: NonNullable<typeof watched>): void {
  if (event.type === "screencast") {
    byId<HTMLImageElement>("picture").src = `data:image/jpeg;base64,${event.data.data}`;
    control.size = event.data;
  } else if (event.type === "action") {
    if (event.data.point) {
      view.point = event.data.point;
      byId("marker").className = event.data.ok ? "" : "failed";
    }
    if (event.data.method === "dialog.answer") byId("dialog").hidden = true;
    if (event.by !== me) addToFeed(event);
  } else if (event.type === "lease") {
    // A renewal is no news.
    if (event.data.holder !== view.holder) addToFeed(event);
    if (view.holder === me && event.data.holder !== me) control.lost();
    view.holder = event.data.holder;
  } else {
    if (event.type === "navigated") view.point = undefined;
    if (event.type === "dialog") {
      view.dialog = event.data.dialog;
      byId("dialog").hidden = false;
      byId("dialog-text").textContent = event.data.message;
      byId("dialog-answer").hidden = event.data.type !== "prompt";
    }
    addToFeed(event);
  }
  placeMarker();
}

function unwatch(): void {
  control.handBack();
  watched?.stream?.close();
  watched = undefined;
  byId("feed").replaceChildren();
  byId("picture").removeAttribute("src");
  byId("dialog").hidden = true;
  placeMarker();
}

async function watch(session: string, tab: string): Promise<void> {
  unwatch();
  const view: NonNullable<typeof watched> = { tab };
  watched = view;
  view.stream = await client.events({ session, tab, types: TYPES, since: 0 });
  if (watched !== view) view.stream.close();
  for await (const event of view.stream) show(event, view);
}

async function refresh(): Promise<void> {
  const { sessions } = await client.call("session.list");
  const lists = await Promise.all(
    sessions.map(({ session }) => client.call("tab.list", { session }).catch(() => ({ tabs: [] }))),
  );
  const tabs = lists.flatMap((list, index) => list.tabs.map((tab) => ({ ...tab, session: sessions[index]?.session ?? "" })));
  const current =
    tabs.find(({ tab }) => tab === watched?.tab) ?? tabs.find(({ session }) => session === query.get("session")) ?? tabs[0];
  if (current && current.tab !== watched?.tab) watch(current.session, current.tab).catch(say);
  if (!current) {
    unwatch();
    say("No session is open. Try: tabwire open example.com");
  }
  byId<HTMLButtonElement>("control").disabled = !current;
  if (document.activeElement !== byId("address")) byId<HTMLInputElement>("address").value = current?.url ?? "";
  // Redrawing an unchanged list would swallow a click in progress.
  const state = JSON.stringify([sessions, tabs, watched?.tab]);
  if (state === listed) return;
  listed = state;
  const sections = sessions.map(({ session, clients }) => {
    const buttons = tabs
      .filter((tab) => tab.session === session)
      .map(({ tab, title, url, leasedBy }) => {
        const button = make("button", title || url, leasedBy ? ` (${leasedBy} has control)` : "");
        button.ariaCurrent = String(tab === watched?.tab);
        button.onclick = () => Promise.all([watch(session, tab), refresh()]).catch(say);
        return button;
      });
    return make("section", make("h2", session), make("p", `Connected: ${clients.join(", ") || "nobody"}`), ...buttons);
  });
  byId("sessions").replaceChildren(...sections);
}

function answer(accept: boolean): void {
  const text = byId<HTMLInputElement>("dialog-answer").value || undefined;
  byId("dialog").hidden = true;
  if (watched) client.tab(watched.tab).answerDialog({ dialog: watched.dialog, accept, text }).catch(say);
}

byId("accept").onclick = () => answer(true);
byId("dismiss").onclick = () => answer(false);
byId("control").onclick = () => (control.held ? control.handBack() : watched && control.take(client.tab(watched.tab)).catch(say));

for (;;) {
  await refresh().catch(say);
  await new Promise((next) => setTimeout(next, REFRESH_MS));
}
