// Sets a date, a time, a range or a colour on a control that has parts or a popup for it.
import { type Keeping, proven, type Reading, readBack, unproven } from "../act/proof.js";
import { InputFailed, type Routine } from "../act/routine.js";
import type { Target } from "../act/target.js";
import { roleOf } from "../aria/roles.js";
import { isDisabled } from "../aria/states.js";
import { fieldValue } from "../aria/values.js";
import { frameOf } from "../dom/field-box.js";
import { isVisible, rectOf } from "../dom/layout.js";
import { contains, is, matches, parentOf, within } from "../dom/nodes.js";
import { visibleText } from "../dom/walk.js";
import { Obstacle } from "../obstacle.js";
import { refOf } from "../refs/table.js";
import { Calendar, isDatePicker } from "./calendar.js";
import { colourOf, paintedIn, pickColour } from "./colours.js";
import { pressEnter } from "./enter.js";
import { insertion, selectContent, sendTo, takeFocus } from "./focus.js";
import { type Moment, momentsOf, showsMoments } from "./moments.js";
import { isMoreThanYear } from "./pickable.js";
import { isShown, Popup } from "./popup.js";
import { planFor, type Segment, segmentsAround, shownBy, showsPart, typeSegments } from "./segments.js";
import { type Filled, invalidValue, leftChanged } from "./values.js";

const OPEN_MS = 1000;
const ANSWER_MS = 400;
/** A field that opens a calendar when it is typed in has begun to show it by then. */
const OPEN_FRAMES = 8;

async function* fillSegments(target: Target, segments: Segment[], moments: Moment[]): Routine<Filled> {
  const { element, action } = target;
  const plan = planFor(segments, moments);
  if (!plan)
    throw invalidValue(element, `its parts are ${segments.map(({ unit }) => (unit === "half" ? "AM or PM" : unit)).join(", ")}`);
  target.willEdit();
  yield* typeSegments(action, plan);
  return readBack(action, ANSWER_MS, () => {
    if (!plan.every(([segment, text]) => showsPart(segment, text)))
      return leftChanged(element, "it did not keep some of the parts", shownBy(segments));
    // With a part left empty, the field may have no value yet.
    const isWhole = segments.every(
      (segment) => plan.some(([planned]) => planned === segment) || /\d|^[ap]m$/i.test(shownBy([segment])),
    );
    return (isWhole ? proven : unproven)({ value: shownBy(segments) });
  });
}

/** The two inputs of a range, which share one frame. */
function endsOf(control: Element): Element[] {
  let box = parentOf(control);
  for (let hops = 0; box && hops < 2 && is(control, "input"); hops++, box = parentOf(box)) {
    const inputs = within(box, "input:not([type=hidden])").filter(isVisible);
    const [first, second, third] = inputs;
    if (first && second)
      return !third && rectOf(first).y === rectOf(second).y && rectOf(box).h < rectOf(first).h * 2 && frameOf(control, [box])
        ? inputs
        : [control];
  }
  return [control];
}

/** A control and its popup, through one `fill`. */
export class Picker {
  readonly #popup: Popup;
  readonly #calendar: Calendar;
  readonly #moments: Moment[] | undefined;
  readonly #colour: string | undefined;
  readonly #before: string;

  constructor(
    private readonly target: Target,
    private readonly written: string,
  ) {
    this.#popup = new Popup(target);
    this.#calendar = new Calendar(target, this.#popup);
    this.#moments = momentsOf(written);
    this.#colour = this.#moments ? undefined : colourOf(written.trim());
    this.#before = this.#shown;
    this.#popup.willOpen((layer) => (this.#colour ? matches(target.element, "[aria-expanded=true]") : isDatePicker(layer)));
  }

