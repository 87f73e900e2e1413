// Reads the page of a calendar that is showing: its days, months or years, and the buttons that turn it.
// It goes by the numbers and their order, since few calendars give their cells a role or a date.
import { isInteractive } from "../aria/clickable.js";
import { isWidget } from "../aria/roles.js";
import { rectOf } from "../dom/layout.js";
import { closest, contains, is, matches, within } from "../dom/nodes.js";
import { type Moment, monthNamed, monthsIn } from "./moments.js";
import { isShown } from "./popup.js";
import { hasWords, type Shown, textsIn } from "./texts.js";

export interface View {
  unit: "day" | "month" | "year";
  /** Its first and last page: months since year 0 for days, and otherwise years. */
  first: number;
  last: number;
  /** How many grids it shows. */
  pages: number;
  heading: Element | undefined;
  cellFor(moment: Moment): Element | undefined;
}

export const pageOf = (unit: View["unit"], { year = 0, month = 1 }: Moment): number =>
  unit === "day" ? year * 12 + month - 1 : year;

const YEAR = /(?<!\d)\d{4}(?!\d)/;
const MIN_YEARS = 8;

/** The texts in reading order. The month and the year may be in fields, and a weekday may be spelt like a month. */
function wordsIn(popup: Element): Shown[] {
  const fields = within(popup, "select, input")
    .filter(isShown)
    .flatMap((holder) => {
      const text = is(holder, "select") ? holder.selectedOptions[0]?.label : (holder as HTMLInputElement).value;
      return text && (/^\d{4}$/.test(text) || monthNamed(text)) ? [{ text, holder }] : [];
    });
  const isWeekday = (each: Element): boolean => matches(each, "th:not([colspan], :has(button)), [role=columnheader]");
  return [...fields, ...textsIn(popup, isWeekday).own];
}

/** Each run of cells whose numbers count up from `start`, or from anywhere. Other texts, such as week numbers, may come between. */
function runsOf(words: Shown[], numberOf: (text: string) => number | undefined, start?: number): Shown[][] {
  const runs: Shown[][] = [];
  let next: number | undefined;
  for (const word of words) {
    const number = numberOf(word.text);
    if (number === undefined || (number !== next && number !== (start ?? number))) continue;
    if (number !== next) runs.push([]);
    runs.at(-1)?.push(word);
    next = number + 1;
  }
  return runs;
}

export function viewOf(popup: Element): View | undefined {
  const words = wordsIn(popup);
  const cellAt = (run: Shown[] | undefined, index: number): Element | undefined => {
    const holder = run?.[index]?.holder;
    return (
      closest(
        holder,
        (each) => isWidget(each) && !!run?.every((other) => other.holder === holder || !contains(each, other.holder)),
      ) ?? holder
    );
  };
  const years = runsOf(words, (text) => (/^\d{4}年?$/.test(text) ? Number.parseInt(text, 10) : undefined)).find(
    (run) => run.length >= MIN_YEARS,
  );
  const headings = words.filter((word) => YEAR.test(word.text) && !years?.includes(word));
  const heading = headings[0]?.holder;
  if (years) {
    const first = Number.parseInt(years[0]?.text ?? "", 10);
    return {
      unit: "year",
      first,
      last: first + years.length - 1,
      pages: 1,
      heading,
      cellFor: ({ year = 0 }) => cellAt(years, year - first),
    };
  }
  const months = runsOf(words, monthNamed, 1).filter((run) => run.length === 12);
  const days = runsOf(words, (text) => (/^\d\d?$/.test(text) ? Number(text) : undefined), 1).filter(
    (run) => run.length >= 28 && run.length <= 31,
  );
  const [unit, runs] = months.length > 0 ? (["month", months] as const) : (["day", days] as const);
  // Each grid belongs to the month and the year that were named last before it, or else in the same order as the grids.
  const pages = runs.map((run, index) => {
    const previous = runs[index - 1];
    const above = words.slice(previous ? words.indexOf(previous.at(-1) as Shown) : 0, words.indexOf(run[0] as Shown));
    const [ownMonths, allMonths] = [above, words].map((each) => each.flatMap(({ text }) => monthsIn(text))) as [
      number[],
      number[],
    ];
    const yearText =
      (headings.length === runs.length ? headings[index] : (above.findLast((word) => headings.includes(word)) ?? headings[0]))
        ?.text ?? "";
    const month =
      unit === "month" ? 1 : runs.length > 1 && allMonths.length === runs.length ? allMonths[index] : ownMonths.at(-1);
    return month === undefined ? Number.NaN : pageOf(unit, { year: Number(YEAR.exec(yearText)?.[0]), month });
  });
  if (pages.length === 0 || pages.some(Number.isNaN)) return undefined;
  const cellFor = (moment: Moment): Element | undefined =>
    cellAt(runs[pages.indexOf(pageOf(unit, moment))], (moment[unit] ?? 0) - 1);
  return { unit, first: Math.min(...pages), last: Math.max(...pages), pages: pages.length, heading, cellFor };
}

/** The buttons that turn one page back and on. They have no words, and are the innermost pair on the heading's line. */
export function arrowsOf(popup: Element, heading: Element): Element[] {
  const middleOf = (element: Element): number => rectOf(element).y + rectOf(element).h / 2;
  const isArrow = (each: Element): boolean =>
    isShown(each) &&
    Math.abs(middleOf(each) - middleOf(heading)) < rectOf(heading).h &&
    isInteractive(each) &&
    !matches(each, "input, select, :has(input, select)") &&
    !textsIn(each).own.some(({ text }) => hasWords(text));
  const all = within(popup, "*").filter(isArrow);
  const arrows = all.filter((each) => !all.some((outer) => outer !== each && contains(outer, each)));
  // An odd one out stands by the heading, and opens the list of years.
  const paired = arrows.length > 1 ? arrows.slice(arrows.length % 2) : arrows;
  return paired.length > 2 ? paired.slice(paired.length / 2 - 1, paired.length / 2 + 1) : paired;
}
