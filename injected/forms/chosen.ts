// Reads which options a dropdown holds: from what it shows, from its options' marks, or from what has appeared beside it.
import { proven, type Reading, unproven } from "../act/proof.js";
import { subjectOf } from "../act/readiness.js";
import { isWidget } from "../aria/roles.js";
import { isReadOnly } from "../aria/states.js";
import { fieldValue } from "../aria/values.js";
import { is } from "../dom/nodes.js";
import { Obstacle } from "../obstacle.js";
import type { Chip } from "./display.js";
import type { Dropdown } from "./dropdown.js";
import { levelsOf, type OptionSearch } from "./option-search.js";
import type { Choice } from "./options.js";
import { bare, hasWords } from "./texts.js";

/** An option that the client asked for. */
export interface Wanted {
  text: string;
  choice?: Choice;
  /** Its mark came on when it was clicked. The list may be gone by the time that it is read back. */
  wasMarked?: boolean;
  /** The list stayed open and nothing changed. */
  wasIgnored?: boolean;
}

const labelOf = ({ text, choice }: Wanted): string =>
  choice && (levelsOf(text).length === 1 || bare(choice.label) === bare(text)) ? choice.label : text;

/** The texts by which a control may show the option. */
const formsOf = ({ text, choice }: Wanted): string[] =>
  [text, levelsOf(text).join(" / "), ...(choice ? [choice.label, ...(choice.titles ?? [])] : [])].map(bare);

const wordsOf = (text: string): string => ` ${text.replace(/[^\p{L}\p{N}]+/gu, " ").trim()} `;

export class Chosen {
  /** The list did not close by itself, so the input holds only what was typed to filter it. */
  isOnlyFilter = false;
  takesSeveral = false;
  /** Its chips or marks showed what it held, so any other text in it is a caption. */
  showedChoices = false;
  /** Chips that were there before any option was clicked, also those that showed only once the field had the focus. */
  readonly chipsBefore = new Set<string>();
  readonly #textsBefore: string[];
  readonly #nearbyBefore: string[];
  readonly #stateBefore: string;

  constructor(
    private readonly box: Dropdown,
    private readonly search: OptionSearch,
    private readonly wanted: Wanted[],
  ) {
    this.#textsBefore = this.texts;
    this.#stateBefore = this.state;
    this.#nearbyBefore = box.isListbox ? [] : box.display.nearby;
  }

