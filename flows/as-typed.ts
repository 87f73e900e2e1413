// A page that repeats a sum writes it in its own way: 1250.5 was typed, and its dialog asks about 1,250.50.

/** Only with one or two decimals is it plain which mark is the decimal one: "1,250" may be two numbers. */
function amountOf(number: string): string {
  const [, whole, decimals] = /^(\d+|\d{1,3}(?:[.,'\u00a0\u202f]\d{3})+)[.,](\d\d?)$/.exec(number) ?? [];
  return whole ? `${whole.replace(/\D/g, "")}.${decimals}`.replace(/\.?0*$/, "") : number;
}

const NUMBERS = /\d+(?:[.,'\u00a0\u202f]\d+)*/g;

/** The page's text, with each number that has the value of a typed text written as that was. */
export const asTyped = (text: string, typed: string[]): string =>
  text.replace(NUMBERS, (number) => typed.find((each) => amountOf(each) === amountOf(number)) ?? number);

/** Whether the page's text has each number of `wanted`, with or without leading zeros and marks between thousands. */
export function hasNumbersOf(wanted: string, text: string): boolean {
  const valuesIn = (each: string): string[] =>
    (each.match(NUMBERS) ?? []).map((number) => amountOf(number).replace(/\D(?=\d{3}\b)|^0+/g, ""));
  const shown = valuesIn(text);
  return valuesIn(wanted).every((value) => shown.includes(value));
}
