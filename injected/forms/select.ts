// Chooses options: in a native control by setting it, and in an ARIA one with real input, as a person would.
import { subjectOf } from "../act/readiness.js";
import { InputFailed, type Routine } from "../act/routine.js";
import type { Target } from "../act/target.js";
import { roleOf } from "../aria/roles.js";
import { isReadOnly } from "../aria/states.js";
import { fieldValue } from "../aria/values.js";
import { clips, isVisible, metric } from "../dom/layout.js";
import { attr, closest, contains, focusedElement, fold, is } from "../dom/nodes.js";
import { watchEffects } from "../identity/causes.js";
import { Obstacle } from "../obstacle.js";
import { refOf } from "../refs/table.js";
import { chipsBeside } from "./chips.js";
import { Dropdown } from "./dropdown.js";
import { insertion, isTextControl, selectContent, sendTo, takeFocus } from "./focus.js";
import { type Choice, chooseNative, chooseSuggestion, matchesOf, pick } from "./options.js";
import { invalidValue } from "./values.js";

const MAX_SCROLLS = 200;
/** How long a list takes to open or close. */
const TOGGLE_MS = 300;

const wordsOf = (text: string): string => ` ${text.replace(/[^\p{L}\p{N}]+/gu, " ").trim()} `;
const names = (text: string, label: string): boolean => text === label || text.split(/\s*[,;、，،]\s*/).includes(label);

class Selection {
  readonly #box: Dropdown;
  readonly #faceBefore: string[];
  /** What an input held while its list was closed. */
  readonly #valueBefore: string | undefined;
  readonly #nearbyBefore: Set<string>;
  /** For each wanted text, the label of its option. */
  readonly #labels = new Map<string, string>();
  /** Labels whose options were marked as chosen while the list was open. */
  readonly #marked = new Set<string>();
  #filter: { field: HTMLInputElement | HTMLTextAreaElement; before: string; typed: string } | undefined;
  #hasOpened = false;
  #hasDroppedChips = false;
  /** The list did not close by itself, so the input holds only what was typed to filter it. */
  #isOnlyFilter = false;

  constructor(
    private readonly target: Target,
    private readonly wanted: string[],
    private readonly waitMs: number,
  ) {
    this.#box = new Dropdown(target);
    this.#faceBefore = [...this.#box.face.map(({ text }) => text), fold(fieldValue(target.element) ?? "")];
    if (is(target.element, "input") && !this.#isOpen) this.#valueBefore = fold(target.element.value);
    this.#nearbyBefore = new Set(this.#box.nearby);
  }

  get #isOpen(): boolean {
    const { isListbox, saysOpen, lists } = this.#box;
    return isListbox || (saysOpen !== false && (lists.some(isVisible) || this.#box.visibleChoices.length > 0));
  }

  #faceShows(label: string): boolean {
    return this.#box.face.some(({ text }) => names(text, fold(label)));
  }

  #isChosen(choice: Choice): boolean {
    return this.#faceShows(choice.label) || this.#box.isMarked(choice);
  }

  async *#open(): Routine {
    const box = this.#box;
    // A list that is fading out cannot be clicked, and some inputs never say that theirs is open.
    if (this.#labels.size > 0 && !this.#isOpen) await this.target.action.until(TOGGLE_MS, () => box.visibleChoices.length === 0);
    if (this.#isOpen || (isTextControl(box.control) && box.visibleChoices.length > 0)) return;
    box.willOpen();
    this.#hasOpened = true;
    yield { click: { ref: refOf(box.control) }, isControl: true, partial: true };
  }

  /** The control itself, or the search box that opening it gave the focus to. */
  get #filterField(): HTMLInputElement | HTMLTextAreaElement | undefined {
    const { control } = this.#box;
    const field = isTextControl(control) ? control : this.#hasOpened ? focusedElement() : undefined;
    if (!field || !isTextControl(field) || !/^(text|search|textarea)$/.test(field.type) || isReadOnly(field)) return undefined;
    return field === control || field === this.#filter?.field || field.value === "" ? field : undefined;
  }