  get #shown(): string {
    const control = this.target.element;
    if (!is(control, "input"))
      return visibleText(control, (each) => this.#popup.appeared.includes(each) && this.#popup.floats(each)).replaceAll(
        "\n",
        " ",
      );
    return ((this.#moments?.length === 2 ? endsOf(control) : [control]) as HTMLInputElement[])
      .map(({ value }) => value)
      .join(" – ");
  }

  get #keeping(): Keeping {
    return { target: this.target, state: () => this.#shown, before: /\d/.test(this.#before) ? this.#before : "" };
  }

  get #root(): Element | undefined {
    return this.#colour
      ? this.#popup.appeared.findLast((root) => this.#popup.floats(root) && !contains(this.target.element, root))
      : this.#calendar.root;
  }

  get #isTaken(): boolean {
    const [shown, colour, control] = [this.#shown, this.#colour, this.target.element];
    if (matches(control, "[aria-invalid=true]") && fieldValue(control) === this.written) return false;
    if (colour)
      return colourOf(shown) === colour || (!colourOf(shown) && paintedIn(frameOf(control) ?? control, colour).length > 0);
    return this.#moments ? showsMoments(shown, this.#moments) && !this.#isInDoubt : shown === this.written;
  }

  /** An unchanged "04/09/2030" may be the ninth of April that was picked, or the fourth of September from before. */
  get #isInDoubt(): boolean {
    const [shown, moments = []] = [this.#shown, this.#moments];
    const swapped = moments.map((each) => ({ ...each, month: each.day, day: each.month }));
    const canSwap = moments.some(({ month, day }) => day !== undefined && day !== month && day <= 12);
    return (
      shown === this.#before && canSwap && !/^\d{4}\D/.test(shown) && showsMoments(shown, moments) && showsMoments(shown, swapped)
    );
  }

  /** A calendar of several dates adds the one that is picked to those that it had. */
  get #keepsOldDate(): boolean {
    const [shown, before] = [this.#shown, this.#before];
    const countIn = (text: string): number => text.match(/\d+/g)?.length ?? 0;
    const [only, another] = this.#moments ?? [];
    if (only?.day === undefined || only.hour !== undefined || another || showsMoments(before, [only])) return false;
    return countIn(before) >= 2 && shown.includes(before) && countIn(shown) >= countIn(before) + 2;
  }

