// The writes that wait for an answer. One is shown at a time, and stays until it has ended or the person turns to another.
import { factsOf, scopeOf } from "./approval-card.js";
import { byId, make, setText } from "./dom.js";
import { type HeldWrite, nameOf, state, tell, update } from "./state.js";
import { choose, refresh } from "./tabs.js";

/** Longer than it takes to stop a click that was meant for what was there before. */
const STEADY_MS = 800;

type Answer = { allow: boolean; remember?: true };

const button = (label: string, onclick: () => void): HTMLButtonElement => Object.assign(make("button", label), { onclick });

/** Each write has a card of its own, so a press that began on one cannot end on the next, nor a focused button outlive it. */
class Card {
  readonly element: HTMLElement;
  readonly #place = make("span");
  readonly #show = button("Show", () => choose(this.write.tab));
  readonly #position = make("span");
  readonly #pager: HTMLElement;
  readonly #answers = make("fieldset");
  #unsteady: ReturnType<typeof setTimeout> | undefined;
  #isAnswering = false;

  constructor(readonly write: HeldWrite) {
    const turn = (label: string, sign: string, step: number): HTMLElement =>
      Object.assign(
        button(sign, () => turnBy(step, label)),
        { ariaLabel: label },
      );
    this.#pager = make("div", turn("Previous request", "‹", -1), this.#position, turn("Next request", "›", 1));
    const deadline = make("p", `Held, and denied at ${new Date(write.expiresAt).toLocaleTimeString()} if nobody answers.`);
    const answering = (id: string, label: string, answer: Answer): HTMLElement =>
      // The second half of a double click may have been meant for the last card.
      Object.assign(make("button", label), { id, onclick: ({ detail }: MouseEvent) => detail > 1 || this.#answer(answer) });
    this.#answers.append(
      answering("allow", "Allow once", { allow: true }),
      answering("deny", "Deny", { allow: false }),
      answering("allow-such", "Allow such requests for this session", { allow: true, remember: true }),
      make("p", scopeOf(write)),
    );
    this.element = make(
      "section",
      make("header", make("h2", "Approval wanted"), this.#pager),
      deadline,
      factsOf(write, make("span", this.#place, " ", this.#show)),
      state.role === "admin" ? this.#answers : make("p", "Only an admin token can answer."),
    );
    this.element.className = "card";
  }

  get answersAt(): string {
    const { x, y } = this.#answers.getBoundingClientRect();
    return `${x} ${y}`;
  }

  /** Keeps the buttons off for a moment, after they have appeared or moved. */
  unsettle(): void {
    clearTimeout(this.#unsteady);
    this.#unsteady = setTimeout(() => {
      this.#unsteady = undefined;
      this.draw();
    }, STEADY_MS);
    this.draw();
  }

  draw(): void {
    const { approvals, tabs, shown, client } = state;
    const { approval, session } = this.write;
    const tab = tabs.find((each) => each.tab === this.write.tab);
    const name = tab ? nameOf(tab) : this.write.tab ? "One that has closed" : "None";
    setText(this.#place, session === shown?.session ? name : `${name}, in session ${session}`);
    this.#show.hidden = !tab || tab.tab === shown?.tab;
    setText(this.#position, `${approvals.findIndex((each) => each.approval === approval) + 1} of ${approvals.length}`);
    this.#pager.style.visibility = approvals.length > 1 ? "" : "hidden";
    this.#answers.disabled = !client || this.#isAnswering || this.#unsteady !== undefined;
  }

  /** The card stays until the gateway says that the write has gone. */
  async #answer(answer: Answer): Promise<void> {
    const { client } = state;
    if (!client) return;
    this.#isAnswering = true;
    this.draw();
    try {
      const { allowed, state: end } = await client.call("approval.answer", { approval: this.write.approval, ...answer });
      if (allowed !== answer.allow) tell(`Your answer came too late: the request was ${end}, and ${allowed ? "" : "not "}sent.`);
    } catch (error) {
      tell(error);
    }
    await refresh(client).catch(() => {});
    this.#isAnswering = false;
    this.draw();
  }
}

let card: Card | undefined;

function turnBy(step: number, label: string): void {
  const { approvals } = state;
  const index = approvals.findIndex(({ approval }) => approval === card?.write.approval);
  update({ chosenApproval: approvals.at((index + step) % approvals.length)?.approval });
  card?.element.querySelector<HTMLElement>(`[aria-label="${label}"]`)?.focus();
}

/** `drawNeighbours` draws whatever else may move the card. */
export function drawApprovals(drawNeighbours: () => void): void {
  const { approvals, chosenApproval } = state;
  const [before, wasAt] = [card, card?.answersAt];
  const find = (id: string | undefined): HeldWrite | undefined => approvals.find(({ approval }) => approval === id);
  const write = find(chosenApproval) ?? find(card?.write.approval) ?? approvals[0];
  if (write?.approval !== card?.write.approval) {
    card = write && new Card(write);
    byId("approval").replaceChildren(card?.element ?? "");
  }
  card?.draw();
  drawNeighbours();
  if (card !== before || card?.answersAt !== wasAt) card?.unsettle();
}
