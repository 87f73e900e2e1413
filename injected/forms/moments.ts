// Dates and times as parts, and whether a text that a page has formatted in its own way shows them.
import { normaliseDate } from "./dates.js";

export const UNITS = ["year", "month", "day", "hour", "minute", "second"] as const;
export type Unit = (typeof UNITS)[number];
export type Moment = Partial<Record<Unit, number>>;

const RANGE_MARK = /\s+(?:-|to)\s+|\s*(?:[–—~→]|\.\.)\s*|(?<=\d{4}-\d\d-\d\d)\s*[/,]\s*(?=\d{4}-)/;

function momentOf(text: string): Moment | undefined {
  if (/^\d{4}$/.test(text)) return { year: Number(text) };
  const time = normaliseDate("time", text);
  const normal = time ?? normaliseDate("datetime-local", text) ?? normaliseDate("date", text) ?? normaliseDate("month", text);
  if (!normal) return undefined;
  const moment: Moment = Object.fromEntries(
    normal
      .split(/\D/)
      .slice(0, time ? 3 : 6)
      .map((part, index) => [UNITS[index + (time ? 3 : 0)], Number(part)]),
  );
  const { year = 2000, month = 1, day = 1, hour = 0, minute = 0 } = moment;
  const isReal = month >= 1 && month <= 12 && new Date(year, month - 1, day).getDate() === day && hour < 24 && minute < 60;
  return isReal ? moment : undefined;
}

/** One moment, or the two ends of a range. Undefined for any other text, and for a date that has two readings. */
export function momentsOf(written: string): Moment[] | undefined {
  const moments = written.trim().split(RANGE_MARK).map(momentOf);
  return moments.length <= 2 && moments.every((each) => each !== undefined) ? moments : undefined;
}

const plain = (name: string): string => name.toLowerCase().replace(/\.$/, "");
const monthNames = new Map<string, Map<string, number>>();

/** The month that a word names, from 1, in the page's language, the browser's or English. */
export function monthNamed(word: string): number | undefined {
  const locales = [document.documentElement.lang, navigator.language, "en-US", "en-GB"];
  let names = monthNames.get(locales.join());
  if (!names) {
    names = new Map();
    monthNames.set(locales.join(), names);
    for (const locale of locales.filter((each) => /^[a-z]{2,3}(-[a-z]{4})?(-[a-z]{2})?$/i.test(each)).reverse()) {
      // Some languages decline a month's name when a day goes with it.
      for (const options of [{ month: "long" }, { month: "short" }, { month: "long", day: "numeric" }] as const) {
        const format = new Intl.DateTimeFormat(locale, { ...options, calendar: "gregory" });
        for (let month = 0; month < 12; month++) {
          const name = format.formatToParts(new Date(2000, month, 1)).find(({ type }) => type === "month")?.value ?? "";
          if (/\p{L}/u.test(name)) names.set(plain(name), month + 1);
        }
      }
    }
  }
  return names.get(plain(word)) ?? (Number(/^(\d\d?)\s*[月월]$/.exec(word)?.[1]) || undefined);
}

export const monthsIn = (text: string): number[] =>
  (text.match(/\d\d?\s*[月월]|[\p{L}\p{M}]+/gu) ?? []).flatMap((word) => monthNamed(word) ?? []);

const CLOCK = /(\d\d?):(\d\d)(?::\d\d)?(?:\s*([ap])\.?m\b)?/i;

function showsMoment(text: string, { year, month, day, hour, minute }: Moment): boolean {
  const [clock = "", hours, minutes, half] = CLOCK.exec(text) ?? [];
  const shownHour = half ? (Number(hours) % 12) + (half.toLowerCase() === "p" ? 12 : 0) : Number(hours);
  if (hour !== undefined && (shownHour !== hour || Number(minutes) !== minute)) return false;
  const date = text.replace(clock, " ");
  const numbers = (date.match(/\d+/g) ?? []).map(Number);
  const take = (number: number): boolean => numbers.includes(number) && numbers.splice(numbers.indexOf(number), 1).length > 0;
  const named = monthsIn(date.replace(/[月월]/g, " "));
  if (month !== undefined && !(named.length > 0 ? named.includes(month) : take(month))) return false;
  if (day !== undefined && !take(day)) return false;
  // "9 April" leaves the year out.
  return year === undefined || take(year) || take(year % 100) || (month !== undefined && numbers.length === 0);
}

export function showsMoments(text: string, moments: Moment[]): boolean {
  const ends = text.split(RANGE_MARK);
  return moments.every((moment, index) => showsMoment(ends.length === moments.length ? (ends[index] as string) : text, moment));
}
