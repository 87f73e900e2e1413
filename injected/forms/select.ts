// Chooses options: in a native control by setting it, and in any other with real input, as a person would.
import { readBack } from "../act/proof.js";
import { InputFailed, type Routine } from "../act/routine.js";
import type { Target } from "../act/target.js";
import { isDisabled } from "../aria/states.js";
import { isLaidOut } from "../dom/layout.js";
import { is, matches } from "../dom/nodes.js";
import { watchRecords } from "../identity/history/actions.js";
import { Obstacle } from "../obstacle.js";
import { refOf } from "../refs/table.js";
import type { Conclusion, SelectOptions } from "../wire.js";
import { Chosen, type Wanted } from "./chosen.js";
import type { Chip } from "./display.js";
import { Dropdown, saysSelected } from "./dropdown.js";
import { eraseChips } from "./erase-chips.js";
import { levelsOf, OptionSearch } from "./option-search.js";
import { type Choice, chooseNative, chooseSuggestion, matchesOf, pick } from "./options.js";
import { bare, hasWords } from "./texts.js";
import { invalidValue } from "./values.js";

type Selected = Conclusion<{ selected?: string[] }>;

/** A click may miss a list that moves, or turn out to clear an option that was chosen. */
const MAX_CLICKS = 3;
const MAX_REMOVALS = 200;

class Selection {
  readonly #box: Dropdown;
  readonly #search: OptionSearch;
  readonly #wanted: Wanted[];
  readonly #chosen: Chosen;
  #lastClickAt = 0;

  constructor(
    private readonly target: Target,
    private readonly request: SelectOptions,
  ) {
    this.#box = new Dropdown(target);
    this.#search = new OptionSearch(target, this.#box, request);
    this.#wanted = [...new Set(request.options)].map((text) => ({ text }));
    this.#chosen = new Chosen(this.#box, this.#search, this.#wanted);
    this.#chosen.takesSeveral = this.#wanted.length !== 1;
  }

