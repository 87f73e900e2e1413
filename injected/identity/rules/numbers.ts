// Whether two texts differ only in numbers that measure something. In doubt, a number says which record it is.
// Only digits and punctuation decide, so that the answer is the same in every language.

const NUMBER = /[-+−]?\p{Nd}+(?:[.,:'’٫٬\u00a0\u202f]\p{Nd}+)*/gu;
const WHOLE = /^\p{Nd}{1,3}$/u;
const BRACKETED = /\s*[([（]\p{Nd}+\+?[)\]）]/gu;
/** A count moves by a few at a time, while "100 credits" and "5000 credits" are two offers. */
const MAX_COUNTER_STEP = 9;

interface NumberChange {
  from: string;
  to: string;
  /** The text on each side of the number. */
  before: string;
  after: string;
}

export const masked = (text: string): string => text.replace(BRACKETED, "").replace(NUMBER, "#");

/** Unicode lays out each script's digits in a run of ten, from zero. */
function digitValue(digit: string): number {
  let value = 0;
  while (/\p{Nd}/u.test(String.fromCodePoint((digit.codePointAt(0) as number) - value - 1))) value++;
  return value % 10;
}

const wholeValue = (number: string): number => [...number].reduce((value, digit) => value * 10 + digitValue(digit), 0);

/** The word after a number may change its ending with it: "1 comment", "2 comments". */
function agreesButForEnding(was: string, now: string): boolean {
  if (was === now) return true;
  const [a, b] = [was, now].map((text) => /^(\s+\p{L}{3,})(.*)$/su.exec(text));
  if (!a?.[1] || !b?.[1] || a[2] !== b[2]) return false;
  const stem = Math.max(4, Math.max(a[1].length, b[1].length) - 2);
  return a[1].slice(0, stem) === b[1].slice(0, stem);
}

/** The numbers that differ; undefined where anything else does. */
function changedNumbers(was: string, now: string): NumberChange[] | undefined {
  const [from, to] = [was.match(NUMBER) ?? [], now.match(NUMBER) ?? []];
  const [words, wordsNow] = [was.split(NUMBER), now.split(NUMBER)];
  if (from.length !== to.length || words[0] !== wordsNow[0]) return undefined;
  if (!words.every((text, index) => agreesButForEnding(text, wordsNow[index] as string))) return undefined;
  return from
    .map((number, index) => ({
      from: number,
      to: to[index] as string,
      before: words[index] ?? "",
      after: words[index + 1] ?? "",
    }))
    .filter((change) => change.from !== change.to);
}

export const onlyNumbersDiffer = (was: string, now: string): boolean => !!changedNumbers(was, now)?.length;

/** "#7", "AB-7" and "Invoice 7" say which one, where "7 left" and "Stock: 7" say how many. */
const isOrdinal = ({ before, after }: NumberChange): boolean =>
  /[#№]\s?$|\p{L}[-_/]?$/u.test(before.replace(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]$/u, "$& ")) ||
  (/\p{L}\.?\s?$/u.test(before) && !/^\s?[\p{L}%\p{Sc}]/u.test(after));

const isMoney = ({ before, after }: NumberChange): boolean => /\p{Sc}\s?$/u.test(before) || /^\s?\p{Sc}/u.test(after);

function measures(change: NumberChange, mayBeBare: boolean): boolean {
  const isWhole = /^[-+−]?\p{Nd}+$/u.test(change.from) && /^[-+−]?\p{Nd}+$/u.test(change.to);
  if (!isWhole || isMoney(change)) return true;
  const isBare = !change.before && !change.after;
  return !isOrdinal(change) && !/\p{Nd}{4}|^-/u.test(change.from) && (mayBeBare || !isBare);
}

/** Prices, times or counts, and no ids. A whole number with nothing round it may be an id, so it needs `mayBeBare`. */
export function onlyMeasuresDiffer(was: string, now: string, mayBeBare: boolean): boolean {
  const changes = changedNumbers(was, now);
  return !!changes?.length && changes.every((change) => measures(change, mayBeBare));
}

/** 2027-03-01, 1.3.27, 03/01 or 3月1日, or any text with a year in it. A date says which record it is. */
const DATE =
  /\p{Nd}[-./]\p{Nd}{1,2}[-./]\p{Nd}|\p{Nd}(\/|[\p{sc=Han}\p{sc=Hangul}] ?)\p{Nd}|(?<![\p{Nd}\p{Sc}])(19|20)\d\d(?![.,]?\p{Nd})/u;

/** One number in a row's details has moved on. */
export const isTick = (was: string, now: string, mayBeBare: boolean): boolean =>
  changedNumbers(was, now)?.length === 1 && !DATE.test(was) && onlyMeasuresDiffer(was, now, mayBeBare);

/** "Inbox", "Inbox (1)" and "Inbox (40)". */
export const isBracketedCount = (was: string, now: string): boolean =>
  /\p{L}/u.test(was) && was.replace(BRACKETED, "") === now.replace(BRACKETED, "");

/** A count in a label. With `hasOwnId` the application has said which control it is, so the number may come last. */
export function isCounter(was: string, now: string, hasOwnId = false): boolean {
  const counts = (change: NumberChange): boolean =>
    WHOLE.test(change.from) &&
    WHOLE.test(change.to) &&
    !isMoney(change) &&
    (hasOwnId || !isOrdinal(change)) &&
    Math.abs(wholeValue(change.from) - wholeValue(change.to)) <= MAX_COUNTER_STEP;
  return isBracketedCount(was, now) || (/\p{L}/u.test(was) && !!changedNumbers(was, now)?.every(counts));
}

/** Both texts have numbers, and not the same ones. */
export function replacesNumber(was: string, now: string): boolean {
  const [from, to] = [was, now].map((text) => text.match(NUMBER)?.join(" "));
  return !!from && !!to && from !== to;
}

export const withNumbersAs = (text: string, mark: string): string => text.replace(NUMBER, mark);

/** "Total $15 to account 1041" with the mark in place of 15 alone. */
export const withMeasuresAs = (text: string, mark: string): string =>
  text.replace(NUMBER, (from, at: number) =>
    measures({ from, to: from, before: text.slice(0, at), after: text.slice(at + from.length) }, true) ? mark : from,
  );
