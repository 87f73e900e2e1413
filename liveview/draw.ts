// Draws the tab list, the bar and the status line from the state.
import { handBack, load, stopLoading, take, travel } from "./control.js";
import { byId, keyed, make, setText } from "./dom.js";
import { focusKeys } from "./keyboard.js";
import { changed, inControl, me, nameOf, state, type TabInfo } from "./state.js";
import { choose } from "./tabs.js";

const ZOOMS = [1, 2, 3];
const address = byId<HTMLInputElement>("address");
let isAddressEdited = false;

function statusText(): string {
  const { client, wasConnected, shown, hold, role, tabs, refusal, loading } = state;
  if (!client) return refusal ? "Not connected." : wasConnected ? "Reconnecting…" : "Connecting…";
  if (!shown) return tabs.length > 0 ? "Choose a tab." : "No session is open. Try: tabwire open example.com";
  if (shown.crashed)
    return `This tab has crashed.${role === "observer" ? "" : inControl() ? " Reload it." : " Take control, and reload it."}`;
  if (inControl() && loading) return "You have control. Waiting for the server; ✕ or Esc gives up.";
  if (inControl())
    return "You have control. Agents can read this tab, and cannot act on it. F6, or Esc twice, leaves the picture.";
  if (hold) return "Waiting for the running call to end…";
  const holder = shown.leasedBy && shown.leasedBy !== me ? ` ${shown.leasedBy} has control.` : "";
  return `${role === "observer" ? "Watching, with a token that cannot take control." : "Watching."}${holder}`;
}

const holdsWrite = ({ tab }: TabInfo): boolean => state.approvals.some((write) => write.tab === tab);

function labelOf(tab: TabInfo): string {
  const { leasedBy, crashed, help, dialog } = tab;
  const notes = [
    help && "needs help",
    holdsWrite(tab) && "needs approval",
    crashed && "crashed",
    dialog && "dialog",
    leasedBy && `${leasedBy} has control`,
  ].filter(Boolean);
  return `${nameOf(tab)}${notes.length > 0 ? ` (${notes.join(", ")})` : ""}`;
}

function tabButton(id: string): HTMLElement {
  const button = make("button");
  button.onclick = () => choose(id);
  return button;
}

function drawTabs(): void {
  const names = state.sessions.map(({ session }) => session);
  const sections = keyed(byId("sessions"), names, (name) => make("section", make("h2", name), make("p"), make("div")));
  for (const [index, { session, clients, writes }] of state.sessions.entries()) {
    const [, connected, list] = (sections[index] as HTMLElement).children as unknown as [HTMLElement, HTMLElement, HTMLElement];
    const tabs = state.tabs.filter((tab) => tab.session === session);
    setText(connected, `Connected: ${clients.join(", ") || "nobody"}${writes ? `. Writes: ${writes}` : ""}`);
    const ids = tabs.map(({ tab }) => tab);
    for (const [place, button] of keyed(list, ids, tabButton).entries()) {
      const tab = tabs[place] as TabInfo;
      setText(button, labelOf(tab));
      button.ariaCurrent = String(tab.tab === state.shown?.tab);
      button.classList.toggle("wanting", !!tab.help || holdsWrite(tab));
    }
  }
}

function drawBar(): void {
  const { client, shown, hold, role, loading } = state;
  const control = byId<HTMLButtonElement>("control");
  setText(control, inControl() ? "Hand back" : hold ? "Cancel" : "Take control");
  Object.assign(control, { hidden: role === "observer", disabled: !client || !shown });
  for (const id of ["back", "forward", "reload", "keyboard"]) byId<HTMLButtonElement>(id).disabled = !inControl();
  address.readOnly = !inControl();
  isAddressEdited &&= inControl();
  const url = loading?.url ?? shown?.url ?? "";
  if (!isAddressEdited && address.value !== url) address.value = url;
  const [sign, label, key] = loading ? ["✕", "Stop", "Esc"] : ["↻", "Reload", "F5"];
  setText(Object.assign(byId("reload"), { ariaLabel: label, title: `${label} (${key})` }), sign);
}

function drawStage(): void {
  const { client, shown, size, mark } = state;
  const marker = byId("marker");
  document.body.classList.toggle("controlling", inControl());
  document.body.classList.toggle("stale", !client || !!shown?.crashed);
  byId("picture").hidden = !size;
  byId("no-picture").hidden = !!size || !shown || !!shown.crashed;
  byId("keys").tabIndex = inControl() ? 0 : -1;
  Object.assign(marker, { hidden: !mark || !size || inControl(), className: mark?.ok ? "" : "failed" });
  if (mark && size)
    Object.assign(marker.style, { left: `${(mark.x / size.width) * 100}%`, top: `${(mark.y / size.height) * 100}%` });
}

function drawNews(): void {
  setText(byId("status"), statusText());
  setText(byId("notice"), state.refusal ?? state.notice ?? "");
}

export function draw(): void {
  byId("control").onclick = ({ detail }) => {
    // The second half of a double click would undo the first.
    if (detail > 1) return;
    if (state.hold) handBack({ done: inControl() });
    else take();
  };
  for (const way of ["back", "forward"] as const) byId(way).onclick = () => travel(way);
  byId("reload").onclick = () => (state.loading ? stopLoading() : travel("reload"));
  address.onkeydown = ({ key }) => void (key === "Escape" && stopLoading());
  byId("keyboard").onclick = focusKeys;
  let zoom = 0;
  byId("zoom").onclick = () => {
    zoom = (zoom + 1) % ZOOMS.length;
    byId("stage").style.width = zoom ? `${(ZOOMS[zoom] as number) * 100}%` : "";
    byId("stage").classList.toggle("zoomed", zoom > 0);
  };
  address.oninput = () => {
    isAddressEdited = true;
  };
  address.onblur = () => {
    isAddressEdited = false;
  };
  byId("bar").onsubmit = (event) => {
    event.preventDefault();
    const url = address.value;
    isAddressEdited = false;
    load((tab, terms, options) => tab.navigate({ url, ...terms }, options), url);
  };
  for (const part of [drawTabs, drawBar, drawStage, drawNews]) changed.on(part);
}
