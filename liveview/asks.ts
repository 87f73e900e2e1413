// All that waits for the person, whichever tab or session it is in.
import { drawApprovals } from "./approvals.js";
import { byId, keyed, make, setText } from "./dom.js";
import { changed, inControl, nameOf, state, type TabInfo } from "./state.js";
import { choose } from "./tabs.js";

function helpCard(id: string): HTMLElement {
  const [message, show] = [make("p"), make("button", "Show")];
  message.className = "message";
  show.onclick = () => choose(id);
  return Object.assign(make("div", make("h2"), message, make("footer", make("p"), show)), { className: "card" });
}

function fillHelpCard(card: HTMLElement, asking: TabInfo): void {
  const { shown, role } = state;
  const [heading, message, place, show] = card.querySelectorAll("h2, p, button") as unknown as [
    HTMLElement,
    HTMLElement,
    HTMLElement,
    HTMLElement,
  ];
  // While a person logs in through a popup, the request is on its opener.
  const isShown = asking.tab === shown?.tab || asking.tab === shown?.opener;
  const next =
    role === "observer"
      ? "In this tab."
      : inControl()
        ? "Hand back when you are done."
        : "Take control, and hand back when you are done.";
  setText(heading, `${asking.help?.client} asks for help`);
  setText(message, asking.help?.message ?? "");
  setText(
    place,
    isShown ? next : `In “${nameOf(asking)}”${asking.session === shown?.session ? "" : `, session ${asking.session}`}`,
  );
  show.hidden = isShown;
}

function drawHelp(): void {
  const asking = state.tabs.filter(({ help }) => help);
  const cards = keyed(
    byId("help"),
    asking.map(({ tab }) => tab),
    helpCard,
  );
  for (const [index, tab] of asking.entries()) fillHelpCard(cards[index] as HTMLElement, tab);
}

function drawAsks(): void {
  drawApprovals(drawHelp);
  const wanted = state.approvals.length > 0 ? "Approval" : state.tabs.some(({ help }) => help) && "Help";
  document.title = wanted ? `${wanted} wanted · Tabwire` : "Tabwire";
}

export function showAsks(): void {
  changed.on(drawAsks);
}
