// Compares a page's texts so that "Payment 17 was added on 3 May" says the same as "Payment 204 was added on 12 June".
import { escapeRegExp } from "../../lib/escape.js";
import { fitsText } from "../../lib/pattern.js";

/** In a proof, {{*#}} is any number, id or date. Unlike {{*}}, it cannot stand for a word such as "not". */
export const ANY_NUMBER = "*#";
/** What it is filled in with: a digit, so that it reads as a number, and a rare one, so that a message can show it as it was. */
export const SOME_NUMBER = "\u{1d7d9}";

const LOCALES = ["en", "de", "fr", "es", "it", "pt", "nl", "sv", "da", "nb", "pl", "ru"];
/** Letters and digits in one word, as in "b-500" or a hash. Only Latin letters, since other scripts may have no spaces. */
const ID = "(?<![a-z\\p{Nd}])(?=[a-z_-]{0,40}\\p{Nd})[a-z\\p{Nd}]+(?:[_-][a-z\\p{Nd}]+)*";

function dateWords(): string[] {
  const days = Array.from({ length: 12 }, (_, month) => new Date(2001, month, month * 2 + 1, month * 2));
  const week = Array.from({ length: 7 }, (_, day) => new Date(2001, 0, day + 1));
  const words = LOCALES.flatMap((locale) =>
    (["long", "short"] as const).flatMap((form) => {
      const format = new Intl.DateTimeFormat(locale, { weekday: form, month: form, day: "numeric", hour: "numeric" });
      return [...days, ...week]
        .flatMap((day) => format.formatToParts(day))
        .flatMap(({ type, value }) => (/^(weekday|month|dayPeriod)$/.test(type) ? value.replace(/\.$/, "") : []));
    }),
  );
  return [...new Set([...words, "a.m", "p.m", "sept", "seconds ago", "second ago", "minutes ago", "minute ago"])];
}

let numbers: RegExp | undefined;

/** A run of numbers, ids and the names of months and days. A lone 0 is left, since "0 rows saved" is another outcome. */
export function replaceNumbers(text: string, mark: string): string {
  if (!numbers) {
    const part = `(?:${ID}|(?<!\\p{L})(?:${dateWords().map(escapeRegExp).join("|")})(?!\\p{L}))`;
    numbers = new RegExp(`${part}(?:[\\s.,:/'+-]{1,3}${part})*`, "giu");
  }
  return text.replace(numbers, (run) => (run !== "0" && /\p{Nd}/u.test(run) ? mark : run));
}

const NUMBER = "\u0001";

/** What is left of a text without its numbers, case, punctuation, spacing and the plural after a count. */
export const gistOf = (text: string): string =>
  replaceNumbers(text.normalize().replace(/\b(just )?now\b/gi, "1"), NUMBER)
    .toLowerCase()
    .replace(new RegExp(`(${NUMBER} \\p{L}+)s\\b`, "gu"), "$1")
    .replace(/[\p{P}\s]/gu, "");

/** `wanted` has its variables filled in. An id in it came from one of them, so that must be there as it is. */
export function saying(wanted: string): (text: string) => boolean {
  const gist = gistOf(wanted);
  const ids = (wanted.toLowerCase().match(new RegExp(ID, "gu")) ?? []).filter((id) => /[a-z]/.test(id));
  return (text) => fitsText(gist, gistOf(text)) && ids.every((id) => text.toLowerCase().includes(id));
}