  async *#typeInto(field: Element, text: string, partial: boolean): Routine {
    takeFocus(field);
    this.target.action.willInput(field, this.target.written.client, true);
    selectContent(field);
    yield* sendTo(this.target.action, field, insertion(text, partial));
  }

  /** A long list may draw only the options that are in view. */
  async #scrollTo(text: string): Promise<void> {
    const box = this.#box;
    const holdsMore = (each: Element): boolean =>
      clips(each) && metric(each, "clientHeight") > 0 && metric(each, "scrollHeight") > metric(each, "clientHeight") + 1;
    const scroller = closest(box.visibleChoices[0]?.element, holdsMore);
    const drawnHeight = box.visibleChoices.reduce((sum, { element }) => sum + metric(element, "clientHeight"), 0);
    if (!scroller || drawnHeight > metric(scroller, "scrollHeight") * 0.7) return;
    for (let page = 0; page < MAX_SCROLLS && matchesOf(box.visibleChoices, text).length === 0; page++) {
      const top = page * scroller.clientHeight;
      if (top > scroller.scrollHeight) return;
      scroller.scrollTo({ top, behavior: "instant" });
      await this.target.action.frames(2);
    }
  }

  /** Brings the option into the list, by typing or scrolling where it is not there. */
  async *#find(text: string): Routine<Choice> {
    const [box, { action }] = [this.#box, this.target];
    const isOffered = (): boolean => matchesOf(box.visibleChoices, text).length > 0;
    yield* this.#open();
    await action.until(this.waitMs, () => box.visibleChoices.length > 0 || this.#filterField);
    const [field, unfiltered] = [this.#filterField, box.visibleChoices];
    if (field && !isOffered()) {
      this.#filter = { field, before: this.#filter?.before ?? field.value, typed: text };
      // Typing the text that is there already would be no change, and open nothing.
      if (field.value === text) yield* this.#typeInto(field, "", true);
      yield* this.#typeInto(field, text, true);
      await action.until(this.waitMs, isOffered);
    }
    if (!isOffered()) await this.#scrollTo(text);
    if (!field) await action.until(this.waitMs, isOffered);
    // A list that loads late is drawn again as its answers come.
    if (this.#filter) await action.frames(2);
    const choices = box.visibleChoices;
    const hidden = unfiltered.filter(({ label }) => !choices.some((choice) => choice.label === label));
    return pick(box.control, choices, text, hidden);
  }

  /** Where nothing can bring more options, a missing one is found out before any is clicked. */
  #requireAll(): void {
    const { control, visibleChoices, saysSeveral } = this.#box;
    if (saysSeveral === false && this.wanted.length !== 1) throw invalidValue(control, "it takes exactly one option");
    const scrolls = closest(
      visibleChoices[0]?.element,
      (each) => clips(each) && metric(each, "scrollHeight") > 3 * metric(each, "clientHeight"),
    );
    if (this.#filterField || scrolls) return;
    for (const text of this.wanted) if (!this.#faceShows(text)) pick(control, visibleChoices, text);
  }

  async *#click(choice: Choice, partial: boolean): Routine {
    // In a plain listbox, Control adds to the choice where a click alone would replace it.
    yield { click: { ref: refOf(choice.element) }, additive: this.#box.isListbox && this.#box.saysSeveral, partial };
    await this.target.action.frames(1);
  }

  async *#chooseAll(): Routine {
    const box = this.#box;
    for (const [index, text] of this.wanted.entries()) {
      // Clicking what is already chosen would clear it in some controls, and others no longer list it.
      if (this.#faceShows(text) || (this.#valueBefore === fold(text) && isReadOnly(box.control))) {
        this.#labels.set(text, matchesOf(box.choices, text)[0]?.label ?? text);
        continue;
      }
      const choice = yield* this.#find(text);
      if (index === 0) this.#requireAll();
      this.#labels.set(text, choice.label);
      const toggles = box.isListbox || box.saysSeveral || this.wanted.length > 1;
      const isHeld = this.#valueBefore === fold(choice.label) && attr(choice.element, "aria-selected") === "true";
      if (!(toggles ? this.#isChosen(choice) : isHeld || this.#faceShows(choice.label)))
        yield* this.#click(choice, index + 1 < this.wanted.length);
      if (box.saysSeveral && box.choices.some((each) => each.label === choice.label && box.isMarked(each)))
        this.#marked.add(choice.label);
    }
  }

  async *#dropOthers(): Routine {
    const box = this.#box;
    const labels = [...this.#labels.values()];
    const marksSeveral = box.visibleChoices.filter((choice) => box.isMarked(choice)).length > 1;
    if (this.wanted.length === 0 || box.saysSeveral || marksSeveral) {
      if (this.wanted.length === 0 || !this.#filter) yield* this.#open();
      if (this.wanted.length === 0) await this.target.action.until(this.waitMs, () => box.visibleChoices.length > 0);
      if (this.wanted.length === 0 && !box.saysSeveral) throw invalidValue(box.control, "it takes exactly one option");
      for (const { label } of box.visibleChoices.filter((each) => !labels.includes(each.label) && this.#isChosen(each))) {
        const choice = yield* this.#find(label);
        if (this.#isChosen(choice)) yield* this.#click(choice, false);
      }
    }
  }

  /** For a chip with no button: a click on its option clears it. */
  async *#unchoose(label: string): Routine {
    const box = this.#box;
    const field = this.#filterField;
    if (field?.value && this.#filter) yield* this.#typeInto(field, "", false);
    yield* this.#open();
    await this.target.action.until(TOGGLE_MS, () => matchesOf(box.visibleChoices, label).length > 0);
    const [choice] = matchesOf(box.visibleChoices, label);
    if (choice) yield* this.#click(choice, false);
  }

  /** Chips from before that are not wanted. Those that cannot be removed are returned, since they are still chosen. */
  async *#dropChips(): Routine<string[]> {
    const others = (): ReturnType<typeof chipsBeside> =>
      chipsBeside(this.#box.face, [...this.#labels.values()]).filter(({ text }) => this.#faceBefore.includes(fold(text)));
    for (const { text } of others()) {
      const remover = others().find((chip) => chip.text === text)?.remover;
      this.#hasDroppedChips = true;
      if (remover) yield { click: { ref: refOf(remover) }, mayGo: true };
      else yield* this.#unchoose(text);
      await this.target.action.until(TOGGLE_MS, () => !this.#faceShows(text));
    }
    return others().map(({ text }) => text);
  }

  #noteOpenFilter(): void {
    const { control } = this.#box;
    if (this.#isOpen && is(control, "input") && control.value === this.#filter?.typed) this.#isOnlyFilter = true;
  }

  /** Escape comes last in a dialog, since it may close the dialog too. */
  async *#close(): Routine {
    const [box, { action }] = [this.#box, this.target];
    const isShut = (): boolean => !this.#isOpen || !box.lists.some((list) => box.floats(list));
    if (await action.until(box.saysSeveral ? 0 : TOGGLE_MS, isShut)) return;
    this.#noteOpenFilter();
    const isInDialog = closest(box.control, (each) => roleOf(each).endsWith("dialog"));
    for (const way of isInDialog ? ["blur", "click", "escape"] : ["escape", "click", "blur"]) {
      const focused = focusedElement();
      const hasFocus = !!focused && [box.control, ...box.lists].some((each) => contains(each, focused));
      try {
        if (way === "blur") (focused as HTMLElement | undefined)?.blur();
        else if (way === "click") yield { click: { ref: refOf(box.control) }, isControl: true };
        else if (hasFocus || !isInDialog) yield { press: ["Escape"] };
      } catch (error) {
        if (!(error instanceof InputFailed)) throw error;
      }
      if (await action.until(TOGGLE_MS, isShut)) return;
    }
  }

  /** Judges by the options' marks, by what the control shows, or by what has appeared beside it. */
  #took(label: string): boolean {
    const [box, wanted] = [this.#box, fold(label)];
    const value = is(box.control, "input") ? box.control.value : "";
    const isOnlyFilter = (this.#isOnlyFilter || this.#isOpen) && value === this.#filter?.typed;
    const texts = [...box.face.map(({ text }) => text), isOnlyFilter ? "" : fold(value)].filter(Boolean);
    // A text that has just changed may be a longer or shorter form of the label; one that has not must be the label.
    const isForm = (text: string): boolean =>
      !this.#faceBefore.includes(text) &&
      ![...this.#labels.values()].some((other) => fold(other) === text) &&
      (wordsOf(text).includes(wordsOf(wanted)) || wordsOf(wanted).includes(wordsOf(text)));
    const option = box.choices.find((choice) => choice.label === label);
    return (
      texts.some((text) => names(text, wanted) || isForm(text)) ||
      (option ? box.isMarked(option) : this.#marked.has(label)) ||
      (!this.#nearbyBefore.has(wanted) && box.nearby.includes(wanted))
    );
  }

  async #confirm(): Promise<string[]> {
    const box = this.#box;
    const labels = [...new Set(this.#labels.values())];
    const isRight = (): boolean =>
      labels.every((label) => this.#took(label)) &&
      (!box.isListbox || box.choices.filter((choice) => box.isMarked(choice)).length === labels.length);
    if (await this.target.action.until(this.waitMs, isRight)) return labels;
    const taken = labels.filter((label) => this.#took(label));
    const marked = box.choices.filter((choice) => box.isMarked(choice)).map((choice) => choice.label);
    const actual = [...new Set([...taken, ...marked])].join(", ") || fieldValue(box.control);
    const problem =
      taken.length > 0
        ? "does not show all of the options after they were clicked"
        : "does not show the option after it was clicked";
    throw new Obstacle("INVALID_VALUE", `${subjectOf(box.control)} ${problem}.`, () => ({ actual })).withHint(
      "Take a snapshot to see what the page did.",
    );
  }

  async *run(): Routine<string[]> {
    try {
      yield* this.#chooseAll();
      yield* this.#dropOthers();
      yield* this.#close();
      const labels = await this.#confirm();
      const kept = yield* this.#dropChips();
      if (this.#hasDroppedChips) yield* this.#close();
      return [...kept, ...labels];
    } catch (error) {
      if (error instanceof Obstacle && error.kind === "CANCELLED") throw error;
      // Worked out now, while the list is as it was.
      if (error instanceof Obstacle) error.finalise();
      const filter = this.#filter;
      if (filter && isVisible(filter.field) && filter.field.value === filter.typed)
        yield* this.#typeInto(filter.field, filter.before, true);
      // The candidates of an ambiguous option are clicked by their refs, so their list stays open.
      if (this.#hasOpened && !(error instanceof Obstacle && error.kind === "AMBIGUOUS_TARGET")) yield* this.#close();
      throw error;
    }
  }
}

export async function* select(target: Target, wanted: string[], waitMs: number): Routine<string[]> {
  const { element } = target;
  if (is(element, "select")) return chooseNative(target, wanted);
  if (is(element, "input") && element.list) return chooseSuggestion(target, element.list, wanted);
  // A control that is named by its choice is renamed by this client's own doing.
  const noteEffects = watchEffects(element, target.written.client, true);
  const selected = yield* new Selection(target, wanted, waitMs).run();
  noteEffects();
  return selected;
}
