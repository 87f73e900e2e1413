// Dates and times as people write them, turned into what the control takes. Undefined where there is no single reading.
import type { DateControl } from "../compound.js";

const MONTHS = "january february march april may june july august september october november december".split(" ");
const TIME = /(?:^|[T\s,]+(?:at\s+)?)(\d{1,2})(?::(\d\d)(?::(\d\d(?:\.\d{1,3})?))?\s*([ap]\.?m\.?)?|\s*([ap]\.?m\.?))$/i;

const two = (number: number | string): string => String(number).padStart(2, "0");

function readTime(text: string): { time: string; rest: string } | undefined {
  const found = TIME.exec(text);
  if (!found) return undefined;
  const [, hours, minutes = "00", seconds] = found;
  const half = (found[4] ?? found[5])?.[0]?.toLowerCase();
  if (half && (Number(hours) > 12 || Number(hours) === 0)) return undefined;
  const hour = half ? (Number(hours) % 12) + (half === "p" ? 12 : 0) : Number(hours);
  return { time: `${two(hour)}:${minutes}${seconds ? `:${seconds}` : ""}`, rest: text.slice(0, found.index) };
}

/** The year, and the other numbers with the month first if it is known which is the month. */
function readParts(text: string): { year: string; numbers: number[]; ordered: boolean } | undefined {
  const tokens = text
    .toLowerCase()
    .replace(/^(\d{4})(\d\d)(\d\d)$/, "$1-$2-$3")
    .replace(/(?<=\d)(st|nd|rd|th)\b|\bof\b|\b(mon|tues?|wed(nes)?|thu(rs)?|fri|sat(ur)?|sun)(day)?\b|[年月日]/g, " ")
    .match(/\d+|\p{L}+/gu);
  const year = tokens?.find((token) => /^\d{4}$/.test(token));
  if (!tokens || !year) return undefined;
  const others = tokens.filter((_, index) => index !== tokens.indexOf(year));
  const [word, another] = others.filter((token) => !/^\d+$/.test(token));
  const numbers = others.filter((token) => /^\d+$/.test(token)).map(Number);
  if (word === undefined) return { year, numbers, ordered: tokens[0] === year };
  const month = MONTHS.findIndex((name) => word.length >= 3 && name.startsWith(word)) + 1;
  return month > 0 && !another ? { year, numbers: [month, ...numbers], ordered: true } : undefined;
}

function readDate(text: string): string | undefined {
  const parts = readParts(text);
  if (parts?.numbers.length !== 2) return undefined;
  const [first, second] = parts.numbers as [number, number];
  if (parts.ordered || first === second || second > 12) return `${parts.year}-${two(first)}-${two(second)}`;
  return first > 12 ? `${parts.year}-${two(second)}-${two(first)}` : undefined;
}

export function normaliseDate(control: DateControl, written: string): string | undefined {
  const text = written.trim();
  if (control === "date") return readDate(text);
  if (control === "week") {
    const found = /^(\d{4})[-\s]?w(?:eek)?\s?(\d\d?)$|^w(?:eek)?\s?(\d\d?)[\s,/-]+(\d{4})$/i.exec(text);
    return found ? `${found[1] ?? found[4]}-W${two(found[2] ?? found[3] ?? "")}` : undefined;
  }
  if (control === "month") {
    const parts = readParts(text);
    return parts?.numbers.length === 1 ? `${parts.year}-${two(parts.numbers[0] as number)}` : undefined;
  }
  const clock = readTime(text);
  if (control === "time") return clock?.rest === "" ? clock.time : undefined;
  const date = clock && readDate(clock.rest);
  return date && `${date}T${clock.time}`;
}