  /** It shows the one option and nothing else, so there is no need to open it. */
  get #isSet(): boolean {
    const [only, another] = this.#wanted;
    const shown = this.#chosen.texts.filter(hasWords);
    return !!only && !another && shown.length > 0 && shown.every((text) => text === bare(only.text)) && this.#chosen.isHeld(only);
  }

  /** Where nothing can bring more options, a missing one is found out before any is clicked. */
  #requireAll(): void {
    const { control, visibleChoices, saysSeveral, searchField } = this.#box;
    if (saysSeveral === false && this.#wanted.length !== 1) throw invalidValue(control, "it takes exactly one option");
    const hasBranches = visibleChoices.some(({ element }) => matches(element, "[aria-expanded=false]"));
    if (searchField || this.#search.scroller || hasBranches) return;
    for (const each of this.#wanted.slice(1)) {
      if (levelsOf(each.text).length === 1 && !this.#chosen.isHeld(each) && matchesOf(visibleChoices, each.text).length === 0)
        pick(control, visibleChoices, each.text);
    }
  }

  /** False where the click missed. */
  async *#click({ element }: Choice, partial: boolean): Routine<boolean> {
    const box = this.#box;
    // In a plain listbox, Control adds to the choice where a click alone would replace it.
    const outcome = yield { click: { ref: refOf(element) }, additive: box.isListbox && box.saysSeveral, partial, mayMiss: true };
    this.#lastClickAt = performance.now();
    await this.target.action.frames(1);
    return outcome === "sent";
  }

  /** Whether the page took it. */
  async *#choose(wanted: Wanted, partial: boolean): Routine<boolean> {
    const [box, chosen, { action }] = [this.#box, this.#chosen, this.target];
    // Clicking what is already chosen would clear it in some controls, and others no longer list it.
    [wanted.choice] = matchesOf(box.visibleChoices, wanted.text);
    if (chosen.isHeld(wanted)) return true;
    for (let clicks = 0; clicks < MAX_CLICKS; clicks++) {
      const choice = yield* this.#search.find(wanted.text);
      wanted.choice = choice;
      if (!choice) {
        yield* this.#search.create(wanted.text, partial);
        wanted.wasIgnored = !(await action.until(this.request.waitMs, () => chosen.took(wanted))) && this.#search.isFiltering;
        return !wanted.wasIgnored;
      }
      const isTypedIn = is(box.control, "input") && saysSelected(choice) && chosen.shows(wanted) && !box.saysSeveral;
      if (chosen.isHeld(wanted) || (isTypedIn && !this.#search.filter)) {
        wanted.wasMarked = true;
        return true;
      }
      const [textsBefore, wasShown, wasSelected] = [chosen.texts.join(), chosen.shows(wanted), saysSelected(choice)];
      const hasLanded = yield* this.#click(choice, partial);
      const now = (): Choice | undefined => box.choiceLike(choice);
      const hasChanged = (): boolean => chosen.texts.join() !== textsBefore;
      const isSelected = (): boolean => saysSelected(now() ?? choice) && !!now();
      const wasCleared = (): boolean =>
        !chosen.shows(wanted) && (wasShown || (wasSelected && box.isOpen && !!now() && !isSelected()));
      const answerMs = hasLanded ? this.request.waitMs : 0;
      await action.until(answerMs, () => chosen.took(wanted) || hasChanged() || wasCleared());
      if (wasCleared() || (!hasLanded && !hasChanged() && !chosen.took(wanted) && box.isOpen)) continue;
      const option = now();
      // A highlight follows the pointer, so a lone mark counts only with another sign.
      wanted.wasMarked =
        !!option && (box.markOf(option) ?? (isSelected() && (hasChanged() || (!!box.saysSeveral && !box.isActive(option)))));
      wanted.wasIgnored = !chosen.took(wanted) && !hasChanged() && box.isOpen;
      return chosen.took(wanted) || hasChanged();
    }
    wanted.wasIgnored = true;
    return false;
  }

  /** A control that is full turns off its other options, or ignores them, until one of its own has gone. */
  async *#chooseMakingRoom(wanted: Wanted, partial: boolean): Routine {
    const [box, chosen] = [this.#box, this.#chosen];
    const canMakeRoom = (): boolean => this.#chosen.takesSeveral && chosen.otherChips.length + chosen.otherChoices.length > 0;
    const free = box.visibleChoices.filter((choice) => !chosen.isHeld({ text: choice.label, choice }));
    const isFull = free.length > 0 && free.every(({ element }) => isDisabled(element));
    if (!(isFull && canMakeRoom()) && ((yield* this.#choose(wanted, partial)) || !canMakeRoom())) return;
    yield* this.#dropOthers();
    yield* this.#choose(wanted, partial);
  }

  /** Clicks the button of each chip that `next` names, for as long as that removes it. */
  async *#removeChips(next: () => Chip[]): Routine {
    const box = this.#box;
    const kept = new Set<string>();
    for (let count = 0; count < MAX_REMOVALS && box.popup.leavesControlClear; count++) {
      const chip = next().find(({ text, remover }) => remover && !kept.has(text));
      if (!chip?.remover) return;
      // A chip may go at the press, before its click.
      yield { click: { ref: refOf(chip.remover) }, mayMiss: true };
      this.#lastClickAt = performance.now();
      if (!(await this.target.action.until(this.request.waitMs, () => !box.display.texts.includes(chip.text))))
        kept.add(chip.text);
      else this.#chosen.chipsBefore.delete(chip.text);
      await this.target.action.frames(1);
    }
  }

  /** What is folded into "+2" cannot be read or removed. It comes out as the chips before it go. */
  async *#unfold(): Routine {
    const box = this.#box;
    if (box.isListbox || box.display.folded === 0 || box.visibleChoices.some((choice) => box.markOf(choice))) return;
    for (const each of this.#wanted) if (!this.#chosen.isHeld(each)) yield* this.#search.find(each.text);
    yield* this.#search.clearFilter();
    yield* this.#removeChips(() => (box.display.folded > 0 ? box.display.chips([]) : this.#chosen.otherChips));
  }

  async *#dropOthers(): Routine {
    const [box, chosen, search] = [this.#box, this.#chosen, this.#search];
    yield* this.#removeChips(() => chosen.otherChips);
    const byOption = (): string[] => [
      ...chosen.otherChoices.map(({ label }) => label),
      ...chosen.otherChips.map(({ text }) => text),
    ];
    if (byOption().length === 0 && !(this.#chosen.takesSeveral && search.isFiltering)) return;
    yield* search.clearFilter();
    const tried = new Set<string>();
    for (let count = 0; count < MAX_REMOVALS; count++) {
      const label = byOption().find((each) => !tried.has(bare(each)));
      if (label === undefined) return;
      tried.add(bare(label));
      yield* search.open();
      const [choice] = matchesOf(box.visibleChoices, label);
      if (!choice || isDisabled(choice.element)) continue;
      yield* this.#click(choice, false);
      await box.popup.until(() => !byOption().includes(label));
    }
  }

  async *#close(): Routine {
    const box = this.#box;
    const isShut = (): boolean => !box.isOpen || !box.lists.some((list) => box.popup.floats(list));
    if (isShut() || (!this.#chosen.takesSeveral && (await box.popup.until(isShut)))) return;
    this.#chosen.isOnlyFilter ||= this.#search.isFiltering;
    if (this.#chosen.takesSeveral) yield* this.#search.clearFilter();
    yield* box.popup.close(() => box.lists, isShut);
  }

  async *#chooseAll(): Routine {
    const [box, chosen] = [this.#box, this.#chosen];
    yield* this.#search.open();
    const chips = box.isListbox ? [] : box.display.chips([]);
    for (const { text } of chips) chosen.chipsBefore.add(text);
    const marked = box.visibleChoices.filter((choice) => box.markOf(choice) && !matches(choice.element, "[role=menuitemradio]"));
    this.#chosen.takesSeveral ||=
      !!box.saysSeveral ||
      chips.length > 1 ||
      (marked.length > 1 && new Set(marked.map(({ element }) => element.parentNode)).size === 1);
    chosen.showedChoices = chips.length + marked.length > 0;
    this.#requireAll();
    if (this.#wanted.length === 0 && !box.saysSeveral && chips.length + marked.length === 0 && chosen.otherChoices.length > 0)
      throw invalidValue(box.control, "it takes exactly one option");
    // New chips may fold an old one away, and a branch's chip takes its wanted leaf with it. Both need a second round.
    for (let round = 0; round < 2; round++) {
      yield* this.#unfold();
      for (const each of this.#wanted) yield* this.#chooseMakingRoom(each, each !== this.#wanted.at(-1));
      const taken = this.#wanted.filter((each) => chosen.took(each));
      // Where a single choice was not taken, the old one is all that the control has.
      if (!chosen.takesSeveral && taken.length === 0) return;
      yield* this.#dropOthers();
      if (round === 0 && (yield* eraseChips(this.target.action, box, chosen))) {
        // Wanted chips that stood after an old one have gone with it.
        for (const each of this.#wanted) each.wasMarked = false;
        continue;
      }
      if (!chosen.foldsOthers && taken.every((each) => chosen.took(each))) return;
    }
  }

  async *run(): Routine<Selected> {
    const [chosen, { action }] = [this.#chosen, this.target];
    try {
      if (!this.#isSet) {
        yield* this.#chooseAll();
        yield* this.#close();
        // A list that lays a sheet over the page keeps the pointer from the chips until it is closed.
        if (this.#chosen.takesSeveral) yield* this.#removeChips(() => chosen.otherChips);
        if (this.#chosen.takesSeveral) yield* this.#close();
      }
      const keeping = { target: this.target, state: () => chosen.state, before: chosen.stateBefore };
      return await readBack(action, this.#lastClickAt + this.request.waitMs - performance.now(), () => chosen.read(), keeping);
    } catch (error) {
      if (error instanceof Obstacle ? error.kind === "CANCELLED" : !(error instanceof InputFailed)) throw error;
      // Worked out now, while the list is as it was.
      if (error instanceof Obstacle) error.finalise();
      // The candidates of an ambiguous option are clicked by their refs, so their list stays as it is.
      if (error instanceof Obstacle && error.kind === "AMBIGUOUS_TARGET") throw error;
      yield* this.#search.restoreFilter();
      if (this.#search.hasOpened) yield* this.#close();
      throw error;
    }
  }
}

export async function* select(target: Target, request: SelectOptions): Routine<Selected> {
  const { element } = target;
  target.action.choosesByLabel = !!request.byLabel;
  if (is(element, "select")) return chooseNative(target, request.options);
  if (is(element, "input") && element.list) return chooseSuggestion(target, element.list, request);
  // A control that is named by its choice is renamed by this client's own doing.
  const noteEffects = watchRecords(element, target.written.client, true);
  const selected = yield* new Selection(target, request).run();
  noteEffects();
  // An input's choices stand beside it, and only the frame that is drawn round both says that they are its own.
  return isLaidOut || !is(element, "input") ? selected : { ...selected, isProven: false };
}