  #read(reason: string | undefined): Reading<{ value?: string }> {
    const [shown, control] = [this.#shown, this.target.element];
    if (this.#keepsOldDate && !reason)
      return leftChanged(control, "it takes several dates, and added this one to the others", shown);
    if (this.#isTaken && !reason) return proven({ value: shown || this.#colour });
    if (this.#isInDoubt && !reason) return unproven({ value: shown });
    // A button with an icon alone, or one that says "Tomorrow", has no date to compare.
    const isReadable = is(control, "input") || /\d/.test(shown);
    if (!reason && !isReadable && (shown === "" || shown !== this.#before || roleOf(control) === "button"))
      return unproven({ value: shown || undefined });
    return (shown === this.#before ? invalidValue : leftChanged)(control, reason ?? "it did not keep what was picked", shown);
  }

  async *#close(): Routine {
    const popup = this.#popup;
    const hasGone = (): boolean => !this.#root || !popup.floats(this.#root);
    const isShut = (): boolean => hasGone() || matches(this.target.element, "[aria-expanded=false]");
    await popup.whenStill(() => popup.appeared);
    if (!isShut()) yield* popup.close(() => popup.appeared, isShut, true);
    await popup.until(hasGone);
  }

  /** The reason, where the value cannot be picked. */
  async *#pick(): Routine<string | undefined> {
    const [popup, calendar, { action }] = [this.#popup, this.#calendar, this.target];
    if (!this.#root) yield* popup.clickControl(true);
    await action.until(OPEN_MS, () => this.#root);
    await popup.whenStill(() => popup.appeared);
    const root = this.#root;
    if (!root) return `a click on it opened no ${this.#colour ? "colour picker" : "calendar or clock"} that can be read`;
    if (this.#colour)
      return (yield* pickColour(action, root, this.#colour))
        ? undefined
        : "its popup has no field for a hex code, and no swatch of that colour";
    for (const moment of this.#moments ?? []) {
      const reason =
        (moment.year === undefined ? undefined : yield* calendar.pickDate(moment)) ??
        (moment.hour === undefined ? undefined : yield* calendar.pickTime(moment));
      if (reason) return reason;
      await action.frames(2);
    }
    return undefined;
  }

  /** The button with which a popup that stays open accepts its choice: by every convention, its last. */
  get #acceptButton(): Element | undefined {
    const root = this.#root;
    const last = root && within(root, "button, [role=button]").findLast(isShown);
    return last && !isDisabled(last) && !/\d/.test(visibleText(last)) && rectOf(last).y > rectOf(root).y + rectOf(root).h / 2
      ? last
      : undefined;
  }

  async *fromPopup(): Routine<Filled> {
    const { action } = this.target;
    let reason: string | undefined;
    try {
      // Most popups keep a choice however they are closed. Only one that proves not to has its last button pressed.
      for (const accepts of [false, true]) {
        reason = yield* this.#pick();
        await this.#popup.whenStill(() => this.#popup.appeared);
        const button = reason ? undefined : this.#acceptButton;
        if (button && accepts) yield { click: { ref: refOf(button) } };
        yield* this.#close();
        if (!button || (await action.until(ANSWER_MS, () => this.#isTaken))) break;
      }
    } catch (error) {
      if (error instanceof InputFailed) yield* this.#close();
      throw error;
    }
    return readBack(action, reason ? 0 : ANSWER_MS, () => this.#read(reason), this.#keeping);
  }

  /**
   * A field with a calendar holds typed text only as a draft: it may drop it when it is left, or read it in another
   * format. Where no calendar opens the field is a plain one, and the outcome of `typing` stands.
   */
  async *afterTyping(typing: Routine<Filled>): Routine<Filled> {
    const { action, element } = this.target;
    let typed: Filled | Obstacle;
    try {
      typed = yield* typing;
    } catch (error) {
      // A mask for another format turns the text down, and its calendar may yet take the date.
      if (!(error instanceof Obstacle) || error.kind !== "INVALID_VALUE") throw error;
      typed = error;
    }
    for (let frames = 0; frames < OPEN_FRAMES && !this.#root; frames++) await action.frames(1);
    if (!this.#root || !this.#popup.floats(this.#root)) {
      if (typed instanceof Obstacle) throw typed;
      return typed;
    }
    const [first, second] = endsOf(element);
    if (second && first === element && this.#moments?.length !== 2) {
      // The page takes a range only once it has both ends.
      takeFocus(second);
      return readBack(action, 0, () => unproven({ value: this.#shown }));
    }
    const isTurnedDown = typed instanceof Obstacle || matches(element, "[aria-invalid=true]");
    if (this.#moments && isTurnedDown) return yield* this.fromPopup();
    yield* this.#close();
    if (!this.#isTaken && this.#moments?.length !== 2) {
      takeFocus(element);
      selectContent(element);
      yield* sendTo(action, element, insertion(this.written, true));
      await action.frames(2);
      yield* pressEnter(action, element);
      yield* this.#close();
    }
    const isDraft = this.#moments?.length === 2 && !!second && (element as HTMLInputElement).value === this.written;
    if (this.#moments && (!this.#isTaken || isDraft)) return yield* this.fromPopup();
    return readBack(action, 0, () => this.#read(undefined), this.#keeping);
  }
}

/** Whether a text field may take the text for a date. */
export const looksLikeDate = (text: string): boolean =>
  text.length < 60 && !/^\d+\.\d+$/.test(text) && (isMoreThanYear(momentsOf(text)) || /^\d\d?([./-])\d\d?\1\d{2,4}\b/.test(text));

export function fillByPicker(target: Target, written: string): Routine<Filled> {
  const moments = momentsOf(written);
  const segments = isMoreThanYear(moments) ? segmentsAround(target.element) : undefined;
  return segments && moments ? fillSegments(target, segments, moments) : new Picker(target, written).fromPopup();
}
