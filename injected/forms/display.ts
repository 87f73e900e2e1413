// What a dropdown shows as its choice while it is closed: a text, or chips.
import { isInteractive } from "../aria/clickable.js";
import { roleOf } from "../aria/roles.js";
import { fieldValue } from "../aria/values.js";
import { frameOf, hasBorder, isFilled, surroundingsOf } from "../dom/field-box.js";
import { isVisible, rectOf } from "../dom/layout.js";
import { attr, childrenOf, closest, contains, is, matches, parentOf, tagOf, textContentOf, within } from "../dom/nodes.js";
import { isTextControl } from "./focus.js";
import { bare, hasWords, type Shown, textsIn } from "./texts.js";

export interface Chip {
  text: string;
  remover?: Element;
  /** It is drawn just like the chip of a wanted option. */
  isAlike: boolean;
}

const isIcon = (part: Element): boolean =>
  tagOf(part) === "svg" || (!(part instanceof SVGElement) && childrenOf(part).length === 0 && !hasWords(textContentOf(part)));
const kindOf = (element: Element): string => `${tagOf(element)} ${attr(element, "class")}`;

/** One look at the control. `lists` are its popups, whose options are no part of it. */
export class Display {
  /** In the form in which labels are compared. */
  readonly texts: string[];
  /** The texts are within the control or its frame. Otherwise they only stand close to it. */
  readonly isFramed: boolean;
  readonly #box: Element;
  readonly #own: Shown[];
  readonly #outer: Element;

  constructor(
    private readonly control: Element,
    private readonly lists: Element[],
  ) {
    const around = surroundingsOf(control, (field) => lists.some((list) => contains(list, field)));
    const frame = isTextControl(control) ? frameOf(control, around) : control;
    this.#outer = around.at(-1) ?? control;
    this.#box = frame ?? around[1] ?? around[0] ?? control;
    this.isFramed = !!frame;
    const { own, lines } = textsIn(this.#box, (element) => this.#isLeftOut(element));
    // A "Remove" button is no chip of its own.
    this.#own = own.filter(
      ({ text, holder }) => hasWords(text) && !(is(holder, "button") && own.some((each) => each.holder === parentOf(holder))),
    );
    const { y, h } = rectOf(control);
    const isOnItsLine = ({ holder }: Shown): boolean =>
      rectOf(holder).y < y + h + 1 && rectOf(holder).y + rectOf(holder).h > y - 1;
    const chips = this.chips([]).map(({ text }) => text);
    const onLine = own.filter(isOnItsLine).map(({ holder }) => kindOf(holder));
    // A frame may be a whole card's, so text on another line than the input is its value only where it is a chip.
    const isValue = (shown: Shown): boolean =>
      !isTextControl(control) ||
      isOnItsLine(shown) ||
      chips.includes(bare(shown.text)) ||
      (!!attr(shown.holder, "class") && onLine.includes(kindOf(shown.holder)));
    const texts = [...own, ...lines].filter(isValue).map(({ text }) => text);
    this.texts = [
      ...new Set((texts.length > 0 || isTextControl(control) ? texts : [fieldValue(control) ?? ""]).map(bare)),
    ].filter(Boolean);
  }

  #isLeftOut(element: Element): boolean {
    if (element === this.control || contains(element, this.control)) return false;
    return this.lists.includes(element) || (is(element, "label") && element.control === this.control);
  }

  asWritten(text: string): string {
    return this.#own.find((shown) => bare(shown.text) === text)?.text ?? text;
  }

  /** What is shown near the control, where some pages list the choices. */
  get nearby(): string[] {
    const { own, lines } = textsIn(
      this.#outer,
      (element) => this.#isLeftOut(element) || matches(element, "[aria-live], [role=log], [role=status]"),
    );
    return [...own, ...lines].map(({ text }) => bare(text));
  }

  #removerOf({ holder }: Shown): Element | undefined {
    const holdsMore = (box: Element): boolean =>
      box === this.#box ||
      contains(box, this.control) ||
      this.#own.some((other) => other.holder !== holder && contains(box, other.holder));
    if (holdsMore(holder)) return undefined;
    const chip = closest(holder, (each) => holdsMore(parentOf(each) ?? this.#box)) ?? holder;
    const parts = within(chip, "*").filter((part) => !contains(part, holder) && isVisible(part));
    const button = parts.findLast((part) => roleOf(part) === "button");
    // An icon beside plain text may be the dropdown's arrow.
    const drawn = closest(holder, (each) => each === chip || isFilled(each) || hasBorder(each)) as Element;
    const inDrawn = isFilled(drawn) || hasBorder(drawn) ? parts.filter((part) => contains(drawn, part)) : [];
    const isAfter = (part: Element): boolean => !!(holder.compareDocumentPosition(part) & Node.DOCUMENT_POSITION_FOLLOWING);
    return button ?? inDrawn.findLast(isInteractive) ?? inDrawn.findLast((part) => isIcon(part) && isAfter(part));
  }

  /** What has a button that removes it, or is drawn just like the chip of one of these labels. */
  chips(labels: string[]): Chip[] {
    const known = this.#own.filter(({ text }) => labels.includes(bare(text))).map(({ holder }) => kindOf(holder));
    const all = this.#own.map((shown) => ({
      text: bare(shown.text),
      remover: this.#removerOf(shown),
      isAlike: known.includes(kindOf(shown.holder)),
      hasClass: !!attr(shown.holder, "class"),
    }));
    const hasRemovers = all.some(({ remover }) => remover);
    return all.filter(
      ({ text, remover, isAlike, hasClass }) => remover || (isAlike && hasClass && !(hasRemovers && countIn(text) > 0)),
    );
  }

  /** How many chips are folded into a count beside the others, such as "+2". */
  get folded(): number {
    const chips = this.chips([]).map(({ text }) => text);
    const counts = this.texts.filter((text) => !chips.some((chip) => text.includes(chip))).map(countIn);
    return chips.length > 0 ? Math.max(0, ...counts) : 0;
  }
}

const countIn = (text: string): number => Number(/^\D{0,12}(\d+)\D{0,12}$/.exec(text)?.[1] ?? 0);
