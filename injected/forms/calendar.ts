// Picks a date and a time in a popup, as a person would.
import type { Routine } from "../act/routine.js";
import type { Target } from "../act/target.js";
import { isInteractive } from "../aria/clickable.js";
import { isWidget, roleOf } from "../aria/roles.js";
import { clips, isScrollable, styleOf } from "../dom/layout.js";
import { closest, contains, is, isLive, matches } from "../dom/nodes.js";
import { refOf } from "../refs/table.js";
import type { InputRequest } from "../wire.js";
import { arrowsOf, pageOf, type View, viewOf } from "./calendar-view.js";
import { normaliseDate } from "./dates.js";
import type { Moment } from "./moments.js";
import type { Popup } from "./popup.js";
import { planFor, segmentsIn, typeSegments } from "./segments.js";
import { type Shown, textsIn } from "./texts.js";

const MAX_TURNS = 40;
const MAX_PAGES = 600;
/** Further off than this many pages, it is quicker to choose the year first. */
const NEAR_PAGES = 8;
const COARSENESS = { day: 0, month: 1, year: 2 };

const clickOn = (element: Element): InputRequest => ({ click: { ref: refOf(element) }, mayMiss: true, partial: true });

/** Lists of hours, minutes and so on, side by side. */
function columnsIn(root: Element): Shown[][] {
  const columns = new Map<Element, Shown[]>();
  for (const word of textsIn(root).own) {
    const column = closest(
      word.holder,
      (each) => each === root || roleOf(each) === "listbox" || (clips(each) && (isScrollable(each) || is(each, "ul"))),
    );
    if (column) columns.set(column, [...(columns.get(column) ?? []), word]);
  }
  const isColumn = (words: Shown[]): boolean =>
    words.length > 1 && words.every(({ text }) => /^(\d\d?|[ap]\.?m\.?)$/i.test(text));
  return [...columns.values()].filter(isColumn);
}

const timesIn = (root: Element): Shown[] =>
  textsIn(root).own.filter(({ text }) => text.includes(":") && normaliseDate("time", text));

export const isDatePicker = (root: Element): boolean =>
  !!viewOf(root) || columnsIn(root).length > 1 || timesIn(root).length > 3 || segmentsIn(root).length > 1;

export class Calendar {
  constructor(
    private readonly target: Target,
    private readonly popup: Popup,
  ) {}

  get root(): Element | undefined {
    return this.popup.appeared.find(isDatePicker);
  }

  get #view(): View | undefined {
    const { root } = this;
    return root && viewOf(root);
  }

  /** Waits for the calendar to show another page than `before`, and to stop sliding. */
  async #turned(before: View): Promise<void> {
    await this.popup.until(() => this.#view?.unit !== before.unit || this.#view.first !== before.first);
    await this.popup.whenStill(() => this.popup.appeared);
    // A page that has slid out stays for a moment.
    await this.popup.until(() => this.#view?.unit !== before.unit || this.#view.pages === before.pages);
  }

  /** False where the arrows do not turn it that way. */
  async *#turn(view: View, distance: number, pageSize: number): Routine<boolean> {
    const arrows = (): Element[] => {
      const [root, heading] = [this.root, this.#view?.heading];
      return root && heading ? arrowsOf(root, heading) : [];
    };
    let arrow: Element | undefined;
    for (let pages = 0; pages < Math.min(MAX_PAGES, Math.ceil(Math.abs(distance) / pageSize)); pages++) {
      if (!arrow || !isLive(arrow)) arrow = arrows().at(distance < 0 ? 0 : -1);
      if (!arrow || matches(arrow, ":disabled")) break;
      yield clickOn(arrow);
    }
    await this.#turned(view);
    const now = this.#view;
    return !!now && (now.unit !== view.unit || Math.sign(now.first - view.first) === Math.sign(distance));
  }

  /** The reason, where it cannot be picked. */
  async *pickDate(moment: Moment): Routine<string | undefined> {
    const finest = moment.day === undefined ? (moment.month === undefined ? "year" : "month") : "day";
    const zoomedFrom = new Set<string>();
    let hasTurned = false;
    for (let turns = 0; turns < MAX_TURNS; turns++) {
      const view = this.#view;
      if (!view) return "its popup shows no calendar that can be read";
      if (COARSENESS[view.unit] < COARSENESS[finest]) return `its calendar needs a ${view.unit} too`;
      const cell = view.cellFor(moment);
      if (cell) {
        const isLast = view.unit === finest;
        const outcome = yield { ...clickOn(cell), partial: !isLast };
        if (isLast && outcome === "sent") return undefined;
        // The calendar goes on to the finer unit, and has no need to come back.
        for (const unit of ["day", "month"]) zoomedFrom.add(unit);
        await this.#turned(view);
        if (isLast && !this.root) return undefined;
        continue;
      }
      const page = pageOf(view.unit, moment);
      const distance = page < view.first ? page - view.first : page - view.last;
      if (distance === 0) return "its calendar has no such day";
      const { heading } = view;
      const opensYears =
        !!heading && !matches(heading, "select, input") && (styleOf(heading).cursor === "pointer" || isWidget(heading));
      if (heading && opensYears && view.unit !== "year" && Math.abs(distance) > NEAR_PAGES && !zoomedFrom.has(view.unit)) {
        zoomedFrom.add(view.unit);
        yield clickOn(heading);
        await this.#turned(view);
        continue;
      }
      // The first click shows that the arrow turns the right way. The rest need not wait for each other.
      const pageSize = !hasTurned ? Math.abs(distance) : view.last - view.first + 1;
      if (!(yield* this.#turn(view, distance, pageSize))) return "its calendar does not turn that far";
      hasTurned = true;
    }
    return "its calendar does not turn that far";
  }

  /** The reason, where it cannot be picked. */
  async *pickTime({ hour = 0, minute = 0, second = 0 }: Moment): Routine<string | undefined> {
    await this.popup.whenStill(() => this.popup.appeared);
    const { root } = this;
    if (!root) return "its popup closed before a time could be picked";
    const plan = planFor(segmentsIn(root), [{ hour, minute, second }]);
    if (plan) {
      yield* typeSegments(this.target.action, plan);
      return undefined;
    }
    const columns = columnsIn(root);
    const hasHalves = columns.some(([first]) => /m/i.test(first?.text ?? ""));
    const numbers = [hasHalves ? hour % 12 || 12 : hour, minute, second];
    const clock = [hour, minute].map((part) => String(part).padStart(2, "0")).join(":");
    const fits =
      (index: number) =>
      ({ text }: Shown): boolean =>
        /m/i.test(text) ? /^a/i.test(text) === hour < 12 : Number(text) === numbers[index];
    const cells =
      columns.length > 1
        ? columns.map((_, index) => (): Shown | undefined => columnsIn(root)[index]?.find(fits(index)))
        : [(): Shown | undefined => timesIn(root).findLast(({ text }) => normaliseDate("time", text)?.startsWith(clock))];
    if (cells.some((cell) => !cell())) return "its popup does not offer that time";
    for (const cell of cells) {
      const holder = cell()?.holder;
      const option = closest(holder, isInteractive);
      if (holder)
        yield {
          ...clickOn(option && option !== root && contains(root, option) && textsIn(option).own.length === 1 ? option : holder),
          partial: false,
        };
      await this.target.action.frames(2);
    }
    return undefined;
  }
}