  get #value(): string {
    const { box, search } = this;
    const isFilter = search.isFiltering && search.filter?.field === box.control && (this.isOnlyFilter || box.isOpen);
    return is(box.control, "input") && !isFilter ? bare(box.control.value) : "";
  }

  /** All that the control shows. */
  get texts(): string[] {
    return this.box.isListbox ? [] : [...this.box.display.texts, this.#value].filter(Boolean);
  }

  /** What it shows, or in a listbox what is marked, as one text. */
  get state(): string {
    const { box } = this;
    return (box.isListbox ? box.choices.filter((choice) => box.markOf(choice)).map(({ label }) => label) : this.texts).join("\n");
  }

  /** Empty where it showed no option, and so perhaps only a placeholder. */
  get stateBefore(): string {
    return this.box.isListbox || this.#textsBefore.some((text) => this.search.seen.has(text)) ? this.#stateBefore : "";
  }

  /** Whether the control is known to hold it before any click. Text in an input that can be typed in may be just that. */
  isHeld(wanted: Wanted): boolean {
    const { box } = this;
    const mark = wanted.choice && box.markOf(wanted.choice);
    if (mark !== undefined || box.isListbox) return !!mark;
    const forms = levelsOf(wanted.text).length > 1 ? [bare(wanted.text)] : formsOf(wanted);
    const chips = box.display.chips([]).map(({ text }) => text);
    const held = [
      ...this.#itemsIn(this.#trustsDisplay ? box.display.texts : []),
      ...chips,
      ...this.#itemsIn(isReadOnly(box.control) ? [this.#value] : []),
    ];
    return forms.some((form) => held.includes(form));
  }

  /** A box of several texts that has opened no list may be a row of buttons, whose labels are no choice. */
  get #trustsDisplay(): boolean {
    const { display, control } = this.box;
    return display.isFramed && (isWidget(control) || this.search.seen.size > 0 || display.texts.length === 1);
  }

  /** Each text, and its parts between commas. "Paris, Texas" is not split if it is an option itself. */
  #itemsIn(texts: string[]): string[] {
    return texts.flatMap((text) => (this.search.seen.has(text) ? [text] : [text, ...text.split(/\s*[,;、，،]\s*/)]));
  }

  /** Whether the control itself shows it. */
  shows(wanted: Wanted): boolean {
    if (formsOf(wanted).some((form) => this.#itemsIn(this.texts).includes(form))) return true;
    // A text that has just changed may be a longer or shorter form of the label, unless it is another option's.
    const isNew = (text: string): boolean =>
      !this.#textsBefore.includes(text) &&
      !this.search.seen.has(text) &&
      !this.wanted.some((other) => formsOf(other).includes(text));
    const label = wordsOf(bare(wanted.choice?.label ?? wanted.text));
    return this.texts.some(
      (text) => isNew(text) && wordsOf(text).trim() && (wordsOf(text).includes(label) || label.includes(wordsOf(text))),
    );
  }

  took(wanted: Wanted): boolean {
    const { box } = this;
    const option = wanted.choice && box.choiceLike(wanted.choice);
    const mark = option && box.markOf(option);
    if (box.isListbox) return mark ?? !!wanted.wasMarked;
    const countIn = (texts: string[]): number => texts.filter((text) => formsOf(wanted).includes(text)).length;
    const isShown =
      this.shows(wanted) &&
      (this.#trustsDisplay ||
        this.isHeld(wanted) ||
        formsOf(wanted).includes(this.#value) ||
        !formsOf(wanted).some((form) => this.#textsBefore.includes(form)));
    return isShown || (mark ?? !!wanted.wasMarked) || countIn(box.display.nearby) > countIn(this.#nearbyBefore);
  }

  #isWanted(text: string): boolean {
    return this.wanted.some((each) => formsOf(each).includes(text) || levelsOf(each.text).map(bare).includes(text));
  }

  /** Chips that nobody asked for. A caption with a button looks like one, so each needs some other sign that it is a choice. */
  get otherChips(): Chip[] {
    if (this.box.isListbox) return [];
    const forms = this.wanted.flatMap((each) => [...formsOf(each), bare(levelsOf(each.text).at(-1) ?? "")]);
    const chips = this.box.display.chips(forms);
    const hasModel = chips.some(({ text }) => forms.includes(text));
    return chips.filter(({ text, isAlike }) => {
      const isOption = this.search.seen.has(text);
      // One that came with a click is the page's own form of that option, such as a branch for all of its leaves.
      const isOld = this.chipsBefore.has(text) || (!this.#isWanted(text) && (isOption || this.#textsBefore.includes(text)));
      return !forms.includes(text) && isOld && (isOption || (hasModel ? isAlike : this.takesSeveral));
    });
  }

  /** Where nothing is wanted, a text that stays may be a chip with no button, or only a placeholder. */
  get doubtfulTexts(): string[] {
    if (this.wanted.length > 0 || this.showedChoices || this.box.isListbox) return [];
    return this.box.display.texts.filter((text) => hasWords(text) && this.#textsBefore.includes(text));
  }

  /** Options that nobody asked for, and that the list marks or the control names beside the wanted ones. */
  get otherChoices(): Choice[] {
    const { box } = this;
    const isOther = ({ label, element }: Choice): boolean =>
      !this.#isWanted(bare(label)) && !element.matches("[role=menuitemradio], [aria-expanded]");
    const marked = box.visibleChoices.filter((choice) => box.markOf(choice));
    const named = this.#itemsIn(!box.isListbox && this.#trustsDisplay ? box.display.texts : []).flatMap(
      (text) => this.search.seen.get(text) ?? [],
    );
    return [...marked, ...named].filter(isOther);
  }

  /** Whether its chips and the count of those that are folded away come to more than was asked for. */
  get foldsOthers(): boolean {
    const { isListbox, display } = this.box;
    const isMarked = this.box.visibleChoices.some((choice) => this.box.markOf(choice));
    return !isListbox && !isMarked && display.folded > 0 && display.chips([]).length + display.folded > this.wanted.length;
  }

  read(): Reading<{ selected?: string[] }> {
    const { box, wanted } = this;
    const chips = this.otherChips;
    const folded = box.isListbox ? 0 : box.display.folded;
    // Of the chips that are folded into a count, only the count can be read.
    const isCounted =
      folded > 0 &&
      !wanted.some(({ wasIgnored }) => wasIgnored) &&
      chips.length === 0 &&
      box.display.chips([]).length + folded === wanted.length;
    const missing = isCounted ? [] : wanted.filter((each) => !this.took(each));
    const selected = [...new Set(wanted.filter((each) => !missing.includes(each)).map(labelOf))];
    const named = (text: string): string => this.search.seen.get(text)?.label ?? box.display.asWritten(text);
    const others = [...new Set([...chips.map(({ text }) => named(text)), ...this.otherChoices.map(({ label }) => label)])];
    const refuted = (problem: string): Obstacle => {
      const actual = [...others, ...selected].join(", ") || fieldValue(box.control);
      return new Obstacle("INVALID_VALUE", `${subjectOf(box.control)} ${problem}.`, () => ({ actual })).withHint(
        "Take a snapshot to see what the page did.",
      );
    };
    const showsAnother = others.length > 0 || (this.search.seen.has(this.#value) && !this.#isWanted(this.#value));
    if (missing.length > 0) {
      // A menu of commands, or a field that adds a filter and empties itself, never shows its choice.
      if (!showsAnother && selected.length === 0 && !box.isListbox && !missing.some(({ wasIgnored }) => wasIgnored))
        return unproven({});
      return refuted(
        selected.length > 0
          ? "does not show all of the options after they were clicked"
          : "does not show the option after it was clicked",
      );
    }
    if (
      chips.some(({ remover, isAlike }) => remover || (isAlike && this.takesSeveral)) ||
      this.otherChoices.some((choice) => box.markOf(choice))
    )
      return refuted("still holds options that were not asked for");
    if (this.doubtfulTexts.length > 0) return unproven({});
    // What only looks like a chip may be a caption.
    return (others.length > 0 || (folded > 0 && !isCounted) ? unproven : proven)({ selected: [...others, ...selected] });
  }
}
